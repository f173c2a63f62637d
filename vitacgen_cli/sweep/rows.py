"""The rows of a sweep's tables: each labelled variant, at each point of the grid."""

import itertools
import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from vitacgen_cli.core.errors import UserError
from vitacgen_cli.core.trees import Tree, flat
from vitacgen_cli.sweep.file import SweepFile

MAX_RUNS = 2000


@dataclass(frozen=True)
class Row:
    label: str
    name: str  # the label without the grid's part
    changes: tuple[str, ...] = ()  # as for `--set`


def rows_of(sweep: SweepFile) -> list[Row]:
    variants = sweep.rows or {"": None}
    runs = len(variants) * len(sweep.seeds) * math.prod(map(len, sweep.grid.values()))
    if runs > MAX_RUNS:
        raise UserError(f"it makes {runs:,} runs, and the limit is {MAX_RUNS:,}.")
    points = [
        dict(zip(sweep.grid, p, strict=True)) for p in itertools.product(*sweep.grid.values())
    ]
    rows = [_row(name, own or {}, point) for name, own in variants.items() for point in points]
    labels = [row.label for row in rows]
    if twice := next((label for label in labels if labels.count(label) > 1), None):
        raise UserError(f"the row '{twice}' occurs twice.")
    return rows


def _dotted(changes: Mapping[str, Any]) -> Tree:
    return flat(json.loads(_as_json(changes)))  # YAML allows keys that are not text


def assignments(changes: Mapping[str, Any]) -> list[str]:
    """As `--set` takes them."""
    return [f"{key}={_as_json(value)}" for key, value in _dotted(changes).items()]


def _row(name: str, own: Mapping[str, Any], point: Mapping[str, Any]) -> Row:
    changes, varied = _dotted(own), _dotted(point)
    if both := sorted(changes.keys() & varied.keys()):
        raise UserError(f"{both[0]} is set by both the grid and the row '{name}'.")
    parts = [name, *(f"{key}={_short(value)}" for key, value in varied.items())]
    label = ", ".join(filter(None, parts)) or "model"
    return Row(label, name or label, tuple(assignments(changes | varied)))


def _short(value: Any) -> str:
    if isinstance(value, list) and value and all(isinstance(item, str) for item in value):
        return "+".join(value)
    return value if isinstance(value, str) else _as_json(value)


def _as_json(value: Any) -> str:
    try:
        return json.dumps(value, ensure_ascii=False)
    except TypeError as error:
        raise UserError(f"put dates and other special values in quotes ({error}).") from None
