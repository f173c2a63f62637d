import numpy as np
import pytest
from gymnasium import spaces
from hypothesis import given
from hypothesis import strategies as st

from tests.properties import seeded
from vitacgen_cli.observation.settings import ObservationSettings
from vitacgen_cli.policy.experience import Experience
from vitacgen_cli.policy.replay import FrameReplay

KEYS, GAMMA = ("rgb", "id"), 0.9


class PlainList:
    """Whole stacks in a list, by an id that each frame carries."""

    def __init__(self, frames=3, gap=2):
        self.history = ObservationSettings(frames=frames, frame_gap=gap)
        self.rng, self.stacks, self.transitions = np.random.default_rng(0), [], {}

    def replay(self, capacity, envs=1, gap=1):
        rgb = spaces.Box(0, 255, (2, 2, self.history.frames, 3), np.uint8)
        space = spaces.Dict(rgb=rgb, id=spaces.Box(0, np.inf, (1,)))
        return FrameReplay(capacity, space, self.history, envs, gap)

    def observe(self, frames):
        frames.append(self.rng.integers(256, size=(2, 2, 3), dtype=np.uint8))
        lags = [self.history.frame_gap * n for n in reversed(range(self.history.frames))]
        self.stacks.append(np.stack([frames[max(len(frames) - 1 - lag, 0)] for lag in lags], 2))
        return len(self.stacks) - 1

    def batch(self, ids):
        return {"rgb": np.array([self.stacks[i] for i in ids]), "id": np.float32(ids)[:, None]}

    def follow(self, at, reach):
        action, total, discount = self.transitions[at][1], 0, 1
        for _ in range(reach):
            if at in self.transitions:
                at, _, reward, terminated = self.transitions[at]
                total, discount = total + discount * reward, discount * GAMMA * (not terminated)
        return at, action, total, discount

    def check(self, source, count, reach):
        """Returns the ids that were drawn."""
        drawn = source.transitions(count, KEYS, self.rng, GAMMA, reach)
        now, then = (
            rows["id"][:, 0].astype(int) for rows in (drawn.observations, drawn.successors)
        )
        np.testing.assert_equal(
            (drawn.observations, drawn.successors), (self.batch(now), self.batch(then))
        )
        found = np.column_stack([then, drawn.actions[:, 0], drawn.rewards, drawn.discounts])
        np.testing.assert_allclose(found, [self.follow(at, reach) for at in now], rtol=1e-5)
        return set(now)

    def check_frames(self, source, count):
        drawn = source.frames(count, KEYS, self.rng)
        ids = drawn["id"][:, 0].astype(int)
        np.testing.assert_equal(drawn, self.batch(ids))
        return set(ids)

    def fill(self, replay, steps, ending):
        """Yields the ids of the newest transitions after each step."""
        episodes = [[] for _ in range(replay.n_envs)]
        now = [self.observe(frames) for frames in episodes]
        for _ in range(steps):
            after = [self.observe(frames) for frames in episodes]
            draws = self.rng.random((replay.n_envs, 5), np.float32)
            actions, rewards, done = draws[:, :2], draws[:, 2], draws[:, 3] < ending
            terminated = done & (draws[:, 4] < 0.5)
            replay.add(self.batch(now), self.batch(after), actions, rewards, done, terminated)
            rows = zip(after, actions[:, 0], rewards, terminated, strict=True)
            self.transitions |= dict(zip(now, rows, strict=True))
            yield set(now)
            episodes = [[] if ended else own for ended, own in zip(done, episodes, strict=True)]
            now = [i if own else self.observe(own) for i, own in zip(after, episodes, strict=True)]


@seeded
@given(
    frames=st.integers(1, 4),
    gap=st.integers(1, 3),
    capacity=st.integers(1, 40),
    envs=st.integers(1, 3),
    reach=st.integers(1, 4),
    ending=st.sampled_from([0, 0.15, 1]),
)
def test_a_ring_that_wraps_equals_a_plain_list(frames, gap, capacity, envs, reach, ending):
    plain = PlainList(frames, gap)
    replay = plain.replay(capacity, envs)
    for _ in plain.fill(replay, 45, ending):
        plain.check(replay, 20, reach)
        plain.check_frames(replay, 20)


@pytest.mark.parametrize("capacity", [1, 50, 3000])
def test_with_a_gap_it_keeps_every_transition_and_a_quarter_of_the_images(capacity):
    plain = PlainList(frames=1)
    replay = plain.replay(capacity, 3, gap=4)
    for _ in plain.fill(replay, 100, 0.15):
        plain.check_frames(replay, 20)
    assert len(replay.images["rgb"]) == len(replay.rows["id"]) / 4
    assert len(plain.check_frames(replay, 4000)) == pytest.approx(replay.size() / 4, abs=3)
    drawn = replay.transitions(8000, ["id"], plain.rng, GAMMA, 1).observations["id"]
    assert capacity < 3000 or set(drawn[:, 0]) == set(plain.transitions)


@pytest.mark.parametrize("capacity", [60, 3000])
def test_all_that_it_holds_can_be_drawn(capacity):
    plain = PlainList()
    replay = plain.replay(capacity, 3)
    *_, newest = plain.fill(replay, 120, 0.15)
    assert plain.check(replay, 8000, 1) >= (newest if capacity == 60 else set(plain.transitions))


def test_demonstrations_keep_their_share_of_a_batch():
    plain = PlainList()
    demonstrations, replay = plain.replay(100), plain.replay(3000, 3)
    for steps, terminated in ((9, True), (4, False)):
        frames = []
        ids = [plain.observe(frames) for _ in range(steps + 1)]
        actions, rewards = (
            plain.rng.random((steps, 2), np.float32),
            plain.rng.random(steps, np.float32),
        )
        demonstrations.add_episode(plain.batch(ids), actions, rewards, terminated)
        for step in range(steps):
            ended = terminated and step == steps - 1
            plain.transitions[ids[step]] = ids[step + 1], actions[step, 0], rewards[step], ended
    list(plain.fill(replay, 50, 0.1))
    experience = Experience(replay, demonstrations, 0.25)
    assert plain.check(experience, 4000, 2) == set(plain.transitions)
    shown = experience.frames(4000, KEYS, plain.rng)["id"] <= ids[-1]
    assert shown.mean() == pytest.approx(0.25, abs=0.03)
