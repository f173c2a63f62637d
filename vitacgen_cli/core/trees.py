"""Nested settings as plain dictionaries."""

from collections.abc import Mapping
from typing import Any

from vitacgen_cli.core.errors import UserError

Tree = dict[str, Any]


def merge(base: Mapping[str, Any], changes: Mapping[str, Any]) -> Tree:
    merged = dict(base)
    for key, value in changes.items():
        both = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        merged[key] = merge(base[key], value) if both else value
    return merged


def require_same(
    first: Mapping[str, Any], second: Mapping[str, Any], names: tuple[object, object]
) -> None:
    """Refuse two trees that differ, naming the first key in which they do."""
    ours, theirs = flat(first), flat(second)
    for key in ours | theirs:
        if ours.get(key) != theirs.get(key):
            raise UserError(
                f"{key} is {ours.get(key)} in {names[0]} but {theirs.get(key)} in {names[1]}. "
                "They must agree."
            )


def flat(tree: Mapping[str, Any], prefix: str = "") -> Tree:
    """The leaves, by their dotted keys."""
    leaves: Tree = {}
    for key, value in tree.items():
        leaves |= (
            flat(value, f"{prefix}{key}.") if isinstance(value, Mapping) else {prefix + key: value}
        )
    return leaves
