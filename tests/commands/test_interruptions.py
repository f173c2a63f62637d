"""One run is stopped again and again, at seeded points, and must end as an unbroken one does."""

import os
import resource
import shlex
import shutil
import signal
import sys
import time
from subprocess import PIPE

import numpy as np
import pytest

from tests.executable import run, run_json
from tests.synthetic import assert_same_dataset
from tests.watching import living, started
from vitacgen_cli.core.files import sha256

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")]


def workers(process):
    return [pid for pid, command in living(process).items() if "spawn_main" in command]


# Each way to stop a run, its exit status, and what its message says.
STOPS = {
    "ctrl-c": (lambda process: os.killpg(process.pid, signal.SIGINT), 130, "Stopped before"),
    "sigterm": (lambda process: process.terminate(), 130, "Stopped before"),
    "sigkill": (lambda process: process.kill(), -signal.SIGKILL, None),
    "worker": (lambda process: os.kill(workers(process)[-1], signal.SIGKILL), 1, "process died"),
    "full disk": (
        lambda process: resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (100_000, 100_000)),
        1,
        "File too large",
    ),
}


def wait_for(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def hashes(output):
    return {file: sha256(file) for file in (output, *output.glob("*")) if file.is_file()}


def saved_at(record):
    return record.stat().st_mtime_ns if record.exists() else None


def stop_once(arguments, cwd, record, stop, early, delay):
    """Stop it `delay` after its workers appear or, unless `early`, after it saves progress."""
    act, status, message = STOPS[stop]
    before = saved_at(record)

    def due():
        assert process.poll() is None, process.stderr.read()
        return workers(process) if early else saved_at(record) not in (None, before)

    with started(*arguments, cwd=cwd, stdout=PIPE, stderr=PIPE) as process:
        wait_for(due)
        time.sleep(delay)
        act(process)
        printed, errors = process.communicate(timeout=120)
        wait_for(lambda: not living(process), 10)
    assert (process.returncode, printed) == (status, ""), errors
    routine = ("Going on", "Collecting:", "Training the", "Loading", "This will take")
    lines = [line for line in errors.splitlines() if not line.startswith(routine)]
    if message is None:
        assert not lines
        return [*arguments, "--resume"]
    cause, advice = lines
    assert message in cause
    return shlex.split(advice.removeprefix("To go on from here: vitacgen"))


def stop_repeatedly(arguments, cwd, output, record, early_stops, seed):
    """Return the arguments that the last message gave for going on."""
    rng, earlier = np.random.default_rng(seed), hashes(output)
    points = [(stop, False) for stop in STOPS] + [(stop, True) for stop in early_stops]
    for index in rng.permutation(len(points)):
        arguments = stop_once(arguments, cwd, record, *points[index], rng.uniform(0, 0.25))
        assert hashes(output) == earlier
    assert arguments[-1] == "--resume"
    return arguments


def refusal(*arguments, cwd):
    done = run(*arguments, cwd=cwd)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1), done.stderr
    return done.stderr


def test_collect(tmp_path):
    command = ["collect", "--episodes", "44", "--workers", "2", "--out", "mes poussées.h5"]
    out, record = tmp_path / command[-1], tmp_path / f"{command[-1]}.unfinished/draft.journal"
    unbroken = run_json(*command, cwd=tmp_path)
    shutil.copy(out, tmp_path / "unbroken.h5")
    early = ("ctrl-c", "sigkill", "worker")
    resume = stop_repeatedly([*command, "--overwrite"], tmp_path, out, record, early, seed=0)
    assert "--seed is 1 in this run but 0" in refusal(*resume, "--seed", 1, cwd=tmp_path)
    resumed = run(*resume, cwd=tmp_path)
    assert "Going on after" in resumed.stderr
    assert f"44 episodes, {unbroken['steps']:,} steps" in resumed.stdout
    assert_same_dataset(out, tmp_path / "unbroken.h5")
    assert "already finished" in refusal(*command, "--resume", cwd=tmp_path)
    assert sorted(tmp_path.iterdir()) == [out, tmp_path / "unbroken.h5"]


@pytest.mark.parametrize(
    ("command", "kind", "length", "early"),
    [
        ("train-gen", "generator", ["generator.max_updates=60", "generator.epochs=10"], "worker"),
        ("train-policy", "policy", ["policy.steps=240"], "ctrl-c"),
    ],
)
def test_training(chain, tmp_path, command, kind, length, early):
    for name in ("unbroken", "broken"):
        shutil.copytree(chain[0] / "ckpt", tmp_path / name)
    data, sets = chain[0] / "data/mug.h5", [f"--set={assignment}" for assignment in length]
    arguments = [command, "--data", str(data), *sets, "--overwrite"]
    run_json(*arguments, "--out", "unbroken", cwd=tmp_path)
    # With a checkpoint after every round, most of the stops fall in the middle of one.
    arguments += ["--out", "broken", f"--set={kind}.checkpoint_seconds=0"]
    out, record = (
        tmp_path / "broken" / kind,
        tmp_path / f"broken/{kind}.unfinished/state.safetensors",
    )
    resume = stop_repeatedly(arguments, tmp_path, out, record, [early], seed=len(kind))
    resumed = run(*resume, f"--set={kind}.checkpoint_seconds=45", cwd=tmp_path)
    assert resumed.returncode == 0, resumed.stderr
    assert "Going on after" in resumed.stderr
    weights = f"{kind}/weights.safetensors"
    assert sha256(tmp_path / "broken" / weights) == sha256(tmp_path / "unbroken" / weights)
    assert sha256(tmp_path / "broken" / weights) != sha256(chain[0] / "ckpt" / weights)
    assert sorted(path.name for path in out.parent.iterdir()) == ["generator", "logs", "policy"]


def test_a_second_collect_cannot_disturb_the_first(chain, tmp_path):
    command = ("collect", "--recipe", "smoke")
    with started(*command, cwd=tmp_path) as first:
        wait_for(lambda: workers(first))
        first.send_signal(signal.SIGSTOP)
        assert "Another run is writing" in refusal(*command, "--overwrite", cwd=tmp_path)
        first.send_signal(signal.SIGCONT)
        assert first.wait() == 0
    assert_same_dataset(tmp_path / "data/mug.h5", chain[0] / "data/mug.h5")
