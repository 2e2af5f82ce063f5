#!/usr/bin/env bash
# Runs the shipped batch script under a Slurm of its own on the loopback address, into its time limit and on to the end.
# Then it tunes through srun as a host's prefix. It needs root, and takes about three minutes.
set -euo pipefail
root=$(readlink -f "$(dirname "$0")/../..")
work=$(mktemp -d)
daemons=()
trap 'kill "${daemons[@]}"; wait; rm -rf "$work"' EXIT
chmod 755 "$work"
cd "$work"
export SLURM_CONF=$work/slurm.conf TUTTI=$root/build/bin/tutti TUTTI_CACHE_DIR=$work/cache TUTTI_CONFIG_DIR=$work
export OMPI_MCA_btl=self,vader OMPI_MCA_pml=ob1

cat >slurm.conf <<END
ClusterName=loopback
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=26817
SlurmdPort=26818
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$work/munge.socket
SlurmUser=root
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SlurmdParameters=config_overrides
SelectType=select/cons_tres
KillWait=5
NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=node Default=YES
END
mkdir state spool project
mungekey --create --keyfile=munge.key
munged --foreground --force --key-file="$work/munge.key" --socket="$work/munge.socket" --pid-file="$work/munge.pid" \
    --seed-file="$work/munge.seed" 2>munge.log &
daemons+=($!)
until [ -S munge.socket ]; do sleep 0.1; done
slurmctld -D 2>slurmctld.log &
daemons+=($!)
slurmd -D -N node 2>slurmd.log &
daemons+=($!)

expect() {
    [ "$2" = "$3" ] || { echo "$1 is '$2', and should be '$3'" >&2; tail -n 20 ./*.out ./*.log >&2; exit 1; }
}
idle() { [ "$(sinfo --noheader --format=%t 2>/dev/null)" = idle ]; }
for _ in $(seq 60); do idle && break; sleep 1; done
expect "The node's state" "$(sinfo --noheader --format=%t)" idle

# 160 configurations of 4 s on four ranks cannot end within the limit, which Slurm checks twice a minute.
echo 'x = range(160)' >project/nap.lanai
cat >project/nap.c <<'END'
#include <unistd.h>
void nap(float* out) { *out = x; usleep(access("quick", F_OK) == 0 ? 1000 : 2000000); }
END
cat >project/nap.tutti <<'END'
{"tutti": 1, "kernels": [{"name": "nap", "samples": 1,
  "arguments": [{"name": "out", "type": "float32", "length": 1, "access": "write"}],
  "implementations": [{"source": "nap.c", "space": "nap.lanai"}]}]}
END
submit() {
    sbatch --wait --ntasks=4 --time=1 --output="$1.out" --error="$1.log" "$root/packaging/tune.sbatch" project \
        --strategy exhaustive --json
}
query() { sqlite3 project/results.sqlite "$1"; }
field() { python3 -c 'import json, sys; print(json.load(sys.stdin)[sys.argv[1]])' "$1"; }

submit first || true
expect "The first job's state" "$(squeue --noheader --states=all --format=%T)" TIMEOUT
stored=$(query 'SELECT count(*) FROM results')
expect "Whether some but not all are stored" "$((stored > 20 && stored < 160))" 1
expect "The database's integrity" "$(query 'PRAGMA integrity_check')" ok

touch project/quick
submit second
expect "What the second job reused" "$(field reused <second.out)" "$stored"
expect "The count of good results" "$(query "SELECT count(*) FROM results WHERE status = 'ok'")" 160

cat >ssh <<'END'
#!/bin/sh
for command; do :; done
exec sh -c "$command"
END
chmod +x ssh
export TUTTI_SSH=$work/ssh
"$TUTTI" hosts --add login --prefix 'srun --ntasks=1' --program "$TUTTI"
"$TUTTI" tune project --device openmp:0@login --budget 2 --json >third.out
expect "What was measured through srun" "$(field measured <third.out)" 2
echo "The first job stored $stored results before its time limit, and the second reused them all."
