#!/usr/bin/env bash
# Runs every recipe against a fresh wheel, and checks its results. The Python peers, and R unless
# Rscript is on PATH, are installed from conda-forge on first use.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

if ! rscript=$(command -v Rscript); then
  prefix=${XDG_CACHE_HOME:-$HOME/.cache}/warmchain/r
  rscript=$prefix/bin/Rscript
  if [[ ! -x $rscript ]]; then
    echo "Installing R in $prefix" >&2
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge r-base >&2
  fi
fi

"$root/scripts/install-wheel.sh" "$work/env"
export PATH=$work/env/bin:$PATH
cd "$work"
python -B "$root/recipes/python/check.py"
"$rscript" --vanilla "$root/recipes/r/check.R" "$root/recipes/r/warmchain.R"
echo "Every recipe gave the right result."
