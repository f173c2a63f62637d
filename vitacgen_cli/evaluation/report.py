"""One self-contained HTML page for an evaluation or a run on the arm."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from jinja2 import Environment, PackageLoader, Template

from vitacgen_cli.core.files import staged
from vitacgen_cli.evaluation import plots, table
from vitacgen_cli.evaluation.results import Trial


def template(name: str) -> Template:
    """A page's template, by its path in the package. Whatever is put into it stays text."""
    pages = Environment(loader=PackageLoader("vitacgen_cli", "."), autoescape=True)
    pages.filters["base64"] = lambda data: base64.b64encode(data).decode()
    return pages.get_template(name)


@dataclass(frozen=True)
class Report:
    title: str
    facts: Mapping[str, object]  # how the figures were made
    results: table.Results
    trials: Mapping[str, Sequence[Trial]]  # by object, of the first controller in `results`
    threshold: float
    films: Mapping[str, bytes] = field(default_factory=dict)  # by object
    curves: Mapping[str, plots.Curves] = field(default_factory=dict)

    def write(self, file: Path) -> None:
        page = template("evaluation/report.html").render(
            report=self,
            headings=table.HEADINGS,
            groups=table.rows(self.results),
            curves=plots.learning_curves(self.curves),
            paths={
                name: plots.pushed_paths(trials, self.threshold)
                for name, trials in self.trials.items()
                if trials
            },
        )
        with staged(file) as draft:
            draft.write_text(page, encoding="utf-8")
