"""The flags of the commands that can use Slurm."""

from pathlib import Path
from typing import Annotated

from typer import Option

from vitacgen_cli.core.errors import UserError

SlurmOption = Annotated[bool, Option("--slurm", help="Run the work as Slurm jobs, and wait.")]
ResourcesOption = Annotated[
    Path | None, Option("--resources", metavar="FILE", help="What each Slurm job asks for.")
]


def require_slurm(slurm: bool, **flags: object) -> None:
    for flag, value in flags.items():
        if value and not slurm:
            raise UserError(f"--{flag} is for Slurm: add --slurm.")
