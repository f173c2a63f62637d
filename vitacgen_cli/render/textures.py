"""Random colours and patterns. Every pattern tiles."""

import colorsys
from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import ArrayLike

from vitacgen_cli.core.arrays import Array, Image

Colour = tuple[int, int, int]

_SIZE = 128
_RAMP = np.arange(_SIZE, dtype=np.float32) / _SIZE
# The chance of each family, with its ranges of saturation and value.
_FAMILIES = (
    (0.20, (0.0, 0.08), (0.25, 0.8)),  # grey
    (0.17, (0.0, 0.08), (0.85, 1.0)),  # near white
    (0.10, (0.0, 0.4), (0.04, 0.2)),  # near black
    (0.18, (0.1, 0.4), (0.7, 1.0)),  # pastel
    (0.15, (0.2, 0.7), (0.25, 0.7)),  # muted
    (0.20, (0.6, 1.0), (0.5, 1.0)),  # saturated
)
_FAMILY_LIMITS = np.cumsum([chance for chance, _, _ in _FAMILIES[:-1]])


def plain(rgb: ArrayLike) -> Image:
    """The texture of one colour, given from 0 to 255."""
    return np.minimum(np.maximum(rgb, 0), 255).astype(np.uint8).reshape(1, 1, 3)


def random_colour(rng: np.random.Generator) -> Colour:
    _, saturation, value = _FAMILIES[_FAMILY_LIMITS.searchsorted(rng.random())]
    return _from_hsv(rng.random(), rng.uniform(*saturation), rng.uniform(*value))


def random_texture(rng: np.random.Generator) -> Image:
    """A plain colour, wood, or a pattern in two colours that are often alike."""
    kind = rng.random()
    if kind < 0.2:
        return plain(random_colour(rng))
    if kind < 0.4:
        light = _from_hsv(rng.uniform(0.05, 0.12), rng.uniform(0.2, 0.7), rng.uniform(0.35, 0.95))
        return _blend(np.array(light), np.array(light) * rng.uniform(0.55, 0.85), _grain(rng))
    first, second = np.array(random_colour(rng)), np.array(random_colour(rng))
    pattern = _PATTERNS[rng.integers(len(_PATTERNS))](rng)
    return _blend(first, first + (second - first) * rng.uniform(0.15, 1), pattern)


def _from_hsv(hue: float, saturation: float, value: float) -> Colour:
    red, green, blue = colorsys.hsv_to_rgb(hue, saturation, 255 * value)
    return round(red), round(green), round(blue)


def _blend(first: Array, second: Array, share: Array) -> Image:
    palette = np.linspace(first, second, 256).astype(np.uint8).reshape(256, 1, 3)
    levels = (np.clip(share, 0, 1) * 255).astype(np.uint8)
    return np.asarray(cv2.applyColorMap(levels, palette))


def _noise(rng: np.random.Generator, rows: int, columns: int) -> Array:
    """Smooth noise between 0 and 1. Cells must divide the texture's size."""
    cells = cv2.copyMakeBorder(rng.random((rows, columns), np.float32), 1, 1, 1, 1, cv2.BORDER_WRAP)
    high, wide = _SIZE // rows, _SIZE // columns
    return cv2.resize(cells, (_SIZE + 2 * wide, _SIZE + 2 * high))[high:-high, wide:-wide]


def _clouds(rng: np.random.Generator) -> Array:
    cells = 2 ** int(rng.integers(1, 5))
    return 0.7 * _noise(rng, cells, cells) + 0.3 * _noise(rng, 4 * cells, 4 * cells)


def _blotches(rng: np.random.Generator) -> Array:
    return (_clouds(rng) - rng.uniform(0.45, 0.65)) * 12


def _grain(rng: np.random.Generator) -> Array:
    rings = np.sin(np.float32(rng.uniform(8, 25)) * _noise(rng, 8, 2))
    return 0.25 + 0.25 * rings + 0.5 * _noise(rng, 64, 4)


def _bars(rng: np.random.Generator, width: float) -> Array:
    return _RAMP * 2 ** int(rng.integers(1, 4)) % 1 < width


def _stripes(rng: np.random.Generator) -> Array:
    rows = np.broadcast_to(_bars(rng, rng.uniform(0.15, 0.6)), (_SIZE, _SIZE))
    return np.ascontiguousarray(rows if rng.random() < 0.5 else rows.T, np.float32)


def _checks(rng: np.random.Generator) -> Array:
    bars = _bars(rng, 0.5)
    return (bars ^ bars[:, None]).astype(np.float32)


def _tiles(rng: np.random.Generator) -> Array:
    joints = _bars(rng, rng.uniform(0.03, 0.12))
    return np.maximum(joints | joints[:, None], 0.3 * _noise(rng, 8, 8))


def _dots(rng: np.random.Generator) -> Array:
    offset = (_RAMP * 2 ** int(rng.integers(1, 4)) % 1 - 0.5) ** 2
    return (offset + offset[:, None] < rng.uniform(0.1, 0.35) ** 2).astype(np.float32)


_PATTERNS: tuple[Callable[[np.random.Generator], Array], ...] = (
    _clouds,
    _clouds,
    _blotches,
    _grain,
    _stripes,
    _checks,
    _tiles,
    _dots,
)
