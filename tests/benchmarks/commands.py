"""Commands through the executable, start-up included."""

import statistics
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

import numpy as np
import trimesh

from tests.executable import run, run_json
from vitacgen_cli.commands.agents import Model
from vitacgen_cli.commands.jobs import Job, World, run_jobs
from vitacgen_cli.commands.recipe import Recipe
from vitacgen_cli.core.seeds import Purpose, episode_seed
from vitacgen_cli.observation.episode import Episode

_EPISODES = 300


def measure():
    for part in (_starts, _evaluate, _collect, _meshes):
        with tempfile.TemporaryDirectory() as folder:
            yield from ({"unit": "s"} | row for row in part(Path(folder)))


def seconds(*arguments, cwd):
    return timeit.timeit(partial(run_json, *arguments, cwd=cwd), number=1)


def _starts(folder):
    for line, status, most in (
        ("--help", 0, 0.3),
        ("collect --episodse 3", 2, 1),
        ("collect --object mugg", 2, 1),
        ("train-policy", 2, 1),
        ("evaluate --model pretrained --set sim.teir=hard", 2, 1),
    ):
        command = partial(run, *line.split(), cwd=folder)
        assert command().returncode == status
        median = statistics.median(timeit.repeat(command, number=1, repeat=3))
        yield {"work": f"`vitacgen {line}`", "ours": median, "target": most}


def _evaluate(folder):
    command = partial(seconds, "evaluate", "--model", "pretrained", "--object", "mug", cwd=folder)
    command("--episodes", 1)  # compiles
    work = "`evaluate --model pretrained --object mug`, {} with its report"
    yield {"work": work.format("1 episode"), "ours": command("--episodes", 1)}
    yield {"work": work.format("100 episodes"), "ours": command("--episodes", 100), "target": 45}


def _collect(folder):
    command = partial(seconds, "collect", "--object", "mug", "--overwrite", cwd=folder)
    yield {"work": "`collect`, 1 episode", "ours": command("--episodes", 1)}
    one, two = (command("--episodes", _EPISODES, "--workers", count) for count in (1, 2))
    row = {"work": f"`collect`, {_EPISODES} episodes, 2 workers", "ours": two}
    yield row | {"peer": one, "peer_name": "1 worker", "times": 1.8}
    seeds = [episode_seed(Purpose.COLLECT, 0, index) for index in range(_EPISODES)]
    job = Job(
        World(Recipe()), Model("scripted"), "cpu", seeds, Episode.score, Recipe().collect.noise
    )
    started = time.perf_counter()
    list(run_jobs([job], 2, "Simulating"))
    bare = time.perf_counter() - started
    yield row | {"peer": bare, "peer_name": "The same, storing nothing", "times": 0.85}


def _meshes(folder):
    """A box, and a lumpy can. Each is new, so the first command finds nothing in the cache."""
    rng = np.random.default_rng()
    box = trimesh.creation.box(rng.uniform(0.06, 0.09, 3))
    profile = np.column_stack([0.04 + rng.normal(0, 1e-4, 500), np.linspace(0, 0.09, 500)])
    can = trimesh.creation.revolve(np.vstack([(0, 0), profile, (0, 0.09)]), sections=500)
    for mesh in (box, can):
        file = folder / f"{len(mesh.faces)}.ply"
        mesh.export(file)
        collect = partial(seconds, "collect", "--object", file, "--overwrite", cwd=folder)
        work = f"`collect`, a mesh of {len(mesh.faces):,} triangles, "
        yield {"work": work + "1 episode, first use", "ours": collect("--episodes", 1)}
        yield {"work": work + "40 episodes", "ours": collect("--episodes", 40)}
