"""Collects a range of episodes into a dataset, and joins datasets made so."""

import time
from collections.abc import Mapping
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vitacgen_cli.commands.agents import Model
from vitacgen_cli.commands.jobs import Job, World, run_groups
from vitacgen_cli.commands.recipe import Recipe
from vitacgen_cli.core.files import sha256
from vitacgen_cli.core.processes import core_count
from vitacgen_cli.core.progress import console
from vitacgen_cli.core.room import PROCESS_BYTES, require_disk, require_memory
from vitacgen_cli.core.seeds import Purpose, episode_seed
from vitacgen_cli.core.trees import Tree
from vitacgen_cli.dataset.draft import Draft, drafted, published
from vitacgen_cli.dataset.reader import Dataset
from vitacgen_cli.dataset.recording import Recording
from vitacgen_cli.sim import ENV_ID

_TYPICAL_STEPS = 290


@dataclass(frozen=True)
class Collection:
    """Its methods go on from what is in `folder`, which is `unfinished(out, settings, ...)`."""

    recipe: Recipe  # anchored
    model: Model
    seed: int
    device: str
    workers: int | None

    @property
    def settings(self) -> Tree:
        """Everything on which the episodes depend."""
        card = self.model.card
        expert = f"the model with weights {card.weights[:12]}" if card else self.model.name
        given = {"--expert": expert, "--seed": self.seed}
        return given | self.recipe.tree | input_files(self.recipe)

    def collect(self, episodes: range, out: Path, folder: Path) -> None:
        """For a shard to equal its part of the whole, start it at a multiple of `MODEL_GROUP`."""
        if published(out, folder):
            return
        with self._drafted(out, folder) as draft:
            left = episodes[draft.episodes :]
            self._require_memory(len(left))
            self.require_space(len(left), out)
            if draft.episodes:
                console.print(f"Going on after {draft.episodes:,} of {len(episodes):,} episodes.")
            seeds = [episode_seed(Purpose.COLLECT, self.seed, index) for index in left]
            world, noise = World(self.recipe), self.recipe.collect.noise
            job = Job(world, self.model, self.device, seeds, Recording.of, noise)
            with closing(run_groups([job], self.workers, "Collecting")) as groups:
                for recordings in groups:
                    draft.add(recordings)

    def merge(self, shards: Mapping[range, Path], out: Path, folder: Path) -> None:
        """Join shards that follow each other from episode 0, deleting each once it is safe."""
        if published(out, folder):
            return
        with self._drafted(out, folder) as draft:
            for episodes, file in shards.items():
                if draft.episodes < episodes.stop:
                    shard = Dataset(file)
                    for index in range(draft.episodes - episodes.start, len(episodes)):
                        draft.add([shard.read(f"demo_{index}")])
                    shard.close()
                    draft.commit()
                file.unlink(missing_ok=True)

    def require_space(self, episodes: int, out: Path) -> None:
        shown = self.recipe.observation
        generated = self.model.card is not None and self.model.recipe.policy.touch == "generated"
        frame = 3 * shown.size**2 + (1 + generated) * shown.touch_size**2
        require_disk(f"Collecting {episodes:,} episodes", episodes * _TYPICAL_STEPS * frame, out)

    def _require_memory(self, episodes: int) -> None:
        workers = min(self.workers or core_count(), episodes)
        each = PROCESS_BYTES * (2 if self.model.card else 1)
        require_memory(f"Collecting with --workers {workers}", PROCESS_BYTES + workers * each)

    def _drafted(self, out: Path, folder: Path) -> AbstractContextManager[Draft]:
        return drafted(out, folder, self.recipe.tree, self.seed, ENV_ID)


def input_files(recipe: Recipe) -> Tree:
    """What shows that an anchored recipe's meshes, their textures or its path have changed."""
    files = [Path(name) for name in (*recipe.sim.objects, recipe.sim.path)]
    facts: Tree = {f"The hash of {file}": sha256(file)[:12] for file in files if file.is_absolute()}
    for mesh in filter(Path.is_absolute, files[:-1]):
        from vitacgen_cli.sim.objects.own import load_object

        # Not a hash: another processor may round a few of the baked texels differently.
        if (texture := load_object(mesh, recipe.mesh).body.texture) is not None:
            facts[f"The mean colour of {mesh}"] = texture.mean((0, 1)).round(1).tolist()
    return facts


def summary(out: Path, started: float) -> tuple[dict[str, Any], str]:
    """The result of `collect`, as a document and as a line."""
    with closing(Dataset(out)) as dataset:
        counts = {"episodes": len(dataset.names), "steps": dataset.steps}
        document = {"path": str(out), **counts, "success_rate": dataset.success_rate}
    document["seconds"] = time.monotonic() - started
    line = (
        "Wrote {path}: {episodes:,} episodes, {steps:,} steps, in {seconds:.0f} s. "
        "{success_rate:.0%} succeeded, exploration noise included."
    )
    return document, line.format_map(document)
