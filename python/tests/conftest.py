"""scripts/check-python.sh runs these tests against an installed wheel, outside the checkout."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pytest

from warmchain import WarmchainRegressor

SMALL: dict[str, Any] = {
    "hidden": (8,),
    "trials": 0,
    "candidates": 2,
    "chains": 2,
    "epochs": 150,
    "warmup": 200,
    "draws": 20,
    "thin": 5,
    "threads": 1,
}
TINY = SMALL | {"hidden": (), "warmup": 100, "draws": 10}
NOISE = 0.3


def pytest_configure(config: pytest.Config) -> None:
    # Such short chains often earn a warning.
    config.addinivalue_line("filterwarnings", "ignore::warmchain.WarmchainWarning")


def houses(rows: int, seed: int) -> tuple[pd.DataFrame, pd.Series]:
    """Columns of each kind, with gaps, under an index that is not the default."""
    rng = np.random.default_rng(seed)
    area, town = rng.uniform(-2, 2, rows).round(3), rng.choice(["hill", 'Port, "east"', "Åre", "NA"], rows)
    zone, wet = rng.choice([10, 20, 30], rows), rng.random(rows) < 0.5
    price = 50 + 2 * area + (town == "NA") + 2 * (zone == 20) + wet + NOISE * rng.normal(size=rows)
    X = pd.DataFrame(
        {
            "area": area,
            "town, or city": town,
            "zone": pd.Categorical(zone),
            "wet": wet,
            "idle": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(size=rows)),
            "sold": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 6, rows), "D"),
            "waited": pd.to_timedelta(rng.integers(1, 5000, rows), "s"),
        },
        index=np.arange(rows)[::-1] * 2,
    )
    return X, pd.Series(price, X.index, name="price")


def plane(rows: int = 60) -> tuple[pd.DataFrame, pd.Series]:
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.random((rows, 2)), columns=["a", "b"])
    return X, 10 * X.a - 10 * X.b + NOISE * rng.normal(size=rows)


@pytest.fixture(scope="session")
def regressor() -> Iterator[WarmchainRegressor]:
    model = WarmchainRegressor(**SMALL, likelihood="gaussian").fit(*houses(400, seed=1))
    yield model
    model.close()
