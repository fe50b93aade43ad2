"""The estimator for classes."""

import math
import numbers
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from . import _tables, _targets
from ._columns import column
from ._errors import InputError
from ._estimator import Estimator
from ._run import Run

# The program reads these labels back as they are. It may respell others, such as 1.0 or a date.
_PLAIN_LABEL = re.compile(r"0|-?[1-9][0-9]{0,14}|[^\W\d]+(?:[ -][^\W\d]+)*")


class WarmchainClassifier(ClassifierMixin, Estimator):  # type: ignore[misc]
    """A Bayesian neural network for two or more classes.

    X may have numbers, categories, text labels, booleans, dates, durations and gaps, and needs no scaling.
    The arguments are the flags of `warmchain fit`, with underscores.
    No test rows are held out unless `test_size` asks for them.

    Attributes
    ----------
    classes_ : the labels, sorted, with the type that they had
    verdict_ : "ok", "warn" or "fail"
    result_ : what `warmchain fit --json` prints, with the reasons for the verdict
    """

    _task = "classification"
    _spelled: list[str]  # each class as the program knows it

    def _learn_target(self, y: NDArray[Any], counted: NDArray[np.bool_], continued: bool) -> pa.Array:
        if y.dtype.kind in "OmM" and (column("y", y).null_count or "" in y.tolist()):
            raise InputError("y has a missing label: drop those rows")
        if y.dtype == object and all(isinstance(label, numbers.Real | np.bool_) for label in y):
            y = np.array(y.tolist())  # as pandas gives its nullable types
        # scikit-learn knows no labels such as intervals, periods and dates.
        if y.dtype.kind not in "OmM" or any(isinstance(label, str) for label in y):
            check_classification_targets(y)
        classes, codes = np.unique(y, return_inverse=True)
        if len(set(codes[counted])) < 2:
            raise InputError(f"y has only one class, {y[counted][0]}, so there is nothing to learn")
        if not continued:
            self.classes_, self._spelled = classes, [str(label) for label in classes]
            differ = len({text.casefold() for text in self._spelled}) == len(classes)
            if not (differ and all(_PLAIN_LABEL.fullmatch(text) for text in self._spelled)):
                self._spelled = [str(place) for place in range(len(classes))]
        return pa.array([self._spelling(label) for label in classes]).take(codes)

    def _adopt(self, run: Run, result: dict[str, Any] | None) -> None:
        super()._adopt(run, result)
        spelled = run.description()["classes"]
        self.classes_, places = np.unique(_labels_spelled(spelled), return_index=True)
        self._spelled = [spelled[place] for place in places]

    def _spelling(self, label: object) -> str:
        known = list(self.classes_)
        if label not in known:
            raise InputError(f"{label!r} is not a class of the fitted model, whose classes are {self.classes_}")
        return self._spelled[known.index(label)]

    def _class_flag(self, label: object) -> dict[str, Any]:
        check_is_fitted(self)
        return {} if label is None else {"--class": self._spelling(label)}

    def _read(self, text: str, keys: Sequence[pa.DataType | None] = ()) -> _tables.Answer:
        answer = super()._read(text, keys)
        # The program's CSV has an apostrophe before what a spreadsheet would run.
        places = {guard + text: place for guard in ("'", "") for place, text in enumerate(self._spelled)}
        for name in {"label", "class"}.intersection(list(answer)[len(keys) :]):
            answer[name] = self.classes_[[places[text] for text in answer[name]]]
        return answer

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the accuracy, pairing y and the weights with X's rows as `fit` does."""
        _targets.paired("y", y, X)
        weights = None if sample_weight is None else _targets.paired("sample_weight", sample_weight, X)
        return float(super().score(X, y, weights))

    def predict(self, X: Any, threshold: float | None = None) -> NDArray[Any]:
        """Return the most probable class or, of two, the rarer wherever its probability reaches threshold."""
        return self._predictions(X, {"--threshold": threshold})["label"]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return the probabilities, as rows by `classes_`."""
        return np.column_stack(self._probabilities(self._predictions(X, {})))

    def predict_table(self, X: Any) -> Any:
        """Return the columns of `warmchain predict`, with the entropy and the `flags`, as a table like X."""
        return _tables.like(X, self._by_classes(self._answer("predict", X, {})))

    def forecast(self, horizon: int) -> Any:
        """Return `predict_table` for the next steps of each series, after their time and series columns."""
        answer = self._forecast(horizon, {})
        keys = {name: answer.pop(name) for name in list(answer)[: list(answer).index("label")]}
        return _tables.of_kind(self._kind, keys | self._by_classes(answer))

    def _by_classes(self, answer: _tables.Answer) -> _tables.Answer:
        table = {"label": answer["label"]}
        table |= zip((f"p_{label}" for label in self.classes_), self._probabilities(answer), strict=True)
        return table | {name: values for name, values in answer.items() if not name.startswith("p_")}

    def _probabilities(self, answer: _tables.Answer) -> list[NDArray[np.float64]]:
        # A class whose rows all had weight 0 is not in the model.
        columns = [np.zeros(len(answer["label"]))] * len(self._spelled)
        for name, values in answer.items():
            if name.startswith("p_"):
                columns[self._spelled.index(name.removeprefix("p_"))] = values
        return columns


def _labels_spelled(texts: list[str]) -> NDArray[Any]:
    """Give a model file's classes the type that pandas would read them as, if that keeps them apart."""
    if sorted(text.casefold() for text in texts) == ["false", "true"]:
        return np.array([text.casefold() == "true" for text in texts])
    for kind in int, float:
        with suppress(ValueError):
            labels = [kind(text) for text in texts]
            if [str(label).removesuffix(".0") for label in labels] == texts and all(map(math.isfinite, labels)):
                return np.array(labels)
    return np.array(texts, object)
