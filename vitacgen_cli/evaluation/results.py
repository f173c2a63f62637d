"""The figures of an evaluation."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.observation.episode import Episode
from vitacgen_cli.task.scoring import Score

_Z95 = 1.959964


@dataclass(frozen=True, eq=False)
class Trial:
    """What is kept of one push. A figure is None where the rig could not measure it."""

    object: str
    waypoints: Array
    track: Array  # of the object's centre, complex; the agent's estimate without true state
    success: bool | None = None
    final_error: float | None = None  # metres
    steps: int | None = None
    total_reward: float | None = None

    @classmethod
    def of(cls, episode: Episode, threshold: float) -> "Trial":
        name, waypoints = episode.object, episode.path.waypoints
        if not episode.centres:
            estimates = [d.centre for d in episode.decisions if d.centre is not None]
            return cls(name, waypoints, np.array(estimates, complex))
        return cls.scored(name, waypoints, np.array(episode.centres), episode.score(threshold))

    @classmethod
    def scored(cls, name: str, waypoints: Array, track: Array, score: Score) -> "Trial":
        figures = score.success, score.final_error, score.steps, score.total_reward
        return cls(name, waypoints, track, *figures)


def wilson(successes: int, count: int) -> tuple[float, float]:
    """The 95% interval of a success rate."""
    centre = (successes + _Z95**2 / 2) / (count + _Z95**2)
    spread = _Z95 * math.sqrt(successes * (count - successes) / count + _Z95**2 / 4)
    spread /= count + _Z95**2
    return max(0.0, centre - spread), min(1.0, centre + spread)


def summarise(name: str, trials: Sequence[Trial]) -> dict[str, Any]:
    """One entry of a command's `results`."""

    def measured(key: str) -> list[Any]:
        return [getattr(trial, key) for trial in trials if getattr(trial, key) is not None]

    def figures(values: Sequence[float], *names: str) -> dict[str, float | None]:
        return {key: float(getattr(np, key)(values)) if values else None for key in names}

    outcomes = measured("success")
    return {
        "object": name,
        "episodes": len(trials),
        "success_rate": sum(outcomes) / len(outcomes) if outcomes else None,
        "success_ci95": wilson(sum(outcomes), len(outcomes)) if outcomes else None,
        "final_error_mm": figures(
            [1000 * e for e in measured("final_error")], "mean", "median", "std"
        ),
        "return": figures(measured("total_reward"), "mean", "std"),
        "steps": figures(measured("steps"), "mean", "std"),
    }
