"""The estimator for classes."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from . import _tables
from ._errors import InputError
from ._estimator import Estimator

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

    def _learn_target(self, y: NDArray[Any], counted: NDArray[np.bool_], continued: bool) -> NDArray[Any]:
        if y.dtype == object:
            if not all(_tables.column("y", y)["texts"]):
                raise InputError("y has a missing label: drop those rows")
            if not any(isinstance(label, str) for label in y):
                y = np.array(y.tolist())  # as pandas gives its nullable types
        check_classification_targets(y)
        classes, codes = np.unique(y, return_inverse=True)
        if len(set(codes[counted])) < 2:
            raise InputError(f"y has only one class, {y[counted][0]}, so there is nothing to learn")
        if not continued:
            self.classes_, self._spelled = classes, [str(label) for label in classes]
            if not all(_PLAIN_LABEL.fullmatch(text) for text in self._spelled):
                self._spelled = [str(place) for place in range(len(classes))]
        return np.array([self._spelling(label) for label in classes.tolist()], object)[codes]

    def _spelling(self, label: object) -> str:
        known: list[object] = self.classes_.tolist()
        if label not in known:
            raise InputError(f"{label!r} is not a class of the fitted model, whose classes are {known}")
        return self._spelled[known.index(label)]

    def _class_flag(self, label: object) -> dict[str, Any]:
        check_is_fitted(self)
        return {} if label is None else {"--class": self._spelling(label)}

    def _answer(self, command: str, X: Any, flags: dict[str, Any], background: Any = None) -> _tables.Answer:
        answer = super()._answer(command, X, flags, background)
        places = {text: place for place, text in enumerate(self._spelled)}
        for name in answer.keys() & {"label", "class"}:
            answer[name] = self.classes_[[places[text] for text in answer[name]]]
        return answer

    def predict(self, X: Any, threshold: float | None = None) -> NDArray[Any]:
        """Return the most probable class or, of two, the rarer wherever its probability reaches threshold."""
        return self._answer("predict", X, {"--threshold": threshold})["label"]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return the probabilities, as rows by `classes_`."""
        return np.column_stack(self._probabilities(self._answer("predict", X, {})))

    def predict_table(self, X: Any) -> Any:
        """Return the columns of `warmchain predict`, with the entropy and the `flags`, as a table like X."""
        answer = self._answer("predict", X, {})
        table = {"label": answer["label"]}
        table |= zip((f"p_{label}" for label in self.classes_), self._probabilities(answer), strict=True)
        return _tables.like(X, table | {name: values for name, values in answer.items() if not name.startswith("p_")})

    def _probabilities(self, answer: _tables.Answer) -> list[NDArray[np.float64]]:
        # A class whose rows all had weight 0 is not in the model.
        columns = [np.zeros(len(answer["label"]))] * len(self._spelled)
        for name, values in answer.items():
            if name.startswith("p_"):
                columns[self._spelled.index(name.removeprefix("p_"))] = values
        return columns
