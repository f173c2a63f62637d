import errno
import sys

import pytest

from vitacgen_cli.core.errors import RunError, UserError
from vitacgen_cli.core.unfinished import unfinished, unfinished_folder

SETTINGS = {"sim": {"objects": ("mug",)}, "seed": 1}
LINE = "vitacgen collect --out 'my é.h5' --resume"


@pytest.fixture
def out(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["/bin/vitacgen", "collect", "--resume", "--out", "my é.h5"])
    return tmp_path / "data" / "out"


def stop(out, error=KeyboardInterrupt):
    with pytest.raises(BaseException) as caught, unfinished(out, SETTINGS, False, False) as folder:
        (folder / "progress").touch()
        raise error
    return caught.value


def finish(out, settings=SETTINGS, resume=False, overwrite=False):
    """Whether the run found earlier progress."""
    with unfinished(out, settings, resume, overwrite) as folder:
        out.touch()
        return (folder / "progress").exists()


@pytest.mark.parametrize(("resume", "overwrite"), [(True, False), (True, True), (False, True)])
def test_only_resume_keeps_the_progress(out, capsys, resume, overwrite):
    stop(out)
    assert capsys.readouterr().err.endswith(f"{LINE}\n")
    assert finish(out, resume=resume, overwrite=overwrite) == resume
    assert list(out.parent.iterdir()) == [out]


@pytest.mark.parametrize("cause", [RunError("It died."), OSError(errno.ENOSPC, "It is full")])
def test_a_failure_is_one_message_that_ends_with_the_line(out, capsys, cause):
    error = stop(out, cause)
    assert isinstance(error, RunError)
    assert str(cause) in str(error)
    assert str(error).endswith(LINE)
    assert not capsys.readouterr().err


def test_progress_is_not_dropped_unasked(out):
    stop(out)
    with pytest.raises(UserError, match="holds an unfinished run"):
        finish(out)
    with pytest.raises(UserError, match="seed is 2 in this run but 1 in the unfinished"):
        finish(out, SETTINGS | {"seed": 2}, resume=True)
    assert finish(out, resume=True)


def test_a_second_run_is_turned_away(out):
    with unfinished(out, SETTINGS, False, False) as folder:
        (folder / "progress").touch()
        with pytest.raises(UserError, match="Another run is writing"):
            finish(out, overwrite=True)
        assert (folder / "progress").exists()


@pytest.mark.parametrize("killed_while_tidying", [False, True])
def test_a_finished_output_has_nothing_to_resume(out, killed_while_tidying):
    finish(out)
    if killed_while_tidying:
        (unfinished_folder(out) / "progress").mkdir(parents=True)
    with pytest.raises(UserError, match="already finished"):
        finish(out, resume=True)
    assert list(out.parent.iterdir()) == [out]


def test_a_mistake_before_any_progress_leaves_nothing(out, tmp_path):
    with pytest.raises(UserError), unfinished(out, SETTINGS, False, False):
        raise UserError
    assert not list(tmp_path.iterdir())
