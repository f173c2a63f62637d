"""Arrays too large to save whole every minute, of which only the changed rows are saved."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.numpy import load_file, save_file

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.core.files import staged
from vitacgen_cli.learning.device import CPU, has_room
from vitacgen_cli.learning.rows import Column, Rows, on_host

_EMPTY, _CHANGED = 0, -1


class Journal:
    """Named arrays with the same number of rows. Each is allocated when it is first written.

    Images are kept on `device` if they fit there.
    """

    def __init__(self, slots: int, device: torch.device = CPU) -> None:
        self.arrays: Rows = {}
        self._device = device
        self._saved_in = np.full(slots, _EMPTY)  # the part that holds each row's newest value

    def __getitem__(self, key: str) -> Column:
        return self.arrays[key]

    def write(self, slots: Array, rows: Mapping[str, Column]) -> None:
        for key, values in rows.items():
            if key not in self.arrays:
                self.arrays[key] = self._allocate(on_host(values))
            if isinstance(array := self.arrays[key], torch.Tensor):
                array[slots] = torch.as_tensor(values, device=array.device)
            else:
                array[slots] = on_host(values)
        self._saved_in[slots] = _CHANGED

    def _allocate(self, like: Array) -> Column:
        array = np.zeros((len(self._saved_in), *like.shape[1:]), like.dtype)  # no page is touched
        if like.dtype == np.uint8 and has_room(self._device, array.nbytes):
            return torch.zeros(array.shape, dtype=torch.uint8, device=self._device)
        return array

    def save(self, folder: Path, name: str, part: int) -> list[str]:
        """Write the changed rows as a new part. Returns the files that `load` needs, in order."""
        changed = np.flatnonzero(self._saved_in == _CHANGED)
        if len(changed):
            rows: dict[str, Any] = {k: on_host(array[changed]) for k, array in self.arrays.items()}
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
