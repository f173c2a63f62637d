"""Replay that stores each frame once, and stacks frames as it is sampled."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.buffers import BaseBuffer

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.learning.checkpoint import Fields
from vitacgen_cli.learning.journal import Journal
from vitacgen_cli.observation.history import looking_back, stack
from vitacgen_cli.observation.settings import ObservationSettings
from vitacgen_cli.policy.senses import Observation
from vitacgen_cli.policy.spaces import action_space


class Transitions(NamedTuple):
    observations: Observation
    actions: Array
    rewards: Array  # the discounted sum up to the successor
    discounts: Array  # of the successor's value: 0 where the episode terminated
    successors: Observation


class FrameReplay(BaseBuffer):
    """A ring of frames for each environment. An episode's closing frame takes a slot of its own.

    Images are the space's entries of four axes (H x W x frames x C).
    """

    def __init__(
        self, steps: int, space: spaces.Dict, history: ObservationSettings, envs: int = 1
    ) -> None:
        self._history = history
        self._reach = (history.frames - 1) * history.frame_gap
        super().__init__(max(steps // envs, self._reach + 4), space, action_space(), "cpu", envs)
        self._keys = list(space)
        self._stacked = {
            k: box.shape[2] for k, box in space.items() if box.shape and len(box.shape) == 4
        }
        self.rows = Journal(self.buffer_size * envs)
        self._written, self._next_step = np.zeros((2, envs), int)
        self.heads = Fields(self, "_written", "_next_step")

    def size(self) -> int:
        return int(np.minimum(self._written, self.buffer_size).sum())

    def add(
        self,
        obs: Observation,
        next_obs: Observation,
        action: Array,
        reward: Array,
        done: Array,
        terminated: Array,
    ) -> None:
        """Take one transition of every environment. An ended one gives its closing frame."""
        envs = np.arange(self.n_envs)
        fresh = envs[self._next_step == 0]
        self._append(fresh, {key: obs[key][fresh] for key in self._keys})
        self._link(self._slots(envs, self._written - 1), action, reward, terminated)
        self._append(envs, next_obs)
        self._next_step[done] = 0

    def add_episode(
        self, observations: Observation, actions: Array, rewards: Array, terminated: bool
    ) -> None:
        """Take N steps with their N + 1 observations, into a replay of one environment."""
        steps = np.arange(len(actions) + 1)
        slots = self._slots(0, self._written[0] + steps)
        self._write(slots, observations, steps)
        self._link(slots[:-1], actions, rewards, terminated & (steps[1:] == len(actions)))
        self._written += len(steps)

    def frames(self, count: int, keys: Sequence[str], rng: np.random.Generator) -> Observation:
        return self._observe(*self._pick(count, rng), keys)

    def transitions(
        self, count: int, keys: Sequence[str], rng: np.random.Generator, gamma: float, reach: int
    ) -> Transitions:
        """Each spans `reach` steps, or fewer where its episode ends or is still running."""
        envs, counts = self._pick(count, rng)
        ends, rewards = counts.copy(), np.zeros(count, np.float32)
        discounts = np.ones(count, np.float32)
        for _ in range(reach):
            slots = self._slots(envs, ends)
            going = self.rows["has_successor"][slots]
            rewards += going * discounts * self.rows["rewards"][slots]
            discounts *= np.where(going, gamma * ~self.rows["terminated"][slots], 1)
            ends += going
        actions = self.rows["actions"][self._slots(envs, counts)]
        now, then = (self._observe(envs, at, keys) for at in (counts, ends))
        return Transitions(now, actions, rewards, discounts, then)

    def _get_samples(self, batch_inds: Array, env: Any = None) -> Any:
        raise NotImplementedError("a flat index cannot name a window; use `transitions`")

    def _slots(self, envs: Any, counts: Array) -> Array:
        return envs * self.buffer_size + counts % self.buffer_size

    def _append(self, envs: Array, observations: Mapping[str, Array]) -> None:
        self._write(self._slots(envs, self._written[envs]), observations, self._next_step[envs])
        self._written[envs] += 1
        self._next_step[envs] += 1

    def _write(self, slots: Array, observations: Mapping[str, Array], steps: Array) -> None:
        newest = {
            key: observations[key][..., -1, :] if key in self._stacked else observations[key]
            for key in self._keys
        }
        self.rows.write(
            slots, newest | {"steps": steps, "has_successor": np.zeros(len(slots), bool)}
        )

    def _link(self, slots: Array, actions: Array, rewards: Array, terminated: Array) -> None:
        links = {"actions": actions.astype(np.float32), "rewards": rewards.astype(np.float32)}
        self.rows.write(
            slots, links | {"terminated": terminated, "has_successor": np.ones(len(slots), bool)}
        )

    def _pick(self, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """Uniform among the frames that have a successor and whose history is not overwritten."""
        lost = self._written - self.buffer_size
        oldest = np.where(lost > 0, lost + self._reach, 0)
        envs, counts = rng.integers(self.n_envs, size=count), np.zeros(count, int)
        unset = np.arange(count)
        while len(unset):
            counts[unset] = rng.integers(oldest[envs[unset]], self._written[envs[unset]])
            unset = unset[~self.rows["has_successor"][self._slots(envs[unset], counts[unset])]]
        return envs, counts

    def _observe(self, envs: Array, counts: Array, keys: Sequence[str]) -> Observation:
        slots = self._slots(envs, counts)
        back = looking_back(self.rows["steps"][slots], self._history)
        windows = self._slots(envs[:, None], counts[:, None] - back)
        return {
            key: stack(self.rows[key][windows[:, -self._stacked[key] :]])
            if key in self._stacked
            else self.rows[key][slots]
            for key in keys
        }
