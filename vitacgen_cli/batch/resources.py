"""What a job asks of Slurm."""

from pathlib import Path
from typing import Annotated

from pydantic import ConfigDict, Field, PositiveInt, field_validator

from vitacgen_cli.core.settings import Settings, check, read_yaml

# A line break would end the option's line in the batch script, and start a command.
Line = Annotated[str, Field(pattern=r"^[^\r\n]+$")]
_OURS = ("array", "cpus-per-task", "error", "job-name", "nodes", "ntasks", "output", "signal")


class Resources(Settings):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    partition: Line | None = None
    account: Line | None = None
    minutes: int = Field(240, ge=5)  # a job that reaches this is requeued, and resumes
    memory_gb: float = Field(8.0, gt=0)
    gpus: int = Field(0, ge=0)
    requeues: PositiveInt = 10  # after its time limit, or after a pre-emption that cancels it
    setup: tuple[str, ...] = ()  # shell lines that run first, such as `module load`
    options: dict[Annotated[str, Field(pattern=r"^[a-z][a-z-]*$")], Line | bool] = Field(
        default_factory=dict
    )

    @field_validator("options")
    @classmethod
    def _not_ours(cls, options: dict[str, str | bool]) -> dict[str, str | bool]:
        for key in options:
            if key in _OURS:
                raise ValueError(f"vitacgen sets sbatch's --{key} itself.")
            if key == "time":
                raise ValueError("give the time limit as 'minutes'.")
        return options

    def sbatch(self, cores: int) -> dict[str, str | int]:
        """sbatch's options, by their long names. True is an option without a value."""
        options = {
            "partition": self.partition,
            "account": self.account,
            "time": self.minutes,
            "mem": None if "mem-per-cpu" in self.options else f"{self.memory_gb * 1024:.0f}M",
            "gpus-per-node": self.gpus,
            "cpus-per-task": cores,
            "requeue": True,
            **self.options,
        }
        return {key: value for key, value in options.items() if value}


def read_resources(file: Path | None) -> Resources:
    return check(Resources, read_yaml(file), str(file)) if file else Resources()
