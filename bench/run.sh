#!/usr/bin/env bash
# Measures warmchain beside its peers and prints Markdown tables. Needs Linux, for taskset.
set -euo pipefail

usage() {
  cat <<'END'
usage: bench/run.sh [--data DIR] [--paper] [PART...]

  speed      gradient, nuts, costs and predict: a few minutes, and the default with agreement
  gradient   one gradient beside JAX, and a check that they agree
  nuts       the same NUTS job beside NumPyro, on one core and on two
  costs      share, epoch, cores, rows, long, width and variants; each can also be named alone
  predict    rows a second on one core
  agreement  R-hat and ESS against ArviZ, and NUTS against NumPyro's

  linear       the minibatch sampler against a closed form, on 100,000 rows
  protein      the same against full-batch sampling, on DIR/protein.csv
  switch       both samplers for 30 s, from 50,000 to 400,000 rows
  million      a fit of 1,000,000 x 20 in 60 s
  ten-million  a default fit of 10,000,000 x 20: its time, memory and coverage; needs 4 GB of disk

  --data DIR  use DIR/bike.csv for nuts, in place of generated rows of its shape
  --paper     run nuts once for 100 + 100 iterations (about 15 minutes), not five times for 10 + 2

Both sides run on the first one or two cores that this shell may use. The status is 1 on a disagreement or a missed target.
END
}

bench=$(cd "$(dirname "$0")" && pwd)
nuts_flags=()
long_flags=()
parts=()
costs=(share epoch cores rows long width variants)
speed=(gradient nuts "${costs[@]}" predict)
while (($#)); do
  case $1 in
    --data)
      [[ -f ${2-}/bike.csv ]] || { echo "$0: --data needs a folder that holds bike.csv" >&2; exit 2; }
      nuts_flags+=(--bike "$2/bike.csv")
      long_flags+=(--data "$2")
      shift
      ;;
    linear | protein | switch | million | ten-million) parts+=("$1") ;;
    --paper) nuts_flags+=(--warmup 100 --draws 100 --rounds 1) ;;
    speed) parts+=("${speed[@]}") ;;
    costs) parts+=("${costs[@]}") ;;
    gradient | nuts | share | epoch | cores | rows | long | width | variants | predict | agreement) parts+=("$1") ;;
    -h | --help) usage; exit ;;
    *) usage >&2; exit 2 ;;
  esac
  shift
done
((${#parts[@]})) || parts=("${speed[@]}" agreement)

python=$("$bench/peers-env.sh")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
(cd "$bench/.." && go build -o "$work/" ./cmd/warmchain ./bench/peers/probe ./bench/speed/costs)
export PATH=$work:$PATH PYTHONPATH=$bench/peers JAX_PLATFORMS=cpu PYTHONDONTWRITEBYTECODE=1 PYTHONUNBUFFERED=1

two=$("$python" -c 'import os; print(*sorted(os.sched_getaffinity(0))[:2], sep=",")')
one=${two%,*}
peer() { taskset -c "$1" "$python" "$bench/peers/$2" "${@:3}"; }

echo "$(sed -n '/^model name/{s/.*: //p;q}' /proc/cpuinfo) ($(uname -m)), cores $two; $(go env GOVERSION)"
status=0
for part in "${parts[@]}"; do
  case $part in
    gradient) peer "$one" gradient.py && peer "$one" default_model.py ;;
    nuts) peer "$one" nuts.py "${nuts_flags[@]}" && peer "$two" nuts.py "${nuts_flags[@]}" ;;
    predict | linear | protein | switch | million | ten-million) peer "$two" ../speed/whole_job.py "$part" "$work" "${long_flags[@]}" ;;
    agreement) peer "$two" agreement.py ;;
    cores) taskset -c "$two" costs cores ;;
    *) taskset -c "$one" costs "$part" ;;
  esac || status=1
done
exit $status
