#!/usr/bin/env bash
# Prints the path of a Python that has the peers, installing them from conda-forge first if need be.
# Arguments name further packages, which only some benchmark needs: peers-env.sh catboost
set -euo pipefail

prefix=${XDG_CACHE_HOME:-$HOME/.cache}/warmchain/peers
packages=(python=3.12 jax 'jaxlib=*=cpu*' numpyro arviz zarr onnxruntime onnx pandas scipy
  scikit-learn polars pyarrow pytest hatchling pip "$@")

installed() {
  for package in "${packages[@]}"; do
    compgen -G "$prefix/conda-meta/${package%%=*}-[0-9]*.json" >/dev/null || return 1
  done
}

if ! installed; then
  if ! command -v micromamba >/dev/null; then
    echo "$0: the peers are not in $prefix, and installing them needs micromamba on PATH" >&2
    exit 1
  fi
  action=create
  [[ -d $prefix/conda-meta ]] && action=install
  echo "Installing the peers in $prefix" >&2
  micromamba "$action" --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "${packages[@]}" >&2
fi
echo "$prefix/bin/python"
