"""What `push-real` settles from files alone, before it touches a device."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vitacgen_cli.commands.agents import Model
from vitacgen_cli.commands.recipe import Choices, Recipe
from vitacgen_cli.core.camera import Camera, CameraRecord
from vitacgen_cli.core.errors import UserError
from vitacgen_cli.real.rig_file import calibrated_camera
from vitacgen_cli.real.settings import Calibration, RigSettings, Workspace
from vitacgen_cli.task.path_file import path_source
from vitacgen_cli.task.paths import WAYPOINT_X, PathSource, PushPath
from vitacgen_cli.task.scene import TOOL_HEIGHT


@dataclass(frozen=True, eq=False)
class Plan:
    rig: RigSettings
    calibration: Calibration
    camera: Camera
    model: Model
    recipe: Recipe
    paths: PathSource


def plan_pushes(file: Path, rig: RigSettings, model: Model, choices: Choices) -> Plan:
    camera = calibrated_camera(file)
    assert rig.calibration
    if rig.calibration.virtual and not rig.virtual:
        raise UserError(f"The calibration in {file} is from a rehearsal. Run calibrate-camera.")
    if model.name == "scripted":
        raise UserError("scripted needs the object's true pose, and a real rig has none.")
    model.require_vision_only("a real rig")
    _require_view(camera)
    if model.card and (problems := model.card.camera_range.problems(camera)):
        raise UserError(" ".join(problems) + _how_to_adapt(file, model.name))
    recipe = model.resolve(choices)
    sim = recipe.sim.model_copy(update={"camera": CameraRecord.of(camera)})
    recipe = recipe.model_copy(update={"sim": sim})
    recipe = recipe.anchored() if rig.virtual else recipe  # a real object's name is only a label
    paths = path_source(recipe.sim.path)
    if recipe.sim.path != "simplex":  # which is drawn anew for each push
        _require_inside(paths(np.random.default_rng(0)), rig.workspace_in_task, file)
    return Plan(rig, rig.calibration, camera, model, recipe, paths)


def _require_inside(path: PushPath, workspace: Workspace, file: Path) -> None:
    for x, y in path.waypoints:
        if not workspace.holds(np.array([x, y, TOOL_HEIGHT])):
            raise UserError(f"The path's point ({x:g}, {y:g}) is outside the workspace in {file}.")


def _require_view(camera: Camera) -> None:
    for name, x in (("start", 0.0), ("end", WAYPOINT_X[-1])):
        column, row, depth = camera.projection @ (x, 0, 0, 1)
        if not (0 < column < camera.width * depth and 0 < row < camera.height * depth):
            raise UserError(
                f"The camera does not see the {name} of the push. Check task_in_base, or aim the "
                "camera at the middle of the push and calibrate again."
            )


def _how_to_adapt(file: Path, model: str) -> str:
    return (
        "\nMove the camera and calibrate again, or adapt the model to it:\n"
        f"  vitacgen collect --recipe adapt --rig {file} --out adapt.h5\n"
        f"  vitacgen train-gen --data adapt.h5 --init {model} --out adapted\n"
        f"  vitacgen train-policy --data adapt.h5 --init {model} --out adapted\n"
        f"  vitacgen push-real --rig {file} --model adapted"
    )
