"""Recipes: every stage's settings in one tree. Precedence: defaults, recipe, `--set`, flags."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from pydantic import Field, PositiveInt, model_validator

from vitacgen_cli.commands.ceilings import refuse_absurd
from vitacgen_cli.core.errors import UserError, suggest
from vitacgen_cli.core.settings import Settings, check, parse_yaml, read_yaml
from vitacgen_cli.core.spelling import respelled
from vitacgen_cli.core.trees import Tree, merge
from vitacgen_cli.generator.settings import GeneratorSettings
from vitacgen_cli.observation.settings import ObservationSettings
from vitacgen_cli.policy.settings import PolicySettings
from vitacgen_cli.sim.objects.settings import MeshSettings
from vitacgen_cli.sim.objects.sources import canonical, object_source
from vitacgen_cli.sim.settings import SimSettings
from vitacgen_cli.task.path_file import canonical_path

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the recipes inside the package; a checkout has them beside it.
RECIPES = next(p for p in (_PACKAGE / "recipes", _PACKAGE.parent / "recipes") if p.is_dir())
WORLD = ("sim", "mesh", "observation")  # the sections that describe data, not how to learn from it


class CollectSettings(Settings):
    episodes: PositiveInt = 1000
    noise: float = Field(0.6, ge=0)  # each episode draws its deviation from 0 to this


class EvaluateSettings(Settings):
    episodes: PositiveInt = 100


class Recipe(Settings):
    sim: SimSettings = SimSettings()
    mesh: MeshSettings = MeshSettings()
    observation: ObservationSettings = ObservationSettings()
    collect: CollectSettings = CollectSettings()
    generator: GeneratorSettings = GeneratorSettings()
    policy: PolicySettings = PolicySettings()
    evaluate: EvaluateSettings = EvaluateSettings()

    @model_validator(mode="after")
    def _within_ceilings(self) -> Self:
        refuse_absurd(self.model_dump())
        return self

    @property
    def tree(self) -> Tree:
        return self.model_dump(mode="json")

    @property
    def world(self) -> Tree:
        return self.model_dump(mode="json", include=set(WORLD))

    @property
    def shown(self) -> Tree:
        """The settings on which data and networks must agree."""
        return self.model_dump(mode="json", include={"observation"})

    def anchored(self) -> "Recipe":
        """With its objects and path checked, and named so that they are found from any folder."""
        objects = tuple(map(canonical, self.sim.objects))
        for name in objects:
            object_source(name, self.mesh)  # so that a bad mesh is refused before any work starts
        names = {"objects": objects, "path": canonical_path(self.sim.path)}
        return self.model_copy(update={"sim": self.sim.model_copy(update=names)})


@dataclass(frozen=True)
class Choices:
    """What the user typed. `flags` maps dotted keys to values, and None is a flag not given."""

    recipe: str | None = None
    assignments: Sequence[str] | None = None
    flags: Mapping[str, Any] = field(default_factory=dict)

    def resolve(self, inherited: Tree | None = None) -> Recipe:
        """A later stage starts from its input's recipe, of which `--recipe` keeps the world."""
        tree = inherited or {}
        if self.recipe or inherited is None:
            chosen = _read_recipe(self.recipe or "fast")
            tree = merge({key: tree[key] for key in WORLD if key in tree}, chosen)
        for assignment in self.assignments or ():
            tree = merge(tree, _assigned(assignment))
        given = {key: value for key, value in self.flags.items() if value is not None}
        return check(Recipe, merge(tree, respelled(Recipe, given, "Flags")), "Settings")


def _read_recipe(name: str) -> Tree:
    source = f"The recipe {name}"
    chosen = respelled(Recipe, read_yaml(_recipe_file(name)), source)
    check(Recipe, chosen, source)
    return chosen


def _assigned(assignment: str) -> Tree:
    key, equals, text = assignment.partition("=")
    if not equals:
        raise UserError(f"--set takes key.path=value, and '{assignment}' has no '='.")
    source = f"--set {assignment}"
    return respelled(Recipe, {key.strip(): parse_yaml(text, source)}, source)


def _recipe_file(name: str) -> Path:
    shipped = {file.stem: file for file in sorted(RECIPES.glob("*.yaml"))}
    if name.lower() in shipped:
        return shipped[name.lower()]
    if not Path(name).is_file():
        raise UserError(f"'{name}' is neither a recipe's name nor a file. {suggest(name, shipped)}")
    return Path(name)
