#!/usr/bin/env bash
# Runs a command beside a real one-node Slurm, and stops Slurm when the command ends.
#
#   sudo scripts/slurm.sh COMMAND [ARGUMENT...]
#
# Nothing is installed: Debian 12's packages are unpacked in a temporary folder. This Slurm has no
# authentication, so it and the command run as nobody, in a network namespace that has only loopback.
# Root is needed to make that namespace. No cgroup plugin is configured. The command starts in an empty folder.
set -euo pipefail

packages=(slurmctld slurmd slurm-client slurm-wlm-basic-plugins libhwloc15 libnuma1 liblz4-1 libreadline8)

unpack() {
  mkdir "$work/debs" "$work/root"
  chown _apt "$work/debs"
  (cd "$work/debs" && apt-get download -qq "${packages[@]}")
  for deb in "$work"/debs/*.deb; do dpkg -x "$deb" "$work/root"; done
}

configure() {
  cat <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=nobody
SlurmdUser=nobody
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/pgid
TaskPlugin=task/none
SlurmdParameters=config_overrides
MpiDefault=none
MailProg=/bin/true
PluginDir=$plugins
StateSaveLocation=$work/home/state
SlurmdSpoolDir=$work/home/spool
SlurmctldPidFile=$work/home/slurmctld.pid
SlurmdPidFile=$work/home/slurmd.pid
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
# So small that a small run has to split its arrays.
MaxArraySize=3
# Jobs start, and start again after a requeue, within seconds.
SchedulerParameters=sched_interval=1,batch_sched_delay=0
AuthInfo=cred_expire=5
NodeName=node NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=8 RealMemory=8000
PartitionName=main Nodes=node Default=YES
PartitionName=other Nodes=node
CONF
}

stop_daemons() {
  "${as_nobody[@]}" scancel --quiet --user=nobody || true
  for _ in {1..40}; do
    [[ -n $("${as_nobody[@]}" squeue --noheader) ]] || break
    sleep 1
  done
  kill "${daemons[@]}" || true
  wait
}

wait_for_node() {
  for _ in {1..60}; do
    for daemon in "${daemons[@]}"; do kill -0 "$daemon" || break 2; done
    [[ $("${as_nobody[@]}" sinfo --noheader --partition=main --format=%T 2>/dev/null) != idle ]] || return 0
    sleep 1
  done
  echo "$0: Slurm did not start" >&2
  tail -n 20 "$work"/*.log >&2
  return 1
}

in_namespace() {
  # On any other network, an unauthenticated Slurm would run commands for strangers.
  [[ $(readlink /proc/self/ns/net) != "$(readlink "/proc/$PPID/ns/net")" ]] || { echo "$0: not in a new network namespace" >&2; exit 1; }
  ip link set lo up
  # Address look-up fails on a machine whose only address is 127.0.0.1.
  ip address add 127.0.0.2/8 dev lo

  plugins=$(echo "$work"/root/usr/lib/*/slurm-wlm)
  configure >"$work/slurm.conf"
  install -d -o nobody "$work"/home{,/state,/spool,/tmp,/work}
  cd "$work/home/work"
  as_nobody=(setpriv --reuid=nobody --regid=nogroup --clear-groups --no-new-privs env -i
    "HOME=$work/home" "TMPDIR=$work/home/tmp" "SLURM_CONF=$work/slurm.conf" "LD_LIBRARY_PATH=$plugins:${plugins%/*}"
    "PATH=$work/root/usr/bin:$work/root/usr/sbin:/usr/bin:/bin")

  "${as_nobody[@]}" slurmctld-wlm -D >"$work/slurmctld.log" 2>&1 &
  daemons=($!)
  trap stop_daemons EXIT
  "${as_nobody[@]}" slurmd-wlm -D -N node -d "$work/root/usr/sbin/slurmstepd-wlm" >"$work/slurmd.log" 2>&1 &
  daemons+=($!)
  wait_for_node
  "${as_nobody[@]}" "$@"
}

if [[ ${1-} == --in-namespace ]]; then
  work=$2
  shift 2
  in_namespace "$@"
  exit
fi

[[ $# -gt 0 && $EUID -eq 0 ]] || { echo "usage: sudo $0 COMMAND [ARGUMENT...]" >&2; exit 2; }
umask 022
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
unpack
unshare --net "$BASH" "$0" --in-namespace "$work" "$@"
