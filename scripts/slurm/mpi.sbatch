#!/usr/bin/env bash
# sbatch --nodes=8 --ntasks-per-node=2 --cpus-per-task=32 --time=4:00:00 scripts/slurm/mpi.sbatch MODEL [OPTION...]
#
# One run on all the ranks. Near its time limit it makes a checkpoint, and goes back into the queue.
# BALE names the command.
#SBATCH --job-name=bale
#SBATCH --signal=USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
set -u

export OMP_NUM_THREADS=${SLURM_CPUS_PER_TASK:-1}
srun --cpus-per-task="$OMP_NUM_THREADS" "${BALE:-build/mpi/bale}" run "$@" --resume
status=$?
if ((status == 75)); then
    scontrol requeue "$SLURM_JOB_ID"
fi
exit $status
