import random
import sys
import time

import pytest

from tests.batch.stand_ins import STOPS, processes_in, shell, start_driver, stop, wait_until
from vitacgen_cli.batch.local import LocalRunner
from vitacgen_cli.batch.schedule import run_tasks
from vitacgen_cli.batch.supervisor import allowed_cpus
from vitacgen_cli.batch.task import Task
from vitacgen_cli.core.errors import UserError


def test_a_failure_holds_up_only_what_needs_it_and_is_tried_again(tmp_path):
    flaky = shell(tmp_path / "flaky", "test -e ../fixed || { echo no disk >&2; exit 3; }")
    after = shell(tmp_path / "after", "true", flaky)
    last = shell(tmp_path / "last", "true", after)
    other = shell(tmp_path / "other", "echo run >> runs; echo 7")
    (failure,) = run_tasks([last, other], LocalRunner(1))
    assert (failure.task, failure.blocked) == (flaky, (after, last))
    assert failure.reason == "exit status 3. no disk."
    assert str(flaky.log) in str(failure)
    assert (other.result(), after.folder.exists()) == (7, False)
    (tmp_path / "fixed").touch()
    assert run_tasks([last, other], LocalRunner(2)) == []
    assert last.done
    assert (other.folder / "runs").read_text() == "run\n"


def test_a_task_sees_only_its_own_cores_whatever_the_environment_says(tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "7")
    script = (
        "import json, os; from vitacgen_cli.core.processes import core_count;"
        "print(json.dumps([core_count(), os.environ['OMP_NUM_THREADS'], *os.sched_getaffinity(0)]))"
    )
    cpus = allowed_cpus()[:2]
    tasks = [Task("", tmp_path / str(cpu), (sys.executable, "-c", script)) for cpu in cpus]
    assert run_tasks(tasks, LocalRunner(None)) == []
    assert [task.result() for task in tasks] == [[1, "1", cpu] for cpu in cpus]
    with pytest.raises(UserError, match="needs 9999 cores"):
        LocalRunner(None).check([shell(tmp_path, "true", cores=9999)])


def test_no_more_run_at_once_than_there_are_workers(tmp_path):
    script = "mkdir ../busy && sleep 0.2 && rmdir ../busy"
    tasks = [shell(tmp_path / name, script) for name in "ab"]
    assert run_tasks(tasks, LocalRunner(1)) == []
    assert tasks[0].seconds()[0] >= 0.2 > tasks[0].seconds()[1]


def test_a_killed_task_takes_its_children_along(tmp_path):
    (failure,) = run_tasks([shell(tmp_path / "a", "sleep 100 & kill -9 $$")], LocalRunner(1))
    assert "killed" in failure.reason
    wait_until(lambda: not processes_in(tmp_path), 5)


@pytest.mark.parametrize("how", STOPS)
def test_stopping_the_driver_leaves_no_process(tmp_path, how):
    driver = start_driver(tmp_path, "local")
    wait_until(lambda: len(list(tmp_path.glob("?/begun"))) == 2)
    assert processes_in(tmp_path)
    stop(driver, how)
    wait_until(lambda: not processes_in(tmp_path), 10)
    assert not list(tmp_path.glob("?/result.json"))


@pytest.mark.slow
def test_after_21_seeded_kills_every_result_is_whole(tmp_path):
    script = "mkdir -p tries; mktemp -p tries >&2; printf '[1,'; sleep 0.3; echo '2]'"
    for seed in range(21):
        folder = tmp_path / str(seed // 7)
        driver = start_driver(folder, "local", script)
        time.sleep(random.Random(seed).uniform(0.1, 0.9))
        stop(driver, STOPS[seed % 3])
        assert {file.read_text() for file in folder.glob("[ab]/result.json")} <= {"[1,2]\n"}
    for folder in (tmp_path / name for name in "012"):
        assert start_driver(folder, "local", script).wait(60) == 0
        assert (folder / "c/result.json").read_text() == "[1,2]\n" * 2
    assert len(list(tmp_path.glob("?/a/tries/*"))) > 3, "no kill hit a running task"
    wait_until(lambda: not processes_in(tmp_path), 10)
