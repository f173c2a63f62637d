"""`vitacgen train-gen`."""

import time
from functools import partial
from pathlib import Path

from vitacgen_cli.commands import options
from vitacgen_cli.core.interrupts import uninterrupted


def train_gen(
    data: options.DataOption = None,
    out: options.ModelFolderOption = Path("ckpt"),
    init: options.InitOption = None,
    recipe_name: options.RecipeOption = None,
    assignments: options.SetOption = None,
    seed: options.SeedOption = 0,
    device: options.DeviceOption = options.Device.AUTO,
    resume: options.ResumeOption = False,
    overwrite: options.OverwriteOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Train VT-Gen to predict the touch image from camera frames."""
    started = time.monotonic()
    with uninterrupted():  # C extensions turn an interrupt into an ImportError
        from vitacgen_cli.commands.output import result
        from vitacgen_cli.commands.recipe import Choices
        from vitacgen_cli.commands.training_run import TrainingRun, summary
        from vitacgen_cli.dataset.windows import Windows

    with result(as_json) as show:
        choices = Choices(recipe_name, assignments, {"generator.init": init})
        run = TrainingRun.prepare("generator", data, choices, out, seed, resume, overwrite)
        settings, observation = run.recipe.generator, run.recipe.observation
        train, valid = (Windows(run.datasets, split, observation) for split in ("train", "valid"))

        with uninterrupted():
            import torch

            from vitacgen_cli.commands.training_needs import built, generator_needs
            from vitacgen_cli.generator.network import VTGen
            from vitacgen_cli.generator.training import GeneratorTraining, prepare_drills
            from vitacgen_cli.learning.device import choose_device

        place = choose_device(device)
        torch.manual_seed(seed)
        network = built(partial(VTGen, settings.network, observation))
        needs = generator_needs(network, run.recipe, len(train) + len(valid))
        prepare = partial(prepare_drills, observation)
        with run.training(network, needs, place, prepare) as (loop, drills):
            scores = GeneratorTraining(network, train, valid, drills, settings, seed).run(loop)
        document = run.result(network, started) | scores
        show(
            document,
            f"{summary(document)} Validation PSNR {scores['valid_psnr']:.1f} dB; "
            f"the mean image gets {scores['mean_image_psnr']:.1f} dB.",
        )
