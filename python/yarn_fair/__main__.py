"""The `yarn-fair` command."""

import signal
import sys

from . import _native


def main() -> int:
    """Runs the command line of this process, and returns its exit code."""
    # The program sees to Ctrl-C itself.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(["yarn-fair", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
