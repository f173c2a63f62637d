"""Contact depth over the pad, which gives way like a bed of independent springs."""

import numpy as np

from vitacgen_cli.core.arrays import Array, Image
from vitacgen_cli.core.jit import compiled, inlined
from vitacgen_cli.render.geometry import pack
from vitacgen_cli.render.lane_memory import append, load, store
from vitacgen_cli.render.lanes import LANES, cast, maximum, minimum, where
from vitacgen_cli.render.raster import depths
from vitacgen_cli.render.spans import nearness_of
from vitacgen_cli.sim.objects.body import Body
from vitacgen_cli.task.scene import PAD_HEIGHT, PAD_WIDTH, TOUCH_RANGE, pad_surface

COMPLIANCE = 120e-9  # cubic metres of the pad that a newton displaces

_REACH = 0.015  # metres before and behind the pad's tip within which a surface is felt
_FELT = 0.999 * _REACH  # where there is nothing, a sample is just short of the reach
_NOTHING = 1.0  # the gap there


class TouchSensor:
    """Images of the pad with row 0 on top and column 0 at the tool's left."""

    def __init__(self, body: Body, size: int) -> None:
        assert size % LANES == 0
        self._geometry = pack([body.mesh], [0])
        middle = (size - 1) / 2
        self._view = np.array(
            [
                [0, -size / PAD_WIDTH, 0, middle],
                [0, 0, -size / PAD_HEIGHT, middle],
                [-0.5 / _REACH, 0, 0, 0.5],
                [0, 0, 0, 1],
            ]
        )
        steps = (middle - np.arange(size)) / size
        pad = pad_surface(steps * PAD_WIDTH, steps[:, None] * PAD_HEIGHT)
        self._pad = pad.astype(np.float32)

    def read(self, object_in_tool: Array, force: float) -> Image:
        """The depth (size x size x 1) under `force` newtons: 0 where free, 255 at TOUCH_RANGE."""
        if force <= 0:
            return np.zeros((*self._pad.shape, 1), np.uint8)
        poses = np.ascontiguousarray(object_in_tool[None], float)
        nearness = nearness_of(depths(self._geometry, 0, poses, self._view, self._pad.shape))
        return _press(nearness, self._pad, COMPLIANCE * force / (PAD_WIDTH * PAD_HEIGHT))


@compiled
def _press(nearness: Array, pad: Array, mean_depth: float) -> Image:
    """Move the object into the pad until the depth, averaged over the pad, is `mean_depth`."""
    size, gaps = len(pad), np.empty(pad.size, np.float32)
    for row in range(size):
        for column in range(0, size, LANES):
            ahead = _REACH - 2 * _REACH * load(nearness, row * nearness.shape[1] + column)
            place = row * size + column
            store(gaps, place, where(ahead < _FELT, ahead - load(pad, place), _NOTHING))
    travel, levels = _travel(gaps, mean_depth * pad.size), np.empty(pad.size, np.int32)
    for i in range(0, pad.size, LANES):
        level = maximum(travel - load(gaps, i), 0) * (255 / TOUCH_RANGE) + 0.5
        store(levels, i, cast(minimum(level, 255), np.int32))
    return levels.astype(np.uint8).reshape(size, size, 1)


@inlined
def _travel(gaps: Array, volume: float) -> float:
    """Each round shares the volume among what the last one touched, which shrinks to the answer."""
    kept, sums = np.empty(len(gaps) + LANES, np.float32), np.empty(LANES, np.float32)
    travel, touching, count = _NOTHING / 2, gaps, len(gaps)
    while True:
        length, count, total = count, 0, cast(0, np.float32)
        for i in range(0, length, LANES):
            gap = load(touching, i)
            total += where(gap < travel, gap, 0)
            count = append(kept, count, gap, gap < travel)
        store(kept, count, cast(_NOTHING, np.float32))
        store(sums, 0, total)
        shared = (volume + sums.sum()) / max(count, 1)
        if not count or shared >= travel:
            return travel
        travel, touching = shared, kept
