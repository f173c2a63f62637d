import errno
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest

from tests.crashes import crash_images
from vitacgen_cli.core import files
from vitacgen_cli.core.errors import UserError
from vitacgen_cli.core.files import staged, unused


def test_a_failed_write_keeps_the_old_output_and_leaves_nothing(tmp_path):
    file = tmp_path / "out"
    file.write_text("old")
    with pytest.raises(KeyboardInterrupt), staged(file) as draft:
        draft.write_text("new")
        raise KeyboardInterrupt
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("out", "old")]


def write_model(folder, name):
    with staged(folder / "model") as draft:
        draft.mkdir()
        (draft / name).touch()


def names_in(folder):
    return sorted(path.name for path in folder.rglob("*"))


@pytest.mark.parametrize("can_swap", [sys.platform == "linux", False])
def test_a_kill_while_replacing_a_folder_leaves_the_old_or_the_new(tmp_path, monkeypatch, can_swap):
    if not can_swap:
        monkeypatch.setattr(files, "_exchange", lambda first, second: False)
    write_model(folder := tmp_path / "run", "old")
    with crash_images(folder, tmp_path) as images:
        write_model(folder, "new")
    assert all((image / "model").is_dir() for image in images) == can_swap
    for image in images:
        with pytest.raises(KeyboardInterrupt), staged(image / "model"):
            raise KeyboardInterrupt
    assert {tuple(names_in(image)) for image in images} == {("model", "old"), ("model", "new")}
    assert names_in(folder) == ["model", "new"]


def test_writers_of_one_path_take_turns(tmp_path):
    def write(letter):
        for _ in range(10):
            with staged(tmp_path / "out") as draft:
                draft.write_text(letter)
                time.sleep(0.001)
                assert draft.read_text() == letter

    with ThreadPoolExecutor() as threads:
        list(threads.map(write, "abcd"))
    assert names_in(tmp_path) == ["out"]


@pytest.mark.parametrize(("number", "kind"), [(errno.ENOSPC, OSError), (errno.EROFS, UserError)])
def test_a_full_disk_is_not_the_users_mistake(tmp_path, monkeypatch, number, kind):
    monkeypatch.setattr(os, "mkdir", Mock(side_effect=OSError(number, os.strerror(number))))
    with pytest.raises(kind, match=os.strerror(number)), staged(tmp_path / "out"):
        pass


def test_unused_numbers_past_what_exists(tmp_path):
    for name in ("report.html", "report-2.html"):
        (tmp_path / name).touch()
    assert unused(tmp_path / "report.html").name == "report-3.html"
    assert unused(tmp_path / "report.html", overwrite=True).name == "report.html"
