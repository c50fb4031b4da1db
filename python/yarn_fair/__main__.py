"""The `yarn-fair` command."""

import os
import signal
import sys

from . import _native


def main() -> int:
    """Runs the command line of this process, and returns its exit code."""
    # As a Rust program's start does, fill any closed standard stream, or the next file to be opened would take its place.
    while (spare := os.open(os.devnull, os.O_RDWR)) <= 2:
        pass
    os.close(spare)
    # The program sees to Ctrl-C itself.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(["yarn-fair", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
