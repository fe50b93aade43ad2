#!/usr/bin/env bash
# Fails if a public package has changed in a way that can break a program written against the last release.
# The release's API is kept in api/, since a checkout may have no history. After a release: scripts/check-api.sh --record TAG
set -euo pipefail
cd "$(dirname "$0")/.."

api=$PWD/api
apidiff() { go run golang.org/x/exp/cmd/apidiff@v0.0.0-20261211212107-2c960c75c82f "$@"; }
packages=(.:warmchain ./mcmc:mcmc)

if [[ ${1-} == --record ]]; then
  release=$(mktemp -d)
  trap 'rm -rf "$release"' EXIT
  git archive "${2:?name the release}" | tar -x -C "$release"
  cd "$release"
  export GOFLAGS=-trimpath # a snapshot holds the paths of its sources
  for package in "${packages[@]}"; do apidiff -w "$api/${package#*:}.export" "${package%:*}"; done
  exit
fi

# No program can name an internal package, so a type that only moved from one to another breaks none.
without_moves() { sed -E 's#github.com/warmchain/warmchain/internal/[a-z/]+\.#internal.#g; /: changed from (.*) to \1$/d'; }

status=0
for package in "${packages[@]}"; do
  changes=$(apidiff -incompatible "$api/${package#*:}.export" "${package%:*}" | without_moves)
  if [[ -n $changes ]]; then
    printf 'Package %s is incompatible with the last release:\n%s\n' "${package#*:}" "$changes" >&2
    status=1
  fi
done
exit $status
