"""From frames to the policy's input, alike for demonstrations, rollouts and the agent."""

from collections.abc import Mapping
from dataclasses import dataclass

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.generator.network import VTGen
from vitacgen_cli.learning.rows import Rows, on_host
from vitacgen_cli.observation.history import camera_input, held_still, stack
from vitacgen_cli.observation.settings import ObservationSettings
from vitacgen_cli.policy.settings import PolicySettings

Observation = dict[str, Array]


@dataclass(frozen=True)
class Senses:
    policy: PolicySettings
    observation: ObservationSettings
    generator: VTGen | None = None

    @property
    def sensed(self) -> list[str]:
        """The rig's images that this method may read."""
        return ["rgb"] * self.policy.sees + ["touch"] * (self.policy.touch == "true")

    @property
    def image_shapes(self) -> dict[str, tuple[int, int, int, int]]:
        """H x W x frames x C of each image that the policy takes."""
        size, touch, frames = (
            self.observation.size,
            self.observation.touch_size,
            self.observation.frames,
        )
        shapes = (
            {"rgb": (size, size, frames, self.observation.channels)} if self.policy.sees else {}
        )
        if self.policy.touch:
            # The paper repeats the generated image, which tells a convolution nothing more.
            shapes["touch"] = (touch, touch, frames if self.policy.touch == "true" else 1, 1)
        return shapes

    def observe_still(self, images: Mapping[str, Array], context: Array) -> Rows:
        """For drills. Generated touch is left on the generator's device."""
        return self._rows(
            {k: held_still(images[k], self.observation) for k in self.sensed}, context
        )

    def observe(self, windows: Mapping[str, Array], context: Array) -> Observation:
        """Take B x frames x H x W x C of each sensed image. Generate touch if the method does."""
        return {key: on_host(column) for key, column in self._rows(windows, context).items()}

    def _rows(self, windows: Mapping[str, Array], context: Array) -> Rows:
        observation: Rows = {
            key: camera_input(windows[key], self.observation)
            if key == "rgb"
            else stack(windows[key])
            for key in self.sensed
        }
        if self.policy.touch == "generated":
            assert self.generator
            observation["touch"] = self.generator.feel(observation["rgb"], context)[..., None]
        return observation | {"context": context}
