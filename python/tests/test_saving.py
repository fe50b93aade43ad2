"""Pickles, and opening what the command line has saved."""

import copy
import pickle
import shutil
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from conftest import SMALL, TINY, houses, plane
from numpy.testing import assert_array_equal

import warmchain
from warmchain import InputError, WarmchainClassifier, WarmchainRegressor, WarmchainWarning


def found(values: Any, pickled: bytes) -> list[float]:
    def forms(value: np.float64) -> tuple[bytes, ...]:
        binary = (np.array(value, kind).tobytes() for kind in ("<f8", ">f8", "<f4"))
        return *binary, repr(float(value)).encode(), str(np.float32(value)).encode()

    return [value for value in values if any(form in pickled for form in forms(value))]


def test_only_a_pickle_that_was_asked_to_holds_the_rows(tmp_path: Path) -> None:
    X, y = plane(500)
    model = WarmchainRegressor(**SMALL).fit(X, y)
    pickled = pickle.dumps(model)
    assert found(y, pickled) == []
    alone = pickle.loads(pickled)
    assert_array_equal(alone.predict(X), model.predict(X))
    assert len(alone.explain(X[:2], background=X, effort=0.05)) == 2
    for call in (
        alone.to_arviz,
        lambda: alone.explain(X),
        lambda: alone.report(tmp_path / "run.html"),
        lambda: alone.export(tmp_path / "draws", "zarr"),
        lambda: alone.set_params(warm_start=True).fit(X, y),
    ):
        with pytest.raises(InputError, match="keep_run=True"):
            call()

    copy.deepcopy(model).report(tmp_path / "run.html")
    pickled = pickle.dumps(model.set_params(keep_run=True))
    assert len(found(y, pickled)) == 500
    pickle.loads(pickled).report(tmp_path / "run.html")


def test_a_pickle_has_no_warning_that_quotes_a_row() -> None:
    X, y = plane()
    X.loc[::6, "a"] = -9999
    model = WarmchainRegressor(**TINY).fit(X, y)
    assert "-9999" in str(model.result_["warnings"])
    assert "-9999" not in str(pickle.loads(pickle.dumps(model)).result_)


def test_load_opens_a_run_and_a_model_file(tmp_path: Path) -> None:
    X, y = houses(100, seed=1)
    X["constant"] = 1
    model = WarmchainRegressor(**TINY, out=tmp_path / "run").fit(X, y)
    model.export(tmp_path / "model.wcm")
    whole, alone = warmchain.load(tmp_path / "run"), warmchain.load(tmp_path / "model.wcm")
    shutil.rmtree(tmp_path / "run")
    moved = X[X.columns[::-1]].assign(other=[[1]] * 100).rename(columns={"area": "Area"})
    for loaded in whole, alone, pickle.loads(pickle.dumps(whole)):
        assert isinstance(loaded, WarmchainRegressor)
        for rows in moved, X.drop(columns="constant").to_numpy():
            assert_array_equal(loaded.predict(rows), model.predict(X))
    assert (whole.result_, whole.verdict_, alone.verdict_) == (model.result_, model.verdict_, None)
    assert whole.explain(X[:2], effort=0.05).equals(model.explain(X[:2], effort=0.05))
    with pytest.raises(InputError, match="area"):
        alone.predict(X.drop(columns="area"))
    with pytest.raises(InputError, match="nothing"):
        warmchain.load(tmp_path / "nothing")


@pytest.mark.parametrize("labels", [[10, -2, 3], [True, False], ["=A1", "b"], [0.5, 2.0]])
def test_a_loaded_classifier_has_the_labels_of_the_file(labels: list[Any], tmp_path: Path) -> None:
    X, y = plane()
    y = np.array(labels)[(X.a * len(labels)).astype(int)]
    X.assign(y=y).to_csv(train := tmp_path / "train.csv", index=False)
    flags = ["--target=y", "--task=classification", "--hidden=none", "--effort=0.05", "--threads=1", "--quiet"]
    subprocess.run(["warmchain", "fit", train, "--out", tmp_path / "run", *flags], check=True)
    model = warmchain.load(tmp_path / "run")
    assert isinstance(model, WarmchainClassifier)
    assert model.classes_.tolist() == sorted(labels)
    assert np.mean(model.predict(X) == y) > 0.8
    assert_array_equal(model.classes_[model.predict_proba(X).argmax(axis=1)], model.predict(X))


def test_a_run_that_was_stopped_loads_with_a_warning(tmp_path: Path) -> None:
    def interrupt(line: str) -> None:
        if line.startswith("selection"):
            raise KeyboardInterrupt

    X, y = plane()
    with pytest.raises(KeyboardInterrupt):
        WarmchainRegressor(**SMALL | {"thin": 10**7}, out=tmp_path / "run", verbose=interrupt).fit(X, y)
    with pytest.warns(WarmchainWarning, match="partial"):
        assert warmchain.load(tmp_path / "run").score(X, y) > 0.8
