"""Saves and loads networks as safetensors, which hold no code."""

from pathlib import Path

from safetensors.torch import load_file, save
from torch import nn

from vitacgen_cli.core.errors import UserError
from vitacgen_cli.core.files import sha256, staged
from vitacgen_cli.learning.card import CARD_FILE, LOG_FILE, WEIGHTS_FILE, Card, Kind
from vitacgen_cli.learning.layers import parameter_count


def save_model(network: nn.Module, card: Card, log: str, model: Path) -> None:
    """Write `model/<kind>`, completing the card."""
    tensors = {key: value.cpu().contiguous() for key, value in network.state_dict().items()}
    with staged(model / card.kind) as folder:
        folder.mkdir()
        (folder / WEIGHTS_FILE).write_bytes(save(tensors))
        facts = {"weights": sha256(folder / WEIGHTS_FILE), "parameters": parameter_count(network)}
        card = card.model_copy(update=facts)
        (folder / CARD_FILE).write_text(card.model_dump_json(indent=2) + "\n", encoding="utf-8")
        (folder / LOG_FILE).write_text(log, encoding="utf-8")


def load_weights(network: nn.Module, model: Path, kind: Kind) -> None:
    try:
        network.load_state_dict(load_file(model / kind / WEIGHTS_FILE))
    except RuntimeError as error:
        first = str(error).splitlines()[1].strip()[:200]
        raise UserError(
            f"{model / kind} does not fit the recipe's {kind} settings. {first}"
        ) from None
