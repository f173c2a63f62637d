"""`python -m vitacgen_cli.tuning` makes teacher/weights.safetensors anew."""

import numpy as np
import torch
from safetensors.torch import save

from vitacgen_cli.learning.device import tune_for_training
from vitacgen_cli.teacher.network import WEIGHTS
from vitacgen_cli.tuning.starts import draw_starts
from vitacgen_cli.tuning.training import train_teacher

if __name__ == "__main__":
    torch.set_num_threads(1)
    torch.manual_seed(0)
    tune_for_training()
    network = train_teacher(draw_starts(12_000), 3000, 384, np.random.default_rng(0))
    WEIGHTS.write_bytes(save(network.state_dict()))
