"""Arrays too large to save whole every minute, of which only the changed rows are saved."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save_file

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.core.files import staged

_EMPTY, _CHANGED = 0, -1


class Journal:
    """Named arrays with the same number of rows. Each is allocated when it is first written."""

    def __init__(self, slots: int) -> None:
        self.arrays: dict[str, Array] = {}
        self._saved_in = np.full(slots, _EMPTY)  # the part that holds each row's newest value

    def __getitem__(self, key: str) -> Array:
        return self.arrays[key]

    def write(self, slots: Array, rows: Mapping[str, Array]) -> None:
        for key, values in rows.items():
            if key not in self.arrays:
                self.arrays[key] = np.zeros((len(self._saved_in), *values.shape[1:]), values.dtype)
            self.arrays[key][slots] = values
        self._saved_in[slots] = _CHANGED

    def save(self, folder: Path, name: str, part: int) -> list[str]:
        """Write the changed rows as a new part. Returns the files that `load` needs, in order."""
        changed = np.flatnonzero(self._saved_in == _CHANGED)
        if len(changed):
            rows: dict[str, Any] = {key: array[changed] for key, array in self.arrays.items()}
            with staged(folder / f"{name}.{part}.part") as draft:
                save_file(rows | {"slots": changed}, draft)
            self._saved_in[changed] = part
        return [f"{name}.{number}.part" for number in np.unique(self._saved_in) if number != _EMPTY]

    def load(self, folder: Path, files: list[str]) -> None:
        for file in files:
            rows = load_file(folder / file)
            slots = rows.pop("slots")
            self.write(slots, rows)
            self._saved_in[slots] = int(file.split(".")[-2])
