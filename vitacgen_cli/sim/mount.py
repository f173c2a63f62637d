"""The tool: a post under the flange, and a sensor that sticks out from it to the pad."""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.core.geometry import invert, transform, upright
from vitacgen_cli.render.mesh import Mesh, Part, join
from vitacgen_cli.render.primitives import box, grid_faces, lathe, prism
from vitacgen_cli.render.textures import Colour, plain, random_colour
from vitacgen_cli.task.scene import PAD_DOME_RADIUS, PAD_HEIGHT, PAD_WIDTH, pad_surface

_PAD_DEPTH = 0.005  # from its tip to the sensor's body
_PAD_GRID = 5


@dataclass(frozen=True)
class Mount:
    """Lengths are in metres, from the tip of the pad."""

    behind: float = 0.060  # the flange's axis
    above: float = 0.075  # the flange's face
    post_width: float = 0.034
    round_post: bool = True
    plate_height: float = 0.008  # of the disc that is bolted to the flange
    sensor_length: float = 0.034
    sensor_width: float = 0.030
    sensor_height: float = 0.026
    chamfer: float = 0.004  # of the sensor's upright edges
    neck: float = 0.8  # the share of the sensor's section that continues to the post

    @property
    def flange(self) -> Array:
        """The flange's pose in the tool frame: it points down."""
        return transform(np.diag([1, -1, -1]), (-self.behind, 0, self.above))


FLANGE_TO_TOOL = invert(Mount().flange)  # the tool's pose in the flange's frame


def random_mount(rng: np.random.Generator) -> Mount:
    behind = rng.uniform(0.035, 0.080)
    return Mount(
        behind=behind,
        above=rng.uniform(0.060, 0.130),
        post_width=rng.uniform(0.014, min(0.05, 2 * behind - 0.035)),
        round_post=rng.random() < 0.5,
        plate_height=rng.uniform(0.002, 0.025),
        sensor_length=behind * rng.uniform(0.35, 0.9),
        sensor_width=rng.uniform(PAD_WIDTH, 0.038),
        sensor_height=rng.uniform(PAD_HEIGHT, 0.036),
        chamfer=rng.uniform(0.001, 0.003) if rng.random() < 0.5 else 0.0,
        neck=min(rng.uniform(0.45, 1.3), 1.0),
    )


def mount_parts(mount: Mount, rng: np.random.Generator) -> list[Part]:
    """The post, the sensor and the pad in the tool frame: often black, often all alike."""
    post = _dark(rng) if rng.random() < 0.5 else random_colour(rng)
    if rng.random() < 0.4:
        sensor = pad = post
    else:
        sensor = _dark(rng) if rng.random() < 0.4 else random_colour(rng)
        pad = sensor if rng.random() < 0.3 else random_colour(rng)
    return [
        Part(_post(mount), plain(post)),
        Part(_sensor(mount), plain(sensor)),
        Part(_pad(), plain(pad)),
    ]


def _dark(rng: np.random.Generator) -> Colour:
    level = int(rng.integers(45))
    return level, level, level


def _lowest(mount: Mount) -> float:
    """A tall sensor grows upwards, so that it clears the table at the lowest tool height."""
    return -min(mount.sensor_height / 2, 0.013)


@lru_cache(maxsize=8)  # most episodes have the standard mount
def _post(mount: Mount) -> Mesh:
    radius, low, top = mount.post_width / 2, _lowest(mount), mount.above
    under = top - mount.plate_height
    plate = lathe([(0, under), (0.0315, under), (0.0315, top)], 16)
    if mount.round_post:
        post = lathe([(0, low), (radius, low), (radius, under)], 12)
    else:
        post = box((2 * radius, 2 * radius, under - low)).moved(upright(0, 0, (under + low) / 2))
    length = mount.behind - mount.sensor_length
    neck = box((length, mount.neck * mount.sensor_width, mount.neck * mount.sensor_height))
    neck = neck.moved(upright(length / 2, 0, low + mount.sensor_height / 2))
    return join([plate, post, neck]).moved(upright(-mount.behind, 0, 0))


@lru_cache(maxsize=8)
def _sensor(mount: Mount) -> Mesh:
    back, front, side, cut = (
        -mount.sensor_length,
        -_PAD_DEPTH,
        mount.sensor_width / 2,
        mount.chamfer,
    )
    right = [(back, cut - side), (back + cut, -side), (front - cut, -side), (front, cut - side)]
    outline = right + [(x, -y) for x, y in reversed(right)]
    return prism(outline, mount.sensor_height).moved(upright(0, 0, _lowest(mount)))


@cache
def _pad() -> Mesh:
    # The outermost ring of the grid is folded back, to make the pad's sides.
    steps = np.pad(np.linspace(-0.5, 0.5, _PAD_GRID), 1, mode="edge")
    y, z = np.meshgrid(steps * PAD_WIDTH, steps * PAD_HEIGHT)
    face = np.pad(np.ones((_PAD_GRID, _PAD_GRID), bool), 1)
    vertices = np.dstack([np.where(face, pad_surface(y, z), -2 * _PAD_DEPTH), y, z]).reshape(-1, 3)
    normals = np.dstack([face * PAD_DOME_RADIUS, y, z]).reshape(-1, 3)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    faces = grid_faces(np.arange(len(steps) - 1), len(steps) - 1)
    return Mesh(vertices, normals, np.zeros((len(vertices), 2)), faces)
