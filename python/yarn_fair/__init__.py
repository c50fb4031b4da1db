"""Hadoop YARN's Fair Scheduler: embed it, simulate a cluster, and check, explain and tune one."""

from .errors import Error, InputError

__all__ = ["Error", "InputError"]
