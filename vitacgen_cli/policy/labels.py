"""What training, and only training, takes from true state."""

import cmath

import numpy as np

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.observation.located import HIDDEN, LOCATED, SCALE, hidden, located
from vitacgen_cli.task.state import TrueState

PRIVILEGED = LOCATED + HIDDEN + 5


def privileged(state: TrueState, tcp: Array, waypoint: complex) -> Array:
    """True state in the tool's frame, scaled to be of order one. It begins with `located`."""
    goal = (waypoint - state.centre) * cmath.rect(0.5 / SCALE, -tcp[2])
    rest = (
        goal.real,
        goal.imag,
        state.support_radius / SCALE - 2,
        state.force,
        4 * state.table_friction,
    )
    return np.concatenate([located(state, tcp), hidden(state, tcp), rest], dtype=np.float32)
