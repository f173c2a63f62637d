"""Flags that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from vitacgen_cli.core.errors import UserError


class Device(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"


def _checked_threshold(threshold_mm: float) -> float:
    if not 0 < threshold_mm <= 1000:
        raise UserError(f"--threshold-mm must be above 0 and at most 1000, not {threshold_mm}.")
    return threshold_mm


RecipeOption = Annotated[
    str | None,
    Option(
        "--recipe",
        metavar="NAME|FILE",
        help="fast, demo, smoke, paper, untaught, study, pretrained, adapt, or a YAML file.",
    ),
]
SetOption = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY.PATH=VALUE", help="Change one recipe setting. Repeatable."),
]
SeedOption = Annotated[int, Option("--seed", min=0, max=2**32 - 1, help="Fixes every random draw.")]
DeviceOption = Annotated[Device, Option("--device", help="Where the networks run.")]
WorkersOption = Annotated[
    int | None, Option("--workers", min=1, help="Processes to use. Default: one for each core.")
]
OverwriteOption = Annotated[bool, Option("--overwrite", help="Replace existing output.")]
ResumeOption = Annotated[
    bool, Option("--resume", help="Go on from where the same command was interrupted.")
]
JsonOption = Annotated[bool, Option("--json", help="Print the result as one JSON document.")]
PathOption = Annotated[
    str | None,
    Option("--path", metavar="NAME|CSV", help="simplex, straight, sine, or x, y points in metres."),
]
ObjectsOption = Annotated[
    list[str] | None,
    Option(
        "--object",
        metavar="NAME|MESH",
        help="tea-box, meat-can, mug, shapes, a mesh file or its folder. Repeatable.",
    ),
]
TierOption = Annotated[
    str | None,
    Option("--tier", metavar="standard|hard|wide", help="How much varies between episodes."),
]
DataOption = Annotated[
    list[Path] | None,
    Option("--data", metavar="FILE", help="A dataset. Repeatable. Default: data/*.h5."),
]
ModelFolderOption = Annotated[Path, Option("--out", metavar="DIR", help="The model's folder.")]
InitOption = Annotated[
    str | None, Option("--init", metavar="DIR|pretrained", help="Start from this model's weights.")
]
ThresholdOption = Annotated[
    float,
    Option("--threshold-mm", callback=_checked_threshold, help="How near a waypoint counts."),
]
