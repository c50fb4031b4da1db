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


class InputWarning(UserWarning):
    """An input is used, but probably does not say what was meant."""
