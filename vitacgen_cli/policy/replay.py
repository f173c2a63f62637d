"""Replay that stores each frame once, and stacks frames as it is sampled."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.buffers import BaseBuffer

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.learning.checkpoint import Fields, Parts
from vitacgen_cli.learning.device import CPU
from vitacgen_cli.learning.journal import Journal
from vitacgen_cli.learning.rows import Rows
from vitacgen_cli.observation.history import looking_back, stack
from vitacgen_cli.observation.settings import ObservationSettings
from vitacgen_cli.policy.senses import Observation, Senses
from vitacgen_cli.policy.spaces import action_space, image_gap, replay_space


class Transitions(NamedTuple):
    observations: Rows
    actions: Array
    rewards: Array  # the discounted sum up to the successor
    discounts: Array  # of the successor's value: 0 where the episode terminated
    successors: Rows


class FrameReplay(BaseBuffer):
    """A ring of frames for each environment. An episode's closing frame takes a slot of its own.

    Images are the space's entries of four axes (H x W x frames x C). With a `gap`, only every
    so many steps keep theirs, and `transitions` cannot give them.
    """

    def __init__(
        self,
        steps: int,
        space: spaces.Dict,
        history: ObservationSettings,
        envs: int = 1,
        gap: int = 1,
        device: torch.device = CPU,
    ) -> None:
        self._history, self._gap = history, gap
        self._reach = (history.frames - 1) * history.frame_gap
        size = gap * math.ceil(max(steps // envs, self._reach + 4) / gap)
        super().__init__(size, space, action_space(), "cpu", envs)
        self._keys = list(space)
        self._stacked = {
            k: box.shape[2] for k, box in space.items() if box.shape and len(box.shape) == 4
        }
        self.rows, self.images = Journal(size * envs), Journal(size * envs // gap, device)
        self._written, self._next_step = np.zeros((2, envs), int)

    @classmethod
    def of(cls, senses: Senses, steps: int, envs: int, device: torch.device) -> "FrameReplay":
        return cls(steps, replay_space(senses), senses.observation, envs, image_gap(senses), device)

    @property
    def parts(self) -> Parts:
        heads = Fields(self, "_written", "_next_step")
        return {"replay": self.rows, "replay_images": self.images, "replay_heads": heads}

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

    def frames(self, count: int, keys: Sequence[str], rng: np.random.Generator) -> Rows:
        envs = rng.integers(self.n_envs, size=count)
        first, end = (-(-counts[envs] // self._gap) for counts in (self._oldest, self._written))
        return self._observe(envs, self._gap * rng.integers(first, end), keys)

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
        kept = slots % self._gap == 0
        newest = {key: observations[key][..., -1, :][kept] for key in self._stacked}
        self.images.write(slots[kept] // self._gap, newest)
        values = {key: observations[key] for key in self._keys if key not in self._stacked}
        self.rows.write(
            slots, values | {"steps": steps, "has_successor": np.zeros(len(slots), bool)}
        )

    def _link(self, slots: Array, actions: Array, rewards: Array, terminated: Array) -> None:
        links = {"actions": actions.astype(np.float32), "rewards": rewards.astype(np.float32)}
        self.rows.write(
            slots, links | {"terminated": terminated, "has_successor": np.ones(len(slots), bool)}
        )

    @property
    def _oldest(self) -> Array:
        """Each environment's first frame whose history has not been overwritten."""
        lost = self._written - self.buffer_size
        return np.where(lost > 0, lost + self._reach, 0)

    def _pick(self, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """Uniform among the frames that have a successor."""
        oldest = self._oldest
        envs, counts = rng.integers(self.n_envs, size=count), np.zeros(count, int)
        unset = np.arange(count)
        while len(unset):
            counts[unset] = rng.integers(oldest[envs[unset]], self._written[envs[unset]])
            unset = unset[~self.rows["has_successor"][self._slots(envs[unset], counts[unset])]]
        return envs, counts

    def _observe(self, envs: Array, counts: Array, keys: Sequence[str]) -> Rows:
        slots = self._slots(envs, counts)
        back = looking_back(self.rows["steps"][slots], self._history)
        windows = self._slots(envs[:, None], counts[:, None] - back) // self._gap
        return {
            key: stack(self.images[key][windows[:, -self._stacked[key] :]])
            if key in self._stacked
            else self.rows[key][slots]
            for key in keys
        }
