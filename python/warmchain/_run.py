"""A fitted run, held in memory so that it pickles and leaves nothing on disk."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from ._pipe import Pipe

MODEL_FILE = "model.wcm"


class Run:
    """The files of a run folder, or only its model file. The first use starts a child that keeps the model loaded."""

    def __init__(self, files: dict[str, bytes], pickled_whole: bool = False) -> None:
        self.files = files
        self._pickled_whole = pickled_whole
        self._description: dict[str, Any] | None = None
        self._pipe: Pipe | None = None
        # By process: a fork may copy a lock that another thread holds.
        self._locks: dict[int, threading.Lock] = {}

    def __reduce__(self) -> tuple[type[Self], tuple[dict[str, bytes]]]:
        """All but the model file is of the training rows, which a pickle would carry to wherever it is sent."""
        return type(self), (self.files if self._pickled_whole else {MODEL_FILE: self.files[MODEL_FILE]},)

    def __deepcopy__(self, _: object) -> Self:
        return type(self)(self.files)

    @classmethod
    def read(cls, folder: Path, whole: bool) -> Self:
        paths = [folder / MODEL_FILE]
        if whole:
            paths += [folder / "manifest.wc", *sorted(folder.glob("tasks/*.wc"))]
        return cls({path.relative_to(folder).as_posix(): path.read_bytes() for path in paths})

    @property
    def whole(self) -> bool:
        return len(self.files) > 1

    def write(self, folder: Path) -> None:
        for name, contents in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(contents)

    @contextmanager
    def opened(self) -> Iterator[tuple[Pipe, str]]:
        """Give one thread at a time the pipe, and the path at which its commands find the run."""
        with self._lock():
            # A system may clear out old temporary files while a server runs.
            if not (self._pipe and self._pipe.alive and (self._pipe.folder / "run" / MODEL_FILE).exists()):
                pipe = Pipe()
                self.write(pipe.folder / "run")
                self._pipe = pipe
            yield self._pipe, str(self._pipe.folder / "run" / ("" if self.whole else MODEL_FILE))

    def description(self) -> dict[str, Any]:
        if self._description is None:
            with self.opened() as (pipe, model):
                self._description = pipe.describe(model)
        return self._description

    def close(self) -> None:
        with self._lock():
            if self._pipe:
                self._pipe.close()

    def _lock(self) -> threading.Lock:
        return self._locks.setdefault(os.getpid(), threading.Lock())
