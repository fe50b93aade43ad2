"""Time the warmchain command itself, from CSV files of generated rows."""

import argparse
import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from common import BIKE_FEATURES, BIKE_ROWS, generate, heading, row

# A child's peak memory starts at its parent's, so tables are written a piece at a time.
PIECE_ROWS = 10_000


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


def warmchain(*args: object, one_core: bool = False, program: str = "warmchain") -> Outcome:
    """Run the command, which bench/run.sh puts on PATH."""
    pin = ["taskset", "-c", str(min(os.sched_getaffinity(0)))] if one_core else []
    began = time.perf_counter()
    with subprocess.Popen([*pin, program, "--quiet", *map(str, args)], stdout=subprocess.PIPE, text=True) as child:
        output = child.stdout.read() if child.stdout else ""
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"warmchain {args[0]} failed")
    return Outcome(output, time.perf_counter() - began, usage.ru_maxrss * 1024 / 1e6)


def predict(work: Path) -> None:
    """Time prediction from CSV to CSV."""
    rows, draws = 100_000, 256
    flags = "--target y --hidden 16,16 --activation relu --inputs standard --force --keep-draws all"
    flags += f" --trials 0 --candidates 1 --chains 1 --epochs 200 --warmup 1000 --draws {draws} --thin 8"
    warmchain("fit", write_table(work / "train.csv", BIKE_ROWS, BIKE_FEATURES), "--out", work / "run", *flags.split())
    table = write_table(work / "new.csv", rows, BIKE_FEATURES, target=False)
    done = warmchain("predict", work / "run", table, "--quantiles", "0.05,0.5,0.95", one_core=True)
    if done.output.count("\n") != rows + 1:
        sys.exit("predict did not answer every row")
    heading("predict with three quantiles, hidden 16,16, one core", "Rows", "Draws", "Seconds", "Rows a second")
    row(f"{rows:,}", draws, f"{done.seconds:.2f}", f"{rows / done.seconds:,.0f}")


def million(work: Path) -> None:
    """Fit a million rows within a budget."""
    table = write_table(work / "million.csv", 1_000_000, 20)
    done = warmchain("fit", table, "--target", "y", "--budget", "300s", "--out", work / "million", "--force", "--json")
    result = json.loads(done.output)
    heading(
        "fit on 1,000,000 x 20 with --budget 300s",
        *("Seconds", "Peak memory, MB", "Standardised test LPPD", "Ensemble's", "Linear baseline's"),
    )
    scores = (f"{result[model]['lppd_standardized']:.3f}" for model in ("test", "ensemble", "linear"))
    row(f"{done.seconds:.0f}", f"{done.megabytes:.0f}", *scores)


def main() -> None:
    """Run one part."""
    parts = {part.__name__: part for part in (predict, million)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("work", type=Path, help="a folder for the tables and runs")
    args = parser.parse_args()
    parts[args.part](args.work)


if __name__ == "__main__":
    main()
