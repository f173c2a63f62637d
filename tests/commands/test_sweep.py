"""Real stages through the executable, here and on Slurm."""

import json
import signal
import subprocess

import numpy as np
import pytest

from tests.batch.stand_ins import needs_slurm, processes_in, stop, wait_until
from tests.executable import VITACGEN, run, run_json
from vitacgen_cli.dataset.reader import Dataset

SWEEP = """
recipe: smoke
set: {collect.episodes: 3, observation.size: 32, policy.checkpoint_seconds: 0.3}
evaluate: {episodes: 1, thresholds_mm: [25, 40]}
"""
WITH_A_FAILURE = (
    "rows: {model: , broken: {policy.method: visual, policy.network.rgb: [[8, 99, 99]]}}"
)
STOPPED_AT = {
    signal.SIGKILL: "collect-*/data.h5.unfinished",
    signal.SIGTERM: "train-policy-*/model/policy.unfinished/state.safetensors",
}


def weights(folder):
    cards = folder.glob("runs/sweeps/stages/*/model/*/model.json")
    return {card.relative_to(folder): json.loads(card.read_text())["weights"] for card in cards}


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    """A sweep that was stopped in two of its stages, what it said, and its final result."""
    folder = tmp_path_factory.mktemp("sweep") / "my sweéps"
    folder.mkdir()
    (folder / "mine.yaml").write_text(SWEEP)
    said = {}
    for how, sign in STOPPED_AT.items():
        command = [VITACGEN, "sweep", "mine.yaml"]
        sweep = subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True)
        wait_until(lambda sign=sign: any(folder.glob(f"runs/sweeps/stages/{sign}")), 300)
        said["rival"] = said.get("rival") or run("sweep", "mine.yaml", cwd=folder)
        stop(sweep, how)
        wait_until(lambda: not processes_in(folder), 20)
        said[how] = sweep.communicate()[1]
    return folder, said, run_json("sweep", "mine.yaml", "--resume", cwd=folder)


@pytest.mark.slow
def test_a_stopped_sweep_says_how_to_go_on_and_keeps_a_second_one_out(swept):
    folder, said, result = swept
    assert "7 stages: 0 done, 7 to run" in said[signal.SIGKILL]
    assert "vitacgen sweep mine.yaml --resume" in said[signal.SIGTERM]
    assert said["rival"].returncode == 2
    assert "Another run is writing" in said["rival"].stderr
    assert all(count["done"] == count["total"] for count in result["stages"].values())
    (sweep,) = result["sweeps"]
    rates = {r["row"]: r["success_rate"] for r in sweep["pushing"] if r["threshold_mm"] == 25}
    assert (list(rates), rates["scripted"]) == (["model", "straight", "blind", "scripted"], 1)
    (trained,) = sweep["training"]
    assert trained["policy"]["cpu_seconds"] > 1
    assert "Going on after" in (folder / trained["model"]).with_name("log.txt").read_text()


@pytest.mark.slow
def test_another_file_reuses_the_stages_and_reports_its_failure(swept):
    folder, _, first = swept
    (folder / "other.yaml").write_text(SWEEP + WITH_A_FAILURE)
    done = run("sweep", "other.yaml", "--json", cwd=folder)
    assert done.returncode == 1
    assert "9 stages: 7 done, 2 to run" in done.stderr
    assert done.stderr.endswith("vitacgen sweep other.yaml --json --resume\n")
    result = json.loads(done.stdout)
    (failure,) = result["failed"]
    assert failure["blocked"] == ["evaluate (broken, mug, standard, seed 0)"]
    assert "Error" in (folder / failure["log"]).read_text()
    assert [r for r in result["sweeps"][0]["pushing"] if r["episodes"]] == first["sweeps"][0][
        "pushing"
    ]
    assert "did not run, because" in (folder / result["sweeps"][0]["report"]).read_text()


@pytest.mark.slow
@needs_slurm
def test_an_unbroken_sweep_on_slurm_gives_the_same_weights_and_figures(swept, tmp_path):
    folder, _, local = swept
    result = run_json("sweep", folder / "mine.yaml", "--slurm", cwd=tmp_path)
    assert len(weights(tmp_path)) == 3
    assert weights(tmp_path) == weights(folder)
    assert result["sweeps"][0]["pushing"] == local["sweeps"][0]["pushing"]
    assert list(tmp_path.glob("runs/sweeps/slurm/*_2_0_log.out")), "no job array was used"


@pytest.mark.slow
@needs_slurm
def test_slurm_collects_the_same_episodes(tmp_path):
    command = "collect", "--episodes", 11, "--set", "observation.size=32", "--seed", 3
    run_json(*command, "--out", "here.h5", cwd=tmp_path)
    done = run(*command, "--out", "there.h5", "--slurm", "--jobs", 2, cwd=tmp_path)
    assert "Submitted 2 as job" in done.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["here.h5", "there.h5"]
    here, there = Dataset(tmp_path / "here.h5"), Dataset(tmp_path / "there.h5")
    assert (here.splits, here.recipe, here.seed) == (there.splits, there.recipe, there.seed)
    for name in here.names:
        np.testing.assert_equal(here.read(name).observations, there.read(name).observations)
        np.testing.assert_equal(here.read(name).actions, there.read(name).actions)


def test_a_mistake_in_the_last_row_stops_everything_with_nothing_written(tmp_path):
    (tmp_path / "mine.yaml").write_text("rows: {a: , b: {policy.steps: -1}}")
    done = run("sweep", "mine.yaml", "--json", cwd=tmp_path)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert "mine.yaml: row 'b': 'policy.steps' is -1" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["mine.yaml"]
