"""What the package raises and warns of."""


class Error(Exception):
    """The base of every error of this package."""


class InputError(Error, ValueError):
    """A file or an option cannot be used. Its text has all that the attributes have."""

    file: str | None = None
    """The file, or the option that gave the value. `None` if options do not go together."""
    line: int | None = None
    """The line, from 1, where one is at fault."""
    cause: str = ""
    """What is wrong, with the offending value."""
    remedy: str | None = None
    """What to do about it."""


class SchedulerError(Error):
    """A scheduler or a leaf refused a call, which changed nothing."""

    code: str = ""
    """A name for programs, such as `unknown_app`. It never changes."""


class NotFoundError(SchedulerError, LookupError):
    """A handle is stale or from another scheduler, or no queue or profile has this name."""


class RejectedError(SchedulerError):
    """Hadoop would turn this submission, ask or move away. As there, a queue that was made for it stays."""


class ArgumentError(SchedulerError, ValueError):
    """A time, size, number or name cannot be used."""


class BusyError(SchedulerError, RuntimeError):
    """The scheduler is in the middle of another call: its policy, or a second thread, has called it."""


class PolicyError(Error):
    """A policy failed `check_policy`."""

    case: str = ""
    """The smallest case that was found to fail: its configuration, and one call a line."""


class InputWarning(UserWarning):
    """An input is used, but probably does not say what was meant."""

    code: str | None = None
    """The kind of finding, such as `misspelt_element`, if it is about a configuration."""
    file: str | None = None
    """The file, or the option that gave the value."""
    line: int | None = None
    """The line, from 1, where one is at fault."""
    cause: str = ""
    """What is wrong."""
    remedy: str | None = None
    """What to do about it."""
