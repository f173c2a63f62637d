"""Oriented edges, which look alike whatever the colours on their two sides.

A network has to learn that from colour frames, and on two cores there is no time to.
"""

import numpy as np

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.core.jit import compiled

_HALF_STRENGTH = np.float32(25)  # the gradient, in levels, that gives half of the full response


@compiled
def edges(images: Array) -> Array:
    """B x H x W x 3 bytes to B x H x W x 4: gradients along both diagonals and both axes."""
    count, height, width, _ = images.shape
    out = np.zeros((count, height, width, 4), np.uint8)
    for index in range(count):
        for row in range(height - 1):
            upper, lower, target = images[index, row], images[index, row + 1], out[index, row]
            for column in range(width - 1):
                falling = rising = mixed = np.float32(0)
                for channel in range(3):
                    a = np.float32(upper[column, channel]) - np.float32(lower[column + 1, channel])
                    b = np.float32(upper[column + 1, channel]) - np.float32(lower[column, channel])
                    falling, rising, mixed = falling + a * a, rising + b * b, mixed + a * b
                strength = np.sqrt(falling + rising) + np.float32(1e-3)
                scale = np.float32(255) / (strength * (strength + _HALF_STRENGTH))
                half = np.float32(0.5) * (falling + rising)
                target[column, 0], target[column, 1] = falling * scale, rising * scale
                target[column, 2], target[column, 3] = (
                    (half - mixed) * scale,
                    (half + mixed) * scale,
                )
    return out
