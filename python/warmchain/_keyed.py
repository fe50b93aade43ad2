"""Answers whose rows are not those of X, and start with the values that they are about: forecasts and totals."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

# The program's CSV has an apostrophe before what a spreadsheet would run.
_GUARD = re.compile(r"^'(?=\s*[-=+@])")


def restored(texts: Iterable[str], kind: pa.DataType | None) -> NDArray[Any]:
    """Give the program's texts the type of the column that they came from, if they all read as that."""
    values = pa.array([_GUARD.sub("", text) or None for text in texts], pa.string())
    if kind is not None:
        try:
            values = values.cast(kind.value_type if pa.types.is_dictionary(kind) else kind)
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            return np.array(values.to_pylist(), object)
    # NumPy's own times have no zone.
    if getattr(values.type, "tz", None):
        return np.array(values.to_pylist(), object)
    return np.asarray(values.to_numpy(zero_copy_only=False))
