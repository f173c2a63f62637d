import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from torch import nn

from tests.properties import seeded
from vitacgen_cli.core.errors import DivergedError, UserError
from vitacgen_cli.learning.checkpoint import Checkpoints
from vitacgen_cli.learning.journal import Journal
from vitacgen_cli.learning.loop import BOARD, TrainingLoop


def count_up(folder, rounds, fault=None):
    """Round 3 meets the fault. Returns the network, and its weight at each checkpoint."""
    network, kept = nn.Linear(1, 1, bias=False).requires_grad_(False), []
    network.weight.zero_()
    loop = TrainingLoop(folder, 0, 0, lambda _: kept.append(network.weight.item()))

    def play(number, rng):
        network.weight += math.nan if (number, fault) == (3, "weight") else 1
        loop.log.record({"loss": torch.tensor(math.inf if (number, fault) == (3, "loss") else 2.0)})
        if number % 2 == 0:
            loop.log.write(number)

    loop.run("Counting", rounds, play, network, {})
    return network.weight.item(), kept


@pytest.mark.parametrize(
    ("fault", "cause"), [("loss", "loss became inf"), ("weight", "weight is no")]
)
def test_a_value_that_is_not_finite_stops_the_run_and_keeps_the_last_good_one(
    tmp_path, fault, cause
):
    with pytest.raises(DivergedError, match=f"{cause}.*last good checkpoint, from round 3"):
        count_up(tmp_path, 9, fault)
    assert count_up(tmp_path, 5) == (5, [4, 5])


def test_tensorboard_reads_each_line_once_after_a_resume(tmp_path):
    count_up(tmp_path, 3)
    count_up(tmp_path, 7)
    events = EventAccumulator(str(tmp_path / BOARD)).Reload().Scalars("loss")
    assert [(event.step, event.value) for event in events] == [(0, 2), (2, 2), (4, 2), (6, 2)]


def test_a_damaged_checkpoint_is_named(tmp_path):
    count_up(tmp_path, 2)
    (tmp_path / "state.safetensors").write_bytes(b"cut")
    with pytest.raises(UserError, match=r"checkpoint in .* is damaged"):
        count_up(tmp_path, 3)


@seeded
@given(st.lists(st.sets(st.integers(0, 5), min_size=1) | st.just("resume"), max_size=12))
def test_a_journal_equals_a_plain_array_and_keeps_no_stale_part(tmp_path_factory, events):
    folder, plain, written_in = tmp_path_factory.mktemp("journal"), np.zeros(6), {}
    journal, checkpoints = Journal(6), Checkpoints(folder)
    for number, event in enumerate([{0}, *events], 1):
        if event == "resume":
            journal, checkpoints = Journal(6), Checkpoints(folder)
            checkpoints.restore({"rows": journal})
        else:
            slots = np.array(list(event))
            plain[slots] = values = number + slots / 10
            written_in |= dict.fromkeys(event, number)
            journal.write(slots, {"values": values})
            checkpoints.save({"rows": journal})
        assert np.array_equal(journal["values"], plain)
        assert len(list(folder.glob("*.part"))) == len(set(written_in.values()))
