"""True state. It serves the teacher, the critic, losses and scoring, and never an agent."""

import cmath
import math
from typing import NamedTuple

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.core.jit import compiled

_SPREAD = math.radians(10)  # wide enough to smooth over the facets of a round hull


class TrueState(NamedTuple):
    """In the task frame and SI units. A dataset's `states` has these columns, in this order."""

    x: float  # the centre of the base that the object stands on
    y: float
    yaw: float
    mass_x: float  # the centre of mass
    mass_y: float
    contact_x: float  # where the pad presses, or the object's nearest point while they are apart
    contact_y: float
    normal: float  # the heading of the object's inward normal there
    surface_radius: float  # of the outline's curvature there; large for a flat face
    gap: float  # negative while the pad is pressed in
    force: float
    support_radius: float  # the mean distance of the base's rim from its centre
    mass: float
    table_friction: float
    pad_friction: float

    @property
    def centre(self) -> complex:
        return complex(self.x, self.y)


@compiled
def surface_radius(outline: Array, normal: float) -> float:
    """The radius of curvature of a convex outline (complex points) at a given inward normal.

    For a support function h of the normal's angle, that radius is h + h''.
    """
    outward, turn = cmath.rect(-1.0, -normal), cmath.rect(1.0, _SPREAD)
    left = middle = right = -1e9
    for point in outline:
        along = point * outward
        left, middle = max(left, (along * turn.conjugate()).real), max(middle, along.real)
        right = max(right, (along * turn).real)
    return (left + right - 2 * middle * math.cos(_SPREAD)) / (2 - 2 * math.cos(_SPREAD))
