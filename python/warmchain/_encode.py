"""Rows as the input of an exported ONNX graph."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from . import _tables
from ._pipe import Pipe
from ._warnings import warnings_heard


def encode(model: str | os.PathLike[str], X: Any) -> dict[str, NDArray[np.float64]]:
    """Return what ONNX Runtime's `run` takes. model is the graph's own file, a model file or a run folder."""
    X = _tables.as_table(X)
    X = X if _tables.is_frame(X) or sparse.issparse(X) else np.asanyarray(X)
    tables = {"X": _tables.parquet(_tables.columns_of(X, _tables.names_of(X), {}))}
    with warnings_heard() as listen, Pipe() as pipe:
        answer = _tables.read_answer(pipe.run(["encode", str(Path(model).absolute()), "X"], tables, listen, {}))
    features = np.column_stack([values for name, values in answer.items() if name.startswith("feature_")])
    return {"features": features} | {name: answer[name] for name in answer.keys() & {"exposure"}}
