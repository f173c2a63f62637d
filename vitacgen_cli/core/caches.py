"""Somewhere for compiled code and fonts to be cached, when the home folder is read-only."""

import os
import stat
import sys
import tempfile
from pathlib import Path


def provide_caches() -> None:
    """Without one, importing a function that Numba caches is an error."""
    home = os.path.expanduser("~")  # noqa: PTH111 (Path's raises for a user with no home)
    if _can_make(os.environ.get("XDG_CACHE_HOME") or f"{home}/.cache"):
        return
    for name, library in (("NUMBA_CACHE_DIR", "numba"), ("MPLCONFIGDIR", "matplotlib")):
        if not (name in os.environ and _can_make(os.environ[name])):
            os.environ[name] = str(_private_folder() / library)
    if "numba" in sys.modules:
        sys.modules["numba"].core.config.reload_config()


def _can_make(folder: str) -> bool:
    path = Path(folder).absolute()
    # Path's own test raises below a folder that cannot be entered.
    nearest = next(p for p in (path, *path.parents) if os.path.exists(p))  # noqa: PTH110
    return nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)


def _private_folder() -> Path:
    """The same on every run, unless others can write to it: Numba runs what it finds there."""
    folder = Path(tempfile.gettempdir(), f"vitacgen-{os.getuid()}")
    if not os.path.lexists(folder):
        folder.mkdir(0o700, exist_ok=True)
    found = folder.lstat()
    if (found.st_uid, found.st_mode & ~stat.S_ISGID) == (os.getuid(), stat.S_IFDIR | 0o700):
        return folder
    return Path(tempfile.mkdtemp(prefix="vitacgen-"))
