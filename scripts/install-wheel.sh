#!/usr/bin/env bash
# Builds the wheel, and installs it in a new environment at $1 that also sees the peers. It needs no network.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
python=$("$root/bench/peers-env.sh")
export PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_NO_INDEX=1 PIP_NO_DEPS=1

"$python" -m venv --clear --without-pip --system-site-packages "$1"
"$python" -m pip wheel --quiet --no-build-isolation --wheel-dir "$1/wheel" "$root"
"$1/bin/python" -m pip install --quiet "$1"/wheel/warmchain-*.whl
