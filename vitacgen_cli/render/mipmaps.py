"""Textures packed for the renderer, each followed by its successive halvings.

A colour is one integer with a field for each channel, so that one product blends or lights all
three. A field holds eight bits of colour and leaves the rest for such products.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from vitacgen_cli.core.arrays import Array, Image
from vitacgen_cli.render.jit import Int, compiled, inlined

FIELD_BITS = 21
GREY = 1 | 1 << FIELD_BITS | 1 << 2 * FIELD_BITS  # level 1 in every channel

_LEVELS = 16


class Mipmaps(NamedTuple):
    texels: Array
    levels: Array  # textures x levels x 3: the first texel, the width and the height


def pack_textures(textures: Sequence[Image]) -> Mipmaps:
    images: list[Array] = []
    levels = np.empty((len(textures), _LEVELS, 3), np.int64)
    start = 0
    for rows, image in zip(levels, textures, strict=True):
        # Sides that are powers of two halve exactly, and repeat by a bit mask.
        height, width = [1 << (side - 1).bit_length() for side in image.shape[:2]]
        for level in range(max(width, height).bit_length()):
            size = max(width >> level, 1), max(height >> level, 1)
            if image.shape[1::-1] != size:
                image = np.asarray(cv2.resize(image, size))
            rows[level:] = start, *size
            images.append(image.reshape(-1, 3))
            start += size[0] * size[1]
    return Mipmaps(_as_fields(np.concatenate(images)), levels)


@compiled
def _as_fields(colours: Array) -> Array:
    texels = np.zeros(len(colours), np.int64)
    for i in range(len(colours)):
        for channel in range(3):
            texels[i] |= np.int64(colours[i, channel]) << channel * FIELD_BITS
    return texels


@inlined
def level_for(area: float) -> int:
    """The level whose texels are about a pixel wide, where a pixel covers `area` of the finest."""
    exponent = int(np.float32(1.5 * area + 1e-9).view(np.int32) >> 23) - 127
    return min(max(exponent >> 1, 0), _LEVELS - 1)


@inlined
def bilinear(texels: Array, start: int, width: int, height: int, x: int, y: int) -> Int:
    """The colour at (x, y), given in 64ths of a texel from the centre of the first."""
    left, right = (x >> 6) & (width - 1), ((x >> 6) + 1) & (width - 1)
    upper = start + ((y >> 6) & (height - 1)) * width
    lower = start + (((y >> 6) + 1) & (height - 1)) * width
    above = _mix(texels[np.uint64(upper + left)], texels[np.uint64(upper + right)], x & 63)
    below = _mix(texels[np.uint64(lower + left)], texels[np.uint64(lower + right)], x & 63)
    return (_mix(above, below, y & 63) + (GREY << 11)) >> 12 & 255 * GREY


@inlined
def _mix(first: Int, second: Int, share: Int) -> Int:
    return (first << 6) + (second - first) * share
