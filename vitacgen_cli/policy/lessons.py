"""The step that follows reinforcement learning: the contrastive loss, and locating the object."""

import numpy as np

from vitacgen_cli.learning.checkpoint import Parts
from vitacgen_cli.learning.drill_pool import DrillPool
from vitacgen_cli.learning.layers import locating_loss
from vitacgen_cli.learning.log import TrainingLog
from vitacgen_cli.learning.optimiser import Optimiser
from vitacgen_cli.learning.rows import Rows, joined, tensors
from vitacgen_cli.observation.context import blurred
from vitacgen_cli.observation.located import LOCATED
from vitacgen_cli.policy.contrastive import Contrast
from vitacgen_cli.policy.experience import Experience
from vitacgen_cli.policy.pilot import Pilot
from vitacgen_cli.policy.settings import PolicySettings


class Lessons:
    def __init__(
        self,
        pilot: Pilot,
        experience: Experience,
        drills: DrillPool | None,
        settings: PolicySettings,
        log: TrainingLog,
    ) -> None:
        self._perception, self._device = pilot.perception, pilot.device
        self._experience, self._drills = experience, drills
        self._settings, self._log = settings, log
        self._contrast, weights = None, list(self._perception.parameters())
        if not settings.is_baseline and settings.contrastive.kind != "none":
            self._contrast = Contrast(self._perception.encoders, settings.contrastive)
            self._contrast.to(self._device).train()
            weights += self._contrast.heads.parameters()
        self._optimiser = Optimiser(weights, settings.optimiser)

    @property
    def parts(self) -> Parts:
        drills = self._drills.rows if self._drills else None
        parts = {"lessons": self._optimiser, "contrast": self._contrast, "drills": drills}
        return {name: part for name, part in parts.items() if part is not None}

    def update(self, number: int, rng: np.random.Generator) -> None:
        settings, count = self._settings, self._settings.batch_size
        batch = tensors(self._draw(number, rng), self._device)
        percept = self._perception.train()(batch)
        self._perception.eval()
        losses = {"locate_loss": locating_loss(percept.estimate, batch["located"])}
        total = settings.guidance.locate_weight * losses["locate_loss"]
        if self._contrast:
            pushes = ({k: v[:count] for k, v in rows.items()} for rows in (percept.tokens, batch))
            losses["contrastive_loss"] = self._contrast(*pushes)
            total = total + settings.contrastive.weight * losses["contrastive_loss"]
        total.backward()
        self._optimiser.step(min(number * settings.envs / settings.steps, 1))
        if self._contrast:
            self._contrast.follow()
        self._log.record({name: loss.detach() for name, loss in losses.items()})

    def _draw(self, number: int, rng: np.random.Generator) -> Rows:
        """Frames of pushes, and then drills."""
        keys = [*self._perception.encoders, "context", "privileged"]
        rows = self._experience.frames(self._settings.batch_size, keys, rng)
        rows |= {
            "located": rows["privileged"][:, :LOCATED],
            "context": blurred(rows["context"], rng),
        }
        drills = self._drills.draw(number, rng) if self._drills else {}
        return rows | {key: joined([rows[key], more]) for key, more in drills.items()}
