#!/usr/bin/env bash
# Sends requests to warmchain serve on loopback, from one client and then from 64, and prints vegeta's reports.
# The status is 1 if any request fails. WARMCHAIN and VEGETA name binaries to use in place of new builds.
set -euo pipefail

(($# == 2 || $# == 3)) || { echo "usage: $0 MODEL REQUEST.json [SECONDS]" >&2; exit 2; }
model=$1 request=$2 seconds=${3:-10}
[[ $seconds =~ ^[1-9][0-9]*$ ]] || { echo "$0: SECONDS must be a whole number above 0" >&2; exit 2; }

work=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null || true; wait; rm -rf "$work"' EXIT
[[ -n ${WARMCHAIN-} ]] || go build -C "$(dirname "$0")/../.." -o "$work/" ./cmd/warmchain
[[ -n ${VEGETA-} ]] || GOBIN=$work go install github.com/tsenart/vegeta/v12@v12.13.0
vegeta=${VEGETA:-$work/vegeta}

touch "$work/log"
"${WARMCHAIN:-$work/warmchain}" serve "$model" --addr 127.0.0.1:0 2>"$work/log" &
server=$!
until address=$(grep -Eo -m1 '127\.0\.0\.1:[1-9][0-9]*' "$work/log"); do
  kill -0 "$server" 2>/dev/null || { cat "$work/log" >&2; exit 1; }
  sleep 0.1
done

for clients in 1 64; do
  echo "== $clients at a time"
  echo "POST http://$address/v1/predict" |
    "$vegeta" attack -body "$request" -header 'Content-Type: application/json' -duration "${seconds}s" \
      -rate 0 -workers "$clients" -max-workers "$clients" -max-body 0 >"$work/results"
  "$vegeta" report "$work/results"
  "$vegeta" report -type json "$work/results" | grep -q '"success":1,'
done
grep VmHWM "/proc/$server/status"
