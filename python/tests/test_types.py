"""A table means the same, whichever library holds it and whichever type a column has."""

import datetime as dt
import decimal
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from conftest import TINY, plane
from numpy.testing import assert_allclose, assert_array_equal
from numpy.typing import NDArray
from scipy import sparse

from warmchain import InputError, WarmchainClassifier, WarmchainRegressor, WarmchainWarning

START = pd.Timestamp("2023-03-01")
WORDS = np.array(["hill", 'Port, "east"', "Åre", "vale", "dale", "moor"], object)


def days(k: NDArray[np.int64]) -> pd.DatetimeIndex:
    return START + pd.to_timedelta(41 * k, "D") + pd.to_timedelta(k, "h")


def periods(frequency: str) -> Callable[[NDArray[np.int64]], Any]:
    return lambda k: pd.period_range(START, periods=6, freq=frequency)[k]


# Each makes a column from whole numbers under 6.
TYPES: dict[str, Callable[[NDArray[np.int64]], Any]] = {
    "float64": lambda k: k / 7,
    "float32": lambda k: (k / 7).astype("float32"),
    "float16": lambda k: (k / 7).astype("float16"),
    "Float32": lambda k: pd.array(k / 10, "Float32"),
    "Int8": lambda k: pd.array(k - 3, "Int8"),
    "UInt64": lambda k: pd.array(k * 10**12, "UInt64"),
    "arrow int": lambda k: pd.array(k, "int32[pyarrow]"),
    "boolean": lambda k: pd.array(k > 2, "boolean"),
    "decimal": lambda k: [decimal.Decimal(int(one)) / 8 for one in k],
    "object": lambda k: pd.Series(WORDS[k], dtype=object),
    "string": lambda k: pd.array(WORDS[k], "string"),
    "words": lambda k: pd.Categorical(WORDS[k], WORDS, ordered=True),
    "codes": lambda k: pd.Categorical(k * k),
    "doses": lambda k: pd.Categorical(k / 10),
    "date": lambda k: days(k).date,
    "time": lambda k: [dt.time(3 * one + 2, one, 7) for one in k],
    "seconds": lambda k: days(k).as_unit("s"),
    "nanoseconds": lambda k: days(k).as_unit("ns"),
    "zoned": lambda k: days(k).tz_localize("Europe/Oslo"),
    "duration": lambda k: pd.to_timedelta(40001 * k - 50000, "s").as_unit("ms"),
    "arrow duration": lambda k: pd.array(pa.array(1500 * k, pa.duration("ms")), pd.ArrowDtype(pa.duration("ms"))),
    "month": periods("M"),
}
# Neither Polars nor a CSV's text has these.
PERIODS = {frequency: periods(frequency) for frequency in ("Y", "Y-JUN", "Q", "Q-MAR", "2M", "W", "W-WED", "D", "h")}


def generated(types: dict[str, Any], rows: int, rng: np.random.Generator) -> tuple[pd.DataFrame, NDArray[np.float64]]:
    k = rng.integers(6, size=(len(types), rows))
    columns = {name: pd.Series(make(one)) for (name, make), one in zip(types.items(), k, strict=True)}
    X = pd.DataFrame({name: values.mask(rng.random(rows) < 0.1) for name, values in columns.items()})
    return X.assign(x=rng.random(rows)), k.sum(axis=0) + rng.normal(size=rows)


def from_file(model: WarmchainRegressor, path: Path) -> NDArray[np.float64]:
    model.export(saved := path.with_name("model.wcm"))
    subprocess.run(["warmchain", "predict", saved, path, "--out", out := path.with_name("out.csv")], check=True)
    return np.asarray(pd.read_csv(out, float_precision="round_trip")["mean"])


@pytest.mark.parametrize("seed", range(3))
def test_every_library_and_file_predicts_the_same(seed: int, tmp_path: Path) -> None:
    rng = np.random.default_rng(seed)
    # The three seeds share out the types, so that none is passed over.
    types = {name: TYPES[name] for name in np.random.default_rng(0).permutation(list(TYPES))[seed::3].tolist()}
    (X, y), (new, _) = generated(types, 150, rng), generated(types, 25, rng)
    model = WarmchainRegressor(**TINY).fit(X, y)
    assert {one["name"] for one in model._run.description()["columns"]} == set(X)
    want, arrow = model.predict_table(new), pa.Table.from_pandas(new.set_axis(rng.permutation(25)))
    assert not want["flags"].str.contains("unseen|assumed").any()
    starts = new.assign(month=new.month.dt.start_time) if "month" in new else new
    polars = pl.from_pandas(starts)
    # NumPy's narrow floats would lose their type as objects.
    objects = new.astype({name: object for name in new if name.lower() not in {"float32", "float16"}})
    for rows in arrow, arrow.to_batches()[0], polars, polars.lazy(), objects:
        assert_array_equal(model.predict(rows), want["mean"])
    assert_array_equal([model.predict(new[row : row + 1])[0] for row in range(25)], want["mean"])
    new.to_parquet(tmp_path / "new.parquet")
    new.to_csv(tmp_path / "new.csv", index=False)
    for name in "new.parquet", "new.csv":
        assert_array_equal(from_file(model, tmp_path / name), want["mean"])
    assert_array_equal(WarmchainRegressor(**TINY).fit(pa.Table.from_pandas(X), y).predict(new), want["mean"])


def test_a_period_is_the_time_at_which_it_starts(tmp_path: Path) -> None:
    X, y = generated(PERIODS, 100, np.random.default_rng(0))
    model = WarmchainRegressor(**TINY).fit(X, y)
    want = model.predict(X.assign(**{name: X[name].dt.start_time for name in PERIODS}))
    X.to_parquet(tmp_path / "X.parquet")
    for got in model.predict(X), model.predict(X.astype(object)), from_file(model, tmp_path / "X.parquet"):
        assert_array_equal(got, want)


def test_every_float16_has_numpys_shortest_digits(tmp_path: Path) -> None:
    halves = np.arange(1, 0x6400, dtype="uint16").view("float16")  # up to 1,024, from where all are whole
    pd.DataFrame({"a": halves, "b": 0.5}).to_parquet(rows := tmp_path / "rows.parquet")
    WarmchainRegressor(**TINY).fit(*plane()).export(model := tmp_path / "model.wcm")
    subprocess.run(["warmchain", "predict", model, rows, "--keep=a", "--out", out := tmp_path / "out.csv"], check=True)
    assert_array_equal(pd.read_csv(out, float_precision="round_trip").a, halves.astype(str).astype(float))


BINS = pd.cut([15, 45, 75], [0, 30, 60, 90])
TENTHS = np.array([0.1, 0.2, 0.3])


@pytest.mark.parametrize(
    "forms",
    [
        [BINS, pd.cut([15, 45, 75], [0.0, 30, 60, 90]), pd.arrays.IntervalArray(BINS), BINS.astype(str)],
        [TENTHS.astype("float32"), TENTHS, TENTHS.astype("float16"), TENTHS.astype("float32").astype(float)],
        [TENTHS.astype("float32").astype(float), TENTHS, TENTHS.astype("float32")],
        [np.array([3, 1, 2]), np.array([3.0, 1, 2]), pd.array([3, 1, 2], "Int8"), np.array([3, 1.0, "2"], object)],
        [pd.array([2**60, 2**60 + 1, 2**60 + 2], "Int64"), pd.Categorical([2**60, 2**60 + 1, 2**60 + 2])],
    ],
    ids=["bins", "float32", "widened", "whole", "long"],
)
def test_a_level_is_the_same_in_any_type_and_beside_a_gap(forms: list[Any]) -> None:
    place = np.arange(90) % 3
    X = pd.DataFrame({"level": forms[0][place]})
    model = WarmchainRegressor(**TINY, categorical="level").fit(X, 10 * place + plane(90)[0].a)
    want = model.predict(X[:3])
    assert_allclose(want, [0.5, 10.5, 20.5], atol=2)
    for form in forms:
        answer = model.predict_table(pd.DataFrame({"level": form}).reindex(range(4)))
        assert_array_equal(answer["mean"][:3], want)
        assert answer["flags"].tolist() == ["", "", "", "imputed:level"]


def test_a_polars_enum_is_a_category_and_answers_are_of_the_same_library() -> None:
    X, y = plane()
    frame = pl.DataFrame({"a": X.a, "shop": ["1", "2", "9"] * 20}, schema_overrides={"shop": pl.Enum(list("1259"))})
    model = WarmchainRegressor(**TINY).fit(frame.lazy(), pl.Series(y))
    new = frame[:1].with_columns(shop=pl.lit("5"))
    assert model.predict_table(new.lazy())["flags"].to_list() == ["unseen:shop"]
    assert model.predict_table(new.to_arrow())["flags"].to_pylist() == ["unseen:shop"]


@pytest.mark.filterwarnings("ignore:X does not have valid feature names", "ignore::PendingDeprecationWarning")
def test_numpys_other_arrays_and_sparse_matrices() -> None:
    X, y = plane()
    X = X.mask(X < 0.3, 0)
    model = WarmchainRegressor(**TINY).fit(X, y)
    want = model.predict(X)
    for rows in X.to_records(index=False), np.matrix(X), sparse.coo_matrix(X), X.astype(pd.SparseDtype(float, 0)):
        assert_array_equal(model.predict(rows), want)
    assert_array_equal(WarmchainRegressor(**TINY).fit(sparse.csr_array(X), y).predict(X.to_numpy()), want)
    masked, gaps = np.ma.masked_equal(X.to_numpy(), 0), X.mask(X == 0)
    for rows in (
        masked,
        list(masked),
        masked.astype(object),
        masked.copy(order="C").view([("a", float), ("b", float)])[:, 0],
    ):
        assert_array_equal(model.predict(rows), model.predict(gaps))
    with pytest.raises(InputError, match="sparse matrix may have 10,000 columns"):
        model.fit(sparse.csr_array((60, 10**7)), y)


@pytest.mark.parametrize("labels", [[1, 0], [("a", 1), ("a", 2)]])
def test_columns_are_matched_by_names_that_are_not_text(labels: list[Any]) -> None:
    X, y = plane()
    X.columns = pd.Index(labels)
    model = WarmchainRegressor(**TINY).fit(X, y)
    assert_array_equal(model.predict(X[labels[::-1]]), model.predict(X))
    with pytest.raises(InputError, match="column names"):
        model.predict(X.set_axis([7, 8], axis=1))
    with pytest.raises(InputError, match="duplicate column names"):
        model.fit(X.set_axis(labels[:1] * 2, axis=1), y)


def test_arguments_name_columns_by_name_position_or_mask() -> None:
    def kinds(X: pd.DataFrame, **arguments: Any) -> list[str]:
        model = WarmchainRegressor(**TINY, **arguments).fit(X, y)
        return [one["kind"] for one in model._run.description()["columns"]]

    X, y = plane()
    X["shop"] = np.arange(60) % 6
    by_name = pd.Series({"shop": True, "a": False, "b": False})
    for given in [False, False, True], X.columns == "shop", by_name, np.int64(2), np.array([-1]), X.columns[2:]:
        assert kinds(X, categorical=given) == ["number", "number", "category"]
    assert kinds(X, ignore=[True, False, False], group=np.int64(2)) == ["number", "category"]
    assert kinds(X.set_axis([10, 20, 30], axis=1), categorical=[30])[2] == "category"
    for labels, given, cause in (X.columns, [True], "mask"), (X.columns, [3], "no name"), ([2, 1, 0], [2], "could be"):
        with pytest.raises(InputError, match=cause):
            kinds(X.set_axis(labels, axis=1), categorical=given)


def test_a_target_of_times_is_in_seconds_whatever_its_unit() -> None:
    X, y = plane()
    seconds = (1200 + 60 * y).round()
    waits = pd.to_timedelta(seconds, "s")
    dates = pd.Timestamp(0) + waits
    durations = waits.dt.as_unit("ns"), pl.Series(waits.dt.as_unit("ms")), pa.array(waits), waits.astype(object)
    for target in *durations, dates.dt.as_unit("s"), dates.dt.tz_localize("UTC"), dates.dt.time:
        model = WarmchainRegressor(**TINY).fit(X, target)
        assert_allclose(model.predict(X), seconds, atol=150)
        assert model.score(X, target) == model.score(X, seconds)
    assert_array_equal(model.predict_above(X, np.timedelta64(12 * 10**11, "ns")), model.predict_above(X, 1200))


@pytest.mark.parametrize("estimator", [WarmchainRegressor(**TINY), WarmchainClassifier(**TINY)])
def test_a_target_or_weight_that_is_missing_or_out_of_order_is_refused(estimator: Any) -> None:
    X, y = plane()
    y, hidden = (y > 0) + 1, X.a > 0.9
    waits = pd.to_timedelta(y, "s").mask(hidden)
    for target in np.ma.array(y, mask=hidden), waits, START + waits, y.astype("Int64").mask(hidden):
        with pytest.raises(ValueError, match=r"missing|NaN"):
            estimator.fit(X, target)
    with pytest.raises(InputError, match="sample_weight has masked"):
        estimator.fit(X, y, np.ma.array(y, mask=hidden))
    with pytest.raises(InputError, match="X and sample_weight have the same index labels in different orders"):
        estimator.fit(X, y, y[::-1])
    with pytest.warns(WarmchainWarning, match="X and y have some index labels in different places"):
        estimator.fit(X[1:51], y[5:55])
    for call in estimator.fit, estimator.score:
        with pytest.raises(InputError, match=r"y\.loc\[X\.index\]"):
            call(X, y.sort_values())


def test_bins_can_be_classes() -> None:
    X, y = plane()
    bins = pd.cut(y, [-20, 0, 20])
    assert np.mean(WarmchainClassifier(**TINY).fit(X, bins).predict(X) == bins.to_numpy()) > 0.85
