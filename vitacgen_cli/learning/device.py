"""Where the networks run, and in what precision."""

import ctypes
import sys
from functools import cache

import torch

from vitacgen_cli.core.errors import UserError

CPU = torch.device("cpu")


def choose_device(name: str) -> torch.device:
    if name == "cpu":
        return CPU
    if name == "cuda" and not torch.cuda.is_available():
        raise UserError("--device cuda was asked for, but PyTorch finds no CUDA device.")
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_room(device: torch.device, size: int) -> bool:
    """Whether to keep `size` bytes on a GPU. Half of what is free is left for the networks."""
    return device.type == "cuda" and 2 * size < torch.cuda.mem_get_info(device)[0]


def tune_for_training() -> None:
    """Defaults that cost small networks on a CPU a sixth of their time."""
    torch.distributions.Distribution.set_default_validate_args(False)  # the loop looks for NaNs
    torch.set_flush_denormal(True)
    if sys.platform == "linux":
        # glibc hands large blocks back to the kernel at once, so each update faults them in anew.
        trim_threshold, mmap_threshold, libc = -1, -3, ctypes.CDLL(None)
        libc.mallopt(trim_threshold, 1 << 30)
        libc.mallopt(mmap_threshold, 32 << 20)


@cache
def compute_type(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware computes in it. Elsewhere it is emulated, and slower."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        # The second is oneDNN's own word, which also heeds ONEDNN_MAX_CPU_ISA.
        native = (
            torch.cpu._is_avx512_bf16_supported() and torch.ops.mkldnn._is_mkldnn_bf16_supported()
        )
    return torch.bfloat16 if native else torch.float32


def mixed_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, compute_type(device) == torch.bfloat16)
