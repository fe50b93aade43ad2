"""A saved run or model as an estimator."""

import json
import os
from pathlib import Path
from typing import Any

from ._classifier import WarmchainClassifier
from ._pipe import Listener, Pipe
from ._regressor import WarmchainRegressor
from ._run import MODEL_FILE, Run
from ._warnings import warnings_heard


def load(path: str | os.PathLike[str]) -> WarmchainRegressor | WarmchainClassifier:
    """Open a run folder or a model file as a fitted estimator, which then needs nothing from the path.

    It finds a frame's columns by name and ignores any others, as the command line does.
    Only a finished run has a `result_` and a `verdict_`; otherwise they are None.
    """
    source, result = Path(path).absolute(), None
    with warnings_heard() as listen, Pipe() as pipe:

        def command(*arguments: str | Path, listen: Listener = listen) -> str:
            return pipe.run([str(argument) for argument in arguments], {}, listen, {})

        command("export", source, "--format=model", "--out", pipe.folder / MODEL_FILE)
        run = Run.read(pipe.folder, whole=False)
        if source.is_dir() and not json.loads(command("status", source, "--json"))["partial"]:
            run = Run.read(source, whole=True)
            # Resuming a finished run only prints its result. The copy spares a folder that is read-only.
            run.write(copy := pipe.folder / "run")
            result = json.loads(command("resume", copy, "--json", "--executor=local", listen=lambda _: None))
    description = run.description()
    is_classifier = description["task"] == "classification"
    roles: dict[str, Any] = {role: description.get(role) for role in ("exposure", "event")}
    estimator = WarmchainClassifier() if is_classifier else WarmchainRegressor(**roles)
    estimator.treatment = description.get("treatment")
    estimator._adopt(run, result)
    return estimator
