"""The newest drills from the simulator (see sim/drills.py), mixed for training."""

from collections.abc import Callable, Mapping

import numpy as np
import torch

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.core.remote import Remote, Start
from vitacgen_cli.core.seeds import Purpose, episode_seed
from vitacgen_cli.learning.journal import Journal
from vitacgen_cli.learning.rows import Rows
from vitacgen_cli.learning.settings import DrillSettings
from vitacgen_cli.observation.context import CONTEXT_SIZE, VIEW, blurred

Prepare = Callable[[Mapping[str, Array], Array], Rows]

CAPACITY = 8192


class DrillPool:
    """Workers take turns to make each update's fresh drills while the learner is busy.

    The drills depend on the seed and the update's number, and not on the number of workers.
    `prepare(drills, context)` gives the network's inputs, which are kept beside `located`.
    """

    def __init__(
        self,
        source: Start,
        settings: DrillSettings,
        prepare: Prepare,
        workers: int,
        seed: int,
        device: torch.device,
    ) -> None:
        self.rows = Journal(CAPACITY, device)
        self._prepare, self._settings, self._seed = prepare, settings, seed
        self._remotes = [Remote(source) for _ in range(workers)]
        self._started = False

    def draw(self, update: int, rng: np.random.Generator) -> Rows:
        """Call it for each update in turn, starting from any."""
        workers = len(self._remotes)
        if not self._started:
            for number in range(update, update + workers):
                self._remotes[number % workers].receive()
                self._order(number)
            self._started = True
        fresh = self._remotes[update % workers].receive()
        self._order(update + workers)
        count = len(fresh["view"])
        self._keep(fresh, (update * count + np.arange(count)) % CAPACITY)
        index = rng.integers(min((update + 1) * count, CAPACITY), size=self._settings.batch)
        rows = {key: rows[index] for key, rows in self.rows.arrays.items()}
        return rows | {"context": blurred(rows["context"], rng)}

    def close(self) -> None:
        for remote in self._remotes:
            remote.close()

    def _order(self, update: int) -> None:
        order = (
            episode_seed(Purpose.TRAIN, self._seed, update),
            self._settings.scenes,
            self._settings.poses,
        )
        self._remotes[update % len(self._remotes)].send(order)

    def _keep(self, fresh: Rows, slots: Array) -> None:
        context = np.zeros((len(slots), CONTEXT_SIZE), np.float32)
        context[:, VIEW] = fresh["view"]
        self.rows.write(slots, self._prepare(fresh, context) | {"located": fresh["located"]})
