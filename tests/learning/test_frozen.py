import numpy as np
import pytest
import torch
from torch import nn

from vitacgen_cli.commands.agents import PRETRAINED, recipe_of
from vitacgen_cli.generator.network import VTGen
from vitacgen_cli.learning import device, frozen
from vitacgen_cli.learning.card import read_card
from vitacgen_cli.learning.weights import load_weights
from vitacgen_cli.observation.context import CONTEXT_SIZE
from vitacgen_cli.observation.history import camera_input, held_still
from vitacgen_cli.sim.drills import Drills


@pytest.mark.parametrize(("dtype", "levels"), [(torch.float32, 0.01), (torch.bfloat16, 0.5)])
def test_a_frozen_generator_draws_the_same_images(monkeypatch, dtype, levels):
    for module in (device, frozen):
        monkeypatch.setattr(module, "compute_type", lambda _: dtype)
    recipe = recipe_of(read_card(PRETRAINED, "generator"))
    network = VTGen(recipe.generator.network, recipe.observation).eval()
    load_weights(network, PRETRAINED, "generator")
    drills = Drills(recipe.sim, recipe.mesh, recipe.observation).batch(0, 2, 8)
    rgb = camera_input(held_still(drills["rgb"], recipe.observation), recipe.observation)
    context = np.pad(drills["view"], ((0, 0), (0, CONTEXT_SIZE - 4)))
    before = network.generate(rgb, context).astype(int)
    after = frozen.frozen(network, device.CPU).generate(rgb, context)
    assert before.std() > 10
    assert np.abs(after - before).mean() < levels
    assert not any(isinstance(module, nn.BatchNorm2d) for module in network.modules())
