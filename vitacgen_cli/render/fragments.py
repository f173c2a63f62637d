"""From 2 x 2 samples in each pixel to fragments: each face that shows in each pixel."""

import numpy as np

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.core.jit import compiled, inlined
from vitacgen_cli.render.lane_memory import append, store, unzipped
from vitacgen_cli.render.lanes import LANES, Lanes, cast, counting, marks

STAGGER = 0.25  # of a sample: upright edges then cross a pixel in four steps instead of two


@inlined
def padded(width: int) -> int:
    return (width + LANES - 1) // LANES * LANES


@compiled
def find_fragments(samples: Array, face_mask: int, width: int) -> tuple[Array, Array]:
    """Each one's face << 4 | a bit for each sample that it covers, and its row << 16 | column.

    Every pixel's first fragment comes first, in rows that are `padded`. The others follow.
    """
    height, stride = len(samples) // 2, samples.shape[1]
    count, pixel = height * padded(width), 0
    what, places = np.empty(4 * count + LANES, np.int32), np.empty(4 * count + LANES, np.int32)
    for row in range(height):
        for column in range(0, width, LANES):
            upper = 2 * (row * stride + column)
            a, b = unzipped(samples, upper)
            c, d = unzipped(samples, upper + stride)
            faces = a, b, c, d = a & face_mask, b & face_mask, c & face_mask, d & face_mask
            place = (row << 16 | column) + counting()
            store(what, pixel, _covering(a, faces))
            store(places, pixel, place)
            pixel += LANES
            if marks((a != b) | (a != c) | (a != d)):
                news = b != a, (c != a) & (c != b), (d != a) & (d != b) & (d != c)
                for i in range(3):
                    append(what, count, _covering(faces[i + 1], faces), news[i])
                    count = append(places, count, place, news[i])
    # The last lanes are filled with samples of no face, which add no colour.
    store(what, count, cast(1, np.int32))
    store(places, count, cast(0, np.int32))
    return what[: padded(count)], places[: padded(count)]


@inlined
def _covering(face: Lanes, faces: tuple[Lanes, ...]) -> Lanes:
    fragment = face << 4
    for i in range(4):
        fragment |= cast(face == faces[i], np.int32) << i
    return fragment


@inlined
def face_of(what: Lanes) -> Lanes:
    return what >> 4


@inlined
def pixel_of(place: Lanes) -> tuple[Lanes, Lanes]:
    return place & 0xFFFF, place >> 16


@inlined
def middles(what: Lanes, places: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """The column and row of the middle of each fragment's samples, and their number.

    That point lies inside the face, as the pixel's centre may not.
    """
    a, b, c, d = what & 1, what >> 1 & 1, what >> 2 & 1, what >> 3 & 1
    count = cast(a + b + c + d, np.float32)
    lower, right = cast(c + d, np.float32) / count, cast(b + d, np.float32) / count
    column, row = pixel_of(places)
    x = cast(2 * column, np.float32) + right + (2 * STAGGER * lower - STAGGER)
    return x, cast(2 * row, np.float32) + lower, count
