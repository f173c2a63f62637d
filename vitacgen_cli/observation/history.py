"""Frame stacks: which frames make up an observation, and the one routine that stacks them."""

import numpy as np

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.observation.edges import edges
from vitacgen_cli.observation.settings import ObservationSettings


def looking_back(steps: Array, settings: ObservationSettings) -> Array:
    """How far back each stacked frame lies (B x frames, oldest first), at each step of B.

    Early in an episode its first frame stands in for those that do not exist yet.
    """
    lags = settings.frame_gap * np.arange(settings.frames - 1, -1, -1)
    return np.minimum(lags, steps[:, None])


def held_still(images: Array, settings: ObservationSettings) -> Array:
    """B images as B windows in which nothing moves."""
    return images[:, None].repeat(settings.frames, 1)


def stack(windows: Array) -> Array:
    """B x N x H x W x C as B x H x W x N x C, as convolutions want it. Tensors will do too."""
    return windows.swapaxes(1, 2).swapaxes(2, 3)


def camera_input(windows: Array, settings: ObservationSettings) -> Array:
    """Windows of colour frames as the networks take them."""
    if settings.input == "edges":
        found = edges(np.ascontiguousarray(windows.reshape(-1, *windows.shape[2:])))
        windows = found.reshape(*windows.shape[:-1], settings.channels)
    return stack(windows)
