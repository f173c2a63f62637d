"""What passes between a rig (simulated or real) and an agent."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from vitacgen_cli.core.arrays import Array, Image
from vitacgen_cli.core.camera import Camera
from vitacgen_cli.core.geometry import as_complex
from vitacgen_cli.task.paths import PushPath
from vitacgen_cli.task.scene import TOOL_HEIGHT
from vitacgen_cli.task.scoring import THRESHOLD, Score, score
from vitacgen_cli.task.state import TrueState


@dataclass(frozen=True, eq=False)
class Frame:
    """One moment. A real rig has no touch or state; a simulator may be told to skip images."""

    tcp: Array  # the tool's x, y and yaw in the task frame
    rgb: Image | None = None  # the virtual view
    touch: Image | None = None  # true contact depth, H x W x 1
    state: TrueState | None = None


@dataclass(frozen=True, eq=False)
class Decision:
    action: Array  # sideways speed and yaw rate in [-1, 1]
    stop: bool = False
    touch: Image | None = None  # the touch that the agent generated
    centre: complex | None = None  # where the agent takes the object to be, in the task frame
    memory: Array | None = None  # see observation/memory.py


@dataclass(eq=False)
class Episode:
    """A push, running or ended. `decisions[i]` led from `frames[i]` to `frames[i + 1]`."""

    object: str
    seed: int
    path: PushPath
    camera: Camera  # as calibrated, which is not exactly where it stands
    frames: list[Frame]
    tool_height: float = TOOL_HEIGHT
    decisions: list[Decision] = field(default_factory=list)

    @property
    def tcps(self) -> Array:
        return np.array([frame.tcp for frame in self.frames])

    @property
    def centres(self) -> list[complex]:
        """The object's true track: empty where the rig cannot know it."""
        return [frame.state.centre for frame in self.frames if frame.state]

    def score(self, threshold: float = THRESHOLD) -> Score:
        return score(self.path, self.centres, as_complex(self.tcps).tolist(), threshold)


class Rig(Protocol):
    def reset(self, seed: int) -> Episode:
        """Get ready for a push, and return it with its first frame."""

    def step(self, action: Array) -> Frame:
        """Carry out an action for one control period."""


class Agent(Protocol):
    """All that an agent remembers is in the episode, so one agent can drive many at once."""

    def decide(self, episodes: Sequence[Episode]) -> list[Decision]:
        """What to do at each episode's newest frame."""
