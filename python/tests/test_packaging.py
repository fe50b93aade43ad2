"""The wheel's version and its command."""

import importlib.util
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("tags", "version"),
    [
        (["v1.2.0-rc.1"], "1.2.0rc1"),
        (["v1.2.0-beta2", "nightly"], "1.2.0b2"),
        (["v1.2.0-1"], "1.2.0.dev0+1"),
        (["v1.2.0-rc.1", "v1.2.0"], "1.2.0"),
        ([], "0.0.0"),
    ],
)
def test_a_tag_gives_the_version(tags: list[str], version: str, tmp_path: Path) -> None:
    spec = importlib.util.spec_from_file_location("build_hook", Path(__file__).parents[1] / "build_hook.py")
    assert spec and spec.loader
    spec.loader.exec_module(hook := importlib.util.module_from_spec(spec))
    git = ["git", "-C", str(tmp_path), "-c", "user.name=A", "-c", "user.email=a@example.com"]
    for arguments in ["init", "-q"], ["commit", "-qm", "Start", "--allow-empty"], *(["tag", tag] for tag in tags):
        subprocess.run(git + arguments, check=True)
    metadata: dict[str, str] = {}
    hook.Version(str(tmp_path), {}).update(metadata)
    assert metadata["version"] == version


def test_on_windows_the_command_outlasts_a_ctrl_c_and_gives_the_programs_status() -> None:
    script = "import sys, warmchain_command; sys.platform = 'win32'; warmchain_command.main()"
    arguments = [sys.executable, "-c", script, "pipe"]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as command:
        assert command.stdout and b"folder" in command.stdout.readline()
        os.kill(command.pid, signal.SIGINT)
    assert command.returncode == 0
