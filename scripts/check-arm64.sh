#!/usr/bin/env bash
# Tests the NEON kernel on a Linux machine that is not arm64, by running the tests under qemu.
# qemu runs as a plain program: its package is unpacked, never installed, so that nothing
# registers it with the operating system as a handler of foreign binaries.
set -euo pipefail
cd "$(dirname "$0")/.."

cache=${XDG_CACHE_HOME:-$HOME/.cache}/warmchain/qemu
qemu=$(command -v qemu-aarch64 || echo "$cache/usr/bin/qemu-aarch64")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
  echo "check-arm64: $*" >&2
  exit 1
}

unpack_qemu() {
  command -v apt-get >/dev/null || fail "put qemu-aarch64 on PATH; only Debian's can be fetched"
  (cd "$scratch" && apt-get download qemu-user) || fail "cannot download qemu-user; run apt-get update"
  mkdir -p "$cache"
  dpkg -x "$scratch"/qemu-user_*.deb "$cache"
  if ! "$qemu" --version >/dev/null 2>&1; then
    local libraries
    libraries=$(dpkg -f "$scratch"/qemu-user_*.deb Depends | tr ',' '\n' | grep -E '^ *z?lib' | paste -sd,)
    apt-get satisfy --yes --no-install-recommends --no-remove "$libraries" ||
      fail "qemu needs these libraries, which root can install: $libraries"
  fi
}

# The plain Go kernel is tested natively, and emulating it too would double the time.
emulated_test() { GOARCH=arm64 go test -short -skip '/^go$' -exec "'$qemu'" "$@"; }

# The tests must notice when the assembly adds products that it should subtract. Otherwise they
# are not running it.
check_planted_bug() {
  local assembly=$PWD/internal/model/kernel/neon_arm64.s
  sed 's/VFMLS/VFMLA/' "$assembly" >"$scratch/planted.s"
  printf '{"Replace": {"%s": "%s"}}' "$assembly" "$scratch/planted.s" >"$scratch/overlay.json"
  emulated_test -overlay "$scratch/overlay.json" -run TestExpIsAccurate ./internal/model/kernel >"$scratch/log" 2>&1 || true
  if ! grep -q -- '--- FAIL: .*/neon' "$scratch/log"; then
    cat "$scratch/log" >&2
    fail "the tests missed a bug planted in the NEON assembly"
  fi
  echo "ok: the tests caught a bug planted in the NEON assembly"
}

go run -C internal/model/kernel/gen ./neon -out "$scratch/generated.s"
cmp "$scratch/generated.s" internal/model/kernel/neon_arm64.s || fail "run go generate ./internal/model/kernel"
GOARCH=arm64 go vet ./internal/model/kernel ./internal/model/mlp
"$qemu" --version >/dev/null 2>&1 || unpack_qemu
emulated_test ./internal/model/kernel ./internal/model/mlp
check_planted_bug
