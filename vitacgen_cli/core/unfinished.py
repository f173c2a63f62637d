"""The folder in which a run keeps its progress, so that `--resume` can go on from there."""

import json
import shlex
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from vitacgen_cli.core.errors import UserError
from vitacgen_cli.core.files import refuse_existing, staged
from vitacgen_cli.core.progress import console
from vitacgen_cli.core.trees import require_same

_LOCK, _SETTINGS = "lock", "settings.json"


def unfinished_folder(output: Path) -> Path:
    return output.with_name(f"{output.name}.unfinished")


@contextmanager
def unfinished(
    output: Path, settings: Mapping[str, Any], resume: bool, overwrite: bool
) -> Iterator[Path]:
    """Yield `<output>.unfinished/` to one run at a time, and remove it if the block succeeds.

    It holds what an interrupted run with the same `settings` left there, or else nothing.
    """
    folder = unfinished_folder(output)
    if not folder.exists():
        refuse_existing(output, overwrite)
    with _locked(folder, output):
        record = folder / _SETTINGS
        if resume and record.exists():
            _require_settings(record, settings)
        else:
            if record.exists() and not overwrite:
                raise UserError(
                    f"{folder} holds an unfinished run. Pass --resume to go on with it, or "
                    "--overwrite to start again."
                )
            refuse_existing(output, overwrite)
            _empty(folder)
            with staged(record) as draft:
                draft.write_text(json.dumps(settings), encoding="utf-8")
        try:
            yield folder
        except BaseException as error:
            if isinstance(error, UserError) and not _has_progress(folder):
                shutil.rmtree(folder)
            else:
                console.print(f"To go on from here: {_resume_line()}")
            raise
        _empty(folder)
        shutil.rmtree(folder, ignore_errors=True)  # NFS keeps the lock's file while it is open


@contextmanager
def _locked(folder: Path, output: Path) -> Iterator[None]:
    lock = FileLock(folder / _LOCK, timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise UserError(f"Another run is writing {output}. Wait, or choose another.") from None
    except OSError as error:
        raise UserError(f"Cannot write {output}: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()


def _require_settings(record: Path, settings: Mapping[str, Any]) -> None:
    try:
        earlier = json.loads(record.read_bytes())
    except ValueError as error:
        raise UserError(f"{record} is damaged: {error}") from None
    names = ("this run", f"the unfinished one in {record.parent}")
    require_same(json.loads(json.dumps(settings)), earlier, names)


def _has_progress(folder: Path) -> bool:
    return any(path.name not in (_LOCK, _SETTINGS) for path in folder.iterdir())


def _empty(folder: Path) -> None:
    # The settings go first: without them, a half-removed folder is not taken for progress.
    (folder / _SETTINGS).unlink(missing_ok=True)
    for path in folder.iterdir():
        if path.is_dir():
            shutil.rmtree(path)
        elif path.name != _LOCK:
            path.unlink()


def _resume_line() -> str:
    return shlex.join(["vitacgen", *(a for a in sys.argv[1:] if a != "--resume"), "--resume"])
