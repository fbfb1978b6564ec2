#!/bin/bash
# Adds workers to a standing coordinator. Its arguments are those of mehler-worker:
#
#     sbatch --array=1-50 --cpus-per-task=8 workers.sbatch --coordinator head:7463
#
# Each gives its CPUs back after five minutes without a task, unless --idle-exit says otherwise.
#SBATCH --job-name=mehler-worker
#SBATCH --nodes=1
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

if [[ -z ${SLURM_JOB_ID:-} || -z ${MEHLER_COORDINATOR:-} && " $*" != *" --coordinator"* ]]; then
	echo "usage: sbatch [OPTIONS] workers.sbatch --coordinator HOST:PORT [--idle-exit 5m]" >&2
	exit 2
fi
unset MEHLER_HTTP_LISTEN
export MEHLER_IDLE_EXIT=${MEHLER_IDLE_EXIT:-5m}
exec mehler-worker --threads "$SLURM_CPUS_ON_NODE" \
	--name "slurm-${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}@$SLURMD_NODENAME" "$@"
