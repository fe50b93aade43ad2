"""The estimator for numbers."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray
from sklearn.base import RegressorMixin

from . import _tables, _targets
from ._columns import column
from ._errors import InputError
from ._estimator import Estimator
from ._parameters import seed_of

Floats = NDArray[np.float64]


@dataclass(kw_only=True, eq=False, repr=False)
class WarmchainRegressor(RegressorMixin, Estimator):  # type: ignore[misc]
    """A Bayesian neural network for a number, an amount, a count, a grade or a lifetime.

    X may have numbers, categories, text labels, booleans, dates, durations and gaps, and needs no scaling.
    The arguments are the flags of `warmchain fit`, with underscores; `--transform` is `target_transform`.
    No test rows are held out unless `test_size` asks for them.

    Attributes
    ----------
    verdict_ : "ok", "warn" or "fail"
    result_ : what `warmchain fit --json` prints, with the reasons for the verdict
    """

    likelihood: str | None = None
    exposure: str | int | None = None
    #: A column of X that is 1 where y is a whole lifetime, and 0 where it was cut short. Or give a structured y.
    event: str | int | None = None
    noise: float | None = None
    # scikit-learn takes anything with a `transform` for a transformer.
    target_transform: str | None = None

    _task = "regression"

    def _learn_target(self, y: NDArray[Any], counted: NDArray[np.bool_], continued: bool) -> pa.Array:
        numbers = _targets.measures("y", y)
        # Durations stay so, for an exported model to score a file's.
        return column("y", y if y.dtype.kind == "m" else numbers)

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return R² or, for lifetimes, the concordance, reading y and the weights as `fit` does."""
        if self._event:
            return self._concordance(X, y, sample_weight, self._event)
        observed = np.asarray(_targets.measures("y", _targets.paired("y", y, X)), float)
        weights = None if sample_weight is None else _targets.paired("sample_weight", sample_weight, X)
        return float(super().score(X, observed, weights))

    def _concordance(self, X: Any, y: Any, sample_weight: ArrayLike | None, event: str) -> float:
        if sample_weight is not None:
            raise InputError("the concordance of lifetimes takes no sample_weight")
        times, events = _targets.lifetimes(y)
        X, names = self._matched(X)
        columns = _tables.columns_of(X, names, self._levels())
        columns[self._target] = column("y", _targets.measures("y", _targets.paired("y", times, X)))
        if events is not None:
            columns[event] = column(event, events.astype(np.float64))
        scores = json.loads(self._apply("evaluate", {"X": _tables.parquet(columns)}, {"--json": True}))
        return float("nan" if scores["concordance"] is None else scores["concordance"])

    def predict(
        self, X: Any, return_std: bool = False, quantiles: ArrayLike | None = None
    ) -> Floats | tuple[Floats, Floats]:
        """Return the predictive mean and, if asked, the standard deviation, noise included.

        With quantiles, return `predict_quantiles` instead, which a Pipeline has no other way to reach.
        """
        if quantiles is not None:
            if return_std:
                raise InputError("give return_std or quantiles, not both")
            return self.predict_quantiles(X, quantiles)
        answer = self._predictions(X, {"--quantiles": "none"})
        return (answer["mean"], answer["sd"]) if return_std else answer["mean"]

    def predict_quantiles(self, X: Any, quantiles: ArrayLike = (0.05, 0.5, 0.95)) -> Floats:
        """Return the outcome's quantiles, as rows by levels."""
        return self._columns("q", X, {"--quantiles": np.ravel(quantiles).tolist()})

    def predict_above(self, X: Any, values: ArrayLike) -> Floats:
        """Return the probability that the outcome is more than each value, as rows by values."""
        limits = np.ravel(values)
        if limits.dtype.kind in "mMO":
            limits = _targets.measures("values", limits)
        return self._columns("p_above_", X, {"--quantiles": "none", "--above": limits.tolist()})

    def simulate(self, X: Any, count: int, random_state: int | np.random.RandomState | None = 0) -> Floats:
        """Return outcomes, as rows by count. A column uses one posterior draw, so its sum is a simulated total."""
        return self._columns(
            "outcome_", X, {"--quantiles": "none", "--simulate": count, "--seed": seed_of(random_state)}
        )

    def predict_table(self, X: Any, quantiles: ArrayLike = (0.05, 0.5, 0.95)) -> Any:
        """Return the columns of `warmchain predict`, with the parts of the sd and the `flags`, as a table like X."""
        return _tables.like(X, self._answer("predict", X, {"--quantiles": np.ravel(quantiles).tolist()}))

    def forecast(self, horizon: int, quantiles: ArrayLike = (0.05, 0.5, 0.95)) -> Any:
        """Return `predict_table` for the next steps of each series, after their time and series columns."""
        answer = self._forecast(horizon, {"--quantiles": np.ravel(quantiles).tolist()})
        return _tables.of_kind(self._kind, answer)

    def _columns(self, prefix: str, X: Any, flags: dict[str, Any]) -> Floats:
        answer = self._predictions(X, flags)
        chosen = [values for name, values in answer.items() if name.startswith(prefix)]
        return np.column_stack(chosen) if chosen else np.empty((len(answer["mean"]), 0))
