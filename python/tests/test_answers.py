"""What the estimators take and give."""

import io
import subprocess
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pytest
from conftest import NOISE, SMALL, houses
from numpy.testing import assert_allclose, assert_array_equal

import warmchain
from warmchain import FlaggedRowsWarning, InputError, WarmchainClassifier, WarmchainRegressor, WarmchainWarning

FLAGS = "--hidden 8 --trials 0 --candidates 2 --chains 2 --epochs 150 --warmup 200 --draws 20 --thin 5 --test-size 0"


def command(*arguments: str | Path) -> io.BytesIO:
    """Run the command that the wheel installs."""
    return io.BytesIO(subprocess.check_output(["warmchain", *arguments, "--quiet"]))


def table(*arguments: str | Path) -> pd.DataFrame:
    return pd.read_csv(command(*arguments), float_precision="round_trip")


def as_polars(X: pd.DataFrame) -> pl.DataFrame:
    frame = pl.DataFrame({name: X[name].tolist() for name in X}).fill_nan(None)
    return frame.with_columns(pl.col("zone").cast(pl.String).cast(pl.Categorical))


def test_the_numbers_are_those_of_the_command_line(regressor: WarmchainRegressor, tmp_path: Path) -> None:
    (X, y), (new, _), run = houses(400, seed=1), houses(30, seed=2), tmp_path / "run"
    X.join(y).to_csv(train := tmp_path / "train.csv", index=False)
    new.to_csv(rows := tmp_path / "new.csv", index=False)
    own = ["--likelihood", "gaussian", "--categorical", "zone", "--keep-label", "NA"]
    command("fit", train, "--target", "price", "--out", run, *FLAGS.split(), *own)
    predicted = table("predict", run, rows, "--above", "52", "--simulate", "3")
    assert_array_equal(regressor.predict(new, return_std=True), predicted[["mean", "sd"]].T)
    assert_array_equal(regressor.predict_quantiles(new, [0.95, 0.05]), predicted[["q95", "q5"]])
    assert_array_equal(regressor.predict_above(new, 52), predicted[["p_above_52"]])
    assert_array_equal(regressor.simulate(new, 3), predicted.filter(like="outcome_"))
    explained = table("explain", run, rows, "--effort", "0.05").set_axis(new.index)
    pd.testing.assert_frame_equal(regressor.explain(new, effort=0.05), explained, check_exact=True)
    assert_array_equal(
        regressor.suggest(new, 3, goal="max") + 2, table("suggest", run, rows, "--count=3", "--goal=max").line
    )

    regressor.export(model := tmp_path / "model.wcm")
    assert_array_equal(table("predict", model, rows)["mean"], predicted["mean"])


def test_a_classifiers_numbers_are_those_of_the_command_line(tmp_path: Path) -> None:
    X, y = houses(200, seed=1)
    X, y = X[["area", "wet"]], pd.cut(y, [0, 50, 53, 99], labels=["low", "mid", "très haut"])
    X.join(y).to_csv(train := tmp_path / "train.csv", index=False)
    command("fit", train, "--target", "price", "--out", tmp_path / "run", *FLAGS.split(), "--seed", "7")
    predicted = table("predict", tmp_path / "run", train)
    model = WarmchainClassifier(**SMALL, random_state=7).fit(X, y)
    assert_array_equal(model.predict_proba(X), predicted.filter(regex="^p_"))
    assert_array_equal(model.predict(X), predicted.label)


def test_it_learns_every_kind_of_column_and_holds_out_no_test_rows(regressor: WarmchainRegressor) -> None:
    new, y = houses(500, seed=2)
    assert np.std(regressor.predict(new) - y) < 1.3 * NOISE
    low, high = regressor.predict_quantiles(new, [0.05, 0.95]).T
    assert 0.84 < y.between(low, high).mean() < 0.97
    assert regressor.result_["rows"]["test"] == 0
    assert regressor.verdict_ == regressor.result_["verdict"]
    assert regressor.importance(new[:50], effort=0.02).column[0] == "area"


def test_an_integer_categorical_stays_a_category(regressor: WarmchainRegressor) -> None:
    new = houses(4, seed=2)[0].assign(idle=0.0, zone=[20.0, 20, 25, np.nan])
    assert regressor.predict_table(new)["flags"].tolist() == ["", "", "unseen:zone", "imputed:zone"]


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_pandas_polars_and_numpy_agree(regressor: WarmchainRegressor) -> None:
    (X, y), (new, _) = houses(400, seed=1), houses(40, seed=2)
    want = regressor.predict(new)
    assert_array_equal(regressor.predict(as_polars(new)), want)
    assert_array_equal(regressor.predict(new.to_numpy()), want)
    assert_array_equal(regressor.predict(new.convert_dtypes()), want)
    assert_array_equal(regressor.predict(new[:3]), want[:3])
    from_polars = WarmchainRegressor(**regressor.get_params()).fit(as_polars(X), pl.Series("price", y.tolist()))
    assert_array_equal(from_polars.predict(new), want)
    for rows, kind in (as_polars(new[:3]), pl.DataFrame), (new[:3].to_numpy(), np.ndarray):
        explained = regressor.explain(rows, effort=0.05)
        assert isinstance(explained, kind)
        assert_allclose(explained["mean"], want[:3], rtol=1e-6)


@pytest.mark.parametrize(
    "labels",
    [[10, -2, 3], [True, False], [1.0, 2.0], ["NA", "nan", "inf"], ["=A1", " b", "b", "1.0", "1"], ["Hill", "hill"]],
)
def test_labels_keep_their_type_and_spelling(labels: list[Any]) -> None:
    y = np.array(labels * 25)
    X = np.eye(len(labels))[np.arange(len(y)) % len(labels)]
    model = WarmchainClassifier(**SMALL).fit(X, y)
    assert_array_equal(model.predict(X), y, strict=True)
    assert_array_equal(model.classes_[model.predict_proba(X).argmax(axis=1)], y, strict=True)
    assert model.predict_table(X)[f"p_{labels[0]}"][0] > 0.5
    assert model.explain(X[:2], label=labels[1], effort=0.05)["mean"][1] > 0.5


def test_weights_count() -> None:
    rng = np.random.default_rng(1)
    X, y = rng.normal(size=(200, 1)), np.arange(200) % 2
    model = WarmchainClassifier(**SMALL).fit(X, y, sample_weight=np.where(y, 1.6, 0.4))
    assert model.predict_proba(X)[:, 1].mean() == pytest.approx(0.8, abs=0.06)


def test_errors_and_warnings_have_the_programs_words(regressor: WarmchainRegressor) -> None:
    X, y = houses(60, seed=1)
    with pytest.raises(InputError, match=r'^X, line 2, column "area": "large" is not a number'):
        regressor.predict(X[:2].assign(area=[1, "large"]))
    with pytest.raises(ValueError, match=r"^test_size 0\.6 and val_size 0\.5 leave no rows"):
        WarmchainRegressor(test_size=0.6, val_size=0.5).fit(X, y)
    with pytest.raises(InputError, match="infinity"):
        regressor.predict(X.assign(area=np.inf))
    with pytest.raises(InputError, match="missing label"):
        WarmchainClassifier().fit(X, np.array(["a", "b", None] * 20))
    with pytest.warns(WarmchainWarning, match='"id" looks like an id.*in Python.*--ignore is ignore'):
        WarmchainRegressor(**SMALL).fit(X.assign(id=range(60)), y)
    assert len(regressor.predict(X)) == 60


def test_warnings_outlive_a_failure() -> None:
    def fail(line: str) -> None:
        if line.startswith("sampling"):
            raise OSError("the log is full")

    X, y = houses(60, seed=1)
    model, X = WarmchainRegressor(**SMALL, verbose=fail), X.assign(idle=X.idle.fillna(-999))
    with pytest.warns(WarmchainWarning, match="-999"), pytest.raises(OSError, match="log is full"):
        model.fit(X, y)
    with warnings.catch_warnings(action="error"), pytest.raises(OSError, match="-999"):
        model.fit(X, y)


def test_flagged_rows_earn_a_warning_unless_their_flags_are_returned(regressor: WarmchainRegressor) -> None:
    new = houses(4, seed=2)[0].assign(idle=0.0)
    odd = new.assign(zone=[20, 25, 25, 10], area=[0, 0, 99, 0])
    with pytest.warns(FlaggedRowsWarning, match=r"^2 rows are flagged \(unseen:zone in 2, out_of_range:area in 1\)"):
        regressor.predict(odd)
    with warnings.catch_warnings(action="error"):
        regressor.predict(new)
        regressor.predict_table(odd)


@pytest.mark.parametrize("flags", [["--executor", "slurm"], ["--executor=slurm"]])
def test_slurm_needs_a_folder_that_other_nodes_can_see(flags: list[str]) -> None:
    with pytest.raises(InputError, match="Slurm needs out"):
        WarmchainRegressor(flags=flags).fit(*houses(60, seed=1))


def test_warm_start_continues_and_a_failed_fit_changes_nothing() -> None:
    X, y = houses(220, seed=1)
    said: list[str] = []
    model = WarmchainRegressor(**SMALL, warm_start=True, verbose=said.append).fit(X[:200], y[:200])
    assert any(line.startswith("sampling: 2 of 2") for line in said)
    before = model.predict(X)
    with pytest.raises(InputError, match="the run of warm_start has hidden"):
        model.set_params(hidden=3).fit(X, y)
    assert_array_equal(model.predict(X), before)
    model.set_params(hidden=None).fit(X, y)
    assert any("and 20 new" in line for line in said)
    assert model.result_["epochs"] == 0
    assert model.score(X, y) > 0.95


def test_to_arviz_and_report(regressor: WarmchainRegressor, tmp_path: Path) -> None:
    tree = regressor.to_arviz()
    assert dict(tree.log_likelihood.sizes) == {"chain": 2, "draw": 20, "row": 400}
    assert_allclose(np.sort(tree.observed_data.y), np.sort(houses(400, seed=1)[1]))
    regressor.report(tmp_path / "run.html")
    assert "price" in (tmp_path / "run.html").read_text()


def test_without_the_run_it_still_predicts() -> None:
    X, y = houses(100, seed=1)
    model = WarmchainRegressor(**SMALL, keep_run=False).fit(X, y)
    assert model.score(X, y) > 0.9
    with pytest.raises(InputError, match="keep_run=True"):
        model.report("never.html")


def test_the_wheel_carries_notices() -> None:
    notices = Path(warmchain.__file__).with_name("bin") / "THIRD-PARTY-NOTICES.txt"
    assert "gonum.org/v1/gonum" in notices.read_text()
