"""Fit and predict from pandas. Frames travel as CSV through the warmchain program, which must be on PATH."""

import io
import json
import subprocess
from typing import Any

import pandas as pd

# Saying how the text is laid out leaves warmchain nothing to guess.
CSV = ["--format", "csv", "--separator", "comma", "--decimal", "point", "--header", "yes"]


def warmchain(arguments: list[str], frame: pd.DataFrame) -> bytes:
    """Run a command on a frame. Notes and errors go to standard error, and a failure raises."""
    table: bytes = frame.to_csv(index=False).encode()
    return subprocess.check_output(["warmchain", *arguments, *CSV], input=table)


def fit(frame: pd.DataFrame, target: str, run: str, *flags: str) -> dict[str, Any]:
    """Fit a model in the folder `run`, and return its scores and verdict."""
    result: dict[str, Any] = json.loads(
        warmchain(["fit", "-", "--target", target, "--out", run, "--json", *flags], frame)
    )
    return result


def predict(model: str, frame: pd.DataFrame, *flags: str) -> pd.DataFrame:
    """Return one row of predictions for each row of the frame, under the same index."""
    output = io.BytesIO(warmchain(["predict", model, "-", *flags], frame))
    return pd.read_csv(output, converters={"label": str, "flags": str}).set_axis(frame.index)
