"""VGG16 with its ImageNet weights, and the perceptual loss that is built on it."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from vitacgen_cli.core.errors import RunError
from vitacgen_cli.learning.device import mixed_precision

_REPOSITORY = "timm/vgg16.tv_in1k"
_THIRD_POOLING = 17
_MEAN, _STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def vgg16_features() -> nn.Sequential:
    """The convolutional layers, frozen. The first call downloads 527 MB from huggingface.co."""
    from huggingface_hub import hf_hub_download
    from safetensors import safe_open
    from torchvision.models.vgg import cfgs, make_layers

    try:
        file = hf_hub_download(_REPOSITORY, "model.safetensors")
    except OSError as error:
        raise RunError(f"Cannot download VGG16's weights ({_REPOSITORY}): {error}") from None
    features = make_layers(cfgs["D"])
    with safe_open(file, "pt") as weights:
        keys = features.state_dict()
        features.load_state_dict({key: weights.get_tensor(f"features.{key}") for key in keys})
    return features.requires_grad_(False).eval()


class PerceptualLoss(nn.Module):
    """Equation 8 of the paper: the mean squared error between features of two depth images."""

    def __init__(self, features: nn.Sequential) -> None:
        super().__init__()
        self.features = features[:_THIRD_POOLING].to(memory_format=torch.channels_last)
        self.mean = nn.Buffer(torch.tensor(_MEAN).view(3, 1, 1))
        self.std = nn.Buffer(torch.tensor(_STD).view(3, 1, 1))

    def forward(self, generated: Tensor, true: Tensor) -> Tensor:
        with mixed_precision(true.device):
            first, second = (self.features((x - self.mean) / self.std) for x in (generated, true))
        return functional.mse_loss(first.float(), second.float())
