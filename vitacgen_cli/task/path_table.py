"""The x, y points of a CSV file, as spreadsheets save it and people type it."""

import csv
import io
import math
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.core.errors import UserError
from vitacgen_cli.core.inputs import read_limited

MAX_BYTES = 100_000

_DELIMITERS = ";\t, "
_PER_METRE = {"m": 1, "cm": 100, "mm": 1000}
_TOTALS = {"total", "sum"}
# A spreadsheet's errors, such as #N/A, start like comments but have no space.
_COMMENT = re.compile(r"^\s*#(\s+|$)")


@dataclass(frozen=True)
class _Row:
    line: int  # where it starts, from 1
    cells: list[str]  # in lower case, and without empty ones at the end
    comment: bool

    @property
    def numbers(self) -> int:
        return sum(math.isfinite(_number(cell)) for cell in self.cells)

    def naming(self, axis: str) -> list[int]:
        """The columns with a heading such as `x`, `x (mm)` or `tool_x`."""
        return [index for index, cell in enumerate(self.cells) if axis in _words(cell)]


@dataclass(frozen=True)
class _Table:
    """The file as it reads with one delimiter."""

    header: _Row | None
    columns: list[int]  # of x and y, if there is a header
    units: list[float]  # how many of each make a metre
    body: list[_Row]

    def point(self, row: _Row) -> list[float] | None:
        cells = [cell for cell in row.cells if cell]
        if self.header:
            # Numbers with no heading are what decimal commas between commas look like.
            stray = any(math.isfinite(_number(c)) for c in row.cells[len(self.header.cells) :])
            if stray or len(row.cells) <= max(self.columns) or _TOTALS & set(cells):
                return None
            cells = [row.cells[index] for index in self.columns]
        values = [_number(cell) for cell in cells]
        return values if len(values) == 2 and all(map(math.isfinite, values)) else None

    @property
    def merit(self) -> tuple[int, bool, int]:
        points = sum(self.point(row) is not None for row in self.body)
        return points, self.header is not None, sum(row.numbers for row in self.body)


def read_points(file: Path) -> Array:
    """N x 2, in metres. The delimiter is the one with which most rows are points."""
    try:
        text = read_limited(file, MAX_BYTES).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{file} is not UTF-8 text. Save it as 'CSV UTF-8'.") from None
    lines = io.StringIO(text, newline=None).read().split("\n")
    table = max((_table(_rows(lines, mark)) for mark in _DELIMITERS), key=lambda t: t.merit)
    if table.header and any(len(table.header.naming(axis)) > 1 for axis in "xy"):
        raise UserError(f"{file}, line {table.header.line}: several columns are named x or y.")
    for row in table.body:
        if table.point(row) is None:
            raise UserError(
                f"{file}, line {row.line}: expected two numbers, a point's x and y, but found "
                f"{lines[row.line - 1][:100]!r}."
            )
    if not table.body:
        raise UserError(f"{file} holds no x, y points.")
    return np.array([table.point(row) for row in table.body]) / table.units


def _rows(lines: list[str], delimiter: str) -> list[_Row]:
    # The last, empty line shows whether a quote was left open, and swallowed all that followed.
    stripped = [*(_COMMENT.sub("", line) for line in lines), ""]
    reader = csv.reader(stripped, delimiter=delimiter, skipinitialspace=True)
    rows, start = [], 0
    for cells in reader:
        cells = [cell.strip().lower() for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            unclosed = reader.line_num == len(stripped)
            comment = bool(_COMMENT.match(lines[start])) and not unclosed
            rows.append(_Row(start + 1, ['"'] if unclosed else cells, comment))
        start = reader.line_num
    return rows


def _table(rows: list[_Row]) -> _Table:
    first = next((row for row in rows if row.numbers >= 2 and not row.comment), None)
    above = rows[: rows.index(first)] if first else rows
    header = next((row for row in reversed(above) if _is_header(row, first)), None)
    body = [row for row in rows if not row.comment and row.line > (header.line if header else 0)]
    if not header:
        titles = (not row.numbers and re.search(r"[^\W\d]{2}", "".join(row.cells)) for row in body)
        start = next((index for index, title in enumerate(titles) if not title), len(body))
        return _Table(None, [], [1, 1], body[start:])
    columns = [header.naming(axis)[0] for axis in "xy"]
    units = [_unit(header, column) or 1 for column in columns]
    if body and not body[0].numbers and all(below := [_unit(body[0], c) for c in columns]):
        units, body = below, body[1:]
    return _Table(header, columns, units, body)


def _is_header(row: _Row, first: _Row | None) -> bool:
    # NumPy's `savetxt` writes its header as a comment, but a comment may also be prose.
    if row.comment and first and len(row.cells) != len(first.cells):
        return False
    x, y = row.naming("x"), row.naming("y")
    return bool(x and y) and not set(x) & set(y)


def _unit(row: _Row, column: int) -> float:
    """How many of the unit that a cell names make a metre, or 0 if it names none."""
    words = _words(row.cells[column]) if column < len(row.cells) else []
    return next((_PER_METRE[word] for word in words if word in _PER_METRE), 0)


def _words(cell: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", cell)


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return math.nan
