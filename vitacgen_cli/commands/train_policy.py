"""`vitacgen train-policy`."""

import time
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from vitacgen_cli.commands import options
from vitacgen_cli.core.interrupts import uninterrupted


def train_policy(
    data: options.DataOption = None,
    out: options.ModelFolderOption = Path("ckpt"),
    method: Annotated[
        str | None,
        Option(help="vitacgen (the default), vitacgen-touch, visual, tactile or visual-tactile."),
    ] = None,
    algorithm: Annotated[str | None, Option(metavar="sac|ppo")] = None,
    fusion: Annotated[str | None, Option(metavar="attention|concat|add")] = None,
    contrastive: Annotated[str | None, Option(metavar="moco|simclr|none")] = None,
    init: options.InitOption = None,
    recipe_name: options.RecipeOption = None,
    assignments: options.SetOption = None,
    seed: options.SeedOption = 0,
    device: options.DeviceOption = options.Device.AUTO,
    resume: options.ResumeOption = False,
    overwrite: options.OverwriteOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Train VT-Con to push, in simulation, with the generator from the same folder."""
    started = time.monotonic()
    with uninterrupted():  # C extensions turn an interrupt into an ImportError
        from vitacgen_cli.commands.agents import load_generator
        from vitacgen_cli.commands.output import result
        from vitacgen_cli.commands.recipe import Choices
        from vitacgen_cli.commands.training_run import TrainingRun, summary

    with result(as_json) as show:
        flags = {
            "policy.method": method,
            "policy.algorithm": algorithm,
            "policy.fusion": fusion,
            "policy.contrastive.kind": contrastive,
            "policy.init": init,
        }
        choices = Choices(recipe_name, assignments, flags)
        run = TrainingRun.prepare("policy", data, choices, out, seed, resume, overwrite)

        with uninterrupted():
            import torch

            from vitacgen_cli.commands.training_needs import built, policy_needs
            from vitacgen_cli.learning.device import choose_device
            from vitacgen_cli.policy import training
            from vitacgen_cli.policy.pilot import Pilot
            from vitacgen_cli.policy.senses import Senses
            from vitacgen_cli.policy.teaching import start_as_teacher
            from vitacgen_cli.sim.env import PushEnv

        recipe, place = run.recipe, choose_device(device)
        generator = load_generator(out, place) if run.generator else None
        senses = Senses(recipe.policy, recipe.observation, generator)
        torch.manual_seed(seed)
        pilot = built(partial(Pilot, senses))
        if recipe.policy.guidance.teacher_weight:
            start_as_teacher(pilot, recipe.policy.network)
        needs, make_env = policy_needs(pilot, senses), partial(PushEnv, **recipe.world)
        with run.training(pilot, needs, place, senses.observe_still) as (loop, drills):
            training.train_policy(pilot, senses, make_env, run.datasets, drills, loop, seed)
        document = run.result(pilot, started)
        show(document, summary(document))
