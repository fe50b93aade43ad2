"""A child process that runs the program's commands. cmd/warmchain/pipe.go is the other end."""

import base64
import json
import os
import subprocess
import sys
import weakref
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import IO, Any, Self

from ._errors import InputError, WarmchainError

Listener = Callable[[str], object]

PROGRAM = Path(__file__).parent / "bin" / ("warmchain.exe" if sys.platform == "win32" else "warmchain")
_BAD_INPUT = 2
_ERROR_PREFIX = "warmchain: "
_SECONDS_TO_SAVE = 10
_open: "weakref.WeakSet[Pipe]" = weakref.WeakSet()


class Pipe:
    """One thread may use it at a time. The child ends with it, or when this process does, however that happens."""

    def __init__(self) -> None:
        # A session of its own, or on Windows a group, keeps the terminal's Ctrl-C from the child, which stops when its
        # input is closed. No buffers, so a fork copies none.
        self._process = subprocess.Popen(
            [PROGRAM, "pipe"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        assert self._process.stdin and self._process.stdout
        self._streams = self._process.stdin, self._process.stdout
        self._unread = bytearray()
        self.close = weakref.finalize(self, _end, self._process, self._streams)
        _open.add(self)
        #: For this pipe's files. The child removes it.
        self.folder = Path(self._receive()["folder"])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def alive(self) -> bool:
        return self.close.alive and self._process.poll() is None

    def run(
        self, arguments: Sequence[str], tables: Mapping[str, bytes], listen: Listener, names: Mapping[str, str]
    ) -> str:
        """Return a command's output, and give listen each line that it says on the way.

        A table is a Parquet file, and its name is its path. names has what an error is to call each option.
        """
        encoded = {name: base64.b64encode(file).decode() for name, file in tables.items()}
        return self._exchange({"args": arguments, "tables": encoded, "names": names}, listen)

    def describe(self, model: str) -> dict[str, Any]:
        """Return what a model takes and predicts, as the server's /v1/model does."""
        return dict(json.loads(self._exchange({"describe": model}, lambda _: None)))

    def _exchange(self, request: object, listen: Listener) -> str:
        error: list[str] = []
        try:
            self._send(request)
            while "status" not in (reply := self._receive()):
                if not (note := reply.get("note")):
                    continue
                if error or note.startswith(_ERROR_PREFIX):
                    error += note.splitlines()
                else:
                    listen(note)
        except BaseException:
            self.close()  # which interrupts the command; what it has yet to say must not reach the next one
            raise
        if reply["status"] != 0:
            # Advice about the pipe's own folder, or about --help, is of no use here.
            advice = (line for line in error[1:] if str(self.folder) not in line and "--help" not in line)
            message = "\n".join([*error[:1], *advice]).removeprefix(_ERROR_PREFIX)
            raise (InputError if reply["status"] == _BAD_INPUT else WarmchainError)(message)
        return str(reply["output"])

    def _send(self, request: object) -> None:
        unsent = memoryview(json.dumps(request).encode() + b"\n")
        try:
            while unsent:
                unsent = unsent[self._streams[0].write(unsent) :]
        except OSError as cause:
            raise self._ended() from cause

    def _receive(self) -> Any:
        searched = 0
        while (end := self._unread.find(b"\n", searched)) < 0:
            searched = len(self._unread)
            if not (more := self._streams[1].read(1 << 16)):
                raise self._ended()
            self._unread += more
        line, self._unread = self._unread[:end], self._unread[end + 1 :]
        return json.loads(line)

    def _ended(self) -> WarmchainError:
        self.close()
        return WarmchainError(f"the warmchain program ended without an answer, with status {self._process.returncode}")

    def _disown(self) -> None:
        """Leave the child to the process that started it."""
        self.close.detach()
        self._process.returncode = 0
        for stream in self._streams:
            stream.close()


def _end(process: "subprocess.Popen[bytes]", streams: Sequence[IO[bytes]]) -> None:
    for stream in streams:
        stream.close()
    try:
        process.wait(_SECONDS_TO_SAVE)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


def _disown_all() -> None:
    for pipe in list(_open):
        pipe._disown()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_disown_all)
