"""How loops are compiled.

Hot loops cast their indices to unsigned, which spares the check for a negative one.
"""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from numba import njit

Int: TypeAlias = int | np.integer[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

_SHARED = ("core/jit.py", "core/triples.py", "render/lane*.py", "task/*.py")


def compiled(function: Function) -> Function:
    """Compile it on first use, and cache that. It may use its own package and `_SHARED`.

    Numba notices edits only to a function's own file, and would go on running the old code of
    whatever that calls. It names its cache after the function, so the name is made to change.
    """
    function.__qualname__ += "-" + _digest(Path(function.__code__.co_filename).parent)
    return cast(Function, njit(cache=True, fastmath=True, error_model="numpy")(function))


def inlined(function: Function) -> Function:
    """For a function that only compiled ones call."""
    return cast(Function, njit(fastmath=True, error_model="numpy", forceinline=True)(function))


@cache
def _digest(package: Path) -> str:
    shared = [file for pattern in _SHARED for file in Path(__file__).parents[1].glob(pattern)]
    files = sorted([*package.glob("*.py"), *shared])
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()[:8]
