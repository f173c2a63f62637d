import os
import sys
import tempfile
from pathlib import Path

import pytest

from vitacgen_cli.core.caches import provide_caches


@pytest.fixture
def cache_for(tmp_path, monkeypatch):
    """Where Numba is sent. `tmp_path / "file"` is a file, so nothing can be made below it."""
    (tmp_path / "file").touch()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.delitem(sys.modules, "numba", raising=False)

    def provide(**folders):
        monkeypatch.setattr(os, "environ", {k: str(tmp_path / v) for k, v in folders.items()})
        provide_caches()
        return os.environ.get("NUMBA_CACHE_DIR")

    return provide


def test_a_usable_home_or_the_users_own_choice_is_left_alone(cache_for, tmp_path):
    assert cache_for(HOME="home") is None
    assert cache_for(HOME="file", XDG_CACHE_HOME="cache") is None
    assert cache_for(HOME="file", NUMBA_CACHE_DIR="mine") == str(tmp_path / "mine")


def test_the_same_folder_serves_every_run_while_it_is_private(cache_for):
    first = cache_for(HOME="file")
    assert cache_for(HOME="file", NUMBA_CACHE_DIR="file/below") == first
    Path(first).parent.chmod(0o777)
    other = Path(cache_for(HOME="file")).parent
    assert other != Path(first).parent
    assert other.stat().st_mode & 0o077 == 0
