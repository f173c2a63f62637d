"""Target paths: waypoints, and the polyline through them."""

from collections.abc import Callable

import numpy as np
from opensimplex import OpenSimplex

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.core.geometry import as_complex
from vitacgen_cli.core.jit import compiled

WAYPOINT_X = 0.065 + 0.025 * np.arange(10)
_OVERRUN = 1.0  # metres that the polyline continues past each end


class PushPath:
    """Waypoints (N x 2, task frame), joined from the tool's start and continued past the last.

    Points are complex numbers, and a station is a distance along the line from the tool's start.
    """

    def __init__(self, waypoints: Array) -> None:
        self.waypoints = waypoints
        points = np.append(0, as_complex(waypoints))
        points = points[np.append(True, np.abs(np.diff(points)) > 1e-9)]
        last_heading = np.sign(points[-1] - points[-2])
        points = np.r_[-_OVERRUN, points, points[-1] + _OVERRUN * last_heading]
        spans = np.diff(points)
        stations = np.append(0, np.cumsum(np.abs(spans))) - _OVERRUN
        # A row for each segment: its first point, its heading, its first station and its length.
        self.line = np.column_stack([points[:-1], np.sign(spans), stations[:-1], np.abs(spans)])
        self.length = line_length(self.line)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PushPath) and np.array_equal(self.waypoints, other.waypoints)

    def station(self, point: complex) -> float:
        return nearest_station(self.line, complex(point))

    def point(self, station: float) -> complex:
        return point_at(self.line, float(station))

    def passed(self, point: complex) -> bool:
        """Whether a point has drawn level with the last waypoint."""
        return self.station(point) >= self.length


@compiled
def line_length(line: Array) -> float:
    return line[-1, 2].real


@compiled
def nearest_station(line: Array, point: complex) -> float:
    least, station = 1e300, 0.0
    for row in range(len(line)):
        local = (point - line[row, 0]) * line[row, 1].conjugate()
        along = min(max(local.real, 0.0), line[row, 3].real)
        squared = (local.real - along) ** 2 + local.imag**2
        if squared < least:
            least, station = squared, line[row, 2].real + along
    return station


@compiled
def point_at(line: Array, station: float) -> complex:
    row = 0
    while row + 1 < len(line) and line[row + 1, 2].real <= station:
        row += 1
    return line[row, 0] + line[row, 1] * (station - line[row, 2].real)


def simplex(rng: np.random.Generator) -> PushPath:
    noise = OpenSimplex(int(rng.integers(2**31)))
    wander = np.array([noise.noise2(0.1 * i, 1.0) for i in range(len(WAYPOINT_X))])
    return _across(0.1 * (wander - wander[0]))


def straight(rng: np.random.Generator) -> PushPath:
    return _across(np.zeros_like(WAYPOINT_X))


def sine(rng: np.random.Generator) -> PushPath:
    """One period, 20 mm to each side."""
    return _across(0.02 * np.sin(np.linspace(0, 2 * np.pi, len(WAYPOINT_X))))


def _across(y: Array) -> PushPath:
    return PushPath(np.column_stack([WAYPOINT_X, y]))


PathSource = Callable[[np.random.Generator], PushPath]
NAMED_PATHS: dict[str, PathSource] = {"simplex": simplex, "straight": straight, "sine": sine}
