"""Starts each task once those that it needs are done, and carries on past failures."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Protocol

from vitacgen_cli.batch.task import Task
from vitacgen_cli.core.errors import RunError
from vitacgen_cli.core.progress import console


class Runner(Protocol):
    def check(self, tasks: Iterable[Task]) -> None:
        """Refuse tasks that could never start."""

    def start(self, ready: Sequence[Task]) -> Sequence[Task]:
        """Start as many as there is room for, in order, and return those."""

    def wait(self) -> dict[Task, str]:
        """Block until some have ended, and say how each did."""

    def close(self) -> None:
        """Stop whatever still runs."""


@dataclass(frozen=True)
class Failure:
    task: Task
    reason: str
    blocked: tuple[Task, ...]  # those that could not run without it

    def __str__(self) -> str:
        blocked = f" That holds up {len(self.blocked)} more." if self.blocked else ""
        return f"{self.task.label} failed: {self.reason}{blocked} Log: {self.task.log}"


def with_needs(tasks: Iterable[Task]) -> list[Task]:
    """Each task once, and after those that it needs."""
    return list(dict.fromkeys(t for task in tasks for t in (*with_needs(task.needs), task)))


def run_tasks(tasks: Sequence[Task], runner: Runner) -> list[Failure]:
    """Run those that are not done yet. Earlier ones go first."""
    waiting = [task for task in with_needs(tasks) if not task.done]
    unfinished, total, failures = set(waiting), len(waiting), []
    running: set[Task] = set()
    with closing(runner):
        while waiting or running:
            running.update(runner.start([t for t in waiting if unfinished.isdisjoint(t.needs)]))
            waiting = [task for task in waiting if task not in running]
            for task, ending in runner.wait().items():
                running.remove(task)
                if task.done:
                    unfinished.remove(task)
                    news = f"{task.label}: done in {task.seconds()[0]:,.0f} s"
                else:
                    failures.append(_failure(task, ending, waiting))
                    waiting = [t for t in waiting if t not in failures[-1].blocked]
                    news = str(failures[-1])
                console.print(f"[{total - len(waiting) - len(running)}/{total}] {news}")
    return failures


def raise_for(failures: Sequence[Failure]) -> None:
    if failures:
        lines = "".join(f"\n- {failure}" for failure in failures)
        raise RunError(f"Not everything ran:{lines}")


def _failure(task: Task, ending: str, waiting: Sequence[Task]) -> Failure:
    blocked = tuple(other for other in waiting if task in with_needs(other.needs))
    return Failure(task, f"{ending}. {task.last_words()}".rstrip(". ") + ".", blocked)
