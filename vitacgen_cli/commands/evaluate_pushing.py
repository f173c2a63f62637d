"""Runs a model and the reference controllers on the same episodes."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from rich.console import Group, RenderableType

from vitacgen_cli.commands.agents import Model, find_model
from vitacgen_cli.commands.jobs import Job, World, run_jobs
from vitacgen_cli.commands.recipe import Choices, Recipe
from vitacgen_cli.core.seeds import Purpose, episode_seed
from vitacgen_cli.evaluation import animation
from vitacgen_cli.evaluation.controllers import CONTROLLERS
from vitacgen_cli.evaluation.results import Trial, summarise
from vitacgen_cli.evaluation.table import Results, terminal_table
from vitacgen_cli.evaluation.tracks import Track, save_tracks
from vitacgen_cli.learning.card import read_curves
from vitacgen_cli.observation.episode import Episode
from vitacgen_cli.observation.settings import ObservationSettings
from vitacgen_cli.observation.views import virtual_view
from vitacgen_cli.sim.objects.sources import object_source


class _Push(NamedTuple):
    track: Track
    film: bytes | None


Pushes = dict[str, dict[str, list[_Push]]]  # by controller, and then by object
Trials = dict[str, dict[str, list[Trial]]]


@dataclass(frozen=True)
class Evaluation:
    model: Model
    recipe: Recipe
    simulator: str
    threshold: float
    seed: int

    @classmethod
    def plan(
        cls, name: str, choices: Choices, simulator: str, threshold: float, seed: int
    ) -> "Evaluation":
        model = find_model(name)
        if simulator == "tactile-gym":
            model.require_vision_only("the Tactile Gym adapter")
        wide = model.recipe.sim.tier == "wide"  # a tier for training, not for figures
        recipe = model.resolve(choices, {"sim": {"tier": "standard"}} if wide else None)
        return cls(model, recipe, simulator, threshold, seed)

    def run(
        self, device: str, workers: int | None, file: Path
    ) -> tuple[dict[str, Any], RenderableType]:
        """Write the report, and return the command's result."""
        from vitacgen_cli.evaluation.report import Report

        models = dict.fromkeys([self.model, *map(Model, CONTROLLERS)])
        pushes = self._play(models, device, workers, film=True)
        trials = self._trials(pushes)
        results = _results(trials)
        name, facts = self.model.name, self._facts()
        curves = read_curves(self.model.folder) if self.model.folder else {}
        films = {key: group[0].film for key, group in pushes[name].items() if group[0].film}
        title = f"Pushing with {name}"
        Report(title, facts, results, trials[name], self.threshold, films, curves).write(file)
        document = facts | {
            "results": results[name],
            "references": {controller: results[controller] for controller in CONTROLLERS},
            "report": str(file),
        }
        return document, Group(self._table(results), f"Report: {file}")

    def record(
        self, device: str, workers: int | None, file: Path
    ) -> tuple[dict[str, Any], RenderableType]:
        """Run the model alone and save its tracks, and return the command's result."""
        pushes, name = self._play([self.model], device, workers, film=False), self.model.name
        save_tracks([push.track for group in pushes[name].values() for push in group], file)
        results = _results(self._trials(pushes))
        document = self._facts() | {"results": results[name], "tracks": str(file)}
        return document, Group(self._table(results), f"Tracks: {file}")

    def _table(self, results: Results) -> RenderableType:
        facts = self._facts()
        where = facts.get("tier", self.simulator)
        caption = f"{where}, {facts['episodes']} episodes each, {facts['threshold_mm']:g} mm"
        return terminal_table(results, caption)

    def _facts(self) -> dict[str, Any]:
        return {
            "model": self.model.name,
            "simulator": self.simulator,
            **({"tier": self.recipe.sim.tier} if self.simulator == "builtin" else {}),
            "path": self.recipe.sim.path,
            "episodes": self.recipe.evaluate.episodes,
            "threshold_mm": round(1000 * self.threshold, 6),
            "seed": self.seed,
        }

    def _play(
        self, models: Collection[Model], device: str, workers: int | None, film: bool
    ) -> Pushes:
        """With `film`, the model's first push of each object is filmed."""
        count, recipes, jobs = self.recipe.evaluate.episodes, self._recipes(), []
        seeds = [episode_seed(Purpose.EVALUATE, self.seed, index) for index in range(count)]
        for model, recipe in product(models, recipes.values()):
            world = World(recipe, model.folder is not None, self.simulator)
            filmed = seeds[0] if film and model is self.model else None
            jobs.append(Job(world, model, device, seeds, partial(_digest, world, filmed)))
        played = list(run_jobs(jobs, workers, "Evaluating"))
        pushes: Pushes = {model.name: {} for model in models}
        for index, (model, name) in enumerate(product(models, recipes)):
            group = played[index * count : (index + 1) * count]
            # Tactile Gym's builds differ in what they push.
            pushed = name or "+".join(sorted({push.track.object for push in group}))
            pushes[model.name][pushed] = group
        return pushes

    def _trials(self, pushes: Pushes) -> Trials:
        return {
            controller: {
                name: [push.track.trial(self.threshold) for push in group]
                for name, group in by_object.items()
            }
            for controller, by_object in pushes.items()
        }

    def _recipes(self) -> dict[str, Recipe]:
        """A recipe for each object, by the name that it has in tables."""
        if self.simulator == "tactile-gym":
            return {"": self.recipe}
        recipe, recipes = self.recipe.anchored(), {}
        for spec in dict.fromkeys(recipe.sim.objects):
            name = object_source(spec, recipe.mesh).name
            taken = name in recipes or name in recipe.sim.objects
            sim = recipe.sim.model_copy(update={"objects": (spec,)})
            recipes[spec if taken else name] = recipe.model_copy(update={"sim": sim})
        return recipes


def _results(trials: Trials) -> Results:
    return {
        controller: [summarise(name, group) for name, group in by_object.items()]
        for controller, by_object in trials.items()
    }


def _digest(world: World, filmed: int | None, episode: Episode) -> _Push:
    return _Push(Track.of(episode), _film(world, episode) if episode.seed == filmed else None)


def _film(world: World, episode: Episode) -> bytes | None:
    if world.simulator != "builtin":
        return animation.film(episode) if world.images else None
    # The simulator repeats itself exactly, so the same actions can be filmed from further back.
    wide = ObservationSettings(view="full", size=animation.SIDE)
    rig = World(world.recipe.model_copy(update={"observation": wide})).rig()
    frames = rig.reset(episode.seed).frames + [rig.step(d.action) for d in episode.decisions]
    camera = virtual_view(episode.camera, frames[0].tcp, wide)
    return animation.film(episode, (camera, [f.rgb for f in frames if f.rgb is not None]))
