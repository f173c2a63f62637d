"""Shadow maps, placed so that their few samples fall on what a camera shows."""

import math
from typing import NamedTuple

import numpy as np

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.core.jit import compiled, inlined
from vitacgen_cli.core.triples import Triple
from vitacgen_cli.render.lane_memory import pairs
from vitacgen_cli.render.lanes import Lanes, cast, where
from vitacgen_cli.render.spans import as_sample

_REACH = 0.8  # metres to each side of the origin within which shadows fall
_RECEIVER_HEIGHT = 0.10  # things up to this height have their shadows in the map
_LOWEST, _HIGHEST = -1.0, 3.0


class ShadowMap(NamedTuple):
    samples: Array
    projection: Array  # the view that the samples were drawn with
    clearance: Array  # how far off each mesh its shadow is looked up, so that it does not speckle


@compiled
def fit_shadows(
    intrinsics: Array, pose: Array, width: int, height: int, lamp: Triple, size: int
) -> tuple[Array, int, int]:
    """A view along the lamp's rays onto the plane z = 0, and its rows and columns.

    There are about `size` squared samples. The higher a point is, the nearer it is.
    """
    lean = lamp[0] / lamp[2], lamp[1] / lamp[2]
    low, high = np.full(2, _REACH), np.full(2, -_REACH)
    for column, row in ((0, 0), (width, 0), (0, height), (width, height)):
        right = (column - 0.5 - intrinsics[0, 2]) / intrinsics[0, 0]
        down = (row - 0.5 - intrinsics[1, 2]) / intrinsics[1, 1]
        fall = max(-(pose[2, 0] * right + pose[2, 1] * down + pose[2, 2]), 1e-6)
        for z in (0.0, _RECEIVER_HEIGHT):
            for i in range(2):
                ray = pose[i, 0] * right + pose[i, 1] * down + pose[i, 2]
                spot = pose[i, 3] + ray * max(pose[2, 3] - z, 0.0) / fall - lean[i] * z
                spot = min(max(spot, -_REACH), _REACH)
                low[i], high[i] = min(low[i], spot), max(high[i], spot)
    # A grid that stays put while the view moves keeps the shadows' edges from crawling.
    extent = max(math.sqrt((high[0] - low[0]) * (high[1] - low[1])), 0.05)
    density = 2 ** (np.floor(2 * math.log2(size / extent) + 0.5) / 2)
    view = np.zeros((4, 4))
    for i, sign in ((0, 1), (1, -1)):
        view[i, i], view[i, 2] = sign * density, -sign * density * lean[i]
        view[i, 3] = 1 - np.floor(min(sign * low[i], sign * high[i]) * density)
    view[2, 2], view[2, 3], view[3, 3] = 1 / (_HIGHEST - _LOWEST), _LOWEST / (_LOWEST - _HIGHEST), 1
    return view, int((high[1] - low[1]) * density) + 4, int((high[0] - low[0]) * density) + 4


@inlined
def shadow_at(samples: Array, x: Lanes, y: Lanes, nearness: Lanes) -> Lanes:
    """How much of the four samples around (x, y) lies between a point and the lamp."""
    height, width = samples.shape
    inside = (x >= 0) & (y >= 0) & (x < width - 1) & (y < height - 1)
    column, row = cast(x, np.int32), cast(y, np.int32)
    upper, own = where(inside, row * width + column, 0), as_sample(nearness)
    (a, b), (c, d) = pairs(samples, upper), pairs(samples, upper + width)
    across, down = x - cast(column, np.float32), y - cast(row, np.float32)
    above = where(a > own, 1 - across, 0) + where(b > own, across, 0)
    below = where(c > own, 1 - across, 0) + where(d > own, across, 0)
    return where(inside, above + (below - above) * down, 0)
