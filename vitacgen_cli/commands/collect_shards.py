"""`collect --slurm`: each job of an array collects a range of episodes, and those are joined."""

import json
import math
from dataclasses import dataclass
from pathlib import Path

from vitacgen_cli.batch.resources import Resources
from vitacgen_cli.batch.schedule import raise_for, run_tasks
from vitacgen_cli.batch.slurm import SlurmRunner
from vitacgen_cli.batch.supervisor import python_module
from vitacgen_cli.batch.task import Task
from vitacgen_cli.commands.agents import find_model
from vitacgen_cli.commands.collecting import Collection
from vitacgen_cli.commands.jobs import MODEL_GROUP
from vitacgen_cli.commands.main import run_reporting_errors
from vitacgen_cli.commands.recipe import Recipe
from vitacgen_cli.core.trees import require_same
from vitacgen_cli.core.unfinished import unfinished, unfinished_folder

_ORDER, _SHARD = "order.json", "shard.h5"
_EPISODES_PER_JOB = 250  # a few minutes, so that a job's start is a small part of it


@dataclass(frozen=True)
class Sharding:
    collection: Collection
    resources: Resources
    jobs: int | None

    def collect(self, out: Path, resume: bool, overwrite: bool) -> None:
        folder, episodes = unfinished_folder(out), range(self.collection.recipe.collect.episodes)
        share = len(episodes) / self.jobs if self.jobs else _EPISODES_PER_JOB
        size = MODEL_GROUP * math.ceil(share / MODEL_GROUP)
        parts = [episodes[start : start + size] for start in episodes[::size]]
        tasks = {part: self._task(part, folder) for part in parts}
        runner = SlurmRunner(self.jobs, folder / "slurm")
        runner.check(tasks.values())
        settings = self.collection.settings | {"The number of episodes in a Slurm job": size}
        with unfinished(out, settings, resume, overwrite):
            left = sum(len(part) for part, task in tasks.items() if not task.done)
            self.collection.require_space(left + len(parts[0]), out)  # joining copies a shard
            raise_for(run_tasks(list(tasks.values()), runner))
            self.collection.merge({p: t.folder / _SHARD for p, t in tasks.items()}, out, folder)

    def _task(self, part: range, folder: Path) -> Task:
        collection, model = self.collection, self.collection.model
        order = {
            "recipe": collection.recipe.tree,
            "expert": str(model.folder.absolute()) if model.folder else model.name,
            "seed": collection.seed,
            "device": collection.device,
            "episodes": [part.start, part.stop],
            "settings": collection.settings,
        }
        return Task(
            f"Episodes {part.start:,} to {part.stop - 1:,}",
            folder / f"shard-{part.start}",
            python_module(__name__),
            collection.workers or 1,
            self.resources,
            files={_ORDER: json.dumps(order)},
        )


def _collect_shard() -> None:
    """What a job runs, in its task's folder."""
    order, out = json.loads(Path(_ORDER).read_bytes()), Path(_SHARD)
    recipe, model = Recipe.model_validate(order["recipe"]), find_model(order["expert"])
    collection = Collection(recipe, model, order["seed"], order["device"], None)
    # A mesh or the expert may have changed while the job was waiting.
    require_same(collection.settings, order["settings"], ("this job", "the run that submitted it"))
    with unfinished(out, collection.settings, resume=True, overwrite=True) as folder:
        collection.collect(range(*order["episodes"]), out, folder)


if __name__ == "__main__":
    run_reporting_errors(_collect_shard)
