"""The teacher's weights, and its action in plain NumPy, so that simulation needs no torch.

Pushing is like reversing a trailer: to take the object left, the tool first goes right. How best to
do that depends on the object's shape and on where its weight lies. The teacher may be told that.
When it is not, it works it out from its memory of the push, as a policy has to.
"""

import math
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.observation.context import COURSE
from vitacgen_cli.observation.memory import MEMORY_SHAPE

WEIGHTS = Path(__file__).with_name("weights.safetensors")
WIDTHS = (128, 128)
# It reads a memory and the course, and then the hidden values, which are zeros when not told.
OBSERVED = math.prod(MEMORY_SHAPE) + COURSE.stop - COURSE.start


@cache
def layers() -> list[tuple[Array, Array]]:
    """Each layer's weight and bias. A ReLU lies between them, and a tanh follows the last."""
    tensors = load_file(WEIGHTS)
    return [(tensors[f"{2 * i}.weight"], tensors[f"{2 * i}.bias"]) for i in range(len(WIDTHS) + 1)]


def advise(memory: Array, context: Array, hidden: Array) -> Array:
    values = np.concatenate([memory.ravel(), context[COURSE], hidden])
    *inner, (weight, bias) = layers()
    for inner_weight, inner_bias in inner:
        values = np.maximum(inner_weight @ values + inner_bias, 0)
    return np.tanh(weight @ values + bias).astype(float)
