"""The estimators as scikit-learn sees them."""

from collections.abc import Callable
from typing import Any

import numpy as np
import sklearn
from conftest import SMALL, TINY, houses, plane
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from warmchain import WarmchainClassifier, WarmchainRegressor

# docs/python.md lists these too.
EXCEPTIONS = {
    f"check_sample_weight_equivalence_on_{form}_data": "a weight of 2 and a repeated row draw differently"
    for form in ("dense", "sparse")
}


@parametrize_with_checks(  # type: ignore[untyped-decorator]
    [WarmchainRegressor(**SMALL), WarmchainClassifier(**SMALL)],
    expected_failed_checks=lambda _: EXCEPTIONS,
    xfail_strict=True,
)
def test_check_estimator(estimator: Any, check: Callable[[Any], None]) -> None:
    check(estimator)


def test_cross_val_score_in_other_processes() -> None:
    scores = cross_val_score(WarmchainRegressor(**SMALL), *houses(300, seed=1), cv=3, n_jobs=2)
    assert scores.min() > 0.95


def test_pipeline_and_search() -> None:
    X, y = load_iris(return_X_y=True, as_frame=True)
    scale = make_column_transformer((StandardScaler(), [0, 1]), remainder="passthrough").set_output(transform="pandas")
    pipeline = make_pipeline(scale, WarmchainClassifier(**SMALL))
    search = GridSearchCV(pipeline, {"warmchainclassifier__hidden": [(), (8,)]}, cv=2, error_score="raise").fit(X, y)
    assert search.best_score_ > 0.9
    assert np.mean(search.predict(X) == y) > 0.9


def test_quantiles_through_a_pipeline() -> None:
    X, y = plane()
    pipeline = make_pipeline(StandardScaler(), WarmchainRegressor(**TINY)).fit(X, y)
    want = pipeline[-1].predict_quantiles(pipeline[0].transform(X), [0.1, 0.9])
    np.testing.assert_array_equal(pipeline.predict(X, quantiles=[0.1, 0.9]), want)
    with sklearn.config_context(enable_metadata_routing=True):
        pipeline[-1].set_predict_request(quantiles=True)
        np.testing.assert_array_equal(pipeline.predict(X, quantiles=[0.1, 0.9]), want)
