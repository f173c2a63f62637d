"""`vitacgen evaluate`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from vitacgen_cli.commands import options
from vitacgen_cli.core.errors import UserError


class Sim(StrEnum):
    BUILTIN = "builtin"
    TACTILE_GYM = "tactile-gym"


class Lpips(StrEnum):
    VGG = "vgg"
    ALEX = "alex"
    OFF = "off"


class Split(StrEnum):
    TEST = "test"
    ALL = "all"


def evaluate(
    model: Annotated[
        str, Option(metavar="DIR|NAME", help="A folder, pretrained, straight, blind or scripted.")
    ] = "ckpt",
    objects: options.ObjectsOption = None,
    episodes: Annotated[int | None, Option(min=1, help="For each object.")] = None,
    tier: options.TierOption = None,
    threshold_mm: options.ThresholdOption = 25.0,
    path: options.PathOption = None,
    sim: Annotated[Sim, Option(help="tactile-gym needs your own copy of it.")] = Sim.BUILTIN,
    data: Annotated[
        Path | None, Option(metavar="FILE", help="Score the generator on this test split instead.")
    ] = None,
    split: Annotated[
        Split, Option(help="With --data. all is for a dataset that was not trained on.")
    ] = Split.TEST,
    lpips: Annotated[Lpips, Option(help="With --data. It downloads weights.")] = Lpips.OFF,
    report: Annotated[Path, Option(metavar="DIR", help="Where the report goes.")] = Path("reports"),
    tracks: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="Run the model alone, and save its pushes instead of a report."
        ),
    ] = None,
    workers: options.WorkersOption = None,
    recipe_name: options.RecipeOption = None,
    assignments: options.SetOption = None,
    seed: options.SeedOption = 0,
    device: options.DeviceOption = options.Device.AUTO,
    overwrite: options.OverwriteOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Score a model beside the three reference controllers, and write an HTML report."""
    from vitacgen_cli.commands.output import result

    with result(as_json) as show:
        if data and tracks:
            raise UserError("--data scores images and simulates nothing: omit --tracks.")
        if data:
            from vitacgen_cli.commands.evaluate_touch import score_generator

            show(*score_generator(model, data, split, lpips, device))
            return
        if sim is Sim.TACTILE_GYM and (objects or tier):
            raise UserError(
                "--sim tactile-gym has its own cube and physics: omit --object and --tier."
            )
        if report.exists() and not report.is_dir():
            raise UserError(f"{report} is a file. --report takes a folder.")
        if tracks and tracks.is_dir():
            raise UserError(f"{tracks} is a folder. --tracks takes a file, such as tracks.npz.")
        from vitacgen_cli.commands.evaluate_pushing import Evaluation
        from vitacgen_cli.commands.recipe import Choices
        from vitacgen_cli.core.files import refuse_existing, unused

        flags = {"sim.objects": objects, "sim.tier": tier, "sim.path": path}
        choices = Choices(recipe_name, assignments, flags | {"evaluate.episodes": episodes})
        evaluation = Evaluation.plan(model, choices, sim.value, threshold_mm / 1000, seed)
        if tracks:
            refuse_existing(tracks, overwrite)
            show(*evaluation.record(device, workers, tracks))
        else:
            show(*evaluation.run(device, workers, unused(report / "report.html", overwrite)))
