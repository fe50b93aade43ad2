"""Time this build beside an earlier one, turn by turn: beside_release.py NEW OLD TABLES PART..."""

import argparse
import csv
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

import numpy as np

SMALL_ROWS, SMALL_COLUMNS, SMALL_TABLES = 500, 10, 10
ROUNDS = 3


@dataclass(frozen=True)
class Cost:
    """What one command printed and took."""

    output: str
    wall: float
    processor: float


def run(*words: object) -> Cost:
    began = time.perf_counter()
    with subprocess.Popen([*map(str, words), "--quiet"], stdout=subprocess.PIPE, text=True) as child:
        output = child.stdout.read() if child.stdout else ""
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"{words} failed")
    return Cost(output, time.perf_counter() - began, usage.ru_utime + usage.ru_stime)


def read(path: Path) -> list[list[str]]:
    with path.open(newline="") as file:
        return list(csv.reader(file))


def write(path: Path, rows: Iterable[Sequence[str]]) -> Path:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


@dataclass(frozen=True)
class Bench:
    new: Path
    old: Path
    folder: Path
    work: Path

    def targets(self) -> dict[str, str]:
        return {name: table["target"] for name, table in json.loads((self.folder / "tables.json").read_text()).items()}

    def fit(self, program: Path, table: Path, target: str, *flags: object) -> Cost:
        return run(program, "fit", table, "--target", target, "--out", self.work / "run", "--force", *flags)

    def scores(self, program: Path, test: Path) -> dict[str, Any]:
        scores: dict[str, Any] = json.loads(run(program, "evaluate", self.work / "run", test, "--json").output)
        return scores

    def compare(self, cases: Iterable[tuple[str, Path, Path, str]]) -> float:
        """Print each table's processor time and loss, and return the new build's time."""
        seconds, ratios = np.zeros(2), []
        for name, train, test, target in cases:
            times, losses = [], []
            for program in self.new, self.old:
                times.append(self.fit(program, train, target, "--test-size", 0, "--threads", 1).processor)
                scores = self.scores(program, test)
                losses.append(scores.get("crps") or -scores["lppd"])
            seconds += times
            ratios.append(losses[0] / losses[1])
            print(f"{name}: {times[0]:.2f} s against {times[1]:.2f}, loss {ratios[-1]:.3f} times", flush=True)
        print(f"{seconds[0]:.1f} s, {seconds[0] / seconds[1]:.3f} times; loss {geometric_mean(ratios):.4f} times")
        return float(seconds[0])

    def suite(self) -> None:
        """Fit every table, and then time CatBoost, which this Python must have."""
        files = {name: [self.folder / f"{name}-{part}.csv" for part in ("train", "test")] for name in self.targets()}
        ours = self.compare((name, files[name][0], files[name][1], target) for name, target in self.targets().items())
        for pair in files.values():
            for file in pair:
                (self.work / file.name).symlink_to(file.resolve())
        (listing := self.work / "tables.json").write_text((self.folder / "tables.json").read_text())
        boosted = Path(__file__).parents[1] / "peers/boosted.py"
        subprocess.run([sys.executable, boosted, self.work, "--time"], check=True)
        theirs = sum(table["catboost"]["seconds"] for table in json.loads(listing.read_text()).values())
        print(f"CatBoost: {theirs:.1f} s; ours is {ours / theirs:.3f} times that")

    def small(self) -> None:
        """Fit the first rows and columns of the first tables that have enough of both."""
        cases = []
        for name, target in self.targets().items():
            train, test = (read(self.folder / f"{name}-{part}.csv") for part in ("train", "test"))
            kept = [i for i, column in enumerate(train[0]) if column != target][:SMALL_COLUMNS]
            if len(train) > SMALL_ROWS and len(kept) == SMALL_COLUMNS:
                kept.append(train[0].index(target))
                paths = [
                    write(self.work / f"small-{name}-{part}.csv", ([row[i] for i in kept] for row in rows))
                    for part, rows in enumerate((train[: SMALL_ROWS + 1], test))
                ]
                cases.append((name, paths[0], paths[1], target))
        self.compare(cases[:SMALL_TABLES])

    def cores(self) -> None:
        """Fit with no flags on one thread and on two, beside what the multipliers alone gain."""

        def peak(threads: int) -> float:
            found = re.search(r"peak of ([\d.]+)", run(self.new, "bench", "--threads", threads).output)
            return float(found[1]) if found else np.nan

        for name in "california", "churn", "ames":
            table, target = self.folder / f"{name}-train.csv", self.targets()[name]
            gains, peaks = [], []
            for _ in range(ROUNDS):
                one, two = (self.fit(self.new, table, target, "--threads", threads).wall for threads in (1, 2))
                gains.append(one / two)
                peaks.append(peak(2) / peak(1))
            print(f"{name}: two cores are {median(gains):.2f} times as fast; the peak {median(peaks):.2f}", flush=True)

    def predict(self) -> None:
        """Predict california's test rows forty times over, on one thread, each build with its own default model."""
        train, test = (self.folder / f"california-{part}.csv" for part in ("train", "test"))
        target, rows = self.targets()["california"], read(test)
        at = rows[0].index(target)
        table = write(self.work / "new.csv", (row[:at] + row[at + 1 :] for row in rows[:1] + 40 * rows[1:]))
        self.fit(self.new, train, target, "--test-size", 0, "--keep-draws", "all")
        print(f"with all its draws: LPPD {self.scores(self.new, test)['lppd']:.4f}")
        seconds = []
        for program in self.new, self.old:
            draws = json.loads(self.fit(program, train, target, "--test-size", 0, "--json").output)["model_draws"]
            rounds = [run(program, "predict", self.work / "run", table, "--threads", 1) for _ in range(ROUNDS)]
            seconds.append(median(cost.processor for cost in rounds))
            rate, lppd = 40 * len(rows) / seconds[-1], self.scores(program, test)["lppd"]
            print(f"{program}: {draws} draws, {rate:,.0f} rows a second, LPPD {lppd:.4f}")
        print(f"{seconds[1] / seconds[0]:.2f} times as fast")

    def million(self) -> None:
        """Fit a million rows whose target is a sum of 40 waves, each along a mix of three of 20 columns."""
        rng = np.random.default_rng(0)
        directions = rng.permuted(rng.normal(size=(40, 20)) * (np.arange(20) < 3), axis=1).T
        phases, header = rng.uniform(0, 2 * np.pi, 40), ",".join([*(f"x{j}" for j in range(20)), "y"])
        for name, rows in ("train", 1_000_000), ("test", 50_000):
            x = rng.normal(size=(rows, 20))
            y = np.sin(0.7 * x @ directions + phases).sum(axis=1) + 0.5 * rng.normal(size=rows)
            np.savetxt(self.work / f"{name}.csv", np.column_stack([x, y]), "%.4f", ",", header=header, comments="")
        for program, budget in (self.new, "30s"), (self.old, "30s"), (self.old, "60s"):
            cost = self.fit(program, self.work / "train.csv", "y", "--test-size", 0, "--budget", budget)
            scores = self.scores(program, self.work / "test.csv")
            print(f"{program}: {cost.wall:.0f} s, LPPD {scores['lppd']:.4f}, CRPS {scores['crps']:.4f}", flush=True)


def main() -> None:
    parts = {part.__name__: part for part in (Bench.suite, Bench.small, Bench.cores, Bench.predict, Bench.million)}
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "new", "old", "tables":
        parser.add_argument(name, type=Path)
    parser.add_argument("parts", nargs="+", choices=parts)
    args = parser.parse_args()
    for part in args.parts:
        print(f"\n### {part}\n", flush=True)
        with tempfile.TemporaryDirectory() as work:
            parts[part](Bench(args.new, args.old, args.tables, Path(work)))


if __name__ == "__main__":
    main()
