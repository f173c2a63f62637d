import numpy as np
import pytest

from tests.crashes import crash_images
from vitacgen_cli.dataset.journal import JournalledFile


def read_all(file):
    file.seek(0)
    return file.read(10_000)


@pytest.mark.parametrize("seed", range(2))
def test_a_crash_anywhere_gives_a_committed_state(tmp_path, seed):
    rng, model, states = np.random.default_rng(seed), bytearray(), [b""]
    (folder := tmp_path / "run").mkdir()
    with crash_images(folder, tmp_path) as images, JournalledFile(folder / "file") as file:
        for _ in range(3):
            for _ in range(6):
                start, data = rng.integers(len(model) + 1), rng.bytes(rng.integers(1, 200))
                model[start : start + len(data)] = data
                file.seek(int(start))
                file.write(data)
                assert read_all(file) == model
            file.commit()
            states.append(bytes(model))
    reached = []
    for image in images:
        with JournalledFile(image / "file") as file:
            reached.append(states.index(read_all(file)))
    assert reached == sorted(reached)
    assert set(reached) == {0, 1, 2, 3}
    assert (folder / "file").read_bytes() == model
