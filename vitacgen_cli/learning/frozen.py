"""Trained networks, made quicker to run."""

from typing import TypeVar

import torch
from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from vitacgen_cli.learning.device import compute_type

Network = TypeVar("Network", bound=nn.Module)


def frozen(network: Network, device: torch.device) -> Network:
    """Fold each batch norm into its convolution, and cast the kernels once rather than per call.

    This changes the network in place. It can no longer be trained, saved or counted.
    """
    network.to(device).eval().requires_grad_(False)
    for stack in [module for module in network.modules() if isinstance(module, nn.Sequential)]:
        for index in reversed(range(1, len(stack))):
            if isinstance(norm := stack[index], nn.BatchNorm2d):
                convolution = stack[index - 1]
                assert isinstance(convolution, nn.Conv2d | nn.ConvTranspose2d)
                stack[index - 1] = fuse_conv_bn_eval(convolution, norm, convolution.transposed)
                del stack[index]
    for module in network.modules():
        if isinstance(module, nn.Conv2d | nn.ConvTranspose2d):
            module.to(compute_type(device), memory_format=torch.channels_last)  # type: ignore[call-overload]
    return network
