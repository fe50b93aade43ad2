"""Builds the program into the wheel. It needs Go; GOOS and GOARCH choose another platform."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface
from packaging.version import Version as PythonVersion

# The binary is static, so one wheel serves glibc and musl. Go sets the oldest macOS.
PLATFORM_TAGS = {
    ("linux", "amd64"): "manylinux2014_x86_64.musllinux_1_1_x86_64",
    ("linux", "arm64"): "manylinux2014_aarch64.musllinux_1_1_aarch64",
    ("darwin", "amd64"): "macosx_12_0_x86_64",
    ("darwin", "arm64"): "macosx_12_0_arm64",
    ("windows", "amd64"): "win_amd64",
    ("windows", "arm64"): "win_arm64",
}


def python_version(tag: str) -> PythonVersion:
    """Spell a semantic version as PEP 440 does. A pre-release that is no alpha, beta or rc becomes a .dev0."""
    release, _, stage = tag.partition("+")[0].partition("-")
    if stage and not re.fullmatch(r"(a|alpha|b|beta|rc|pre|preview|dev)[.-]?\d*", stage, re.IGNORECASE):
        stage = "dev0+" + ".".join(re.findall(r"[0-9A-Za-z]+", stage))
    return PythonVersion(release + stage)


def release_tag(root: str) -> str | None:
    """Return the highest version among the commit's tags."""
    if not (Path(root) / ".git").exists():
        return None
    tags = subprocess.check_output(["git", "tag", "--points-at", "HEAD"], cwd=root, text=True)
    versions = re.findall(r"^v\d+\.\d+\.\d+(?:[-+][0-9A-Za-z][0-9A-Za-z.+-]*)?$", tags, re.MULTILINE)
    return max(versions, key=python_version, default=None)


class Version(MetadataHookInterface):
    """The version is that of the commit's tag, and otherwise 0.0.0."""

    def update(self, metadata: dict[str, Any]) -> None:
        metadata["version"] = str(python_version(release_tag(self.root) or "v0.0.0"))


class Program(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not shutil.which("go"):
            raise RuntimeError("building warmchain from source needs Go 1.26 on PATH: install it, or use a wheel")

        def go(*arguments: str, **environment: str) -> bytes:
            environment = os.environ | {"CGO_ENABLED": "0"} | environment
            return subprocess.check_output(["go", *arguments], cwd=self.root, env=environment)

        folder = Path(self.root) / "python" / "warmchain" / "bin"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        link = "-s -w"
        if tag := release_tag(self.root):
            link += f" -X github.com/warmchain/warmchain.releaseVersion={tag}"
        go("build", "-ldflags", link, "-o", str(folder), "./cmd/warmchain")
        (folder / "THIRD-PARTY-NOTICES.txt").write_bytes(go("run", "./scripts/notices", GOOS="", GOARCH=""))

        system, architecture = go("env", "GOOS", "GOARCH").decode().splitlines()
        build_data["pure_python"] = False
        if tag := PLATFORM_TAGS.get((system, architecture)):
            build_data["tag"] = f"py3-none-{tag}"
        else:
            build_data["infer_tag"] = True
