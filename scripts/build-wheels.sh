#!/usr/bin/env bash
# Builds a wheel for each platform of a release, in the folder $1.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
python=$("$root/bench/peers-env.sh")
rm -f "$1"/warmchain-*.whl
for platform in {linux,darwin,windows}/{amd64,arm64}; do
  GOOS=${platform%/*} GOARCH=${platform#*/} GOFLAGS=-trimpath \
    "$python" -m pip wheel --quiet --no-index --no-deps --no-build-isolation --wheel-dir "$1" "$root"
done
