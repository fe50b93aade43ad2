"""Tables on their way to the program, and its answers on their way back. pandas and Polars are both optional."""

import base64
import csv
import datetime as dt
import decimal
import io
import numbers
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError
from ._pipe import Column

Answer = dict[str, NDArray[Any]]

_TEXT_ANSWERS = {"label", "class", "flags"}


def _is_frame_of(library: str, table: object) -> bool:
    return library in sys.modules and isinstance(table, sys.modules[library].DataFrame)


def is_frame(table: object) -> bool:
    return _is_frame_of("pandas", table) or _is_frame_of("polars", table)


def names_of(table: Any) -> list[str]:
    """A table whose columns are not all named by text gets scikit-learn's x0, x1 and so on."""
    if is_frame(table) and all(isinstance(name, str) for name in table.columns):
        return list(table.columns)
    return [f"x{place}" for place in range(table.shape[1])]


def categories_of(table: Any) -> list[bool]:
    """Say of each column whether its type makes it a category, whatever its values look like."""
    if not is_frame(table):
        return [False] * int(table.shape[1])
    return [str(kind).lower().startswith(("categor", "enum", "dictionary")) for kind in table.dtypes]


def _arrays_of(table: Any) -> Iterator[NDArray[Any]]:
    if _is_frame_of("pandas", table):
        # Taking a column out costs as much as converting some hundreds of cells.
        if len(table) <= 16:
            yield from table.to_numpy(dtype=object).T
            return
        for _, values in table.items():
            yield values.to_numpy(dtype=None if isinstance(values.dtype, np.dtype) else object)
    elif _is_frame_of("polars", table):
        for values in table.iter_columns():
            yield values.to_numpy() if values.dtype.is_float() else np.fromiter(values, object, len(values))
    else:
        yield from table.T


def columns_of(table: Any, names: Sequence[str]) -> list[Column]:
    return [column(name, values) for name, values in zip(names, _arrays_of(table), strict=True)]


def column(name: str, values: NDArray[Any]) -> Column:
    if values.dtype.kind == "f" or (values.dtype.kind in "iu" and np.all(np.abs(values) < 1e15)):
        if np.isinf(values).any():
            raise _infinite(name)
        return {"name": name, "numbers": base64.b64encode(values.astype("<f8").tobytes()).decode()}
    return {"name": name, "texts": [_spell(value, name) for value in values]}


def _infinite(name: str) -> InputError:
    return InputError(f"column {name!r} holds an infinity: use NaN for a gap")


def _spell(value: Any, name: str) -> str:
    """Write a value as a table's cell would hold it."""
    if isinstance(value, str):
        return value
    # Every kind of NaN and NaT differs from itself, but pandas.NA cannot be compared.
    if value is None or type(value).__name__ == "NAType" or (value != value) is True:
        return ""
    match value:
        case bool() | np.bool_():
            return "true" if value else "false"
        case np.datetime64() | np.timedelta64():
            return _spell(value.astype(f"{value.dtype.kind}8[us]").item(), name)
        case int() | np.integer():
            return str(value)
        case float() | numbers.Real() | decimal.Decimal():
            if np.isinf(number := float(value)):
                raise _infinite(name)
            return repr(number) if number == number else ""
        case dt.date() | dt.time():
            return value.isoformat()
        case dt.timedelta():
            return f"PT{value.total_seconds():.9f}S"
        case bytes():
            return value.decode(errors="replace")
        case _ if type(value).__name__ in ("Interval", "Period"):  # as pandas.cut and to_period make
            return str(value)
    raise TypeError(
        f"column {name!r} holds a {type(value).__name__}, but each value of the argument must be "
        "a string, a number, a boolean, a date, a time, a duration or None"
    )


def listed(values: Iterable[object]) -> str:
    """Join the values of a flag that takes several, as the program splits them."""
    line = io.StringIO()
    csv.writer(line).writerow(values)
    return line.getvalue().removesuffix("\r\n")


def read_answer(text: str) -> Answer:
    """Read a command's CSV by column. A number that does not exist is NaN."""
    return {
        name: np.array(cells, object) if name in _TEXT_ANSWERS else np.array([cell or "nan" for cell in cells], float)
        for name, *cells in zip(*csv.reader(io.StringIO(text, newline="")), strict=True)
    }


def like(table: Any, answer: Answer, same_rows: bool = True) -> Any:
    """Make an answer a table of the same kind: a pandas or Polars frame, or a NumPy array with named fields."""
    if _is_frame_of("pandas", table):
        return sys.modules["pandas"].DataFrame(answer, index=table.index if same_rows else None)
    if _is_frame_of("polars", table):
        lists = {name: values.tolist() for name, values in answer.items() if values.dtype == object}
        return sys.modules["polars"].DataFrame(answer | lists)
    return np.asarray(np.rec.fromarrays(list(answer.values()), dtype=[(k, v.dtype) for k, v in answer.items()]))
