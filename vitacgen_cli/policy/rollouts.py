"""The workers' environments as Stable-Baselines3 sees them, with every step kept for replay."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnv

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.core.errors import DivergedError
from vitacgen_cli.learning.checkpoint import Fields
from vitacgen_cli.learning.log import TrainingLog
from vitacgen_cli.observation.history import looking_back
from vitacgen_cli.observation.memory import blank
from vitacgen_cli.policy.pilot import Pilot
from vitacgen_cli.policy.replay import FrameReplay
from vitacgen_cli.policy.senses import Observation, Senses
from vitacgen_cli.policy.spaces import action_space, learner_space
from vitacgen_cli.policy.workers import Outcome, Record, Start, Workers
from vitacgen_cli.task.exploration import exploration_noise
from vitacgen_cli.task.scene import MAX_STEPS

_STATE = ("_recent", "_latest", "_memories", "_episodes", "_steps", "_returns", "_noise_seeds")


class Rollouts(VecEnv):
    """The generator and the perception run here, once for each step of all the environments."""

    def __init__(
        self, workers: Workers, pilot: Pilot, senses: Senses, replay: FrameReplay, log: TrainingLog
    ) -> None:
        space, envs = learner_space(senses), workers.envs
        super().__init__(envs, space, action_space())
        self.keys = list(space)
        self._workers, self._pilot, self._senses = workers, pilot, senses
        self._replay, self._log = replay, log
        self._depth = (senses.observation.frames - 1) * senses.observation.frame_gap + 1
        self._recent: dict[str, Array] = {}  # a ring of frames for each environment
        self._latest: Observation = {}
        self._episodes, self._steps, self._noise_seeds = np.zeros((3, envs), int)
        self._returns, self._memories = np.zeros(envs), blank(envs)
        self._actions, self._under_way = np.zeros((envs, MAX_STEPS, 2)), False
        self._state = Fields(self, *_STATE, "_actions", "_under_way")

    def reset(self) -> Observation:
        self._latest = self._begin(dict(enumerate(self._replayed())))
        return self._shown()

    def state_dict(self) -> dict[str, Any]:
        return self._state.state_dict()

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """The simulator repeats itself exactly, so running episodes are played again."""
        self._state.load_state_dict(state)
        self._replayed()
        if self._under_way:
            self._workers.send(self._actions[range(self.num_envs), self._steps])

    def exploration(self) -> Array:
        """Each episode's action noise for its next step."""
        places = zip(self._noise_seeds.tolist(), self._steps, strict=True)
        return np.array([exploration_noise(seed)[step] for seed, step in places])

    def step_async(self, actions: Array) -> None:
        if not np.isfinite(actions).all():
            raise DivergedError("an action is no longer finite")
        self._actions[range(self.num_envs), self._steps], self._under_way = actions, True
        self._workers.send(self._actions[range(self.num_envs), self._steps])

    def step_wait(self) -> tuple[Observation, Array, Array, list[dict[str, Any]]]:
        outcomes: list[Outcome] = self._workers.receive()
        envs, self._under_way = np.arange(self.num_envs), False
        actions = self._actions[envs, self._steps]
        rewards = np.array([outcome.reward for outcome in outcomes])
        terminated, done = np.array([(o.terminated, bool(o.restart)) for o in outcomes]).T
        self._steps += 1
        self._returns += rewards
        before, self._latest = self._latest, self._observe(envs, [o.record for o in outcomes])
        self._replay.add(before, self._latest, actions, rewards, done, terminated)
        infos = [self._ending(env, terminated[env]) if done[env] else {} for env in envs.tolist()]
        if starts := {env: o.restart for env, o in enumerate(outcomes) if o.restart}:
            self._episodes += done
            for key, rows in self._begin(starts).items():
                self._latest[key][done] = rows
        return self._shown(), rewards, done, infos

    def _shown(self) -> Observation:
        return {key: self._latest[key] for key in self.keys}

    def _ending(self, env: int, terminated: bool) -> dict[str, Any]:
        self._log.record({"success_rate": terminated, "return": self._returns[env]})
        closing = {key: rows[env].copy() for key, rows in self._shown().items()}
        return {"terminal_observation": closing, "TimeLimit.truncated": not terminated}

    def _replayed(self) -> list[Start]:
        plays = zip(self._episodes.tolist(), self._actions, self._steps, strict=True)
        return self._workers.begin([(episode, actions[:step]) for episode, actions, step in plays])

    def _begin(self, starts: dict[int, Start]) -> Observation:
        envs = np.array(list(starts))
        self._steps[envs], self._returns[envs] = 0, 0
        self._noise_seeds[envs] = [start.seed for start in starts.values()]
        return self._observe(envs, [start.record for start in starts.values()])

    def _observe(self, envs: Array, records: Sequence[Record]) -> Observation:
        def column(key: str) -> Array:
            return np.stack([record[key] for record in records])

        steps = self._steps[envs]
        back = looking_back(steps, self._senses.observation)
        index = envs[:, None] * self._depth + (steps[:, None] - back) % self._depth
        for key in self._senses.sensed:
            if key not in self._recent:
                self._recent[key] = column(key).repeat(self._depth, 0)
            self._recent[key][index[:, -1]] = column(key)
        windows = {key: images[index] for key, images in self._recent.items()}
        observation = self._senses.observe(windows, column("context"))
        memories, _ = self._pilot.watch(observation, self._memories[envs], steps)
        self._memories[envs] = memories
        return observation | {"memory": memories, "privileged": column("privileged")}

    def close(self) -> None:
        self._workers.close()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [{"render_mode": None}[attr_name]] * self.num_envs

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False] * self.num_envs

    def set_attr(self, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError("the environments are in other processes")

    env_method = set_attr
