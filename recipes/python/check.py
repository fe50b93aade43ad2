"""Runs the Python recipes, in the current folder, and checks their results. scripts/check-recipes.sh calls it."""

import io
import subprocess
import warnings
from typing import Any

import arviz as az
import numpy as np
import pandas as pd
from scipy.special import logsumexp

import draws
import runtime
from warmchain import WarmchainClassifier, WarmchainRegressor

SHAPE: dict[str, Any] = {"trials": 0, "candidates": 3, "chains": 3, "epochs": 200, "hidden": (8, 8), "test_size": 0.15}
NOISE = 0.3


def made_frame(rows: int, seed: int) -> tuple[pd.DataFrame, pd.Series]:
    """Categories of text and of integers, yes and no, dates, gaps, and an index that is not the default."""
    rng = np.random.default_rng(seed)
    x, site, wet = rng.uniform(-2, 2, rows), rng.choice(["hill", "Port, east", "Åre"], rows), rng.random(rows) < 0.5
    zone = np.where(rng.random(rows) < 0.05, np.nan, rng.choice([1, 2, 3], rows))
    day = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 5, rows), "D")
    y = 50 + 2 * np.sin(x) + (site == "hill") + wet + (zone == 2) + NOISE * rng.normal(size=rows)
    columns = {"x": x, "site": site, "wet": np.where(wet, "yes", "no"), "zone": zone, "day": day}
    frame = pd.DataFrame(columns, index=np.arange(rows)[::-1] * 2)
    return frame, pd.Series(y, frame.index, name="y")


def expect(name: str, figure: float, low: float, high: float) -> None:
    print(f"{name}: {figure:.3g} (from {low:g} to {high:g} passes)")
    if not low <= figure <= high:
        raise SystemExit(f"{name} is out of range")


def export(run: str, form: str) -> str:
    subprocess.run(["warmchain", "export", run, "--format", form, "--out", f"{run}.{form}"], check=True)
    return f"{run}.{form}"


def predict(run: str, frame: pd.DataFrame) -> pd.DataFrame:
    """Ask the command line, through a CSV file, so that nothing is shared with the recipes' way in."""
    output = subprocess.check_output(["warmchain", "predict", run, "-", "-q"], input=frame.to_csv(index=False).encode())
    return pd.read_csv(io.BytesIO(output)).set_axis(frame.index)


def check_onnx(run: str, new: pd.DataFrame, scale: float) -> None:
    graph = runtime.predict(export(run, "onnx"), new)
    gaps = (graph - predict(run, new)[graph.columns]).to_numpy() / scale
    expect(f"{run}: largest gap of ONNX Runtime to predict in {', '.join(graph.columns)}", np.abs(gaps).max(), 0, 1e-4)


def check_arviz(run: str, train: pd.DataFrame, test_lppd: float) -> None:
    """The train frame is for regression: its targets tell which row is which."""
    folder = export(run, "zarr")
    with warnings.catch_warnings(action="error"):
        tree = az.from_zarr(folder).load()
    draws.main(folder)
    values = sum(array[0, 0].size for array in tree.posterior.data_vars.values())
    expect(
        f"{run}: rows of summary with a finite R-hat",
        np.isfinite(az.summary(tree, round_to="none").r_hat).sum(),
        values,
        values,
    )

    observed = tree.observed_data.y.to_numpy()
    rows = train.iloc[np.abs(train.y.to_numpy() - observed[:, None]).argmin(axis=1)]
    log_likelihood = tree.log_likelihood.y.to_numpy().reshape(-1, len(rows))
    pooled = logsumexp(log_likelihood, axis=0) - np.log(len(log_likelihood))
    predicted = predict(run, rows)
    # A training row at the very edge can be flagged, and then gets more doubt than the posterior alone gives it.
    inside = ~predicted["flags"].astype(str).str.contains("out_of_range").to_numpy(bool)
    gaps = (pooled - predicted.log_density.to_numpy())[inside]
    expect(f"{run}: largest gap of the log likelihood to predict's log_density", np.abs(gaps).max(), 0, 1e-3)
    # The LPPD of 150 rows has a standard error of about 0.06.
    expect(f"{run}: loo per row minus test LPPD", az.loo(tree).elpd / len(rows) - test_lppd, -0.25, 0.25)


def main() -> None:
    (train, y), (new, new_y) = made_frame(1000, seed=1), made_frame(1000, seed=2)
    model = WarmchainRegressor(**SHAPE, categorical=["zone"], warmup=400, draws=100, thin=5, keep_draws="all")
    model.set_params(likelihood="gaussian", out="regression").fit(train, y)
    expect("regression: RMSE over the true noise", np.std(model.predict(new) - new_y) / NOISE, 0.9, 1.15)
    check_onnx("regression", new, scale=y.std())
    check_arviz("regression", train.join(y), model.result_["test"]["lppd"])

    years = np.linspace(0.5, 2, len(y))
    counts = np.random.default_rng(3).poisson(years * (y - 45))
    model.set_params(likelihood="poisson", exposure="years", draws=20, out="counts")
    model.fit(train.assign(years=years), counts)
    check_onnx("counts", new.assign(years=years), scale=counts.std())

    def classify(values: pd.Series) -> pd.Series:
        return pd.cut(values, [0, 50, 52, 100], labels=["low", "mid", "très haut"])

    classifier = WarmchainClassifier(**SHAPE, categorical=["zone"], sampler="nuts", warmup=50, draws=50, out="classes")
    classifier.set_params(chains=2, hidden=8).fit(train[:400], classify(y[:400]))
    expect("classes: accuracy", classifier.score(new, classify(new_y)), 0.8, 1)
    check_onnx("classes", new, scale=1)
    with warnings.catch_warnings(action="error"):
        tree = classifier.to_arviz()
    expect("classes: least BFMI", az.bfmi(tree).energy.min().item(), 0.1, 3)
    expect("classes: loo per row", az.loo(tree).elpd / tree.observed_data.sizes["row"], -0.4, 0)


if __name__ == "__main__":
    main()
