"""VT-Con's encoders and fusion (section IV-C of the paper)."""

from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor, nn

from vitacgen_cli.core.errors import UserError
from vitacgen_cli.learning import layers
from vitacgen_cli.learning.device import mixed_precision
from vitacgen_cli.observation.context import VIEW
from vitacgen_cli.observation.located import LOCATED
from vitacgen_cli.policy.senses import Senses
from vitacgen_cli.policy.settings import PolicyNetwork


class Percept(NamedTuple):
    features: Tensor  # for the actor; there may be none
    estimate: Tensor  # of what `located` gives
    tokens: dict[str, Tensor]  # each sense's feature map, B x places x channels


class Encoder(nn.Module):
    def __init__(
        self, sense: str, shape: tuple[int, int, int, int], settings: PolicyNetwork
    ) -> None:
        super().__init__()
        side, _, frames, channels = shape
        self.stack = layers.ConvStack(
            frames * channels, side, getattr(settings, sense), settings.norm
        )
        self.places, self.channels = self.stack.side**2, self.stack.channels
        self.size = self.places * self.channels

    def forward(self, images: Tensor) -> Tensor:
        return layers.tokens(self.stack(layers.planes(images)))


class AttentionFusion(nn.Module):
    """Equation 7: each place in the image attends to the places on the pad."""

    def __init__(self, encoders: Mapping[str, Encoder], settings: PolicyNetwork) -> None:
        super().__init__()
        rgb, touch = encoders["rgb"], encoders["touch"]
        if rgb.channels != touch.channels:
            raise UserError("Attention needs policy.network.rgb and .touch to end equally wide.")
        self.rgb_places = layers.embedding(rgb.places, rgb.channels)
        self.touch_places = layers.embedding(touch.places, touch.channels)
        self.attention = layers.CrossAttention(rgb.channels, settings.heads)
        self.project = nn.Linear(rgb.size, settings.hidden)
        self.size, self._skip = settings.hidden, settings.attention_skip

    def forward(self, tokens: Mapping[str, Tensor]) -> Tensor:
        felt = self.attention(tokens["rgb"] + self.rgb_places, tokens["touch"] + self.touch_places)
        # Without the sum, vision reaches the policy only through the attention's weights.
        return self.project((tokens["rgb"] + felt if self._skip else felt).flatten(1))


class PlainFusion(nn.Module):
    def __init__(self, encoders: Mapping[str, Encoder], settings: PolicyNetwork, add: bool) -> None:
        super().__init__()
        self.project = nn.ModuleDict(
            {key: nn.Linear(encoder.size, settings.hidden) for key, encoder in encoders.items()}
        )
        self._add = add
        self.size = settings.hidden * (1 if add else len(encoders))

    def forward(self, tokens: Mapping[str, Tensor]) -> Tensor:
        parts = [project(tokens[key].flatten(1)) for key, project in self.project.items()]
        return torch.stack(parts).sum(0) if self._add else torch.cat(parts, 1)


class Perception(nn.Module):
    """Images and context to features, and to an estimate of where the object is."""

    def __init__(self, senses: Senses) -> None:
        super().__init__()
        policy, settings = senses.policy, senses.policy.network
        encoders = {
            key: Encoder(key, shape, settings) for key, shape in senses.image_shapes.items()
        }
        self.encoders = nn.ModuleDict(encoders)
        fusion = "concat" if policy.is_baseline else policy.fusion
        self.fusion = (
            AttentionFusion(encoders, settings)
            if fusion == "attention"
            else PlainFusion(encoders, settings, add=fusion == "add")
        )
        self.norm = nn.LayerNorm(self.fusion.size)
        self.view = layers.mlp(VIEW.stop, [32])
        self.joint = layers.mlp(self.fusion.size + 32, [settings.hidden])
        self.locate = nn.Linear(settings.hidden, LOCATED)
        self.features = nn.Linear(settings.hidden, settings.features) if settings.features else None
        self._teaches_encoders = settings.memory
        self.to(memory_format=torch.channels_last)

    def forward(self, observation: Mapping[str, Tensor]) -> Percept:
        context = observation["context"]
        with mixed_precision(context.device):
            tokens = {key: encoder(observation[key]) for key, encoder in self.encoders.items()}
            fused = self.fusion(tokens)
        # The motion and the path are kept from this stage, so that it has to look at the object.
        seen = torch.cat([self.norm(fused.float()).relu(), self.view(context[:, VIEW])], 1)
        joint = self.joint(seen)
        estimate = self.locate(joint if self._teaches_encoders else joint.detach())
        return Percept(self.features(joint) if self.features else joint[:, :0], estimate, tokens)
