"""Scores a generator on a dataset's test split, beside the mean image of its training split."""

from pathlib import Path
from typing import Any

import numpy as np
from rich import box
from rich.console import Group, RenderableType
from rich.table import Table

from vitacgen_cli.commands.agents import load_generator, model_folder, recipe_of
from vitacgen_cli.commands.recipe import Recipe
from vitacgen_cli.core.progress import progress
from vitacgen_cli.core.settings import check
from vitacgen_cli.core.trees import require_same
from vitacgen_cli.dataset.reader import Dataset
from vitacgen_cli.dataset.windows import Windows
from vitacgen_cli.learning.card import read_card

_MOST_FRAMES = 4096  # spread evenly over the split; neighbouring frames are nearly the same


def score_generator(
    model: str, data: Path, lpips: str, device: str
) -> tuple[dict[str, Any], RenderableType]:
    folder, dataset = model_folder(model), Dataset(data)
    recipe = recipe_of(read_card(folder, "generator"))
    require_same(check(Recipe, dataset.recipe, str(data)).shown, recipe.shown, (data, model))
    mean_image = Windows([dataset], "train", recipe.observation).mean_touch()
    test = Windows([dataset], "test", recipe.observation)

    from vitacgen_cli.generator.quality import Quality, frames_per_second, lpips_network
    from vitacgen_cli.learning.device import choose_device
    from vitacgen_cli.learning.layers import parameter_count

    generator = load_generator(folder, choose_device(device))
    metric = None if lpips == "off" else lpips_network(lpips)
    generated, floor = Quality(metric), Quality(metric)
    frames = min(_MOST_FRAMES, len(test))
    with progress("Scoring the generator", frames) as advance:
        for batch in test.spread(frames, 32):
            true = batch.touch / 255
            generated.add(generator.generate(batch.rgb, batch.context) / 255, true)
            floor.add(np.broadcast_to(mean_image, true.shape), true)
            advance(len(true))
    figures = {"touch": generated.figures(), "mean_image": floor.figures()}
    table = Table(
        "", "PSNR, dB", "SSIM", "LPIPS", title=f"{frames:,} test frames", box=box.SIMPLE_HEAD
    )
    for label, row in zip(("generated touch", "mean image"), figures.values(), strict=True):
        table.add_row(label, *("-" if value is None else f"{value:.4g}" for value in row.values()))
    parameters = parameter_count(generator)
    network = {
        "parameters": parameters,
        "size_mib": 4 * parameters / 2**20,
        "frames_per_second": frames_per_second(generator, batch.rgb, batch.context),
    }
    line = "{parameters:,} parameters, {size_mib:.2f} MiB, {frames_per_second:,.0f} frames a second"
    return {**figures, "frames": frames, **network}, Group(table, line.format_map(network))
