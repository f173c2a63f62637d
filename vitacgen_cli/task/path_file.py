"""What `--path` accepts: a name, or the user's CSV file of x, y points."""

from pathlib import Path

import numpy as np

from vitacgen_cli.core.errors import UserError, suggest
from vitacgen_cli.task.actions import SPEED
from vitacgen_cli.task.path_table import read_points
from vitacgen_cli.task.paths import NAMED_PATHS, PathSource, PushPath
from vitacgen_cli.task.scene import MAX_STEPS, STEP_SECONDS, WORKSPACE_X, WORKSPACE_Y

_LEAST_ADVANCE = 0.001
_REACH = MAX_STEPS * STEP_SECONDS * SPEED + 0.04  # the tool's travel, with the object ahead of it


def path_source(name: str) -> PathSource:
    if name.lower() in NAMED_PATHS:
        return NAMED_PATHS[name.lower()]
    if not Path(name).is_file():
        raise UserError(
            f"'{name}' is neither a path's name nor a file. {suggest(name, NAMED_PATHS)}"
        )
    path = read_path(Path(name))
    return lambda rng: path


def canonical_path(name: str) -> str:
    """A path's name as it is spelled here, or else its file's absolute place, once checked."""
    path_source(name)
    return name.lower() if name.lower() in NAMED_PATHS else str(Path(name).absolute())


def read_path(file: Path) -> PushPath:
    points = read_points(file)
    for x, y in points:
        if not (WORKSPACE_X[0] <= x <= WORKSPACE_X[1] and WORKSPACE_Y[0] <= y <= WORKSPACE_Y[1]):
            raise UserError(
                f"{file}: the point ({x:g}, {y:g}) is outside the workspace, x {WORKSPACE_X} and "
                f"y {WORKSPACE_Y} in metres. For millimetres, head the columns x_mm and y_mm."
            )
    if points[-1, 0] < _LEAST_ADVANCE or (np.diff(points[:, 0], prepend=0) < 0).any():
        raise UserError(f"{file}: x must grow from 0 along the path, as the tool only advances.")
    path = PushPath(points)
    if path.length > _REACH:
        raise UserError(
            f"{file}: the path is {path.length:.3f} m long from the tool's start, and an episode "
            f"of {MAX_STEPS} steps covers {_REACH:.2f} m."
        )
    return path
