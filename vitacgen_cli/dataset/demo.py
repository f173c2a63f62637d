"""One stored episode, checked as it is read."""

import hashlib
from numbers import Integral, Real
from typing import Any

import numpy as np
from pydantic import ValidationError

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.core.camera import Camera, CameraRecord
from vitacgen_cli.dataset.contained import Fault, Group, Stored
from vitacgen_cli.dataset.recording import Recording
from vitacgen_cli.task.paths import PushPath
from vitacgen_cli.task.scene import MAX_STEPS
from vitacgen_cli.task.state import TrueState

Shape = tuple[int, ...]


class Demo:
    """`frame_shapes` has the shape of one `rgb` and one `touch` image."""

    def __init__(self, group: Group, frame_shapes: dict[str, Shape]) -> None:
        self._group, self._frame_shapes = group, frame_shapes
        self._obs, self._closing = group.group("obs"), group.group("closing")
        self.steps = int(attribute(group, "num_samples", Integral))
        if not 0 <= self.steps <= MAX_STEPS:
            raise Fault(f"{group.where} has {self.steps} steps, and the limit is {MAX_STEPS}.")
        self.image_keys = ("rgb", "touch") if "touch" in self._obs.names else ("rgb",)

    def recording(self, images: bool) -> Recording:
        group = self._group
        observations = {"tcp": self._closed(self._obs, "tcp", 3)}
        for key in self.image_keys if images else ():
            observations[key] = np.concatenate([self.images(key).read(), [self._last(key)]])
        known = group.array("states").shape[1:] != (0,)
        actions = _numbers(group.array("actions"), (self.steps, 2))
        if np.abs(actions).max(initial=0) > 1:
            raise Fault(f"{group.where}/actions has values outside [-1, 1].")
        generated = images and "generated_touch" in self._obs.names
        return Recording(
            object=attribute(group, "object", str),
            seed=int(attribute(group, "seed", Integral)),
            path=self._path(),
            camera=self._camera(),
            tool_height=float(attribute(group, "tool_height", Real)),
            observations=observations,
            states=self._closed(group, "states", len(TrueState._fields) if known else 0),
            actions=actions,
            rewards=_numbers(group.array("rewards"), (self.steps,), finite=known),
            success=outcome(group),
            generated_touch=self.images("generated_touch").read() if generated else None,
        )

    def images(self, key: str) -> Stored:
        frame = self._frame_shapes[key.removeprefix("generated_")]
        return _images(self._obs.array(key), (self.steps, *frame))

    def digest(self, recording: Recording) -> bytes:
        """Of its numbers and its closing images."""
        setup = (recording.path.waypoints, recording.camera.projection, [recording.tool_height])
        rows = (recording.observations["tcp"], recording.states, recording.actions)
        arrays = (*setup, *rows, recording.rewards, *map(self._last, self.image_keys))
        return hashlib.sha256(b"".join(np.asarray(array).tobytes() for array in arrays)).digest()

    def _last(self, key: str) -> Array:
        return _images(self._closing.array(key), self._frame_shapes[key]).read()

    def _closed(self, group: Group, key: str, width: int) -> Array:
        rows = _numbers(group.array(key), (self.steps, width))
        return np.concatenate([rows, [_numbers(self._closing.array(key), (width,))]])

    def _path(self) -> PushPath:
        points = attribute(self._group, "waypoints", np.ndarray)
        if points.shape[1:] != (2,) or np.abs(points).max(initial=0) < 1e-6:
            raise Fault(f"the waypoints of {self._group.where} are not x, y points of a path.")
        return PushPath(points)

    def _camera(self) -> Camera:
        try:
            return CameraRecord.model_validate_json(attribute(self._group, "camera", str)).camera()
        except ValidationError:
            raise Fault(f"the camera of {self._group.where} is not a calibration.") from None


def attribute(group: Group, name: str, kind: type) -> Any:
    value, where = group.h5.attrs.get(name), group.where or "the root"
    if value is None:
        raise Fault(f"{where} lacks the attribute {name}.")
    if not isinstance(value, kind):
        raise Fault(f"the attribute {name} of {where} has the wrong type, {type(value).__name__}.")
    if kind is not str and not np.isfinite(np.asarray(value)).all():
        raise Fault(f"the attribute {name} of {where} is NaN or infinite.")
    return value


def outcome(group: Group) -> bool | None:
    success = group.h5.attrs.get("success")
    return None if success is None else bool(success)


def _numbers(stored: Stored, shape: Shape, finite: bool = True) -> Array:
    if stored.dtype.kind != "f":
        raise Fault(f"{stored.where} holds {stored.dtype}, not floating-point numbers.")
    if stored.shape != shape:
        raise Fault(f"{stored.where} has shape {stored.shape}, not {shape}.")
    values = stored.read().astype(float, copy=False)
    if finite and not np.isfinite(values).all():
        raise Fault(f"{stored.where} has values that are NaN or infinite.")
    return values


def _images(stored: Stored, shape: Shape) -> Stored:
    if stored.dtype != np.uint8:
        raise Fault(f"{stored.where} holds {stored.dtype}, not uint8.")
    if stored.shape != shape:
        raise Fault(
            f"{stored.where} has shape {stored.shape}, but num_samples and the file's "
            f"observation settings make it {shape}."
        )
    return stored
