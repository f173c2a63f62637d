"""Building blocks."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from vitacgen_cli.core.errors import UserError
from vitacgen_cli.learning.settings import Convolutions, Norm


def planes(images: Tensor) -> Tensor:
    """Bytes (B x H x W x ...) as centred floats (B x C x H x W), still channels-last in memory."""
    device = images.device.type
    dtype = torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else torch.float32
    return images.flatten(3).to(dtype).sub_(128).mul_(1 / 64).permute(0, 3, 1, 2)


def tokens(feature_map: Tensor) -> Tensor:
    """B x C x H x W as B x HW x C."""
    return feature_map.permute(0, 2, 3, 1).flatten(1, 2)


def normalise(channels: int, norm: Norm) -> nn.Module:
    kinds = {"batch": nn.BatchNorm2d, "instance": nn.InstanceNorm2d, "none": nn.Identity}
    return kinds[norm](channels)


class ConvStack(nn.Sequential):
    """Convolution, norm and ReLU, repeated. Each layer divides the image's side by its stride."""

    def __init__(self, channels: int, side: int, layers: Convolutions, norm: Norm) -> None:
        super().__init__()
        for width, kernel, stride in layers:
            if side % stride or kernel < stride or (stride == 1 and kernel % 2 == 0):
                raise UserError(
                    f"The layer {[width, kernel, stride]} does not fit a {side}-pixel map: the "
                    "stride must divide the side, and the kernel must be at least the stride, "
                    "and odd at stride 1."
                )
            padding = (kernel - stride + 1) // 2
            self.append(nn.Conv2d(channels, width, kernel, stride, padding, bias=norm == "none"))
            self.extend([normalise(width, norm), nn.ReLU(inplace=True)])
            channels, side = width, side // stride
        self.channels, self.side = channels, side


def mlp(size: int, widths: Sequence[int]) -> nn.Sequential:
    layers: list[nn.Module] = []
    for width in widths:
        layers += [nn.Linear(size, width), nn.ReLU()]
        size = width
    return nn.Sequential(*layers)


class CrossAttention(nn.Module):
    """Equations 3 to 5 of the paper: queries from `x`, keys and values from `y`."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        if width % heads:
            raise UserError(f"{heads} attention heads do not divide {width} channels.")
        self.heads = heads
        self.query, self.key, self.value, self.out = (nn.Linear(width, width) for _ in range(4))

    def forward(self, x: Tensor, y: Tensor) -> Tensor:
        """`x` is B x N x C. `y` is B x M x C, or 1 x M x C to serve the whole batch."""
        queries = x.flatten(0, 1)[None] if len(y) == 1 else x
        q, k, v = (
            part.unflatten(-1, (self.heads, -1)).transpose(1, 2)
            for part in (self.query(queries), self.key(y), self.value(y))
        )
        # Written out: on a CPU the fused kernel's backward pass is ten times as slow at this size.
        mixed = (q @ k.mT * q.shape[-1] ** -0.5).softmax(-1) @ v
        return self.out(mixed.transpose(1, 2).reshape(x.shape))


def embedding(count: int, width: int, deviation: float = 0.2) -> nn.Parameter:
    """Learned tokens, 1 x count x width."""
    return nn.Parameter(deviation * torch.randn(1, count, width))


def locating_loss(estimate: Tensor, truth: Tensor) -> Tensor:
    """Linear beyond an error of 0.5 mm, so that a few hopeless pictures do not dominate."""
    return functional.smooth_l1_loss(estimate, truth, beta=0.025)


def parameter_count(module: nn.Module) -> int:
    return sum(parameter.numel() for parameter in module.parameters())
