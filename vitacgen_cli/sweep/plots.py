"""A sweep's plots, as PNG."""

from collections.abc import Sequence
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from vitacgen_cli.evaluation.plots import png
from vitacgen_cli.learning.card import read_curves
from vitacgen_cli.sweep.figures import Record
from vitacgen_cli.sweep.plan import MODEL, Plan

_STYLE: dict[Any, Any] = {"text.parse_math": False, "font.size": 9}  # a $ starts no formula
_LONGEST_LABEL = 60
_OURS: dict[Any, Any] = {"color": "tab:blue", "marker": "o", "markersize": 5}
_SEEDS: dict[Any, Any] = {"color": "0.25", "marker": "|", "linestyle": "", "markersize": 5}
_THEIRS: dict[Any, Any] = {"color": "tab:orange", "marker": "D", "linestyle": "", "markersize": 4}
_CURVES = (
    ("generator", "update", "valid_psnr", "Generated touch, validation PSNR (dB)"),
    ("policy", "steps", "success_rate", "Success while exploring"),
)


def success(records: Sequence[Record], source: str) -> bytes:
    """A panel for each tier and object, of one threshold's records."""
    tiers, objects, rows = (
        list(dict.fromkeys(record[key] for record in records)) for key in ("tier", "object", "row")
    )
    labels = list(map(_short, rows))
    width = max(6, 0.075 * max(map(len, labels)) + 2.4 * len(objects))
    height = min(200, 0.6 + len(tiers) * (0.55 + 0.26 * len(rows)))
    with matplotlib.rc_context(_STYLE):
        figure = Figure((min(200, width), height), layout="constrained")
        panels = figure.subplots(len(tiers), len(objects), sharex=True, sharey=True, squeeze=False)
        for record in records:
            axes = panels[tiers.index(record["tier"]), objects.index(record["object"])]
            axes.set_title(f"{_short(record['object'])}, {record['tier']}")
            axes.grid(True, alpha=0.3)
            _mark(axes, rows.index(record["row"]), record)
        panels[0, 0].set_yticks(range(len(rows)), labels)
        panels[0, 0].set(xlim=(-4, 104), ylim=(len(rows) - 0.4, -0.6))
        for axes in panels[-1]:
            axes.set_xlabel(f"success within {records[0]['threshold_mm']:g} mm, %")
        keys = {"pooled, with its 95% interval": _OURS, "each seed": _SEEDS}
        if any(record["published"]["success_percent"] is not None for record in records):
            keys[_short(source)] = _THEIRS
        handles = [Line2D([], [], **style) for style in keys.values()]
        figure.legend(handles, keys, loc="outside upper center", ncols=3, frameon=False)
        return png(figure)


def _mark(axes: Axes, place: int, record: Record) -> None:
    if record["episodes"]:
        interval = [100 * end for end in record["success_ci95"]]
        axes.plot(interval, [place, place], color=_OURS["color"])
        axes.plot(100 * record["success_rate"], place, **_OURS)
        rates = [100 * rate for rate in record["success_by_seed"].values() if rate is not None]
        axes.plot(rates, [place + 0.28] * len(rates), **_SEEDS)
    if (published := record["published"]["success_percent"]) is not None:
        axes.plot(published, place - 0.28, **_THEIRS)


def learning_curves(plan: Plan) -> bytes | None:
    """A colour for each row, and a line for each seed. What rows share is drawn for the first."""
    labels = list(dict.fromkeys(run.row.label for run in plan.runs))
    panels = [(panel, lines) for panel in _CURVES if (lines := _curves(plan, *panel[:3]))]
    if not panels:
        return None
    with matplotlib.rc_context(_STYLE):
        figure = Figure((11.4, min(200, 3.2 + 0.1 * len(labels))), layout="constrained")
        handles = {}
        for index, ((_, x, _, title), lines) in enumerate(panels, 1):
            axes = figure.add_subplot(1, len(panels), index, title=title, xlabel=x)
            axes.grid(alpha=0.3)
            for label, points in lines:
                number = labels.index(label)
                style = f"C{number % 10}." + ("-", "--", ":", "-.")[number // 10 % 4]
                (handles[label],) = axes.plot(
                    *zip(*points, strict=True), style, markersize=2, linewidth=1
                )
        drawn = sorted(handles, key=labels.index)
        figure.legend(
            [handles[label] for label in drawn],
            map(_short, drawn),
            loc="outside lower center",
            ncols=3,
            frameon=False,
        )
        return png(figure)


def _curves(plan: Plan, kind: str, x: str, y: str) -> list[tuple[str, list[tuple[float, float]]]]:
    lines = {}
    for run in plan.runs:
        stage = getattr(run, kind)
        if stage and stage.done and stage not in lines:
            log = read_curves(stage.folder / MODEL).get(kind, [])
            lines[stage] = run.row.label, [(e[x], e[y]) for e in log if x in e and y in e]
    return [line for line in lines.values() if line[1]]


def _short(name: str) -> str:
    name = " ".join(name.split())
    return name if len(name) <= _LONGEST_LABEL else f"{name[:28]}…{name[-31:]}"
