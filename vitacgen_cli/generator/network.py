"""VT-Gen (section IV-B of the paper)."""

from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.generator.settings import GeneratorNetwork
from vitacgen_cli.learning import layers
from vitacgen_cli.learning.device import mixed_precision
from vitacgen_cli.learning.settings import Norm
from vitacgen_cli.observation.context import VIEW
from vitacgen_cli.observation.located import LOCATED
from vitacgen_cli.observation.settings import ObservationSettings


class ResidualBlock(nn.Module):
    def __init__(self, channels: int, side: int, norm: Norm) -> None:
        super().__init__()
        self.body = layers.ConvStack(channels, side, ((channels, 3, 1),) * 2, norm)
        del self.body[-1]

    def forward(self, x: Tensor) -> Tensor:
        return x + self.body(x)


class VTGen(nn.Module):
    """Coarse encoder, attention to an embedding, refine encoder, residual blocks and decoder."""

    def __init__(self, settings: GeneratorNetwork, observation: ObservationSettings) -> None:
        super().__init__()
        self._skip, self._touch_size = settings.attention_skip, observation.touch_size
        norm = settings.norm
        self.coarse = layers.ConvStack(
            observation.channels * observation.frames, observation.size, settings.coarse, norm
        )
        channels, side = self.coarse.channels, self.coarse.side
        # With no skip the image passes only through the attention's weights, and with a small
        # embedding those start so even that almost none of it does.
        self.embedding = layers.embedding(side * side, channels, 0.2 if self._skip else 1.0)
        self.attention = layers.CrossAttention(channels, settings.heads)
        self.view = (
            layers.mlp(VIEW.stop, [32]).append(nn.Linear(32, channels))
            if settings.locates
            else None
        )
        self.refine = layers.ConvStack(channels, side, settings.refine, norm)
        channels, side = self.refine.channels, self.refine.side
        self.blocks = nn.Sequential(
            *(ResidualBlock(channels, side, norm) for _ in range(settings.residual_blocks))
        )
        self.locate = nn.Linear(side * side * channels, LOCATED) if settings.locates else None
        self.decoder = nn.Sequential()
        for width in settings.decoder:
            self.decoder.append(nn.ConvTranspose2d(channels, width, 4, 2, 1, bias=norm == "none"))
            self.decoder.extend([layers.normalise(width, norm), nn.ReLU(inplace=True)])
            channels = width
        output = nn.Conv2d(channels, 1, settings.output_kernel, padding="same")
        # Most of the pad is free. Started at grey, every weight turns negative to darken it, and
        # the image can then never be brighter than that grey.
        nn.init.constant_(cast(Tensor, output.bias), -2.5)
        self.decoder.append(output)
        self.to(memory_format=torch.channels_last)

    def forward(self, rgb: Tensor, context: Tensor) -> tuple[Tensor, Tensor | None]:
        """Frames (B x H x W x N x C bytes) to contact depth in [0, 1] (B x 1 x h x w).

        The estimate of the pose is for training alone: it is a cleaner lesson than touch, whose
        depth depends on a mass and a friction that cannot be seen.
        """
        with mixed_precision(rgb.device):
            coarse = layers.tokens(self.coarse(layers.planes(rgb)))
            if self.view:
                coarse = coarse + self.view(context[:, None, VIEW])
            mixed = self.attention(coarse, self.embedding)
            if self._skip:
                mixed = mixed + coarse
            feature_map = mixed.unflatten(1, (self.coarse.side, -1)).permute(0, 3, 1, 2)
            features = self.blocks(self.refine(feature_map))
            estimate = (
                self.locate(layers.tokens(features).flatten(1)).float() if self.locate else None
            )
            logits = self.decoder(features).float()
        if logits.shape[-1] != self._touch_size:
            logits = functional.interpolate(logits.contiguous(), self._touch_size, mode="bilinear")
        return logits.sigmoid(), estimate

    @torch.no_grad()
    def feel(self, rgb: Array | Tensor, context: Array | Tensor) -> Tensor:
        """Touch images as a sensor gives them, B x h x w x 1 bytes, left on the device."""
        depth, _ = self(*(torch.as_tensor(x, device=self.embedding.device) for x in (rgb, context)))
        return depth.mul(255).round().byte().permute(0, 2, 3, 1)

    @torch.inference_mode()
    def generate(self, rgb: Array, context: Array) -> Array:
        return self.feel(rgb, context).cpu().numpy()
