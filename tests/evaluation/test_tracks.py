from tests.episodes import push, simulator
from vitacgen_cli.evaluation.controllers import CONTROLLERS
from vitacgen_cli.evaluation.results import Trial, summarise
from vitacgen_cli.evaluation.tracks import Track, load_tracks, save_tracks


def test_saved_tracks_score_as_their_episodes_do(tmp_path):
    rig = simulator()
    episodes = [push(rig, 0), push(rig, 1, CONTROLLERS["straight"])]
    assert len(episodes[0].frames) != len(episodes[1].frames)
    save_tracks(list(map(Track.of, episodes)), tmp_path / "tracks")
    tracks = load_tracks(tmp_path / "tracks")
    for threshold in (0.025, 0.04):
        expected = summarise("", [Trial.of(episode, threshold) for episode in episodes])
        assert summarise("", [track.trial(threshold) for track in tracks]) == expected
