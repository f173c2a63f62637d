"""Watches a command and the processes that it starts, through Linux's /proc."""

import os
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path
from signal import SIGKILL

from tests.executable import VITACGEN


@contextmanager
def started(*arguments, **options):
    """`vitacgen` in a process group of its own, as a shell starts it."""
    command = [VITACGEN, *map(str, arguments)]
    with subprocess.Popen(command, start_new_session=True, text=True, **options) as process:
        try:
            yield process
        finally:
            if living(process):
                os.killpg(process.pid, SIGKILL)


def living(process):
    """The command line of each process in its group, by id."""
    found = {}
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            state, _, group = (folder / "stat").read_text().rpartition(")")[2].split()[:3]
            if int(group) == process.pid and state != "Z":
                found[int(folder.name)] = (folder / "cmdline").read_text()
    return found


def resident_bytes(pid):
    try:
        return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    except OSError:
        return 0
