"""Rig files for tests."""

from pathlib import Path

from vitacgen_cli.core.geometry import invert
from vitacgen_cli.real.rig_file import read_rig, update_rig, write_template
from vitacgen_cli.real.settings import Calibration, Pose, RigSettings
from vitacgen_cli.sim.arm import BASE
from vitacgen_cli.sim.mount import FLANGE_TO_TOOL
from vitacgen_cli.task.scene import nominal_camera
from vitacgen_cli.virtual.scene import LENS

CAMERA_IN_BASE = invert(BASE) @ nominal_camera().pose
# So that a stall of a busy test machine is not taken for the fault under test.
PATIENT = {"stale_action_ms": 1000, "stale_frame_ms": 1000, "watchdog_ms": 1000}
BRISK = PATIENT | {
    "travel_speed_mm_s": 250,
    "travel_turn_deg_s": 90,
    "acceleration_mm_s2": 2000,
    "turn_acceleration_deg_s2": 280,
}


def write_rig(path: Path, limits: dict | None = None, virtual: bool = False) -> RigSettings:
    """A rig at 127.0.0.1, calibrated exactly, with the task's own camera."""
    camera = Pose.of(CAMERA_IN_BASE)
    calibration = Calibration(
        virtual=virtual,
        camera=LENS,
        camera_in_base=camera,
        tool_in_flange=Pose.of(FLANGE_TO_TOOL),
        square_mm=35,
        held_out_error_px=0,
    )
    write_template(
        path,
        {
            "robot": {"address": "127.0.0.1"},
            "task_in_base": {"table_height_mm": -20},
            "limits": limits or {},
            "calibration": calibration.model_dump(mode="json"),
        },
    )
    if virtual:
        update_rig(path, {"virtual": {"camera_in_base": camera.model_dump(mode="json")}})
    return read_rig(path)
