"""Settings that both networks use."""

from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from vitacgen_cli.core.settings import Settings

# Each layer is [channels, kernel, stride].
Convolutions = Annotated[
    tuple[tuple[PositiveInt, PositiveInt, PositiveInt], ...], Field(min_length=1)
]
Norm = Literal["batch", "instance", "none"]


class DrillSettings(Settings):
    batch: int = Field(52, ge=0)  # in each update; 0 for none
    scenes: PositiveInt = 3  # newly simulated for each update
    poses: PositiveInt = 9  # in each scene, which takes as long to build as a dozen pictures do


class TrainingSettings(Settings):
    init: str | None = None  # a model to start from: a folder or `pretrained`
    checkpoint_seconds: float = Field(45.0, ge=0)  # between saves of what `--resume` needs


class OptimiserSettings(Settings):
    kind: Literal["muon", "adam"] = "muon"
    rate: float = Field(4e-3, gt=0)
    weight_decay: float = Field(0.05, ge=0)
    anneal: bool = True  # a short warm-up, then a straight fall to zero
