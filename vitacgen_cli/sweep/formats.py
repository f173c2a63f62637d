"""Tables as Markdown, as CSV and for the terminal. In each of them a name stays text."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import rich.table
from rich import box
from rich.text import Text

from vitacgen_cli.core.trees import flat
from vitacgen_cli.sweep.figures import Record
from vitacgen_cli.sweep.tables import Table

_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$#]|:(?=\S)|(?<=www)\.|^[-+](?=[ -])")


def markdown_text(text: str) -> str:
    """On one line, with nothing in it that starts a link, a tag, a cell or a style."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def markdown_table(table: Table) -> str:
    rule = ["---" if index < 2 else "--:" for index in range(len(table.headings))]
    texts = [table.headings, *(line for group in table.groups for line in group)]
    head, *body = ([markdown_text(cell) for cell in line] for line in texts)
    return "\n".join(f"| {' | '.join(line)} |" for line in (head, rule, *body))


def terminal_table(table: Table) -> rich.table.Table:
    drawn = rich.table.Table(title=Text(table.title), box=box.SIMPLE_HEAD)
    for index, heading in enumerate(table.headings):
        drawn.add_column(Text(heading), justify="left" if index < 2 else "right")
    for group in table.groups:
        for line in group:
            drawn.add_row(*map(Text, line))
        drawn.add_section()
    return drawn


def write_csv(records: Sequence[Record], file: Path) -> None:
    """Unrounded, with a column for each leaf of the records."""
    lines = [flat({key: _spread(key, value) for key, value in r.items()}) for r in records]
    # Excel needs the byte-order mark to read accents.
    with file.open("w", encoding="utf-8-sig", newline="") as stream:
        writer = csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(lines[0])
        writer.writerows(map(_no_formula, line.values()) for line in lines)


def _spread(key: str, value: Any) -> Any:
    if key == "success_ci95":
        return dict(zip(("low", "high"), value or (None, None), strict=True))
    return value


def _no_formula(value: Any) -> Any:
    """A spreadsheet reads what follows an apostrophe as text."""
    formula = isinstance(value, str) and re.match(r"\s*[=+\-@]|[\t\r]", value)
    return f"'{value}" if formula else value
