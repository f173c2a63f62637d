"""What runs inside a Slurm job."""

import signal
import sys
from collections.abc import Sequence
from pathlib import Path

import submitit

from vitacgen_cli.batch.supervisor import Supervised, allowed_cpus


class Attempt(submitit.helpers.Checkpointable):
    """Checkpointable makes submitit requeue it at its time limit. The command itself resumes."""

    def __call__(self, folder: Path, command: Sequence[str], cores: int) -> None:
        child = Supervised(folder, command, _cpus(cores))
        terminated = False

        def stop(*_: object) -> None:
            nonlocal terminated
            terminated = True
            child.ask_to_stop()

        # submitit ignores SIGTERM, which would hold the node until Slurm loses patience.
        signal.signal(signal.SIGTERM, stop)
        status = child.wait()
        if status and not terminated:
            sys.exit(status)


def _cpus(cores: int) -> list[int]:
    allowed = allowed_cpus()
    if len(allowed) < cores:
        sys.exit(f"This job needs {cores} cores, and was given {len(allowed)}.")
    # Where Slurm does not bind jobs to CPUs, all of them would otherwise choose the first.
    first = int(submitit.JobEnvironment().raw_job_id) * cores
    return [allowed[(first + index) % len(allowed)] for index in range(cores)]
