#!/usr/bin/env bash
# sbatch --array=0-99 --cpus-per-task=16 --time=4:00:00 scripts/slurm/array.sbatch 100 FOLDER MODEL [OPTION...]
#
# Each task writes one of so many shards into the folder. Near its time limit it makes a checkpoint, and goes back into
# the queue. The count is given apart from the array, so that a few tasks can be submitted again. BALE names the command.
#SBATCH --job-name=bale
#SBATCH --signal=USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
set -u

count=$1 folder=$2 shard=$SLURM_ARRAY_TASK_ID
mkdir -p "$folder" || exit
export OMP_NUM_THREADS=${SLURM_CPUS_PER_TASK:-1}
srun --ntasks=1 --cpus-per-task="$OMP_NUM_THREADS" "${BALE:-build/bale}" run "${@:3}" \
    --shard "$shard/$count" -o "$folder/$shard-of-$count.vtkhdf" --resume
status=$?
if ((status == 75)); then
    scontrol requeue "${SLURM_ARRAY_JOB_ID}_$shard"
fi
exit $status
