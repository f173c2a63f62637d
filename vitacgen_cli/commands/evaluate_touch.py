"""Scores a generator on a dataset, beside the mean image of that dataset's training split."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from rich import box
from rich.console import Group, RenderableType
from rich.table import Table

from vitacgen_cli.commands.agents import load_generator, model_folder, recipe_of
from vitacgen_cli.commands.recipe import Recipe
from vitacgen_cli.core.arrays import Array
from vitacgen_cli.core.errors import UserError
from vitacgen_cli.core.progress import progress
from vitacgen_cli.core.settings import check
from vitacgen_cli.core.trees import require_same
from vitacgen_cli.dataset.reader import Dataset
from vitacgen_cli.dataset.windows import Windows
from vitacgen_cli.learning.card import read_card

if TYPE_CHECKING:
    from vitacgen_cli.generator.network import VTGen

_MOST_FRAMES = 4096  # spread evenly over the split; neighbouring frames are nearly the same
_LPIPS_FRAMES = 100  # on a CPU each costs a hundred times what the other two scores do


def score_generator(
    model: str, data: Path, split: str, lpips: str, device: str
) -> tuple[dict[str, Any], RenderableType]:
    folder, dataset = model_folder(model), Dataset(data)
    card = read_card(folder, "generator")
    recipe = recipe_of(card)
    require_same(check(Recipe, dataset.recipe, str(data)).shown, recipe.shown, (data, model))
    if split == "all" and dataset.seed in card.dataset_seeds:
        raise UserError(
            f"{model} was trained on episodes of --seed {dataset.seed}, which {data} repeats. "
            "Score it with --split test, or collect with another seed."
        )
    mean_image = Windows([dataset], "train", recipe.observation).mean_touch()
    scored = Windows([dataset], split, recipe.observation)

    from vitacgen_cli.generator.quality import frames_per_second
    from vitacgen_cli.learning.device import choose_device

    generator = load_generator(folder, choose_device(device))
    figures, frames = _figures(generator, mean_image, scored, lpips), min(_MOST_FRAMES, len(scored))
    title = f"{frames:,} held-out frames"
    table = Table("", "PSNR, dB", "SSIM", "LPIPS", title=title, box=box.SIMPLE_HEAD)
    for label, row in zip(("generated touch", "mean image"), figures.values(), strict=True):
        table.add_row(label, *("-" if value is None else f"{value:.4g}" for value in row.values()))
    first = next(scored.spread(1))
    network = {
        "parameters": card.parameters,
        "size_mib": 4 * card.parameters / 2**20,
        "frames_per_second": frames_per_second(generator, first.rgb, first.context),
    }
    line = "{parameters:,} parameters, {size_mib:.2f} MiB, {frames_per_second:,.0f} frames a second"
    return {**figures, "frames": frames, **network}, Group(table, line.format_map(network))


def _figures(
    generator: "VTGen", mean_image: Array, scored: Windows, lpips: str
) -> dict[str, dict[str, float | None]]:
    from vitacgen_cli.generator.quality import Quality

    own, mean = (None, None) if lpips == "off" else _lpips(generator, mean_image, scored, lpips)
    generated, floor = Quality(), Quality()
    with progress("Scoring the generator", min(_MOST_FRAMES, len(scored))) as advance:
        for batch in scored.spread(_MOST_FRAMES, 32):
            true = batch.touch / 255
            generated.add(generator.generate(batch.rgb, batch.context) / 255, true)
            floor.add(np.broadcast_to(mean_image, true.shape), true)
            advance(len(true))
    return {
        "touch": {**generated.figures(), "lpips": own},
        "mean_image": {**floor.figures(), "lpips": mean},
    }


def _lpips(generator: "VTGen", mean_image: Array, scored: Windows, name: str) -> list[float]:
    """Of generated touch, and of the mean image."""
    from vitacgen_cli.generator.quality import lpips_distances, lpips_network

    metric, rows = lpips_network(name), []
    with progress("LPIPS", min(_LPIPS_FRAMES, len(scored))) as advance:
        for batch in scored.spread(_LPIPS_FRAMES, 20):
            guesses = generator.generate(batch.rgb, batch.context) / 255, mean_image[None]
            rows.append([lpips_distances(metric, guess, batch.touch / 255) for guess in guesses])
            advance(len(batch.touch))
    return np.hstack(rows).mean(1).tolist()
