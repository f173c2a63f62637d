"""A dataset's frames, kept on a GPU."""

import numpy as np
import torch

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.core.progress import progress
from vitacgen_cli.dataset.windows import Batch, Windows
from vitacgen_cli.learning.device import has_room
from vitacgen_cli.learning.journal import Journal
from vitacgen_cli.observation.history import stack


class ResidentWindows:
    """Gives the batches that `windows` would. Each frame is stored once."""

    def __init__(self, windows: Windows, device: torch.device) -> None:
        self._windows, self._frames, start = windows, Journal(len(windows), device), 0
        with progress("Loading the dataset onto the GPU", len(windows)) as advance:
            for batch in windows.spread(len(windows)):
                slots = start + np.arange(len(batch.rgb))
                self._frames.write(slots, {"rgb": batch.rgb[..., -1, :], "touch": batch.touch})
                start += len(slots)
                advance(len(slots))

    def __len__(self) -> int:
        return len(self._windows)

    def batch(self, index: Array) -> Batch:
        rgb = stack(self._frames["rgb"][self._windows.history(index)])
        return Batch(rgb, self._windows.contexts[index], self._frames["touch"][index])


def quickest(windows: Windows, reads: int, device: torch.device) -> Windows | ResidentWindows:
    """Load them onto the device if they fit, and if training is to read them more than once."""
    first = next(windows.spread(1))
    size = len(windows) * (first.rgb[..., -1, :].nbytes + first.touch.nbytes)
    worthwhile = reads > len(windows) and has_room(device, size)
    return ResidentWindows(windows, device) if worthwhile else windows
