#!/bin/sh
# Sweeps a project on a Slurm cluster, with one rank for each GPU:
#
#     sbatch --ntasks=32 --gpus-per-task=1 --cpus-per-task=8 tune.sbatch PROJECT [OPTION...]
#
# The options are those of `tutti tune`. After the time limit, the same command resumes with nothing lost, and
# --dependency=singleton queues that behind the first job.
#SBATCH --job-name=tutti
#SBATCH --time=01:00:00
#SBATCH --output=tutti-%j.out
set -eu

# Since Slurm 22.05, srun does not inherit --cpus-per-task. The cores compile.
export SRUN_CPUS_PER_TASK="${SLURM_CPUS_PER_TASK:-1}"
# `srun --mpi=list` shows what the site has. Open MPI needs pmix, and MPICH pmi2.
exec srun --mpi="${SLURM_MPI_TYPE:-pmix}" "${TUTTI:-tutti}" tune --mpi "$@"
