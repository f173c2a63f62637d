"""The generator, a policy's update and its replay, beside the paper's network and stock SB3.

All on one thread, and on a GPU if there is one.
"""

import json
import os
import statistics
import subprocess
import sys
import time
import timeit
from functools import partial
from types import SimpleNamespace
from unittest import mock

import gymnasium
import numpy as np
import torch
from stable_baselines3 import SAC
from stable_baselines3.common.buffers import DictReplayBuffer
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor

from tests.policy.in_process import SameProcess
from vitacgen_cli.commands.recipe import Choices
from vitacgen_cli.generator.network import VTGen
from vitacgen_cli.generator.quality import frames_per_second
from vitacgen_cli.learning import device as devices
from vitacgen_cli.learning import drill_pool
from vitacgen_cli.learning.frozen import frozen
from vitacgen_cli.learning.layers import parameter_count
from vitacgen_cli.learning.log import TrainingLog
from vitacgen_cli.policy import training, workers
from vitacgen_cli.policy.perception import Perception
from vitacgen_cli.policy.pilot import Pilot
from vitacgen_cli.policy.replay import FrameReplay
from vitacgen_cli.policy.senses import Senses
from vitacgen_cli.policy.spaces import action_space, replay_space
from vitacgen_cli.sim.drills import serve_drills
from vitacgen_cli.sim.env import PushEnv

DEVICE = devices.choose_device("auto")
AVX2 = {"ONEDNN_MAX_CPU_ISA": "AVX2", "ATEN_CPU_CAPABILITY": "avx2"}


def measure():
    torch.set_num_threads(1)
    devices.tune_for_training()
    yield from _generators()
    for name, rounds, repeats in (("fast", 30, 5), ("study", 15, 3), ("paper", 4, 1)):
        senses = _senses(name)
        yield {
            "work": f"One VT-Con update, `{name}`",
            "ours": _our_update(name, senses, rounds),
            "peer": _stock_update(senses, repeats),
            "peer_name": "Stock SB3 SAC",
            "unit": "ms",
            "times": 5,
        }
    for name in ("fast", "paper"):
        yield {"work": f"Replay for each step, `{name}`", **_replay(_senses(name))}
    yield from _without_bfloat16()


def _recipe(name):
    return Choices(name, ["policy.guidance.demonstration_steps=0"], {}).resolve()


def _generator(name):
    return VTGen(_recipe(name).generator.network, _recipe(name).observation)


def _senses(name):
    return Senses(_recipe(name).policy, _recipe(name).observation, frozen(_generator(name), DEVICE))


def _samples(senses, count):
    space = replay_space(senses)
    return {key: np.stack([box.sample() for _ in range(count)]) for key, box in space.items()}


def _generators():
    def milliseconds(senses):
        rows = _samples(senses, 1)
        rates = [
            frames_per_second(senses.generator, rows["rgb"], rows["context"]) for _ in range(3)
        ]
        return 1000 / max(rates)

    beside = {"peer_name": "The paper's network"}
    ours, theirs = (milliseconds(_senses(name)) for name in ("fast", "paper"))
    work = f"Generator, batch of 1, on {DEVICE}"
    yield {"work": work, "ours": ours, "peer": theirs, "unit": "ms", "times": 50, **beside}
    ours, theirs = (4 * parameter_count(_generator(name)) / 2**20 for name in ("fast", "paper"))
    work = "Generator's weights"
    yield {"work": work, "ours": ours, "peer": theirs, "unit": "MiB", "times": 20, **beside}


def _our_update(name, senses, rounds):
    """A whole round but its simulation: acting, generating touch, SAC and the lessons."""
    recipe, simulating, seconds = _recipe(name), [], []

    class Timed(SameProcess):
        def send(self, message=None):
            simulating.append(timeit.timeit(partial(super().send, message), number=1))

    def run(label, count, play, network, parts):
        for number in range(rounds + 1):
            simulating.clear()
            round_ = partial(play, number, np.random.default_rng(number))
            seconds.append(_seconds(round_) - sum(simulating))

    with (
        mock.patch.object(workers, "Remote", Timed),
        mock.patch.object(drill_pool, "Remote", Timed),
    ):
        source = partial(serve_drills, recipe.sim, recipe.mesh, recipe.observation)
        settings = senses.policy.drills
        pool = drill_pool.DrillPool(source, settings, senses.observe_still, 1, 0, DEVICE)
        pilot, make_env = Pilot(senses).to(DEVICE), partial(PushEnv, **recipe.world)
        loop = SimpleNamespace(run=run, log=TrainingLog())
        training.train_policy(
            pilot, senses, make_env, [], pool if settings.batch else None, loop, 0
        )
    return 1000 * statistics.median(seconds[1:])


def _stock_update(senses, repeats):
    """SAC's own update alone, at the recipe's batch, with no contrastive or locating step."""
    network = senses.policy.network.model_copy(update={"features": senses.policy.network.hidden})
    shown = Senses(senses.policy.model_copy(update={"network": network}), senses.observation)

    class Extractor(BaseFeaturesExtractor):
        def __init__(self, space):
            super().__init__(space, network.features)
            self.perception = Perception(shown)

        def forward(self, observation):
            rgb, context = observation["rgb"].byte(), observation["context"]
            touch = senses.generator.feel(rgb, context)[..., None]
            return self.perception({"rgb": rgb, "touch": touch, "context": context}).features

    env = gymnasium.Env()
    env.observation_space = gymnasium.spaces.Dict(
        {key: replay_space(senses)[key] for key in ("rgb", "context")}
    )
    env.action_space, batch = action_space(), senses.policy.sac.batch_size
    arguments = {"features_extractor_class": Extractor, "net_arch": list(network.head)}
    stock = SAC("MultiInputPolicy", env, buffer_size=batch, policy_kwargs=arguments, device=DEVICE)
    stock.set_logger(Logger(None, []))
    rows, buffer = _samples(senses, batch), stock.replay_buffer
    for key in env.observation_space:
        buffer.observations[key][:, 0] = buffer.next_observations[key][:, 0] = rows[key]
    buffer.full = True
    return 1000 * min(_seconds(partial(stock.train, 1, batch)) for _ in range(repeats))


def _seconds(work):
    started = time.perf_counter()
    work()
    if DEVICE.type == "cuda":
        torch.cuda.synchronize()
    return time.perf_counter() - started


def _replay(senses, steps=280):
    """Both hold one push of a typical length, with the same observations."""
    ours = FrameReplay.of(senses, steps + 1, 1, devices.CPU)
    ours.add_episode(_samples(senses, steps + 1), np.zeros((steps, 2)), np.zeros(steps), True)
    stock = DictReplayBuffer(steps, replay_space(senses), action_space())
    theirs = [*stock.observations.values(), *stock.next_observations.values()]
    theirs += [stock.actions, stock.rewards, stock.dones, stock.timeouts]
    own = [*ours.rows.arrays.values(), *ours.images.arrays.values()]
    sizes = [sum(array.nbytes for array in arrays) / steps / 1000 for arrays in (own, theirs)]
    beside = {"peer_name": "SB3's DictReplayBuffer", "times": 5}
    return {"ours": sizes[0], "peer": sizes[1], "unit": "kB", **beside}


def _without_bfloat16():
    """In a process whose libraries are held to AVX2, as on a processor that has no more."""
    command = [sys.executable, "-m", __name__]
    done = subprocess.run(command, env=os.environ | AVX2, capture_output=True, check=True)
    times = json.loads(done.stdout)
    for forced in ("float32", "bfloat16"):
        yield {
            "work": "Generator's training pass, AVX2 only",
            "ours": times["chosen"],
            "peer": times[forced],
            "peer_name": f"Forced to {forced}",
            "unit": "ms",
        }


def _training_passes():
    torch.set_num_threads(1)
    network, rows = _generator("fast"), _samples(_senses("fast"), 16)
    rgb, context = torch.from_numpy(rows["rgb"]), torch.from_numpy(rows["context"])

    def milliseconds(dtype):
        with mock.patch.object(devices, "compute_type", lambda _: dtype):
            times = timeit.repeat(lambda: network(rgb, context)[0].sum().backward(), number=1)
        return 1000 * min(times)

    chosen = devices.compute_type(devices.CPU)
    kinds = {"bfloat16": torch.bfloat16, "float32": torch.float32, "chosen": chosen}
    return {name: milliseconds(dtype) for name, dtype in kinds.items()}


if __name__ == "__main__":
    print(json.dumps(_training_passes()))
