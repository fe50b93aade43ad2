"""What the program's errors and warnings become in Python."""


class WarmchainError(RuntimeError):
    """The program failed."""


class InputError(WarmchainError, ValueError):
    """A change to the data or to an argument would put it right."""


class WarmchainWarning(UserWarning):
    """Something that may have changed the result, or a verdict that is not "ok"."""


class FlaggedRowsWarning(WarmchainWarning):
    """Some predicted rows have a gap, a level that training did not have, or a value far outside its range."""
