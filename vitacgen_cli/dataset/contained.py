"""HDF5 groups and arrays that lie wholly in their own file and need no plugin to be read.

This uses h5py's low-level interface, which is several times quicker for thousands of episodes.
"""

from typing import Any

import h5py
import numpy as np
from h5py import h5d, h5g, h5l, h5o, h5s, h5z

from vitacgen_cli.core.arrays import Array

_BUILT_IN_FILTERS = {h5z.FILTER_DEFLATE, h5z.FILTER_LZF, h5z.FILTER_SHUFFLE, h5z.FILTER_FLETCHER32}


class Fault(Exception):
    """What is wrong in a file, said without naming the file."""


class Group:
    def __init__(self, handle: Any, where: str = "") -> None:
        if not isinstance(handle, h5g.GroupID):
            raise Fault(f"{where} is not a group.")
        self.h5, self.where = h5py.Group(handle), where
        links: list[tuple[bytes, int]] = []
        handle.links.iterate(lambda name, link: links.append((name, link.type)), info=True)
        for name, kind in links:
            if kind != h5l.TYPE_HARD:  # a soft link can lead through an external one
                target = "is a soft link" if kind == h5l.TYPE_SOFT else "links to another file"
                raise Fault(f"{self._place(name.decode())} {target}, which is never followed.")
        self.names = {name.decode() for name, _ in links}

    def group(self, name: str) -> "Group":
        return Group(self._open(name), self._place(name))

    def array(self, name: str) -> "Stored":
        return Stored(self._open(name), self._place(name))

    def _open(self, name: str) -> Any:
        if name not in self.names:
            raise Fault(f"{self.where or 'it'} lacks {name}.")
        return h5o.open(self.h5.id, name.encode())

    def _place(self, name: str) -> str:
        return f"{self.where}/{name}".removeprefix("/")


class Stored:
    """An array. `offset` is where its bytes start in the file, if they lie there as they are."""

    def __init__(self, handle: Any, where: str) -> None:
        if not isinstance(handle, h5d.DatasetID):
            raise Fault(f"{where} is not an array.")
        self._handle, self.where = handle, where
        self._check_storage()  # before asking its shape, which can open a virtual one's files
        self.offset: int | None = handle.get_offset()
        self.shape: tuple[int, ...] = handle.shape
        self.dtype: np.dtype[Any] = handle.dtype

    def _check_storage(self) -> None:
        storage = self._handle.get_create_plist()
        if storage.get_layout() == h5d.VIRTUAL or storage.get_external_count():
            raise Fault(f"{self.where} is stored in another file, which is never opened.")
        filters = {storage.get_filter(index)[0] for index in range(storage.get_nfilters())}
        if foreign := filters - _BUILT_IN_FILTERS:
            raise Fault(
                f"{self.where} needs HDF5 filter {min(foreign)}, and no plugin is ever loaded. "
                "Store it uncompressed, or with gzip or lzf."
            )
        if not self._handle.get_storage_size() and all(self._handle.shape):
            raise Fault(f"{self.where} was never filled in.")

    def read(self) -> Array:
        values = np.empty(self.shape, self.dtype)
        self._handle.read(h5s.ALL, h5s.ALL, values)
        return values

    def row(self, index: int) -> Array:
        return h5py.Dataset(self._handle)[index]
