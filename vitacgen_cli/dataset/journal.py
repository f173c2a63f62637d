"""A file that, after a crash at any moment, opens as it was at a commit.

HDF5 rewrites its indexes in place, so a file killed in mid-write can be lost whole. Through this
class its writes wait in memory. A commit appends what lies past the old end, saves the few
changes before that end in a journal, and only then makes them. Opening makes them again.
"""

import io
import json
import os
from base64 import b64decode, b64encode
from pathlib import Path
from typing import Any

from vitacgen_cli.core.files import staged

Piece = tuple[int, bytes]  # an offset, and what is written there


class JournalledFile(io.RawIOBase):
    """Only opening and `commit` write to the disk, so HDF5 never meets a full one."""

    def __init__(self, path: Path) -> None:
        self._path, self._journal = path, _journal_of(path)
        self._pending: dict[tuple[int, int], bytes] = {}  # by offset and length, oldest first
        self._position = 0
        self._disk = path.open("r+b" if path.exists() else "w+b", buffering=0)
        self.size, changes = _read_journal(self._journal)
        if path.stat().st_size < self.size:
            raise ValueError("it is shorter than its journal says")
        self._settle(changes)

    @property
    def pending_bytes(self) -> int:
        return sum(map(len, self._pending.values()))

    def commit(self) -> None:
        end, changes = self._committed, []
        for (offset, _), data in self._pending.items():
            inside = max(end - offset, 0)
            if inside:
                changes.append((offset, data[:inside]))
            self._write_at(offset + inside, data[inside:])
        self._disk.truncate(max(end, self.size))
        os.fsync(self._disk.fileno())  # this also secures the changes in the previous journal
        encoded = [(offset, b64encode(data).decode()) for offset, data in changes]
        with staged(self._journal) as draft:
            draft.write_text(json.dumps({"size": self.size, "changes": encoded}))
        self._settle(changes)

    def _settle(self, changes: list[Piece]) -> None:
        for offset, data in changes:
            self._write_at(offset, data)
        self._disk.truncate(self.size)
        self._committed, self._pending = self.size, {}

    def _write_at(self, offset: int, data: bytes) -> None:
        done = 0
        while done < len(data):
            done += os.pwrite(self._disk.fileno(), memoryview(data)[done:], offset + done)

    def readinto(self, buffer: Any) -> int:
        start, view = self._position, memoryview(buffer).cast("B")
        view[:] = os.pread(self._disk.fileno(), len(view), start).ljust(len(view), b"\0")
        for (offset, _), data in self._pending.items():
            first, last = max(offset, start), min(offset + len(data), start + len(view))
            if first < last:
                view[first - start : last - start] = data[first - offset : last - offset]
        count = max(min(len(view), self.size - start), 0)
        self._position += count
        return count

    def write(self, buffer: Any) -> int:
        data = memoryview(buffer).tobytes()
        place = (self._position, len(data))
        self._pending.pop(place, None)  # each flush rewrites the same few indexes
        self._pending[place] = data
        self._position += len(data)
        self.size = max(self.size, self._position)
        return len(data)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self.size)[whence]
        return self._position

    def truncate(self, size: int | None = None) -> int:
        self.size = self._position if size is None else size
        return self.size

    def close(self) -> None:
        """Whatever was not committed is dropped."""
        if hasattr(self, "_disk") and not self.closed:
            self._disk.close()
            if not self._journal.exists():
                self._path.unlink()
        super().close()


def committed_size(path: Path) -> int:
    return _read_journal(_journal_of(path))[0]


def _journal_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.journal")


def _read_journal(journal: Path) -> tuple[int, list[Piece]]:
    if not journal.exists():
        return 0, []
    record = json.loads(journal.read_bytes())
    return record["size"], [(offset, b64decode(data)) for offset, data in record["changes"]]
