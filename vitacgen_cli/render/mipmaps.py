"""Textures packed for the renderer, each followed by its successive halvings.

A texel is one int32: red, green and blue from the lowest byte up. Each level repeats its first
column and row after its last, so that a texel's neighbours always follow it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from vitacgen_cli.core.arrays import Array, Image
from vitacgen_cli.core.jit import compiled, inlined
from vitacgen_cli.render.lane_memory import pairs
from vitacgen_cli.render.lanes import Lanes, bits, cast, maximum, minimum

_LEVELS = 16
_RED_BLUE, _GREEN = 0xFF00FF, 0xFF00  # with these apart, a product has room to blend them


class Mipmaps(NamedTuple):
    texels: Array
    levels: Array  # textures x levels x 2: the first texel, and the height << 16 | the width


def pack_textures(textures: Sequence[Image]) -> Mipmaps:
    images = []
    for image in textures:
        # Sides that are powers of two halve exactly, and repeat by a bit mask.
        height, width = [1 << (side - 1).bit_length() for side in image.shape[:2]]
        fits = image.shape[:2] == (height, width)
        images.append(image if fits else cv2.resize(image, (width, height)))
    colours = np.concatenate([image.reshape(-1, 3) for image in images])
    return Mipmaps(*_with_halvings(colours, np.array([image.shape[:2] for image in images])))


@compiled
def _with_halvings(colours: Array, sizes: Array) -> tuple[Array, Array]:
    levels, count = np.empty((len(sizes), _LEVELS, 2), np.int32), 0
    for texture, (height, width) in enumerate(sizes):
        for level in range(_LEVELS):
            rows, columns = max(height >> level, 1), max(width >> level, 1)
            levels[texture, level, 0], levels[texture, level, 1] = count, rows << 16 | columns
            if rows * columns > 1 or level == _LEVELS - 1:  # the last levels share one texel
                count += (rows + 1) * (columns + 1)
    texels, read = np.empty(count, np.int32), 0
    for texture, (height, width) in enumerate(sizes):
        image = _level(texels, levels[texture, 0])
        for row in range(height):
            for column in range(np.uint64(width)):
                red, green, blue = colours[np.uint64(read) + column]
                image[row, column] = red | green << 8 | blue << 16
            read += width
        _repeat(image)
        for level in range(1, _LEVELS):
            if image.size > 4:
                finer, image = image, _level(texels, levels[texture, level])
                _halve(finer, image)
                _repeat(image)
    return texels, levels


@inlined
def _level(texels: Array, level: Array) -> Array:
    rows, columns = (level[1] >> 16) + 1, (level[1] & 0xFFFF) + 1
    return texels[level[0] : level[0] + rows * columns].reshape(rows, columns)


@inlined
def _repeat(image: Array) -> None:
    for row in range(len(image) - 1):
        image[row, -1] = image[row, 0]
    for column in range(image.shape[1]):
        image[-1, column] = image[0, column]


@inlined
def _halve(finer: Array, image: Array) -> None:
    for row in range(len(image) - 1):
        for column in range(image.shape[1] - 1):
            a, b = finer[2 * row, 2 * column], finer[2 * row, 2 * column + 1]
            c, d = finer[2 * row + 1, 2 * column], finer[2 * row + 1, 2 * column + 1]
            red_blue, green = _blend((a, b, c, d), (64, 64, 64, 64))
            red_blue, green = (red_blue + 0x800080) >> 8, (green + 0x8000) >> 8
            image[row, column] = (red_blue & _RED_BLUE) | (green & _GREEN)


@inlined
def _blend(texels: tuple[Lanes, ...], shares: tuple[Lanes, ...]) -> tuple[Lanes, Lanes]:
    (a, b, c, d), (p, q, r, s) = texels, shares
    return (
        (a & _RED_BLUE) * p + (b & _RED_BLUE) * q + (c & _RED_BLUE) * r + (d & _RED_BLUE) * s,
        (a & _GREEN) * p + (b & _GREEN) * q + (c & _GREEN) * r + (d & _GREEN) * s,
    )


@inlined
def texel_count(mipmaps: Mipmaps, texture: int) -> int:
    size = mipmaps.levels[texture, 0, 1]
    return (size >> 16) * (size & 0xFFFF)


@inlined
def find_texels(
    mipmaps: Mipmaps, texture: Lanes, u: Lanes, v: Lanes, area: Lanes
) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """The pairs of texels above and below (u, v), and the 256ths of the way across and down them.

    A pixel there covers `area` of the finest level's texels.
    """
    exponent = (bits(1.5 * area) >> 23) - 127
    level = minimum(maximum(exponent >> 1, 0), _LEVELS - 1)  # its texels are about a pixel wide
    start, size = pairs(mipmaps.levels, 2 * (_LEVELS * texture + level))
    height, width = size >> 16, size & 0xFFFF
    x = cast(u * cast(width << 8, np.float32), np.int32) - 128
    y = cast(v * cast(height << 8, np.float32), np.int32) - 128
    upper = start + ((y >> 8) & (height - 1)) * (width + 1) + ((x >> 8) & (width - 1))
    return upper, upper + width + 1, x & 255, y & 255


@inlined
def colour_at(mipmaps: Mipmaps, found: tuple[Lanes, ...]) -> tuple[Lanes, Lanes, Lanes]:
    """Red, green and blue, from 0 to 255, at what `find_texels` found."""
    upper, lower, right, down = found
    corners, both = pairs(mipmaps.texels, upper) + pairs(mipmaps.texels, lower), (right * down) >> 8
    red_blue, green = _blend(corners, (256 - right - down + both, right - both, down - both, both))
    return (
        cast(red_blue & 0xFFFF, np.float32) * (1 / 256),
        cast(green, np.float32) * (1 / 65536),
        cast(red_blue >> 16 & 0xFFFF, np.float32) * (1 / 256),
    )
