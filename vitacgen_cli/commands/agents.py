"""What `--model` and `--expert` accept."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from vitacgen_cli.commands.recipe import Choices, Recipe
from vitacgen_cli.core.errors import UserError, suggest
from vitacgen_cli.core.settings import check
from vitacgen_cli.core.trees import Tree, merge, require_same
from vitacgen_cli.evaluation.controllers import CONTROLLERS
from vitacgen_cli.learning.card import CARD_FILE, Card, read_card
from vitacgen_cli.observation.episode import Agent

if TYPE_CHECKING:
    import torch

    from vitacgen_cli.generator.network import VTGen

PRETRAINED = Path(__file__).parents[1] / "pretrained"


@dataclass(frozen=True)
class Model:
    """A checked model folder, or a reference controller. Only `agent` loads torch."""

    name: str
    folder: Path | None = None
    card: Card | None = field(default=None, compare=False)  # the policy's

    @property
    def recipe(self) -> Recipe:
        return recipe_of(self.card) if self.card else Recipe()

    def resolve(self, choices: Choices, changes: Tree | None = None) -> Recipe:
        """The user's choices on top of its own recipe. They may not change what it is shown."""
        if not self.card:
            return choices.resolve()
        recipe = choices.resolve(merge(self.card.recipe, changes or {}))
        require_same(recipe.shown, self.recipe.shown, ("this run", self.name))
        return recipe

    def agent(self, device: str = "auto") -> Agent:
        if self.folder is None:
            return CONTROLLERS[self.name]
        from vitacgen_cli.learning.device import choose_device
        from vitacgen_cli.learning.frozen import frozen
        from vitacgen_cli.learning.weights import load_weights
        from vitacgen_cli.policy.agent import PolicyAgent
        from vitacgen_cli.policy.pilot import Pilot
        from vitacgen_cli.policy.senses import Senses

        recipe, place = self.recipe, choose_device(device)
        generator = (
            load_generator(self.folder, place) if recipe.policy.touch == "generated" else None
        )
        senses = Senses(recipe.policy, recipe.observation, generator)
        pilot = Pilot(senses)
        load_weights(pilot, self.folder, "policy")
        return PolicyAgent(frozen(pilot, place), senses)

    def require_vision_only(self, where: str) -> None:
        if self.recipe.policy.touch == "true":
            method = self.recipe.policy.method
            raise UserError(
                f"{self.name} needs true touch (method {method}), and {where} has none."
            )


def find_model(name: str) -> Model:
    if name.lower() in CONTROLLERS:
        return Model(name.lower())
    folder = model_folder(name)
    card = read_card(folder, "policy")
    if recipe_of(card).policy.touch == "generated":
        _check_generator(folder, card)
    return Model(name, folder, card)


def _check_generator(folder: Path, policy: Card) -> None:
    generator = read_card(folder, "generator")
    if generator.weights != policy.generator:
        raise UserError(
            f"The generator in {folder} was trained again after its policy, so they no longer "
            "match. Run `vitacgen train-policy --overwrite`."
        )
    require_same(
        recipe_of(generator).shown, recipe_of(policy).shown, ("the generator", "the policy")
    )


def model_folder(name: str) -> Path:
    folder = PRETRAINED if name.lower() == "pretrained" else Path(name)
    if not folder.is_dir():
        hint = suggest(name, ["pretrained", *CONTROLLERS])
        raise UserError(f"'{name}' is neither a model's name nor a folder. {hint}")
    return folder


def recipe_of(card: Card) -> Recipe:
    return check(Recipe, card.recipe, f"The recipe in {card.kind}/{CARD_FILE}")


def load_generator(folder: Path, device: "torch.device") -> "VTGen":
    from vitacgen_cli.generator.network import VTGen
    from vitacgen_cli.learning.frozen import frozen
    from vitacgen_cli.learning.weights import load_weights

    recipe = recipe_of(read_card(folder, "generator"))
    generator = VTGen(recipe.generator.network, recipe.observation)
    load_weights(generator, folder, "generator")
    return frozen(generator, device)
