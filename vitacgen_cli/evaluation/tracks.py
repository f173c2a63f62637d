"""Simulated pushes, kept so that they can be scored later at any threshold."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.core.files import staged
from vitacgen_cli.core.geometry import as_complex
from vitacgen_cli.evaluation.results import Trial
from vitacgen_cli.observation.episode import Episode
from vitacgen_cli.task.paths import PushPath
from vitacgen_cli.task.scoring import score


@dataclass(frozen=True, eq=False)
class Track:
    object: str
    waypoints: Array
    centres: Array  # of the object in each frame, complex
    tools: Array  # the same, of the tool

    @classmethod
    def of(cls, episode: Episode) -> "Track":
        centres, tools = np.array(episode.centres), as_complex(episode.tcps)
        return cls(episode.object, episode.path.waypoints, centres, tools)

    def trial(self, threshold: float) -> Trial:
        path = PushPath(self.waypoints)
        outcome = score(path, self.centres.tolist(), self.tools.tolist(), threshold)
        return Trial.scored(self.object, self.waypoints, self.centres, outcome)


def save_tracks(tracks: Sequence[Track], file: Path) -> None:
    """The tracks lie end to end, and `frames` gives the length of each."""
    with staged(file) as draft, draft.open("wb") as stream:
        np.savez(
            stream,
            objects=[track.object for track in tracks],
            waypoints=[track.waypoints for track in tracks],
            frames=[len(track.centres) for track in tracks],
            centres=np.concatenate([track.centres for track in tracks]),
            tools=np.concatenate([track.tools for track in tracks]),
        )


def load_tracks(file: Path) -> list[Track]:
    with np.load(file, allow_pickle=False) as arrays:
        ends = np.cumsum(arrays["frames"])[:-1]
        centres, tools = (np.split(arrays[key], ends) for key in ("centres", "tools"))
        return list(map(Track, arrays["objects"].tolist(), arrays["waypoints"], centres, tools))
