"""Optimisers and their schedule."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

from vitacgen_cli.learning.settings import OptimiserSettings

_WARM_UP = 0.02  # of the run
_MIN_SIDE = 32  # smaller matrices are output heads, which Adam trains better
_MOMENTUM = 0.95
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


def rate_at(settings: OptimiserSettings, done: float) -> float:
    """The learning rate when a share `done` of the run has passed."""
    if not settings.anneal:
        return settings.rate
    return settings.rate * min((done + 1e-3) / _WARM_UP, max(1 - done, 0.01))


class Optimiser:
    """Adam, or Muon (Jordan et al., 2024) for weight matrices with Adam for the rest.

    torch.optim.Muon takes neither convolution kernels nor processors without bfloat16.
    """

    def __init__(self, parameters: Iterable[nn.Parameter], settings: OptimiserSettings) -> None:
        self._settings = settings
        self._momenta: dict[Tensor, Tensor] = {}
        self._parameters = list(parameters)
        for weight in self._parameters:
            if settings.kind == "muon" and min(len(weight), weight[0].numel()) >= _MIN_SIDE:
                self._momenta[weight] = torch.zeros_like(weight)
        others = [weight for weight in self._parameters if weight not in self._momenta]
        groups = [
            {"params": [w for w in others if w.ndim > 1], "weight_decay": settings.weight_decay},
            {"params": [w for w in others if w.ndim <= 1], "weight_decay": 0.0},
        ]
        self._adam = torch.optim.AdamW(groups, fused=True)

    def state_dict(self) -> dict[str, Any]:
        return {"adam": self._adam.state_dict(), "momenta": list(self._momenta.values())}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._adam.load_state_dict(state["adam"])
        for momentum, saved in zip(self._momenta.values(), state["momenta"], strict=True):
            momentum.copy_(saved)

    @torch.no_grad()
    def step(self, done: float) -> None:
        """Apply the gradients and clear them."""
        rate = rate_at(self._settings, done)
        for group in self._adam.param_groups:
            group["lr"] = rate
        self._adam.step()
        for weight, momentum in self._momenta.items():
            if weight.grad is None:
                continue
            momentum.lerp_(weight.grad, 1 - _MOMENTUM)
            update = _orthogonal(_matrix(weight.grad.lerp_(momentum, _MOMENTUM)))
            # This scale gives the update the size of Adam's, so that one rate serves both.
            scale = 0.2 * max(update.shape) ** 0.5
            weight.mul_(1 - rate * self._settings.weight_decay)
            _matrix(weight).sub_(update, alpha=rate * scale)
        for weight in self._parameters:
            weight.grad = None


def _matrix(weight: Tensor) -> Tensor:
    """A view with one row for each output. Kernels are channels-last."""
    return (weight.permute(0, 2, 3, 1) if weight.ndim == 4 else weight).view(len(weight), -1)


def _orthogonal(matrix: Tensor) -> Tensor:
    """Push every singular value toward one.

    Each step multiplies by a polynomial of the small Gram matrix. So those are gathered in `turn`,
    and a wide matrix is multiplied only once. bfloat16 is too coarse for that.
    """
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    x = matrix / (matrix.norm() + 1e-12)
    gram = x @ x.T
    turn = step = _polynomial(gram)
    for _ in range(4):
        gram = step @ gram @ step
        step = _polynomial(gram)
        turn = step @ turn
    return turn @ x


def _polynomial(gram: Tensor) -> Tensor:
    a, b, c = _NEWTON_SCHULZ
    step = torch.addmm(gram, gram, gram, beta=b, alpha=c)
    step.diagonal().add_(a)
    return step
