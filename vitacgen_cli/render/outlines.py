"""The lines that bound each face on the screen, found for eight faces at a time."""

import numpy as np

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.core.jit import inlined
from vitacgen_cli.core.triples import Triple, cross, dot
from vitacgen_cli.render.lane_memory import load, load_rows, store
from vitacgen_cli.render.lanes import LANES, Lanes, cast, ceil, marks, maximum, minimum, where

# The rows of a table with a column for each face. The first four have three rows each.
SLOPES, STARTS, ENDS, NEARNESS, TOP, BOTTOM = 0, 3, 6, 9, 12, 13
LEAST_FACING = 1e-12

_OVERLAP = 1e-6  # samples by which faces grow, so that rounding opens no crack between them
_ROW_OVERLAP = 1e-3  # the same for their first and last rows, which are found in single precision

Sides = tuple[Triple, Triple, Triple]


@inlined
def edges(p: Triple, q: Triple, r: Triple) -> tuple[Sides, float]:
    """The line opposite each corner, positive inside, and a number that is positive from the front.

    Corners are (column, row, 1) x w. With no division, this holds for one behind the camera.
    """
    first = cross(r, q)
    return (first, cross(p, r), cross(q, p)), dot(first, p)


@inlined
def outline(
    clip: Array, faces: Array, first: int, own: Lanes, size: tuple[int, int], table: Array
) -> Lanes:
    """Fill the table for the faces from `first` on, and say which of the `own` may show."""
    a = load_rows(clip, load(faces, first))
    b = load_rows(clip, load(faces, first + faces.shape[1]))
    c = load_rows(clip, load(faces, first + 2 * faces.shape[1]))
    (left, right), (top, bottom) = _range(a[4], b[4], c[4]), _range(a[5], b[5], c[5])
    nearest, farthest = _range(a[3], b[3], c[3])
    behind = nearest <= 1e-9
    top = where(behind, 0, ceil(maximum(top - _ROW_OVERLAP, 0)))
    bottom = minimum(where(behind, size[1], bottom + _ROW_OVERLAP), size[1] - 1)
    within = behind | ((left <= size[0]) & (right >= -1))
    showing = own & within & (top <= bottom) & (farthest > 0)
    if not marks(showing):
        return showing
    sides, facing = edges(
        _doubles(a[0], a[1], a[3]), _doubles(b[0], b[1], b[3]), _doubles(c[0], c[1], c[3])
    )
    showing &= facing > LEAST_FACING
    if not marks(showing):
        return showing
    (e, f, g), scale, heights = sides, 1 / facing, _doubles(a[2], b[2], c[2])
    for i in range(3):
        _note_limit(sides[i], i, table)
        nearness = dot(heights, (e[i], f[i], g[i])) * scale
        store(table, LANES * (NEARNESS + i), cast(nearness, np.float32))
    store(table, LANES * TOP, top)
    store(table, LANES * BOTTOM, bottom)
    return showing


@inlined
def _range(a: Lanes, b: Lanes, c: Lanes) -> tuple[Lanes, Lanes]:
    return minimum(minimum(a, b), c), maximum(maximum(a, b), c)


@inlined
def _doubles(a: Lanes, b: Lanes, c: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """With these, two faces find the same line for the edge that they share."""
    return cast(a, np.float64), cast(b, np.float64), cast(c, np.float64)


@inlined
def _note_limit(line: tuple[Lanes, Lanes, Lanes], index: int, table: Array) -> None:
    """A line's slope in columns per row, and its column in row 0 as a start and as an end."""
    a, b, c = line
    wide, high = maximum(a, 0 - a), maximum(b, 0 - b)
    least = 1e-9 * high + 1e-24
    scale = -1 / where(wide > least, a, least)
    column = cast((c + _OVERLAP * (wide + high)) * scale, np.float32)
    store(table, LANES * (SLOPES + index), cast(b * scale, np.float32))
    store(table, LANES * (STARTS + index), where(scale < 0, column, -1e30))
    store(table, LANES * (ENDS + index), where(scale < 0, 1e30, column))
