"""Finds and reads the sweep files that a command line names."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from vitacgen_cli.batch.task import Task
from vitacgen_cli.commands.recipe import RECIPES, Choices
from vitacgen_cli.commands.sweep_plan import about, make_plan
from vitacgen_cli.commands.sweep_stages import Stages
from vitacgen_cli.core.errors import UserError, suggest
from vitacgen_cli.core.settings import check, read_yaml
from vitacgen_cli.sweep.file import SweepFile, SweepResources
from vitacgen_cli.sweep.plan import Plan


@dataclass(frozen=True)
class Request:
    """What the flags add to the files."""

    choices: Choices
    resources: Path | None
    device: str
    folder: Path  # of the stages

    def plans(self, names: Sequence[str]) -> list[Plan]:
        known: dict[Path, Task] = {}
        plans: dict[str, Plan] = {}
        for name in names:
            path = _sweep_file(name)
            if path.stem in plans:
                raise UserError(f"Two sweeps are called {path.stem}, so their tables would clash.")
            stages = Stages(self.folder, self._read(path), self.device, known)
            with about(name):
                plans[path.stem] = make_plan(path.stem, stages, self.choices.assignments or ())
        return list(plans.values())

    def _read(self, path: Path) -> SweepFile:
        file = check(SweepFile, read_yaml(path), str(path))
        beside = path.parent / file.recipe
        recipe = self.choices.recipe or (str(beside) if beside.is_file() else file.recipe)
        slurm = file.slurm
        if self.resources:
            slurm = check(SweepResources, read_yaml(self.resources), str(self.resources))
        return file.model_copy(update={"recipe": recipe, "slurm": slurm})


def _sweep_file(name: str) -> Path:
    shipped = {file.stem: file for file in sorted((RECIPES / "sweeps").glob("*.yaml"))}
    if name.lower() in shipped:
        return shipped[name.lower()]
    if not Path(name).is_file():
        raise UserError(f"'{name}' is neither a sweep's name nor a file. {suggest(name, shipped)}")
    return Path(name)
