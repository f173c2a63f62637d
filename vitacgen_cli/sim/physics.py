"""Contact between the pad, the object and the table, in PyBullet. The arm is only drawn."""

import cmath
import math
import weakref
from dataclasses import dataclass
from typing import Any

import numpy as np

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.core.geometry import as_complex, transform
from vitacgen_cli.sim.bullet import pybullet as pb
from vitacgen_cli.sim.objects.body import Body
from vitacgen_cli.task import scene
from vitacgen_cli.task.state import TrueState, surface_radius

SUBSTEP_SECONDS = 0.005  # with twice this, objects rock and creep by themselves
_GRAVITY = 9.81
_MARGIN = 0.001  # Bullet grows every convex hull by this much
_PAD_MASS = 1e6  # so heavy that it keeps the velocity that it is given, like a stiff arm
_PAD_STIFFNESS, _PAD_DAMPING = 1500.0, 100.0  # N/m, N s/m
_FORCE_SECONDS = 0.15  # the time constant with which the gel follows the force
_TOUCHING = 0.0002
_SHARPEST = 0.005


@dataclass(frozen=True)
class Dynamics:
    """One episode's physical settings."""

    start_offset: float = 0.0
    start_yaw: float = 0.0
    mass_scale: float = 1.0
    table_friction: float = 0.25
    pad_friction: float = 10.0
    mass_offset: tuple[float, float] = (0.0, 0.0)  # as shares of the object's length and width
    tool_height: float = scene.TOOL_HEIGHT


class Physics:
    """After `reset` or `advance`, read `tcp` (x, y, yaw), `object_pose` (4 x 4) and `state`."""

    def __init__(self) -> None:
        self._client = {"physicsClientId": pb.connect(pb.DIRECT)}
        self.close = weakref.finalize(self, pb.disconnect, **self._client)
        self._points: list[list[float]] = []
        self._rows: list[list[float]] = []

    def reset(self, body: Body, dynamics: Dynamics) -> None:
        """Put the tool at the origin with the object just in front of it."""
        pb.resetSimulation(**self._client)
        pb.setGravity(0, 0, -_GRAVITY, **self._client)
        pb.setPhysicsEngineParameter(
            numSolverIterations=20,
            deterministicOverlappingPairs=1,
            # Bullet's default. All clients in a process share it, and Tactile Gym changes it.
            contactBreakingThreshold=0.02,
            **self._client,
        )
        self._dynamics, self._seconds, self._force = dynamics, 0.0, 0.0
        self.tcp = np.zeros(3)
        table = pb.createCollisionShape(pb.GEOM_PLANE, **self._client)
        self._table = pb.createMultiBody(  # as a plain rigid body it costs a tenth less to step
            0, table, basePosition=(0, 0, -_MARGIN), useMaximalCoordinates=True, **self._client
        )
        self._change(self._table, lateralFriction=dynamics.table_friction)
        self._add_pad()
        self._add_object(body)
        self.stand(dynamics.start_offset, dynamics.start_yaw, scene.START_GAP)

    def stand(self, offset: float, yaw: float, gap: float) -> None:
        """With the tool at the origin, bring the object up to the pad from ahead."""
        weight = complex(*self._mass_centre[:2]) * cmath.rect(1, yaw)
        clear = (self._outline * cmath.rect(-1, yaw)).real.max() + 0.04
        position = (clear + weight.real, offset + weight.imag, self._mass_centre[2])
        orientation = pb.getQuaternionFromEuler((0, 0, yaw))
        pb.resetBasePositionAndOrientation(self._object, position, orientation, **self._client)
        for _ in range(6):
            nearest = self._nearest()
            if abs(gap - nearest[8]) < 1e-4:
                break
            self.slide((gap - nearest[8]) / max(nearest[7][0], 0.7))
        self._observe()

    def advance(self, velocity: Array, seconds: float = scene.STEP_SECONDS) -> None:
        """Move the tool at an (x, y, yaw) velocity."""
        if seconds != self._seconds:
            self._seconds, substeps = seconds, math.ceil(seconds / SUBSTEP_SECONDS - 1e-9)
            pb.setPhysicsEngineParameter(
                fixedTimeStep=seconds, numSubSteps=substeps, **self._client
            )
        x, y, turn = velocity.tolist()
        pb.resetBaseVelocity(self._pad, (x, y, 0), (0, 0, turn), **self._client)
        lift = (0, 0, _PAD_MASS * _GRAVITY)
        centre = pb.getBasePositionAndOrientation(self._pad, **self._client)[0]
        pb.applyExternalForce(self._pad, -1, lift, centre, pb.WORLD_FRAME, **self._client)
        pb.stepSimulation(**self._client)
        self.tcp = self.tcp + velocity * seconds
        # Bullet's contact forces are those of one substep, and flicker. The trace of momentum
        # that the pad has lost gives the exact mean over the step.
        slowed = pb.getBaseVelocity(self._pad, **self._client)[0]
        self._observe(_PAD_MASS * complex(x - slowed[0], y - slowed[1]) / seconds, seconds)

    def slide(self, shift: complex) -> None:
        """Displace the object along the table, as a knock would."""
        (x, y, z), orientation = pb.getBasePositionAndOrientation(self._object, **self._client)
        position = (x + shift.real, y + shift.imag, z)
        pb.resetBasePositionAndOrientation(self._object, position, orientation, **self._client)

    def _change(self, body: int, link: int = -1, **settings: Any) -> None:
        pb.changeDynamics(body, link, **settings, **self._client)

    def _hull(self, vertices: Array) -> int:
        # PyBullet never releases the list that it is given, or its rows, so they are used again.
        self._rows.extend([] for _ in vertices[len(self._rows) :])
        self._points[:] = self._rows[: len(vertices)]
        for row, vertex in zip(self._points, vertices.tolist(), strict=True):
            row[:] = vertex
        return pb.createCollisionShape(pb.GEOM_MESH, vertices=self._points, **self._client)

    def _add_pad(self) -> None:
        half_width, half_height = scene.PAD_WIDTH / 2 - _MARGIN, scene.PAD_HEIGHT / 2 - _MARGIN
        y, z = np.meshgrid(half_width * np.linspace(-1, 1, 11), half_height * np.arange(-1, 2))
        face = np.stack([scene.pad_surface(y, z) - _MARGIN, y, z], -1)
        back = face[::2, ::10] - (0.02, 0, 0)
        self._pad = pb.createMultiBody(
            _PAD_MASS,
            self._hull(np.vstack([*face, *back])),
            basePosition=(0, 0, self._dynamics.tool_height),
            **self._client,
        )
        pb.setCollisionFilterPair(self._pad, self._table, -1, -1, False, **self._client)
        friction = self._dynamics.pad_friction
        self._change(self._pad, lateralFriction=friction, linearDamping=0, angularDamping=0)
        # Bullet ignores these two when they share a call with some other settings.
        self._change(self._pad, contactStiffness=_PAD_STIFFNESS, contactDamping=_PAD_DAMPING)

    def _add_object(self, body: Body) -> None:
        main = body.hulls[0]
        size = np.ptp(main, axis=0)
        base = as_complex(main[main[:, 2] < main[:, 2].min() + 1e-4])
        self._support_radius = float(np.abs(base).mean())
        self._outline = as_complex(main)
        self._mass = body.mass * self._dynamics.mass_scale
        # Weight near the edge of a small base, such as an apple's, would topple the object.
        limit = np.array([np.ptp(base.real), np.ptp(base.imag)]) / 5
        offset = np.clip(self._dynamics.mass_offset * size[:2], -limit, limit)
        self._mass_centre = np.append(offset, size[2] / 2)
        first, *others = (self._hull(_shrunk(hull) - self._mass_centre) for hull in body.hulls)
        count = len(others)
        self._object = pb.createMultiBody(
            self._mass,
            first,
            linkMasses=[0.0] * count,
            linkCollisionShapeIndices=others,
            linkVisualShapeIndices=[-1] * count,
            linkPositions=[(0, 0, 0)] * count,
            linkOrientations=[(0, 0, 0, 1)] * count,
            linkInertialFramePositions=[(0, 0, 0)] * count,
            linkInertialFrameOrientations=[(0, 0, 0, 1)] * count,
            linkParentIndices=[0] * count,
            linkJointTypes=[pb.JOINT_FIXED] * count,
            linkJointAxis=[(0, 0, 1)] * count,
            **self._client,
        )
        # Bullet multiplies the two bodies' frictions, so 1 leaves the table's and the pad's.
        for link in range(-1, count):
            self._change(self._object, link, lateralFriction=1.0)
        for link in range(count):
            pb.setCollisionFilterPair(self._object, self._table, link, -1, False, **self._client)

    def _nearest(self) -> tuple[Any, ...]:
        points = pb.getClosestPoints(self._object, self._pad, 10.0, **self._client)
        return min(points, key=lambda point: point[8])

    def _observe(self, push: complex = 0, seconds: float = 0) -> None:
        position, orientation = pb.getBasePositionAndOrientation(self._object, **self._client)
        rotation = np.array(pb.getMatrixFromQuaternion(orientation)).reshape(3, 3)
        origin = position - rotation @ self._mass_centre
        self.object_pose = transform(rotation, origin)
        contact, normal, gap = self._feel(push, seconds)
        yaw = math.atan2(rotation[1, 0], rotation[0, 0])
        self.state = TrueState(
            *origin[:2].tolist(),
            yaw,
            *position[:2],
            contact.real,
            contact.imag,
            normal,
            max(surface_radius(self._outline, normal - yaw), _SHARPEST),
            gap,
            self._force,
            self._support_radius,
            self._mass,
            self._dynamics.table_friction,
            self._dynamics.pad_friction,
        )  # type: ignore[call-arg]

    def _feel(self, push: complex, seconds: float) -> tuple[complex, float, float]:
        """Update the force, and return the contact's place, inward normal and gap.

        In Bullet's contact records 5 is the point on the object, 7 the normal toward it, 8 the
        distance and 9 the force in the last substep.
        """
        points = pb.getContactPoints(self._object, self._pad, **self._client)
        pressing = [point for point in points if point[9] > 0]
        total = sum(point[9] for point in pressing)
        shares = [(p, p[9] / total) for p in pressing] or [(self._nearest(), 1.0)]
        gap = min(point[8] for point, _ in shares)
        contact = sum(share * complex(*point[5][:2]) for point, share in shares)
        normal = cmath.phase(sum(share * complex(*point[7][:2]) for point, share in shares))
        force = max((push * cmath.rect(1, -normal)).real, 0)
        self._force += (1 - math.exp(-seconds / _FORCE_SECONDS)) * (force - self._force)
        if gap > _TOUCHING:
            self._force = 0.0
        return contact, normal, gap


def _shrunk(hull: Array) -> Array:
    """Make room for the margin at the sides. The table is lowered by it instead."""
    middle = (hull.min(0) + hull.max(0)) / 2
    scale = np.maximum(1 - 2 * _MARGIN / np.ptp(hull, axis=0), 0.1)
    return middle + (hull - middle) * (scale[0], scale[1], 1)
