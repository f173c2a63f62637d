"""All that a training run needs to go on exactly where it was, without pickle."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from vitacgen_cli.core.errors import RunError, UserError
from vitacgen_cli.core.files import staged
from vitacgen_cli.core.unfinished import START_AGAIN
from vitacgen_cli.learning.journal import Journal

_STATE = "state.safetensors"


class Stateful(Protocol):
    """As torch's modules and optimisers are. A state may hold tensors, arrays and JSON's types."""

    def state_dict(self) -> Any: ...
    def load_state_dict(self, state: Any, /) -> Any: ...


class Fields:
    """Some attributes of an object, as a `Stateful`."""

    def __init__(self, owner: object, *names: str) -> None:
        self._owner, self._names = owner, names

    def state_dict(self) -> dict[str, Any]:
        return {name: getattr(self._owner, name) for name in self._names}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        for name, value in state.items():
            setattr(self._owner, name, value)


Parts = Mapping[str, Stateful | Journal]


class Checkpoints:
    """One checkpoint in a folder. A kill at any moment leaves either the old or the new one."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._number = folder, 0

    def restore(self, parts: Parts) -> None:
        """Load the checkpoint into `parts`, if there is one."""
        if not (self._folder / _STATE).exists():
            return
        try:
            with safe_open(self._folder / _STATE, "pt") as file:
                self._number, states = _unpack(json.loads(file.metadata()["tree"]), file)
            for name, part in parts.items():
                if isinstance(part, Journal):
                    part.load(self._folder, states[name])
                else:
                    part.load_state_dict(states[name])
        except (SafetensorError, OSError, KeyError, ValueError, TypeError, RuntimeError) as error:
            raise UserError(
                f"The checkpoint in {self._folder} is damaged: {error}. {START_AGAIN}"
            ) from None

    def save(self, parts: Parts) -> None:
        self._number += 1
        journals = {name: part for name, part in parts.items() if isinstance(part, Journal)}
        states = {
            k: part.state_dict() for k, part in parts.items() if not isinstance(part, Journal)
        }
        tensors: dict[str, Tensor] = {}
        try:
            files = {k: part.save(self._folder, k, self._number) for k, part in journals.items()}
            tree = json.dumps(_pack([self._number, states | files], tensors))
            with staged(self._folder / _STATE) as draft:
                save_file(tensors, draft, {"tree": tree})
        except SafetensorError as error:
            raise RunError(f"Cannot write the checkpoint in {self._folder}: {error}") from None
        needed = {file for names in files.values() for file in names}
        for file in self._folder.glob("*.part"):
            if file.name not in needed:
                file.unlink()


def _pack(value: Any, tensors: dict[str, Tensor]) -> Any:
    """A state as JSON, with its tensors and arrays moved to `tensors`."""
    if isinstance(value, Tensor | np.ndarray):
        key = str(len(tensors))
        tensor = value.detach() if isinstance(value, Tensor) else torch.from_numpy(value.copy())
        tensors[key] = tensor.to("cpu", memory_format=torch.contiguous_format, copy=True)
        # Fused Adam takes its moments to be laid out in memory as their weights are.
        return (
            {"tensor": key, "strides": tensor.stride()}
            if isinstance(value, Tensor)
            else {"array": key}
        )
    if isinstance(value, Mapping):
        return {"items": [[key, _pack(item, tensors)] for key, item in value.items()]}
    if isinstance(value, list | tuple):
        return [_pack(item, tensors) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def _unpack(value: Any, file: Any) -> Any:
    match value:
        case {"tensor": key, "strides": strides}:
            stored = file.get_tensor(key)
            return stored.new_empty_strided(stored.shape, strides).copy_(stored)
        case {"array": key}:
            return file.get_tensor(key).numpy().copy()
        case {"items": items}:
            return {key: _unpack(item, file) for key, item in items}
        case list():
            return [_unpack(item, file) for item in value]
    return value
