"""Shares simulated episodes among worker processes."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Generic, TypeVar

from vitacgen_cli.commands.agents import Model
from vitacgen_cli.commands.recipe import Recipe
from vitacgen_cli.core.processes import core_count
from vitacgen_cli.core.progress import progress
from vitacgen_cli.core.remote import in_parallel
from vitacgen_cli.evaluation.controllers import Exploring
from vitacgen_cli.evaluation.loop import play
from vitacgen_cli.observation.episode import Agent, Episode, Rig
from vitacgen_cli.task.path_file import path_source

Result = TypeVar("Result")

# A network decides for many episodes almost as quickly as for one, but each needs a 50 MB rig.
# The groups are fixed, so that results do not depend on the number of workers.
MODEL_GROUP, _CONTROLLER_GROUP = 10, 2


@dataclass(frozen=True)
class World:
    recipe: Recipe
    images: bool = True
    simulator: str = "builtin"

    def rig(self) -> Rig:
        recipe = self.recipe
        if self.simulator == "tactile-gym":
            from vitacgen_cli.sim.tactile_gym import TactileGymRig

            return TactileGymRig(recipe.observation, path_source(recipe.sim.path), self.images)
        from vitacgen_cli.sim.simulator import Simulator

        observation = recipe.observation if self.images else None
        return Simulator(recipe.sim, recipe.mesh, observation)


@dataclass(frozen=True)
class Job(Generic[Result]):
    world: World
    model: Model
    device: str
    seeds: Sequence[int]
    digest: Callable[[Episode], Result]  # runs in the worker, so that little has to travel back
    noise: float = 0.0


def run_jobs(jobs: Sequence[Job[Result]], workers: int | None, label: str) -> Iterator[Result]:
    """Yield each episode's digest, in the order of the jobs and their seeds."""
    for results in run_groups(jobs, workers, label):
        yield from results


def run_groups(
    jobs: Sequence[Job[Result]], workers: int | None, label: str
) -> Generator[list[Result], None, None]:
    """The same, in the groups that were played side by side."""
    groups = []
    for job in jobs:
        size = MODEL_GROUP if job.model.folder else _CONTROLLER_GROUP
        starts = range(0, len(job.seeds), size)
        groups += [replace(job, seeds=job.seeds[start : start + size]) for start in starts]
    with (
        progress(label, sum(len(job.seeds) for job in jobs)) as advance,
        closing(in_parallel(_run, groups, workers or core_count())) as finished,
    ):
        for results in finished:
            yield results
            advance(len(results))


def _run(job: Job[Result]) -> list[Result]:
    rigs = _rigs(job.world)
    rigs.extend(job.world.rig() for _ in job.seeds[len(rigs) :])
    episodes = [rig.reset(seed) for rig, seed in zip(rigs, job.seeds, strict=False)]
    agent = _agent(job.model, job.device)
    play(rigs[: len(episodes)], episodes, Exploring(agent, job.noise) if job.noise else agent)
    return [job.digest(episode) for episode in episodes]


@lru_cache(maxsize=1)
def _rigs(world: World) -> list[Rig]:
    """The rigs that this process has built for a world so far."""
    return []


@lru_cache(maxsize=4)
def _agent(model: Model, device: str) -> Agent:
    return model.agent(device)
