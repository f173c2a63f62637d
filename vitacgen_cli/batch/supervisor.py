"""The small process between a task's command and whoever started it.

It leads the command's process group, and ends that group when its own standard input closes. That
also happens when the starter is killed outright, so nothing is left behind.
"""

import json
import os
import select
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from vitacgen_cli.core.errors import VitacgenError
from vitacgen_cli.core.files import staged, sync, unused

RESULT, LOG, ATTEMPTS = "result.json", "log.txt", "attempts"
_THREAD_COUNTS = ("OMP", "MKL", "OPENBLAS", "NUMBA")
_POLL_SECONDS, _GRACE_SECONDS = 0.1, 5


def python_module(name: str) -> tuple[str, ...]:
    """The command that runs a module with this interpreter, importing nothing from its folder."""
    return sys.executable, "-P", "-m", name


def allowed_cpus() -> list[int]:
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


class Supervised:
    """A command that runs in `folder`, and sees only the given CPUs."""

    def __init__(self, folder: Path, command: Sequence[str], cpus: Sequence[int]) -> None:
        # The number of threads changes sums in their last digits, so it is never inherited.
        threads = {f"{library}_NUM_THREADS": str(len(cpus)) for library in _THREAD_COUNTS}
        with (folder / LOG).open("a") as log:
            self._process = subprocess.Popen(
                [*python_module(__name__), json.dumps(list(cpus)), *command],
                cwd=folder,
                env=os.environ | threads,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def ask_to_stop(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()

    def wait(self) -> int:
        """The exit status, as a shell gives it."""
        status = self._process.wait()
        self.ask_to_stop()
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        return _as_in_a_shell(status)


def _supervise(cpus: list[int], command: Sequence[str]) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    signal.signal(signal.SIGUSR2, signal.SIG_IGN)  # Slurm's warning, which is for submitit alone
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, cpus)
    try:
        _take_lock(lock := FileLock("lock"))
        status = 0 if Path(RESULT).exists() else _run(command)
        lock.release()
    except KeyboardInterrupt:
        os.killpg(0, signal.SIGKILL)
        raise
    except (OSError, VitacgenError) as error:
        sys.exit(f"Error: {error}")
    return _as_in_a_shell(status)


def _take_lock(lock: FileLock) -> None:
    """An earlier attempt may still be stopping."""
    while True:
        with suppress(Timeout):
            lock.acquire(timeout=0)
            return
        _pause()


def _run(command: Sequence[str]) -> int:
    started, printed = time.monotonic(), Path(f"{RESULT}.part")
    with printed.open("w") as stdout:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=stdout)
    try:
        while process.poll() is None:
            _pause()
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        _stop(process)
        _record_attempt(time.monotonic() - started)
    if process.returncode == 0:
        sync(printed)
        printed.replace(RESULT)
    return process.returncode


def _pause() -> None:
    if select.select([sys.stdin], [], [], _POLL_SECONDS)[0]:
        raise KeyboardInterrupt


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.terminate()
    try:
        process.wait(_GRACE_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


def _record_attempt(seconds: float) -> None:
    times = os.times()
    attempt = {"seconds": seconds, "cpu_seconds": times.children_user + times.children_system}
    with staged(unused(Path(ATTEMPTS, "attempt.json"))) as draft:
        draft.write_text(json.dumps(attempt))


def _as_in_a_shell(status: int) -> int:
    return 128 - status if status < 0 else status


if __name__ == "__main__":
    sys.exit(_supervise(json.loads(sys.argv[1]), sys.argv[2:]))
