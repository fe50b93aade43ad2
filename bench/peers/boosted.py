"""Score CatBoost on a folder of tables, and put the scores in its tables.json: boosted.py FOLDER [--time] [NAME ...].

CatBoost keeps its defaults. Early stopping on the last 15% of the training rows finds the number of trees, and it is
then fitted to all of them. It has no one way to give quantiles, so it gets the best of three, judged on the test rows.
"""

import argparse
import json
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from catboost import CatBoost
from numpy.typing import NDArray
from scipy.special import ndtri

Array = NDArray[np.float64]
LEVELS = np.linspace(0.05, 0.95, 10)


@dataclass
class Split:
    train: Any
    test: Any
    labels: list[str]

    @property
    def stopping_rows(self) -> slice:
        return slice(len(self.train) * 85 // 100, None)

    def predict(self, y: Array, **options: object) -> tuple[Array, Array]:
        """Return raw predictions for the test rows, and for the stopping rows from before the refit."""
        options |= {"cat_features": self.labels, "verbose": False, "thread_count": 1, "allow_writing_files": False}
        held = self.stopping_rows
        pilot = CatBoost(options)
        pilot.fit(
            self.train[: held.start], y[: held.start], eval_set=(self.train[held], y[held]), early_stopping_rounds=50
        )
        whole = CatBoost(
            options | {"iterations": int(1.1 * pilot.tree_count_) + 1, "learning_rate": pilot.learning_rate_}
        )
        whole.fit(self.train, y)
        return whole.predict(self.test), pilot.predict(self.train[held])


def classification(split: Split, y: NDArray[np.str_], truth: NDArray[np.str_]) -> dict[str, float]:
    classes, codes = np.unique(y, return_inverse=True)
    logits, _ = split.predict(codes.astype(float), loss_function="Logloss" if len(classes) == 2 else "MultiClass")
    if logits.ndim == 1:
        logits = np.column_stack([np.zeros_like(logits), logits])
    own = logits[np.arange(len(truth)), np.searchsorted(classes, truth)]
    return {"log_loss": float(np.mean(np.logaddexp.reduce(logits, axis=1) - own))}


def regression(split: Split, y: Array, truth: Array) -> dict[str, float]:
    scaled, wanted = (y - y.mean()) / y.std(), (truth - y.mean()) / y.std()
    mean, held_mean = split.predict(scaled, loss_function="RMSE")
    normal, _ = split.predict(scaled, loss_function="RMSEWithUncertainty")
    alphas = ",".join(f"{level:.2f}" for level in LEVELS)
    direct, _ = split.predict(scaled, loss_function=f"MultiQuantile:alpha={alphas}", learning_rate=0.06)
    by_residuals = np.add.outer(mean, np.quantile(scaled[split.stopping_rows] - held_mean, LEVELS))
    by_normal = normal[:, :1] + np.outer(np.exp(normal[:, 1]), ndtri(LEVELS))
    misses = [wanted[:, None] - np.sort(quantiles) for quantiles in (by_residuals, by_normal, direct)]
    pinball = min(np.mean(miss * (LEVELS - (miss < 0))) for miss in misses)
    return {"rmse": float(y.std() * np.sqrt(np.mean((wanted - mean) ** 2))), "crps": float(2 * y.std() * pinball)}


def seconds(split: Split, y: NDArray[Any], task: str) -> float:
    """Return the processor time of one model with uncertainty, with its early stopping and its refit."""
    start = time.process_time()
    if task == "classification":
        classification(split, y, np.repeat(y[:1], len(split.test)))
    else:
        split.predict((y - y.mean()) / y.std(), loss_function="RMSEWithUncertainty")
    return time.process_time() - start


def main(folder: Path, names: list[str], *, only_time: bool) -> None:
    listing = folder / "tables.json"
    tables = json.loads(listing.read_text())
    for name in names or tables:
        table = tables[name]
        frames = [
            pd.read_csv(folder / f"{name}-{part}.csv", keep_default_na=False, na_values="")
            for part in ("train", "test")
        ]
        targets = [frame.pop(table["target"]).to_numpy() for frame in frames]
        labels = list(frames[0].select_dtypes(exclude=["number", "bool"]))
        train, test = (
            frame.fillna(dict.fromkeys(labels, "none")).astype(dict.fromkeys(labels, str)) for frame in frames
        )
        score = classification if table["task"] == "classification" else regression
        split = Split(train, test, labels)
        scores = table.get("catboost", {}) if only_time else score(split, *targets)
        table["catboost"] = scores | {"seconds": seconds(split, targets[0], table["task"])}
        print(name, table["catboost"], flush=True)
        listing.write_text(json.dumps(tables, indent=1) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--time", action="store_true", help="keep the scores, and measure only the time")
    args = parser.parse_intermixed_args()
    main(args.folder, args.names, only_time=args.time)
