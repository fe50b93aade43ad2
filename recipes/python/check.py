"""Runs the Python recipes, in the current folder, and checks their results. scripts/check-recipes.sh calls it."""

import subprocess
import warnings

import arviz as az
import numpy as np
import pandas as pd
from scipy.special import logsumexp

import draws
import frames
import runtime

COUNTS = "--trials 2 --candidates 4 --chains 3 --hidden 8,8 --warmup 400 --draws 200 --thin 5 --keep-draws all --quiet"
NOISE = 0.3


def made_frame(rows: int, seed: int) -> pd.DataFrame:
    """A frame with a category, a boolean, gaps, and an index that is not the default."""
    rng = np.random.default_rng(seed)
    x, site, wet = rng.uniform(-2, 2, rows), rng.choice(["hill", "Port, east", "Åre"], rows), rng.random(rows) < 0.5
    idle = np.where(rng.random(rows) < 0.1, np.nan, rng.normal(size=rows))
    y = 50 + 2 * np.sin(x) + (site == "hill") + wet + NOISE * rng.normal(size=rows)
    return pd.DataFrame({"x": x, "site": site, "wet": wet, "idle": idle, "y": y}, index=np.arange(rows)[::-1] * 2)


def expect(name: str, figure: float, low: float, high: float) -> None:
    print(f"{name}: {figure:.3g} (from {low:g} to {high:g} passes)")
    if not low <= figure <= high:
        raise SystemExit(f"{name} is out of range")


def export(run: str, form: str) -> str:
    subprocess.run(["warmchain", "export", run, "--format", form, "--out", f"{run}.{form}"], check=True)
    return f"{run}.{form}"


def check_onnx(run: str, new: pd.DataFrame, scale: float) -> None:
    graph = runtime.predict(export(run, "onnx"), new)
    gaps = (graph - frames.predict(run, new, "--quiet")[graph.columns]).to_numpy() / scale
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
    gaps = pooled - frames.predict(run, rows, "--quiet").log_density.to_numpy()
    expect(f"{run}: largest gap of the log likelihood to predict's log_density", np.abs(gaps).max(), 0, 1e-3)
    # The LPPD of 150 rows has a standard error of about 0.06.
    expect(f"{run}: loo per row minus test LPPD", az.loo(tree).elpd / len(rows) - test_lppd, -0.25, 0.25)


def main() -> None:
    train, new = made_frame(1000, seed=1), made_frame(1000, seed=2)
    result = frames.fit(train, "y", "regression", *COUNTS.split())
    predicted = frames.predict("regression", new.drop(columns="y"), "--quiet")
    expect("regression: RMSE over the true noise", ((predicted["mean"] - new.y) ** 2).mean() ** 0.5 / NOISE, 0.9, 1.15)
    expect("regression: 90% coverage", new.y.between(predicted.q5, predicted.q95).mean(), 0.85, 0.95)
    check_onnx("regression", new, scale=train.y.std())
    check_arviz("regression", train, result["test"]["lppd"])

    def classify(frame: pd.DataFrame) -> pd.DataFrame:
        return frame.assign(y=pd.cut(frame.y, [0, 50, 52, 100], labels=["low", "mid", "très haut"]).astype(str))

    train, new = classify(train), classify(new)
    frames.fit(
        train, "y", "classes", "--sampler", "nuts", *COUNTS.split(), "--warmup", "50", "--draws", "50", "--thin", "1"
    )
    expect("classes: accuracy", (frames.predict("classes", new, "--quiet").label == new.y).mean(), 0.85, 1)
    check_onnx("classes", new, scale=1)
    with warnings.catch_warnings(action="error"):
        tree = az.from_zarr(export("classes", "zarr")).load()
    expect("classes: least BFMI", az.bfmi(tree).energy.min().item(), 0.1, 3)
    expect("classes: loo per row", az.loo(tree).elpd / tree.observed_data.sizes["row"], -0.4, 0)


if __name__ == "__main__":
    main()
