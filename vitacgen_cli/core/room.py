"""What a run will need of the machine, said before it starts."""

import os
import shutil
from pathlib import Path

from vitacgen_cli.core.errors import UserError
from vitacgen_cli.core.progress import console

PROCESS_BYTES = 0.4e9  # of a simulation worker; a process with torch takes about twice as much


def require_memory(work: str, needed: float) -> None:
    installed = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    if needed > installed:
        raise UserError(
            f"{work} needs about {_gb(needed)} of memory, and this machine has {_gb(installed)}."
        )


def require_disk(work: str, disk: float, out: Path) -> None:
    free = shutil.disk_usage(next(p for p in out.absolute().parents if p.exists())).free
    if disk > free:
        raise UserError(
            f"{work} needs about {_gb(disk)}, and the disk for {out} has {_gb(free)} free."
        )


def require_room(work: str, memory: float, disk: float, out: Path) -> None:
    """Refuse a run that cannot fit, or else say what it needs, in bytes."""
    require_memory(work, memory)
    require_disk(work, disk, out)
    console.print(f"{work} needs about {_gb(memory)} of memory and {_gb(disk)} of disk.")


def _gb(size: float) -> str:
    return f"{size / 1e9:,.1f} GB"
