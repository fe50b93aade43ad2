"""Series, forecasts and totals."""

from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from conftest import SMALL, houses

import warmchain
from warmchain import InputError, WarmchainClassifier, WarmchainRegressor

LEVELS = {7: 10.0, 8: 30.0}


def months() -> tuple[pd.DataFrame, pd.Series]:
    X = pd.DataFrame({"month": np.tile(pd.date_range("2020-01-31", periods=48, freq="ME"), 2)})
    X["shop"] = np.repeat(list(LEVELS), 48)
    return X, X.shop.map(LEVELS) + np.random.default_rng(0).normal(size=96)


def test_forecast_has_the_types_of_x_and_the_numbers_of_predict(tmp_path: Path) -> None:
    model = WarmchainRegressor(**SMALL, likelihood="gaussian", time="month", series="shop").fit(*months())
    ahead = model.forecast(2, quantiles=[0.1, 0.9])
    assert ahead.month.tolist() == [pd.Timestamp("2024-01-31"), pd.Timestamp("2024-02-29")] * 2
    assert ahead.shop.tolist() == [7, 7, 8, 8]
    np.testing.assert_allclose(ahead["mean"], ahead.shop.map(LEVELS), atol=3)
    np.testing.assert_array_equal(ahead.q90, model.predict_table(ahead[["month", "shop"]], [0.9]).q90)
    with pytest.raises(InputError, match=r"^horizon is 0"):
        model.forecast(0)
    model.export(tmp_path / "model.wcm")
    np.testing.assert_array_equal(warmchain.load(tmp_path / "model.wcm").forecast(2)["mean"], ahead["mean"])


def test_a_classifier_forecasts_and_counts_its_own_labels() -> None:
    X, y = months()
    frame = pl.from_pandas(X)
    model = WarmchainClassifier(**SMALL, time="month", series=["shop"]).fit(frame, np.where(y > 20, "A+", "B+"))
    ahead = model.forecast(1)
    assert ahead["label"].to_list() == ["B+", "A+"]
    assert ahead["p_A+"][1] > 0.5
    counts = model.predict_total(frame)
    assert counts["class"].to_list() == ["A+", "B+"]
    np.testing.assert_allclose(counts["mean"], model.predict_proba(frame).sum(axis=0), rtol=1e-5)


def test_totals_add_up_the_rows_of_each_value(regressor: WarmchainRegressor) -> None:
    X, _ = houses(50, seed=2)
    totals = regressor.predict_total(X, by="town, or city", above=[600])
    want = pd.Series(regressor.predict(X), X.index).groupby(X["town, or city"]).sum()
    assert list(totals) == ["town, or city", "mean", "sd", "q5", "q95", "p_above_600", "rows"]
    np.testing.assert_allclose(totals["mean"], want[totals["town, or city"]])
    with pytest.raises(InputError, match="no time"):
        regressor.forecast(3)
