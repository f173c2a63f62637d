"""Light. Its strengths are worked out at the vertices."""

from typing import NamedTuple

from vitacgen_cli.core.jit import inlined
from vitacgen_cli.core.triples import Triple, dot
from vitacgen_cli.render.lanes import Lanes, maximum, where


class Light(NamedTuple):
    """A distant lamp and the light of the room. A strength of 1 shows a texture as it is."""

    direction: Triple = (0.0, 0.0, 1.0)  # towards the lamp: unit length, and above the horizon
    diffuse: Triple = (0.4, 0.4, 0.4)  # the lamp's red, green and blue
    ambient: Triple = (0.6, 0.6, 0.6)
    fill: Triple = (0.0, 0.0, 0.0)  # scales the ambient by 1 + fill . normal; at most unit length
    specular: float = 0.0  # a highlight's share of the lamp, up to 1
    shadow: float = 0.0  # the share of the lamp that a shadow takes away


@inlined
def strengths(
    place: tuple[Lanes, ...], normal: tuple[Lanes, ...], eye: Triple, light: Light
) -> tuple[Lanes, Lanes, Lanes]:
    """The shares of the ambient and of the lamp that reach vertices, and their highlights."""
    facing = dot(normal, light.direction)
    sight = eye[0] - place[0], eye[1] - place[1], eye[2] - place[2]
    mirrored = maximum(2 * facing * dot(normal, sight) - dot(light.direction, sight), 0)
    gleam = mirrored * mirrored / dot(sight, sight)
    gleam *= gleam
    highlight = where(facing > 0, 255 * light.specular * gleam * gleam, 0)
    return 1 + dot(normal, light.fill), maximum(facing, 0), highlight


@inlined
def lit(paint: tuple[Lanes, ...], strength: tuple[Lanes, ...], light: Light) -> tuple[Lanes, ...]:
    """Red, green and blue under the three `strengths`."""
    return (
        _channel(paint[0], strength, light.ambient[0], light.diffuse[0]),
        _channel(paint[1], strength, light.ambient[1], light.diffuse[1]),
        _channel(paint[2], strength, light.ambient[2], light.diffuse[2]),
    )


@inlined
def _channel(paint: Lanes, strength: tuple[Lanes, ...], room: float, lamp: float) -> Lanes:
    ambient, diffuse, highlight = strength
    return paint * (ambient * room + diffuse * lamp) + highlight * lamp
