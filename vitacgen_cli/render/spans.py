"""Draws an outlined face into the samples, row by row.

A sample is one int32 that grows with nearness, so the depth test is a maximum. For colour, its
last bits give way to the face's number: with 8,000 faces, 0.06 mm is still told apart at a metre.
Where there is nothing it is 0.
"""

import numpy as np

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.core.jit import Int, inlined
from vitacgen_cli.core.triples import Triple
from vitacgen_cli.render.lane_memory import load, store
from vitacgen_cli.render.lanes import (
    LANES,
    Lanes,
    bits,
    cast,
    ceil,
    counting,
    maximum,
    minimum,
    where,
)
from vitacgen_cli.render.outlines import BOTTOM, ENDS, NEARNESS, SLOPES, STARTS, TOP

# Floats from 2 up to 2 ** 17 begin with the same five bits. A sample drops four, and the fifth is
# its sign. Past that range it is negative, which is how the near plane cuts.
_SCALE, _FARTHEST, _DROPPED = 2.0**17, 2.0, 4
_BLOCK = np.float32(LANES)

# For each row of a face: the place of its first sample, their number, and the first's nearness.
Spans = tuple[Array, Array, Array]


@inlined
def as_sample(nearness: Lanes) -> Lanes:
    return _packed(minimum(_SCALE * nearness, _SCALE - 1))


@inlined
def _packed(scaled: Lanes) -> Lanes:
    return bits(maximum(scaled, _FARTHEST)) << _DROPPED


def nearness_of(samples: Array) -> Array:
    """Of samples that hold no face's number. Where there is nothing it is 1 / 65,536."""
    return ((samples >> _DROPPED) | 1 << 30).view(np.float32) / np.float32(_SCALE)


@inlined
def spans_for(height: int) -> Spans:
    rows = height + LANES
    return np.empty(rows, np.int32), np.empty(rows, np.float32), np.empty(rows, np.float32)


@inlined
def draw_face(
    face: Array, number: int, mask: int, width: int, stagger: float, spans: Spans, samples: Array
) -> None:
    """`face` is its column of the outlines' table. Its number goes in the bits of `mask`."""
    rows = _find_spans(face, width, samples.shape[1], stagger, spans)
    across = np.float32(_SCALE) * face[NEARNESS]
    lanes, number = cast(counting(), np.float32), number & mask
    for i in range(np.uint64(rows)):
        place, left, nearness = np.int64(spans[0][i]), spans[1][i], spans[2][i] + across * lanes
        # Counted in floats, this short loop is not unrolled, which would make it slower.
        while left > _BLOCK:
            _cover(samples, place, (_packed(nearness) & ~mask) | number)
            place, left, nearness = place + LANES, left - _BLOCK, nearness + _BLOCK * across
        _cover(samples, place, where(lanes < left, (_packed(nearness) & ~mask) | number, 0))


@inlined
def _cover(samples: Array, place: Int, sample: Lanes) -> None:
    store(samples, place, maximum(load(samples, place), sample))


@inlined
def _find_spans(face: Array, width: int, stride: int, stagger: float, spans: Spans) -> int:
    """Returns the number of rows."""
    top, rows = int(face[TOP]), int(face[BOTTOM]) + 1 - int(face[TOP])
    slopes, starts, ends = _three(face, SLOPES), _three(face, STARTS), _three(face, ENDS)
    across, down, base = _three(face, NEARNESS)
    row, place = cast(top + counting(), np.float32), (top + counting()) * stride
    shift = cast((top + counting()) & 1, np.float32) * (2 * stagger) - stagger
    for i in range(0, rows, LANES):
        start, end = shift, shift + width
        for line in range(3):
            start = maximum(start, slopes[line] * row + starts[line])
            end = minimum(end, slopes[line] * row + ends[line])
        start, end = ceil(minimum(start - shift, width)), ceil(maximum(end - shift, 0))
        store(spans[0], i, place + cast(start, np.int32))
        store(spans[1], i, end - start)
        store(spans[2], i, _SCALE * (across * (start + shift) + (down * row + base)))
        row, place = row + LANES, place + LANES * stride
    return rows


@inlined
def _three(face: Array, first: int) -> Triple:
    return face[first], face[first + 1], face[first + 2]
