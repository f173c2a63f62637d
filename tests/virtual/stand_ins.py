"""Running the stand-ins and the executable, for tests and for the benchmark."""

import fcntl
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("rtde_control", reason="needs the `real` extra")
pytest.importorskip("pyrealsense2", reason="needs the `real` extra")

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.real.rig import START
from vitacgen_cli.sim.arm import BASE
from vitacgen_cli.sim.mount import FLANGE_TO_TOOL
from vitacgen_cli.virtual.arm import Pendant
from vitacgen_cli.virtual.camera import StandInCamera
from vitacgen_cli.virtual.controller import StandInController
from vitacgen_cli.virtual.scene import FPS, LENS

EXECUTABLE = Path(sys.executable).with_name("vitacgen")
PUSH = ("push-real", "--virtual", "--yes", "--json", "--out", "log.h5")
# The words by which the command names each cause of a stop.
CAUSES = {
    "ctrl-c": "interrupted by Ctrl-C",
    "sigterm": "or SIGTERM",
    "command-killed": "the command that drove it was killed",
    "servo-killed": "the servo process died",
    "hung-policy": "the policy hung",
    "nan-action": "is not finite",
    "frozen-camera": "the camera stopped",
    "lost-link": "the link to the robot was lost",
    "protective-stop": "a protective stop",
    "collision": "too much force",
}


@contextmanager
def ports() -> Iterator[None]:
    """The controller's ports are fixed, so test runs on one machine take turns."""
    with (Path(tempfile.gettempdir()) / f"vitacgen-ports-{os.getuid()}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def wait_for(condition: Callable[[], object], seconds: float = 120) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)


@dataclass(frozen=True)
class Record:
    """What the stand-in controller says happened to its arm."""

    file: Path

    def events(self, *names: str) -> list[dict]:
        lines = self.file.read_text().split("\n")[:-1] if self.file.exists() else []
        return [event for event in map(json.loads, lines) if event["event"] in names]

    def names(self, *names: str) -> list[str]:
        return [event["event"] for event in self.events(*names)]

    @property
    def moving(self) -> bool:
        return self.names("moving", "at rest")[-1:] == ["moving"]


@contextmanager
def robot(
    folder: Path, tool: Array = START, **pendant
) -> Iterator[tuple[StandInController, Record]]:
    record = Record(folder / "stand-in.jsonl")
    found = Pendant(np.linalg.inv(BASE) @ tool, **{"tool_in_flange": FLANGE_TO_TOOL} | pendant)
    with ports(), closing(StandInController(found, record.file)) as controller:
        yield controller, record


@contextmanager
def still_camera(pixels: Array | None = None) -> Iterator[StandInCamera]:
    """A camera that streams one picture."""
    camera, done = StandInCamera(LENS, FPS), threading.Event()
    picture = np.full((LENS.height, LENS.width, 3), 200, np.uint8) if pixels is None else pixels

    def feed() -> None:
        while not done.wait(1 / FPS):
            camera.show(picture, time.monotonic())

    feeder = threading.Thread(target=feed)
    feeder.start()
    try:
        yield camera
    finally:
        done.set()
        feeder.join()


@contextmanager
def started(folder: Path, *arguments: str, **options) -> Iterator[subprocess.Popen]:
    """The executable in a process group of its own, as in a terminal."""
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with (
        ports(),
        subprocess.Popen(
            [EXECUTABLE, *arguments],
            cwd=folder,
            text=True,
            start_new_session=True,
            # A shell's background job inherits an ignored Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            **pipes | options,
        ) as process,
    ):
        try:
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


def finish(process: subprocess.Popen, seconds: float = 240) -> subprocess.CompletedProcess:
    """The pipes close only when every child has gone too."""
    output = process.communicate(timeout=seconds)
    return subprocess.CompletedProcess(process.args, process.returncode, *output)


def run(
    folder: Path, *arguments: str, seconds: float = 240, **options
) -> subprocess.CompletedProcess:
    with started(folder, *arguments, **options) as process:
        return finish(process, seconds)


def push_until(cause: str, folder: Path) -> tuple[subprocess.CompletedProcess, Record, float]:
    """Start a virtual push and let one of `CAUSES` strike. The float is when it did."""
    record = Record(folder / "log.stand-in.jsonl")
    if cause not in _SIGNALS:
        outcome = run(folder, *PUSH, "--model", "blind", "--fault", cause)
        assert record.events("fault"), outcome.stderr
        return outcome, record, record.events("fault")[0]["time"]
    with started(folder, *PUSH, "--model", "blind") as process:
        wait_for(lambda: record.moving or process.poll() is not None)
        assert process.poll() is None, finish(process).stderr
        number, whom = _SIGNALS[cause]
        target = whom(process.pid)
        time.sleep(0.35)
        struck_at = time.monotonic()
        os.kill(target, number)
        return finish(process), record, struck_at


def _servo_of(command: int) -> int:
    """The command's one child that has loaded ur_rtde."""
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            parent = int((process / "stat").read_text().rpartition(")")[2].split()[1])
            if parent == command and "rtde_control" in (process / "maps").read_text():
                return int(process.name)
    raise AssertionError("the command has no servo process")


# A terminal sends Ctrl-C to the whole process group, which a negative id stands for.
_SIGNALS = {
    "ctrl-c": (signal.SIGINT, lambda command: -command),
    "sigterm": (signal.SIGTERM, lambda command: command),
    "command-killed": (signal.SIGKILL, lambda command: command),
    "servo-killed": (signal.SIGKILL, _servo_of),
}
