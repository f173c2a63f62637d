"""Batches that mix the policy's own pushes with demonstrations."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from vitacgen_cli.learning.rows import Rows, joined
from vitacgen_cli.policy.replay import FrameReplay, Transitions


@dataclass(frozen=True)
class Experience:
    replay: FrameReplay
    demonstrations: FrameReplay | None
    least_share: float  # of demonstrations, which give way as the policy's own pushes outgrow them

    def frames(self, count: int, keys: Sequence[str], rng: np.random.Generator) -> Rows:
        return _joined([source.frames(n, keys, rng) for source, n in self._shares(count, rng)])

    def transitions(
        self, count: int, keys: Sequence[str], rng: np.random.Generator, gamma: float, reach: int
    ) -> Transitions:
        parts = [s.transitions(n, keys, rng, gamma, reach) for s, n in self._shares(count, rng)]
        return Transitions(*map(_joined, zip(*parts, strict=True)))

    def _shares(self, count: int, rng: np.random.Generator) -> list[tuple[FrameReplay, int]]:
        if self.demonstrations is None:
            return [(self.replay, count)]
        shown = self.demonstrations.size()
        taken = rng.binomial(count, max(self.least_share, shown / (shown + 4 * self.replay.size())))
        return [(self.demonstrations, taken), (self.replay, count - taken)]


def _joined(parts: Sequence[Any]) -> Any:
    if isinstance(parts[0], dict):
        return {key: joined([part[key] for part in parts]) for key in parts[0]}
    return joined(parts)
