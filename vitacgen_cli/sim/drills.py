"""Drills: still pictures of an object against the pad, each posed independently of the last.

Within a push the object hardly moves against the tool, so a network can pass its lessons by
recognising the scene. It has to learn to see only when each scene comes in many unrelated poses.
"""

import math
from collections.abc import Generator, Iterator

import numpy as np

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.core.geometry import upright
from vitacgen_cli.core.seeds import Purpose, episode_seed, stream
from vitacgen_cli.observation.context import view_context
from vitacgen_cli.observation.located import located
from vitacgen_cli.observation.settings import ObservationSettings
from vitacgen_cli.sim.objects.settings import MeshSettings
from vitacgen_cli.sim.settings import SimSettings
from vitacgen_cli.sim.simulator import Simulator
from vitacgen_cli.task.scene import MAX_YAW

_ROUND = 0.09  # surfaces of a smaller radius roll on the pad, and are met at any angle


class Drills(Simulator):
    def batch(self, seed: int, scenes: int, poses: int) -> dict[str, Array]:
        """Rows of `rgb`, `touch`, `view` (that part of the context) and `located`."""
        rng = stream(seed, "drills")
        rows = [row for _ in range(scenes) for row in self._scene(poses, rng)]
        return {key: np.stack([row[key] for row in rows]) for key in rows[0]}

    def _scene(self, poses: int, rng: np.random.Generator) -> Iterator[dict[str, Array]]:
        self._build(episode_seed(Purpose.TRAIN, int(rng.integers(2**63))))
        start = self._physics.state
        drag = 9.81 * start.mass * start.table_friction
        for _ in range(poses):
            self._pose_object(start.x, start.surface_radius < _ROUND, rng)
            self._true_camera = self._tier.miscalibrate(self._camera, rng)
            x, y, yaw = rng.uniform(0, 0.27), rng.normal(0, 0.055), rng.normal(0, 0.42)
            tcp = np.array([x, y, min(max(yaw, -MAX_YAW), MAX_YAW)])
            # Contact is worked out with the tool at the origin, and both are then moved.
            pose = upright(x, y, 0, tcp[2]) @ self._physics.object_pose
            state = self._physics.state
            force = drag * rng.uniform(0.6, 1.2) * (state.gap < 0)
            rgb, touch = self._images(tcp, pose, force)
            view = view_context(tcp[None], self._camera, self._dynamics.tool_height)[0]
            yield {"rgb": rgb, "touch": touch, "view": view, "located": located(state, np.zeros(3))}

    def _pose_object(self, ahead: float, rolls: bool, rng: np.random.Generator) -> None:
        yaw = rng.normal(0, 0.5 if rolls else rng.choice((0.12, 0.35)))
        spread = 0.22 * ahead + 0.002
        offset = min(max(rng.normal(0, spread), -2.5 * spread), 2.5 * spread)
        offset += 0 if rolls else ahead * math.sin(yaw)
        gap = -0.0003 if rng.random() < 0.94 else rng.uniform(0, 0.005)
        self._physics.stand(offset, yaw, gap)


def serve_drills(
    sim: SimSettings, mesh: MeshSettings, observation: ObservationSettings
) -> Generator[dict[str, Array], tuple[int, int, int], None]:
    """Answers each (seed, scenes, poses) with a batch."""
    drills = Drills(sim, mesh, observation)
    order = yield {}
    while True:
        order = yield drills.batch(*order)
