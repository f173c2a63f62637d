"""The simulated rig."""

import cmath
from collections import deque

import numpy as np

from vitacgen_cli.core.arrays import Array, Image
from vitacgen_cli.core.camera import Camera
from vitacgen_cli.core.geometry import invert, upright
from vitacgen_cli.core.seeds import stream
from vitacgen_cli.observation.episode import Episode, Frame
from vitacgen_cli.observation.settings import ObservationSettings
from vitacgen_cli.observation.views import as_seen, blank_outside, virtual_view
from vitacgen_cli.sim.objects.settings import MeshSettings
from vitacgen_cli.sim.objects.sources import object_source
from vitacgen_cli.sim.physics import Physics
from vitacgen_cli.sim.settings import SimSettings
from vitacgen_cli.sim.stage import Stage
from vitacgen_cli.sim.tiers import SLIDE_PER_STEP, SLIDE_STEPS, TIERS
from vitacgen_cli.sim.touch import TouchSensor
from vitacgen_cli.task.actions import tool_velocity
from vitacgen_cli.task.path_file import path_source
from vitacgen_cli.task.scene import nominal_camera


def central_camera(settings: SimSettings) -> Camera:
    return settings.camera.camera() if settings.camera else nominal_camera()


class Simulator:
    """An episode depends on its seed and its actions alone. Without `observation`: no images."""

    def __init__(
        self, settings: SimSettings, mesh: MeshSettings, observation: ObservationSettings | None
    ) -> None:
        self._sources = [object_source(spec, mesh) for spec in settings.objects]
        self._paths = path_source(settings.path)
        self._tier = TIERS[settings.tier]
        self._central_camera = central_camera(settings)
        self._observation = observation
        self._physics = Physics()

    def reset(self, seed: int) -> Episode:
        name, path = self._build(seed), self._paths(stream(seed, "path"))
        return Episode(name, seed, path, self._camera, [self._frame()], self._dynamics.tool_height)

    def _build(self, seed: int) -> str:
        """Set the scene, and return the object's name."""
        rng = stream(seed, "object")
        source = self._sources[rng.integers(len(self._sources))]
        body = source.draw(rng)
        self._dynamics, self.mishaps = self._tier.draw_physics(body, stream(seed, "physics"))
        self._physics.reset(body, self._dynamics)
        self._true_camera, self._camera = self._tier.draw_camera(
            self._central_camera, stream(seed, "camera")
        )
        if self._observation:
            self._stage = Stage(body, self._tier.looks, stream(seed, "looks"))
            self._sensor = TouchSensor(body, self._observation.touch_size)
        self._pending = deque([np.zeros(2)] * self.mishaps.delay)
        self._steps = 0
        return source.name

    def step(self, action: Array) -> Frame:
        physics, mishaps = self._physics, self.mishaps
        self._pending.append(np.array(action))
        if mishaps.slide_side and 0 <= self._steps - mishaps.slide_start < SLIDE_STEPS:
            physics.slide(1j * cmath.rect(mishaps.slide_side * SLIDE_PER_STEP, physics.tcp[2]))
        physics.advance(tool_velocity(self._pending.popleft(), physics.tcp))
        self._steps += 1
        return self._frame()

    def close(self) -> None:
        self._physics.close()

    def _frame(self) -> Frame:
        tcp, state = self._physics.tcp, self._physics.state
        if not self._observation:
            return Frame(tcp, state=state)
        return Frame(tcp, *self._images(tcp, self._physics.object_pose, state.force), state)

    def _images(self, tcp: Array, object_pose: Array, force: float) -> tuple[Image, Image]:
        assert self._observation
        x, y, yaw = tcp.tolist()
        tool_pose = upright(x, y, self._dynamics.tool_height, yaw)
        view = virtual_view(self._camera, tcp, self._observation)
        seen = as_seen(view, self._camera, self._true_camera)
        rgb = blank_outside(self._stage.draw(seen, tool_pose, object_pose), self._camera, view)
        return rgb, self._sensor.read(invert(tool_pose) @ object_pose, force)
