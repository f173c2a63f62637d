"""Contact depth over the pad, which gives way like a bed of independent springs."""

import numpy as np

from vitacgen_cli.core.arrays import Array, Image
from vitacgen_cli.core.jit import compiled
from vitacgen_cli.render.geometry import pack
from vitacgen_cli.render.raster import rasterise
from vitacgen_cli.render.spans import nearness_of
from vitacgen_cli.sim.objects.body import Body
from vitacgen_cli.task.scene import PAD_HEIGHT, PAD_WIDTH, TOUCH_RANGE, pad_surface

COMPLIANCE = 120e-9  # cubic metres of the pad that a newton displaces

_REACH = 0.015  # metres before and behind the pad's tip within which a surface is felt
_FELT = 0.999 * _REACH  # where there is nothing, a sample is just short of the reach


class TouchSensor:
    """Images of the pad with row 0 on top and column 0 at the tool's left."""

    def __init__(self, body: Body, size: int) -> None:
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
        samples = rasterise(self._geometry, 0, poses, self._view, self._pad.shape, 0.0, 0)[0]
        return _press(
            nearness_of(samples), self._pad, COMPLIANCE * force / (PAD_WIDTH * PAD_HEIGHT)
        )


@compiled
def _press(nearness: Array, pad: Array, mean_depth: float) -> Image:
    """Move the object into the pad until the depth, averaged over the pad, is `mean_depth`."""
    single = np.float32  # twice as many fit an instruction
    gaps = np.empty_like(pad)
    for row in range(len(pad)):
        for column in range(len(pad)):
            ahead = single(_REACH) - single(2 * _REACH) * nearness[row, column]
            gaps[row, column] = ahead - pad[row, column] if ahead < single(_FELT) else single(1)
    flat = gaps.reshape(-1)
    # Each round shares the volume among what the last one touched. That set shrinks to the answer.
    travel, touching = single(0.5), single(-1)
    while touching:
        count = total = single(0)
        for i in range(len(flat)):
            count += single(1) if flat[i] < travel else single(0)
            total += flat[i] if flat[i] < travel else single(0)
        if count == touching:
            break
        shared = single((mean_depth * len(flat) + total) / count) if count else travel
        travel, touching = min(shared, travel), count
    image = np.empty(len(flat), np.uint8)
    for i in range(len(flat)):
        level = max(travel - flat[i], single(0)) * single(255 / TOUCH_RANGE) + single(0.5)
        image[i] = np.int32(min(level, single(255)))
    return image.reshape(*pad.shape, 1)
