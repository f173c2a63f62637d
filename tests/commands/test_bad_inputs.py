"""Each bad file, through every command that takes it: one message, status 2, nothing written."""

import json
import os
import pickle
import shutil
import signal
import sys
from pathlib import Path
from unittest import mock

import pytest

from tests.real.rigs import write_rig
from vitacgen_cli.commands.agents import PRETRAINED, find_model
from vitacgen_cli.commands.main import main
from vitacgen_cli.core.files import sha256
from vitacgen_cli.real.rig_file import update_rig

PUSH = "push-real --virtual --yes"


@pytest.fixture
def refusal(chain, tmp_path, monkeypatch, capfd):
    """Runs a command line in a folder with a dataset, a model and a rig, and returns its error."""
    monkeypatch.chdir(tmp_path)
    Path("data").symlink_to(chain[0] / "data")
    shutil.copytree(PRETRAINED, "model")
    write_rig(Path("virtual-rig.yaml"), virtual=True)

    def refuse(line):
        if line.startswith(("push-real", "calibrate-camera")):
            pytest.importorskip("rtde_control")
        before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
        monkeypatch.setattr(sys, "argv", ["vitacgen", *line.split(), "--json"])
        with (
            mock.patch.dict(os.environ),
            mock.patch.object(signal, "signal"),
            pytest.raises(SystemExit) as stop,
        ):
            main()
        printed = capfd.readouterr()
        assert (stop.value.code, printed.out, printed.err.count("\n")) == (2, "", 1), line
        assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")} == before, line
        return printed.err

    return refuse


def cut(file):
    file.write_bytes(file.read_bytes()[:-40])


def make_a_folder(file):
    file.unlink()
    file.mkdir()


def holding(text):
    return lambda file: file.write_text(text)


def changing(**changes):
    return lambda file: file.write_text(json.dumps(json.loads(file.read_text()) | changes))


def without_observation(file):
    changing(recipe=json.loads(file.read_text())["recipe"] | {"observation": None})(file)


def flip_a_bit(file):
    content = file.read_bytes()
    file.write_bytes(content[:-1] + bytes([content[-1] ^ 1]))


def rehash(weights):
    changing(weights=sha256(weights))(weights.with_name("model.json"))


class Trap:
    def __reduce__(self):
        return os.mkdir, ("code-was-run",)


def pickle_instead(file):
    file.write_bytes(pickle.dumps(Trap()))
    rehash(file)


WHOLE_MODEL = ("evaluate --model model", "collect --expert model --out a.h5", "inspect model")
TAKING = {
    "policy": ["train-policy --method visual --init model"],
    "generator": [
        "train-gen --init model",
        "train-policy --out model --overwrite",
        "evaluate --model model --data data/mug.h5",
    ],
}


@pytest.mark.parametrize("kind", TAKING)
@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("model.json", cut, "model.json is damaged"),
        ("model.json", Path.unlink, "no file"),
        ("model.json", make_a_folder, "model.json is a folder"),
        ("model.json", holding("[1]"), "JSON object"),
        ("model.json", holding("[" * 100_000), "model.json is damaged"),
        ("model.json", holding('{"format_version": 2}'), "format version 2"),
        ("model.json", changing(format_version="one"), "'format_version' is 'one'"),
        ("model.json", changing(recipe=[]), "'recipe' is []"),
        ("model.json", changing(camera_range=5), "'camera_range' is 5"),
        ("model.json", without_observation, "lacks observation"),
        ("weights.safetensors", cut, "weights.safetensors is damaged"),
        ("weights.safetensors", flip_a_bit, "not the recorded one"),
        ("weights.safetensors", Path.unlink, "weights.safetensors is missing"),
        ("weights.safetensors", make_a_folder, "weights.safetensors is missing"),
        ("weights.safetensors", pickle_instead, "weights.safetensors is damaged"),
        ("log.jsonl", cut, "log.jsonl is damaged"),
        ("log.jsonl", holding('{"update": "one"}'), "line 1"),
        ("log.jsonl", make_a_folder, "log.jsonl is a folder"),
    ],
)
def test_a_damaged_model(refusal, kind, name, damage, message):
    damage(Path("model", kind, name))
    for line in (*WHOLE_MODEL, *TAKING[kind], f"{PUSH} --model model"):
        error = refusal(line)
        assert f"model/{kind}" in error
        assert message in error


def test_a_generator_trained_after_its_policy(refusal):
    flip_a_bit(weights := Path("model/generator/weights.safetensors"))
    rehash(weights)
    for line in (*WHOLE_MODEL, f"{PUSH} --model model"):
        assert "trained again after its policy" in refusal(line)


def test_halves_of_a_model_in_the_wrong_place(refusal):
    assert "Name the folder above it" in refusal("evaluate --model model/policy")
    assert "Name the folder above it" in refusal("inspect model/policy")
    shutil.copytree("model/generator", "model/policy", dirs_exist_ok=True)
    assert "should hold a policy" in refusal("evaluate --model model")


def test_a_model_needs_no_logs(tmp_path):
    shutil.copytree(PRETRAINED, tmp_path / "model", ignore=shutil.ignore_patterns("log.jsonl"))
    assert find_model(str(tmp_path / "model")).card == find_model("pretrained").card


def test_a_rig_file_of_a_newer_version(refusal):
    update_rig(Path("virtual-rig.yaml"), {"format_version": 2, "gripper": "none"})
    for line in (
        "inspect virtual-rig.yaml",
        "collect --rig virtual-rig.yaml --out a.h5",
        "calibrate-camera --virtual --yes",
        f"{PUSH} --model model",
    ):
        assert "format version 2" in refusal(line)


TRIANGLE = "v 0 0 0\nv 0.1 0 0\nv 0 0.1 0\nvt 0 0\nf 1/1 2/1 3/1\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("v 0 0 0\n", "no faces"),
        (TRIANGLE.replace("0.1", "nan"), "NaN"),
        (f"mtllib a.mtl\nusemtl label\n{TRIANGLE}", "'lost.png' cannot be read: it is missing"),
    ],
)
def test_a_bad_mesh(refusal, text, message):
    Path("thé.obj").write_text(text)
    Path("a.mtl").write_text("newmtl label\nmap_Kd lost.png\n")
    for line in (
        "inspect thé.obj",
        "collect --object thé.obj",
        "evaluate --model model --object thé.obj",
        "train-policy --method visual --set sim.objects=thé.obj",
        f"{PUSH} --model model --object thé.obj",
    ):
        assert message in refusal(line)


def test_a_path_outside_the_workspace(refusal):
    Path("a.csv").write_text("x,y\n0.1,0.35\n")
    for line in (
        "collect --path a.csv --out a.h5",
        "evaluate --model model --path a.csv",
        "train-policy --method visual --set sim.path=a.csv",
        f"{PUSH} --model model --path a.csv",
    ):
        assert "(0.1, 0.35) is outside the workspace" in refusal(line)
