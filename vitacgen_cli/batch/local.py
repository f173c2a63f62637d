"""Runs tasks as child processes, each on CPUs of its own."""

import signal
import time
from collections import Counter
from collections.abc import Iterable, Sequence

from vitacgen_cli.batch.supervisor import Supervised, allowed_cpus
from vitacgen_cli.batch.task import Task
from vitacgen_cli.core.errors import UserError

_POLL_SECONDS = 0.05


class LocalRunner:
    def __init__(self, workers: int | None) -> None:
        """Without `workers`, as many tasks run at once as there are cores for."""
        self._workers, self._cpus = workers, allowed_cpus()
        self._running: dict[Task, tuple[Supervised, list[int]]] = {}

    def check(self, tasks: Iterable[Task]) -> None:
        for task in tasks:
            if task.cores > len(self._cpus):
                raise UserError(
                    f"{task.label} needs {task.cores} cores, and there are {len(self._cpus)}. "
                    "Lower 'cores' in the file."
                )

    def start(self, ready: Sequence[Task]) -> Sequence[Task]:
        for count, task in enumerate(ready):
            load = Counter(cpu for _, cpus in self._running.values() for cpu in cpus)
            cpus = sorted(self._cpus, key=load.__getitem__)[: task.cores]
            if len(self._running) == self._workers if self._workers else load[cpus[-1]]:
                return ready[:count]
            task.prepare()
            self._running[task] = Supervised(task.folder, task.command, cpus), cpus
        return ready

    def wait(self) -> dict[Task, str]:
        while not (ended := [t for t, (child, _) in self._running.items() if not child.running]):
            time.sleep(_POLL_SECONDS)
        return {task: _ending(self._running.pop(task)[0].wait()) for task in ended}

    def close(self) -> None:
        for child, _ in self._running.values():
            child.ask_to_stop()
        while self._running:
            self.wait()


def _ending(status: int) -> str:
    if status == 128 + signal.SIGKILL:
        return "it was killed, perhaps for lack of memory"
    return f"exit status {status}"
