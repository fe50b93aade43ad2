#!/usr/bin/env bash
# Tests the Python package from a built wheel, outside the checkout. Arguments go to pytest.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$root/scripts/install-wheel.sh" "$work/env"
cp -r "$root/python/tests" "$root/python/build_hook.py" "$work"
cd "$work"
PATH=$work/env/bin:$PATH python -m pytest --quiet -rfEx "$@" tests
