"""`vitacgen collect`."""

import time
from pathlib import Path
from typing import Annotated

from typer import Option

from vitacgen_cli.commands import options
from vitacgen_cli.commands.slurm_options import ResourcesOption, SlurmOption, require_slurm
from vitacgen_cli.core.errors import UserError
from vitacgen_cli.core.interrupts import uninterrupted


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
    slurm: SlurmOption = False,
    jobs: Annotated[
        int | None, Option(min=1, help="With --slurm. Default: one for each 250 episodes.")
    ] = None,
    resources: ResourcesOption = None,
    recipe_name: options.RecipeOption = None,
    assignments: options.SetOption = None,
    seed: options.SeedOption = 0,
    device: options.DeviceOption = options.Device.AUTO,
    resume: options.ResumeOption = False,
    overwrite: options.OverwriteOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Record simulated pushes, with camera and touch images, into a dataset."""
    started = time.monotonic()
    with uninterrupted():  # C extensions turn an interrupt into an ImportError
        from vitacgen_cli.commands.agents import find_model
        from vitacgen_cli.commands.collecting import Collection, summary
        from vitacgen_cli.commands.output import result
        from vitacgen_cli.commands.recipe import Choices
        from vitacgen_cli.core.camera import CameraRecord
        from vitacgen_cli.core.unfinished import unfinished
        from vitacgen_cli.real.rig_file import calibrated_camera
        from vitacgen_cli.sim.objects.sources import object_source

    with result(as_json) as show:
        require_slurm(slurm, jobs=jobs, resources=resources)
        model = find_model(expert)
        flags = {
            "sim.objects": objects,
            "sim.tier": tier,
            "sim.path": path,
            "sim.camera": rig and CameraRecord.of(calibrated_camera(rig)).model_dump(),
            "collect.episodes": episodes,
        }
        recipe = model.resolve(Choices(recipe_name, assignments, flags)).anchored()
        names = dict.fromkeys(object_source(spec, recipe.mesh).name for spec in recipe.sim.objects)
        out = out or Path("data") / f"{'+'.join(names)}.h5"
        if out.is_dir():
            raise UserError(f"{out} is a folder. --out takes a file, such as {out / 'pushes.h5'}.")
        collection = Collection(recipe, model, seed, device, workers)
        if slurm:
            from vitacgen_cli.batch.resources import read_resources
            from vitacgen_cli.commands.collect_shards import Sharding

            Sharding(collection, read_resources(resources), jobs).collect(out, resume, overwrite)
            show(*summary(out, started))
            return
        with unfinished(out, collection.settings, resume, overwrite) as folder:
            collection.collect(range(recipe.collect.episodes), out, folder)
            outcome = summary(out, started)
        show(*outcome)
