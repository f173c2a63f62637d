import numpy as np
from scipy.signal import lfilter

from vitacgen_cli.observation.context import CONTEXT_SIZE, MOTION
from vitacgen_cli.observation.located import LOCATED, POSE
from vitacgen_cli.observation.memory import MEMORY_SHAPE, remember


def test_a_plain_mean_at_first_and_a_fading_one_later_with_nothing_of_the_last_push():
    rng = np.random.default_rng(0)
    estimates, contexts = (
        rng.normal(size=(120, 1, LOCATED)),
        rng.normal(size=(120, 1, CONTEXT_SIZE)),
    )
    news = np.concatenate([estimates[:, 0, :POSE], contexts[:, 0, MOTION]], 1)
    memory = rng.normal(size=(1, *MEMORY_SHAPE))
    for step in range(120):
        memory = remember(memory, estimates[step], contexts[step], np.array([step]))
        if step in (0, 50):
            np.testing.assert_allclose(memory[0, -1], news[: step + 1].mean(0), atol=1e-6)
    np.testing.assert_allclose(memory[0, 1], lfilter([1 / 8], [1, -7 / 8], news, 0)[-1], atol=1e-5)
