"""What the regressor and the classifier share."""

import json
import os
import sys
import tempfile
from collections.abc import Hashable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import check_array
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from . import _names, _questions, _tables, _targets
from ._columns import column
from ._errors import InputError
from ._parameters import ONE_COLUMN, SEVERAL_COLUMNS, Parameters, flags_of, seed_of
from ._pipe import Pipe
from ._run import Run
from ._warnings import warn_of_flags, warnings_heard

# The program trains on at least 10 rows, so a smaller table than this has none to spare for validation.
_FEWEST_TO_VALIDATE = 12
_WARNINGS_LEFT_OUT = "the fit gave warnings, which may quote its rows, and so are pickled only with keep_run=True"
_ARRAY_CHECKS = {"dtype": None, "ensure_all_finite": False, "accept_sparse": "csc"}


class Estimator(Parameters, BaseEstimator):  # type: ignore[misc]
    _task: str
    _names: list[str]  # of X's columns, as the program knows them
    _labels: list[Hashable] | None = None  # the same, as the frame had them
    _loaded = False  # then _names has only the columns that the model uses
    _event: str | None = None  # the column of events, as the program knows it
    _kind: str  # of table that X was
    _types: dict[str, pa.DataType]  # of its columns
    result_: Any

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_run")

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if self.keep_run and self.__sklearn_is_fitted__():
            state["_run"] = Run(self._run.files, pickled_whole=True)
        elif (result := state.get("result_")) and result["warnings"]:
            state["result_"] = result | {"warnings": [_WARNINGS_LEFT_OUT]}
        return state

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to a pandas, Polars or Arrow frame, or to an array. A weight of 2 counts as two rows.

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
        if self._runs_on_slurm() and not self.out:
            raise InputError("a fit on Slurm needs out: a folder that every node can see, which a temporary one is not")
        y, events = _targets.lifetimes(y)
        continued = self.warm_start and self.__sklearn_is_fitted__()
        X, names = self._matched(X) if continued else self._learn_columns(X)
        if not continued:
            own_name = getattr(y, "name", None)
            self._target = _names.unused(own_name if isinstance(own_name, str) and own_name.strip() else "y", names)
        y = _targets.paired("y", y, X)
        check_consistent_length(range(X.shape[0]), y)
        weights = _targets.weights(1 if sample_weight is None else sample_weight, X)
        target = self._learn_target(y, weights > 0, continued)
        columns = _tables.columns_of(X, names, self._levels() if continued else {}) | {self._target: target}
        self._kind, self._types = _tables.kind_of(X), {name: values.type for name, values in columns.items()}

        flags = {"--target": self._target, "--task": self._task, **self._column_flags(X, names)}
        if events is not None:
            if "--event" in flags:
                raise InputError("y is a structured array, which has the events: drop the event argument")
            flags["--event"] = event = (continued and self._event) or _names.unused("event", list(columns))
            columns[event] = column(event, events.astype(np.float64))
        if sample_weight is not None:
            flags["--weight"] = weight = _names.unused("weight", list(columns))
            columns[weight] = column(weight, weights)
        if np.count_nonzero(weights) < _FEWEST_TO_VALIDATE and self.val_size is None:
            flags["--val-size"] = "0"
        show = self.verbose if callable(self.verbose) else _print if self.verbose else None
        with warnings_heard(self._in_arguments, show) as listen, Pipe() as pipe:
            flags["--out"] = folder = os.fspath(self.out or pipe.folder / "run")
            if continued:
                flags["--from"] = str(pipe.folder / "earlier")
                self._whole_run("warm_start").write(pipe.folder / "earlier")
            arguments = ["fit", "X", "--json", *flags_of(flags), *self._given_flags()]
            output = pipe.run(arguments, {"X": _tables.parquet(columns)}, listen, self._option_names())
            self._run, self.result_ = Run.read(Path(folder), self.keep_run is not False), json.loads(output)
            self.verdict_, self._event = self.result_["verdict"], flags.get("--event")
            if self.verdict_ != "ok":
                listen(f"warning: the verdict is {self.verdict_}. {self.result_['summary']} {self.result_['advice']}")

    def _adopt(self, run: Run, result: dict[str, Any] | None) -> None:
        """Become the estimator of a model that was fitted elsewhere."""
        description = run.description()
        self._run, self._loaded, self._target = run, True, description["target"]
        self._names = [one["name"] for one in description["columns"]]
        self.feature_names_in_, self.n_features_in_ = np.array(self._names, object), len(self._names)
        self._event = description.get("event")
        self._kind = "pandas" if find_spec("pandas") else "arrow"
        self._types = {one["name"]: pa.float64() for one in description["columns"] if one["kind"] == "number"}
        self.result_, self.verdict_ = result, result and result["verdict"]

    def _learn_target(self, y: NDArray[Any], counted: NDArray[np.bool_], continued: bool) -> pa.Array:
        """Return the target's column. counted marks the rows that have weight."""
        raise NotImplementedError

    def _column_flags(self, X: Any, names: list[str]) -> dict[str, Any]:
        labels = _tables.labels_of(X)
        chosen = {
            argument: _names.chosen(argument, getattr(self, argument, None), names, labels)
            for argument in (*SEVERAL_COLUMNS, *ONE_COLUMN)
        }
        typed = zip(names, _tables.categories_of(X), strict=True)
        chosen["categorical"] += [name for name, is_category in typed if is_category and name not in chosen["event"]]
        for argument in ONE_COLUMN:
            if len(chosen[argument]) > 1:
                raise InputError(f"{argument} is to name one column of X, and has {len(chosen[argument])}")
        return {f"--{key}": found[0] if key in ONE_COLUMN else found for key, found in chosen.items() if found}

    def _checked(self, X: Any, reset: bool) -> Any:
        """A frame stays one, since an array would lose the types of its columns. An array keeps its mask."""
        X = _tables.as_table(X)
        if _tables.is_frame(X):
            if not _tables.labels_of(X):
                raise InputError("X has no columns")
            return X if self._loaded else validate_data(self, X, reset=reset, skip_check_array=True)
        if self._loaded:
            array = check_array(X, **_ARRAY_CHECKS)
        else:
            array = validate_data(self, X, reset=reset, ensure_min_samples=2 if reset else 1, **_ARRAY_CHECKS)
        return np.ma.array(array, mask=X.mask) if np.ma.is_masked(X) else array

    def _learn_columns(self, X: Any) -> tuple[Any, list[str]]:
        self._loaded = False
        X = self._checked(X, reset=True)
        self._names, self._labels = _tables.names_of(X), _tables.labels_of(X)
        return X, self._names

    def _matched(self, X: Any) -> tuple[Any, list[str]]:
        """Return new rows, and the name by which the program is to know each of their columns."""
        if self._event in self._names and not self._loaded:
            # New rows seldom have the event, which is no input.
            X, inputs = _tables.as_table(X), [name for name in self._names if name != self._event]
            if np.shape(X)[1:] == (len(inputs),) and (not _tables.is_named(X) or _tables.names_of(X) == inputs):
                return X, inputs
        X = self._checked(X, reset=False)
        if not self._loaded:
            return X, _names.matched(self._names, self._labels, _tables.labels_of(X))
        own = _tables.names_of(X)
        if _tables.is_named(X) or set(own) >= set(self._names):
            return X, own
        if len(own) != len(self._names):
            raise InputError(f"X has {len(own)} columns with no names, and the model takes {self._names}")
        return X, self._names

    def _levels(self) -> dict[str, tuple[str, ...]]:
        return {one["name"]: tuple(one["levels"]) for one in self._run.description()["columns"] if "levels" in one}

    def _new_rows(self, X: Any, also: str | None = None) -> bytes:
        X, names = self._matched(X)
        used = set(map(_names.folded, [*self._names, also] if also else self._names))
        # With none that it uses, the program needs some column in order to say which it lacks.
        wanted = [name if _names.folded(name) in used else None for name in names]
        return _tables.parquet(_tables.columns_of(X, wanted if any(wanted) else names, self._levels()))

    def _whole_run(self, purpose: str) -> Run:
        check_is_fitted(self)
        if not self._run.whole:
            raise InputError(
                f"{purpose} needs the chains and the training rows, and this estimator has only the model: fit and "
                "pickle it with keep_run=True, or fit with out=FOLDER and open that with warmchain.load"
            )
        return self._run

    def _ask(
        self, command: str, X: Any, flags: dict[str, Any], background: Any = None, more: Sequence[str] = ()
    ) -> str:
        """Run a command that applies the model to a table."""
        check_is_fitted(self)
        tables = {"X": self._new_rows(X, flags.get("--by"))}
        if background is not None:
            tables["background"] = self._new_rows(background)
            flags = flags | {"--background": "background"}
        elif command == "explain":
            self._whole_run("with no background, which may be any typical rows, an explanation")
        return self._apply(command, tables, flags, more)

    def _apply(self, command: str, tables: dict[str, bytes], flags: dict[str, Any], more: Sequence[str] = ()) -> str:
        with warnings_heard(self._in_arguments) as listen, self._run.opened() as (pipe, model):
            arguments = [command, model, *(["X"] if tables else []), *flags_of(flags | {"--threads": self.threads})]
            return pipe.run([*arguments, *more], tables, listen, self._option_names())

    def _answer(self, command: str, X: Any, flags: dict[str, Any], background: Any = None) -> _tables.Answer:
        return self._read(self._ask(command, X, flags, background))

    def _read(self, text: str, keys: Sequence[pa.DataType | None] = ()) -> _tables.Answer:
        return _tables.read_answer(text, keys)

    def _predictions(self, X: Any, flags: dict[str, Any]) -> _tables.Answer:
        """Predict for a method that returns no `flags`."""
        answer = self._answer("predict", X, flags)
        warn_of_flags(answer["flags"])
        return answer

    def _class_flag(self, label: object) -> dict[str, Any]:
        if label is not None:
            raise InputError("label is for a classifier")
        return {}

    def _forecast(self, horizon: int, flags: dict[str, Any]) -> _tables.Answer:
        check_is_fitted(self)
        text, about = self._apply("forecast", {}, flags | {"--horizon": horizon}), self._run.description()
        keys = [about["time"], *about.get("series", [about["group"]] if "group" in about else [])]
        return self._read(text, [self._types.get(name) for name in keys])

    def predict_total(
        self,
        X: Any,
        by: str | int | None = None,
        quantiles: ArrayLike = (0.05, 0.95),
        above: ArrayLike | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> Any:
        """Return the `mean`, `sd` and quantiles of the sum of X's outcomes, or of each `class`'s count, as a table.

        by names a column of X, each of whose values gets its own. above adds the chance of passing each value.
        """
        check_is_fitted(self)
        table, names = self._matched(X)
        keys = _names.chosen("by", by, names, _tables.labels_of(table))
        if len(keys) > 1:
            raise InputError(f"by is to name one column of X, and has {len(keys)}")
        own = _tables.columns_of(table, [name if name in keys else None for name in names], {})
        flags = {
            "--total": True,
            "--by": keys[0] if keys else None,
            "--quantiles": np.ravel(quantiles).tolist(),
            "--above": np.ravel(() if above is None else above).tolist() or None,
            "--seed": seed_of(random_state),
        }
        answer = self._read(self._ask("predict", X, flags), [own[key].type if key in own else None for key in keys])
        return _tables.like(X, answer | {"rows": answer["rows"].astype(int)}, False)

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

    def effect(
        self,
        X: Any,
        by: str | int | None = None,
        *,
        against: object = None,
        at: ArrayLike | None = None,
        label: object = None,
        each: bool = False,
    ) -> Any:
        """Return the treatment's mean effect on X's rows, as a table: a `value`, and a 90% interval, `low` to `high`.

        Each `level` is compared with the first, or with against. A dose has the effect of one unit, or of each dose in
        at against the first. by names a column of X, each of whose values gets its own rows, after those for all of X.
        each gives a table like X instead, of every row's own `effect`. `effect_notes` says what all this assumes.
        """
        flags = self._effect_flags(X, by, against, at, label)
        if each:
            return _tables.like(X, self._answer("effect", X, flags | {"--each": True}))
        effects = json.loads(self._ask("effect", X, flags | {"--json": True}))["effects"]
        keys = ("by", "level", "against", "class", "value", "low", "high", "rows", "no_overlap")
        return _tables.like(X, _questions.columns_of(effects, keys), False)

    def effect_notes(self, X: Any) -> list[str]:
        """Say what `effect` assumes, and for which of X's rows the treated and the untreated do not overlap."""
        answer = json.loads(self._ask("effect", X, {"--json": True}))
        return [*answer["assumes"], *answer["overlap"]]

    def _effect_flags(self, X: Any, by: Any, against: object, at: ArrayLike | None, label: object) -> dict[str, Any]:
        check_is_fitted(self)
        table, names = self._matched(X)
        keys = _names.chosen("by", by, names, _tables.labels_of(table))
        if len(keys) > 1:
            raise InputError(f"by is to name one column of X, and has {len(keys)}")
        doses = None if at is None else np.ravel(at).tolist()
        return self._class_flag(label) | {"--by": keys[0] if keys else None, "--against": against, "--at": doses}

    def suggest(
        self,
        X: Any = None,
        count: int = 10,
        *,
        goal: str = "learn",
        label: object = None,
        ranges: _questions.Ranges | None = None,
        where: _questions.Rules | None = None,
    ) -> Any:
        """Return the positions in X of a batch to label next, best first. The goal is "learn", "max" or "min".

        Every suggestion keeps the ranges, such as {"water": (140, 200), "age": 28}, and the linear rules in where.
        With no X, return a table of settings to try, with their `score`, `mean`, `q5`, `q95` and `flags`.
        """
        check_is_fitted(self)
        flags = self._class_flag(label) | {"--count": count, "--goal": goal, "--json": True}
        limits = _questions.limit_flags(ranges, where)
        if X is not None:
            batch = json.loads(self._ask("suggest", X, flags, more=limits))["suggestions"]
            return np.array([one["index"] for one in batch], np.intp)
        batch = json.loads(self._apply("suggest", {}, flags, limits))["suggestions"]
        return _tables.of_kind(self._kind, _questions.settings_of(batch, self._names))

    def _write(self, run: Run, command: str, *flags: str) -> None:
        with warnings_heard(self._in_arguments) as listen, run.opened() as (pipe, folder):
            pipe.run([command, folder, *flags], {}, listen, self._option_names())

    def to_arviz(self) -> Any:
        """Return the draws, the samplers' statistics and the pointwise log likelihood. It needs the arviz extra."""
        import arviz
        import xarray

        with tempfile.TemporaryDirectory() as scratch:
            folder = str(Path(scratch) / "draws.zarr")
            self._write(self._whole_run("to_arviz"), "export", "--format=zarr", f"--out={folder}")
            tree = xarray.open_datatree(folder, engine="zarr").load()
        # Before 1.0, which Python 3.11 cannot have, ArviZ has a container of its own.
        return arviz.from_datatree(tree) if arviz.__version__.startswith("0.") else tree

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write the HTML page about the fit."""
        self._write(self._whole_run("report"), "report", f"--out={Path(path).absolute()}")

    def export(self, path: str | os.PathLike[str], format: str = "model") -> None:
        """Write the model file, which the command line and Go can open, or an "onnx" graph, or a "zarr" folder."""
        check_is_fitted(self)
        run = self._whole_run("an export as zarr") if format == "zarr" else self._run
        self._write(run, "export", f"--format={format}", f"--out={Path(path).absolute()}")

    def close(self) -> None:
        """End the child process that holds the model, ahead of garbage collection. Any later call starts another."""
        if self.__sklearn_is_fitted__():
            self._run.close()


def _print(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
