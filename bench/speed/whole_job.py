"""Time the warmchain command itself: predict, the minibatch sampler, and whole fits of long tables."""

import argparse
import csv
import io
import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from common import BIKE_FEATURES, BIKE_ROWS, generate, heading, row

# A child's peak memory starts at its parent's, so tables are written a piece at a time.
PIECE_ROWS = 10_000
COLUMNS = 20
TEST_ROWS = 50_000
SCORE_NAMES = ("Seconds", "Peak memory, MB", "Standardised test LPPD", "CRPS", "90% coverage", "Verdict")


@dataclass(frozen=True)
class Outcome:
    """What one command printed and cost."""

    output: str
    seconds: float
    megabytes: float


def write_table(path: Path, rows: int, features: int, *, target: bool = True, first_seed: int = 0) -> Path:
    """Write columns x1, x2 and so on, then y."""
    names = [f"x{j + 1}" for j in range(features)] + ["y"] * target
    with path.open("w") as file:
        print(*names, sep=",", file=file)
        for first in range(0, rows, PIECE_ROWS):
            piece = np.column_stack(generate(min(PIECE_ROWS, rows - first), features, seed=first_seed + first))
            np.savetxt(file, piece[:, : len(names)], fmt="%.5g", delimiter=",")
    return path


def warmchain(*args: object, one_core: bool = False) -> Outcome:
    """Run the command, which bench/run.sh puts on PATH."""
    pin = ["taskset", "-c", str(min(os.sched_getaffinity(0)))] if one_core else []
    began = time.perf_counter()
    with subprocess.Popen([*pin, "warmchain", "--quiet", *map(str, args)], stdout=subprocess.PIPE, text=True) as child:
        output = child.stdout.read() if child.stdout else ""
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"warmchain {args[0]} failed")
    return Outcome(output, time.perf_counter() - began, usage.ru_maxrss * 1024 / 1e6)


def predict(args: argparse.Namespace) -> bool:
    """Time prediction from CSV to CSV."""
    work, rows, draws = args.work, 100_000, 256
    flags = "--target y --hidden 16,16 --activation relu --inputs standard --force --keep-draws all"
    flags += f" --trials 0 --candidates 1 --chains 1 --epochs 200 --warmup 1000 --draws {draws} --thin 8"
    warmchain("fit", write_table(work / "train.csv", BIKE_ROWS, BIKE_FEATURES), "--out", work / "run", *flags.split())
    table = write_table(work / "new.csv", rows, BIKE_FEATURES, target=False)
    done = warmchain("predict", work / "run", table, "--quantiles", "0.05,0.5,0.95", one_core=True)
    if done.output.count("\n") != rows + 1:
        sys.exit("predict did not answer every row")
    heading("predict with three quantiles, hidden 16,16, one core", "Rows", "Draws", "Seconds", "Rows a second")
    row(f"{rows:,}", draws, f"{done.seconds:.2f}", f"{rows / done.seconds:,.0f}")
    return True


def fit(table: Path, work: Path, *flags: object) -> tuple[Outcome, dict[str, Any]]:
    """Fit into work/run."""
    done = warmchain("fit", table, "--out", work / "run", "--force", "--json", *flags)
    return done, json.loads(done.output)


def scores(done: Outcome, result: dict[str, Any]) -> list[str]:
    """Spell the figures of SCORE_NAMES."""
    test = [f"{result['test'][key]:.4f}" for key in ("lppd_standardized", "crps", "coverage90")]
    return [f"{done.seconds:.0f}", f"{done.megabytes:.0f}", *test, result["verdict"]]


def linear(args: argparse.Namespace) -> bool:
    """Compare SGHMC's posterior with the closed form, on correlated columns and rows sorted by the target."""
    rows, columns, noise, far = 100_000, 10, 0.5, 1000
    rng = np.random.default_rng(0)
    x = np.round(0.6 * rng.normal(size=(rows, 1)) + 0.8 * rng.normal(size=(rows, columns)), 4)
    y = np.round(x @ rng.normal(size=columns) + 1 + noise * rng.normal(size=rows), 4)
    names = ",".join(f"x{j}" for j in range(columns))
    table, probes = args.work / "linear.csv", args.work / "probes.csv"
    np.savetxt(table, np.column_stack([x, y])[np.argsort(y)], "%.4f", ",", header=names + ",y", comments="")
    # A prediction at the origin is the intercept, and one far along an axis is that slope.
    points = np.vstack([np.zeros(columns), far * np.eye(columns)])
    np.savetxt(probes, points, "%.1f", ",", header=names, comments="")

    design, at = np.column_stack([x, np.ones(rows)]), np.column_stack([points, np.ones(columns + 1)])
    covariance = np.linalg.inv(design.T @ design / noise**2 + np.eye(columns + 1))
    mean, sd = at @ covariance @ design.T @ y / noise**2, np.sqrt(np.diag(at @ covariance @ at.T))

    flags = f"--target y --hidden none --noise {noise} --standardize=false --test-size 0 --val-size 0 --sampler sghmc"
    flags += " --trials 0 --epochs 20 --chains 2 --candidates 2 --warmup 5000 --draws 1024 --thin 80 --keep-draws all"
    fit(table, args.work, *flags.split())
    got = list(csv.DictReader(io.StringIO(warmchain("predict", args.work / "run", probes).output)))
    errors = np.abs([float(r["mean"]) for r in got] - mean) / sd
    ratios = [float(r["sd_epistemic"]) for r in got] / sd
    heading("SGHMC against the closed form: 100,000 rows, 11 coefficients", "Worst mean, in sds", "Ratios of the sds")
    row(f"{errors.max():.3f}", f"{ratios.min():.3f} to {ratios.max():.3f}")
    return bool(errors.max() <= 0.2 and np.abs(ratios - 1).max() <= 0.2)


def both_samplers(table: Path, label: str, work: Path, *flags: object) -> float:
    """Print a fit with each sampler, and return the minibatch sampler's lead in LPPD."""
    lppd = {}
    for sampler in ("mclmc", "sghmc"):
        done, result = fit(table, work, "--sampler", sampler, *flags)
        row(label, sampler, *scores(done, result))
        lppd[sampler] = float(result["test"]["lppd_standardized"])
    return lppd["sghmc"] - lppd["mclmc"]


def protein(args: argparse.Namespace) -> bool:
    """Compare the two samplers on Protein."""
    if args.data is None:
        sys.exit("protein needs --data, a folder that holds protein.csv")
    heading("Minibatches against all the rows", "Table", "Sampler", *SCORE_NAMES)
    return both_samplers(args.data / "protein.csv", "Protein", args.work, "--target", "RMSD") >= -0.02


def switch(args: argparse.Namespace) -> bool:
    """Find the number of rows from which minibatches win."""
    heading("The same time with each sampler, on generated rows", "Rows sampled", "Sampler", *SCORE_NAMES)
    for rows in (50_000, 100_000, 200_000, 400_000):
        table = write_table(args.work / "table.csv", rows + TEST_ROWS // 5, COLUMNS)
        flags = f"--target y --likelihood gaussian --test-size {TEST_ROWS // 5} --val-size {rows // 10}"
        both_samplers(table, f"{rows:,}", args.work, "--budget", "30s", *flags.split())
    return True


def million(args: argparse.Namespace) -> bool:
    """Fit a million rows in a minute."""
    table = write_table(args.work / "table.csv", 1_000_000, COLUMNS)
    test = write_table(args.work / "test.csv", TEST_ROWS, COLUMNS, first_seed=1)
    heading("1,000,000 x 20 with --budget 60s", *SCORE_NAMES)
    row(*scores(*fit(table, args.work, "--target", "y", "--test", test, "--budget", "60s")))
    return True


def ten_million(args: argparse.Namespace) -> bool:
    """Fit ten million rows with no flags."""
    done, result = fit(write_table(args.work / "table.csv", 10_000_000, COLUMNS), args.work, "--target", "y")
    heading("A default fit of 10,000,000 x 20", *SCORE_NAMES)
    row(*scores(done, result))
    return done.seconds <= 600 and done.megabytes <= 2500 and 0.88 <= float(result["test"]["coverage90"]) <= 0.92


def main() -> None:
    """Run one part. The status is 1 if it misses its target."""
    parts = {part.__name__.replace("_", "-"): part for part in (predict, linear, protein, switch, million, ten_million)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("work", type=Path, help="a folder for the tables and runs")
    parser.add_argument("--data", type=Path)
    args = parser.parse_args()
    if not parts[args.part](args):
        sys.exit(f"{args.part} missed its target")


if __name__ == "__main__":
    main()
