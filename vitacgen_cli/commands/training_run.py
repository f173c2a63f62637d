"""What `train-gen` and `train-policy` do alike: find the inputs, settle the recipe, save."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vitacgen_cli.commands.agents import model_folder, recipe_of
from vitacgen_cli.commands.recipe import WORLD, Choices, Recipe
from vitacgen_cli.core.errors import UserError
from vitacgen_cli.core.files import unused
from vitacgen_cli.core.processes import core_count, simulating_cores
from vitacgen_cli.core.room import require_room
from vitacgen_cli.core.seeds import stream
from vitacgen_cli.core.settings import check
from vitacgen_cli.core.trees import Tree, merge, require_same
from vitacgen_cli.core.unfinished import check_output, unfinished
from vitacgen_cli.dataset.reader import Dataset
from vitacgen_cli.learning.card import Card, Kind, read_card
from vitacgen_cli.observation.camera_range import CameraRange

if TYPE_CHECKING:
    import torch
    from torch import nn

    from vitacgen_cli.commands.training_needs import Needs
    from vitacgen_cli.learning.drill_pool import DrillPool, Prepare
    from vitacgen_cli.learning.loop import TrainingLoop


@dataclass(frozen=True)
class TrainingRun:
    kind: Kind
    datasets: list[Dataset]
    recipe: Recipe
    out: Path
    seed: int
    resume: bool
    overwrite: bool
    started_from: str | None
    generator: Card | None = None  # the one that a policy uses

    @classmethod
    def prepare(
        cls,
        kind: Kind,
        files: list[Path] | None,
        choices: Choices,
        out: Path,
        seed: int,
        resume: bool,
        overwrite: bool,
    ) -> "TrainingRun":
        """The datasets give the world, and a generator in `out` how a policy learns from it."""
        if out.exists() and not out.is_dir():
            raise UserError(f"{out} is a file. --out takes a folder.")
        check_output(out / kind, resume, overwrite)
        has_generator = kind == "policy" and (out / "generator").exists()
        beside = read_card(out, "generator") if has_generator else None
        inherited = beside.recipe if beside else {}
        files = files or sorted(Path("data").glob("*.h5"))
        if not files:
            raise UserError("There is no data/*.h5. Run `vitacgen collect`, or pass --data FILE.")
        datasets = [Dataset(file) for file in dict.fromkeys(files)]
        first = datasets[0]
        stored = [check(Recipe, d.recipe, f"The recipe in {d.path}") for d in datasets]
        objects = [name for recipe in stored for name in recipe.sim.objects]
        common = {key: value for key, value in inherited.items() if key not in WORLD}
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
        run = cls(kind, datasets, recipe, out, seed, resume, overwrite, started_from)
        if kind == "policy" and recipe.policy.touch == "generated":
            card = beside or read_card(out, "generator")  # which says how to train one
            require_same(recipe.shown, recipe_of(card).shown, ("the data", out / "generator"))
            run = replace(run, generator=card)
        return replace(run, recipe=recipe.anchored()) if run._simulates else run

    @contextmanager
    def training(
        self, network: "nn.Module", needs: "Needs", device: "torch.device", prepare: "Prepare"
    ) -> Iterator[tuple["TrainingLoop", "DrillPool | None"]]:
        """Get a network ready to be trained in the block, and save it afterwards."""
        import torch

        from vitacgen_cli.learning.device import tune_for_training
        from vitacgen_cli.learning.loop import BOARD, TrainingLoop
        from vitacgen_cli.learning.weights import load_weights, save_model

        settings, card = getattr(self.recipe, self.kind), self._card()
        if settings.init:
            load_weights(network, model_folder(settings.init), self.kind)
        network.to(device)
        tune_for_training()
        if self._simulates:
            torch.set_num_threads(max(1, core_count() - simulating_cores()))

        def keep(model: Path) -> None:
            save_model(network, card, loop.log.text, model)

        with unfinished(
            self.out / self.kind, self._identity(card), self.resume, self.overwrite
        ) as folder:
            disk = max(needs.disk - sum(f.stat().st_size for f in folder.iterdir()), 0)
            require_room(f"Training the {self.kind}", needs.memory(device), disk, folder)
            loop = TrainingLoop(folder, self.seed, settings.checkpoint_seconds, keep)
            with self._drills(prepare, device) as drills:
                yield loop, drills
            keep(self.out)
            (folder / BOARD).rename(_beside(self.out / "logs" / self.kind))

    def result(self, network: "nn.Module", started: float) -> dict[str, Any]:
        from vitacgen_cli.learning.layers import parameter_count

        counts = {"parameters": parameter_count(network), "seconds": time.monotonic() - started}
        return {"path": str(self.out / self.kind), **counts}

    @property
    def _simulates(self) -> bool:
        return self.kind == "policy" or self.recipe.generator.drills.batch > 0

    @contextmanager
    def _drills(self, prepare: "Prepare", device: "torch.device") -> Iterator["DrillPool | None"]:
        from vitacgen_cli.learning.drill_pool import DrillPool
        from vitacgen_cli.sim.drills import serve_drills

        recipe, settings = self.recipe, getattr(self.recipe, self.kind).drills
        if not settings.batch:
            yield None
            return
        source = partial(serve_drills, recipe.sim, recipe.mesh, recipe.observation)
        seed = int(stream(self.seed, f"{self.kind} drills").integers(2**63))
        pool = DrillPool(source, settings, prepare, simulating_cores(), seed, device)
        with closing(pool):
            yield pool

    def _card(self) -> Card:
        from vitacgen_cli.sim.simulator import central_camera
        from vitacgen_cli.sim.tiers import TIERS

        cameras = TIERS[self.recipe.sim.tier].extreme_cameras(central_camera(self.recipe.sim))
        return Card(
            kind=self.kind,
            recipe=self.recipe.tree,
            seed=self.seed,
            camera_range=CameraRange.around(cameras),
            datasets={str(dataset.path): dataset.fingerprint for dataset in self.datasets},
            dataset_seeds=tuple(dataset.seed for dataset in self.datasets),
            generator=self.generator and self.generator.weights,
            started_from=self.started_from,
        )

    def _identity(self, card: Card) -> Tree:
        """Everything on which the weights depend."""
        from vitacgen_cli.commands.collecting import input_files

        tree = self.recipe.tree
        del tree[self.kind]["checkpoint_seconds"]
        inputs = {
            "--seed": self.seed,
            "The fingerprint of --data": [mark[:12] for mark in card.datasets.values()],
            "The hash of the generator": card.generator,
            "The hash of --init": card.started_from,
        }
        return inputs | tree | (input_files(self.recipe) if self._simulates else {})


def _beside(folder: Path) -> Path:
    folder.parent.mkdir(exist_ok=True)
    return unused(folder)


def summary(document: dict[str, Any]) -> str:
    return "Wrote {path}: {parameters:,} parameters, in {seconds:.0f} s.".format_map(document)
