"""Scores touch images as the paper's Table I does: PSNR, SSIM and LPIPS at 128 x 128."""

import math
import timeit
import warnings
from functools import partial

import cv2
import numpy as np
import torch
from skimage.metrics import structural_similarity
from torch import nn

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.core.errors import RunError
from vitacgen_cli.generator.network import VTGen
from vitacgen_cli.generator.vgg import vgg16_features

SIDE = 128


def lpips_network(name: str) -> nn.Module:
    """The lpips package's metric, on ImageNet weights that are downloaded on first use."""
    import lpips

    try:
        with warnings.catch_warnings(action="ignore"):  # it calls torchvision in an outdated way
            metric = lpips.LPIPS(net=name, pnet_rand=name == "vgg", verbose=False)
    except OSError as error:
        raise RunError(f"Cannot download the weights for --lpips {name}: {error}") from None
    if name == "vgg":
        # The perceptual loss's copy of VGG16 serves here too, which saves a second download.
        weights = vgg16_features().state_dict()
        metric.net.load_state_dict(
            {k: weights[k.partition(".")[2]] for k in metric.net.state_dict()}
        )
    return metric


class Quality:
    """Accumulates over batches of images in [0, 1], each B x h x w x 1."""

    def __init__(self) -> None:
        self._errors: list[float] = []
        self._similarities: list[float] = []

    def add(self, generated: Array, true: Array) -> None:
        first, second = _resized(generated), _resized(true)
        self._errors += np.square(first - second).mean((1, 2)).tolist()
        self._similarities += [
            # The settings of Wang et al. (2004).
            structural_similarity(
                a, b, data_range=1, gaussian_weights=True, use_sample_covariance=False
            )
            for a, b in zip(first, second, strict=True)
        ]

    def figures(self) -> dict[str, float]:
        return {
            "psnr": psnr(float(np.mean(self._errors))),
            "ssim": float(np.mean(self._similarities)),
        }


@torch.inference_mode()
def lpips_distances(metric: nn.Module, generated: Array, true: Array) -> list[float]:
    """One for each true image. A single generated image is compared with them all."""
    colour = (
        torch.from_numpy(_resized(images)[:, None]).expand(-1, 3, -1, -1)
        for images in (generated, true)
    )
    return metric(*colour, normalize=True).flatten().tolist()


def _resized(images: Array) -> Array:
    return np.stack([cv2.resize(image.astype(np.float32), (SIDE, SIDE)) for image in images])


def frames_per_second(network: VTGen, rgb: Array, context: Array) -> float:
    """At a batch of one, from bytes in memory to bytes in memory, as on the arm."""
    run = partial(network.generate, rgb[:1], context[:1])
    run()
    count, seconds = timeit.Timer(run).autorange()
    return count / seconds


def psnr(mean_squared_error: float) -> float:
    """Of images in [0, 1]. It stops at 120 dB, since JSON has no infinity."""
    return -10 * math.log10(max(mean_squared_error, 1e-12))
