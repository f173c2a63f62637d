"""What a kill would leave on disk, at every point of a piece of code."""

import os
import shutil
from contextlib import contextmanager

import pytest

_WRITING_CALLS = ("pwrite", "fsync", "rename", "replace", "unlink", "rmdir")


@contextmanager
def crash_images(folder, store, wanted=lambda count: True):
    """Yield a list that gets a copy of `folder` from before each call that changes the disk."""
    images, count = [], 0

    def watched(call):
        def copy_first(*arguments, **options):
            nonlocal count
            count += 1
            if wanted(count):
                images.append(shutil.copytree(folder, store / str(count)))
            return call(*arguments, **options)

        return copy_first

    with pytest.MonkeyPatch.context() as patch:
        for name in _WRITING_CALLS:
            patch.setattr(os, name, watched(getattr(os, name)))
        yield images
