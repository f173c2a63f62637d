"""Environments that step in other processes while the learner updates. These never load torch."""

import itertools
from collections.abc import Callable, Generator, Sequence
from functools import partial
from typing import Any, NamedTuple

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.core.remote import Remote
from vitacgen_cli.core.seeds import Purpose, episode_seed
from vitacgen_cli.policy.labels import privileged

Record = dict[str, Array]  # one frame, its context and its true state
Play = tuple[int, Array]  # which of its episodes an environment is in, and the actions so far


class Start(NamedTuple):
    record: Record
    seed: int


class Outcome(NamedTuple):
    record: Record
    reward: float
    terminated: bool
    restart: Start | None  # the next episode, if this one has ended


class Workers:
    """An episode depends on the seed, its environment's number and its own, and on no worker."""

    def __init__(self, make_env: Callable[[], Any], envs: int, seed: int, count: int) -> None:
        self.envs, count = envs, min(count, envs)
        cuts = [envs * index // count for index in range(count + 1)]
        self._shares = [slice(*pair) for pair in itertools.pairwise(cuts)]
        self.remotes = [
            Remote(partial(_simulate, make_env, range(envs)[s], seed)) for s in self._shares
        ]

    def begin(self, plays: Sequence[Play]) -> list[Start]:
        """Call this once, first. It brings each environment to where its play has got to."""
        self.receive()
        self.send(plays)
        return self.receive()

    def send(self, messages: Array | Sequence[Play]) -> None:
        for remote, share in zip(self.remotes, self._shares, strict=True):
            remote.send(messages[share])

    def receive(self) -> list[Any]:
        """An `Outcome` for each of the actions last sent."""
        return [item for remote in self.remotes for item in remote.receive()]

    def close(self) -> None:
        for remote in self.remotes:
            remote.close()


def _simulate(
    make_env: Callable[[], Any], numbers: range, seed: int
) -> Generator[list[Any], Any, None]:
    envs = [
        _LabelledEnv(make_env(), partial(episode_seed, Purpose.TRAIN, seed, n)) for n in numbers
    ]
    plays = yield []
    actions = yield [env.begin(*play) for env, play in zip(envs, plays, strict=True)]
    while True:
        actions = yield [env.step(action) for env, action in zip(envs, actions, strict=True)]


class _LabelledEnv:
    def __init__(self, env: Any, seed_of: Callable[[int], int]) -> None:
        self._env, self._seed_of = env, seed_of

    def begin(self, episode: int, actions: Sequence[Array] = ()) -> Start:
        self._episode = episode
        observation, info = self._env.reset(seed=self._seed_of(episode))
        for action in actions:
            self._env.step(action)
        return Start(_record(observation, info), info["seed"])

    def step(self, action: Array) -> Outcome:
        observation, reward, terminated, truncated, info = self._env.step(action)
        record, ended = _record(observation, info), terminated or truncated
        return Outcome(record, reward, terminated, self.begin(self._episode + 1) if ended else None)


def _record(observation: Record, info: dict[str, Any]) -> Record:
    tcp = observation.pop("tcp")
    return observation | {"privileged": privileged(info["state"], tcp, info["waypoint"])}
