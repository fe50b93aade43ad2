"""Compare with lme4's linear mixed model, on test rows that may be of new groups.

mixed.py TRAIN TEST --group COL --target COL [-- more flags of fit]

lme4 gets a random intercept for the group, and a fixed effect for every other column. Its prediction is Gaussian, with
the variance of the noise, of the group's effect and of the fixed effects.
"""

import argparse
import io
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtri

from scored import LEVELS, Predictions, add_shared_arguments, compare, ours


def lme4(train: pd.DataFrame, test: pd.DataFrame, target: str, group: str) -> Predictions:
    """A gap is a level of its own, or a number's median."""
    names = {name: f"x{place}" for place, name in enumerate(train)} | {target: "y", group: "group"}
    fills = dict.fromkeys(train, "none") | train.median(numeric_only=True).to_dict()
    with tempfile.TemporaryDirectory() as scratch:
        paths = [Path(scratch) / name for name in ("train.csv", "test.csv")]
        for rows, path in zip((train, test.assign(**{target: 0})), paths, strict=True):
            rows.fillna(fills).rename(columns=names).to_csv(path, index=False)
        command = [Path(sys.executable).with_name("Rscript"), Path(__file__).with_suffix(".R"), *paths]
        made = pd.read_csv(io.StringIO(subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout))
    mean = made["mean"].to_numpy()
    return mean, mean[:, None] + np.outer(made["sd"], ndtri(LEVELS))


def main(args: argparse.Namespace) -> None:
    train, test = (pd.read_csv(path, keep_default_na=False, na_values="") for path in (args.train, args.test))
    methods = {"lme4": lambda: lme4(train, test, args.target, args.group)}
    if not args.peer_only:
        methods["warmchain"] = lambda: ours(train, test, args.target, ["--group", args.group, *args.flags])
        methods["warmchain, untold"] = lambda: ours(train, test, args.target, args.flags)
    compare(args.test.name, test[args.target].to_numpy(float), methods)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("--group", required=True)
    add_shared_arguments(parser)
    main(parser.parse_intermixed_args())
