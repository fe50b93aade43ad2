"""Lifetimes that were cut short."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from conftest import SMALL

import warmchain
from warmchain import InputError, WarmchainRegressor


def lifetimes(step: float = 1e-6) -> tuple[pd.DataFrame, Any]:
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.normal(size=400)})
    lifetime, watched = 10 * np.exp(X.x + rng.normal(size=400) / 2), rng.uniform(0, 30, size=400)
    days = step * np.floor(np.minimum(lifetime, watched) / step)
    return X, np.rec.fromarrays([lifetime <= watched, days], names=["ended", "days"])


def test_a_structured_y_and_a_column_of_events_give_one_model(tmp_path: Path) -> None:
    X, y = lifetimes()
    model = WarmchainRegressor(**SMALL).fit(X, y)
    by_column = WarmchainRegressor(**SMALL, event="ended").fit(X.assign(ended=y["ended"]), y["days"])
    np.testing.assert_array_equal(model.predict_above(X, [5, 10]), by_column.predict_above(X, [5, 10]))
    model.export(tmp_path / "model.wcm")
    concordance = by_column.score(X.assign(ended=y["ended"]), y["days"])
    assert model.score(X, y) == warmchain.load(tmp_path / "model.wcm").score(X, y) == concordance > 0.75
    with pytest.raises(InputError, match='no column "ended"'):
        by_column.score(X, y["days"])
    with pytest.raises(InputError, match="drop the event argument"):
        by_column.fit(X.assign(ended=y["ended"]), y)


@pytest.mark.parametrize(("likelihood", "step"), [("log-normal", 1e-6), ("weibull", 1), ("lifetime-mixture", 1)])
def test_the_graph_gives_the_chances_of_survival(tmp_path: Path, likelihood: str, step: float) -> None:
    runtime = pytest.importorskip("onnxruntime")
    X, y = lifetimes(step)
    model = WarmchainRegressor(**SMALL, likelihood=likelihood).fit(X, y)
    model.export(tmp_path / "model.onnx", "onnx")
    session, inputs = runtime.InferenceSession(tmp_path / "model.onnx"), warmchain.encode(tmp_path / "model.onnx", X)
    np.testing.assert_allclose(session.run(["mean"], inputs)[0], model.predict(X), rtol=1e-3, atol=1e-3)
    for time in (0.0, 7.5):
        chances = session.run(["p_above"], inputs | {"above": np.array([time])})[0]
        np.testing.assert_allclose(chances, model.predict_above(X, [time])[:, 0], atol=1e-4)
