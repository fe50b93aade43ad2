"""The `warmchain` command of a wheel. It is outside the package so as not to wait for scikit-learn's import."""

import os
import signal
import subprocess
import sys
from pathlib import Path


def main() -> None:
    program = str(Path(__file__).with_name("warmchain") / "bin" / "warmchain")
    if sys.platform == "win32":  # whose exec returns at once
        # Ctrl-C reaches the program too. As a KeyboardInterrupt here, it would kill the program before it has saved.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call([program, *sys.argv[1:]]))
    os.execv(program, [program, *sys.argv[1:]])
