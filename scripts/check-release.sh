#!/usr/bin/env bash
# Installs the last commit in three ways, from a release archive, a wheel and a clone, and runs each
# outside the checkout. It publishes nothing. goreleaser comes from conda-forge unless it is on PATH.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
  echo "$0: $*" >&2
  exit 1
}

if ! goreleaser=$(command -v goreleaser); then
  prefix=${XDG_CACHE_HOME:-$HOME/.cache}/warmchain/goreleaser
  goreleaser=$prefix/bin/goreleaser
  [[ -x $goreleaser ]] || micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge goreleaser
fi

# The tag exists only in this clone. Both builds must report it as their version.
version=0.99.0
git clone --quiet --no-tags "file://$root" "$work/clone"
git -C "$work/clone" tag "v$version"
CGO_ENABLED=0 GOBIN=$work/from-clone go install -C "$work/clone" -buildvcs=true -trimpath ./cmd/warmchain
(cd "$work/clone" && "$goreleaser" release --skip=publish,announce --parallelism 2)

for platform in {linux,darwin}_{amd64,arm64}.tar.gz windows_{amd64,arm64}.zip; do
  grep -q "warmchain_${version}_$platform\$" "$work/clone/dist/checksums.txt" || fail "there is no archive for $platform"
done
mkdir "$work/from-archive"
tar -xzf "$work/clone/dist/warmchain_${version}_$(go env GOOS)_$(go env GOARCH).tar.gz" -C "$work/from-archive" --strip-components 1
grep -q __complete "$work/from-archive/completions/warmchain.bash" || fail "the archive has no shell completion"
[[ -f $work/from-archive/docs/report.md ]] || fail "the archive has no docs"
grep -q gonum.org "$work/from-archive/THIRD-PARTY-NOTICES.txt" || fail "the archive has no notices"
(($(grep -c "warmchain-$version-.*whl$" "$work/clone/dist/checksums.txt") == 6)) || fail "there are not six wheels"
"$("$root/bench/peers-env.sh")" -m pip install --quiet --no-index --no-deps --find-links "$work/clone/wheels" --target "$work/wheel" warmchain
ln -s "$work/wheel/warmchain/bin" "$work/from-wheel"
rm -rf "$work/clone"

for install in from-archive from-wheel from-clone; do
  cd "$work/$install"
  echo "== $install"
  [[ $(./warmchain --version) == "warmchain version v$version" ]] || fail "$install says $(./warmchain --version)"
  ./warmchain demo --quiet
  awk 'BEGIN { srand(1); print "x,y"; for (i = 0; i < 300; i++) print i / 50 "," sin(i / 50) + rand() / 4 }' >rows.csv
  ./warmchain fit rows.csv --target y --effort 0.1 --out run --quiet
  ./warmchain report run --out run.html
  grep -q "Feature effects" run.html || fail "the report of $install is not whole"
done
echo "Six archives and six wheels were built, and all three installs run demo, fit and report."
