"""A few steps of policy training, with no worker processes to start."""

import math
from collections import deque
from functools import partial
from unittest import mock

import torch
from torch.nn.utils import parameters_to_vector

from vitacgen_cli.commands.agents import find_model, load_generator
from vitacgen_cli.commands.recipe import Recipe
from vitacgen_cli.core.trees import merge
from vitacgen_cli.dataset.reader import Dataset
from vitacgen_cli.learning import drill_pool
from vitacgen_cli.learning.device import CPU
from vitacgen_cli.learning.loop import TrainingLoop
from vitacgen_cli.policy import training, workers
from vitacgen_cli.policy.pilot import Pilot
from vitacgen_cli.policy.senses import Senses
from vitacgen_cli.sim.drills import serve_drills
from vitacgen_cli.sim.env import PushEnv

SHORT = {"steps": 20, "envs": 2, "guidance": {"demonstration_steps": 100}}
drills = partial(serve_drills, Recipe().sim, Recipe().mesh, Recipe().observation)


class SameProcess:
    def __init__(self, start):
        self.generator, self.replies = start(), deque()
        self.send()

    def send(self, message=None):
        self.replies.append(self.generator.send(message))

    def receive(self):
        return self.replies.popleft()

    def close(self):
        pass


def learned(chain, changes, folder, make_env=PushEnv, data=None, source=drills, loop=None, cores=1):
    """The weights that come of training with some changes to the `smoke` recipe's policy."""
    recipe = find_model(str(chain[0] / "ckpt")).recipe
    settings = type(recipe.policy)(**merge(merge(recipe.tree["policy"], SHORT), changes))
    senses = Senses(settings, recipe.observation, load_generator(chain[0] / "ckpt", CPU))
    datasets = [Dataset(data or chain[0] / "data/mug.h5")]
    torch.manual_seed(0)
    pilot, loop = Pilot(senses), loop or TrainingLoop(folder, 0, math.inf, print)
    with (
        mock.patch.object(workers, "Remote", SameProcess),
        mock.patch.object(drill_pool, "Remote", SameProcess),
        mock.patch.object(training, "simulating_cores", lambda: cores),
    ):
        pool = drill_pool.DrillPool(
            source, settings.drills, senses.observe_still, cores, 0, pilot.device
        )
        training.train_policy(pilot, senses, make_env, datasets, pool, loop, 0)
    return parameters_to_vector(weight.contiguous() for weight in pilot.parameters())
