#!/usr/bin/env bash
# Repeats the experiments of Rundel et al. on their two data sets.
set -euo pipefail

usage() {
  cat <<'END'
usage: bench/quality/reproduce.sh DATA OUT [PART...]

  bike-nuts      32 NUTS runs of 100 + 200 steps
  protein-nuts   16 NUTS runs of 100 + 100 steps
  bike-full      one NUTS chain of the paper's length, 100 + 2,048, on one thread
  bike-mclmc     the whole of Table 1: 100 MCLMC runs of 10,000 + 5,000 steps
  protein-mclmc  the same on Protein

DATA is a folder with bike.csv (target cnt) and protein.csv (target RMSD). With no PART, all five run,
which takes hours. Each goes to OUT/PART, and its result to OUT/PART.json. Run the same command again
to continue after a stop.

WARMCHAIN names a binary to use in place of a new build, and THREADS limits the threads of a study.
END
}

fail() {
  echo "$0: $1" >&2
  exit 2
}

case ${1-} in -h | --help) usage; exit ;; esac
(($# >= 2)) || { usage >&2; exit 2; }
data=$1 out=$2
shift 2
(($#)) || set -- bike-nuts protein-nuts bike-full bike-mclmc protein-mclmc

# plan sets the command, the table and the flags of a part.
plan() {
  command=study table=$data/${1%-*}.csv threads=${THREADS-}
  case $1 in
    bike-nuts) flags=(--runs 32 --draws 200) ;;
    protein-nuts) flags=(--runs 16 --draws 100) ;;
    bike-full) command=fit threads=1 flags=(--candidates 1 --chains 1 --keep-draws all) ;;
    bike-mclmc | protein-mclmc) flags=(--runs 100 --sampler mclmc --warmup 10000 --draws 500 --thin 10) ;;
    *) fail "there is no part called $1: see --help" ;;
  esac
  case $1 in
    bike-*) flags+=(--target cnt --val-size 3000 --test-size 3000) ;;
    *) flags+=(--target RMSD --val-size 7500 --test-size 7500) ;;
  esac
}

for part; do
  plan "$part"
  [[ -f $table ]] || fail "$part needs $table"
done

mkdir -p "$out"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
warmchain=${WARMCHAIN:-$work/warmchain}
[[ -n ${WARMCHAIN-} ]] || (cd "$(dirname "$0")/../.." && go build -o "$warmchain" ./cmd/warmchain)

for part; do
  plan "$part"
  echo "== $part" >&2
  if [[ -f $out/$part/manifest.wc ]]; then
    arguments=(resume "$out/$part")
  else
    arguments=("$command" "$table" --preset paper "${flags[@]}" --out "$out/$part")
  fi
  "$warmchain" "${arguments[@]}" ${threads:+--threads "$threads"} --json >"$work/result.json"
  mv "$work/result.json" "$out/$part.json"
  # With nothing left to do, resume prints the result as text.
  "$warmchain" resume "$out/$part" --quiet
done
