"""The four stages through the executable."""

import json
import re
import shutil

import numpy as np
import pytest

from tests.executable import run, run_json
from vitacgen_cli.commands.agents import find_model
from vitacgen_cli.commands.evaluate_touch import score_generator
from vitacgen_cli.core.errors import UserError
from vitacgen_cli.core.files import sha256
from vitacgen_cli.dataset.reader import Dataset


def test_each_stage_prints_its_json(chain):
    folder, printed = chain
    assert printed["collect"].keys() >= {"steps", "success_rate", "seconds"}
    assert (printed["collect"]["path"], printed["collect"]["episodes"]) == ("data/mug.h5", 4)
    for stage, path in (("train-gen", "ckpt/generator"), ("train-policy", "ckpt/policy")):
        assert printed[stage]["path"] == path
        assert printed[stage]["parameters"] > 0 < printed[stage]["seconds"]
        assert sorted(p.suffix for p in (folder / path).iterdir()) == [
            ".json",
            ".jsonl",
            ".safetensors",
        ]
    assert len(list((folder / "ckpt/logs").glob("*/events.out.tfevents"))) == 2
    (entry,) = printed["evaluate"]["results"]
    assert (entry["object"], entry["episodes"]) == ("mug", 2)
    assert entry.keys() >= {"success_rate", "success_ci95", "final_error_mm", "return", "steps"}
    assert printed["evaluate"]["references"]["scripted"][0]["success_rate"] == 1


def test_the_report_is_self_contained(chain):
    page = (chain[0] / "reports/report.html").read_text()
    sources = re.findall(r'(?:src|href)="([^;"]*)', page)
    assert sources == ["data:image/png", "data:image/webp", "data:image/png"]


def test_any_number_of_workers_collects_the_same(chain, tmp_path):
    run_json("collect", "--recipe", "smoke", "--workers", 1, cwd=tmp_path)
    first, second = (Dataset(folder / "data/mug.h5") for folder in (chain[0], tmp_path))
    assert first.splits == second.splits
    for name in first.names:
        np.testing.assert_equal(first.read(name).observations, second.read(name).observations)


@pytest.mark.slow
def test_a_copied_model_collects_and_is_scored(chain, tmp_path):
    shutil.copytree(chain[0] / "ckpt", tmp_path / "copy")
    collect = ("collect", "--expert", "copy", "--object", "tea box", "--episodes", 3)
    run_json(*collect, "--seed", 1, cwd=tmp_path)
    dataset = Dataset(tmp_path / "data/tea-box.h5")
    train, test = dataset.read("demo_0"), dataset.read("demo_2")
    true = test.observations["touch"][:-1] / 255
    guesses = {
        "touch": test.generated_touch / 255,
        "mean_image": train.observations["touch"][:-1].mean(0) / 255,
    }
    scores = run_json("evaluate", "--model", "copy", "--data", "data/tea-box.h5", cwd=tmp_path)
    for name, guess in guesses.items():
        assert scores[name].keys() == {"psnr", "ssim", "lpips"}
        expected = -10 * np.log10(np.square(guess - true).mean())
        assert scores[name]["psnr"] == pytest.approx(expected, abs=0.15)
    stored = (tmp_path / "copy/generator/weights.safetensors").stat().st_size
    assert scores["size_mib"] * 2**20 == pytest.approx(stored, rel=0.02)
    assert scores["frames_per_second"] > 0
    everything = ("--data", "data/tea-box.h5", "--split", "all")
    assert run_json("evaluate", "--model", "copy", *everything, cwd=tmp_path)["frames"] == sum(
        dataset.length(name) for name in dataset.names
    )


def test_episodes_that_were_trained_on_are_never_scored_as_held_out(chain):
    for model in (chain[0] / "ckpt", "pretrained"):  # the second had other episodes of this seed
        with pytest.raises(UserError, match="trained on episodes of --seed 0"):
            score_generator(str(model), chain[0] / "data/mug.h5", "all", "off", "cpu")


@pytest.mark.slow
def test_a_scan_goes_through_all_four_stages(scans, tmp_path):
    run_json("collect", "--object", scans / "mug", "--recipe", "smoke", cwd=tmp_path)
    run_json("train-gen", cwd=tmp_path)
    run_json("train-policy", cwd=tmp_path)
    references = run_json("evaluate", cwd=tmp_path)["references"]
    assert (references["scripted"][0]["object"], references["scripted"][0]["success_rate"]) == (
        "mug",
        1,
    )


@pytest.mark.parametrize(("path", "key"), [("data/mug.h5", "steps"), ("ckpt", "policy")])
def test_inspect_describes_and_draws(chain, tmp_path, path, key):
    facts = run_json("inspect", chain[0] / path, cwd=tmp_path)
    assert key in facts
    assert (tmp_path / facts["picture"]).read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["collect", "--recipe", "smoke"], "data/mug.h5 already exists. Pass --overwrite"),
        (["train-policy"], "ckpt/policy already exists"),
        (["collect", "--object", "mugg"], "Did you mean 'mug'"),
        (["collect", "--episodes", "100000000", "--out", "big.h5"], "GB free"),
        (["train-gen", "--overwrite", "--set", "observation.size=32"], "observation.size is 64"),
        (
            [
                "train-policy",
                "--overwrite",
                "--set",
                "policy.network.hidden=8192",
                "--set",
                "policy.network.rgb=[[8192,1,1]]",
                "--fusion",
                "add",
            ],
            "GB of memory",
        ),
        (
            [
                "train-policy",
                "--overwrite",
                "--set",
                "policy.steps=1e9",
                "--set",
                "policy.buffer_steps=1e9",
            ],
            "GB of memory",
        ),
        (["train-policy", "--out", "elsewhere"], "holds no generator"),
        (["evaluate", "--model", "pretraned"], "Did you mean 'pretrained'"),
    ],
)
def test_a_mistake_gets_one_message_and_changes_nothing(chain, arguments, message):
    def contents():
        return {path: path.is_dir() or path.stat().st_mtime_ns for path in chain[0].rglob("*")}

    before, done = contents(), run(*arguments, "--json", cwd=chain[0])
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert len(done.stderr.splitlines()) == 1
    assert contents() == before


def retrain_generator(model):
    weights, card = model / "generator/weights.safetensors", model / "generator/model.json"
    weights.write_bytes(weights.read_bytes()[:-1] + b"\x01")
    card.write_text(json.dumps(json.loads(card.read_text()) | {"weights": sha256(weights)}))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (retrain_generator, "trained again after its policy"),
        (lambda model: (model / "policy/weights.safetensors").write_bytes(b""), "damaged"),
        (lambda model: (model / "policy/model.json").write_text("{"), "damaged"),
        (
            lambda model: (model / "policy/model.json").write_text('{"format_version": 2}'),
            "version 2",
        ),
    ],
)
def test_a_wrong_model_is_named(chain, tmp_path, damage, message):
    damage(shutil.copytree(chain[0] / "ckpt", tmp_path / "model"))
    with pytest.raises(UserError, match=message):
        find_model(str(tmp_path / "model"))
