"""The folder in which a run keeps its progress, so that `--resume` can go on from there."""

import json
import shlex
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from vitacgen_cli.core.errors import DivergedError, RunError, UserError, VitacgenError
from vitacgen_cli.core.files import claimed, contents, empty, refuse_existing, staged
from vitacgen_cli.core.interrupts import uninterrupted
from vitacgen_cli.core.progress import console
from vitacgen_cli.core.trees import require_same

START_AGAIN = "To start again, pass --overwrite without --resume."
_SETTINGS = "settings.json"


def unfinished_folder(output: Path) -> Path:
    return output.with_name(f"{output.name}.unfinished")


def check_output(output: Path, resume: bool, overwrite: bool) -> None:
    """Refuse at once what `unfinished` is sure to refuse later."""
    if not unfinished_folder(output).exists():
        _refuse_finished(output, resume, overwrite)


@contextmanager
def unfinished(
    output: Path, settings: Mapping[str, Any], resume: bool, overwrite: bool
) -> Iterator[Path]:
    """Yield `<output>.unfinished/` to one run at a time, and remove it if the block succeeds.

    It holds what an interrupted run with the same `settings` left there, or else nothing.
    """
    folder = unfinished_folder(output)
    check_output(output, resume, overwrite)
    with claimed(folder, output):
        begun = (folder / _SETTINGS).exists()
        if begun and resume:
            _require_settings(folder, settings)
        elif begun and _has_progress(folder) and not overwrite:
            raise UserError(
                f"{folder} holds an unfinished run. Pass --resume to go on with it, or "
                "--overwrite to start again."
            )
        else:
            _discard(folder)
            _refuse_finished(output, resume, overwrite)
        with _resumable(folder, output):
            if not (begun and resume):
                with staged(folder / _SETTINGS) as draft:
                    draft.write_text(json.dumps(settings), encoding="utf-8")
            yield folder
        _discard(folder)


@contextmanager
def _resumable(folder: Path, output: Path) -> Iterator[None]:
    """End the message of whatever stops the run with the line that resumes it."""
    arguments = [argument for argument in sys.argv[1:] if argument != "--resume"]
    line = f"To go on from here: {shlex.join(['vitacgen', *arguments, '--resume'])}"
    try:
        yield
    except UserError:
        if not _has_progress(folder):
            _discard(folder)
        raise
    except DivergedError:
        raise
    except VitacgenError as error:
        raise RunError(f"{error}\n{line}") from None
    except OSError as error:
        raise RunError(f"Could not finish {output}: {error}.\n{line}") from None
    except BaseException:
        console.print(f"Stopped before {output} was finished.\n{line}")
        raise


def _refuse_finished(output: Path, resume: bool, overwrite: bool) -> None:
    if resume and output.exists() and not overwrite:
        raise UserError(
            f"{output} is already finished, so there is nothing to resume. Pass --overwrite to "
            "make it again."
        )
    refuse_existing(output, overwrite)


def _require_settings(folder: Path, settings: Mapping[str, Any]) -> None:
    names = ("this run", f"the unfinished one in {folder}")
    try:
        earlier = dict(json.loads((folder / _SETTINGS).read_bytes()))
        require_same(json.loads(json.dumps(settings)), earlier, names)
    except (ValueError, TypeError):
        raise UserError(f"{folder / _SETTINGS} is damaged. {START_AGAIN}") from None
    except UserError as error:
        raise UserError(f"{error} {START_AGAIN}") from None


def _has_progress(folder: Path) -> bool:
    return any(path.name != _SETTINGS for path in contents(folder))


def _discard(folder: Path) -> None:
    with uninterrupted():
        # The settings go first: without them, a half-removed folder is not taken for progress.
        (folder / _SETTINGS).unlink(missing_ok=True)
        empty(folder)
