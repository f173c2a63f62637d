"""A sweep's figures, from those of its stages that are done."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from statistics import fmean
from typing import Any
from zipfile import BadZipFile

from vitacgen_cli.batch.task import Task
from vitacgen_cli.core.errors import RunError
from vitacgen_cli.evaluation.results import Trial, summarise
from vitacgen_cli.evaluation.tracks import load_tracks
from vitacgen_cli.sweep.file import Figures
from vitacgen_cli.sweep.plan import MODEL, TRACKS, Cell, Plan

Record = dict[str, Any]

ALL = "all objects"
IMAGE_SCORES = ("psnr", "ssim", "lpips")
_PUSH_SCORES = ("success_percent", "error_mm", "mean_steps", "mean_return")


def pushing(plan: Plan) -> list[Record]:
    """A record for each threshold, tier, object and row, pooled over the seeds."""
    groups = list(_groups([*plan.pushes, *plan.references], pooled=True))
    return [
        _pushing(plan, threshold, name, cells)
        for threshold in plan.file.evaluate.thresholds_mm
        for name, cells in groups
    ]


def touch(plan: Plan) -> list[Record]:
    """A record for each tier, object and row, averaged over the seeds."""
    records = []
    for name, cells in _groups(plan.touches, pooled=False):
        results = {cell.seed: cell.stage.result() for cell in cells if cell.stage.done}
        means = {
            kind: {key: _mean([r[kind][key] for r in results.values()]) for key in IMAGE_SCORES}
            for kind in ("touch", "mean_image")
        }
        psnrs = {seed: result["touch"]["psnr"] for seed, result in results.items()}
        records.append(
            {"tier": cells[0].tier, "object": name, "row": cells[0].row.label}
            | {"frames": sum(result["frames"] for result in results.values()), **means}
            | {"psnr_by_seed": {str(seed): psnrs.get(seed) for seed in plan.file.seeds}}
            | {"published": _chosen(_published(plan, cells, name), IMAGE_SCORES)}
        )
    return records


def training(plan: Plan) -> list[Record]:
    """A record for each run."""
    records = []
    for run in plan.runs:
        last = run.policy or run.generator
        stages = {"collect": run.dataset, "generator": run.generator, "policy": run.policy}
        records.append(
            {"row": run.row.label, "seed": run.seed}
            | {name: _seconds(stage) for name, stage in stages.items()}
            | {"model": str(last.folder / MODEL) if last and last.done else None}
        )
    return records


def _groups(cells: Sequence[Cell], pooled: bool) -> Iterator[tuple[str, list[Cell]]]:
    """The cells behind each line of the tables, with the object's name, in the tables' order."""
    for tier in dict.fromkeys(cell.tier for cell in cells):
        by_row = defaultdict(list)
        for cell in cells:
            if cell.tier == tier:
                by_row[cell.row.label].append(cell)
        for name in dict.fromkeys(cell.object for cell in cells):
            groups = ([cell for cell in row if cell.object == name] for row in by_row.values())
            yield from ((name, group) for group in groups if group)
        if pooled:
            yield from ((ALL, row) for row in by_row.values() if len({c.object for c in row}) > 1)


def _pushing(plan: Plan, threshold_mm: float, name: str, cells: Sequence[Cell]) -> Record:
    by_seed: dict[int, list[Trial]] = {}
    for seed in plan.file.seeds:
        stages = [cell.stage for cell in cells if cell.seed == seed]
        # A seed counts whole or not at all, so that every object has the same weight.
        whole = all(stage.done for stage in stages)
        by_seed[seed] = [t for stage in stages if whole for t in _trials(stage, threshold_mm)]
    entry = summarise(name, [trial for trials in by_seed.values() for trial in trials])
    rates = {str(seed): _mean([t.success for t in trials]) for seed, trials in by_seed.items()}
    comparable = threshold_mm == plan.file.published.threshold_mm
    published = _published(plan, cells, name) if comparable else None
    return (
        {"threshold_mm": threshold_mm, "tier": cells[0].tier}
        | {"object": name, "row": cells[0].row.label, **entry}
        | {"success_by_seed": rates, "published": _chosen(published, _PUSH_SCORES)}
    )


@cache
def _trials(stage: Task, threshold_mm: float) -> list[Trial]:
    try:
        tracks = load_tracks(stage.folder / TRACKS)
    except (OSError, ValueError, KeyError, EOFError, BadZipFile) as error:
        raise RunError(f"{stage.folder} is damaged ({error}). Delete it to run it again.") from None
    return [track.trial(threshold_mm / 1000) for track in tracks]


def _published(plan: Plan, cells: Sequence[Cell], name: str) -> Figures | None:
    row = cells[0].row
    alone = len({cell.object for cell in plan.pushes + plan.touches if cell.row is row}) == 1
    for figures in plan.file.published.figures:
        if figures.row in (row.label, row.name) and (
            figures.object == name if figures.object else name == ALL or alone
        ):
            return figures
    return None


def _chosen(figures: Figures | None, keys: Sequence[str]) -> Record:
    return {key: getattr(figures, key, None) for key in keys}


def _seconds(stage: Task | None) -> Record:
    values = stage.seconds() if stage and stage.done else (None, None)
    return dict(zip(("seconds", "cpu_seconds"), values, strict=True))


def _mean(values: Sequence[Any]) -> float | None:
    return fmean(values) if values and None not in values else None
