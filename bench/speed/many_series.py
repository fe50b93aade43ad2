"""Measure how time and peak memory grow with the number of series or groups, each of which has the same number of rows.

many_series.py [--sizes 1000 10000] [--steps 12] [--only series] [-- more flags of fit]

warmchain must be on PATH. The status is 1 if any cost grows more than a quarter faster than the rows.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

# The growth of a cost, over that of the rows, beyond which noise is no excuse.
SLACK = 1.25


def write_table(path: Path, kind: str, size: int, steps: int) -> None:
    """A series is a random walk by the month. A group has a level, and its rows share one slope."""
    rng = random.Random(size)
    with path.open("w") as file:
        print("name,month,y" if kind == "series" else "name,x,y", file=file)
        for name in range(size):
            level = rng.gauss(0, 2)
            for step in range(steps):
                if kind == "series":
                    level += rng.gauss(0, 0.5)
                    print(f"n{name},{2000 + step // 12}-{1 + step % 12:02},{rng.gauss(level, 1):.3f}", file=file)
                else:
                    x = rng.gauss(0, 1)
                    print(f"n{name},{x:.3f},{rng.gauss(level + x, 1):.3f}", file=file)


def cost(*words: object) -> tuple[float, float]:
    """Return one command's processor seconds and peak megabytes."""
    with subprocess.Popen(["warmchain", "--quiet", *map(str, words)], stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"warmchain {words[0]} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def costs(kind: str, size: int, args: argparse.Namespace) -> dict[str, tuple[float, float]]:
    with tempfile.TemporaryDirectory() as scratch:
        table, run = Path(scratch) / "rows.csv", Path(scratch) / "run"
        write_table(table, kind, size, args.steps)
        told = ["--time", "month", "--series", "name"] if kind == "series" else ["--group", "name"]
        measured = {"fit": cost("fit", table, "--target", "y", "--out", run, *told, *args.flags)}
        if kind == "series":
            measured["forecast"] = cost("forecast", run, "--horizon", args.steps)
        return measured | {
            "predict": cost("predict", run, table),
            "predict --total": cost("predict", run, table, "--total"),
        }


def main(args: argparse.Namespace) -> bool:
    small, large = args.sizes
    print(f"\n### From {small * args.steps:,} rows to {large * args.steps:,}\n")
    print(
        f"| {small:,} and {large:,} | Command | Processor seconds | Growth | Peak memory, MB | Growth |\n|{'---|' * 6}"
    )
    growths = []
    for kind in [args.only] if args.only else ["series", "groups"]:
        before, after = costs(kind, small, args), costs(kind, large, args)
        for command in before:
            pairs = list(zip(before[command], after[command], strict=True))
            growths += [b / a for a, b in pairs]
            print(f"| {kind} | {command} |", *(f"{a:.1f} and {b:.1f} | {b / a:.1f} |" for a, b in pairs), flush=True)
    return bool(max(growths) <= SLACK * large / small)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs=2, default=[1000, 10000])
    parser.add_argument("--steps", type=int, default=12, help="the rows of each series or group")
    parser.add_argument("--only", choices=["series", "groups"])
    parser.add_argument("flags", nargs="*", help="more flags of fit, after --")
    sys.exit(0 if main(parser.parse_intermixed_args()) else 1)
