"""Outputs that appear whole or not at all, and folders that one process has to itself."""

import ctypes
import errno
import hashlib
import itertools
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from vitacgen_cli.core.errors import UserError
from vitacgen_cli.core.interrupts import uninterrupted

if TYPE_CHECKING:
    from filelock import BaseFileLock

_LOCK = "lock"
_STAGING_WAIT_SECONDS = 60
_AT_FDCWD, _RENAME_EXCHANGE = -100, 2


def refuse_existing(path: Path, overwrite: bool) -> None:
    if path.exists() and not overwrite:
        raise UserError(f"{path} already exists. Pass --overwrite to replace it.")


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """Yield a place to write a file or folder, which replaces `path` if the block succeeds."""
    # The name is fixed, so that the next write clears what a killed one left.
    scratch = path.with_name(f".{path.name}.partial")
    draft, old = scratch / "new" / path.name, scratch / "old"

    def tidy() -> None:
        if old.exists() and not path.exists():
            old.rename(path)
        empty(scratch)

    with claimed(scratch, path, _STAGING_WAIT_SECONDS):
        tidy()
        try:
            draft.parent.mkdir()
            yield draft
            for written in (*draft.rglob("*"), draft):
                sync(written)
            if not (draft.is_dir() and path.is_dir()):
                draft.replace(path)
            elif not _exchange(draft, path):
                path.rename(old)
                draft.rename(path)
            sync(path.parent)
        finally:
            with uninterrupted():
                tidy()


@contextmanager
def claimed(folder: Path, output: Path, wait_seconds: float = 0) -> Iterator[None]:
    """Make and lock a working folder for `output`. If it is left empty, it is removed again."""
    made = [parent for parent in folder.parents if not os.path.lexists(parent)]
    lock = _acquired(folder / _LOCK, output, wait_seconds)
    try:
        yield
    finally:
        with uninterrupted(), suppress(OSError):
            try:
                if not contents(folder):
                    (folder / _LOCK).unlink()
            finally:
                lock.release()  # NFS keeps a removed file in its folder until it is closed
            for emptied in (folder, *made):
                emptied.rmdir()


def _acquired(file: Path, output: Path, wait_seconds: float, tries: int = 20) -> "BaseFileLock":
    from filelock import FileLock, Timeout

    lock = FileLock(file, timeout=wait_seconds)
    try:
        lock.acquire()
    except Timeout:
        raise UserError(f"Another run is writing {output}. Wait, or choose another.") from None
    except OSError as error:
        if error.errno in (errno.ENOENT, errno.EEXIST) and tries:
            return _acquired(file, output, wait_seconds, tries - 1)  # its holder removed the folder
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise UserError(f"Cannot write {output}: {error.strerror}.") from None
    return lock


def contents(folder: Path) -> list[Path]:
    """What a claimed folder holds, apart from its lock."""
    return [path for path in folder.iterdir() if path.name != _LOCK]


def empty(folder: Path) -> None:
    for path in contents(folder):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path, ignore_errors=True)
        else:
            with suppress(OSError):  # NFS refuses while the file is open
                path.unlink()


def sync(path: Path) -> None:
    """Wait until a file, or a folder's list of names, would survive a power cut."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError:
        if not path.is_dir():  # some network file systems cannot do it for folders
            raise
    finally:
        os.close(descriptor)


def _exchange(first: Path, second: Path) -> bool:
    """Swap two folders in one step, where the system can: on Linux's local disks."""
    swap = getattr(ctypes.CDLL(None), "renameat2", None)
    arguments = (_AT_FDCWD, bytes(first), _AT_FDCWD, bytes(second), _RENAME_EXCHANGE)
    return swap is not None and swap(*arguments) == 0


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def unused(path: Path, overwrite: bool = False) -> Path:
    """`path` or, if that is taken and is to be kept, the first free `name-2`, `name-3`..."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return path if overwrite or not path.exists() else next(p for p in numbered if not p.exists())
