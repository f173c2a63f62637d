"""The loop of both trainings: seeds, progress, checkpoints, and a stop at the first NaN."""

import time
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path

import numpy as np
import torch
from torch import nn

from vitacgen_cli.core.errors import DivergedError
from vitacgen_cli.core.progress import console, progress
from vitacgen_cli.learning.checkpoint import Checkpoints, Fields, Parts
from vitacgen_cli.learning.log import TrainingLog

BOARD = "tensorboard"
_CHECK_EVERY = 10  # rounds; each check waits for the device
_TIMED_SECONDS, _LONG_SECONDS = 5, 60

Round = Callable[[int, np.random.Generator], None]


class TrainingLoop:
    """Keeps its progress in `folder`. `keep(folder)` saves the network as a model that can run.

    Each round's random draws depend on the seed and its number alone, so no generator is saved.
    """

    def __init__(
        self, folder: Path, seed: int, checkpoint_seconds: float, keep: Callable[[Path], object]
    ) -> None:
        self.log = TrainingLog()
        self._folder, self._seed, self._keep = folder, seed, keep
        self._checkpoints, self._interval = Checkpoints(folder), checkpoint_seconds
        self._done = self._kept = 0

    def run(self, label: str, rounds: int, play: Round, network: nn.Module, parts: Parts) -> None:
        """`network` and `parts` must hold all that changes from one round to the next."""
        own: Parts = {"network": network, "log": self.log, "loop": Fields(self, "_done")}
        parts = {**parts, **own}
        self._checkpoints.restore(parts)
        self._kept = self._done
        if self._done:
            console.print(f"Going on after {self._done:,} of {rounds:,} rounds.")
        try:
            self._run(label, rounds, play, network, parts)
        except DivergedError as error:
            raise DivergedError(self._diverged(error)) from None

    def _run(self, label: str, rounds: int, play: Round, network: nn.Module, parts: Parts) -> None:
        forecast, saved, shown = _Forecast(), time.monotonic(), len(self.log.lines)
        self.log.write_board(self._folder / BOARD)  # a killed run's may be ahead, or moved away
        with progress(label, rounds - self._done) as advance:
            while self._done < rounds:
                rng = np.random.default_rng([self._seed, self._done])
                torch.manual_seed(int(rng.integers(2**63)))
                play(self._done, rng)
                self._done += 1
                if self._done % _CHECK_EVERY == 0:
                    self.log.require_finite()
                if shown < len(self.log.lines):
                    self.log.write_board(self._folder / BOARD, shown)
                    shown = len(self.log.lines)
                if time.monotonic() - saved >= self._interval:
                    self._save(network, parts)
                    saved = time.monotonic()
                forecast.note(rounds - self._done)
                advance(1)
        self._require_finite(network)

    def _save(self, network: nn.Module, parts: Parts) -> None:
        self._require_finite(network)
        self._keep(self._folder)
        self._checkpoints.save(parts)
        self._kept = self._done

    def _require_finite(self, network: nn.Module) -> None:
        self.log.require_finite()
        for name, tensor in network.state_dict().items():
            if not tensor.isfinite().all():
                raise DivergedError(f"{name} is no longer finite")

    def _diverged(self, cause: DivergedError) -> str:
        kept = (
            f"The last good checkpoint, from round {self._kept:,}, is in {self._folder}: to start "
            "from it, pass that as --init, with another --out."
        )
        return (
            f"Training diverged by round {self._done + 1:,}: {cause}. Nothing was replaced. Try a "
            f"lower optimiser.rate. {kept if self._kept else 'No checkpoint had been saved yet.'}"
        )


class _Forecast:
    """Says once how long a long run will take. The first round, which compiles, is not timed."""

    def __init__(self) -> None:
        self._first: tuple[float, int] | None = None
        self._said = False

    def note(self, left: int) -> None:
        now = time.monotonic()
        self._first = self._first or (now, left)
        seconds, timed = now - self._first[0], self._first[1] - left
        if not self._said and timed and seconds >= _TIMED_SECONDS:
            self._said = True
            if (expected := left * seconds / timed) >= _LONG_SECONDS:
                console.print(f"This will take about {timedelta(seconds=round(expected))}.")
