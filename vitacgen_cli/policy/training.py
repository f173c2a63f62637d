"""Trains VT-Con in simulation."""

import math
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import Any

import numpy as np

from vitacgen_cli.core.processes import simulating_cores
from vitacgen_cli.dataset.reader import Dataset
from vitacgen_cli.learning.drill_pool import DrillPool
from vitacgen_cli.learning.loop import TrainingLoop
from vitacgen_cli.policy.demonstrations import load_demonstrations
from vitacgen_cli.policy.experience import Experience
from vitacgen_cli.policy.lessons import Lessons
from vitacgen_cli.policy.pilot import Pilot
from vitacgen_cli.policy.ppo import GuidedPpo
from vitacgen_cli.policy.replay import FrameReplay
from vitacgen_cli.policy.rollouts import Rollouts
from vitacgen_cli.policy.sac import GuidedSac
from vitacgen_cli.policy.senses import Senses
from vitacgen_cli.policy.workers import Workers

_LOG_LINES = 40


def train_policy(
    pilot: Pilot,
    senses: Senses,
    make_env: Callable[[], Any],
    datasets: Sequence[Dataset],
    drills: DrillPool | None,
    loop: TrainingLoop,
    seed: int,
) -> None:
    """Train in place. Either algorithm gets the same steps, and the same lessons in seeing."""
    settings, log = senses.policy, loop.log
    with closing(Workers(make_env, settings.envs, seed, simulating_cores())) as workers:
        replay = FrameReplay.of(senses, settings.replay_steps, settings.envs, pilot.device)
        share = settings.guidance.demonstration_share
        experience = Experience(replay, load_demonstrations(datasets, senses, pilot.device), share)
        rollouts = Rollouts(workers, pilot, senses, replay, log)
        algorithm = GuidedSac if settings.algorithm == "sac" else GuidedPpo
        learner = algorithm(pilot, rollouts, experience, settings, log)
        lessons = Lessons(pilot, experience, drills, settings, log)
        rounds = math.ceil(settings.steps / (settings.envs * learner.horizon))

        def play(number: int, rng: np.random.Generator) -> None:
            learner.play_round(rng)
            for step in range(learner.horizon):
                lessons.update(number * learner.horizon + step, rng)
            if number + 1 == rounds or (number + 1) % math.ceil(rounds / _LOG_LINES) == 0:
                log.record({"steps": learner.num_timesteps})
                log.write((number + 1) * learner.horizon)

        parts = {**learner.parts, **lessons.parts, **replay.parts, "rollouts": rollouts}
        loop.run("Training the policy", rounds, play, pilot, parts)
