"""Runs tasks as Slurm job arrays."""

import os
import shutil
import subprocess
import time
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import submitit
from submitit.core.utils import FailedJobError

from vitacgen_cli.batch.slurm_job import Attempt
from vitacgen_cli.batch.task import Task
from vitacgen_cli.core.errors import RunError, UserError
from vitacgen_cli.core.progress import console

_MOST_JOBS = 200  # in the queue at once, unless told otherwise
_LONGEST_PAUSE = 30  # seconds between questions to the controller
# A job that is stopped during a pre-emption's grace time ends as COMPLETED.
_INTERRUPTED = {"COMPLETED", "PREEMPTED", "NODE_FAIL", "BOOT_FAIL", "TIMEOUT"}
_ENDED = _INTERRUPTED | {"FAILED", "CANCELLED", "OUT_OF_MEMORY", "DEADLINE", "GONE"}


class SlurmRunner:
    def __init__(self, workers: int | None, folder: Path) -> None:
        """`folder` gets the batch scripts, and what Slurm and submitit print."""
        self._workers, self._folder = workers or _MOST_JOBS, folder
        self._name = f"vitacgen-{uuid.uuid4().hex[:8]}"
        self._jobs: dict[Task, str] = {}
        self._submissions: Counter[Task] = Counter()
        self._canceller: subprocess.Popen[bytes] | None = None

    def check(self, tasks: Iterable[Task]) -> None:
        """Ask Slurm whether it would take each kind of job, so that none is refused hours later."""
        if not all(map(shutil.which, ("sbatch", "srun", "squeue", "scancel"))):
            raise UserError("--slurm needs Slurm's commands, such as sbatch, on the PATH.")
        if "%" in str(self._folder.absolute()):
            raise UserError(f"Slurm cannot log to {self._folder.absolute()}: it has a '%' in it.")
        for task, *_ in _alike(tasks):
            options = task.resources.sbatch(task.cores).items()
            flags = [f"--{key}" if value is True else f"--{key}={value}" for key, value in options]
            answer = _ask("sbatch", "--test-only", "--wrap=true", *flags)
            if answer.returncode:
                reason = " ".join(answer.stderr.split())
                raise UserError(f"Slurm refuses {' '.join(flags)}: {reason}")

    def start(self, ready: Sequence[Task]) -> Sequence[Task]:
        chosen = ready[: self._workers - len(self._jobs)]
        for tasks in _alike(chosen):
            for task in tasks:
                task.prepare()
            self._submit(tasks)
        return chosen

    def wait(self) -> dict[Task, str]:
        began, ended = time.monotonic(), {}
        while self._jobs:
            time.sleep(min(_LONGEST_PAUSE, 1 + (time.monotonic() - began) / 10))
            for task, state in self._ended().items():
                job = self._jobs.pop(task)
                again = state in _INTERRUPTED and self._submissions[task] <= task.resources.requeues
                if again and not task.done:
                    console.print(f"{task.label}: job {job} was interrupted. Submitting it again.")
                    self._submit([task])
                else:
                    ended[task] = f"job {job} ended as {state} ({self._folder / job}_0_log.out)"
            if ended:
                break
        return ended

    def close(self) -> None:
        if self._canceller:
            self._canceller.communicate()

    def _submit(self, tasks: Sequence[Task]) -> None:
        # This cancels our jobs when its input closes, which even SIGKILL brings about.
        self._canceller = self._canceller or subprocess.Popen(
            ["sh", "-c", f"read line; scancel --quiet --name={self._name}"],
            stdin=subprocess.PIPE,
            start_new_session=True,
        )
        arguments = zip(*((t.folder.absolute(), t.command, t.cores) for t in tasks), strict=True)
        try:
            with _outside_any_job():
                jobs = self._executor(tasks[0]).map_array(Attempt(), *arguments)
        except FailedJobError as error:
            raise RunError(f"Slurm did not take {tasks[0].label}: {error}") from None
        self._jobs |= {task: job.job_id for task, job in zip(tasks, jobs, strict=True)}
        self._submissions.update(tasks)
        console.print(f"Submitted {len(jobs)} as job {jobs[0].job_id.partition('_')[0]}.")

    def _executor(self, task: Task) -> submitit.SlurmExecutor:
        executor = submitit.SlurmExecutor(self._folder, max_num_timeout=task.resources.requeues)
        executor.update_parameters(
            job_name=self._name,
            time=task.resources.minutes,
            array_parallelism=self._workers,
            wckey=None,
            stderr_to_stdout=True,
            setup=list(task.resources.setup),
            additional_parameters=task.resources.sbatch(task.cores),
            srun_args=[f"--cpus-per-task={task.cores}"],  # Slurm 22.05 does not pass it down
        )
        return executor

    def _ended(self) -> dict[Task, str]:
        # submitit asks sacct, which answers only on clusters that keep accounts.
        flags = "--noheader", "--array", "--all", "--states=all", "--format=%i %T"
        answer = _ask("squeue", f"--name={self._name}", *flags)
        if answer.returncode:
            console.print(f"Slurm does not answer, and is asked again: {answer.stderr.strip()}")
            return {}
        listed = dict(line.split() for line in answer.stdout.splitlines())
        states = {task: listed.get(job, "GONE") for task, job in self._jobs.items()}
        return {task: state for task, state in states.items() if state in _ENDED}


def _alike(tasks: Iterable[Task]) -> list[list[Task]]:
    """Grouped by what they ask for, since an array's jobs all get the same."""
    groups = defaultdict(list)
    for task in tasks:
        groups[task.cores, task.resources.model_dump_json()].append(task)
    return list(groups.values())


def _ask(*command: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, check=False)


@contextmanager
def _outside_any_job() -> Iterator[None]:
    """If this process is itself a job, its limits must not pass to the jobs that it submits."""
    kept = {k: v for k, v in os.environ.items() if k == "SLURM_CONF" or k.startswith("SBATCH_")}
    with submitit.helpers.clean_env():
        os.environ.update(kept)
        yield
