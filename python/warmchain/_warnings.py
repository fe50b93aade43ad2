"""What the program says on the way, and what it flags, as Python's warnings."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from ._errors import FlaggedRowsWarning, WarmchainWarning
from ._pipe import Listener

_MOST_FLAGS_SHOWN = 5


@contextmanager
def warnings_heard(reword: Callable[[str], str] = str, show: Listener | None = None) -> Iterator[Listener]:
    """Give a listener for a command. Warnings wait for its end, so that a filter that raises cannot cut it short."""
    heard = []

    def listen(line: str) -> None:
        if line.startswith("warning: "):
            heard.append(reword(line.removeprefix("warning: ")))
        elif show:
            show(reword(line))

    try:
        yield listen
    except BaseException as failure:
        for warning in heard:
            try:
                warnings.warn(warning, WarmchainWarning, stacklevel=4)
            except WarmchainWarning:  # a filter's, which must not take the failure's place
                failure.add_note(f"warning: {warning}")
        raise
    for warning in heard:
        warnings.warn(warning, WarmchainWarning, stacklevel=4)


def warn_of_flags(flags: Iterable[str]) -> None:
    """flags is that column of an answer, for a method that does not return it."""
    flagged = [cell.split(";") for cell in flags if cell]
    if not flagged:
        return
    counts = Counter(flag for row in flagged for flag in row)
    shown = [f"{flag} in {count}" for flag, count in counts.most_common(_MOST_FLAGS_SHOWN)]
    if len(counts) > len(shown):
        shown.append(f"{len(counts) - len(shown)} more")
    rows = "1 row is" if len(flagged) == 1 else f"{len(flagged)} rows are"
    message = f"{rows} flagged ({', '.join(shown)}): predict_table gives each row's flags"
    warnings.warn(message, FlaggedRowsWarning, stacklevel=4)
