"""A sweep's stages. Each is named by the hash of what its result depends on, and nothing else."""

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from vitacgen_cli.batch.supervisor import python_module
from vitacgen_cli.batch.task import Task
from vitacgen_cli.commands.agents import find_model, model_folder, recipe_of
from vitacgen_cli.commands.collecting import input_files
from vitacgen_cli.commands.recipe import Recipe
from vitacgen_cli.core.trees import Tree, flat, require_same
from vitacgen_cli.learning.card import KINDS, read_card
from vitacgen_cli.sim.objects.sources import NAMES
from vitacgen_cli.sweep.file import Stage, SweepFile
from vitacgen_cli.sweep.plan import DATASET, MODEL, TRACKS

_VERSION = version("vitacgen")
_VITACGEN = python_module("vitacgen_cli.commands.main")
_RECIPE = "recipe.yaml"
_RESUMABLE: tuple[Stage, ...] = ("collect", "train-gen", "train-policy")
_WITHOUT_EFFECT = {f"{kind}.checkpoint_seconds" for kind in KINDS}
# These give torch all their cores, and its number of threads changes the last digits.
_THREADED: tuple[Stage, ...] = ("train-gen", "train-policy", "evaluate-data")


@dataclass(frozen=True)
class Stages:
    folder: Path
    file: SweepFile
    device: str
    known: dict[Path, Task]  # shared between the files of one command
    label: str = ""  # for messages

    def labelled(self, label: str) -> "Stages":
        return replace(self, label=label)

    def collect(self, recipe: Recipe, seed: int, expert: str) -> Task:
        model, inputs = find_model(expert), {}
        if model.card:
            require_same(recipe.shown, model.recipe.shown, ("this row", expert))
            inputs = {"expert": model.card.weights}
        name = str(model.folder.absolute()) if model.folder else model.name
        arguments = ["--expert", name, "--out", DATASET, "--seed", str(seed)]
        return self._stage("collect", arguments, _without(recipe, *KINDS, "evaluate"), (), inputs)

    def generator(self, recipe: Recipe, dataset: Task, seed: int) -> Task:
        arguments = ["--data", _from(dataset, DATASET), "--out", MODEL, "--seed", str(seed)]
        settings = _without(recipe, "policy", "evaluate")
        return self._stage("train-gen", arguments, settings, (dataset,))

    def policy(self, recipe: Recipe, dataset: Task, generator: Task | None, seed: int) -> Task:
        arguments = ["--data", _from(dataset, DATASET), "--out", MODEL, "--seed", str(seed)]
        settings = _without(recipe, "evaluate", *([] if generator else ["generator"]))
        if recipe.policy.is_baseline:
            del settings["policy"]["fusion"], settings["policy"]["contrastive"]
        if not generator:
            return self._stage("train-policy", arguments, settings, (dataset,))
        copies = {f"{MODEL}/generator": generator.folder / MODEL / "generator"}
        return self._stage("train-policy", arguments, settings, (dataset, generator), {}, copies)

    def pushes(self, recipe: Recipe, model: Task | str, seed: int) -> Task:
        """`model` is a policy's stage or a fixed controller's name."""
        name, needs = (model, ()) if isinstance(model, str) else (_from(model, MODEL), (model,))
        arguments = ["--model", name, "--tracks", TRACKS, "--seed", str(seed)]
        settings = _without(recipe, "observation", "collect", *KINDS)
        return self._stage("evaluate", arguments, settings, needs)

    def touches(self, generator: Task, dataset: Task, lpips: str) -> Task:
        inputs = ["--model", _from(generator, MODEL), "--data", _from(dataset, DATASET)]
        arguments = [*inputs, "--split", "all", "--lpips", lpips]
        return self._stage("evaluate-data", arguments, {}, (generator, dataset))

    def _stage(
        self,
        kind: Stage,
        arguments: Sequence[str],
        settings: Tree,
        needs: tuple[Task, ...],
        inputs: Mapping[str, str] | None = None,
        copies: Mapping[str, Path] | None = None,
    ) -> Task:
        cores = self.file.cores.get(kind, 1)
        depends_on = {
            "version": _VERSION,
            "arguments": arguments,
            "settings": {k: v for k, v in flat(settings).items() if k not in _WITHOUT_EFFECT},
            "needs": [need.folder.name for need in needs],
            "inputs": {**(inputs or {}), **_contents(settings)},
            "cores": cores if kind in _THREADED else None,
        }
        key = hashlib.sha256(json.dumps(depends_on, sort_keys=True).encode()).hexdigest()
        folder = self.folder / f"{kind}-{key[:16]}"
        # JSON is YAML. With both flags a stage goes on if it can, and else starts again.
        files = {_RECIPE: json.dumps(settings, indent=2, ensure_ascii=False)} if settings else {}
        flags = ["--recipe", _RECIPE] * bool(files) + ["--resume"] * (kind in _RESUMABLE)
        flags += ["--overwrite", "--device", self.device, "--json"]
        command = (*_VITACGEN, kind.removesuffix("-data"), *arguments, *flags)
        label, resources = f"{kind} ({self.label})", self.file.slurm.of(kind)
        task = Task(label, folder, command, cores, resources, needs, files, copies or {})
        return self.known.setdefault(folder, task)


def _from(stage: Task, name: str) -> str:
    """Relative, so that the output folder can be moved."""
    return str(Path(os.pardir, stage.folder.name, name))


def _without(recipe: Recipe, *sections: str) -> Tree:
    """A stage's settings. It runs in a folder of its own, so the models that they name move."""
    tree = {name: section for name, section in recipe.tree.items() if name not in sections}
    if set(recipe.sim.objects) <= set(NAMES):
        del tree["mesh"]
    for kind in KINDS:
        if kind in tree and (init := tree[kind]["init"]):
            folder = model_folder(init)
            require_same(recipe.shown, recipe_of(read_card(folder, kind)).shown, ("this row", init))
            tree[kind]["init"] = init if init == "pretrained" else str(folder.absolute())
    return tree


def _contents(settings: Tree) -> Tree:
    """What shows that a file which the settings name has changed."""
    facts = input_files(Recipe.model_validate(settings))
    for kind in KINDS:
        if init := settings.get(kind, {}).get("init"):
            facts[kind] = read_card(model_folder(init), kind).weights
    return facts
