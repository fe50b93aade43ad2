"""One column, from whichever library, as an Arrow array of a type that the program reads."""

import datetime as dt
import decimal
import functools
import numbers
import re
import sys
import uuid
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ._errors import InputError

#: A category's levels in a fitted model, as the program spells them.
Levels = tuple[str, ...]

_ARROW_UNITS = {"s", "ms", "us", "ns"}
_ARROW_KNOWS = (str, bytes, int, float, np.number, np.bool_, decimal.Decimal, dt.date, dt.time, dt.timedelta)
_DECIMAL_FRACTION = re.compile(r"\d+\.\d+(?![\de])")


def is_from(library: str, value: object, *classes: str) -> bool:
    """pandas and Polars are optional, and a value cannot be theirs unless they have been imported."""
    module = sys.modules.get(library)
    return module is not None and isinstance(value, tuple(getattr(module, name) for name in classes))


def column(name: str, values: Any, levels: Levels = ()) -> pa.Array:
    """Convert a one-dimensional array or series. Gaps become nulls, and a category becomes its values."""
    if isinstance(values, np.ndarray):
        array = _from_numpy(name, values, levels)
    elif isinstance(values, pa.Array | pa.ChunkedArray):
        array = _from_arrow(name, values, levels)
    elif is_from("polars", values, "Series"):
        array = _from_polars(name, values, levels)
    else:
        array = _from_pandas(name, values, levels)
    if pa.types.is_floating(array.type):
        floats = array.to_numpy(zero_copy_only=False)
        if np.isinf(floats).any():
            raise _infinite(name)
        if levels:
            distinct, places = np.unique(floats, return_inverse=True)
            return _as_levels((_spell(name, value) for value in distinct), levels).take(places)
    return array


def _from_numpy(name: str, values: NDArray[Any], levels: Levels) -> pa.Array:
    if isinstance(values, np.ma.MaskedArray):
        seen = ~np.ma.getmaskarray(values)
        return _from_numpy(name, np.asarray(values)[seen], levels).take(pa.array(seen.cumsum() - 1, mask=~seen))
    kind = values.dtype.kind
    if kind not in "biufmM":
        return _from_objects(name, values.astype(object, copy=False), levels)
    if kind in "mM" and np.datetime_data(values.dtype) not in {(unit, 1) for unit in _ARROW_UNITS}:
        values = values.astype(f"{kind}8[us]")
    elif values.dtype.itemsize > 8:
        values = values.astype(np.float64)
    return pa.array(values.astype(values.dtype.newbyteorder("="), copy=False), from_pandas=True)


def _from_pandas(name: str, values: Any, levels: Levels) -> pa.Array:
    """values is a Series or an Index."""
    if isinstance(values.dtype, np.dtype) or is_from("pandas", values.dtype, "SparseDtype"):
        return _from_numpy(name, np.asarray(values), levels)
    values = values.array
    if is_from("pandas", values, "Categorical"):
        # By the categories themselves: one gap among the rows would turn whole numbers into floats.
        seen = values.codes >= 0
        used, places = np.unique(values.codes[seen], return_inverse=True)
        codes = np.zeros(len(values), np.intp)
        codes[seen] = places
        return _from_pandas(name, values.categories[used], levels).take(pa.array(codes, mask=~seen))
    if is_from("pandas", values.dtype, "PeriodDtype") and not levels:
        return pa.array(values.to_timestamp())
    if is_from("pandas", values.dtype, "PeriodDtype", "IntervalDtype") or not hasattr(values, "__arrow_array__"):
        if is_from("pandas", values.dtype, "DatetimeTZDtype"):
            return pa.array(values)
        return _from_objects(name, np.asarray(values, object), levels)
    return _from_arrow(name, pa.array(values), levels)


def _from_polars(name: str, values: Any, levels: Levels) -> pa.Array:
    if str(values.dtype) in {"Object", "Int128", "UInt128"}:  # which Arrow does not have
        return _from_objects(name, np.fromiter(values, object, len(values)), levels)
    return _from_arrow(name, values.to_arrow(), levels)


def _from_arrow(name: str, values: Any, levels: Levels) -> pa.Array:
    array = values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values
    kind = array.type
    if pa.types.is_dictionary(kind):
        return _from_arrow(name, array.dictionary, levels).take(array.indices)
    if pa.types.is_run_end_encoded(kind):
        return _from_arrow(name, pc.run_end_decode(array), levels)
    if isinstance(kind, pa.BaseExtensionType):
        if kind.extension_name.startswith("pandas."):
            return _from_pandas(name, array.to_pandas(), levels)
        return _from_objects(name, np.fromiter(array.to_pylist(), object, len(array)), levels)
    if pa.types.is_string_view(kind):
        return array.cast(pa.large_string())
    if "binary" in str(kind) or pa.types.is_nested(kind) or pa.types.is_interval(kind):
        return pa.array([_spell(name, value) for value in array.to_pylist()], pa.large_string())
    return array


def _from_objects(name: str, values: NDArray[np.object_], levels: Levels) -> pa.Array:
    cells = [None if _is_gap(value) else _standard(value) for value in values]
    # Arrow would force values of several types, or zones, into the first one's.
    kinds = {(type(cell), getattr(cell, "tzinfo", None)) for cell in cells if cell is not None}
    if len(kinds) == 1 and issubclass(next(iter(kinds))[0], _ARROW_KNOWS):
        try:
            return _from_arrow(name, pa.array(cells), levels)
        except (pa.ArrowException, OverflowError, TypeError):
            pass  # such as a whole number beyond 64 bits, which text can hold
    return _as_levels((_spell(name, cell, levels) for cell in cells), levels)


def _standard(value: Any) -> Any:
    """Arrow reads a pandas 2 Timedelta as zero unless its unit is nanoseconds."""
    if isinstance(value, dt.timedelta):
        return getattr(value, "to_pytimedelta", lambda: value)()
    if isinstance(value, np.timedelta64):
        return value.astype("m8[us]").item()
    return value


def _is_gap(value: Any) -> bool:
    if isinstance(value, str):
        return False
    if value is None or value is np.ma.masked or type(value).__name__ == "NAType":
        return True
    differs = value != value  # as every kind of NaN and NaT does
    return isinstance(differs, bool | np.bool_) and bool(differs)


def _spell(name: str, value: Any, levels: Levels = ()) -> str | None:
    """Write a value as a file's cell would hold it, for a column that has no one Arrow type."""
    match value:
        case _ if _is_gap(value):
            return None
        case bool() | np.bool_():
            return "true" if value else "false"
        case np.datetime64():
            return _spell(name, value.astype("M8[us]").item())
        case str() | int() | np.integer() | uuid.UUID():
            return str(value)
        case numbers.Real() | decimal.Decimal():
            if np.isinf(number := float(value)):
                raise _infinite(name)
            return str(value) if isinstance(value, np.floating) else repr(number)
        case dt.date() | dt.time():
            return value.isoformat()
        case dt.timedelta():
            return f"{'-' if value < dt.timedelta() else ''}PT{abs(value).total_seconds():.9f}S"
        case bytes():
            return value.decode(errors="replace")
        case _ if is_from("pandas", value, "Interval"):
            return str(value)
        case _ if is_from("pandas", value, "Period"):
            return str(value) if str(value) in levels else _spell(name, value.start_time)
    raise TypeError(
        f"column {name!r} holds a {type(value).__name__}, but each value of the argument must be "
        "a string, a number, a boolean, a date, a time, a duration or None"
    )


def _infinite(name: str) -> InputError:
    return InputError(f"column {name!r} holds an infinity: use NaN for a gap")


def _as_levels(texts: Iterable[str | None], levels: Levels) -> pa.Array:
    """Respell what differs from a level only by the type of its numbers, as (0.0, 30.0] does from (0, 30]."""
    known = _by_meaning(levels)
    respelled = functools.cache(lambda text: text if not text or text in levels else known.get(_meaning(text), text))
    return pa.array(map(respelled, texts) if levels else texts, pa.large_string())


@functools.lru_cache(256)
def _by_meaning(levels: Levels) -> dict[str, str]:
    return {_meaning(level): level for level in levels}


def _meaning(text: str) -> str:
    def shortest(found: re.Match[str]) -> str:
        number = float(found[0])
        if number.is_integer():
            return found[0].partition(".")[0]
        return str(np.float32(number)) if float(np.float32(number)) == number else found[0]

    return _DECIMAL_FRACTION.sub(shortest, text) if text[0] in "([-0123456789" else text
