#!/usr/bin/env bash
# Runs a command beside a real Slurm of one node, from Debian's slurm-wlm and munge. It needs root.
#
#   sudo tests/workflow/one_node_slurm.sh snakemake --profile workflow/profiles/slurm
#
# All of it lives in a temporary folder and in its own namespaces, with only a loopback. The node
# claims 16 cores, 256 GB and two GPUs, whatever the machine has, so that real requests are granted.
set -euo pipefail
if [ -z "${IN_SLURM_NAMESPACE:-}" ]; then
    IN_SLURM_NAMESPACE=1 exec unshare --net --mount "$0" "$@"
fi
ip link set lo up
ip address add 192.0.2.1/32 dev lo # with no address but 127.0.0.1, Slurm resolves no name

home=$(mktemp -d)
chmod 755 "$home"
trap 'kill $(jobs -p); wait; rm -rf "$home"' EXIT
mount --bind "$home" /etc/slurm # a job step drops SLURM_CONF
unset SLURM_CONF
node=$(hostname -s)
cat >"$home/slurm.conf" <<CONF
ClusterName=ringpass
SlurmctldHost=$node(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$home/munge.socket
StateSaveLocation=$home
SlurmdSpoolDir=$home/spool
SlurmctldPidFile=$home/slurmctld.pid
SlurmdPidFile=$home/slurmd.pid
SlurmctldLogFile=$home/slurmctld.log
SlurmdLogFile=$home/slurmd.log
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=sched_interval=2,batch_sched_delay=0
GresTypes=gpu
NodeName=$node NodeAddr=127.0.0.1 CPUs=16 RealMemory=256000 Gres=gpu:2
PartitionName=all Nodes=ALL Default=YES
CONF
echo "Name=gpu File=$home/gpu[0-1]" >"$home/gres.conf"
for number in 0 1; do mknod "$home/gpu$number" c 1 3; done # each is another /dev/null

mungekey --keyfile "$home/munge.key"
munged --foreground --force --key-file "$home/munge.key" --socket "$home/munge.socket" \
    --pid-file "$home/munged.pid" --seed-file "$home/munge.seed" 2>"$home/munged.log" &
for _ in $(seq 50); do [ -S "$home/munge.socket" ] || sleep 0.1; done
slurmctld -D >/dev/null 2>&1 &
slurmd -D >/dev/null 2>&1 &
if ! timeout 60 srun --quiet true; then
    tail "$home"/*.log >&2
    exit 1
fi
"$@"
