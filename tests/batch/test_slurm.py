"""Against the one-node Slurm that .ci/slurm starts."""

import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.batch.stand_ins import (
    STALLS_ONCE,
    needs_slurm,
    processes_in,
    shell,
    start_driver,
    stop,
    wait_until,
)
from vitacgen_cli.batch.schedule import run_tasks
from vitacgen_cli.batch.slurm import SlurmRunner
from vitacgen_cli.core.errors import UserError

pytestmark = [pytest.mark.slow, needs_slurm]
REPORTS_ITS_JOB = (
    'echo $SLURM_JOB_ID > job; echo "[$SLURM_JOB_ID, ${SLURM_RESTART_COUNT:-0}]"; ' + STALLS_ONCE
)


def slurm(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def interrupted(tasks, folder, interrupt):
    """Run the tasks, call `interrupt` with their jobs once all have begun, and return the jobs."""
    runner = SlurmRunner(None, folder / "slurm")
    with ThreadPoolExecutor() as pool:
        running = pool.submit(run_tasks, tasks, runner)
        wait_until(lambda: all((task.folder / "begun").exists() for task in tasks))
        jobs = [int((task.folder / "job").read_text()) for task in tasks]
        interrupt(*map(str, jobs))
        return jobs, running.result(120)


def test_an_array_gets_its_resources_and_one_failure_stays_one(tmp_path):
    folder = tmp_path / "my jobs é"
    script = 'echo "[$SLURM_ARRAY_TASK_ID, $SLURM_MEM_PER_NODE, $(nproc), $FROM_SETUP]"'
    resources = {"memory_gb": 0.5, "setup": ["export FROM_SETUP=5"]}
    bad = shell(folder / "bad", "echo no disk >&2; exit 3", **resources)
    good = shell(folder / "good", script, **resources)
    (failure,) = run_tasks([bad, good], SlurmRunner(None, folder / "slurm"))
    assert good.result() == [1, 512, 1, 5]
    assert failure.task is bad
    assert "FAILED" in failure.reason and failure.reason.endswith("no disk.")


def test_resources_that_slurm_refuses_are_named_before_anything_is_written(tmp_path):
    with pytest.raises(UserError, match=r"--partition=nope.*[Ii]nvalid partition"):
        SlurmRunner(None, tmp_path / "slurm").check([shell(tmp_path / "a", "", partition="nope")])
    assert not list(tmp_path.iterdir())


def test_pre_empted_jobs_go_on_whether_slurm_requeues_or_cancels_them(tmp_path):
    def pre_empt(*_):
        slurm("sbatch", "--partition=urgent", "-c2", "--output=/dev/null", "--wrap=true")

    names = ("main", "cancelling")
    tasks = [shell(tmp_path / name, REPORTS_ITS_JOB, partition=name) for name in names]
    jobs, failures = interrupted(tasks, tmp_path, pre_empt)
    assert failures == []
    requeued, resubmitted = (task.result() for task in tasks)
    assert requeued == [jobs[0], 1]
    assert resubmitted[0] > max(jobs)
    assert tasks[0].seconds()[0] > 0 and len(list(tasks[0].folder.glob("attempts/*.json"))) == 2
    assert not processes_in(tmp_path)


def test_the_time_limits_warning_requeues_and_scancel_does_not(tmp_path):
    def warn_and_cancel(first, second):
        slurm("scancel", "--signal=USR2", first)
        slurm("scancel", second)

    tasks = [shell(tmp_path / str(m), REPORTS_ITS_JOB, minutes=m) for m in (5, 6)]
    jobs, (failure,) = interrupted(tasks, tmp_path, warn_and_cancel)
    assert tasks[0].result() == [jobs[0], 1]
    assert failure.task is tasks[1]
    assert "CANCELLED" in failure.reason


def test_killing_the_driver_cancels_its_jobs(tmp_path):
    driver = start_driver(tmp_path, "slurm")
    wait_until(lambda: len(list(tmp_path.glob("?/begun"))) == 2)
    stop(driver, signal.SIGKILL)
    wait_until(lambda: not processes_in(tmp_path) and not slurm("squeue", "--noheader"), 20)
