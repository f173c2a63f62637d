"""The commands as they run on hardware: an operator answers, and no true state is known."""

import os
import signal
from contextlib import ExitStack

import numpy as np
import pytest

from tests.real.rigs import BRISK, write_rig
from tests.virtual.stand_ins import ports, robot, run, still_camera
from vitacgen_cli.commands import pushing
from vitacgen_cli.commands.agents import Model, find_model
from vitacgen_cli.commands.calibrating import Calibrating
from vitacgen_cli.commands.jobs import World
from vitacgen_cli.commands.push_log import PushLog
from vitacgen_cli.commands.push_plan import plan_pushes
from vitacgen_cli.commands.recipe import Choices, Recipe
from vitacgen_cli.commands.rig_options import load_rig
from vitacgen_cli.core.errors import RunError, UserError
from vitacgen_cli.core.geometry import upright
from vitacgen_cli.dataset.reader import Dataset
from vitacgen_cli.dataset.writer import DatasetWriter
from vitacgen_cli.learning.card import Card
from vitacgen_cli.observation.camera_range import CameraRange
from vitacgen_cli.real import camera
from vitacgen_cli.real.calibration.captures import Captures, Index
from vitacgen_cli.real.operator import Operator
from vitacgen_cli.real.rig_file import read_rig, update_rig


@pytest.fixture
def file(tmp_path):
    write_rig(tmp_path / "rig.yaml", BRISK)
    return tmp_path / "rig.yaml"


@pytest.fixture
def answers(monkeypatch):
    typed = []
    monkeypatch.setattr("builtins.input", lambda: typed.pop(0))
    return typed


@pytest.fixture
def plugged_in(monkeypatch):
    with still_camera() as source:
        for module in (camera, pushing):
            monkeypatch.setattr(module, "plugged_in", lambda: [source.device])
        yield


def plan(file, model="blind", path="simplex"):
    choices = Choices(flags={"sim.objects": ["olive jar"], "sim.path": path})
    chosen = find_model(model) if isinstance(model, str) else model
    return plan_pushes(file, read_rig(file), chosen, choices)


def push(file, episodes=1):
    (path := file.with_name("short.csv")).write_text("0.045, 0\n")
    planned = plan(file, path=str(path))
    log = PushLog(file.with_name("log.h5"), planned, 0, 0.025)
    pushing.Pushing(planned, log, Operator(yes=False), False, None).run(episodes, 0, "cpu")
    return log


def test_measured_errors_give_the_table_and_the_pad_lifts_clear(
    file, answers, plugged_in, monkeypatch
):
    heights = []
    travel = pushing.return_to_start

    def watched(servo, height):
        move = servo.travel
        servo.travel = lambda *to: (move(*to), heights.append(servo.now["tool"][:3, 3] * 1000))
        travel(servo, height)

    monkeypatch.setattr(pushing, "return_to_start", watched)
    answers += ["y", "", "far", "18,5", "y", "", "31.5 mm"]
    with robot(file.parent):
        log = push(file, episodes=2)

    (entry,) = log.finish()[0]["results"]
    assert (entry["object"], entry["episodes"], entry["success_rate"]) == ("olive jar", 2, 0.5)
    assert entry["final_error_mm"] == pytest.approx({"mean": 25, "median": 25, "std": 6.5})
    assert entry["return"]["mean"] is None and entry["steps"]["mean"] is None
    logged = Dataset(log.path)
    assert [logged.read(f"demo_{i}").success for i in range(2)] == [True, False]
    assert logged.group("demo_1").attrs["measured_error_mm"] == 31.5
    backed, risen, over, *_, start = heights
    assert backed[0] < logged.read("demo_0").observations["tcp"][-1, 0] * 1000 - 5
    assert risen == pytest.approx((*backed[:2], 150), abs=2)
    assert over == pytest.approx((0, 0, 150), abs=2) and start == pytest.approx((0, 0, 20), abs=2)


def test_a_second_ctrl_c_waits_until_the_push_is_logged(file, monkeypatch):
    def interrupted(*arguments, add=DatasetWriter.add, **notes):
        signal.raise_signal(signal.SIGINT)
        add(*arguments, **notes)

    monkeypatch.setattr(DatasetWriter, "add", interrupted)
    log = PushLog(file.with_name("log.h5"), plan(file), 0, 0.025)
    episode = World(Recipe()).rig().reset(0)
    with pytest.raises(KeyboardInterrupt), ExitStack() as stack:
        log.open(stack)
        log.add(episode, None, "the first Ctrl-C")
    assert len(log.trials) == 1
    assert Dataset(log.path).group("demo_0").attrs["stopped"] == "the first Ctrl-C"


def test_nothing_moves_unless_confirmed(file, answers, plugged_in):
    answers.append("")
    with (
        robot(file.parent, upright(0.1, 0, 0.2)) as (_, record),
        pytest.raises(RunError, match="not confirmed"),
    ):
        push(file)
    assert not record.events("moving")


def test_a_pad_outside_the_workspace_is_to_be_jogged(file, plugged_in):
    with robot(file.parent, upright(0, 0, 0.6)), pytest.raises(UserError, match=r"z 600 mm.*Jog"):
        push(file)


def test_another_camera_than_the_calibrated_one_is_refused(file, plugged_in):
    update_rig(file, {"calibration": {"camera": {"serial": "2"}}})
    with ports(), pytest.raises(UserError, match="calibration is for 000000000002"):
        push(file)


def test_no_robot(file, plugged_in):
    with ports(), pytest.raises(RunError, match=r"No robot answers at 127\.0\.0\.1"):
        push(file)


def test_a_missing_board_is_caught_before_any_move(file, answers, plugged_in):
    answers += ["3.5", "34.9", "y"]
    with (
        robot(file.parent, upright(0.1, 0, 0.25)) as (_, record),
        pytest.raises(UserError, match="does not see the board"),
    ):
        Calibrating(file, read_rig(file), Operator(yes=False), None).capture(freedrive=False)
    assert not answers and not record.events("moving")
    assert (file.parent / "rig-calibration" / "board.pdf").is_file()


def test_a_camera_outside_the_trained_range_gets_the_commands_that_adapt(file):
    trained = CameraRange(bearing_deg=(-9, 9), elevation_deg=(60, 80), distance_mm=(500, 900))
    card = Card(kind="policy", recipe=Recipe().tree, seed=0, camera_range=trained, datasets={})
    with pytest.raises(
        UserError, match=r"(?s)elevation_deg.*vitacgen collect .*--rig .*--init ckpt"
    ):
        plan(file, Model("ckpt", card=card))


def test_a_camera_that_looks_elsewhere_is_refused(file):
    update_rig(file, {"task_in_base": {"start_mm": [-500, 500]}})
    with pytest.raises(UserError, match="does not see the start"):
        plan(file)


def test_a_path_outside_the_rigs_own_workspace_is_refused(file):
    update_rig(file, {"workspace_in_task": {"y_mm": [-15, 15]}})
    rig, model = read_rig(file), Model("blind")
    plan_pushes(file, rig, model, Choices(flags={"sim.path": "straight"}))
    with pytest.raises(UserError, match="outside the workspace in"):
        plan_pushes(file, rig, model, Choices(flags={"sim.path": "sine"}))


def test_the_teacher_cannot_run_on_a_rig(file):
    with pytest.raises(UserError, match="true pose"):
        plan(file, "scripted")


def test_rehearsals_and_hardware_never_share_a_file(file):
    operator, before = Operator(yes=True), file.read_text()
    with pytest.raises(UserError, match="describes a real rig"):
        load_rig(file, True, 0, operator)
    calibration = read_rig(file).calibration
    index = Index(
        virtual=True, camera=calibration.camera, tool_in_flange=calibration.tool_in_flange
    )
    with pytest.raises(UserError, match="from a rehearsal"):
        Calibrating(file, read_rig(file), operator, 35).solve(Captures(file.parent, index))
    assert file.read_text() == before

    update_rig(file, {"calibration": {"virtual": True}})
    with pytest.raises(UserError, match="from a rehearsal"):
        plan(file)

    virtual = file.with_name("virtual-rig.yaml")
    first = load_rig(virtual, True, 1, operator).virtual.camera_in_base.matrix
    assert np.array_equal(load_rig(virtual, True, 2, operator).virtual.camera_in_base.matrix, first)
    with pytest.raises(UserError, match="Pass --virtual"):
        load_rig(virtual, False, 0, operator)
    update_rig(virtual, {"robot": {"address": "localhost"}})
    with pytest.raises(UserError, match="describes a real rig"):
        load_rig(virtual, True, 0, operator)


def test_a_missing_rig_file_is_offered(tmp_path, answers):
    answers += ["n", "y"]
    with pytest.raises(UserError, match="There is no file"):
        load_rig(tmp_path / "rig.yaml", False, 0, Operator(yes=False))
    with pytest.raises(UserError, match="Fill in its blanks"):
        load_rig(tmp_path / "rig.yaml", False, 0, Operator(yes=False))
    assert "# Every pose names its frame" in (tmp_path / "rig.yaml").read_text()


def test_no_camera(file):
    update_rig(file, {"camera": {"serial": "none of those plugged in"}})
    outcome = run(file.parent, "calibrate-camera", seconds=14)  # a pipeline would wait 15 s
    assert outcome.returncode in (1, 2)
    assert "camera" in outcome.stderr.splitlines()[-1] and "Traceback" not in outcome.stderr


@pytest.mark.parametrize("command", ["calibrate-camera", "push-real"])
def test_no_extra(command, tmp_path):
    (tmp_path / "pyrealsense2.py").write_text("raise ImportError('libusb-1.0.so.0 not found')")
    outcome = run(tmp_path, command, env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert outcome.returncode == 2
    assert "'.[real]'" in outcome.stderr and "apt install libusb" in outcome.stderr
