"""Results as rows of text, for the terminal and for the report."""

from collections.abc import Mapping, Sequence
from typing import Any

from rich import box
from rich.table import Table
from rich.text import Text

Results = Mapping[str, Sequence[Mapping[str, Any]]]  # controller's name to an entry for each object

HEADINGS = ("Object", "Controller", "Success", "95% interval", "Error, mm", "Steps", "Return")


def rows(results: Results) -> list[list[tuple[str, ...]]]:
    """For each object, a row for each controller."""
    return [
        [(e["object"], name, *figures(e)) for name, e in zip(results, entries, strict=True)]
        for entries in zip(*results.values(), strict=True)
    ]


def terminal_table(results: Results, title: str) -> Table:
    table = Table(title=Text(title), box=box.SIMPLE_HEAD)
    for index, heading in enumerate(HEADINGS):
        table.add_column(heading, justify="right" if index > 1 else "left")
    for group in rows(results):
        for row in group:
            table.add_row(*map(Text, row), style="bold" if row is group[0] else None)
        table.add_section()
    return table


def shown(template: str, *values: float | None) -> str:
    return "-" if None in values else template.format(*values)


def figures(entry: Mapping[str, Any]) -> tuple[str, ...]:
    """The cells under the headings from Success on."""
    return (
        shown("{:.1%}", entry["success_rate"]),
        shown("{:.1%} to {:.1%}", *(entry["success_ci95"] or [None])),
        shown("{:.1f}", entry["final_error_mm"]["mean"]),
        shown("{:.0f} ± {:.0f}", entry["steps"]["mean"], entry["steps"]["std"]),
        shown("{:.1f} ± {:.1f}", entry["return"]["mean"], entry["return"]["std"]),
    )
