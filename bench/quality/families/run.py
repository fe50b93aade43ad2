"""Measure the likelihoods and the speed of predict through the command itself, and print Markdown tables.

docs/benchmarks has the commands. Flags after `--` go to every fit.
"""

import argparse
import csv
import io
import json
import math
import random
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

Columns = dict[str, list[float]]


def processor_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


@dataclass
class Program:
    """One build of warmchain, and a folder for its runs."""

    binary: Path
    flags: list[str]
    work: Path

    def call(self, *words: object) -> str:
        return subprocess.run([self.binary, *map(str, words)], stdout=subprocess.PIPE, text=True, check=True).stdout

    def fit(self, table: Path, target: str, *flags: object) -> dict[str, Any]:
        """Replace the current run."""
        common = ["--target", target, "--out", self.work / "run", "--force", "--json", "--quiet"]
        result: dict[str, Any] = json.loads(self.call("fit", table, *common, *flags, *self.flags))
        return result

    def predict(self, table: Path, target: str, *flags: object) -> Columns:
        text = self.call("predict", self.work / "run", table, "--keep", target, "--quiet", *flags)
        rows = list(csv.DictReader(io.StringIO(text)))
        return {name: [float(row[name]) for row in rows] for name in rows[0] if name != "flags"}

    def lppd(self, table: Path) -> float:
        return float(json.loads(self.call("evaluate", self.work / "run", table, "--json"))["lppd"])

    def rows_per_second(self, table: Path, rows: int) -> float:
        """Time the whole of predict, by the processor's clock. The best of three counts."""
        seconds = []
        for _ in range(3):
            start = processor_seconds()
            self.call("predict", self.work / "run", table, "--threads", 1, "--quiet")
            seconds.append(processor_seconds() - start)
        return rows / min(seconds)


def show(*cells: object) -> None:
    print("|", " | ".join(f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def heading(*cells: str) -> None:
    show(*cells)
    print("|---" * len(cells) + "|")


def regressions(args: argparse.Namespace) -> dict[str, Any]:
    listed = json.loads((args.data / "tables.json").read_text())
    names = args.only.split(",") if args.only else [name for name in listed if listed[name]["task"] == "regression"]
    return {name: listed[name] for name in names}


def tables(program: Program, args: argparse.Namespace) -> None:
    """Check what the families promise, on real tables. The total and the zeros are those of the training rows."""
    heading("Table", "Likelihood", "q5 below 0", "Predicted / real total", "Chance of 0", "Share of 0")
    for name, table in regressions(args).items():
        target = table["target"]
        train, test = args.data / f"{name}-train.csv", args.data / f"{name}-test.csv"
        family = program.fit(train, target, "--test-size", 0)["likelihood"]
        new = program.predict(test, target)
        seen = program.predict(train, target, "--quantiles", "none", "--above=-0.01,0")
        show(
            name,
            family,
            sum(q < 0 for q in new["q5"]),
            sum(seen["mean"]) / sum(seen[target]),
            fmean(seen["p_above_-0.01"]) - fmean(seen["p_above_0"]),
            fmean(y == 0 for y in seen[target]),
        )


def poisson(mean: float, rng: random.Random) -> int:
    count = 0
    while (mean := mean - rng.expovariate(1)) > 0:
        count += 1
    return count


def hours(signal: float, rng: random.Random) -> float:
    return rng.choices([0, 40, round(abs(30 + 8 * signal + rng.gauss(0, 9)), 1)], [35, 35, 30])[0]


Outcome = Callable[[float, random.Random], float]
FAMILIES: dict[str, Outcome] = {
    "gaussian": lambda s, r: r.gauss(s, 0.5),
    "student-t": lambda s, r: s + 0.4 * r.gauss(0, 1) / math.sqrt(r.gammavariate(2, 0.5)),
    "mixture": lambda s, r: r.gauss(s + r.choice([-1, -1, 2]), 0.4),
    "gamma": lambda s, r: r.gammavariate(2, 50 * math.exp(s)),
    "hurdle": lambda s, r: r.lognormvariate(4 + s, 0.8) * (r.random() < 1 / (1 + math.exp(-0.7 - s))),
    "poisson": lambda s, r: poisson(math.exp(1 + s), r),
    "negative-binomial": lambda s, r: poisson(r.gammavariate(1.5, math.exp(1 + s)), r),
    "ordinal": lambda s, r: 1 + sum(map((2 * s + math.log(1 / r.random() - 1)).__gt__, [-2.5, -0.5, 0.5, 2])),
}


def generate(path: Path, outcome: Outcome, rows: int, seed: int) -> Path:
    """Write three inputs, one of them idle, and an outcome of a nonlinear signal."""
    rng = random.Random(seed)
    inputs = [[rng.uniform(-2, 2) for _ in range(3)] for _ in range(rows)]
    lines = [f"{a},{b},{c},{outcome(0.7 * math.sin(2 * a) + 0.2 * a * b, rng)}\n" for a, b, c in inputs]
    path.write_text("a,b,c,y\n" + "".join(lines))
    return path


def generated(program: Program, args: argparse.Namespace) -> None:
    """Compare auto with the true family."""
    heading("True family", "Its LPPD", "`auto` chose", "Its LPPD", "Difference")
    for name in args.only.split(",") if args.only else FAMILIES:
        train = generate(program.work / "train.csv", FAMILIES[name], args.rows, 1)
        test = generate(program.work / "test.csv", FAMILIES[name], 5000, 2)
        named = program.fit(train, "y", "--test", test, "--likelihood", name)["test"]["lppd"]
        auto = program.fit(train, "y", "--test", test)
        show(name, named, auto["likelihood"], auto["test"]["lppd"], auto["test"]["lppd"] - named)


def heaps(program: Program, args: argparse.Namespace) -> None:
    """Fit hours with 35% at 0 and 35% at 40."""
    heading("Seed", "Likelihood", "LPPD", "Chance of 0", "Chance of 40")
    train = generate(program.work / "train.csv", hours, args.rows, 1)
    test = generate(program.work / "test.csv", hours, 5000, 2)
    for seed in range(3):
        family = program.fit(train, "y", "--test-size", 0, "--seed", seed)["likelihood"]
        got = program.predict(test, "y", "--quantiles", "none", "--above=-0.01,0,39.99,40")
        above = [fmean(got[f"p_above_{value}"]) for value in (-0.01, 0, 39.99, 40)]
        show(seed, family, fmean(got["log_density"]), above[0] - above[1], above[2] - above[3])


def protein(program: Program, args: argparse.Namespace) -> None:
    """Fit the paper's Protein task for a fixed time."""
    heading("Likelihood", "Standardised LPPD", "Standardised RMSE", "Seconds", "Verdict")
    got = program.fit(args.data, "RMSD", "--budget", args.budget)
    test = got["test"]
    show(
        got["likelihood"], test["lppd_standardized"], test["rmse_standardized"], got["seconds"]["total"], got["verdict"]
    )


def cost(program: Program, _: argparse.Namespace) -> None:
    """Time a gradient under each family. They take turns, and the best of five rounds counts."""
    rows = 4000
    network = f"--rows {rows} --features 20 --hidden 16,16,16 --activation silu --duration 200ms --json".split()
    best = dict.fromkeys(FAMILIES, math.inf)
    for name in [*FAMILIES] * 5:
        timed = json.loads(program.call("bench", *network, "--likelihood", name, *program.flags))
        best[name] = min(best[name], timed["ms_per_gradient"])
    heading("Likelihood", "Nanoseconds for each row", "Against the Gaussian")
    for name, milliseconds in best.items():
        show(name, round(1e6 * milliseconds / rows), milliseconds / best["gaussian"])


def without_target(table: Path, target: str, rows: int, path: Path) -> Path:
    """Repeat a table's rows."""
    with table.open(newline="") as source, path.open("w", newline="") as out:
        records = list(csv.DictReader(source))
        writer = csv.DictWriter(out, [name for name in records[0] if name != target], extrasaction="ignore")
        writer.writeheader()
        writer.writerows(records[i % len(records)] for i in range(rows))
    return path


def predict(program: Program, args: argparse.Namespace) -> None:
    """Time the default model, and find what choosing the draws costs."""
    heading("Table", "Likelihood", "Draws", "Rows a second", "LPPD lost to all draws")
    for name, table in regressions(args).items():
        target, train, test = table["target"], args.data / f"{name}-train.csv", args.data / f"{name}-test.csv"
        rows = 10 * args.rows
        blind = without_target(test, target, rows, program.work / "blind.csv")
        new = program.fit(train, target, "--test-size", 0)
        rate, lppd = program.rows_per_second(blind, rows), program.lppd(test)
        program.fit(train, target, "--test-size", 0, "--keep-draws", "all")
        show(name, new.get("likelihood"), new["model_draws"], round(rate), program.lppd(test) - lppd)


def main() -> None:
    parts = {part.__name__: part for part in (tables, generated, heaps, protein, cost, predict)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("part", choices=parts)
    parser.add_argument(
        "--data", type=Path, help="Protein's file, or a folder of NAME-train.csv, NAME-test.csv, tables.json"
    )
    parser.add_argument("--only", help="tables or families, with commas")
    parser.add_argument("--rows", type=int, default=2000, help="generated; ten times as many are predicted")
    parser.add_argument("--budget", default="120s")
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    args = parser.parse_args(sys.argv[1:split])
    with tempfile.TemporaryDirectory() as work:
        parts[args.part](Program(args.binary, sys.argv[split + 1 :], Path(work)), args)


if __name__ == "__main__":
    main()
