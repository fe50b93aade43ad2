"""Time one row's prediction from Python, beside scikit-learn's boosted trees: latency.py TABLE.csv TARGET [EFFORT]

Run it with the Python of scripts/install-wheel.sh.
"""

import pickle
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor

from warmchain import WarmchainRegressor

CALLS = 300


def milliseconds(call: Callable[[Any], object], tables: list[Any]) -> list[float]:
    times = []
    for table in tables:
        start = time.perf_counter()
        call(table)
        times.append(1000 * (time.perf_counter() - start))
    return times


def main(path: str, target: str, effort: str = "1") -> None:
    X = pd.read_csv(path)
    y = X.pop(target)
    X = X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), "category"))
    model, trees = WarmchainRegressor(effort=float(effort)).fit(X, y), HistGradientBoostingRegressor().fit(X, y)
    rows = [X.iloc[[row % len(X)]] for row in range(CALLS)]
    megabytes = len(pickle.dumps(model)) / 1e6
    print(f"{X.shape[1]} columns, {model.result_['model_draws']} draws, a pickle of {megabytes:.1f} MB")
    print(f"The first call, which loads the model, takes {milliseconds(model.predict, rows[:1])[0]:.0f} ms.\n")
    print("| One row of a pandas frame | Median, ms | 99th percentile |\n|---|---|---|")
    calls = {
        "`predict`": model.predict,
        "`predict_quantiles`": model.predict_quantiles,
        "`HistGradientBoostingRegressor.predict`": trees.predict,
    }
    for name, call in calls.items():
        median, slow = np.quantile(milliseconds(call, rows), [0.5, 0.99])
        print(f"| {name} | {median:.1f} | {slow:.1f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
