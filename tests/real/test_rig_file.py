from pathlib import Path

import numpy as np
import pytest

from tests.real.rigs import write_rig
from vitacgen_cli.core.errors import UserError
from vitacgen_cli.core.geometry import invert
from vitacgen_cli.core.settings import read_yaml
from vitacgen_cli.core.trees import flat
from vitacgen_cli.real.rig_file import (
    calibrated_camera,
    read_rig,
    rig_facts,
    update_rig,
    write_template,
)
from vitacgen_cli.real.settings import CameraSettings, Limits, Workspace
from vitacgen_cli.sim.mount import FLANGE_TO_TOOL
from vitacgen_cli.task.scene import BASE_LINK, nominal_camera


@pytest.fixture
def file(tmp_path):
    write_rig(tmp_path / "rig.yaml")
    return tmp_path / "rig.yaml"


def test_a_new_file_has_no_address_and_no_table_height(file):
    write_template(file)
    with pytest.raises(UserError, match=r"(?s)robot.address' is missing.*table_height_mm' is miss"):
        read_rig(file)


def test_the_template_holds_the_defaults_and_the_simulated_rig(file):
    rig = read_rig(file)
    assert (rig.limits, rig.workspace_in_task, rig.camera) == (
        Limits(),
        Workspace(),
        CameraSettings(),
    )
    assert np.allclose(rig.robot.tool_in_flange.matrix, FLANGE_TO_TOOL, atol=1e-4)
    # The controller's base is the URDF's base_link, turned half way round.
    assert np.allclose(rig.task_in_base.matrix, np.diag([-1, -1, 1, 1]) @ invert(BASE_LINK))


def test_the_calibrated_camera_is_in_the_task_frame(file):
    assert np.allclose(calibrated_camera(file).pose, nominal_camera().pose, atol=1e-5)
    standing = rig_facts(file)["camera_placement"]
    assert (standing["above_table_mm"], standing["looking_down_deg"]) == (455, 30)


def test_a_file_without_calibration_names_the_command(file):
    update_rig(file, {"calibration": None})
    with pytest.raises(UserError, match="vitacgen calibrate-camera --rig"):
        calibrated_camera(file)


@pytest.mark.parametrize(
    ("newline", "encoding", "key"),
    [
        ("\n", "utf-8", "calibration:"),
        ("\r\n", "utf-8-sig", "Calibration:"),
        ("\r\n", "utf-16", "calibration:"),
    ],
)
def test_a_new_calibration_keeps_every_comment_and_a_link(file, newline, encoding, key):
    before = file.read_text().replace("square_mm: 35.0", "square_mm: 35.0  # by caliper")
    before = before.replace("calibration:", key) + "# Caméra moved in May.\n"
    file.write_text(before, encoding, newline=newline)
    (link := file.with_name("link.yaml")).symlink_to(file)
    calibration = read_rig(file).calibration.model_dump(mode="json")

    update_rig(link, {"calibration": calibration | {"held_out_error_px": 0.4}})

    assert file.read_bytes().decode() == before.replace("error_px: 0.0", "error_px: 0.4")


def test_a_serial_without_quotes_keeps_its_leading_zero(file):
    file.write_text(file.read_text().replace("  serial:\n", "  serial: 042222070123\n"))
    assert read_rig(file).camera.serial == "042222070123"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"limits": {"force": 20}}, "Did you mean 'force_n'"),
        ({"limits": {"force": None}}, "Did you mean 'force_n'"),
        ({"limits": {"travel_speed_mm_s": 1000}}, "less than or equal to 250"),
        ({"limits": {"force_n": float("nan")}}, "finite"),
        ({"task_in_base": {"start_mm": [-0.5, 0.15]}}, "200 to 850 millimetres"),
        ({"workspace_in_task": {"x_mm": [550, -250]}}, "lower bound first"),
        ({"workspace_in_task": {"z_mm": [12, 100]}}, "must hold the start"),
        ({"robot": {"address": "http://robot"}}, "robot.address"),
        ({"task_in_base": {"table_height_mm": 0.12}}, "millimetres, not metres"),
        ({"workspace_in_task": {"x_mm": [-0.25, 0.55]}}, "millimetres, not metres"),
        ({"robot": {"tool_in_flange": {"position_mm": [0.06, 0, 0.075]}}}, "not metres"),
        ({"robot": {"tool_in_flange": {"rotation_vector_rad": [180, 0, 0]}}}, "not degrees"),
        ({"calibration": {"camera_in_base": {"position_mm": [-1, 0, 0.4]}}}, "not metres"),
        ({"calibration": {"camera": {"width": 10**9}}}, "less than or equal to 8192"),
        ({"format_version": 2, "gripper": {"force_n": 5}}, "version 2.*Upgrade"),
    ],
)
def test_mistakes_are_named(file, changes, message):
    update_rig(file, changes)
    with pytest.raises(UserError, match=message):
        read_rig(file)


def test_a_version_1_file_opens_whole():
    """The fixture is never to be rewritten: users have files like it."""
    file = Path(__file__).parents[1] / "fixtures/v1/rig.yaml"
    written, read = flat(read_yaml(file)), flat(read_rig(file).model_dump(mode="json"))
    assert {key: read[key] for key in written} == written
    assert calibrated_camera(file).position == pytest.approx((0.15, -0.5, 0.455), abs=1e-4)
