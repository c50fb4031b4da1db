"""Runs workloads on a live YARN, and measures yarn-fair against what happened."""

from pathlib import Path

HERE = Path(__file__).resolve().parent.parent


class RigError(Exception):
    """A failure that is reported in one line."""
