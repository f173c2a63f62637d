"""Settings as people type them, put as their classes spell them."""

import re
from collections.abc import Iterable, Mapping
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel

from vitacgen_cli.core.errors import UserError
from vitacgen_cli.core.trees import Tree, flat, merge


def spelled(word: str, choices: Iterable[str]) -> str:
    """The choice that differs only in letter case, or in `-`, `_` and spaces. Else the word."""
    folded = _folded(word)
    return next((choice for choice in choices if _folded(choice) == folded), word)


def respelled(
    kind: type[BaseModel], values: Mapping[Any, Any], source: str, above: str = ""
) -> Tree:
    """`values` with keys and keywords `spelled`, dotted keys nested and blank sections left out.

    What `kind` does not know stays as it is, for validation to name.
    """
    tree: Tree = {}
    for typed, value in values.items():
        head, dot, rest = str(typed).partition(".")
        key = spelled(head, kind.model_fields)
        annotation = kind.model_fields[key].annotation if key in kind.model_fields else None
        if dot and not section_of(annotation):
            key, annotation = str(typed), None
        elif dot:
            value = {rest: value}
        elif value is None and isinstance(annotation, type(BaseModel)):
            continue
        earlier = {key: tree[key]} if key in tree else {}
        entry = {key: _fitted(annotation, value, source, above + key)}
        if earlier and (twice := flat(earlier).keys() & flat(entry).keys()):
            raise UserError(f"{source}: '{above}{min(twice)}' is given twice.")
        tree |= merge(earlier, entry)
    return tree


def section_of(annotation: Any) -> type[BaseModel] | None:
    """The class of a field that holds further settings."""
    return next((k for k in _alternatives(annotation) if isinstance(k, type(BaseModel))), None)


def _keywords_of(annotation: Any) -> list[str]:
    literals = [kind for kind in _alternatives(annotation) if get_origin(kind) is Literal]
    return [word for kind in literals for word in get_args(kind) if isinstance(word, str)]


def _fitted(annotation: Any, value: Any, source: str, key: str) -> Any:
    kinds = _alternatives(annotation)
    if isinstance(value, Mapping) and (section := section_of(annotation)):
        return respelled(section, value, source, f"{key}.")
    if len(kinds) == 1 and get_args(kinds[0])[1:] == (...,) and isinstance(value, list | str):
        items = [value] if isinstance(value, str) else value
        return [_fitted(get_args(kinds[0])[0], item, source, key) for item in items]
    if isinstance(value, str):
        return spelled(value, _keywords_of(annotation))
    # Validation would read `true` as 1, and the 60.000 that means sixty thousand as 60.
    if isinstance(value, bool) and kinds in ([int], [float]):
        raise UserError(f"{source}: '{key}' is {str(value).lower()}, and should be a number.")
    if isinstance(value, float) and kinds == [int] and abs(value) < 1000:
        raise UserError(f"{source}: '{key}' is {value}. Write a whole number, in digits alone.")
    return value


def _alternatives(annotation: Any) -> list[Any]:
    """The types that a field may have when it is not None."""
    if get_origin(annotation) is Annotated:
        return _alternatives(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        return [kind for option in get_args(annotation) for kind in _alternatives(option)]
    return [] if annotation is NoneType else [annotation]


def _folded(word: str) -> str:
    return re.sub(r"[-_\s]+", "-", word.strip().casefold())
