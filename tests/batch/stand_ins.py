"""Cheap tasks, a process that runs them, and ways to watch what they do."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from vitacgen_cli.batch.resources import Resources
from vitacgen_cli.batch.task import Task

needs_slurm = pytest.mark.skipif(
    "VITACGEN_TEST_SLURM" not in os.environ, reason="run the tests under .ci/slurm"
)
STOPS = (signal.SIGINT, signal.SIGTERM, signal.SIGKILL)
# It has a child of its own, which ignores SIGTERM. Its second attempt succeeds.
STALLS_ONCE = "test -e begun && exit; (trap '' TERM; touch begun; exec sleep 100) & wait"


def shell(folder, script, *needs, cores=1, **resources):
    return Task(folder.name, folder, ("sh", "-c", script), cores, Resources(**resources), needs)


def start_driver(folder, where, script=STALLS_ONCE):
    """Run two tasks, and a third that needs both, from a process with a group of its own."""
    command = [sys.executable, "-m", "tests.batch.stand_ins", folder, where, script]
    return subprocess.Popen(command, cwd=Path(__file__).parents[2], start_new_session=True)


def stop(process, how):
    """A terminal's Ctrl-C goes to the whole group, and `kill` to the one process."""
    (os.killpg if how == signal.SIGINT else os.kill)(process.pid, how)
    process.wait(30)


def processes_in(folder):
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        with suppress(OSError):
            found += [link.parent.name] * link.readlink().is_relative_to(folder)
    return found


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)


def _drive(folder, where, script):
    from vitacgen_cli.batch.local import LocalRunner
    from vitacgen_cli.batch.schedule import run_tasks

    for how in (signal.SIGINT, signal.SIGTERM):
        signal.signal(how, signal.default_int_handler)
    runner = LocalRunner(2)
    if where == "slurm":
        from vitacgen_cli.batch.slurm import SlurmRunner

        runner = SlurmRunner(2, folder / "slurm")
    first = [shell(folder / name, script) for name in "ab"]
    return len(run_tasks([shell(folder / "c", "cat ../?/result.json", *first)], runner))


if __name__ == "__main__":
    sys.exit(_drive(Path(sys.argv[1]), *sys.argv[2:]))
