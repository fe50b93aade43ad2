"""What the comparisons on held-out rows share: warmchain's own predictions, and one way to score anyone's."""

import argparse
import io
import resource
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from common import Floats, heading, row

LEVELS = np.linspace(0.05, 0.95, 10).round(2)

#: Each row's mean, and its quantiles at LEVELS.
Predictions = tuple[Floats, Floats]


def add_shared_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--target", required=True)
    parser.add_argument("--peer-only", action="store_true", help="leave out warmchain, which must otherwise be on PATH")
    parser.add_argument("flags", nargs="*", help="more flags of fit, after --")


def ours(train: pd.DataFrame, test: pd.DataFrame, target: str, flags: list[str]) -> Predictions:
    """Fit to all the training rows, and predict test rows whose target has been removed."""

    def command(*words: object) -> str:
        return subprocess.run(
            ["warmchain", "-q", *map(str, words)], stdout=subprocess.PIPE, text=True, check=True
        ).stdout

    with tempfile.TemporaryDirectory() as scratch:
        rows, new, run = (Path(scratch) / name for name in ("train.csv", "new.csv", "run"))
        train.to_csv(rows, index=False)
        test.drop(columns=target).to_csv(new, index=False)
        command("fit", rows, "--target", target, "--out", run, *flags)
        made = pd.read_csv(io.StringIO(command("predict", run, new, "--quantiles", ",".join(map(str, LEVELS)))))
    return made["mean"].to_numpy(), made.filter(regex=r"^q\d").to_numpy()


def processor_seconds() -> float:
    used = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(one.ru_utime + one.ru_stime for one in used)


def compare(title: str, truth: Floats, methods: dict[str, Callable[[], Predictions]]) -> None:
    """Print each method's scores. The CRPS is twice the mean pinball loss at LEVELS."""
    heading(title, "Method", "MAE", "CRPS", "90% coverage", "Processor seconds")
    for name, method in methods.items():
        began = processor_seconds()
        mean, quantiles = method()
        misses = truth[:, None] - quantiles
        crps, covered = 2 * np.mean(misses * (LEVELS - (misses < 0))), (misses[:, 0] >= 0) & (misses[:, -1] <= 0)
        error, seconds = np.mean(np.abs(truth - mean)), processor_seconds() - began
        row(name, f"{error:.5g}", f"{crps:.5g}", f"{covered.mean():.1%}", f"{seconds:.1f}")
