"""The shapes of what training stores and passes around."""

import numpy as np
from gymnasium import spaces

from vitacgen_cli.observation.context import CONTEXT_SIZE
from vitacgen_cli.observation.memory import MEMORY_SHAPE
from vitacgen_cli.policy.labels import PRIVILEGED
from vitacgen_cli.policy.senses import Senses

_VALUES = {"context": (CONTEXT_SIZE,), "memory": MEMORY_SHAPE, "privileged": (PRIVILEGED,)}


def action_space() -> spaces.Box:
    return spaces.Box(-1, 1, (2,), np.float32)


def replay_space(senses: Senses) -> spaces.Dict:
    images = {
        key: spaces.Box(0, 255, shape, np.uint8) for key, shape in senses.image_shapes.items()
    }
    return spaces.Dict(images | {k: spaces.Box(-np.inf, np.inf, s) for k, s in _VALUES.items()})


def image_gap(senses: Senses) -> int:
    """Steps between the images that replay keeps.

    Those of neighbouring steps are nearly the same, and only frame stacks and an actor that reads
    features need them all.
    """
    return 1 if senses.policy.network.features or senses.observation.frames > 1 else 4


def learner_space(senses: Senses) -> spaces.Dict:
    """What the actor and the critic read: no images, unless the actor takes features of them."""
    whole = replay_space(senses)
    return whole if senses.policy.network.features else spaces.Dict({k: whole[k] for k in _VALUES})
