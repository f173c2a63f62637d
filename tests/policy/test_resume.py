import gymnasium
import pytest
import torch

from tests.policy.in_process import learned
from vitacgen_cli.learning.loop import TrainingLoop
from vitacgen_cli.sim.env import PushEnv

END_TO_END = {"network": {"features": 8}, "guidance": {"privileged_critic": False}}


def short_episodes():
    return gymnasium.wrappers.TimeLimit(PushEnv(sim={"tier": "hard"}), 4)


def stopping_after(checkpoints):
    left = iter(range(checkpoints))

    def keep(folder):
        if next(left, None) is None:
            raise KeyboardInterrupt

    return keep


@pytest.mark.parametrize(
    "changes",
    [
        {"method": "vitacgen"},
        {"optimiser": {"kind": "adam"}, "sac": {"n_steps": 3}, **END_TO_END},
        {"algorithm": "ppo", "ppo": {"horizon": 2}, **END_TO_END},
    ],
)
def test_a_resumed_run_equals_an_unbroken_one_on_any_number_of_workers(chain, tmp_path, changes):
    unbroken = learned(chain, changes, tmp_path / "unbroken", short_episodes)
    for checkpoints in (1, 2):
        loop = TrainingLoop(tmp_path, 0, 0, stopping_after(checkpoints))
        with pytest.raises(KeyboardInterrupt):
            learned(chain, changes, None, short_episodes, loop=loop)
    saves = []
    loop = TrainingLoop(tmp_path, 0, 0, saves.append)
    assert torch.equal(learned(chain, changes, None, short_episodes, loop=loop, cores=2), unbroken)
    assert len(saves) == len(loop.log.lines) - 3
