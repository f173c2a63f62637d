"""Training curves, as JSON lines and for TensorBoard."""

import json
import math
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, SupportsFloat

from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from vitacgen_cli.core.errors import DivergedError


class TrainingLog:
    """Averages figures between writes. Tensors stay on their device until they are checked."""

    def __init__(self) -> None:
        self.lines: list[dict[str, float]] = []
        self._sums: dict[str, Any] = {}
        self._counts: dict[str, int] = {}
        self._started = time.monotonic()

    def record(self, figures: Mapping[str, SupportsFloat]) -> None:
        for key, value in figures.items():
            self._sums[key] = self._sums.get(key, 0.0) + value
            self._counts[key] = self._counts.get(key, 0) + 1

    def require_finite(self) -> None:
        self._sums = {key: float(value) for key, value in self._sums.items()}
        for key, value in self._sums.items():
            if not math.isfinite(value):
                raise DivergedError(f"{key} became {value}")

    def write(self, update: int) -> None:
        self.require_finite()
        means = {key: total / self._counts[key] for key, total in self._sums.items()}
        self._sums, self._counts = {}, {}
        self.lines.append({"update": update, "seconds": round(self._seconds, 1), **means})

    @property
    def text(self) -> str:
        return "".join(json.dumps(line) + "\n" for line in self.lines)

    def write_board(self, folder: Path, first: int = 0) -> None:
        """Write the lines from `first` on, after those that the folder has."""
        folder.mkdir(parents=True, exist_ok=True)
        # TensorBoard's own writer works in a thread, where a full disk goes unreported.
        with (folder / "events.out.tfevents").open("ab" if first else "wb") as file:
            for line in self.lines[first:]:
                values = [
                    Summary.Value(tag=k, simple_value=v) for k, v in line.items() if k != "update"
                ]
                when = time.time() - self._seconds + line["seconds"]
                event = Event(wall_time=when, step=line["update"], summary=Summary(value=values))
                RecordWriter(file).write(event.SerializeToString())

    def state_dict(self) -> list[Any]:
        return [self.lines, self._sums, self._counts, self._seconds]

    def load_state_dict(self, state: list[Any]) -> None:
        self.lines, self._sums, self._counts, seconds = state
        self._started = time.monotonic() - seconds

    @property
    def _seconds(self) -> float:
        return time.monotonic() - self._started
