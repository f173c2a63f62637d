"""A dataset that is being written, and can be taken up again after any interruption."""

import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from vitacgen_cli.core.errors import UserError
from vitacgen_cli.core.files import sync
from vitacgen_cli.core.interrupts import uninterrupted
from vitacgen_cli.core.unfinished import START_AGAIN
from vitacgen_cli.dataset.journal import JournalledFile, committed_size
from vitacgen_cli.dataset.recording import Recording
from vitacgen_cli.dataset.writer import DatasetWriter

_NAME = "draft"
_COMMIT_SECONDS, _COMMIT_BYTES = 1.0, 64_000_000


class Draft:
    """h5py loses or garbles an interrupt that reaches it, so every use of it holds them back."""

    def __init__(self, file: JournalledFile, writer: DatasetWriter) -> None:
        self._file, self._writer = file, writer
        self._committed_at = time.monotonic()

    @property
    def episodes(self) -> int:
        return self._writer.episodes

    def add(self, recordings: Iterable[Recording]) -> None:
        """An interruption keeps all of these, or none."""
        with uninterrupted():
            for recording in recordings:
                self._writer.add(recording)
        overdue = time.monotonic() - self._committed_at > _COMMIT_SECONDS
        if overdue or self._file.pending_bytes > _COMMIT_BYTES:
            self.commit()

    def commit(self) -> None:
        self._file.commit()
        self._committed_at = time.monotonic()

    def close(self) -> None:
        with uninterrupted():
            self._writer.close()


@contextmanager
def drafted(
    out: Path, folder: Path, recipe: Mapping[str, Any], seed: int, env_name: str
) -> Iterator[Draft]:
    """Yield the draft in `folder`, which becomes `out` if the block succeeds."""
    path = folder / _NAME
    with ExitStack() as stack:
        with _undamaged(folder), uninterrupted():
            file = stack.enter_context(JournalledFile(path))
            draft = Draft(file, DatasetWriter(file, recipe, seed, env_name))
            stack.callback(draft.close)
        yield draft
        draft.close()
        draft.commit()
    sync(path)
    path.replace(out)
    sync(out.parent)


def published(out: Path, folder: Path) -> bool:
    """Whether the run was stopped only after its draft had become `out`."""
    with _undamaged(folder):
        size = committed_size(folder / _NAME)
    return not (folder / _NAME).exists() and out.exists() and 0 < out.stat().st_size == size


@contextmanager
def _undamaged(folder: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, KeyError, TypeError, OSError) as error:
        if getattr(error, "errno", None):  # the system's own, not HDF5's
            raise
        raise UserError(f"The draft in {folder} is damaged: {error}. {START_AGAIN}") from None
