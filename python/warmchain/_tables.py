"""Tables on their way to the program, which is as Parquet, and its answers on their way back."""

import csv
import io
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from importlib import import_module
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray
from scipy import sparse

from ._columns import Levels, column, is_from
from ._errors import InputError
from ._keyed import restored

Answer = dict[str, NDArray[Any]]

_TEXT_ANSWERS = {"label", "class", "flags"}
# The program's limits on a fit, which a sparse matrix must meet before its zeros are written out.
_MOST_COLUMNS, _MOST_CELLS = 10_000, 250_000_000


def is_frame(table: object) -> bool:
    return isinstance(table, pa.Table) or is_from("pandas", table, "DataFrame") or is_from("polars", table, "DataFrame")


def _is_arrow(table: object) -> bool:
    """pandas and Polars can stream Arrow too, and so can a single column."""
    own = is_from("pandas", table, "DataFrame") or is_from("polars", table, "DataFrame", "LazyFrame")
    return not own and hasattr(table, "__arrow_c_stream__") and (hasattr(table, "schema") or hasattr(table, "columns"))


def as_table(X: Any) -> Any:
    """Give a pandas, Polars or Arrow frame for whatever has named columns, and otherwise something for NumPy."""
    if is_from("polars", X, "LazyFrame"):
        return X.collect()
    if _is_arrow(X):
        table = X if isinstance(X, pa.Table) else pa.table(X)
        # Arrow makes a column of a pandas index, which is no column of the frame that it came from.
        return table.select([i for i, name in enumerate(table.column_names) if not name.startswith("__index_level_")])
    if isinstance(X, np.ndarray) and X.dtype.names and X.ndim == 1:
        return pa.table({name: column(name, X[name]) for name in X.dtype.names})
    if sparse.issparse(X) and X.ndim == 2 and (X.shape[1] > _MOST_COLUMNS or X.shape[0] * X.shape[1] > _MOST_CELLS):
        raise InputError(
            f"X is {X.shape[0]:,} by {X.shape[1]:,}, and a sparse matrix may have {_MOST_COLUMNS:,} columns and "
            f"{_MOST_CELLS:,} cells, zeros included: give fewer rows at a time, or fewer columns"
        )
    if isinstance(X, list | tuple):
        has_masks = any(isinstance(row, np.ma.MaskedArray) for row in X)
        return np.ma.array(X, dtype=object) if has_masks else np.array(X, dtype=object)
    return np.asarray(X) if isinstance(X, np.matrix) else X


def labels_of(table: Any) -> list[Hashable] | None:
    """A frame's own names for its columns, which in pandas may be numbers or tuples."""
    if not is_frame(table):
        return None
    labels = list(table.column_names if isinstance(table, pa.Table) else table.columns)
    if len(set(labels)) < len(labels):
        repeated = next(label for label in labels if labels.count(label) > 1)
        raise InputError(f"X has duplicate column names, such as {repeated!r}: give each column a name of its own")
    return labels


def is_named(table: Any) -> bool:
    return all(isinstance(label, str) for label in labels_of(table) or [None])


def names_of(table: Any) -> list[str]:
    """A table whose columns are not all named by text gets scikit-learn's x0, x1 and so on."""
    if is_named(table):
        return [str(label) for label in labels_of(table) or ()]
    return [f"x{place}" for place in range(table.shape[1])]


def categories_of(table: Any) -> list[bool]:
    """Say of each column whether its type makes it a category, whatever its values look like."""
    if not is_frame(table):
        return [False] * int(table.shape[1])
    kinds = table.schema.types if isinstance(table, pa.Table) else table.dtypes
    return [str(kind).lower().startswith(("categor", "enum", "dictionary")) for kind in kinds]


def _values_of(table: Any) -> Iterator[Any]:
    if isinstance(table, pa.Table):
        return iter(table.columns)
    if is_from("pandas", table, "DataFrame"):
        return (values for _, values in table.items())
    if is_from("polars", table, "DataFrame"):
        return iter(table.iter_columns())
    return iter((table.tocsc().toarray() if sparse.issparse(table) else table).T)


def columns_of(table: Any, names: Sequence[str | None], levels: Mapping[str, Levels]) -> dict[str, pa.Array]:
    """Convert the columns under these names, passing over those whose name is None."""
    named = zip(names, _values_of(table), strict=True)
    return {name: column(name, values, levels.get(name, ())) for name, values in named if name is not None}


def parquet(columns: Mapping[str, pa.Array]) -> bytes:
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file, compression="none", use_dictionary=False, write_statistics=False)
    return file.getvalue()


def listed(values: Iterable[object]) -> str:
    """Join the values of a flag that takes several, as the program splits them."""
    line = io.StringIO()
    csv.writer(line).writerow(values)
    return line.getvalue().removesuffix("\r\n")


def read_answer(text: str, keys: Sequence[pa.DataType | None] = ()) -> Answer:
    """Read a command's CSV by column, the first ones as the types in keys. A number that does not exist is NaN."""
    answer = {}
    for place, (name, *cells) in enumerate(zip(*csv.reader(io.StringIO(text, newline="")), strict=True)):
        if place < len(keys):
            answer[name] = restored(cells, keys[place])
        elif name in _TEXT_ANSWERS:
            answer[name] = np.array(cells, object)
        else:
            answer[name] = np.array([cell or "nan" for cell in cells], float)
    return answer


def kind_of(table: Any) -> str:
    if is_from("pandas", table, "DataFrame"):
        return "pandas"
    if is_from("polars", table, "DataFrame", "LazyFrame"):
        return "polars"
    return "arrow" if _is_arrow(table) else "numpy"


def like(table: Any, answer: Answer, same_rows: bool = True) -> Any:
    """Make an answer a table of the same kind: a pandas, Polars or Arrow frame, or a NumPy array with named fields."""
    kind = kind_of(table)
    return of_kind(kind, answer, table.index if same_rows and kind == "pandas" else None)


def of_kind(kind: str, answer: Answer, index: Any = None) -> Any:
    if kind == "pandas":
        return import_module(kind).DataFrame(answer, index=index)
    if kind == "polars":
        lists = {name: values.tolist() for name, values in answer.items() if values.dtype == object}
        return import_module(kind).DataFrame(answer | lists)
    if kind == "arrow":
        return pa.table(answer)
    return np.asarray(np.rec.fromarrays(list(answer.values()), dtype=[(k, v.dtype) for k, v in answer.items()]))
