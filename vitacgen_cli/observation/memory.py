"""What an agent remembers of a push: running means of the object's pose and the tool's motion.

The short means steady a noisy estimate. The long ones show how the object has answered the tool,
and so where its weight lies, which no single picture can.
"""

from collections.abc import Sequence

import numpy as np

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.observation.context import MOTION, context_at
from vitacgen_cli.observation.episode import Episode
from vitacgen_cli.observation.located import POSE

_RATES = 1 / np.array([[2.5], [8], [24], [80]], np.float32)  # one over the steps that each spans
MEMORY_SHAPE = (len(_RATES), POSE + MOTION.stop - MOTION.start)
STEADY = 1  # the row by which an agent decides to stop


def freshness(steps: Array) -> Array:
    """The newest step's weight in each mean (B x means x 1). Early on, all steps weigh the same."""
    return np.maximum(_RATES, 1 / (steps[:, None, None] + 1), dtype=np.float32)


def remember(memories: Array, estimates: Array, contexts: Array, steps: Array) -> Array:
    """B memories, brought up to these steps. At step 0 nothing of the old ones is left."""
    news = np.concatenate([estimates[:, :POSE], contexts[:, MOTION]], 1)
    share = freshness(steps)
    return (1 - share) * memories + share * news[:, None]


def blank(count: int) -> Array:
    return np.zeros((count, *MEMORY_SHAPE), np.float32)


def recall(episodes: Sequence[Episode]) -> tuple[Array, Array, Array]:
    """At each episode's newest frame: the context, the memory of the steps before, and the step."""
    steps = np.array([len(episode.frames) - 1 for episode in episodes])
    contexts, memories = [], blank(len(episodes))
    for index, episode in enumerate(episodes):
        recent = episode.frames[-2:]
        now, before = recent[-1].tcp[None], recent[0].tcp[None]
        contexts.append(context_at(now, before, steps[index : index + 1], episode))
        if episode.decisions:
            memories[index] = episode.decisions[-1].memory
    return np.concatenate(contexts), memories, steps
