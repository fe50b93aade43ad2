"""Compare with scikit-survival's Cox model and random survival forest, on five folds of a table of lifetimes.

survival.py --table TABLE --target COL --event COL [--ignore COL] [--methods cox,forest] [-- more flags of fit]
With no table, it makes 2,000 log-normal lifetimes and compares the chances of survival with the true ones.
"""

import argparse
import io
import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import norm
from sklearn.model_selection import KFold
from sksurv.ensemble import RandomSurvivalForest
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.metrics import integrated_brier_score
from sksurv.util import Surv

from common import Floats

# A method gives each test row's chance of outlasting each time.
Method = Callable[[pd.DataFrame, pd.DataFrame, Floats, argparse.Namespace], Floats]


def peer(model: CoxPHSurvivalAnalysis | RandomSurvivalForest) -> Method:
    def chances(train: pd.DataFrame, test: pd.DataFrame, times: Floats, args: argparse.Namespace) -> Floats:
        x = pd.get_dummies(pd.concat([train, test]).drop(columns=[args.target, args.event]), drop_first=True)
        known = x[: len(train)].astype(float)
        x = ((x.fillna(known.median()) - known.mean()) / known.std()).to_numpy(float)
        model.fit(x[: len(train)], Surv.from_arrays(train[args.event] == 1, train[args.target]))
        curves = model.predict_survival_function(x[len(train) :], return_array=True)
        return np.asarray(curves[:, np.searchsorted(model.unique_times_, times, side="right") - 1])

    return chances


def ours(train: pd.DataFrame, test: pd.DataFrame, times: Floats, args: argparse.Namespace) -> Floats:
    def call(table: pd.DataFrame, *words: str) -> str:
        command = ["warmchain", *words, "--threads=1"]
        rows: str = table.to_csv(index=False)
        return subprocess.run(command, input=rows, capture_output=True, text=True, check=True).stdout

    with tempfile.TemporaryDirectory() as folder:
        told = call(
            train, "fit", "-", "--target", args.target, "--event", args.event, "--out", f"{folder}/run", *args.flags
        )
        print(*(line[:150] for line in told.splitlines() if line.startswith(("Likelihood", "Verdict"))), sep="\n")
        above = call(test, "predict", f"{folder}/run", "-", "--quantiles=none", "--above", ",".join(map(str, times)))
    return np.asarray(pd.read_csv(io.StringIO(above)).filter(like="p_above_"))


METHODS: dict[str, Method] = {
    "cox": peer(CoxPHSurvivalAnalysis(alpha=1e-3)),
    "forest": peer(RandomSurvivalForest(n_estimators=100, min_samples_leaf=15, random_state=0)),
    "warmchain": ours,
}


def on_folds(args: argparse.Namespace) -> None:
    table = pd.read_csv(args.table).drop(columns=args.ignore)
    y = Surv.from_arrays(table[args.event] == 1, table[args.target])
    early, late = np.quantile(y["time"][y["event"]], [0.1, 0.9])
    times = np.linspace(early, late, 30)
    for name in args.methods.split(","):
        started, scores = sum(os.times()[:4]), []
        for train, test in KFold(5, shuffle=True, random_state=0).split(table):
            chances = METHODS[name](table.iloc[train], table.iloc[test], times, args)
            scores.append(integrated_brier_score(y, y[test], chances, times))
        seconds = sum(os.times()[:4]) - started
        print(
            f"{args.table.name}, {name}: integrated Brier score {np.mean(scores):.4f}",
            np.round(scores, 4),
            f"{seconds:.0f} s",
        )


def on_known_truth(args: argparse.Namespace) -> None:
    rng, rows, scale = np.random.default_rng(args.seed), 2000, 0.8
    table = pd.DataFrame(rng.normal(size=(2 * rows, 5)), columns=list("abcde"))
    location = (5 + 0.6 * table["a"] - 0.4 * table["b"] + 0.3 * np.sin(2 * table["c"])).to_numpy()
    lifetime, watched = np.exp(location + scale * rng.normal(size=2 * rows)), rng.uniform(0, 280, size=2 * rows)
    args.target, args.event, times = "days", "ended", np.array([25.0, 50, 100, 150, 200, 250])
    train = table.assign(days=np.minimum(lifetime, watched), ended=(lifetime <= watched).astype(int))[:rows]
    truth = norm.sf((np.log(times) - location[rows:, None]) / scale)
    for name in args.methods.split(","):
        gaps = METHODS[name](train, table[rows:].assign(days=1.0, ended=0), times, args) - truth
        sizes, of_mean = np.abs(gaps), np.abs(gaps.mean(0)).max()
        print(f"{name}, with {1 - train['ended'].mean():.0%} cut short: off by {sizes.mean():.3f} on average,")
        print(f"by under 0.05 for {np.mean(sizes < 0.05):.0%}, and the mean curve by {of_mean:.3f} at most")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", type=Path)
    parser.add_argument("--target")
    parser.add_argument("--event")
    parser.add_argument("--ignore", action="append", default=[])
    parser.add_argument("--methods", default=",".join(METHODS))
    parser.add_argument("--seed", type=int, default=0, help="of the generated table")
    parser.add_argument("flags", nargs="*", help="more flags of fit, after --")
    arguments = parser.parse_args()
    (on_folds if arguments.table else on_known_truth)(arguments)
