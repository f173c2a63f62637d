"""A command with a folder of its own, which says whether the command has succeeded."""

import json
import shlex
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from vitacgen_cli.batch.resources import Resources
from vitacgen_cli.batch.supervisor import ATTEMPTS, LOG, RESULT
from vitacgen_cli.core.files import staged


@dataclass(frozen=True, eq=False)
class Task:
    label: str
    folder: Path  # in which the command runs
    command: tuple[str, ...]  # it must go on from whatever an interrupted attempt left
    cores: int = 1
    resources: Resources = field(default_factory=Resources)
    needs: tuple["Task", ...] = ()
    files: Mapping[str, str] = field(default_factory=dict)  # texts to write in the folder first
    copies: Mapping[str, Path] = field(default_factory=dict)  # and folders to copy into it

    @property
    def done(self) -> bool:
        return (self.folder / RESULT).exists()

    @property
    def log(self) -> Path:
        return self.folder / LOG

    def prepare(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        for name, text in self.files.items():
            with staged(self.folder / name) as draft:
                draft.write_text(text, encoding="utf-8")
        for name, source in self.copies.items():
            with staged(self.folder / name) as draft:
                shutil.copytree(source, draft)
        with self.log.open("a", encoding="utf-8") as log:
            print(f"# {self.label}\n$ {shlex.join(self.command)}", file=log)

    def result(self) -> Any:
        """The JSON document that the command printed."""
        return json.loads((self.folder / RESULT).read_bytes())

    def seconds(self) -> tuple[float, float]:
        """On the clock and of the processor, over all attempts."""
        attempts = [
            json.loads(file.read_bytes()) for file in self.folder.glob(f"{ATTEMPTS}/*.json")
        ]
        return sum(a["seconds"] for a in attempts), sum(a["cpu_seconds"] for a in attempts)

    def last_words(self) -> str:
        lines = self.log.read_text(encoding="utf-8", errors="replace").strip().splitlines()
        return "" if lines[-1].startswith("$ ") else lines[-1]
