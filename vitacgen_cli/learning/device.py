"""Where the networks run, and in what precision."""

import ctypes
import sys

import torch

from vitacgen_cli.core.errors import UserError


def choose_device(name: str) -> torch.device:
    if name == "cpu":
        return torch.device("cpu")
    if name == "cuda" and not torch.cuda.is_available():
        raise UserError("--device cuda was asked for, but PyTorch finds no CUDA device.")
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def tune_for_training() -> None:
    """Defaults that cost small networks on a CPU a sixth of their time."""
    torch.distributions.Distribution.set_default_validate_args(False)  # the loop looks for NaNs
    torch.set_flush_denormal(True)
    if sys.platform == "linux":
        # glibc hands large blocks back to the kernel at once, so each update faults them in anew.
        trim_threshold, mmap_threshold, libc = -1, -3, ctypes.CDLL(None)
        libc.mallopt(trim_threshold, 1 << 30)
        libc.mallopt(mmap_threshold, 32 << 20)


def compute_type(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware computes in it. Elsewhere it is emulated, and slower."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def mixed_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, compute_type(device) == torch.bfloat16)
