"""Check each ONNX file in a folder, run it on the rows in features.json, and print the outputs as JSON."""

import json
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

NAN = -1e300  # JSON has none


def main(folder: Path) -> None:
    features = np.array(json.loads((folder / "features.json").read_text()), dtype=np.float64)
    inputs = {"features": features, "exposure": np.linspace(0.5, 3, len(features))}
    results = {}
    for path in folder.glob("*.onnx"):
        onnx.checker.check_model(str(path), full_check=True)
        session = onnxruntime.InferenceSession(str(path), providers=["CPUExecutionProvider"])
        given = {wanted.name: inputs[wanted.name] for wanted in session.get_inputs()}
        values = session.run(None, given)
        alone = session.run(None, {name: value[:1] for name, value in given.items()})
        results[path.stem] = {
            "metadata": session.get_modelmeta().custom_metadata_map,
            "outputs": {
                output.name: np.nan_to_num(np.concatenate([first, value[1:]]), nan=NAN).ravel().tolist()
                for output, first, value in zip(session.get_outputs(), alone, values, strict=True)
            },
        }
    json.dump(results, sys.stdout, allow_nan=False)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
