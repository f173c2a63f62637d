"""`vitacgen collect`."""

import shutil
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from vitacgen_cli.commands import options
from vitacgen_cli.core.errors import UserError
from vitacgen_cli.core.files import refuse_existing, staged

if TYPE_CHECKING:
    from vitacgen_cli.commands.recipe import Recipe

_TYPICAL_STEPS = 290


def collect(
    objects: options.ObjectsOption = None,
    episodes: Annotated[int | None, Option(min=1, help="In all. Each draws an object.")] = None,
    expert: Annotated[str, Option(metavar="scripted|MODEL", help="Who pushes.")] = "scripted",
    tier: options.TierOption = None,
    path: options.PathOption = None,
    rig: Annotated[
        Path | None, Option(metavar="FILE", help="Centre the camera on this rig's calibrated one.")
    ] = None,
    workers: options.WorkersOption = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="Default: data/<object>.h5.")] = None,
    recipe_name: options.RecipeOption = None,
    assignments: options.SetOption = None,
    seed: options.SeedOption = 0,
    device: options.DeviceOption = options.Device.AUTO,
    overwrite: options.OverwriteOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Record simulated pushes, with camera and touch images, into a dataset."""
    started = time.monotonic()
    from vitacgen_cli.commands.agents import find_model
    from vitacgen_cli.commands.jobs import Job, World, run_jobs
    from vitacgen_cli.commands.output import result
    from vitacgen_cli.commands.recipe import Choices
    from vitacgen_cli.core.camera import CameraRecord
    from vitacgen_cli.core.seeds import Purpose, episode_seed
    from vitacgen_cli.core.trees import require_same
    from vitacgen_cli.dataset.recording import Recording
    from vitacgen_cli.dataset.writer import DatasetWriter
    from vitacgen_cli.real.rig_file import calibrated_camera
    from vitacgen_cli.sim import ENV_ID
    from vitacgen_cli.sim.objects.sources import object_source

    with result(as_json) as show:
        model = find_model(expert)
        flags = {
            "sim.objects": objects,
            "sim.tier": tier,
            "sim.path": path,
            "sim.camera": rig and CameraRecord.of(calibrated_camera(rig)).model_dump(),
            "collect.episodes": episodes,
        }
        inherited = model.card.recipe if model.card else None
        recipe = Choices(recipe_name, assignments, flags).resolve(inherited).anchored()
        if model.card:
            require_same(recipe.shown, model.recipe.shown, ("this run", expert))
        names = dict.fromkeys(object_source(spec, recipe.mesh).name for spec in recipe.sim.objects)
        out = out or Path("data") / f"{'+'.join(names)}.h5"
        if out.is_dir():
            raise UserError(f"{out} is a folder. --out takes a file, such as {out / 'pushes.h5'}.")
        refuse_existing(out, overwrite)
        _check_space(out, recipe)

        seeds = [episode_seed(Purpose.COLLECT, seed, i) for i in range(recipe.collect.episodes)]
        job = Job(World(recipe), model, device, seeds, Recording.of, recipe.collect.noise)
        successes = 0
        with staged(out) as draft, DatasetWriter(draft, recipe.tree, seed, ENV_ID) as writer:
            for recording in run_jobs([job], workers, "Collecting"):
                writer.add(recording)
                successes += bool(recording.success)
        rate, seconds = successes / writer.episodes, time.monotonic() - started
        document = {"path": str(out), "episodes": writer.episodes, "steps": writer.steps}
        show(
            {**document, "success_rate": rate, "seconds": seconds},
            f"Wrote {out}: {writer.episodes:,} episodes, {writer.steps:,} steps, "
            f"in {seconds:.0f} s. {rate:.0%} succeeded, exploration noise included.",
        )


def _check_space(out: Path, recipe: "Recipe") -> None:
    frame = 3 * recipe.observation.size**2 + recipe.observation.touch_size**2
    needed = recipe.collect.episodes * _TYPICAL_STEPS * frame
    free = shutil.disk_usage(next(p for p in out.absolute().parents if p.exists())).free
    if needed > free:
        raise UserError(
            f"{recipe.collect.episodes:,} episodes need about {needed / 1e9:.1f} GB, and the disk "
            f"for {out} has {free / 1e9:.1f} GB free."
        )
