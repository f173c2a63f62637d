"""What a sweep file holds."""

from collections.abc import Hashable
from typing import Annotated, Any, Literal, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveInt,
    field_validator,
    model_validator,
)

from vitacgen_cli.batch.resources import Resources
from vitacgen_cli.core.settings import Settings

Stage = Literal["collect", "train-gen", "train-policy", "evaluate", "evaluate-data"]
HELD_OUT_SEEDS = 2**31  # from here up, seeds make the datasets on which generators are scored
Seed = Annotated[int, Field(ge=0, lt=HELD_OUT_SEEDS, strict=True)]
Changes = dict[str, Any]  # to a recipe, by dotted or nested keys
Item = TypeVar("Item")


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _distinct(values: tuple[Hashable, ...]) -> tuple[Hashable, ...]:
    if not values:
        raise ValueError("list at least one.")
    if len(set(values)) < len(values):
        raise ValueError("a value is listed twice.")
    return values


def _millimetres(threshold: float) -> float:
    if not 1 <= threshold <= 1000:
        raise ValueError(f"thresholds are in millimetres, from 1 to 1000, not {threshold:g}.")
    return threshold


Several = Annotated[tuple[Item, ...], BeforeValidator(_listed), AfterValidator(_distinct)]
Threshold = Annotated[float, AfterValidator(_millimetres)]


class Section(Settings):
    model_config = ConfigDict(coerce_numbers_to_str=True)  # a row may be called 0.1

    @model_validator(mode="before")
    @classmethod
    def _empty_is_default(cls, values: Any) -> Any:
        """A key with nothing after it, as when its lines are commented out."""
        if isinstance(values, dict):
            return {k: v for k, v in values.items() if v is not None or k not in cls.model_fields}
        return values


class TouchScoring(Section):
    episodes: int = Field(100, ge=3)  # recorded for each object, tier and seed
    lpips: Literal["vgg", "alex", "off"] = "off"


class Scoring(Section):
    objects: Several[str] | None = None  # default: those that each row was trained on
    tiers: Several[Literal["standard", "hard", "wide"]] = ("standard",)
    thresholds_mm: Several[Threshold] = (25.0,)
    episodes: PositiveInt | None = None  # for each object, tier and seed; default: the recipe's
    pushing: bool = True
    touch: TouchScoring | None = None

    @model_validator(mode="after")
    def _scores_something(self) -> "Scoring":
        if not (self.pushing or self.touch):
            raise ValueError("with pushing off and no touch, there is nothing to score.")
        return self


class Figures(Section):
    row: str
    object: str | None = None  # default: all of them together
    success_percent: float | None = Field(None, ge=0, le=100)
    error_mm: float | None = None
    mean_steps: float | None = None
    mean_return: float | None = None
    psnr: float | None = None
    ssim: float | None = None
    lpips: float | None = None


class Published(Section):
    source: str = "Published"
    threshold_mm: Threshold = 25.0
    figures: tuple[Figures, ...] = ()


class SweepResources(Resources):
    stages: dict[Stage, Resources] = Field(default_factory=dict)  # what differs for each

    def of(self, stage: Stage) -> Resources:
        common = self.model_dump(exclude={"stages"})
        own = self.stages.get(stage, Resources()).model_dump(exclude_unset=True)
        return Resources(**common | own | {"options": self.options | own.get("options", {})})


class SweepFile(Section):
    title: str | None = None
    note: str | None = None
    recipe: str = "fast"
    set: Changes = Field(default_factory=dict)
    rows: dict[str, Changes | None] = Field(default_factory=dict)
    grid: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field(default_factory=dict)
    seeds: Annotated[tuple[Seed, ...], AfterValidator(_distinct)] = (0,)
    dataset_seed: Seed | None = None  # one dataset for all the seeds
    generator_seed: Seed | None = None  # one generator, and so one dataset, for all the seeds
    expert: str = "scripted"
    evaluate: Scoring = Scoring()
    published: Published = Published()
    cores: dict[Stage, PositiveInt] = Field(default_factory=dict)
    slurm: SweepResources = SweepResources()

    @field_validator("seeds", mode="before")
    @classmethod
    def _not_a_count(cls, seeds: Any) -> Any:
        if not isinstance(seeds, list | tuple):
            raise ValueError("list the seeds themselves, as in [0, 1, 2].")
        return seeds

    @field_validator("cores", mode="before")
    @classmethod
    def _same_for_all(cls, cores: Any) -> Any:
        return cores if isinstance(cores, dict) else dict.fromkeys(get_args(Stage), cores)

    def seeds_of(self, seed: int) -> tuple[int, int]:
        """A run's dataset seed and generator seed."""
        generator = seed if self.generator_seed is None else self.generator_seed
        return generator if self.dataset_seed is None else self.dataset_seed, generator
