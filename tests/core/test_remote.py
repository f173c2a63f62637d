import multiprocessing
import os
import time
from contextlib import closing
from pathlib import Path

import pytest

from vitacgen_cli.core.errors import RunError
from vitacgen_cli.core.remote import in_parallel


def test_workers_wait_for_the_reader(tmp_path):
    jobs = [tmp_path / str(number) for number in range(50)]
    with closing(in_parallel(Path.touch, jobs, 2)) as results:
        next(results)
        time.sleep(0.3)
        assert 1 < len(list(tmp_path.iterdir())) <= 6
    assert not multiprocessing.active_children()


def test_results_keep_their_order_up_to_an_error():
    results = in_parallel(int, [*map(str, range(20)), "x"], 2)
    assert [next(results) for _ in range(20)] == list(range(20))
    with pytest.raises(ValueError, match="'x'"):
        next(results)


def test_a_dead_worker_is_named():
    with pytest.raises(RunError, match="worker process died"):
        list(in_parallel(os._exit, [1] * 10, 2))
