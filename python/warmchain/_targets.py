"""The values that go with X's rows: the target and the weights."""

import warnings
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from sklearn.utils import check_array
from sklearn.utils.validation import column_or_1d

from ._columns import column, is_from
from ._errors import InputError, WarmchainWarning

_TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


def paired(name: str, values: Any, X: Any) -> NDArray[Any]:
    """Give a vector, if nothing says that its values belong to other rows than those in the same places."""
    if np.ma.is_masked(values):
        raise InputError(f"{name} has masked values, which are missing: drop those rows")
    if is_from("pandas", X, "DataFrame") and is_from("pandas", values, "Series", "DataFrame"):
        _check_index(name, values.index, X.index)
    if isinstance(values, np.matrix) or is_from("polars", values, "Series") or is_from("pandas", values, "Series"):
        values = np.asarray(values)
    vector: NDArray[Any] = column_or_1d(values, warn=True)
    return vector


def lifetimes(y: Any) -> tuple[Any, NDArray[np.bool_] | None]:
    """Part scikit-survival's structured array into times and events. Any other y has no events."""
    fields = y.dtype.names if isinstance(y, np.ndarray) else None
    if not fields:
        return y, None
    events = [name for name in fields if y.dtype[name].kind == "b"]
    if len(fields) != 2 or len(events) != 1:
        raise InputError(f"y has the fields {fields}, and lifetimes need two: a boolean for the event, and the time")
    return y[fields[1 - fields.index(events[0])]], y[events[0]]


def _check_index(name: str, index: Any, rows: Any) -> None:
    if len(index) != len(rows) or index.equals(rows) or index.nlevels != rows.nlevels:
        return
    advice = f"give {name}.loc[X.index] to pair the rows by label, or {name}.to_numpy() to pair them by position"
    shared = index.isin(rows)
    if shared.all() and rows.isin(index).all():
        raise InputError(f"X and {name} have the same index labels in different orders: {advice}")
    # An index that counts from 0 was reset, or never set, and says nothing.
    counts = any(np.array_equal(one, np.arange(len(one))) for one in (index, rows))
    if not counts and (shared & (index.to_numpy(object) != rows.to_numpy(object))).any():
        message = f"X and {name} have some index labels in different places, and were paired by position: {advice}"
        warnings.warn(message, WarmchainWarning, stacklevel=5)


def measures(name: str, values: NDArray[Any]) -> NDArray[np.floating[Any]]:
    """Give numbers. A duration is in seconds, a date in seconds since 1970, and a time in seconds since midnight."""
    if values.dtype.kind in "mMO":
        array = column(name, _period_starts(values))
        if array.null_count:
            raise InputError(f"{name} has {array.null_count} missing values, such as NaN or NaT: drop those rows")
        if pa.types.is_date(array.type):
            array = array.cast(pa.timestamp("s"))
        if pa.types.is_temporal(array.type):
            ticks = array.cast(pa.int64()).to_numpy()
            return np.asarray(ticks / _TICKS_PER_SECOND[array.type.unit])
    numbers: NDArray[np.floating[Any]] = check_array(
        values, ensure_2d=False, dtype=[np.float64, np.float32, np.float16], input_name=name
    )
    return numbers


def _period_starts(values: NDArray[Any]) -> NDArray[Any]:
    if len(values) and is_from("pandas", values[0], "Period"):
        return np.array([getattr(value, "start_time", None) for value in values], object)
    return values


def weights(sample_weight: Any, X: Any) -> NDArray[np.float64]:
    rows = X.shape[0]
    given = np.full(rows, sample_weight) if np.isscalar(sample_weight) else sample_weight
    if (shape := np.asarray(given).shape) != (rows,):
        raise InputError(f"sample_weight has the shape {shape}, and X has {rows} rows")
    found = measures("sample_weight", paired("sample_weight", given, X)).astype(np.float64)
    if not found.any():
        raise InputError("every sample_weight is zero")
    return found
