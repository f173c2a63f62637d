"""Checks every row's recipe, and works out which stages a sweep needs."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from itertools import product

from vitacgen_cli.commands.recipe import Choices, Recipe
from vitacgen_cli.commands.sweep_stages import Stages
from vitacgen_cli.core.errors import UserError, suggest
from vitacgen_cli.core.trees import merge
from vitacgen_cli.evaluation.controllers import CONTROLLERS
from vitacgen_cli.sim.objects.sources import canonical, object_source
from vitacgen_cli.sweep.file import HELD_OUT_SEEDS
from vitacgen_cli.sweep.plan import Cell, Plan, Run
from vitacgen_cli.sweep.rows import Row, assignments, rows_of

_LEAST_EPISODES = 3  # one for each of a dataset's splits


def make_plan(name: str, stages: Stages, typed: Sequence[str]) -> Plan:
    """Precedence: the recipe, the file's `set`, the `typed` assignments, each row's own."""
    file = stages.file
    episodes = {"evaluate.episodes": file.evaluate.episodes} if file.evaluate.episodes else {}
    plan = Plan(name, file, [*assignments(file.set), *assignments(episodes), *typed])
    planner = _Planner(plan, stages)
    for row in rows_of(file):
        with about(f"row '{row.label}'"):
            planner.add(row, Choices(file.recipe, [*plan.changes, *row.changes]).resolve())
    if file.evaluate.touch and not plan.touches:
        raise UserError("evaluate.touch scores generators, and no row's method has one.")
    _check_published(plan)
    return plan


@contextmanager
def about(subject: str) -> Iterator[None]:
    """Say where a mistake is."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{subject}: {str(error).removeprefix('Settings: ')}") from None


class _Planner:
    def __init__(self, plan: Plan, stages: Stages) -> None:
        self._plan, self._stages, self._scoring = plan, stages, plan.file.evaluate
        self._names: dict[str, str] = {}  # of the objects in tables
        self._controllers: dict[Hashable, list[Row]] = {}  # their rows, for each kind of scene
        self._referenced: set[tuple[str, str, str, int]] = set()

    def add(self, row: Row, recipe: Recipe) -> None:
        if row.label in CONTROLLERS:
            raise UserError("that is the name of a fixed controller. Choose another.")
        if recipe.collect.episodes < _LEAST_EPISODES:
            raise UserError(f"collect.episodes must be at least {_LEAST_EPISODES} to train on.")
        recipe = recipe.anchored()
        specs = dict.fromkeys(map(canonical, self._scoring.objects or recipe.sim.objects))
        runs = [self._run(row, recipe, seed) for seed in self._plan.file.seeds]
        for spec, tier in product(specs, self._scoring.tiers):
            scene = _changed(recipe, {"sim": {"objects": [spec], "tier": tier}})
            name = self._name(spec, recipe)
            for run in runs:
                self._score(run, scene, name)

    def _run(self, row: Row, recipe: Recipe, seed: int) -> Run:
        dataset_seed, generator_seed = self._plan.file.seeds_of(seed)
        stages, generator, policy = self._stages.labelled(f"{row.label}, seed {seed}"), None, None
        dataset = stages.collect(recipe, dataset_seed, self._plan.file.expert)
        if recipe.policy.touch == "generated":
            generator = stages.generator(recipe, dataset, generator_seed)
        if self._scoring.pushing:
            policy = stages.policy(recipe, dataset, generator, seed)
        run = Run(row, seed, dataset, generator, policy)
        if generator or policy:
            self._plan.runs.append(run)
        return run

    def _score(self, run: Run, scene: Recipe, name: str) -> None:
        plan, place = self._plan, (name, scene.sim.tier, run.seed)
        where = "{}, {}, seed {}".format(*place)
        stages = self._stages.labelled(f"{run.row.label}, {where}")
        if run.policy:
            plan.pushes.append(Cell(run.row, *place, stages.pushes(scene, run.policy, run.seed)))
            for row in self._controllers_in(scene, run.row):
                if (row.label, *place) not in self._referenced:
                    self._referenced.add((row.label, *place))
                    stage = stages.labelled(f"{row.label}, {where}").pushes(
                        scene, row.name, run.seed
                    )
                    plan.references.append(Cell(row, *place, stage))
        if run.generator and (touch := self._scoring.touch):
            scene = _changed(scene, {"collect": {"episodes": touch.episodes}})
            held_out = stages.collect(scene, HELD_OUT_SEEDS + run.seed, plan.file.expert)
            stage = stages.touches(run.generator, held_out, touch.lpips)
            plan.touches.append(Cell(run.row, *place, stage))

    def _controllers_in(self, scene: Recipe, row: Row) -> list[Row]:
        """A row that changes the task itself, such as the path, gets controllers of its own."""
        task = scene.sim.model_dump_json(exclude={"objects", "tier"}), scene.mesh, scene.evaluate
        suffix = f" ({row.label})" if self._controllers else ""
        rows = [Row(name + suffix, name) for name in CONTROLLERS]
        return self._controllers.setdefault(task, rows)

    def _name(self, spec: str, recipe: Recipe) -> str:
        name = object_source(spec, recipe.mesh).name
        taken = name in self._names.values() or (name != spec and name in recipe.sim.objects)
        return self._names.setdefault(spec, spec if taken else name)


def _changed(recipe: Recipe, changes: dict[str, object]) -> Recipe:
    return Recipe.model_validate(merge(recipe.tree, changes))


def _check_published(plan: Plan) -> None:
    published, cells = plan.file.published, [*plan.pushes, *plan.references, *plan.touches]
    rows = dict.fromkeys(name for cell in cells for name in (cell.row.name, cell.row.label))
    objects = dict.fromkeys(cell.object for cell in cells)
    for figures in published.figures:
        for kind, name, known in (("row", figures.row, rows), ("object", figures.object, objects)):
            if name is not None and name not in known:
                raise UserError(f"published: no {kind} is called '{name}'. {suggest(name, known)}")
    scored = published.threshold_mm in plan.file.evaluate.thresholds_mm
    if published.figures and plan.pushes and not scored:
        raise UserError(
            f"published.threshold_mm is {published.threshold_mm:g}, which is not among "
            "evaluate.thresholds_mm."
        )
