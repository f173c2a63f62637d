import math

import pytest
import torch
from torch import nn

from vitacgen_cli.learning.layers import CrossAttention
from vitacgen_cli.learning.optimiser import Optimiser
from vitacgen_cli.learning.settings import OptimiserSettings


@pytest.mark.parametrize("sources", [1, 3])
def test_attention_follows_equations_3_to_5(sources):
    torch.manual_seed(0)
    layer, x, y = CrossAttention(8, 2), torch.randn(3, 5, 8), torch.randn(sources, 4, 8)
    q, k, v = layer.query(x), layer.key(y), layer.value(y)
    heads = [
        torch.softmax(q[..., h] @ k[..., h].mT / math.sqrt(4), -1) @ v[..., h]
        for h in (slice(0, 4), slice(4, 8))
    ]
    torch.testing.assert_close(layer(x, y), layer.out(torch.cat(heads, -1)))


def test_muon_matches_torchs_on_a_matrix():
    torch.manual_seed(0)
    start = torch.randn(40, 64)
    ours, theirs = nn.Parameter(start.clone()), nn.Parameter(start.clone())
    optimiser = Optimiser([ours], OptimiserSettings(rate=0.01, weight_decay=0.1, anneal=False))
    reference = torch.optim.Muon([theirs], 0.01, 0.1, adjust_lr_fn="match_rms_adamw")
    for gradient in torch.randn(3, 40, 64):
        ours.grad, theirs.grad = gradient.clone(), gradient.clone()
        optimiser.step(0.5)
        reference.step()
    assert (ours - theirs).norm() < 0.05 * (theirs - start).norm()
