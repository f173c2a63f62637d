"""VT-Gen's size and training."""

from pydantic import Field, PositiveInt

from vitacgen_cli.core.settings import Settings
from vitacgen_cli.learning.settings import (
    Convolutions,
    DrillSettings,
    Norm,
    OptimiserSettings,
    TrainingSettings,
)


class GeneratorNetwork(Settings):
    coarse: Convolutions = ((32, 4, 4), (32, 3, 1), (64, 3, 2), (64, 3, 1), (64, 3, 2))
    heads: PositiveInt = 2
    attention_skip: bool = True  # add the attention's output to its input
    locates: bool = True  # tell it the camera's direction, and have it estimate the pose too
    refine: Convolutions = ((64, 3, 1),)
    residual_blocks: int = Field(1, ge=0)
    decoder: tuple[PositiveInt, ...] = (32, 16)  # each layer doubles the side
    output_kernel: PositiveInt = 3
    norm: Norm = "batch"


class GeneratorSettings(TrainingSettings):
    network: GeneratorNetwork = GeneratorNetwork()
    optimiser: OptimiserSettings = OptimiserSettings()
    drills: DrillSettings = DrillSettings(batch=72, scenes=4, poses=10)
    epochs: float = Field(30, gt=0)
    max_updates: PositiveInt | None = 2000  # ends training sooner than `epochs` would
    batch_size: int = Field(8, ge=2)  # from the dataset
    validation_frames: PositiveInt = 2048  # spread evenly over the split
    pixel_weight: float = Field(1.0, ge=0)
    locate_weight: float = Field(0.2, ge=0)  # on estimating the object's pose in drills
    perceptual_weight: float = Field(0.0, ge=0)  # above 0, VGG16's weights are downloaded
