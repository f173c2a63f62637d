"""Colours fragments, and adds them up in their pixels.

A batch of fragments goes through short loops, which pass tables of four rows along. The processor
works on several turns of a short loop at once: one long loop takes half as long again.
"""

import numpy as np

from vitacgen_cli.core.arrays import Array, Image
from vitacgen_cli.core.jit import compiled, inlined
from vitacgen_cli.render.fragments import face_of, middles, padded, pixel_of
from vitacgen_cli.render.lane_memory import load, load_rows, store
from vitacgen_cli.render.lanes import LANES, Lanes, cast, maximum, minimum
from vitacgen_cli.render.lighting import Light, lit
from vitacgen_cli.render.mipmaps import Mipmaps, colour_at, find_texels
from vitacgen_cli.render.planes import SHADOW, SURFACE, interpolate
from vitacgen_cli.render.shadows import shadow_at

_BATCH = 128  # so that all the tables fit the fastest cache
_FIELD = 10  # bits of a colour for each channel, which hold the sum of four samples


@compiled
def shade(
    fragments: tuple[Array, Array],
    planes: Array,
    mipmaps: Mipmaps,
    light: Light,
    shadow: Array,
    size: tuple[int, int],
) -> Image:
    """The picture, of a width and a height, that fragments make."""
    what, places = fragments
    colours = np.empty(len(what), np.int32)
    tables, texels = np.empty((3, 4, _BATCH), np.float32), np.empty((4, _BATCH), np.int32)
    points, spots, lights = tables[0], tables[1], tables[2]
    values, lamps = np.empty((_BATCH, LANES), np.float32), np.ones(_BATCH, np.float32)
    for first in range(0, len(what), _BATCH):
        batch = what[first : first + _BATCH]
        for i in range(0, len(batch), LANES):
            _put(points, i, middles(load(batch, i), load(places, first + i)))
        if light.shadow:
            _interpolate(planes, SHADOW, batch, points, values)
            _find_lamps(values[: len(batch)], shadow, light.shadow, spots, lamps)
        _interpolate(planes, SURFACE, batch, points, values)
        _find_paint(values[: len(batch)], mipmaps, lamps, spots, lights, texels)
        for i in range(0, len(batch), LANES):
            colour = lit(colour_at(mipmaps, _get(texels, i)), _get(lights, i)[:3], light)
            store(colours, first + i, _packed(colour, _get(points, i)[2]))
    return _developed(colours, places, size[0], size[1])


@inlined
def _put(table: Array, column: int, rows: tuple[Lanes, ...]) -> None:
    for row in range(len(rows)):
        store(table, row * _BATCH + column, rows[row])


@inlined
def _get(table: Array, i: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    step = _BATCH
    return (
        load(table, i),
        load(table, i + step),
        load(table, i + 2 * step),
        load(table, i + 3 * step),
    )


@inlined
def _interpolate(planes: Array, kind: int, what: Array, points: Array, values: Array) -> None:
    for i in range(len(what)):
        value = interpolate(planes, kind, face_of(what[i]), points[0, i], points[1, i])
        store(values, LANES * i, value)


@inlined
def _find_lamps(values: Array, shadow: Array, darkness: float, spots: Array, lamps: Array) -> None:
    """Fill in the share of the lamp that shadows leave."""
    for i in range(0, len(values), LANES):
        one, x, y, nearness = load_rows(values, i)[:4]
        w = 1 / one
        _put(spots, i, (x * w, y * w, nearness * w))
    for i in range(0, len(values), LANES):
        x, y, nearness, _ = _get(spots, i)
        store(lamps, i, 1 - darkness * shadow_at(shadow, x, y, nearness))


@inlined
def _find_paint(
    values: Array, mipmaps: Mipmaps, lamps: Array, spots: Array, lights: Array, texels: Array
) -> None:
    """Fill in the light that falls on each fragment, and the texels that it shows."""
    for i in range(0, len(values), LANES):
        one, u, v, ambient, diffuse, highlight, area, texture = load_rows(values, i)
        w = 1 / one
        lamp = w * load(lamps, i)
        _put(spots, i, (texture, u * w, v * w, area * w * w * w))
        _put(lights, i, (ambient * w, diffuse * lamp, highlight * lamp))
    for i in range(0, len(values), LANES):
        texture, u, v, area = _get(spots, i)
        _put(texels, i, find_texels(mipmaps, cast(texture, np.int32), u, v, area))


@inlined
def _packed(colour: tuple[Lanes, Lanes, Lanes], samples: Lanes) -> Lanes:
    packed = cast(0, np.int32)
    for i in range(3):
        level = minimum(maximum(colour[i], 0), 255)
        packed |= cast(level * samples + 0.5, np.int32) << _FIELD * i
    return packed


@inlined
def _developed(colours: Array, places: Array, width: int, height: int) -> Image:
    stride = padded(width)
    for i in range(np.uint64(height * stride), np.uint64(len(colours))):
        column, row = pixel_of(places[i])
        colours[np.uint64(row * stride + column)] += colours[i]
    image = np.empty((height, 3 * width), np.uint8)
    for row in range(height):
        sums, pixels = colours[row * stride :], image[row]
        for column in range(width):
            for i in range(3):
                total = (sums[column] >> _FIELD * i) & ((1 << _FIELD) - 1)
                pixels[3 * column + i] = (total + 2) >> 2
    return image.reshape(height, width, 3)
