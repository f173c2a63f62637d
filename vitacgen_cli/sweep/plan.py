"""A checked sweep: which stage gives which figure."""

from dataclasses import dataclass, field

from vitacgen_cli.batch.schedule import with_needs
from vitacgen_cli.batch.task import Task
from vitacgen_cli.sweep.file import SweepFile
from vitacgen_cli.sweep.rows import Row

DATASET, MODEL, TRACKS = "data.h5", "model", "tracks.npz"  # in their stages' folders


@dataclass(frozen=True)
class Run:
    row: Row
    seed: int
    dataset: Task
    generator: Task | None
    policy: Task | None


@dataclass(frozen=True)
class Cell:
    row: Row
    object: str
    tier: str
    seed: int
    stage: Task


@dataclass(frozen=True)
class Plan:
    name: str
    file: SweepFile
    changes: list[str]  # to the recipe in every row, as for `--set`
    runs: list[Run] = field(default_factory=list)
    pushes: list[Cell] = field(default_factory=list)
    references: list[Cell] = field(default_factory=list)  # the fixed controllers' pushes
    touches: list[Cell] = field(default_factory=list)

    @property
    def stages(self) -> list[Task]:
        """Seed by seed, so that a sweep that is cut short has something in every row."""
        cells = [*self.references, *self.pushes, *self.touches]
        return with_needs(
            c.stage for c in sorted(cells, key=lambda c: self.file.seeds.index(c.seed))
        )
