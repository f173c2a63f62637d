"""Strictly checked, frozen settings, and the YAML files that hold them."""

import math
import re
import reprlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from ruamel.yaml import YAML, YAMLError, events
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from vitacgen_cli.core.errors import UserError, suggest
from vitacgen_cli.core.inputs import read_limited
from vitacgen_cli.core.spelling import respelled, section_of
from vitacgen_cli.core.trees import merge

MAX_YAML_BYTES = 1_000_000
MAX_YAML_VALUES = 20_000  # counted with keys, and with aliases expanded
MAX_YAML_DEPTH = 32

_MOST_PROBLEMS = 10
_SHORT = reprlib.Repr()
_SHORT.maxstring, _SHORT.maxlevel = 100, 2


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _complete_sections(cls, values: Any) -> Any:
        """A section that is given in part takes the rest from its field's default."""
        if not isinstance(values, dict):
            return values
        defaults = {
            name: field.default.model_dump(exclude_unset=True)
            for name, field in cls.model_fields.items()
            if isinstance(field.default, Settings) and isinstance(values.get(name), dict)
        }
        return merge(defaults, values)


S = TypeVar("S", bound=Settings)


def parse_yaml(text: str | bytes, source: str) -> Any:
    """Parse YAML 1.2: `1e-4` is a number, `off` is a word and a repeated key is an error."""
    try:
        _check_extent(YAML(typ="safe", pure=True).parse(text), source)
        return YAML(typ="safe", pure=True).load(text)
    except ReaderError:
        raise UserError(f"{source} is not UTF-8 text. Save it as UTF-8.") from None
    # A tag on a value that does not suit it, as in `!!bool maybe`, raises any of these.
    except (YAMLError, ValueError, LookupError, TypeError, AssertionError) as error:
        raise UserError(f"{source} is not valid YAML: {_yaml_problem(error)}.") from None


def read_yaml(path: Path) -> dict[str, Any]:
    """The mapping in a YAML file. One that holds only comments is an empty mapping."""
    content = read_limited(path, MAX_YAML_BYTES)
    if not content.strip():
        raise UserError(f"{path} is empty.")
    document = parse_yaml(content, str(path))
    if not isinstance(document, dict | None):
        found = _SHORT.repr(document)
        raise UserError(f"{path} must hold 'key: value' lines, and holds {found}.")
    return document or {}


def check(kind: type[S], values: object, source: str) -> S:
    """Build settings, or name the wrong keys and values of `source`."""
    if not isinstance(values, Mapping):
        raise UserError(f"{source} must hold keys and values, and holds {_SHORT.repr(values)}.")
    try:
        return kind.model_validate(respelled(kind, values, source))
    except ValidationError as error:
        problems = [_describe(kind, problem) for problem in error.errors()[:_MOST_PROBLEMS]]
        raise UserError(f"{source}: " + "\n".join(problems)) from None


def _check_extent(stream: Iterable[events.Event], source: str) -> None:
    """Count while parsing: a few aliases and merge keys can build a document of any size."""
    count: float = 0
    sizes: dict[str, float] = {}
    unclosed: list[tuple[str, float]] = []
    for event in stream:
        if isinstance(event, events.CollectionEndEvent):
            anchor, before = unclosed.pop()
            sizes[anchor] = count - before
        elif isinstance(event, events.CollectionStartEvent):
            unclosed.append((event.anchor, count))
            sizes[event.anchor] = math.inf  # to an alias inside it
        if isinstance(event, events.NodeEvent):
            count += sizes.get(event.anchor, 1) if isinstance(event, events.AliasEvent) else 1
        if count > MAX_YAML_VALUES:
            raise UserError(f"{source} holds more than {MAX_YAML_VALUES:,} values.")
        if len(unclosed) > MAX_YAML_DEPTH:
            raise UserError(f"{source} is nested more than {MAX_YAML_DEPTH} levels deep.")


def _yaml_problem(error: Exception) -> str:
    """On one line, with the lines at fault quoted so that a tab shows."""
    if not isinstance(error, MarkedYAMLError):
        return str(error)
    lines = re.split(r"\r\n?|\n", error.problem_mark.buffer.rstrip("\0"))
    marks = (error.context_mark if "scanning" in str(error.context) else None, error.problem_mark)
    problem, at = error.problem.partition(" with value")[0], {m.line for m in marks if m}
    # Text from a web page has these, and the parser stumbles only some lines later.
    if pasted := [n for n, line in enumerate(lines) if "\xa0" in line.partition("#")[0]]:
        problem, at = "found a no-break space", {pasted[0]}
    quoted = (f"line {n + 1}, {_SHORT.repr(line)}" for n, line in enumerate(lines) if n in at)
    return f"{problem}, at {' and '.join(quoted)}"


def _describe(kind: type[BaseModel], problem: Mapping[str, Any]) -> str:
    where, fault, value = [str(part) for part in problem["loc"]], problem["type"], problem["input"]
    key = ".".join(where)
    if fault == "extra_forbidden":
        head = where[-1].partition(".")[0]
        return f"unknown key {key!r}. {suggest(head, _fields_under(kind, where[:-1]))}"
    if fault == "missing":
        return f"'{key}' is missing."
    if fault == "value_error":
        return f"{key}: {problem['ctx']['error']}".removeprefix(": ")
    advice = f"{problem['msg']}."
    if fault == "literal_error":
        advice = suggest(str(value), re.findall(r"'([^']*)'", problem["ctx"]["expected"]))
    elif fault in ("int_parsing", "float_parsing"):
        advice = "Write a number such as 1500 or 0.25, with no comma, space or unit."
    elif fault == "model_type":
        advice = "It should hold 'key: value' lines, with a space after each colon."
    elif fault == "string_type" and not isinstance(value, dict | list | None):
        advice = "It should be text: put it in quotes."
    return f"'{key}' is {'blank' if value is None else _SHORT.repr(value)}. {advice}"


def _fields_under(kind: type[BaseModel], where: list[str]) -> dict[str, Any]:
    for name in where:
        if name in kind.model_fields:
            kind = section_of(kind.model_fields[name].annotation) or kind
    return kind.model_fields
