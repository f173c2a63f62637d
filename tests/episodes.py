"""Simulated episodes for tests."""

import itertools

import numpy as np

from vitacgen_cli.evaluation.controllers import CONTROLLERS
from vitacgen_cli.evaluation.loop import play
from vitacgen_cli.observation.located import hidden, located
from vitacgen_cli.observation.memory import blank, remember
from vitacgen_cli.sim.objects.settings import MeshSettings
from vitacgen_cli.sim.settings import SimSettings
from vitacgen_cli.sim.simulator import Simulator
from vitacgen_cli.teacher.network import advise


def simulator(name="mug", tier="standard", observation=None, path="simplex"):
    return Simulator(
        SimSettings(objects=(name,), tier=tier, path=path), MeshSettings(), observation
    )


def push(rig, seed, agent=CONTROLLERS["scripted"]):
    episode = rig.reset(seed)
    play([rig], [episode], agent)
    return episode


def teacher_for_one_episode():
    """A function from the Gymnasium environment's observation and info to the teacher's action."""
    memory, steps = blank(1), itertools.count()

    def act(observation, info):
        seen, context = (info["state"], observation["tcp"]), observation["context"]
        memory[:] = remember(memory, located(*seen)[None], context[None], np.array([next(steps)]))
        return advise(memory[0], context, hidden(*seen))

    return act
