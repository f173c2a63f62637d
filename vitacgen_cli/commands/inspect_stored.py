"""The facts and the picture (PNG) that `inspect` gives for each kind of thing."""

from collections import Counter
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from vitacgen_cli.commands.agents import find_model, model_folder, recipe_of
from vitacgen_cli.commands.recipe import Recipe
from vitacgen_cli.core.arrays import Array
from vitacgen_cli.dataset.reader import Dataset
from vitacgen_cli.learning.card import CARD_FILE, KINDS, read_card, read_curves

Description = tuple[dict[str, Any], bytes | None]

_SHEET = (4, 8)  # episodes, and moments of each
_TILE = (128, 128)


def describe(spec: str, recipe: Recipe) -> Description:
    path = Path(spec)
    if path.suffix.lower() in (".h5", ".hdf5"):
        return _dataset(Dataset(path))
    if path.suffix.lower() in (".yaml", ".yml"):
        from vitacgen_cli.real.rig_file import rig_facts

        return rig_facts(path), None
    if spec.lower() == "pretrained" or any((path / p).exists() for p in (*KINDS, CARD_FILE)):
        return _model(spec)
    from vitacgen_cli.commands.inspect_mesh import inspect_mesh

    facts, picture = inspect_mesh(spec, recipe.mesh, recipe.observation)
    return facts, _png(picture)


def _dataset(dataset: Dataset) -> Description:
    facts = {
        "episodes": {split: len(names) for split, names in dataset.splits.items()},
        "steps": dataset.steps,
        "objects": dict(Counter(dataset.group(name).attrs["object"] for name in dataset.names)),
        "success_rate": dataset.success_rate,
        "seed": dataset.seed,
        **{key: dataset.recipe[key] for key in ("sim", "observation")},
    }
    strips = []
    for name in dataset.names[: _SHEET[0]]:
        for key, images in dataset.read(name).observations.items():
            if key != "tcp":
                moments = images[np.linspace(0, len(images) - 1, _SHEET[1]).astype(int)]
                colour = np.broadcast_to(moments, (*moments.shape[:3], 3))
                strips.append(np.hstack([cv2.resize(image.copy(), _TILE) for image in colour]))
    return facts, _png(np.vstack(strips)) if strips else None


def _model(spec: str) -> Description:
    from vitacgen_cli.evaluation.plots import learning_curves

    folder = model_folder(spec)
    held = [kind for kind in KINDS if (folder / kind).exists()]
    cards = {kind: read_card(folder, kind) for kind in held or KINDS}
    facts: dict[str, Any] = {
        k: card.model_dump(exclude={"recipe", "kind"}) for k, card in cards.items()
    }
    recipe = find_model(spec).recipe if "policy" in cards else recipe_of(cards["generator"])
    facts |= {"method": recipe.policy.method, **recipe.world}
    return facts, learning_curves(read_curves(folder))


def _png(picture: Array) -> bytes:
    return cv2.imencode(".png", picture[..., ::-1])[1].tobytes()
