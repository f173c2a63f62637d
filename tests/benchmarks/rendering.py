"""Our renderer beside PyBullet's and MuJoCo's, on the same meshes and textures at the same size.

Ours takes four samples in a pixel, as MuJoCo does by default. PyBullet can take only one. The peers
are spared posing, segmentation masks and reflections.
"""

import importlib.util
import os
import timeit
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial

import cv2
import numpy as np

from tests.render.bullet_scene import bullet_scene, colour_and_depth
from vitacgen_cli.core.arrays import Array, Image
from vitacgen_cli.core.camera import Camera
from vitacgen_cli.core.geometry import upright
from vitacgen_cli.observation.settings import ObservationSettings
from vitacgen_cli.observation.views import virtual_view
from vitacgen_cli.render.labels import label_texture
from vitacgen_cli.render.lighting import Light
from vitacgen_cli.render.mesh import Part
from vitacgen_cli.render.scene import Scene
from vitacgen_cli.sim.arm import arm_parts, link_poses
from vitacgen_cli.sim.bullet import pybullet
from vitacgen_cli.sim.mount import Mount, mount_parts
from vitacgen_cli.sim.objects.builtin import BUILT_IN
from vitacgen_cli.sim.scenery import backdrop, base_plate
from vitacgen_cli.task.scene import TOOL_HEIGHT, nominal_camera

LAMP = (0.36, -0.48, 0.8)
TOOL = upright(0.1, 0, TOOL_HEIGHT)
TIMES = {"PyBullet": 20, "MuJoCo on OSMesa": 5}
VIEWS = (
    ObservationSettings(view="tool", size=64),
    ObservationSettings(view="tool", size=128),
    ObservationSettings(view="full", size=128),
)


def measure() -> list[dict]:
    """Milliseconds per frame."""
    fixed, groups, poses = _mug_scene()
    posed = fixed + [
        Part(part.mesh.moved(pose), part.texture)
        for group, pose in zip(groups, poses, strict=True)
        for part in group
    ]
    peers = {"PyBullet": _pybullet}
    if importlib.util.find_spec("mujoco"):
        peers["MuJoCo on OSMesa"] = _mujoco
        peers["MuJoCo on OSMesa, no anti-aliasing"] = partial(_mujoco, samples=0)
    rows = []
    for settings in VIEWS:
        view = virtual_view(nominal_camera(), TOOL[:3, 3] * (1, 1, 0), settings)
        for shadows in (False, True):
            scene = Scene(groups, Light(LAMP, shadow=float(shadows)), fixed)
            work = f"Render the {settings.size} px {settings.view} view" + " with shadows" * shadows
            for name, peer in peers.items():
                with peer(posed, view, shadows) as draw:
                    _require_alike(scene.draw(view, poses), draw(), f"{name}: {work}")
                    ours, theirs = _best(partial(scene.draw, view, poses), 40), _best(draw, 3)
                rows.append(
                    {"work": work, "ours": ours, "peer": theirs, "peer_name": name, "unit": "ms"}
                    | ({"times": TIMES[name]} if name in TIMES else {})
                )
    return rows


def _require_alike(ours: Image, theirs: Image | tuple, what: str) -> None:
    """The lights differ, but a peer that draws something else would make its time meaningless."""
    picture = colour_and_depth(theirs)[0] if isinstance(theirs, tuple) else theirs
    first, second = (cv2.blur(np.ascontiguousarray(x, np.uint8), (3, 3)) for x in (ours, picture))
    likeness = np.corrcoef(first.ravel(), second.ravel())[0, 1]
    assert likeness > 0.7, f"{what}: a correlation of only {likeness:.2f}"


def _best(draw: Callable[[], object], frames: int) -> float:
    draw()
    return 1000 * min(timeit.repeat(draw, number=frames, repeat=5)) / frames


def _mug_scene() -> tuple[list[Part], list[list[Part]], Array]:
    rng = np.random.default_rng(0)
    mug = Part(BUILT_IN["mug"]().mesh, label_texture(rng))
    groups = [[base_plate(rng)], [mug], mount_parts(Mount(), rng), *arm_parts(rng)]
    poses = [np.eye(4), upright(0.141, 0, 0), TOOL, *link_poses(TOOL @ Mount().flange, 1)]
    return backdrop(label_texture(rng), rng), groups, np.array(poses)


@contextmanager
def _pybullet(parts: Sequence[Part], view: Camera, shadows: bool) -> Iterator[Callable[[], tuple]]:
    with bullet_scene(parts) as draw:
        flags = pybullet.ER_NO_SEGMENTATION_MASK
        yield partial(draw, view, shadow=int(shadows), lightDirection=LAMP, flags=flags)


@contextmanager
def _mujoco(
    parts: Sequence[Part], view: Camera, shadows: bool, samples: int = 4
) -> Iterator[Callable[[], Image]]:
    os.environ.update(MUJOCO_GL="osmesa", LP_NUM_THREADS="0")  # one core, as the others have
    import mujoco

    spec = mujoco.MjSpec()
    spec.visual.quality.offsamples, spec.visual.quality.shadowsize = samples, 128
    for i, part in enumerate(parts):
        mesh, name = part.mesh, f"part{i}"
        spec.add_mesh(
            name=name,
            uservert=mesh.vertices.ravel(),
            usernormal=mesh.normals.ravel(),
            usertexcoord=mesh.uv.ravel(),
            userface=mesh.faces.ravel(),
            inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
        )
        material = spec.add_material(name=name)
        if part.texture.size == 3:
            material.rgba = (*part.texture.ravel() / 255, 1)
        else:
            height, width, _ = part.texture.shape
            flat = mujoco.mjtTexture.mjTEXTURE_2D
            texture = spec.add_texture(name=name, type=flat, width=width, height=height, nchannel=3)
            texture.data = part.texture.tobytes()
            material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = name
        kind = mujoco.mjtGeom.mjGEOM_MESH
        spec.worldbody.add_geom(type=kind, meshname=name, material=name, contype=0, conaffinity=0)
    sun = mujoco.mjtLightType.mjLIGHT_DIRECTIONAL
    spec.worldbody.add_light(type=sun, pos=LAMP, dir=np.negative(LAMP), castshadow=shadows)
    turn = np.empty(4)
    mujoco.mju_mat2Quat(turn, (view.pose[:3, :3] * (1, -1, -1)).ravel())
    size = np.array([view.width, view.height])
    spec.worldbody.add_camera(
        pos=view.position,
        quat=turn,
        resolution=size,
        sensor_size=size / 1000,
        focal_pixel=view.intrinsics.diagonal()[:2],
        principal_pixel=(size - 1) / 2 - view.intrinsics[:2, 2],
    )
    model = spec.compile()
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    with closing(mujoco.Renderer(model, view.height, view.width)) as renderer:
        renderer.update_scene(data, camera=0)
        yield renderer.render
