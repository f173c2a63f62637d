"""`vitacgen sweep`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from vitacgen_cli.commands import options
from vitacgen_cli.commands.slurm_options import ResourcesOption, SlurmOption, require_slurm
from vitacgen_cli.core.errors import UserError
from vitacgen_cli.core.interrupts import uninterrupted


def sweep(
    files: Annotated[
        list[str],
        Argument(
            metavar="FILE...",
            help="Sweep files, or table-1, table-2, table-5, table-6, ablations.",
        ),
    ],
    out: Annotated[
        Path, Option(metavar="DIR", help="Sweeps with the same folder share their stages.")
    ] = Path("runs/sweeps"),
    workers: Annotated[
        int | None, Option(min=1, help="Stages at once. Default: all that fit; 200 on Slurm.")
    ] = None,
    slurm: SlurmOption = False,
    resources: ResourcesOption = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Check the files and count the stages, and write nothing.")
    ] = False,
    tables_only: Annotated[
        bool, Option("--tables-only", help="Tabulate what is done, even while the sweep runs.")
    ] = False,
    recipe_name: options.RecipeOption = None,
    assignments: options.SetOption = None,
    device: options.DeviceOption = options.Device.AUTO,
    resume: Annotated[bool, Option("--resume", help="A sweep always resumes.")] = False,
    as_json: options.JsonOption = False,
) -> None:
    """Train and score a grid of pipelines, and tabulate them."""
    with uninterrupted():  # C extensions turn an interrupt into an ImportError
        from vitacgen_cli.commands.output import result
        from vitacgen_cli.commands.recipe import Choices
        from vitacgen_cli.commands.sweep_request import Request
        from vitacgen_cli.sweep.campaign import STAGES, Campaign

    with result(as_json) as show:
        require_slurm(slurm, resources=resources)
        if out.exists() and not out.is_dir():
            raise UserError(f"{out} is a file. --out takes a folder.")
        request = Request(Choices(recipe_name, assignments), resources, device.value, out / STAGES)
        campaign = Campaign(request.plans(files), out)
        if dry_run:
            campaign.runner(workers, slurm)
            show({"stages": campaign.counts()}, campaign.outlook())
        elif tables_only:
            show(*campaign.report([]))
        else:
            campaign.run(campaign.runner(workers, slurm), show)
