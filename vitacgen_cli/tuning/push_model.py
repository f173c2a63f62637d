"""A quasi-static model of pushing, fast enough to search over. Points are complex numbers.

The table's friction is an ellipsoidal limit surface and the pad's is a Coulomb cone (Lynch,
Maekawa and Tanie, 1992). Near the contact, the pad and the object are circular arcs.
"""

import math
from typing import NamedTuple

from vitacgen_cli.core.jit import compiled
from vitacgen_cli.task.actions import SPEED, YAW_RATE
from vitacgen_cli.task.scene import MAX_YAW, PAD_DOME_RADIUS, PAD_WIDTH

_EDGE = (PAD_WIDTH / 2 - 0.001) / PAD_DOME_RADIUS  # the sine of the normal at the pad's edge
_EDGE_POINT = PAD_DOME_RADIUS * complex(math.sqrt(1 - _EDGE**2) - 1, _EDGE)
_MAX_YAW_SINE = math.sin(MAX_YAW)


class Pose(NamedTuple):
    tool: complex
    heading: complex  # unit length
    weight: complex  # the object's centre of mass
    turned: complex  # unit length: how far the object has turned since the start


class Shape(NamedTuple):
    arc: complex  # the centre of the surface's curvature, from the centre of mass
    gyration: float  # the ratio of the table's greatest torque to its greatest force
    cone: complex  # unit length: the edge of the pad's friction cone, from the normal


@compiled
def advance(pose: Pose, shape: Shape, sideways: float, turn: float, length: float) -> Pose:
    """Hold an action while the tool advances by `length`."""
    travel = pose.heading * complex(1, sideways)
    travel = length * complex(min(travel.real, 1), min(1, max(-1, travel.imag)))
    swing = turn * length * YAW_RATE / SPEED
    room = (_MAX_YAW_SINE - math.copysign(1, swing) * pose.heading.imag) / pose.heading.real
    swing = math.copysign(min(abs(swing), max(room, 0)), swing)

    on_pad, normal = contact(
        (pose.weight + shape.arc * pose.turned - pose.tool) * pose.heading.conjugate()
    )
    on_pad, normal = on_pad * pose.heading, normal * pose.heading
    arm, push = pose.tool + on_pad - pose.weight, travel + 1j * swing * on_pad

    spin = _cross(arm, push) / (shape.gyration**2 + arm.real**2 + arm.imag**2)
    shift = push - 1j * spin * arm  # the force is parallel to this
    force = shift * normal.conjugate()
    if abs(force.imag) * shape.cone.real > force.real * shape.cone.imag:  # the pad slips
        shift = normal * complex(shape.cone.real, math.copysign(shape.cone.imag, force.imag))
        spin = _cross(arm, shift) / shape.gyration**2
        yields = ((shift + 1j * spin * arm) * normal.conjugate()).real
        scale = max((push * normal.conjugate()).real, 0) / max(yields, 0.05)
        shift, spin = shift * scale, spin * scale
    return Pose(
        pose.tool + travel,
        pose.heading * _turn(swing),
        pose.weight + shift,
        pose.turned * _turn(spin),
    )


@compiled
def contact(arc: complex) -> tuple[complex, complex]:
    """Where the pad meets an arc with this centre, and the normal there, in the tool's frame."""
    normal = _unit(arc + PAD_DOME_RADIUS)
    if abs(normal.imag) <= _EDGE:
        return PAD_DOME_RADIUS * (normal - 1), normal
    edge = _EDGE_POINT if normal.imag > 0 else _EDGE_POINT.conjugate()
    return edge, _unit(arc - edge)


@compiled
def _unit(vector: complex) -> complex:
    return vector * (1 / math.sqrt(vector.real**2 + vector.imag**2 + 1e-18))


@compiled
def _turn(angle: float) -> complex:
    """exp(i angle) for a small angle."""
    return complex(1 - angle**2 / 2, angle - angle**3 / 6)


@compiled
def _cross(a: complex, b: complex) -> float:
    return a.real * b.imag - a.imag * b.real
