"""Predict with ONNX Runtime alone, from the file of `warmchain export run --format onnx --out model.onnx`."""

import json
from typing import Any

import numpy as np
import onnxruntime
import pandas as pd


def encode(frame: pd.DataFrame, schema: dict[str, Any]) -> np.ndarray:
    """Make the graph's input from numbers, booleans and categories, with levels spelt as in training."""
    features = []
    for column in schema["columns"]:
        kind, fill = column["kind"], column.get("fill", 0)
        if kind in ("date", "time", "duration"):
            raise NotImplementedError(f"encode {column['name']} as the metadata's 'features' describes")
        if kind not in ("number", "boolean", "category"):
            continue
        values = frame[column["name"]]
        if kind == "category":
            levels = column["levels"]
            labels = values.astype(str).mask(values.isna(), levels[fill])
            features += [labels == level for level in levels]
            if column.get("rare"):
                features.append(~labels.isin(levels))
        else:
            features.append(values.astype(float).fillna(fill))
        if column.get("has_gaps"):
            features.append(values.isna())
    return np.column_stack(features).astype(np.float64)


def predict(path: str, frame: pd.DataFrame) -> pd.DataFrame:
    """Return the mean and the standard deviations, or each class's probability, named as `predict` names them."""
    session = onnxruntime.InferenceSession(path)
    metadata = session.get_modelmeta().custom_metadata_map
    outputs = session.run(None, {"features": encode(frame, json.loads(metadata["schema"]))})
    if classes := json.loads(metadata["classes"]):
        return pd.DataFrame(outputs[0], columns=[f"p_{name}" for name in classes], index=frame.index)
    names = [output.name for output in session.get_outputs()]
    return pd.DataFrame(dict(zip(names, outputs, strict=True)), index=frame.index)
