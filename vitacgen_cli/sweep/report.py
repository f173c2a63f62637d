"""A sweep's folder of results: Markdown, HTML, CSV and plots."""

from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from vitacgen_cli.batch.schedule import Failure
from vitacgen_cli.core.files import staged
from vitacgen_cli.evaluation.report import template
from vitacgen_cli.sweep import figures, plots, tables
from vitacgen_cli.sweep.formats import markdown_table, markdown_text, write_csv
from vitacgen_cli.sweep.plan import Plan

PAGE = "results.html"
_PUSHING = (
    "Success is pooled over the seeds, with Wilson's interval. It covers the luck of the "
    "episodes, and the rates of each seed show the luck of training. The error is the mean final "
    "distance from the last waypoint. The controller 'straight' never steers, 'blind' steers "
    "without sensing the object, and 'scripted' knows the true state. All rows ran the same "
    "episodes, and each threshold scores those same episodes."
)
_TOUCH = (
    "Touch is scored at 128 x 128 on episodes that no model was trained on, and averaged over the "
    "seeds. The mean image is that of seven tenths of those same episodes, which favours it."
)


class SweepReport:
    def __init__(self, plan: Plan, failures: Sequence[Failure]) -> None:
        self._plan, source = plan, plan.file.published.source
        self.title = plan.file.title or plan.name
        self.records = {
            "pushing": figures.pushing(plan),
            "touch": figures.touch(plan),
            "training": figures.training(plan),
        }
        self.tables = [
            *tables.pushing_tables(self.records["pushing"], source),
            *tables.touch_tables(self.records["touch"], source),
            tables.training_table(self.records["training"]),
        ]
        self.notes = [plan.file.note] if plan.file.note else []
        self.notes += [_PUSHING] * bool(plan.pushes) + [_TOUCH] * bool(plan.touches)
        self.facts = _facts(plan)
        self.missing = _missing(plan, failures)

    def write(self, folder: Path) -> None:
        pictures = self._pictures()
        page = template("sweep/report.html").render(report=self, pictures=pictures)
        with staged(folder) as draft:
            draft.mkdir()
            (draft / PAGE).write_text(page, encoding="utf-8")
            (draft / "results.md").write_text(self._markdown(list(pictures)), encoding="utf-8")
            for name, picture in pictures.items():
                (draft / f"{name}.png").write_bytes(picture)
            for name, records in self.records.items():
                if records:
                    write_csv(records, draft / f"{name}.csv")

    def _pictures(self) -> dict[str, bytes]:
        source = self._plan.file.published.source
        pictures = {
            f"success-{threshold:g}mm": plots.success(list(records), source)
            for threshold, records in groupby(self.records["pushing"], itemgetter("threshold_mm"))
        }
        curves = plots.learning_curves(self._plan)
        return pictures | ({"learning-curves": curves} if curves else {})

    def _markdown(self, pictures: Sequence[str]) -> str:
        facts = " ".join(f"{name.capitalize()}: {value}." for name, value in self.facts.items())
        parts = [f"# {markdown_text(self.title)}", *map(markdown_text, [facts, *self.notes])]
        if self.missing:
            parts += ["## Not finished", "\n".join(f"- {markdown_text(m)}" for m in self.missing)]
        for table in self.tables:
            parts += [f"## {markdown_text(table.title)}", markdown_table(table)]
        if pictures:
            parts += ["## Plots", *(f"![{name}]({name}.png)" for name in pictures)]
        return "\n\n".join(parts) + "\n"


def _facts(plan: Plan) -> dict[str, object]:
    file = plan.file
    facts = {
        "recipe": file.recipe,
        "changes": ", ".join(plan.changes) or None,
        "seeds": ", ".join(map(str, file.seeds)),
        "shared dataset's seed": file.dataset_seed,
        "shared generator's seed": file.generator_seed,
        "cores": ", ".join(f"{n} for {stage}" for stage, n in file.cores.items()) or "1 a stage",
    }
    return {name: value for name, value in facts.items() if value is not None}


def _missing(plan: Plan, failures: Sequence[Failure]) -> list[str]:
    """A line for each stage that is not done."""
    reasons = {
        task: f"{task.label} did not run, because {failure.task.label} failed."
        for failure in failures
        for task in failure.blocked
    } | {failure.task: str(failure) for failure in failures}
    unfinished = [stage for stage in plan.stages if not stage.done]
    lines = [reasons[stage] for stage in unfinished if stage in reasons]
    if others := len(unfinished) - len(lines):
        lines.append(f"{others:,} of {len(plan.stages):,} stages have yet to run.")
    return lines
