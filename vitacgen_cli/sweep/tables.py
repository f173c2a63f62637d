"""A sweep's figures as tables of text."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

from vitacgen_cli.evaluation.table import HEADINGS, figures, shown
from vitacgen_cli.sweep.figures import IMAGE_SCORES, Record

Line = dict[str, str]  # cells by their headings

_IMAGE_COLUMNS = {
    "psnr": ("PSNR, dB", "{:.2f}"),
    "ssim": ("SSIM", "{:.4f}"),
    "lpips": ("LPIPS", "{:.4f}"),
}
_PUBLISHED_COLUMNS = {
    "success_percent": ("success", "{:.1f}%"),
    "error_mm": ("error, mm", "{:.2f}"),
    "mean_steps": ("steps", "{:.2f}"),
    "mean_return": ("return", "{:.2f}"),
} | _IMAGE_COLUMNS
_BRIEF = {
    *("Success", "95% interval", "Each seed, %"),
    *("PSNR, dB", "Each seed", "Mean image: PSNR, dB"),
    *("Collect", "Generator", "Policy"),
}


@dataclass(frozen=True)
class Table:
    title: str
    headings: list[str]  # the first two are over names, and the others over figures
    groups: list[list[list[str]]]

    def brief(self) -> "Table":
        """With the columns that fit a terminal."""
        kept = [i for i, heading in enumerate(self.headings) if i < 2 or heading in _BRIEF]
        groups = [[[line[i] for i in kept] for line in group] for group in self.groups]
        return Table(self.title, [self.headings[i] for i in kept], groups)


def pushing_tables(records: Sequence[Record], source: str) -> list[Table]:
    def line(record: Record) -> Line:
        rate, interval, *others = zip(HEADINGS[2:], figures(record), strict=True)
        seeds = ("Each seed, %", _each("{:.0f}", record["success_by_seed"].values(), 100))
        episodes = ("Episodes", f"{record['episodes']:,}")
        return (
            _names(record)
            | dict([episodes, rate, interval, seeds, *others])
            | _theirs(record, source)
        )

    return [
        _table(f"Pushing on {tier}, within {threshold:g} mm", group, line, "object")
        for (threshold, tier), group in groupby(records, itemgetter("threshold_mm", "tier"))
    ]


def touch_tables(records: Sequence[Record], source: str) -> list[Table]:
    def line(record: Record) -> Line:
        cells = _names(record) | {"Frames": f"{record['frames']:,}"}
        for kind, prefix in (("touch", ""), ("mean_image", "Mean image: ")):
            for key in IMAGE_SCORES:
                heading, template = _IMAGE_COLUMNS[key]
                cells[prefix + heading] = shown(template, record[kind][key])
                cells.setdefault("Each seed", _each("{:.2f}", record["psnr_by_seed"].values()))
        return cells | _theirs(record, source)

    return [
        _table(f"Generated touch on {tier}", group, line, "object")
        for tier, group in groupby(records, itemgetter("tier"))
    ]


def training_table(records: Sequence[Record]) -> Table:
    def line(record: Record) -> Line:
        times = {
            stage.capitalize(): shown("{:,.0f} ({:,.0f})", *record[stage].values())
            for stage in ("collect", "generator", "policy")
        }
        return {"Row": record["row"], "Seed": str(record["seed"]), **times}

    return _table("Training seconds: on the clock (of the processor)", records, line, "row")


def _table(
    title: str, records: Iterable[Record], line: Callable[[Record], Line], grouped_by: str
) -> Table:
    """Columns with nothing in them are left out."""
    groups = [list(map(line, group)) for _, group in groupby(records, itemgetter(grouped_by))]
    lines = [line for group in groups for line in group]
    kept = [h for i, h in enumerate(lines[0]) if i < 2 or any(line[h] != "-" for line in lines)]
    return Table(title, kept, [[[line[h] for h in kept] for line in group] for group in groups])


def _names(record: Record) -> Line:
    return {"Object": record["object"], "Row": record["row"]}


def _each(template: str, values: Iterable[float | None], scale: float = 1) -> str:
    return ", ".join(shown(template, value and value * scale) for value in values)


def _theirs(record: Record, source: str) -> Line:
    return {
        f"{source}: {_PUBLISHED_COLUMNS[key][0]}": shown(_PUBLISHED_COLUMNS[key][1], value)
        for key, value in record["published"].items()
    }
