"""Fills a replay from datasets."""

import itertools
from collections.abc import Sequence

import numpy as np
import torch

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.core.progress import progress
from vitacgen_cli.dataset.reader import Dataset
from vitacgen_cli.dataset.recording import Recording
from vitacgen_cli.observation.context import context
from vitacgen_cli.observation.history import looking_back
from vitacgen_cli.observation.memory import blank, remember
from vitacgen_cli.policy.labels import privileged
from vitacgen_cli.policy.replay import FrameReplay
from vitacgen_cli.policy.senses import Observation, Senses
from vitacgen_cli.task.scene import MAX_STEPS
from vitacgen_cli.task.scoring import Scorer


def load_demonstrations(
    datasets: Sequence[Dataset], senses: Senses, device: torch.device
) -> FrameReplay | None:
    """Whole training episodes from each dataset in turn, until the recipe's count is reached."""
    wanted = min(senses.policy.guidance.demonstration_steps, sum(d.steps for d in datasets))
    if not wanted:
        return None
    replay = FrameReplay.of(senses, wanted + MAX_STEPS + 1, 1, device)
    turns = itertools.zip_longest(*([(d, name) for name in d.episodes("train")] for d in datasets))
    with progress("Loading demonstrations", wanted) as advance:
        for dataset, name in filter(None, itertools.chain.from_iterable(turns)):
            episode = dataset.read(name)
            observations = _observations(episode, senses)
            replay.add_episode(
                observations, episode.actions, episode.rewards, bool(episode.success)
            )
            advance(len(episode.actions) + 1)
            if replay.size() >= wanted:
                break
    return replay


def _observations(episode: Recording, senses: Senses) -> Observation:
    tcps, scorer = episode.observations["tcp"], Scorer(episode.path)
    rows = []
    for state, tcp in zip(episode.true_states, tcps, strict=True):
        scorer.update(state.centre, complex(*tcp[:2]))
        rows.append(privileged(state, tcp, scorer.waypoint))
    steps = np.arange(len(tcps))
    index = steps[:, None] - looking_back(steps, senses.observation)
    contexts = context(tcps, steps, episode)
    # Batches of one size let the convolution library reuse its kernels from episode to episode.
    parts = [
        senses.observe(
            {k: episode.observations[k][index[part]] for k in senses.sensed}, contexts[part]
        )
        for part in np.resize(steps, (-(-len(steps) // 32), 32))
    ]
    observations = {key: np.concatenate([p[key] for p in parts])[: len(steps)] for key in parts[0]}
    truth = np.stack(rows)
    return observations | {"privileged": truth, "memory": _memories(truth, contexts)}


def _memories(truth: Array, contexts: Array) -> Array:
    """What a perception that never errs would have remembered."""
    memories = [blank(1)]
    for step in np.arange(len(truth))[:, None]:
        memories.append(remember(memories[-1], truth[step], contexts[step], step))
    return np.concatenate(memories[1:])
