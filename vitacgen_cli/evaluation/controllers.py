"""The three controllers that need no training, and exploration noise for any agent."""

import cmath
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from vitacgen_cli.observation.episode import Agent, Decision, Episode
from vitacgen_cli.observation.located import hidden, located
from vitacgen_cli.observation.memory import recall, remember
from vitacgen_cli.task.exploration import exploration_noise
from vitacgen_cli.teacher.network import advise

_ASSUMED_AHEAD = 0.040
_BLIND_LOOK_AHEAD = 0.050
_BLIND_SIDE, _BLIND_TURN = -1.09, 7.24


def _assumed_centre(episode: Episode) -> complex:
    x, y, yaw = episode.frames[-1].tcp.tolist()
    return complex(x, y) + cmath.rect(_ASSUMED_AHEAD, yaw)


def straight(episode: Episode) -> Decision:
    return Decision(np.zeros(2), episode.path.passed(_assumed_centre(episode)))


def blind(episode: Episode) -> Decision:
    """Steers along the path as if the object were always 40 mm ahead of the tool."""
    path, centre = episode.path, _assumed_centre(episode)
    aim = path.point(path.station(centre) + _BLIND_LOOK_AHEAD) - centre
    error = cmath.phase(aim * cmath.rect(1, -episode.frames[-1].tcp[2]))
    action = np.clip([_BLIND_SIDE * error, _BLIND_TURN * error], -1, 1)
    return Decision(action, path.passed(centre))


def scripted(episode: Episode) -> Decision:
    frame = episode.frames[-1]
    assert frame.state, "the teacher needs true state"
    contexts, memories, steps = recall([episode])
    memories = remember(memories, located(frame.state, frame.tcp)[None], contexts, steps)
    action = advise(memories[0], contexts[0], hidden(frame.state, frame.tcp))
    return Decision(action, episode.path.passed(frame.state.centre), memory=memories[0])


@dataclass(frozen=True)
class Controller:
    rule: Callable[[Episode], Decision]

    def decide(self, episodes: Sequence[Episode]) -> list[Decision]:
        return [self.rule(episode) for episode in episodes]


CONTROLLERS = {rule.__name__: Controller(rule) for rule in (straight, blind, scripted)}


@dataclass(frozen=True)
class Exploring:
    """An agent that is pushed off its course, so that its data shows how to get back."""

    agent: Agent
    noise: float

    def decide(self, episodes: Sequence[Episode]) -> list[Decision]:
        decisions = []
        for episode, decision in zip(episodes, self.agent.decide(episodes), strict=True):
            noise = self.noise * exploration_noise(episode.seed)[len(episode.decisions)]
            decisions.append(replace(decision, action=(decision.action + noise).clip(-1, 1)))
        return decisions
