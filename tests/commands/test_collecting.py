import pytest

from tests.crashes import crash_images
from tests.synthetic import RECIPE, assert_same_dataset, made_up, write_dataset
from vitacgen_cli.commands.agents import find_model
from vitacgen_cli.commands.collecting import Collection
from vitacgen_cli.core.errors import UserError
from vitacgen_cli.dataset.draft import drafted
from vitacgen_cli.sim import ENV_ID

COLLECTION = Collection(RECIPE, find_model("scripted"), 0, "cpu", 1)
SHARDS = (range(2), range(2, 3))


def merge(folder):
    shards = {episodes: folder / f"{episodes.start}.h5" for episodes in SHARDS}
    COLLECTION.merge(shards, folder / "out.h5", folder)
    return folder / "out.h5"


def test_a_merge_that_is_killed_goes_on(tmp_path):
    whole = write_dataset(tmp_path / "whole.h5", range(3))
    (folder := tmp_path / "run").mkdir()
    for episodes in SHARDS:
        write_dataset(folder / f"{episodes.start}.h5", episodes)
    with crash_images(folder, tmp_path, lambda count: count % 11 == 0) as images:
        merge(folder)
    assert {len(list(image.glob("?.h5"))) for image in images} == {0, 1, 2}
    for image in (*images, folder):
        assert_same_dataset(merge(image), whole)
        assert not list(image.glob("?.h5"))


@pytest.mark.parametrize("name", ["draft", "draft.journal"])
def test_a_damaged_draft_is_named(tmp_path, name):
    arguments = (tmp_path / "out.h5", tmp_path, RECIPE.tree, 0, ENV_ID)
    with pytest.raises(KeyboardInterrupt), drafted(*arguments) as draft:
        draft.add([made_up(0)])
        draft.commit()
        raise KeyboardInterrupt
    (tmp_path / name).write_bytes(b"{")
    with pytest.raises(UserError, match=r"damaged.*--overwrite"), drafted(*arguments):
        pass
