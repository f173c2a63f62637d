import json
from collections import Counter

import pytest

from tests.sweep.planning import kind, plan_of, planned
from vitacgen_cli.batch.schedule import with_needs
from vitacgen_cli.core.errors import UserError

TOUCH = "evaluate: {touch: {episodes: 3}}\n"


def folders(plan):
    return {stage.folder for stage in plan.stages}


def settings(stage):
    return json.loads(stage.files["recipe.yaml"])


def test_the_papers_tables_share_their_stages(tmp_path):
    plans = planned(tmp_path, "table-1", "Table-2", "table-5", "table-6", "ablations")
    counts = Counter(map(kind, with_needs(stage for plan in plans for stage in plan.stages)))
    seeds, scenes, policies = 3, 3 * 2, 5 + 2 + 1 + 3
    assert counts == {
        "collect": seeds * (2 + scenes),  # two views, and the held-out sets of Table I
        "train-gen": seeds * 2,
        "train-policy": seeds * policies,
        "evaluate": seeds * scenes * (policies + 3),
        "evaluate-data": seeds * scenes,
    }
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("change", "redone"),
    [
        ("title: Other\nslurm: {minutes: 9}\ncores: {collect: 2, evaluate: 2}", {}),
        ("set: {mesh.mass_kg: 1, sim.objects: MUG, policy.checkpoint_seconds: 1}", {}),
        ("set: {evaluate.episodes: 7}", {"evaluate": 4}),
        ("set: {policy: {sac.gamma: 0.5}}", {"train-policy": 1, "evaluate": 1}),
        ("cores: {train-policy: 2}", {"train-policy": 1, "evaluate": 1}),
        (
            "set: {generator.epochs: 1}",
            {"train-gen": 1, "train-policy": 1, "evaluate": 1, "evaluate-data": 1},
        ),
        (
            "set: {observation.view: full}",
            {"collect": 2, "train-gen": 1, "train-policy": 1, "evaluate": 1, "evaluate-data": 1},
        ),
    ],
)
def test_a_change_redoes_only_what_depends_on_it(tmp_path, change, redone):
    before, after = folders(plan_of(tmp_path, TOUCH)), plan_of(tmp_path, TOUCH + change)
    assert Counter(kind(stage) for stage in after.stages if stage.folder not in before) == redone


def test_a_baseline_depends_on_no_generator_fusion_or_threshold(tmp_path):
    plan = plan_of(tmp_path, "set: {policy.method: visual}")
    assert "train-gen" not in map(kind, plan.stages)
    other = "set: {policy.method: visual, policy.fusion: add, generator.epochs: 1}\n"
    assert folders(plan_of(tmp_path, other + "evaluate: {thresholds_mm: 40}")) == folders(plan)


def test_an_edited_path_file_is_another_input(tmp_path):
    path, text = tmp_path / "p.csv", f"set: {{sim.path: {tmp_path / 'p.csv'}}}"
    path.write_text("0.1,0\n0.2,0\n")
    before = folders(plan_of(tmp_path, text))
    path.write_text("0.1,0\n0.2,0.01\n")
    assert before.isdisjoint(folders(plan_of(tmp_path, text)))


@pytest.mark.parametrize(
    ("line", "datasets", "generators"),
    [("", 3, 3), ("dataset_seed: 0", 1, 3), ("generator_seed: 0", 1, 1)],
)
def test_seeds_share_what_the_file_says(tmp_path, line, datasets, generators):
    counts = Counter(map(kind, plan_of(tmp_path, f"seeds: [0, 1, 2]\n{line}").stages))
    assert (counts["collect"], counts["train-gen"]) == (datasets, generators)
    assert counts["train-policy"] == 3


def test_a_generator_is_never_scored_on_the_seed_of_its_own_dataset(tmp_path):
    plan = plan_of(tmp_path, TOUCH + "seeds: [0, 1]")
    datasets = [stage.command for stage in plan.stages if kind(stage) == "collect"]
    assert len({command[command.index("--seed") + 1] for command in datasets}) == 4


def test_rows_multiply_with_the_grid_and_come_after_set(tmp_path):
    text = """
    set: {policy.steps: 1, policy.envs: 1, policy.batch_size: 2}
    rows: {plain: , 0.5: {policy.steps: 3, generator.max_updates: null}}
    grid: {sim.objects: [mug, [Tea Box, mug]]}
    """
    plan = plan_of(tmp_path, text, ["policy.steps=2", "policy.envs=2"])
    assert [run.row.label for run in plan.runs] == [
        f"{row}, sim.objects={objects}"
        for row in ("plain", "0.5")
        for objects in ("mug", "Tea Box+mug")
    ]
    first, last = settings(plan.runs[0].policy), settings(plan.runs[-1].policy)
    assert [first["policy"][key] for key in ("steps", "envs", "batch_size")] == [2, 2, 2]
    assert (last["policy"]["steps"], last["generator"]["max_updates"]) == (3, None)
    assert last["sim"]["objects"] == ["tea-box", "mug"]
    assert len(plan.references) == 3 * 2


def test_a_row_with_another_path_gets_controllers_of_its_own(tmp_path):
    plan = plan_of(tmp_path, "rows: {a: , b: {sim.path: sine}, c: {policy.envs: 2}}")
    blind = {c.row.label: c.stage for c in plan.references if c.row.name == "blind"}
    assert {label: settings(stage)["sim"]["path"] for label, stage in blind.items()} == {
        "blind": "simplex",
        "blind (b)": "sine",
    }


def test_a_stage_takes_the_common_resources_with_its_own_on_top(tmp_path):
    text = """
    cores: {train-gen: 2}
    slurm:
      minutes: 30
      options: {qos: low}
      stages: {train-gen: {gpus: 1, options: {exclusive: true}}}
    """
    run = plan_of(tmp_path, text).runs[0]
    common = {"time": 30, "mem": "8192M", "requeue": True, "qos": "low"}
    assert run.dataset.resources.sbatch(run.dataset.cores) == common | {"cpus-per-task": 1}
    own = {"cpus-per-task": 2, "gpus-per-node": 1, "exclusive": True}
    assert run.generator.resources.sbatch(run.generator.cores) == common | own


CLEAN = "rows:\n  Café: {policy.optimiser.rate: 0.0001}\nevaluate:\n  tiers: [hard]\n"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.title(),
        CLEAN.replace("0.0001", "1e-4").replace("[hard]", "hard") + "grid:\nslurm:\n",
    ],
)
def test_a_file_as_people_save_it_gives_the_same_plan(tmp_path, saved):
    clean, plan = plan_of(tmp_path, CLEAN), plan_of(tmp_path, saved)
    assert (folders(plan), plan.runs[0].row.label) == (folders(clean), "Café")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: [0]", "unknown key 'seed'. Did you mean 'seeds'"),
        ("seeds: 3", r"as in \[0, 1, 2\]"),
        ("seeds: [1, 1]", "listed twice"),
        ("seeds: [2147483648]", "less than"),
        ("rows: {a: , b: {policy.fusoin: add}}", "row 'b': unknown key.*Did you mean 'fusion'"),
        ("grid: {policy.method: [visual, sonar]}", "policy.method=sonar.*'policy.method' is"),
        ("grid: {policy.envs: [2, 2]}", "occurs twice"),
        ("grid: {policy.envs: [2]}\nrows: {a: {policy: {envs: 3}}}", "both the grid and the row"),
        ("grid: {" + ", ".join(f"k{i}: [1, 2, 3]" for i in range(40)) + "}", "the limit is 2,000"),
        ("rows: {blind: }", "fixed controller"),
        ("rows: {a: , a: }", "not valid YAML"),
        ("set: {policy.optimiser.rate: '0,001'}", "'0,001'"),
        ("set: {policy.init: 2024-01-01}", "in quotes"),
        ("set: {policy.init: nowhere}", "neither a model's name nor a folder"),
        ("set: {collect.episodes: 2}", "at least 3"),
        ("recipe: smok", "Did you mean 'smoke'"),
        ("evaluate: {objects: [mugg]}", "Did you mean 'mug'"),
        ("evaluate: {thresholds_mm: [0.025]}", "in millimetres"),
        ("evaluate: {tiers: [herd]}", "Did you mean 'hard'"),
        ("evaluate: {pushing: false}", "nothing to score"),
        ("set: {policy.method: visual}\n" + TOUCH, "no row's method has one"),
        ("published: {figures: [{row: modle}]}", "Did you mean 'model'"),
        ("published: {threshold_mm: 40, figures: [{row: model}]}", "not among"),
        ('slurm: {partition: "a\\nb"}', "slurm.partition"),
        ("slurm: {options: {array: 0-9}}", "sets sbatch's --array itself"),
        ("rows: {Café: }".encode("cp1252"), "mine.yaml"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        plan_of(tmp_path, text)
