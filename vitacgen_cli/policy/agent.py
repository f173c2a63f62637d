"""A trained policy as an agent: the same one in simulation and on the arm."""

import cmath
from collections.abc import Sequence

import numpy as np

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.observation.episode import Decision, Episode
from vitacgen_cli.observation.history import looking_back
from vitacgen_cli.observation.located import centre_in_tool_frame
from vitacgen_cli.observation.memory import STEADY, recall
from vitacgen_cli.policy.pilot import Pilot
from vitacgen_cli.policy.senses import Senses


class PolicyAgent:
    """Stops when its own estimate of the object's centre draws level with the last waypoint."""

    def __init__(self, pilot: Pilot, senses: Senses) -> None:
        self._pilot, self._senses = pilot, senses

    def decide(self, episodes: Sequence[Episode]) -> list[Decision]:
        contexts, memories, steps = recall(episodes)
        observation = self._senses.observe(self._windows(episodes, steps), contexts)
        actions, memories = self._pilot.act(observation, memories, steps)
        generated = self._senses.policy.touch == "generated"
        decisions = []
        for index, (episode, memory) in enumerate(zip(episodes, memories, strict=True)):
            x, y, yaw = episode.frames[-1].tcp.tolist()
            centre = complex(x, y) + centre_in_tool_frame(memory[STEADY]) * cmath.rect(1, yaw)
            touch = observation["touch"][index, :, :, 0] if generated else None
            stop = episode.path.passed(centre)
            decisions.append(Decision(actions[index], stop, touch, centre, memory))
        return decisions

    def _windows(self, episodes: Sequence[Episode], steps: Array) -> dict[str, Array]:
        lags = looking_back(steps, self._senses.observation)
        windows = [
            [e.frames[-1 - lag] for lag in own] for e, own in zip(episodes, lags, strict=True)
        ]
        return {
            key: np.array([[getattr(frame, key) for frame in window] for window in windows])
            for key in self._senses.sensed
        }
