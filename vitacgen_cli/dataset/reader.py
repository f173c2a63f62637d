"""Reads datasets, after checking that they are ours and whole."""

import json
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from vitacgen_cli.core.camera import CameraRecord
from vitacgen_cli.core.errors import UserError
from vitacgen_cli.dataset.recording import Recording
from vitacgen_cli.dataset.writer import FORMAT_VERSION, SPLITS
from vitacgen_cli.task.paths import PushPath

_ARRAYS = ("actions", "rewards", "states", "obs/tcp", "obs/rgb", "closing/tcp", "closing/rgb")
_ATTRIBUTES = ("num_samples", "object", "seed", "waypoints", "camera", "tool_height")


class Dataset:
    """An open dataset. It takes no lock, so it works on NFS and in a read-only folder."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if not path.is_file():
            raise UserError(f"There is no dataset {path}. Make one with `vitacgen collect`.")
        try:
            self._file = h5py.File(path, "r", locking=False)
            self._check_version()
            self._refuse_links()
            self.recipe: dict[str, Any] = json.loads(self._file.attrs["recipe"])
            self.seed = int(self._file.attrs["seed"])
            self.steps = int(self._file["data"].attrs["total"])
            self.splits = {s: self._file[f"mask/{s}"].asstr()[:].tolist() for s in SPLITS}
            for name in self.names:
                self._check_episode(name)
        except (OSError, KeyError, ValueError, RuntimeError) as error:
            raise UserError(f"{path} is damaged or is not an HDF5 dataset: {error}") from None

    @property
    def names(self) -> list[str]:
        return [name for split in SPLITS for name in self.splits[split]]

    @property
    def success_rate(self) -> float | None:
        """Among the episodes whose outcome is known."""
        outcomes = [self.group(name).attrs.get("success") for name in self.names]
        known = [bool(outcome) for outcome in outcomes if outcome is not None]
        return sum(known) / len(known) if known else None

    def episodes(self, split: str) -> list[str]:
        """The episodes of a split, which must have true touch and state, to learn or score from."""
        names = [name for name in self.splits[split] if self.group(name).attrs["num_samples"]]
        if not names:
            raise UserError(
                f"{self.path} has too few episodes ({len(self.names)}) to fill its '{split}' "
                "split. Collect at least 3."
            )
        for name in names:
            if "obs/touch" not in self.group(name):
                raise UserError(f"{self.path} has no true touch ({name} lacks obs/touch).")
        return names

    def group(self, name: str) -> h5py.Group:
        return self._file["data"][name]

    def read(self, name: str, images: bool = True) -> Recording:
        demo = self.group(name)
        keys = [key for key in ("tcp", "rgb", "touch") if key in demo["obs"]] if images else ["tcp"]

        def closed(rows: str, key: str) -> Any:
            return np.concatenate([demo[rows][:], demo["closing"][key][:][None]])

        generated = demo.get("obs/generated_touch") if images else None
        return Recording(
            object=demo.attrs["object"],
            seed=int(demo.attrs["seed"]),
            path=PushPath(demo.attrs["waypoints"]),
            camera=CameraRecord.model_validate_json(demo.attrs["camera"]).camera(),
            tool_height=float(demo.attrs["tool_height"]),
            observations={key: closed(f"obs/{key}", key) for key in keys},
            states=closed("states", "states"),
            actions=demo["actions"][:],
            rewards=demo["rewards"][:],
            success=bool(demo.attrs["success"]) if "success" in demo.attrs else None,
            generated_touch=None if generated is None else generated[:],
        )

    def close(self) -> None:
        self._file.close()

    def _check_version(self) -> None:
        version = self._file.attrs.get("format_version")
        if version is None:
            raise UserError(f"{self.path} was not written by vitacgen: it has no format_version.")
        if version != FORMAT_VERSION:
            raise UserError(
                f"{self.path} has format version {version}, and this vitacgen reads version "
                f"{FORMAT_VERSION}. Upgrade vitacgen."
            )

    def _refuse_links(self) -> None:
        def external(name: str, link: Any) -> str | None:
            return name if isinstance(link, h5py.ExternalLink) else None

        if name := self._file.visititems_links(external):
            raise UserError(
                f"{self.path}: '{name}' links to another file, which is never followed."
            )

    def _check_episode(self, name: str) -> None:
        demo = self.group(name)
        missing = [key for key in _ARRAYS if key not in demo]
        missing += [key for key in _ATTRIBUTES if key not in demo.attrs]
        if missing:
            raise UserError(f"{self.path}: {name} lacks {', '.join(missing)}.")
