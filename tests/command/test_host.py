"""What a scheduler's and a launcher's variables mean."""

import os

import pytest


def environment(words):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("OMP_", "SLURM_"))}
    return inherited | dict(word.split("=") for word in words.split())


@pytest.mark.parametrize(
    ("variables", "threads"),
    [("SLURM_CPUS_PER_TASK=1", 1), ("SLURM_CPUS_ON_NODE=1", 1), ("NSLOTS=1", 1), ("NSLOTS=1 OMP_NUM_THREADS=3", 3)],
)
def test_a_job_keeps_to_its_cores(bale, variables, threads):
    done = bale("run", "walk.turtle", "--no-output", "--json", env=environment(variables))
    assert f'"threads": {threads},' in done.stdout


@pytest.mark.parametrize(
    "variables", ["SLURM_STEP_NUM_TASKS=4", "PMIX_RANK=1", "PALS_RANKID=3", "PALS_RANKID=0 PALS_LOCAL_SIZE=2"]
)
def test_copies_under_a_launcher_are_refused(bale, variables):
    assert "MPI" in bale("run", "walk.turtle", status=1, env=environment(variables)).stderr


def test_a_shell_under_srun_is_no_launch(bale):
    bale("run", "walk.turtle", env=environment("SLURM_STEP_NUM_TASKS=4 PMI_SIZE=4 SLURM_PROCID=0 SLURM_PTY_PORT=9"))
