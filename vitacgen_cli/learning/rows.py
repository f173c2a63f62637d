"""Batches of rows. Images may be tensors that are kept on a GPU, and the rest are NumPy arrays."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import torch
from torch import Tensor

from vitacgen_cli.core.arrays import Array

Column: TypeAlias = Any  # an array or a tensor, which NumPy's indices pick from alike
Rows: TypeAlias = dict[str, Column]


def tensors(rows: Mapping[str, Column], device: torch.device) -> dict[str, Tensor]:
    return {key: torch.as_tensor(column, device=device) for key, column in rows.items()}


def on_host(column: Column) -> Array:
    return column.cpu().numpy() if isinstance(column, Tensor) else column


def joined(parts: Sequence[Column]) -> Column:
    """End to end, on the device if any part is there."""
    for part in parts:
        if isinstance(part, Tensor):
            return torch.cat([torch.as_tensor(other, device=part.device) for other in parts])
    return np.concatenate(parts)
