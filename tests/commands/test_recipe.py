import pytest
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from tests.properties import seeded
from vitacgen_cli.commands.recipe import RECIPES, Choices, Recipe
from vitacgen_cli.core.errors import UserError
from vitacgen_cli.core.trees import flat


@pytest.mark.parametrize("file", sorted(RECIPES.glob("*.yaml")), ids=lambda file: file.stem)
def test_shipped_recipes_survive_being_stored(file):
    recipe = Choices(file.stem).resolve().anchored()
    assert Choices().resolve(recipe.tree) == recipe


def test_precedence():
    sets = ["collect.episodes=7", "policy.envs=3", "policy.optimiser.rate=1e-4"]
    recipe = Choices("smoke", sets, {"collect.episodes": 9, "policy.envs": None}).resolve()
    assert (recipe.collect.episodes, recipe.policy.envs, recipe.policy.steps) == (9, 3, 80)
    assert recipe.policy.optimiser.rate == 0.0001
    assert recipe.policy.contrastive == Recipe().policy.contrastive


def test_another_recipe_keeps_the_inputs_world_alone():
    stored = Choices("smoke", ["sim.tier=hard", "observation.size=32"]).resolve().tree
    recipe = Choices("fast").resolve(stored)
    assert (recipe.sim.tier, recipe.observation.size) == ("hard", 32)
    assert recipe.policy == Recipe().policy


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        (Choices("smok"), "Did you mean 'smoke'"),
        (Choices(None, ["policy.steps"]), "has no '='"),
        (Choices(None, ["policy.network.hidden=1e9"]), "hidden' is past the limit of 8,192"),
        (Choices(None, ["policy.network.rgb=[[99999, 3, 1]]"]), "rgb' is past the limit"),
        (Choices(None, [f"policy.network.head={[8] * 65}"]), "limit of 64 layers"),
        (Choices(None, ["generator.network.residual_blocks=1000"]), "limit of 64"),
        (Choices(None, ["policy.envs=1000000"]), "limit of 4,096"),
        (Choices(None, ["generator.drills.batch=1e7"]), "limit of 65,536"),
        (Choices(None, ["generator.epochs=1e308"]), "limit of 1,000,000,000"),
        (Choices(None, [f"policy.steps=0x{'f' * 5000}"]), "limit of 1,000,000,000"),
        (Choices(None, None, {"evaluate.episodes": 10**12}), "episodes' is past the limit"),
        (Choices(None, ["polcy.steps=1"]), "Did you mean 'policy'"),
    ],
)
def test_mistakes_are_named(choices, message):
    with pytest.raises(UserError, match=message):
        choices.resolve()


def test_a_recipe_as_people_type_it(tmp_path):
    (tmp_path / "ma recette é.yaml").write_text(
        "Sim:\n  Tier: HARD\n  objects: Scans/Thé.obj\ncollect:\n  # episodes: 5\n"
        "policy.steps: 1e5\npolicy:\n  Batch-Size: '16'\n  Network.Attention_Skip: No\n"
        "  init: My_Model\n",
        encoding="utf-16",
    )
    flags = {"policy.method": "Visual_Tactile"}
    sets = ["POLICY.batch_size = 8", "policy.contrastive.kind=None", "mesh.up=Y"]
    recipe = Choices(str(tmp_path / "ma recette é.yaml"), sets, flags).resolve()
    changed = {k: v for k, v in flat(recipe.tree).items() if v != DEFAULTS[k]}
    assert changed == {
        "sim.objects": ["Scans/Thé.obj"],
        "sim.tier": "hard",
        "mesh.up": "y",
        "policy.init": "My_Model",
        "policy.method": "visual-tactile",
        "policy.contrastive.kind": "none",
        "policy.steps": 100_000,
        "policy.batch_size": 8,
        "policy.network.attention_skip": False,
    }


DEFAULTS = flat(Recipe().tree)
LAYER = st.fixed_dictionaries(
    {},
    optional={
        "sim.tier": st.sampled_from(["standard", "hard", "wide"]),
        "sim.objects": st.lists(st.sampled_from(["mug", "shapes"]), min_size=1, max_size=3),
        "mesh.mass_kg": st.floats(0.005, 10),
        "collect.episodes": st.integers(1, 10**6),
        "generator.drills.batch": st.integers(0, 500),
        "generator.drills.poses": st.integers(1, 200),
        "generator.optimiser.rate": st.floats(1e-9, 1),
        "policy.optimiser.rate": st.floats(1e-9, 1),
        "policy.optimiser.anneal": st.booleans(),
        "policy.network.head": st.lists(st.integers(1, 512), max_size=3),
    },
)
CASE = st.sampled_from([str.lower, str.upper, str.title])


@seeded
@given(LAYER, LAYER, LAYER, CASE, CASE)
def test_each_setting_comes_from_the_last_layer_that_names_it(
    tmp_path_factory, in_file, in_sets, in_flags, file_case, set_case
):
    document = {}
    for key, value in in_file.items():
        *sections, name = file_case(key).split(".")
        place = document
        for section in sections:
            place = place.setdefault(section, {})
        place[name] = value
    YAML().dump(document, file := tmp_path_factory.getbasetemp() / "layer.yaml")
    sets = [f"{set_case(key)}={value}" for key, value in in_sets.items()]

    recipe = Choices(str(file), sets, in_flags).resolve()

    assert flat(recipe.tree) == DEFAULTS | in_file | in_sets | in_flags
    assert Choices().resolve(recipe.tree) == recipe
