"""Score RealMLP on a folder of tables: realmlp.py PYTABKIT FOLDER [NAME ...], with a clone of dholzmueller/pytabkit.

RealMLP keeps its tuned defaults, and stops early on a fifth of the training rows. For a number it is trained on the
pinball loss at the levels of the CRPS. Scores are printed as ratios to CatBoost's, which boosted.py must have found.
"""

import argparse
import importlib
import json
import sys
import time
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd

LEVELS = np.linspace(0.05, 0.95, 10)


def without_gaps(train: pd.DataFrame, test: pd.DataFrame) -> list[pd.DataFrame]:
    """Fill a number's gaps with its median and mark them, since RealMLP takes none."""
    labels = list(train.select_dtypes(exclude="number"))
    numbers = train.drop(columns=labels)
    gappy = [column for column in numbers if numbers[column].isna().any()]
    return [
        frame.join(frame[gappy].isna().astype(float).add_suffix(" is missing"))
        .fillna(numbers.median().fillna(0).to_dict() | dict.fromkeys(labels, "none"))
        .astype(dict.fromkeys(labels, "category"))
        for frame in (train, test)
    ]


def score(pytabkit: ModuleType, folder: Path, name: str, table: dict[str, Any]) -> tuple[str, float]:
    frames = [
        pd.read_csv(folder / f"{name}-{part}.csv", keep_default_na=False, na_values="") for part in ("train", "test")
    ]
    y, truth = (frame.pop(table["target"]).to_numpy() for frame in frames)
    train, test = without_gaps(*frames)
    options = {"device": "cpu", "random_state": 0, "n_threads": 1}
    if table["task"] == "classification":
        # Its authors advise these two settings where the probabilities are scored.
        model = pytabkit.RealMLP_TD_Classifier(val_metric_name="cross_entropy", use_ls=False, **options).fit(train, y)
        own = model.predict_proba(test)[np.arange(len(truth)), np.searchsorted(model.classes_, truth)]
        return "log_loss", float(-np.mean(np.log(np.maximum(own, 1e-15))))
    loss = f"multi_pinball({','.join(f'{level:.2f}' for level in LEVELS)})"
    model = pytabkit.RealMLP_TD_Regressor(train_metric_name=loss, val_metric_name=loss, **options)
    miss = truth[:, None] - np.sort(model.fit(train, y.astype(float)).predict(test))
    return "crps", float(2 * np.mean(miss * (LEVELS - (miss < 0))))


def main(clone: Path, folder: Path, names: list[str]) -> None:
    sys.path.insert(0, str(clone))
    pytabkit = importlib.import_module("pytabkit")
    tables, ratios = json.loads((folder / "tables.json").read_text()), []
    for name in names or tables:
        start = time.process_time()
        kind, value = score(pytabkit, folder, name, tables[name])
        ratios.append(value / tables[name]["catboost"][kind])
        print(f"{name}: {kind} {value:.5g}, ratio {ratios[-1]:.3f}, {time.process_time() - start:.0f} s", flush=True)
    print(f"geometric mean {np.exp(np.mean(np.log(ratios))):.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pytabkit", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*")
    args = parser.parse_intermixed_args()
    main(args.pytabkit, args.folder, args.names)
