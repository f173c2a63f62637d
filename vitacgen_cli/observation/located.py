"""True state as networks take it: the part that they learn to see, and the part that is hidden.

Values are in the tool's frame, and scaled by how much a given error matters.
"""

import cmath

import numpy as np

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.core.jit import compiled
from vitacgen_cli.task.scene import PAD_DOME_RADIUS
from vitacgen_cli.task.state import TrueState

POSE, LOCATED, HIDDEN = 4, 6, 4  # how many values; the pose is the start of what is located
SCALE = 0.02  # metres for each unit
_TYPICAL = 0.04


def located(state: TrueState, tcp: Array) -> Array:
    """The `pose`, the contact's place across the pad, and the gap."""
    x, y, yaw = tcp.tolist()
    tool, to_tool = complex(x, y), cmath.rect(1, -yaw)
    contact = (complex(state.contact_x, state.contact_y) - tool) * to_tool
    slant = cmath.phase(cmath.rect(1, state.normal) * to_tool)
    values = pose((state.centre - tool) * to_tool, slant, state.surface_radius)
    return np.array([*values, contact.imag / (2 * SCALE), state.gap / SCALE], np.float32)


def hidden(state: TrueState, tcp: Array) -> Array:
    weight = (complex(state.mass_x, state.mass_y) - state.centre) * cmath.rect(1, -tcp[2])
    return np.array(secrets(weight, state.pad_friction), np.float32)


@compiled
def pose(centre: complex, slant: float, surface_radius: float) -> tuple[float, ...]:
    """The object's centre, the angle of the contact's normal, and how flat the surface is."""
    flatness = surface_radius / (surface_radius + PAD_DOME_RADIUS) - 0.6
    return (centre.real - _TYPICAL) / SCALE, centre.imag / SCALE, 2 * slant, flatness


@compiled
def secrets(weight: complex, pad_friction: float) -> tuple[float, ...]:
    """A one to say that they are known, the centre of mass, and how slippery the pad is."""
    return 1.0, 2 * weight.real / SCALE, 2 * weight.imag / SCALE, 2 / (0.5 + pad_friction)


def centre_in_tool_frame(estimate: Array) -> complex:
    return complex(*estimate[:2].tolist()) * SCALE + _TYPICAL
