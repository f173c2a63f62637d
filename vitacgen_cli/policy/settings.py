"""VT-Con's size and training."""

from typing import Literal, Self

from pydantic import Field, PositiveInt, model_validator

from vitacgen_cli.core.settings import Settings
from vitacgen_cli.learning.settings import (
    Convolutions,
    DrillSettings,
    Norm,
    OptimiserSettings,
    TrainingSettings,
)

Method = Literal["vitacgen", "vitacgen-touch", "visual", "tactile", "visual-tactile"]
Algorithm = Literal["sac", "ppo"]
Fusion = Literal["attention", "concat", "add"]
ContrastiveKind = Literal["moco", "simclr", "none"]


class PolicyNetwork(Settings):
    rgb: Convolutions = ((32, 4, 4), (64, 3, 2), (64, 3, 1), (64, 3, 1), (64, 3, 2), (64, 3, 1))
    touch: Convolutions = ((16, 4, 4), (64, 2, 2))
    norm: Norm = "batch"
    heads: PositiveInt = 2
    attention_skip: bool = True  # add the attention's output to the image's features
    hidden: PositiveInt = 192  # the fused features' width
    memory: bool = True  # the actor reads the remembered pose; if not, that only stops the push
    features: int = Field(0, ge=0)  # how many values the actor reads from the fused features
    course: tuple[PositiveInt, ...] = ()  # layers between the actor and the tool's pose and path
    head: tuple[PositiveInt, ...] = (128, 128)  # the actor's and each critic's hidden layers

    @model_validator(mode="after")
    def _sees_the_object(self) -> Self:
        if not (self.memory or self.features):
            raise ValueError("without memory the actor needs features, or it knows of no object.")
        return self


class ContrastiveSettings(Settings):
    kind: ContrastiveKind = "moco"
    weight: float = Field(0.002, ge=0)
    temperature: float = Field(0.1, gt=0)
    momentum: float = Field(0.99, ge=0, lt=1)
    size: PositiveInt = 32


class GuidanceSettings(Settings):
    """What the simulator and the teacher add to plain reinforcement learning."""

    teacher_weight: float = Field(5.0, ge=0)  # above 0, the actor also starts as the teacher
    locate_weight: float = Field(10.0, gt=0)
    privileged_critic: bool = True
    demonstration_steps: int = Field(10_000, ge=0)
    demonstration_share: float = Field(0.1, ge=0, le=1)  # of each batch, at least


class ReinforcementSettings(Settings):
    gamma: float = Field(0.99, gt=0, le=1)
    actor_rate: float = Field(3e-4, gt=0)
    critic_rate: float = Field(1e-3, gt=0)


class SacSettings(ReinforcementSettings):
    batch_size: PositiveInt = 128
    updates: PositiveInt = 1  # after each step of all the environments
    n_steps: PositiveInt = 1  # rewards that a target sums before it trusts the critic
    tau: float = Field(0.005, gt=0, le=1)
    initial_temperature: float = Field(0.003, gt=0)
    target_entropy: float = -5.0
    noise: float = Field(0.3, ge=0)  # lasting noise on actions, beside the actor's own


class PpoSettings(ReinforcementSettings):
    batch_size: int = Field(256, ge=2)
    horizon: int = Field(64, ge=2)  # steps of each environment between updates
    epochs: PositiveInt = 10
    gae_lambda: float = Field(0.95, ge=0, le=1)
    clip: float = Field(0.2, gt=0)
    noise: float = Field(0.4, gt=0)  # the actions' deviation at the start


class PolicySettings(TrainingSettings):
    method: Method = "vitacgen"
    algorithm: Algorithm = "sac"
    fusion: Fusion = "attention"
    network: PolicyNetwork = PolicyNetwork()
    contrastive: ContrastiveSettings = ContrastiveSettings()
    guidance: GuidanceSettings = GuidanceSettings()
    drills: DrillSettings = DrillSettings()
    sac: SacSettings = SacSettings()
    ppo: PpoSettings = PpoSettings()
    optimiser: OptimiserSettings = OptimiserSettings()  # of the perception
    steps: PositiveInt = 48_000
    envs: PositiveInt = 24  # the perception has one update for each step of them all
    batch_size: int = Field(12, ge=2)  # frames of pushes in such an update, beside the drills
    buffer_steps: int = Field(60_000, ge=1000)

    @property
    def sees(self) -> bool:
        return self.method != "tactile"

    @property
    def touch(self) -> Literal["generated", "true"] | None:
        if self.method == "visual":
            return None
        return "generated" if self.method == "vitacgen" else "true"

    @property
    def is_baseline(self) -> bool:
        """Tactile Gym's three baselines concatenate, and have no contrastive loss."""
        return not self.method.startswith("vitacgen")

    @property
    def replay_steps(self) -> int:
        return min(self.buffer_steps, 2 * self.steps)
