"""A model folder's description, which is read without loading torch."""

import json
from pathlib import Path
from typing import Any, Literal

from pydantic import Field
from safetensors import SafetensorError, safe_open

from vitacgen_cli.core.errors import UserError
from vitacgen_cli.core.files import sha256
from vitacgen_cli.core.inputs import read_limited, refuse_newer
from vitacgen_cli.core.settings import Settings, check
from vitacgen_cli.observation.camera_range import CameraRange

FORMAT_VERSION = 1
CARD_FILE, WEIGHTS_FILE, LOG_FILE = "model.json", "weights.safetensors", "log.jsonl"
MAX_CARD_BYTES, MAX_LOG_BYTES = 10_000_000, 100_000_000

Kind = Literal["generator", "policy"]
KINDS: tuple[Kind, ...] = ("generator", "policy")


class Card(Settings):
    format_version: int = Field(FORMAT_VERSION, ge=1, le=FORMAT_VERSION)
    kind: Kind
    recipe: dict[str, Any]  # resolved, with the observation settings
    seed: int
    camera_range: CameraRange
    datasets: dict[str, str]  # file name to fingerprint
    dataset_seeds: tuple[int, ...] = ()
    generator: str | None = None  # the SHA-256 of the weights that a policy was trained with
    started_from: str | None = None  # the same, of the weights that training began with
    weights: str = ""  # the same, of its own
    parameters: int = 0


def read_card(model: Path, kind: Kind) -> Card:
    """Read and verify one half of a model: `model/generator` or `model/policy`."""
    folder = model / kind
    if not folder.exists():
        command = "train-gen" if kind == "generator" else "train-policy"
        half = (model / CARD_FILE).exists()
        advice = "Name the folder above it" if half else f"Train one with `vitacgen {command}`"
        raise UserError(f"{model} holds no {kind}. {advice}.")
    file = folder / CARD_FILE
    values = _parse(read_limited(file, MAX_CARD_BYTES), file)
    refuse_newer(folder, values.get("format_version"), FORMAT_VERSION)
    card = check(Card, values, f"{file} is damaged")
    if card.kind != kind:
        raise UserError(f"{folder} holds a {card.kind}, and should hold a {kind}.")
    _check_recipe(card, file)
    _check_weights(card, folder / WEIGHTS_FILE)
    _read_log(folder / LOG_FILE)  # now, not when an hour's evaluation comes to its report
    return card


def read_curves(model: Path) -> dict[str, list[dict[str, float]]]:
    """The training log of each half of a model that has one."""
    return {kind: lines for kind in KINDS if (lines := _read_log(model / kind / LOG_FILE))}


def _check_recipe(card: Card, file: Path) -> None:
    """Defaults must not stand in for the settings that the weights depend on."""
    own = card.recipe.get(card.kind)
    network = own.get("network") if isinstance(own, dict) else None
    if not (isinstance(network, dict) and isinstance(card.recipe.get("observation"), dict)):
        raise UserError(f"{file} is damaged: its recipe lacks observation or {card.kind}.network.")


def _check_weights(card: Card, file: Path) -> None:
    try:
        with safe_open(file, "numpy"):
            found = sha256(file)
    except (OSError, SafetensorError) as error:
        cause = f"damaged: {error}" if file.is_file() else "missing"
        raise UserError(f"{file} is {cause}.") from None
    if found != card.weights:
        raise UserError(f"{file} is damaged: its hash is not the recorded one.")


def _read_log(file: Path) -> list[dict[str, float]]:
    """A model runs without its log, so a missing one is empty."""
    content = read_limited(file, MAX_LOG_BYTES) if file.exists() else b""
    lines = [_parse(line, file) for line in content.splitlines()]
    for number, line in enumerate(lines, 1):
        if "update" not in line or not all(isinstance(v, int | float) for v in line.values()):
            raise UserError(f"{file} is damaged: line {number} is not an update's figures.")
    return lines


def _parse(content: bytes, file: Path) -> dict[str, Any]:
    try:
        values = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{file} is damaged: {error}.") from None
    if not isinstance(values, dict):
        raise UserError(f"{file} is damaged: it does not hold a JSON object.")
    return values
