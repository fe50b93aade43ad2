"""What the regressor and the classifier share."""

import json
import os
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import check_array
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d, validate_data

from . import _tables
from ._errors import InputError, WarmchainWarning
from ._parameters import Parameters, flags_of
from ._pipe import Column, Listener, Pipe
from ._run import Run

# The program trains on at least 10 rows, so a smaller table than this has none to spare for validation.
_FEWEST_TO_VALIDATE = 12


@contextmanager
def warnings_heard(reword: Callable[[str], str] = str, show: Listener | None = None) -> Iterator[Listener]:
    """Give a listener for a command. Warnings wait for its end, so that a filter that raises cannot cut it short."""
    heard = []

    def listen(line: str) -> None:
        if line.startswith("warning: "):
            heard.append(reword(line.removeprefix("warning: ")))
        elif show:
            show(reword(line))

    yield listen
    for warning in heard:
        warnings.warn(warning, WarmchainWarning, stacklevel=4)


class Estimator(Parameters, BaseEstimator):  # type: ignore[misc]
    _task: str

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_run")

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to a pandas or Polars frame, or to an array. A weight of 2 counts as two rows.

        A fit that fails or is interrupted leaves the estimator as it was.
        """
        before = dict(vars(self))
        try:
            self._fit(X, y, sample_weight)
        except BaseException:
            self.__dict__ = before
            raise
        return self

    def _fit(self, X: Any, y: Any, sample_weight: ArrayLike | None) -> None:
        if y is None:
            raise InputError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        continued = self.warm_start and self.__sklearn_is_fitted__()
        X = self._checked(X, reset=not continued, fewest_rows=2)
        if not continued:
            self._names = _tables.names_of(X)
            own_name = getattr(y, "name", None)
            self._target = _unused(own_name if isinstance(own_name, str) and own_name.strip() else "y", self._names)
        y = column_or_1d(y, warn=True)
        check_consistent_length(X, y)
        weights = _checked_weights(1 if sample_weight is None else sample_weight, len(y))
        target = self._learn_target(y, weights > 0, continued)
        columns = [*_tables.columns_of(X, self._names), _tables.column(self._target, target)]

        flags = {"--target": self._target, "--task": self._task, **self._column_flags(X)}
        if sample_weight is not None:
            flags["--weight"] = weight = _unused("weight", [*self._names, self._target])
            columns.append(_tables.column(weight, weights))
        if np.count_nonzero(weights) < _FEWEST_TO_VALIDATE and self.val_size is None:
            flags["--val-size"] = "0"
        show = self.verbose if callable(self.verbose) else _print if self.verbose else None
        with warnings_heard(self._in_arguments, show) as listen, Pipe() as pipe:
            flags["--out"] = folder = os.fspath(self.out or pipe.folder / "run")
            if continued:
                flags["--from"] = str(pipe.folder / "earlier")
                self._whole_run("warm_start").write(pipe.folder / "earlier")
            arguments = ["fit", "X", "--json", *flags_of(flags), *self._given_flags()]
            output = pipe.run(arguments, {"X": columns}, listen, self._option_names())
            self._run, self.result_ = Run.read(Path(folder), self.keep_run), json.loads(output)
            self.verdict_ = self.result_["verdict"]
            if self.verdict_ != "ok":
                listen(f"warning: the verdict is {self.verdict_}. {self.result_['summary']} {self.result_['advice']}")

    def _learn_target(self, y: NDArray[Any], counted: NDArray[np.bool_], continued: bool) -> NDArray[Any]:
        """Return the target's column. counted marks the rows that have weight."""
        raise NotImplementedError

    def _column_flags(self, X: Any) -> dict[str, Any]:
        def names(given: Sequence[str | int] | None) -> list[str]:
            columns = [given] if isinstance(given, str | int) else [] if given is None else given
            return [column if isinstance(column, str) else self._names[column] for column in columns]

        typed = [name for name, typed in zip(self._names, _tables.categories_of(X), strict=True) if typed]
        return {"--categorical": names(self.categorical) + typed or None, "--ignore": names(self.ignore) or None}

    def _checked(self, X: Any, reset: bool = False, fewest_rows: int = 1) -> Any:
        """A frame stays one, since an array would lose the types of its columns."""
        if _tables.is_frame(X):
            if X.shape[1] == 0:
                raise InputError("X has no columns")
            return validate_data(self, X, reset=reset, skip_check_array=True)
        if isinstance(X, list | tuple):
            X = np.array(X, dtype=object)
        return validate_data(self, X, reset=reset, dtype=None, ensure_all_finite=False, ensure_min_samples=fewest_rows)

    def _whole_run(self, purpose: str) -> Run:
        check_is_fitted(self)
        if not self._run.whole:
            raise InputError(f"{purpose} needs the chains and the training rows: fit with keep_run=True")
        return self._run

    def _ask(self, command: str, X: Any, flags: dict[str, Any], background: Any = None) -> str:
        """Run a command that applies the model to a table."""
        check_is_fitted(self)
        tables: dict[str, list[Column]] = {"X": _tables.columns_of(self._checked(X), self._names)}
        if background is not None:
            tables["background"] = _tables.columns_of(self._checked(background), self._names)
            flags = flags | {"--background": "background"}
        with warnings_heard(self._in_arguments) as listen, self._run.opened() as (pipe, model):
            arguments = [command, model, "X", *flags_of(flags | {"--threads": self.threads})]
            return pipe.run(arguments, tables, listen, self._option_names())

    def _answer(self, command: str, X: Any, flags: dict[str, Any], background: Any = None) -> _tables.Answer:
        return _tables.read_answer(self._ask(command, X, flags, background))

    def _class_flag(self, label: object) -> dict[str, Any]:
        if label is not None:
            raise InputError("label is for a classifier")
        return {}

    def explain(self, X: Any, *, background: Any = None, label: object = None, effort: float | None = None) -> Any:
        """Take each prediction apart, as a table like X: `baseline` and each `effect_<column>` add up to `mean`.

        The effects are Shapley values against the background, which defaults to the training rows. A classifier
        explains the probability of label: by default the rarer of two classes, or else each row's own `class`.
        """
        return _tables.like(X, self._answer("explain", X, self._class_flag(label) | {"--effort": effort}, background))

    def importance(self, X: Any, *, background: Any = None, label: object = None, effort: float | None = None) -> Any:
        """Rank each `column` by the mean size of its effect on X: a `value`, and a 90% interval, `low` to `high`."""
        flags = self._class_flag(label) | {"--effort": effort, "--json": True}
        ranked = json.loads(self._ask("explain", X, flags, background))["importance"]
        answer = {key: np.array([one[key] for one in ranked], float) for key in ("value", "low", "high")}
        return _tables.like(X, {"column": np.array([one["column"] for one in ranked], object)} | answer, False)

    def suggest(self, X: Any, count: int = 10, *, goal: str = "learn", label: object = None) -> NDArray[np.intp]:
        """Return the positions in X of a batch to label next, best first. The goal is "learn", "max" or "min"."""
        flags = self._class_flag(label) | {"--count": count, "--goal": goal, "--json": True}
        return np.array([one["index"] for one in json.loads(self._ask("suggest", X, flags))["suggestions"]], np.intp)

    def _write(self, run: Run, command: str, *flags: str) -> None:
        with warnings_heard(self._in_arguments) as listen, run.opened() as (pipe, folder):
            pipe.run([command, folder, *flags], {}, listen, self._option_names())

    def to_arviz(self) -> Any:
        """Return the draws, the samplers' statistics and the pointwise log likelihood. It needs arviz and zarr."""
        import arviz

        with tempfile.TemporaryDirectory() as scratch:
            folder = str(Path(scratch) / "draws.zarr")
            self._write(self._whole_run("to_arviz"), "export", "--format=zarr", f"--out={folder}")
            return arviz.from_zarr(folder).load()

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write the HTML page about the fit."""
        self._write(self._whole_run("report"), "report", f"--out={Path(path).absolute()}")

    def export(self, path: str | os.PathLike[str], format: str = "model") -> None:
        """Write the model file, which the command line and Go can open, or an "onnx" graph, or a "zarr" folder."""
        check_is_fitted(self)
        self._write(self._run, "export", f"--format={format}", f"--out={Path(path).absolute()}")

    def close(self) -> None:
        """End the child process that holds the model, ahead of garbage collection. Any later call starts another."""
        if self.__sklearn_is_fitted__():
            self._run.close()


def _print(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def _unused(name: str, taken: Sequence[str]) -> str:
    """The program matches names without regard to case or outer spaces."""
    while any(name.strip().casefold() == other.strip().casefold() for other in taken):
        name += "_"
    return name


def _checked_weights(sample_weight: ArrayLike, rows: int) -> NDArray[np.float64]:
    given = np.full(rows, sample_weight) if np.isscalar(sample_weight) else sample_weight
    weights: NDArray[np.float64] = check_array(given, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if weights.shape != (rows,):
        raise InputError(f"sample_weight has the shape {weights.shape}, and X has {rows} rows")
    if not weights.any():
        raise InputError("every sample_weight is zero")
    return weights
