"""Training samples for the generator, read from disk as they are needed."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.dataset.reader import Dataset
from vitacgen_cli.observation.context import CONTEXT_SIZE, context
from vitacgen_cli.observation.history import camera_input, looking_back
from vitacgen_cli.observation.settings import ObservationSettings

_MEAN_FRAMES = 16_384  # evenly spaced, so that the cost does not grow with the dataset


class Batch(NamedTuple):
    rgb: Array  # B x H x W x frames x channels
    context: Array  # B x CONTEXT_SIZE
    touch: Array  # B x h x w x 1


class Windows:
    """Every step of one split of some datasets. No window crosses from one episode to another."""

    def __init__(
        self, datasets: Sequence[Dataset], split: str, settings: ObservationSettings
    ) -> None:
        self._settings = settings
        self._episodes = [(data, name) for data in datasets for name in data.episodes(split)]
        self._starts = np.cumsum([0, *(data.length(name) for data, name in self._episodes)])
        self.contexts = np.empty((self._starts[-1], CONTEXT_SIZE), np.float32)
        for (dataset, name), start in zip(self._episodes, self._starts, strict=False):
            episode, steps = dataset.read(name, images=False), np.arange(dataset.length(name))
            self.contexts[start + steps] = context(episode.observations["tcp"], steps, episode)

    def __len__(self) -> int:
        return len(self.contexts)

    def batch(self, index: Array) -> Batch:
        rgb = camera_input(self._frames("rgb", self.history(index)), self._settings)
        return Batch(rgb, self.contexts[index], self._frames("touch", index))

    def history(self, index: Array) -> Array:
        """The steps whose frames make up each window: B x frames."""
        return index[:, None] - looking_back(self._locate(index)[1], self._settings)

    def spread(self, limit: int, batch_size: int = 128) -> Iterator[Batch]:
        """At most `limit` windows, evenly spaced through the split."""
        return map(self.batch, self._evenly(limit, batch_size))

    def mean_touch(self) -> Array:
        """The mean touch image, in [0, 1]: what a generator that sees nothing would give."""
        parts = list(self._evenly(_MEAN_FRAMES, 512))
        total = sum(self._frames("touch", index).sum(0, dtype=float) for index in parts)
        return np.divide(total, 255 * sum(map(len, parts)))

    def _evenly(self, limit: int, size: int) -> Iterator[Array]:
        index = np.linspace(0, len(self) - 1, min(limit, len(self))).astype(int)
        return (index[start : start + size] for start in range(0, len(index), size))

    def _locate(self, index: Array) -> tuple[Array, Array]:
        """The episode of each window, and its step there."""
        episodes = np.searchsorted(self._starts, index, side="right") - 1
        return episodes, index - self._starts[episodes]

    def _frames(self, key: str, index: Array) -> Array:
        order = np.argsort(index, axis=None)  # which brings each dataset's frames together
        episodes, steps = self._locate(index.ravel()[order])
        places = [(*self._episodes[e], step) for e, step in zip(episodes, steps, strict=True)]
        parts = [
            dataset.frames(key, [place[1:] for place in own])
            for dataset, own in itertools.groupby(places, lambda place: place[0])
        ]
        return np.concatenate(parts)[np.argsort(order).reshape(index.shape)]
