"""Writes episodes to HDF5. The layout is described in docs/formats.md."""

import json
from collections.abc import Mapping
from pathlib import Path
from types import TracebackType
from typing import Any

import h5py
import numpy as np

from vitacgen_cli.core.camera import CameraRecord
from vitacgen_cli.dataset.journal import JournalledFile
from vitacgen_cli.dataset.recording import Recording

FORMAT_VERSION = 1
SPLITS = ("train", "valid", "test")
_GYM_ENVIRONMENT = 2  # robomimic's code for a Gym-style environment
# HDF5 counts its cache in bytes on disk, and at the default 32 MB it takes hundreds in memory.
_CACHE_BYTES = 1 << 20


class DatasetWriter:
    """A context manager. The file is whole after every `add`, and its masks cover what it holds.

    A path is written anew. A journalled file is added to.
    """

    def __init__(
        self, target: Path | JournalledFile, recipe: Mapping[str, Any], seed: int, env_name: str
    ) -> None:
        begun = isinstance(target, JournalledFile) and target.size > 0
        self._file = h5py.File(target, "r+" if begun else "w", locking=False)
        limit_cache(self._file)
        if not begun:
            self._begin(recipe, seed, env_name)
        self._data = self._file["data"]
        self._masks = {split: self._file["mask"][split] for split in SPLITS}
        self.episodes, self.steps = len(self._data), int(self._data.attrs["total"])

    def _begin(self, recipe: Mapping[str, Any], seed: int, env_name: str) -> None:
        self._file.attrs.update(format_version=FORMAT_VERSION, recipe=json.dumps(recipe), seed=seed)
        kwargs = {key: recipe[key] for key in ("sim", "mesh", "observation")}
        env_args = {"env_name": env_name, "type": _GYM_ENVIRONMENT, "env_kwargs": kwargs}
        self._file.create_group("data").attrs.update(total=0, env_args=json.dumps(env_args))
        for split in SPLITS:
            self._file.create_dataset(f"mask/{split}", (0,), "S16", maxshape=(None,))
        self._file.flush()

    def add(self, recording: Recording, **attributes: Any) -> None:
        """Append an episode. Images stay uncompressed, so that training can read single frames."""
        name, steps = f"demo_{self.episodes}", len(recording.actions)
        demo = self._data.create_group(name)
        demo.attrs.update(
            num_samples=steps,
            object=recording.object,
            seed=recording.seed,
            waypoints=recording.path.waypoints,
            camera=CameraRecord.of(recording.camera).model_dump_json(),
            tool_height=recording.tool_height,
            **attributes,
        )
        if recording.success is not None:
            demo.attrs["success"] = recording.success
        demo["actions"], demo["rewards"] = recording.actions, recording.rewards
        demo["dones"] = (np.arange(steps) == steps - 1).astype(np.int64)
        demo["states"], demo["closing/states"] = recording.states[:-1], recording.states[-1]
        for key, rows in recording.observations.items():
            demo[f"obs/{key}"], demo[f"closing/{key}"] = rows[:-1], rows[-1]
        if recording.generated_touch is not None:
            demo["obs/generated_touch"] = recording.generated_touch
        mask = self._masks[_split_of(self.episodes)]
        mask.resize(len(mask) + 1, axis=0)
        mask[-1] = name.encode()
        self.episodes += 1
        self.steps += steps
        self._data.attrs.modify("total", self.steps)
        self._file.flush()

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> "DatasetWriter":
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        self.close()


def limit_cache(file: h5py.File) -> None:
    cache = file.id.get_mdc_config()
    cache.set_initial_size = True
    cache.initial_size = cache.min_size = cache.max_size = _CACHE_BYTES
    file.id.set_mdc_config(cache)


def _split_of(index: int) -> str:
    """7:2:1 in every ten episodes, ordered so that the first three cover all the splits."""
    return {1: "valid", 2: "test", 6: "valid"}.get(index % 10, "train")
