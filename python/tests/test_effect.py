"""A treatment's effect, and suggestions within limits."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import SMALL, TINY, plane

import warmchain
from warmchain import InputError, WarmchainClassifier, WarmchainRegressor


def trial() -> tuple[pd.DataFrame, pd.Series]:
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.normal(size=400), "sex": rng.choice(["f", "m"], 400)})
    X["arm"] = np.where(X.x + 2 * rng.normal(size=400) > 0, "drug", "placebo")
    return X, X.x + (X.arm == "drug") * np.where(X.sex == "f", 2, 1) + 0.2 * rng.normal(size=400)


def test_effect_by_group_for_each_row_and_after_loading(tmp_path: Path) -> None:
    X, y = trial()
    model = WarmchainRegressor(**SMALL, likelihood="gaussian", treatment="arm").fit(X, y)
    effects = model.effect(X, by="sex", against="placebo")
    assert effects.by.tolist()[1:] == ["f", "m"]
    np.testing.assert_allclose(effects.value, [1 + (X.sex == "f").mean(), 2, 1], atol=0.12)
    assert model.effect(X, against="placebo", each=True).effect.mean() == pytest.approx(effects.value[0], rel=1e-4)
    assert "assigned at random" in model.effect_notes(X)[0]
    with pytest.raises(InputError, match=r'^against "none" is not a level'):
        model.effect(X, against="none")
    model.export(tmp_path / "model.wcm")
    loaded = warmchain.load(tmp_path / "model.wcm")
    assert loaded.effect(X.drop(columns="arm")).value[0] == pytest.approx(-effects.value[0])


def test_effect_on_a_class() -> None:
    X, y = trial()
    model = WarmchainClassifier(**SMALL, treatment="arm").fit(X, y > 0)
    assert model.effect(X, against="placebo").low[0] > 0.2


def test_suggestions_keep_their_limits() -> None:
    X, y = plane()
    model = WarmchainRegressor(**TINY, likelihood="gaussian").fit(X, y)
    settings = model.suggest(count=3, goal="max", ranges={"a": (0, 0.8), "b": (0, 1)}, where="a-b<=0.5")
    assert list(settings) == ["a", "b", "score", "mean", "q5", "q95", "flags"]
    assert (settings.a - settings.b <= 0.5).all()
    assert settings["mean"][0] == pytest.approx(5, abs=0.5)
    assert (X.a.iloc[model.suggest(X, 3, goal="max", where=["a<0.5"])] < 0.5).all()
