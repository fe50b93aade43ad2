"""Compare with statsforecast's AutoETS on the last steps of a table of series, which has one row for each time of each.

smoothing.py TABLE --time COL --series COL --target COL [--horizon 24] [--season 12] [-- more flags of fit]
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from statsforecast.models import AutoETS

from scored import LEVELS, Predictions, add_shared_arguments, compare, ours


def auto_ets(train: pd.DataFrame, test: pd.DataFrame, args: argparse.Namespace) -> Predictions:
    """Fit each series by itself. A central interval of each width gives two of the quantiles."""
    widths = [round(200 * level - 100) for level in LEVELS if level > 0.5]
    names = [f"lo-{width}" for width in reversed(widths)] + [f"hi-{width}" for width in widths]
    made = pd.DataFrame(np.nan, index=test.index, columns=["mean", *names])
    for series, future in test.groupby(args.series):
        past = train.loc[train[args.series] == series, args.target].to_numpy(float)
        forecast = AutoETS(season_length=args.season).forecast(past, len(future), level=widths)
        made.loc[future.index] = np.column_stack([forecast[name] for name in made])
    return made["mean"].to_numpy(), made[names].to_numpy()


def main(args: argparse.Namespace) -> None:
    table = pd.read_csv(args.table, usecols=[args.time, args.series, args.target]).sort_values(args.time, kind="stable")
    later = table[args.time].isin(table[args.time].unique()[-args.horizon :])
    train, test = table[~later], table[later]
    methods = {"AutoETS": lambda: auto_ets(train, test, args)}
    if not args.peer_only:
        told = ["--time", args.time, "--series", args.series]
        methods["warmchain"] = lambda: ours(train, test, args.target, told + args.flags)
        methods["warmchain, untold"] = lambda: ours(train, test, args.target, args.flags)
    compare(f"{args.table.name}, the last {args.horizon} steps", test[args.target].to_numpy(float), methods)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("--time", required=True, help="a column that sorts as time does, such as ISO dates")
    parser.add_argument("--series", required=True)
    parser.add_argument("--horizon", type=int, default=24)
    parser.add_argument("--season", type=int, default=12, help="the steps in AutoETS's cycle")
    add_shared_arguments(parser)
    main(parser.parse_intermixed_args())
