"""Reading and writing a rig file. None of this needs the `real` extra."""

import io
import math
import re
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.reader import Reader

from vitacgen_cli.core.camera import Camera
from vitacgen_cli.core.errors import UserError
from vitacgen_cli.core.files import staged
from vitacgen_cli.core.geometry import invert
from vitacgen_cli.core.inputs import refuse_newer
from vitacgen_cli.core.settings import check, read_yaml
from vitacgen_cli.core.spelling import respelled, spelled
from vitacgen_cli.real.settings import FORMAT_VERSION, Calibration, RigSettings


def read_rig(path: Path) -> RigSettings:
    values = respelled(RigSettings, read_yaml(path), str(path))
    refuse_newer(path, values.get("format_version"), FORMAT_VERSION)
    return check(RigSettings, values, str(path))


def write_template(path: Path, changes: Mapping[str, Any] | None = None) -> None:
    """Write a commented rig file. Without `changes`, its address is blank."""
    _write(path, files(__package__).joinpath("rig_template.yaml").read_bytes(), changes or {})


def update_rig(path: Path, changes: Mapping[str, Any]) -> None:
    """Set the given keys, and keep all other values and comments."""
    _write(path.resolve(), path.read_bytes(), changes)


def calibrated_camera(path: Path) -> Camera:
    """The camera of a rig file, in the task frame."""
    rig = read_rig(path)
    if not rig.calibration:
        command = f"vitacgen calibrate-camera --rig {path}{' --virtual' if rig.virtual else ''}"
        raise UserError(f"{path} holds no calibration. Run: {command}")
    return camera_in_task(rig, rig.calibration)


def camera_in_task(rig: RigSettings, calibration: Calibration) -> Camera:
    lens = calibration.camera
    pose = invert(rig.task_in_base.matrix) @ calibration.camera_in_base.matrix
    return Camera(lens.intrinsics, pose, lens.width, lens.height)


def placement(camera: Camera) -> dict[str, float]:
    """Where a camera stands, in terms that a tape measure and a protractor can check."""
    x, y, z = (1000 * camera.position).tolist()
    return {
        "along_push_mm": round(x, 1),
        "left_of_start_mm": round(y, 1),
        "above_table_mm": round(z, 1),
        "from_start_mm": round(math.hypot(x, y, z), 1),
        "looking_down_deg": round(-math.degrees(math.asin(camera.pose[2, 2])), 1),
    }


def rig_facts(path: Path) -> dict[str, Any]:
    """A rig file's settings with defaults filled in, and where its calibrated camera stands."""
    rig = read_rig(path)
    standing = placement(camera_in_task(rig, rig.calibration)) if rig.calibration else None
    return rig.model_dump(mode="json") | {"camera_placement": standing}


def _write(path: Path, source: bytes, changes: Mapping[str, Any]) -> None:
    yaml = YAML()
    yaml.preserve_quotes, yaml.default_flow_style, yaml.width = True, None, 200
    # With a CR left in, comments would keep theirs and blank lines would be lost.
    document = yaml.load(re.sub(r"\r\n?", "\n", Reader(source).buffer.rstrip("\0")))
    _merge(document, changes)
    text = io.BytesIO()
    yaml.dump(document, text)
    with staged(path) as draft:
        draft.write_bytes(text.getvalue())


def _merge(target: CommentedMap, changes: Mapping[str, Any]) -> None:
    # Comments belong to the mapping that they follow, so mappings are edited and never replaced.
    for name, value in changes.items():
        key = spelled(name, target)
        if isinstance(value, Mapping):
            if not isinstance(target.get(key), CommentedMap):
                target[key] = CommentedMap()
                target[key].fa.set_block_style()
            _merge(target[key], value)
        else:
            target[key] = value
