"""What `push-real` leaves behind: a dataset, a report and a table."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from rich.console import Group, RenderableType

from vitacgen_cli.commands.push_plan import Plan
from vitacgen_cli.core.errors import UserError
from vitacgen_cli.core.interrupts import uninterrupted
from vitacgen_cli.dataset.recording import Recording
from vitacgen_cli.dataset.writer import DatasetWriter
from vitacgen_cli.evaluation.results import Trial, summarise
from vitacgen_cli.evaluation.table import terminal_table
from vitacgen_cli.observation.episode import Episode
from vitacgen_cli.real.timing import Timing


class PushLog:
    """Each push is on disk as soon as it is added, so even a killed command keeps those before."""

    def __init__(self, path: Path, plan: Plan, seed: int, threshold: float) -> None:
        self.path, self._plan, self._seed, self._threshold = path, plan, seed, threshold
        self.trials: list[Trial] = []
        self.timing = Timing()
        self._stopped: str | None = None

    def open(self, stack: ExitStack) -> None:
        name = "virtual-ur5e" if self._plan.rig.virtual else "ur5e"
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            writer = DatasetWriter(self.path, self._plan.recipe.tree, self._seed, name)
        except OSError as error:
            raise UserError(f"Cannot write {self.path}: {error}") from None
        self._writer = stack.enter_context(writer)

    def add(self, episode: Episode, error_mm: float | None, stopped: str | None) -> Trial:
        """Log a push, with the operator's measurement. One that was stopped counts as a failure."""
        trial = Trial.of(episode, self._threshold)
        notes: dict[str, Any] = {"rig": self._plan.rig.model_dump_json()}
        if error_mm is not None:
            error, notes["measured_error_mm"] = error_mm / 1000, error_mm
            trial = replace(trial, final_error=error, success=error <= self._threshold)
        if stopped:
            self._stopped = notes["stopped"] = stopped
            trial = replace(trial, success=False)
        with uninterrupted():  # whoever stops an arm with Ctrl-C may well press it twice
            self._writer.add(replace(Recording.of(episode), success=trial.success), **notes)
            self.trials.append(trial)
        return trial

    def finish(self) -> tuple[dict[str, Any], RenderableType]:
        """Write the report, and return the command's result."""
        from vitacgen_cli.evaluation.report import Report

        plan, name, report = self._plan, self.trials[0].object, self.path.with_suffix(".html")
        entry = summarise(name, self.trials)
        results, error = {plan.model.name: [entry]}, entry["final_error_mm"]
        measured = sum(trial.final_error is not None for trial in self.trials)
        facts = {
            "model": plan.model.name,
            "rig": "stand-in" if plan.rig.virtual else "hardware",
            "threshold_mm": 1000 * self._threshold,
            "seed": self._seed,
            "stopped": self._stopped,
        }
        spread = f"{error['mean']:.1f} ± {error['std']:.1f} mm" if measured else "unknown"
        spread += f", from {measured} of {len(self.trials)} pushes"
        shown = {key: value for key, value in facts.items() if value is not None}
        title = f"Pushing with {plan.model.name} on the {facts['rig']} rig"
        shown["final error"] = spread
        Report(title, shown, results, {name: self.trials}, self._threshold).write(report)
        files = {"path": str(self.path), "report": str(report)}
        document = facts | files | {"results": [entry], "timing": self.timing.figures()}
        lines = f"Final error: {spread}\nLog: {self.path}\nReport: {report}"
        return document, Group(terminal_table(results, f"{facts['threshold_mm']:g} mm"), lines)
