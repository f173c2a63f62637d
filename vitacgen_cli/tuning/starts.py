"""First frames of the simulator's training episodes, as the quasi-static model needs them."""

import cmath

import numpy as np

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.core.progress import progress
from vitacgen_cli.core.seeds import Purpose, episode_seed
from vitacgen_cli.sim.objects.settings import MeshSettings
from vitacgen_cli.sim.settings import SimSettings
from vitacgen_cli.sim.simulator import Simulator
from vitacgen_cli.task.paths import WAYPOINT_X
from vitacgen_cli.task.scene import START_GAP

# Flat faces are the hardest to steer, and easy episodes teach little.
_WORLDS = (
    SimSettings(objects=("shapes", "shapes", "shapes", "tea-box", "meat-can", "mug"), tier="wide"),
    SimSettings(
        objects=("shapes", "tea-box", "tea-box", "tea-box", "meat-can", "mug"), tier="hard"
    ),
)

START = np.dtype(
    [
        ("weight", complex),  # the centre of mass
        ("centre", complex),  # the base's centre, from there
        ("arc", complex),  # the centre of the surface's curvature, from there too
        *((name, float) for name in ("surface_radius", "gyration", "pad_friction", "slide")),
        ("slide_start", int),
        ("line", complex, (len(WAYPOINT_X) + 2, 4)),
    ]
)


def draw_starts(count: int) -> Array:
    simulators = [Simulator(world, MeshSettings(), None) for world in _WORLDS]
    starts = np.zeros(count, START)
    with progress("Drawing episodes", count) as advance:
        for index in range(count):
            simulator = simulators[index % len(simulators)]
            episode = simulator.reset(episode_seed(Purpose.TRAIN, 0, index))
            state, mishaps = episode.frames[0].state, simulator.mishaps
            assert state
            weight = complex(state.mass_x, state.mass_y)
            touched = complex(state.contact_x, state.contact_y)
            starts[index] = (
                weight - START_GAP,
                state.centre - weight,
                touched + cmath.rect(state.surface_radius, state.normal) - weight,
                state.surface_radius,
                state.support_radius,
                state.pad_friction,
                mishaps.slide_side,
                mishaps.slide_start,
                episode.path.line,
            )
            advance(1)
    return starts


def varied(starts: Array, count: int, rng: np.random.Generator) -> Array:
    """Some starts, each with another's path, and with friction spread otherwise under its base."""
    chosen = rng.choice(starts, count)
    chosen["line"] = starts["line"][rng.integers(len(starts), size=count)]
    mirrored = rng.random(count) < 0.5
    chosen["line"][mirrored] = chosen["line"][mirrored].conj()
    chosen["gyration"] *= rng.uniform(0.65, 0.9, count)  # as measured against PyBullet
    return chosen
