"""Hadoop YARN's Fair Scheduler: embed it, simulate a cluster, and check, explain and tune one."""

from .errors import Error, InputError, InputWarning
from .studies import check, compare, explain, simulate, sweep, tune

__all__ = ["Error", "InputError", "InputWarning", "check", "compare", "explain", "simulate", "sweep", "tune"]
