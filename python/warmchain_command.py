"""The `warmchain` command of a wheel. It is outside the package so as not to wait for scikit-learn's import."""

import os
import subprocess
import sys
from pathlib import Path


def main() -> None:
    program = str(Path(__file__).with_name("warmchain") / "bin" / "warmchain")
    if sys.platform == "win32":  # whose exec returns at once
        sys.exit(subprocess.call([program, *sys.argv[1:]]))
    os.execv(program, [program, *sys.argv[1:]])
