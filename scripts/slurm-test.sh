#!/usr/bin/env bash
# Runs the integration tests on a real Slurm. Arguments go to the test binary, as in -test.run=Requeue.
set -euo pipefail
cd "$(dirname "$0")/.."

# The tests run as nobody, who can read neither the checkout nor Go's cache.
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
go test -c -tags slurm -o "$folder/slurm.test" ./cmd/warmchain
chmod -R a+rX "$folder"

sudo=()
[[ $EUID -eq 0 ]] || sudo=(sudo)
"${sudo[@]}" scripts/slurm.sh "$folder/slurm.test" -test.v -test.timeout=15m -test.run=^TestSlurm "$@"
