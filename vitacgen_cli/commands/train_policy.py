"""`vitacgen train-policy`."""

import time
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from vitacgen_cli.commands import options


def train_policy(
    data: options.DataOption = None,
    out: options.ModelFolderOption = Path("ckpt"),
    method: Annotated[
        str | None,
        Option(help="vitacgen (the default), vitacgen-touch, visual, tactile or visual-tactile."),
    ] = None,
    fusion: Annotated[str | None, Option(metavar="attention|concat|add")] = None,
    contrastive: Annotated[str | None, Option(metavar="moco|simclr|none")] = None,
    init: options.InitOption = None,
    recipe_name: options.RecipeOption = None,
    assignments: options.SetOption = None,
    seed: options.SeedOption = 0,
    device: options.DeviceOption = options.Device.AUTO,
    overwrite: options.OverwriteOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Train VT-Con to push, in simulation, with the generator from the same folder."""
    started = time.monotonic()
    from vitacgen_cli.commands.agents import load_generator, recipe_of
    from vitacgen_cli.commands.output import result
    from vitacgen_cli.commands.recipe import Choices
    from vitacgen_cli.commands.training_run import TrainingRun, summary
    from vitacgen_cli.core.trees import require_same
    from vitacgen_cli.learning.card import read_card

    with result(as_json) as show:
        flags = {
            "policy.method": method,
            "policy.fusion": fusion,
            "policy.contrastive.kind": contrastive,
            "policy.init": init,
        }
        earlier = read_card(out, "generator").recipe if (out / "generator").exists() else None
        choices = Choices(recipe_name, assignments, flags)
        run = TrainingRun.prepare("policy", data, choices, out, seed, overwrite, earlier)
        recipe = run.recipe.anchored()
        card = read_card(out, "generator") if recipe.policy.touch == "generated" else None
        if card:
            require_same(recipe.shown, recipe_of(card).shown, ("the data", out / "generator"))

        import torch

        from vitacgen_cli.learning.device import choose_device
        from vitacgen_cli.policy import training
        from vitacgen_cli.policy.networks import Pilot
        from vitacgen_cli.policy.perception import Perception
        from vitacgen_cli.policy.senses import Senses
        from vitacgen_cli.sim.env import PushEnv

        place = choose_device(device)
        generator = load_generator(out, place) if card else None
        senses = Senses(recipe.policy, recipe.observation, generator)
        torch.manual_seed(seed)
        pilot = Pilot(Perception(senses), recipe.policy).to(place)
        log = run.begin(pilot)
        make_env = partial(PushEnv, **recipe.world)
        with run.drills(senses.observe_still) as drills:
            training.train_policy(pilot, senses, make_env, run.datasets, drills, log, seed)
        document = run.save(pilot, log, started, card.weights if card else None)
        show(document, summary(document))
