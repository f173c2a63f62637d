"""Trains VT-Gen, and keeps the weights that do best on the validation episodes."""

import copy
import math
from collections.abc import Mapping
from functools import lru_cache, partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.core.seeds import stream
from vitacgen_cli.dataset.windows import Batch, Windows
from vitacgen_cli.generator.network import VTGen
from vitacgen_cli.generator.quality import psnr
from vitacgen_cli.generator.resident import quickest
from vitacgen_cli.generator.settings import GeneratorSettings
from vitacgen_cli.generator.vgg import PerceptualLoss, vgg16_features
from vitacgen_cli.learning.checkpoint import Fields, Parts
from vitacgen_cli.learning.drill_pool import DrillPool
from vitacgen_cli.learning.layers import locating_loss
from vitacgen_cli.learning.log import TrainingLog
from vitacgen_cli.learning.loop import TrainingLoop
from vitacgen_cli.learning.optimiser import Optimiser
from vitacgen_cli.learning.rows import Rows, joined, tensors
from vitacgen_cli.observation.history import camera_input, held_still
from vitacgen_cli.observation.settings import ObservationSettings

_VALIDATIONS = 12
_VALIDATION_BATCH = 64


class GeneratorTraining:
    def __init__(
        self,
        network: VTGen,
        train: Windows,
        valid: Windows,
        drills: DrillPool | None,
        settings: GeneratorSettings,
        seed: int,
    ) -> None:
        self._network, self._drills = network, drills
        self._settings, self._seed = settings, seed
        updates = math.ceil(settings.epochs * len(train) / settings.batch_size)
        self._updates = min(updates, settings.max_updates or updates)
        device = network.embedding.device
        self._train = quickest(train, self._updates * settings.batch_size, device)
        self._optimiser = Optimiser(network.parameters(), settings.optimiser)
        self._perceptual = None
        if settings.perceptual_weight:
            self._perceptual = PerceptualLoss(vgg16_features()).to(device)
        self._held_out = list(valid.spread(settings.validation_frames, _VALIDATION_BATCH))
        mean_image = train.mean_touch()
        self._floor = _psnr([batch.touch / 255 - mean_image for batch in self._held_out])
        self._best, self._best_weights = -math.inf, network.state_dict()

    def run(self, loop: TrainingLoop) -> dict[str, float]:
        """Train in place. Returns the validation PSNR of the kept weights and of the mean image."""
        parts: Parts = {
            "optimiser": self._optimiser,
            "best": Fields(self, "_best", "_best_weights"),
        }
        if self._drills:
            parts = {**parts, "drills": self._drills.rows}
        update = partial(self._update, loop.log)
        loop.run("Training the generator", self._updates, update, self._network, parts)
        self._network.load_state_dict(self._best_weights)
        return {"valid_psnr": self._best, "mean_image_psnr": self._floor}

    def _update(self, log: TrainingLog, update: int, rng: np.random.Generator) -> None:
        settings, count = self._settings, len(self._train)
        epoch, place = divmod(update, max(count // settings.batch_size, 1))
        batch = self._train.batch(_shuffled(count, settings.batch_size, self._seed, epoch)[place])
        drills = self._drills.draw(update, rng) if self._drills else None
        losses = _losses(self._network.train(), batch, drills, self._perceptual)
        terms = [getattr(settings, f"{name}_weight") * loss for name, loss in losses.items()]
        torch.stack(terms).sum().backward()
        self._optimiser.step(update / self._updates)
        log.record({f"{name}_loss": loss.detach() for name, loss in losses.items()})
        done = update + 1
        if done == self._updates or done % math.ceil(self._updates / _VALIDATIONS) == 0:
            score = _validate(self._network, self._held_out)
            log.record({"valid_psnr": score, "mean_image_psnr": self._floor})
            log.write(done)
            if score > self._best:
                self._best, self._best_weights = score, copy.deepcopy(self._network.state_dict())


@lru_cache(maxsize=1)
def _shuffled(count: int, size: int, seed: int, epoch: int) -> Array:
    """One epoch's batches of indices."""
    order = stream(seed, f"epoch {epoch}").permutation(max(count, size)) % count
    return order[: len(order) // size * size].reshape(-1, size)


def _losses(
    network: VTGen, batch: Batch, drills: Rows | None, perceptual: PerceptualLoss | None
) -> dict[str, Tensor]:
    device = network.embedding.device
    rows = {k: joined([own, drills[k]]) if drills else own for k, own in batch._asdict().items()}
    rgb, context, touch = tensors(rows, device).values()
    generated, estimate = network(rgb, context)
    touch = touch[:, None, :, :, 0] / 255
    losses = {"pixel": functional.mse_loss(generated, touch)}
    if perceptual:
        losses["perceptual"] = perceptual(generated, touch)
    if drills and estimate is not None:
        truth = torch.from_numpy(drills["located"]).to(device)
        losses["locate"] = locating_loss(estimate[len(batch.rgb) :], truth)
    return losses


def prepare_drills(
    settings: ObservationSettings, drills: Mapping[str, Array], context: Array
) -> Rows:
    rgb = camera_input(held_still(drills["rgb"], settings), settings)
    return {"rgb": rgb, "context": context, "touch": drills["touch"]}


def _validate(network: VTGen, batches: list[Batch]) -> float:
    network.eval()
    return _psnr([network.generate(b.rgb, b.context) / 255 - b.touch / 255 for b in batches])


def _psnr(errors: list[Array]) -> float:
    return psnr(np.square(np.concatenate(errors)).mean())
