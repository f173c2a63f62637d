"""What `train-gen` and `train-policy` do alike: find the inputs, settle the recipe, save."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vitacgen_cli.commands.agents import model_folder, recipe_of
from vitacgen_cli.commands.recipe import WORLD, Choices, Recipe
from vitacgen_cli.core.errors import UserError
from vitacgen_cli.core.files import refuse_existing, sha256, unused
from vitacgen_cli.core.processes import core_count, simulating_cores
from vitacgen_cli.core.settings import check
from vitacgen_cli.core.trees import Tree, merge, require_same
from vitacgen_cli.dataset.reader import Dataset
from vitacgen_cli.learning.card import Card, Kind, read_card
from vitacgen_cli.observation.camera_range import CameraRange

if TYPE_CHECKING:
    from torch import nn

    from vitacgen_cli.learning.drill_pool import DrillPool, Prepare
    from vitacgen_cli.learning.log import TrainingLog


@dataclass(frozen=True)
class TrainingRun:
    kind: Kind
    datasets: list[Dataset]
    recipe: Recipe
    out: Path
    seed: int
    started_from: str | None

    @classmethod
    def prepare(
        cls,
        kind: Kind,
        files: list[Path] | None,
        choices: Choices,
        out: Path,
        seed: int,
        overwrite: bool,
        inherited: Tree | None = None,
    ) -> "TrainingRun":
        """The datasets give the world, and `inherited`, if given, how to learn from it."""
        if out.exists() and not out.is_dir():
            raise UserError(f"{out} is a file. --out takes a folder.")
        refuse_existing(out / kind, overwrite)
        files = files or sorted(Path("data").glob("*.h5"))
        if not files:
            raise UserError("There is no data/*.h5. Run `vitacgen collect`, or pass --data FILE.")
        datasets = [Dataset(file) for file in dict.fromkeys(files)]
        first = datasets[0]
        stored = [check(Recipe, d.recipe, f"The recipe in {d.path}") for d in datasets]
        objects = [name for recipe in stored for name in recipe.sim.objects]
        common = {key: value for key, value in (inherited or {}).items() if key not in WORLD}
        common |= {"sim": {"objects": objects}, "collect": first.recipe["collect"]}
        recipes = [choices.resolve(merge(recipe.tree, common)) for recipe in stored]
        for dataset, old, new in zip(datasets, stored, recipes, strict=True):
            dataset.episodes("train")
            require_same(old.shown, new.shown, (dataset.path, "this run"))
            require_same(recipes[0].tree, new.tree, (first.path, dataset.path))
        recipe, started_from = recipes[0], None
        if init := getattr(recipe, kind).init:
            card = read_card(model_folder(init), kind)
            require_same(recipe.shown, recipe_of(card).shown, ("the data", init))
            network: Tree = {kind: {"network": card.recipe[kind]["network"]}}
            recipe, started_from = check(Recipe, merge(recipe.tree, network), init), card.weights
        return cls(kind, datasets, recipe, out, seed, started_from)

    @contextmanager
    def drills(self, prepare: "Prepare") -> Iterator["DrillPool | None"]:
        from vitacgen_cli.learning.drill_pool import DrillPool
        from vitacgen_cli.sim.drills import drill_batches

        settings = getattr(self.recipe, self.kind).drills
        if not settings.batch:
            yield None
            return
        recipe = self.recipe.anchored()
        source = partial(drill_batches, recipe.sim, recipe.mesh, recipe.observation)
        with closing(DrillPool(source, settings, prepare, simulating_cores(), self.seed)) as pool:
            yield pool

    def begin(self, network: "nn.Module") -> "TrainingLog":
        import torch

        from vitacgen_cli.learning.device import tune_for_training
        from vitacgen_cli.learning.log import TrainingLog
        from vitacgen_cli.learning.weights import load_weights

        tune_for_training()
        if self.kind == "policy" or self.recipe.generator.drills.batch:
            torch.set_num_threads(max(1, core_count() - simulating_cores()))
        if init := getattr(self.recipe, self.kind).init:
            load_weights(network, model_folder(init), self.kind)
        return TrainingLog(unused(self.out / "logs" / self.kind))

    def save(
        self, network: "nn.Module", log: "TrainingLog", started: float, generator: str | None = None
    ) -> dict[str, Any]:
        """Write the model, and return the command's result."""
        from vitacgen_cli.learning.weights import save_model
        from vitacgen_cli.sim.simulator import central_camera
        from vitacgen_cli.sim.tiers import TIERS

        cameras = TIERS[self.recipe.sim.tier].extreme_cameras(central_camera(self.recipe.sim))
        card = Card(
            kind=self.kind,
            recipe=self.recipe.tree,
            seed=self.seed,
            camera_range=CameraRange.around(cameras),
            datasets={str(dataset.path): sha256(dataset.path) for dataset in self.datasets},
            generator=generator,
            started_from=self.started_from,
        )
        card = save_model(network, card, log.file, self.out)
        seconds = time.monotonic() - started
        return {
            "path": str(self.out / self.kind),
            "parameters": card.parameters,
            "seconds": seconds,
        }


def summary(document: dict[str, Any]) -> str:
    return "Wrote {path}: {parameters:,} parameters, in {seconds:.0f} s.".format_map(document)
