from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image

from tests.crashes import crash_images
from tests.synthetic import RECIPE, assert_same_dataset, made_up, write_dataset
from vitacgen_cli.commands.agents import Model, find_model
from vitacgen_cli.commands.collecting import Collection
from vitacgen_cli.commands.recipe import Recipe
from vitacgen_cli.core.errors import UserError
from vitacgen_cli.core.trees import require_same
from vitacgen_cli.dataset.draft import drafted
from vitacgen_cli.learning.card import Card
from vitacgen_cli.sim import ENV_ID
from vitacgen_cli.sim.objects.own import load_object
from vitacgen_cli.sim.settings import SimSettings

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


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("path.csv", lambda file: file.write_text("0.2, 0.01"), r"hash of \S*path.csv"),
        ("box.obj", lambda file: file.write_text(f"# new\n{file.read_text()}"), r"hash of \S*obj"),
        ("paint.png", lambda file: Image.new("RGB", (2, 2), "blue").save(file), "mean colour of"),
    ],
)
@pytest.mark.slow
def test_a_changed_input_file_is_named(tmp_path, name, change, message):
    box = trimesh.creation.box((0.06, 0.06, 0.05))
    paint = trimesh.visual.material.SimpleMaterial(Image.new("RGB", (2, 2), "red"), name="paint")
    box.visual = trimesh.visual.TextureVisuals(np.zeros((8, 2)), paint)
    box.export(tmp_path / "box.obj")
    (tmp_path / "path.csv").write_text("0.2, 0")
    sim = SimSettings(objects=(str(tmp_path / "box.obj"),), path=str(tmp_path / "path.csv"))
    collection = replace(COLLECTION, recipe=Recipe(sim=sim).anchored())

    def settings():
        load_object.cache_clear()
        return collection.settings

    before = settings()
    assert settings() == before
    change(tmp_path / name)
    with pytest.raises(UserError, match=message):
        require_same(settings(), before, ("this run", "that"))


def test_an_expert_is_known_by_its_weights():
    def settings(name, weights):
        model = Model(name, Path(name), Card.model_construct(weights=weights))
        return replace(COLLECTION, model=model).settings

    assert settings("ckpt", "aaaa") == settings("copy", "aaaa")
    with pytest.raises(UserError, match="--expert is the model with weights bbbb"):
        require_same(settings("ckpt", "bbbb"), settings("ckpt", "aaaa"), ("this run", "that"))


@pytest.mark.parametrize(("workers", "message"), [(1, "GB free"), (10**6, "GB of memory")])
def test_a_run_that_cannot_fit_writes_nothing(tmp_path, workers, message):
    with pytest.raises(UserError, match=message):
        replace(COLLECTION, workers=workers).collect(range(10**10), tmp_path / "out.h5", tmp_path)
    assert not list(tmp_path.iterdir())
