"""Runs a model and the reference controllers on the same episodes."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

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

Trials = dict[str, list[Trial]]  # by object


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

        trials, films = self._play(device, workers)
        results = {
            controller: [summarise(name, group) for name, group in by_object.items()]
            for controller, by_object in trials.items()
        }
        name, facts = self.model.name, self._facts()
        curves = read_curves(self.model.folder) if self.model.folder else {}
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
        recipes, count = self._recipes(), len(self._seeds)
        worlds = [self._world(self.model, recipe) for recipe in recipes.values()]
        jobs = [Job(world, self.model, device, self._seeds, Track.of) for world in worlds]
        tracks = list(run_jobs(jobs, workers, "Evaluating"))
        save_tracks(tracks, file)
        trials = [track.trial(self.threshold) for track in tracks]
        results = [
            summarise(name or tracks[0].object, trials[index * count : (index + 1) * count])
            for index, name in enumerate(recipes)
        ]
        document = self._facts() | {"results": results, "tracks": str(file)}
        return document, Group(self._table({self.model.name: results}), f"Tracks: {file}")

    @property
    def _seeds(self) -> list[int]:
        count = self.recipe.evaluate.episodes
        return [episode_seed(Purpose.EVALUATE, self.seed, index) for index in range(count)]

    def _world(self, model: Model, recipe: Recipe) -> World:
        return World(recipe, model.folder is not None, self.simulator)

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

    def _play(self, device: str, workers: int | None) -> tuple[dict[str, Trials], dict[str, bytes]]:
        """Each controller's trials, and a film of the model's first push of each object."""
        seeds, recipes, jobs = self._seeds, self._recipes(), []
        trials: dict[str, Trials] = {}
        for model in dict.fromkeys([self.model, *map(Model, CONTROLLERS)]):
            trials[model.name] = {name: [] for name in recipes}
            for name, recipe in recipes.items():
                world = self._world(model, recipe)
                filmed = seeds[0] if model is self.model else None
                digest = partial(_digest, (model.name, name), world, self.threshold, filmed)
                jobs.append(Job(world, model, device, seeds, digest))
        films = {}
        for (controller, name), trial, film in run_jobs(jobs, workers, "Evaluating"):
            trials[controller][name].append(trial)
            if film:
                films[name] = film
        if self.simulator == "tactile-gym":  # its builds differ in what they push
            pushed = "+".join(sorted({trial.object for trial in trials[self.model.name][""]}))
            trials = {controller: {pushed: group[""]} for controller, group in trials.items()}
            films = {pushed: films[""]} if films else {}
        return trials, films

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


def _digest(
    row: tuple[str, str], world: World, threshold: float, filmed: int | None, episode: Episode
) -> tuple[tuple[str, str], Trial, bytes | None]:
    film = _film(world, episode) if episode.seed == filmed else None
    return row, Trial.of(episode, threshold), film


def _film(world: World, episode: Episode) -> bytes | None:
    if world.simulator != "builtin":
        return animation.film(episode) if world.images else None
    # The simulator repeats itself exactly, so the same actions can be filmed from further back.
    wide = ObservationSettings(view="full", size=animation.SIDE)
    rig = World(world.recipe.model_copy(update={"observation": wide})).rig()
    frames = rig.reset(episode.seed).frames + [rig.step(d.action) for d in episode.decisions]
    camera = virtual_view(episode.camera, frames[0].tcp, wide)
    return animation.film(episode, (camera, [f.rgb for f in frames if f.rgb is not None]))
