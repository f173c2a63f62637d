"""The sweeps of one command: their stages run as one pool, and each gets its own tables."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, get_args

from rich.console import Group, RenderableType
from rich.text import Text

from vitacgen_cli.batch.local import LocalRunner
from vitacgen_cli.batch.schedule import Failure, Runner, raise_for, run_tasks, with_needs
from vitacgen_cli.core.progress import console
from vitacgen_cli.core.unfinished import unfinished
from vitacgen_cli.sweep.file import Stage
from vitacgen_cli.sweep.formats import terminal_table
from vitacgen_cli.sweep.plan import Plan

STAGES = "stages"


class Campaign:
    def __init__(self, plans: Sequence[Plan], out: Path) -> None:
        self._plans, self._out = plans, out
        self._stages = with_needs(stage for plan in plans for stage in plan.stages)

    def counts(self) -> dict[str, dict[str, int]]:
        done: dict[str, list[bool]] = {kind: [] for kind in get_args(Stage)}
        for stage in self._stages:
            done[stage.folder.name.rpartition("-")[0]].append(stage.done)
        return {kind: {"total": len(d), "done": sum(d)} for kind, d in done.items() if d}

    def outlook(self) -> str:
        left = {kind: count["total"] - count["done"] for kind, count in self.counts().items()}
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in left.items() if count)
        total, to_run = len(self._stages), sum(left.values())
        summary = f"{total:,} stages: {total - to_run:,} done, {to_run:,} to run"
        return f"{summary} ({kinds})." if kinds else f"{summary}."

    def runner(self, workers: int | None, slurm: bool) -> Runner:
        """One that can run all the stages that are left."""
        runner: Runner = LocalRunner(workers)
        if slurm:
            from vitacgen_cli.batch.slurm import SlurmRunner

            runner = SlurmRunner(workers, self._out / "slurm")
        runner.check([stage for stage in self._stages if not stage.done])
        return runner

    def run(self, runner: Runner, show: Callable[[dict[str, Any], RenderableType], None]) -> None:
        """Failures are raised only once everything else has run and been shown."""
        with unfinished(self._out / STAGES, {}, resume=True, overwrite=True):
            console.print(self.outlook())
            failures = run_tasks(self._stages, runner)
            show(*self.report(failures))
            raise_for(failures)

    def report(self, failures: Sequence[Failure]) -> tuple[dict[str, Any], RenderableType]:
        """Write the tables, and return the command's result."""
        from vitacgen_cli.sweep.report import PAGE, SweepReport

        sweeps, shown = [], list[RenderableType]()
        for plan in self._plans:
            report, folder = SweepReport(plan, failures), self._out / "tables" / plan.name
            report.write(folder)
            sweeps.append({"name": plan.name, "report": str(folder / PAGE), **report.records})
            shown.append(Text(report.title, "bold"))
            shown += [terminal_table(table.brief()) for table in report.tables]
            shown.append(Text(f"Report: {folder / PAGE}"))
        failed = [
            {"stage": f.task.label, "reason": f.reason, "log": str(f.task.log)}
            | {"blocked": [task.label for task in f.blocked]}
            for f in failures
        ]
        return {"stages": self.counts(), "failed": failed, "sweeps": sweeps}, Group(*shown)
