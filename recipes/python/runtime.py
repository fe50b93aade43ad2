"""Predict with ONNX Runtime, from the file of `warmchain export run --format onnx --out model.onnx`."""

import json

import onnxruntime
import pandas as pd

import warmchain


def predict(path: str, frame: pd.DataFrame) -> pd.DataFrame:
    """Return the mean and the standard deviations, or each class's probability, named as `predict` names them."""
    session = onnxruntime.InferenceSession(path)
    outputs = session.run(None, warmchain.encode(path, frame))
    if classes := json.loads(session.get_modelmeta().custom_metadata_map["classes"]):
        return pd.DataFrame(outputs[0], columns=[f"p_{name}" for name in classes], index=frame.index)
    names = [output.name for output in session.get_outputs()]
    return pd.DataFrame(dict(zip(names, outputs, strict=True)), index=frame.index)
