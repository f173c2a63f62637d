import numpy as np
import pytest
import torch

from vitacgen_cli.learning.rows import tensors
from vitacgen_cli.observation.context import CONTEXT_SIZE
from vitacgen_cli.observation.located import HIDDEN
from vitacgen_cli.observation.memory import MEMORY_SHAPE
from vitacgen_cli.observation.settings import ObservationSettings
from vitacgen_cli.policy.pilot import Pilot
from vitacgen_cli.policy.senses import Senses
from vitacgen_cli.policy.settings import PolicySettings
from vitacgen_cli.policy.teaching import Teacher, start_as_teacher
from vitacgen_cli.teacher.network import advise


@pytest.mark.parametrize("features", [0, 5])
@torch.no_grad()
def test_the_actor_starts_as_the_teacher_that_is_told_nothing(features):
    rng, settings = np.random.default_rng(0), PolicySettings(network={"features": features})
    memories = 0.1 * rng.standard_normal((8, *MEMORY_SHAPE), np.float32)
    contexts = 0.1 * rng.standard_normal((8, CONTEXT_SIZE), np.float32)
    expected = [advise(*row, np.zeros(HIDDEN)) for row in zip(memories, contexts, strict=True)]
    pilot = Pilot(Senses(settings, ObservationSettings()))
    observation = tensors({"memory": memories, "context": contexts}, "cpu")
    inputs = pilot.inputs(observation, torch.randn(8, features))
    assert Teacher().loss(pilot.likeliest(inputs), observation) > 0.01
    start_as_teacher(pilot, settings.network)
    np.testing.assert_allclose(pilot.likeliest(inputs), expected, atol=1e-5)
    assert Teacher().loss(pilot.likeliest(inputs), observation) < 1e-9
