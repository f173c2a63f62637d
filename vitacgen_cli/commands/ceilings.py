"""The largest numbers that a recipe may hold: past these, a run would only exhaust the machine."""

from fnmatch import fnmatchcase
from typing import Any

from vitacgen_cli.core.trees import Tree, flat

MAX_LAYERS = 64

# The first pattern that fits a key holds.
_CEILINGS = {
    "*.residual_blocks": MAX_LAYERS,
    "*_kernel": 31,
    "*.network.*": 8192,
    "*.contrastive.size": 8192,
    "sim.camera.width": 8192,
    "sim.camera.height": 8192,
    "*.envs": 4096,
    "*batch*": 65_536,
    "*.drills.*": 256,
    "*.episodes": 10**8,
    "*": 10**9,
}


def refuse_absurd(tree: Tree) -> None:
    """Raise ValueError for the first number or list of layers that is past its ceiling."""
    for key, value in flat(tree).items():
        ceiling = next(most for pattern, most in _CEILINGS.items() if fnmatchcase(key, pattern))
        if _largest(value) > ceiling:
            raise ValueError(f"'{key}' is past the limit of {ceiling:,}.")
        if ".network." in key and isinstance(value, tuple) and len(value) > MAX_LAYERS:
            raise ValueError(f"'{key}' has more than the limit of {MAX_LAYERS} layers.")


def _largest(value: Any) -> float:
    if isinstance(value, tuple):
        return max(map(_largest, value), default=0)
    return abs(value) if isinstance(value, int | float) else 0
