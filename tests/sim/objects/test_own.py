"""The user's own mesh. Files are written by trimesh or spelled out here."""

import json
import math
import os
import struct
import zlib
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
import trimesh
from scipy.spatial import ConvexHull
from trimesh.transformations import euler_matrix

from vitacgen_cli.commands.inspect_mesh import inspect_mesh
from vitacgen_cli.core.errors import UserError
from vitacgen_cli.observation.settings import ObservationSettings
from vitacgen_cli.sim.objects import companions, reading
from vitacgen_cli.sim.objects.builtin import mug
from vitacgen_cli.sim.objects.own import DENSITY, load_object
from vitacgen_cli.sim.objects.settings import MeshSettings
from vitacgen_cli.sim.physics import Dynamics, Physics

SIZE = (0.10, 0.06, 0.08)
Y_UP = euler_matrix(-math.pi / 2, 0, 0)
RED, BLUE = (200, 20, 20), (20, 20, 200)


def box():
    return trimesh.creation.box(SIZE)


def can():
    return trimesh.creation.cylinder(0.035, 0.1, sections=48)


def saved(mesh, file):
    mesh.export(file)
    return file


def load(file, **settings):
    return load_object(file, MeshSettings(**settings)).body


def size(body):
    return np.ptp(body.mesh.vertices, axis=0)


def face_colours(body):
    """The middle of each face, and the texture's colour there."""
    columns, rows = (body.mesh.uv[body.mesh.faces].mean(1) * body.texture.shape[1::-1]).T
    return body.mesh.vertices[body.mesh.faces].mean(1), body.texture[
        rows.astype(int), columns.astype(int)
    ].astype(int)


def painted_box(folder, texture="label.png"):
    """An OBJ whose sides are red above and blue below, and whose ends are plain green."""
    folder.mkdir(exist_ok=True)
    PIL.Image.fromarray(np.array([[RED]] * 8 + [[BLUE]] * 8, np.uint8)).save(folder / "label.png")
    (folder / "ma boîte.mtl").write_text(
        f"newmtl label\nmap_Kd {texture}\nnewmtl ends\nKd 0 1 0\n", encoding="utf-8"
    )
    mesh = box().subdivide().subdivide()
    lines = ["mtllib ma boîte.mtl", *(f"v {x} {y} {z}" for x, y, z in mesh.vertices)]
    lines += [f"vt 0.5 {0.5 + z / SIZE[2]}" for z in mesh.vertices[:, 2]]
    ends = np.abs(mesh.face_normals[:, 2]) > 0.5
    for material, faces in (("label", mesh.faces[~ends]), ("ends", mesh.faces[ends])):
        lines += [
            f"usemtl {material}",
            *("f " + " ".join(f"{i}/{i}" for i in f) for f in faces + 1),
        ]
    (folder / "box.obj").write_text("\r\n".join(lines), encoding="utf-8")
    return folder / "box.obj"


@pytest.mark.parametrize("suffix", ["obj", "stl", "ply", "glb"])
def test_a_box_is_levelled_centred_and_squared(tmp_path, suffix):
    mesh = box().apply_transform(euler_matrix(0.1, -0.05, 1.2)).apply_translation((0.3, 0.2, 0.4))
    body = load(
        saved(mesh.apply_transform(Y_UP) if suffix == "glb" else mesh, tmp_path / f"a.{suffix}")
    )
    for points in (body.mesh.vertices, *body.hulls):
        assert points.min(0) == pytest.approx((-0.05, -0.03, 0), abs=1e-5)
        assert points.max(0) == pytest.approx((0.05, 0.03, 0.08), abs=1e-5)
    assert body.mass == pytest.approx(DENSITY * math.prod(SIZE), rel=1e-3)
    assert body.texture is None


def test_a_handle_points_away_and_does_not_move_the_centre(tmp_path):
    mesh = trimesh.Trimesh(mug().mesh.vertices, mug().mesh.faces)
    body = load(saved(mesh.apply_transform(euler_matrix(0, 0, 2.2)), tmp_path / "mug.stl"))
    cup, handle = body.hulls
    assert cup.min(0) == pytest.approx((-0.041, -0.041, 0), abs=5e-4)
    assert cup[:, 0].max() < 0.047
    assert np.abs(handle[:, 1]).max() < 0.008
    assert handle[:, 0].max() == pytest.approx(0.075, abs=0.002)


def test_a_wide_lip_does_not_hold_the_pad_off_the_wall(tmp_path):
    profile = [(0, 0), (0.03, 0), (0.03, 0.07), (0.045, 0.075), (0, 0.075)]
    (hull,) = load(saved(trimesh.creation.revolve(profile, sections=48), tmp_path / "a.stl")).hulls
    assert hull.max(0) == pytest.approx((0.03, 0.03, 0.075), abs=5e-4)


def test_the_slivers_of_a_cad_export_are_simplified(tmp_path):
    body = load(saved(trimesh.creation.cylinder(0.035, 0.1, sections=800), tmp_path / "a.stl"))
    assert len(body.mesh.faces) <= 2000
    assert size(body) == pytest.approx((0.07, 0.07, 0.1), abs=3e-4)


def test_a_hexagon_is_pushed_on_a_face(tmp_path):
    body = load(saved(trimesh.creation.cylinder(0.04, 0.08, sections=6), tmp_path / "a.stl"))
    assert size(body)[:2] == pytest.approx((0.04 * math.sqrt(3), 0.08), abs=1e-5)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"rest_on": "left"}, (0.10, 0.08, 0.06)),
        ({"rest_on": "front"}, (0.08, 0.06, 0.10)),
        ({"up": "x"}, (0.08, 0.06, 0.10)),
        ({"turn_deg": 90}, (0.06, 0.10, 0.08)),
        ({"scale": 0.5}, (0.05, 0.03, 0.04)),
    ],
)
def test_settings_change_how_it_stands(tmp_path, settings, expected):
    body = load(saved(box(), tmp_path / "a.stl"), mass_kg=0.25, **settings)
    assert size(body) == pytest.approx(expected, abs=1e-5)
    assert body.mass == 0.25


def test_millimetres_get_the_setting_that_works(tmp_path):
    file = saved(box().apply_scale(1000), tmp_path / "a.stl")
    with pytest.raises(UserError, match=r"millimetres, pass --set mesh\.scale=0\.001"):
        load(file)
    assert size(load(file, scale=0.001)) == pytest.approx(SIZE, abs=1e-5)


@pytest.mark.parametrize(
    ("mesh", "name", "up"),
    [
        (can().apply_transform(Y_UP), "rolls.obj", "y"),
        (box().apply_translation((0, 0, 0.04)).apply_transform(Y_UP), "half-sunk.obj", "y"),
        (can(), "rolls.glb", "z"),
    ],
)
def test_the_other_vertical_axis_gets_the_setting_that_works(tmp_path, mesh, name, up):
    file = saved(mesh, tmp_path / name)
    with pytest.raises(UserError, match=rf"Pass --set mesh\.up={up},"):
        load(file)
    assert size(load(file, up=up))[2] == pytest.approx(mesh.extents["xyz".index(up)], abs=1e-5)


@pytest.mark.parametrize("name", ["label.png", r"C:\scans\label.png", "-s 1 1 1 label.png"])
def test_several_materials_keep_their_colours(tmp_path, name):
    middles, colours = face_colours(load(painted_box(tmp_path / "thé vert", name)))
    z = middles[:, 2]
    assert np.abs(colours[(z > 0.045) & (z < 0.079)] - RED).max() < 5
    assert np.abs(colours[(z > 0.001) & (z < 0.035)] - BLUE).max() < 5
    assert np.abs(colours[z > 0.0799] - (0, 255, 0)).max() < 5


def test_a_glb_keeps_its_textures(tmp_path):
    scene = trimesh.load_scene(painted_box(tmp_path)).apply_transform(Y_UP)
    middles, colours = face_colours(load(saved(scene, tmp_path / "a.glb")))
    assert np.abs(colours[np.abs(middles[:, 2] - 0.06) < 0.01] - RED).max() < 5


def test_the_two_sides_of_a_thin_wall_keep_their_vertex_colours(tmp_path):
    mesh = trimesh.creation.annulus(0.039, 0.04, 0.08, sections=64).subdivide().subdivide()
    outer = np.hypot(*mesh.vertices[:, :2].T) > 0.0395
    mesh.visual.vertex_colors = np.where(outer[:, None], RED, BLUE).astype(np.uint8)
    body = load(saved(mesh, tmp_path / "a.ply"))
    middles, colours = face_colours(body)
    wall = np.abs(middles[:, 2] - 0.04) < 0.03
    expected = np.where(np.hypot(*middles[:, :2].T)[:, None] > 0.0395, RED, BLUE)
    assert len(body.mesh.faces) <= 2000 < len(mesh.faces)
    assert np.abs(colours - expected)[wall].max() < 5


def test_faces_wound_any_way_end_up_outward(tmp_path):
    mesh = box()
    mesh.faces = np.vstack([mesh.faces[:9, ::-1], mesh.faces[9:]])
    result = load(saved(mesh, tmp_path / "a.obj")).mesh
    assert (np.sum((result.vertices - (0, 0, 0.04)) * result.normals, 1) > 0.029).all()


def test_a_rough_scan_rests_still(tmp_path):
    mesh = can().subdivide().subdivide().subdivide()
    mesh.vertices += np.random.default_rng(0).normal(0, 0.0002, mesh.vertices.shape)
    body = load(saved(mesh, tmp_path / "a.ply"))
    (hull,) = body.hulls
    assert len(hull) <= 100
    assert ConvexHull(hull[hull[:, 2] == 0, :2]).volume > 0.9 * math.pi * 0.035**2
    physics = Physics()
    physics.reset(body, Dynamics())
    start = physics.object_pose
    for _ in range(20):
        physics.advance(np.zeros(3))
    assert physics.object_pose == pytest.approx(start, abs=0.002)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("empty.obj", b"", "no faces"),
        ("cloud.obj", b"v 0 0 0\nv 0.1 0 0\nv 0 0.1 0\n", "no faces"),
        ("line.obj", b"v 0 0 0\nv 0.1 0 0\nv 0.2 0 0\nf 1 2 3\n", "no faces with any area"),
        ("sheet.obj", b"v 0 0 0\nv 0.1 0 0\nv 0 0.1 0\nf 1 2 3\n", "is flat"),
        ("index.obj", b"v 0 0 0\nv 0.1 0 0\nv 0 0.1 0\nf 1 2 9\n", "damaged"),
        ("page.glb", b"<html>Not found</html>", "not in GLB format"),
    ],
)
def test_files_without_a_solid_are_refused(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=message):
        load(tmp_path / name)


@pytest.mark.parametrize("suffix", ["obj", "stl", "ply", "glb"])
def test_a_nan_is_refused(tmp_path, suffix):
    mesh = can()
    mesh.vertices[5] = np.nan
    with pytest.raises(UserError, match="NaN"):
        load(saved(mesh, tmp_path / f"a.{suffix}"))


@pytest.mark.parametrize("suffix", ["obj", "stl", "ply", "glb"])
def test_a_cut_off_file_is_refused(tmp_path, suffix):
    file = saved(can().subdivide(), tmp_path / f"a.{suffix}")
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 3 // 4])
    with pytest.raises(UserError, match=r"damaged|cut off"):
        load(file)


@pytest.mark.parametrize(
    ("name", "kept", "message"),
    [
        ("label.png", None, r"texture 'label\.png' cannot be read: it is missing"),
        ("ma boîte.mtl", None, r"material file 'ma boîte\.mtl' cannot be read: it is missing"),
        ("label.png", 4, "texture 'label.png' cannot be read"),
        ("label.png", 50, "texture cannot be used"),
    ],
)
def test_a_missing_or_damaged_companion_is_named(tmp_path, name, kept, message):
    file, companion = painted_box(tmp_path), tmp_path / name
    if kept is None:
        companion.unlink()
    else:
        companion.write_bytes(companion.read_bytes()[:kept])
    with pytest.raises(UserError, match=message):
        load(file)


@pytest.mark.parametrize(
    ("module", "limit"),
    [(reading, "MAX_BYTES"), (reading, "MAX_TRIANGLES"), (companions, "MAX_TEXTURE_PIXELS")],
)
def test_limits_are_stated(tmp_path, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 10)
    with pytest.raises(UserError, match="limit of 10"):
        load(painted_box(tmp_path))


@pytest.mark.parametrize("name", ["a.obj", "a.stl", "a.ply", "a.glb"])
def test_too_many_faces_are_refused_unparsed(tmp_path, monkeypatch, name):
    file = saved(box(), tmp_path / name)
    monkeypatch.setattr(reading, "MAX_TRIANGLES", 11)
    monkeypatch.delattr(trimesh, "load_scene")
    with pytest.raises(UserError, match="12 faces, past the limit of 11"):
        load(file)


def test_every_copy_of_a_part_counts(tmp_path, monkeypatch):
    scene = trimesh.Scene({"part": box()})
    scene.graph.update("copy", geometry="part")
    monkeypatch.setattr(reading, "MAX_TRIANGLES", 20)
    with pytest.raises(UserError, match="24 faces"):
        load(saved(scene, tmp_path / "a.glb"))


def claiming(side):
    """Rewrites the header of the PNG in a file."""

    def damage(content):
        start = content.index(b"IHDR")
        header = b"IHDR" + struct.pack(">II", side, side) + content[start + 12 : start + 17]
        checked = header + struct.pack(">I", zlib.crc32(header))
        return content[:start] + checked + content[start + 21 :]

    return damage


def as_postscript(content):
    start, program = content.index(b"\x89PNG"), b"%!PS-Adobe-3.0\n%%BoundingBox: 0 0 1 1\n%%EOF\n"
    return content[:start] + program + content[start + len(program) :]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("embedded", [False, True])
@pytest.mark.parametrize(
    ("damage", "message"),
    [
        *((claiming(side), "limit of 8,192 pixels a side") for side in (8193, 10_000, 100_000)),
        (as_postscript, "is none of PNG"),
    ],
)
def test_a_texture_is_refused_by_its_header(tmp_path, embedded, damage, message):
    file, holder = painted_box(tmp_path), tmp_path / "label.png"
    if embedded:
        file = holder = saved(trimesh.load_scene(file), tmp_path / "a.glb")
    holder.write_bytes(damage(holder.read_bytes()))
    with pytest.raises(UserError, match=message):
        load(file)


def test_a_compressed_glb_is_named(tmp_path):
    index = json.dumps({"extensionsRequired": ["KHR_draco_mesh_compression"]}).encode()
    header = struct.pack("<4sIII4s", b"glTF", 2, 20 + len(index), len(index), b"JSON")
    (tmp_path / "a.glb").write_bytes(header + index)
    with pytest.raises(UserError, match="Export it uncompressed"):
        load(tmp_path / "a.glb")


def test_a_text_ply_cut_among_its_faces_is_refused(tmp_path):
    (tmp_path / "a.ply").write_bytes(box().export(file_type="ply", encoding="ascii")[:-20])
    with pytest.raises(UserError, match="9 of its 12 faces"):
        load(tmp_path / "a.ply")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
def test_text_as_windows_saves_it(tmp_path, encoding):
    text = box().export(file_type="obj", header=None).lstrip() + "# boîte\n"
    (tmp_path / "a.obj").write_text(text, encoding, newline="\r\n")
    assert size(load(tmp_path / "a.obj")) == pytest.approx(SIZE, abs=1e-5)


@pytest.mark.parametrize(
    ("mesh", "name", "settings", "height", "doubt"),
    [
        (box().apply_transform(Y_UP), "a.obj", {}, 0.06, True),
        (box().apply_transform(Y_UP), "a.obj", {"up": "y"}, 0.08, False),
        (box().apply_transform(Y_UP), "a.glb", {}, 0.08, False),
        (box().apply_translation((0, 0, 0.04)), "a.stl", {}, 0.08, False),
        (can(), "a.stl", {}, 0.1, False),
    ],
)
def test_a_guess_at_the_vertical_is_said(tmp_path, capsys, mesh, name, settings, height, doubt):
    assert size(load(saved(mesh, tmp_path / name), **settings))[2] == pytest.approx(height)
    assert ("60 mm high, on 100 x 80 mm" if doubt else "") in (said := capsys.readouterr().err)
    assert bool(said) == doubt


@pytest.mark.parametrize(
    ("mesh", "message"),
    [
        (can().apply_transform(euler_matrix(0.5, 0.5, 0)), "would topple"),
        (trimesh.creation.box((0.1, 0.1, 0.008)), "under 15 mm high"),
    ],
)
def test_what_cannot_be_pushed_as_it_stands_is_refused(tmp_path, mesh, message):
    with pytest.raises(UserError, match=message):
        load(saved(mesh, tmp_path / "a.stl"))


def test_inspection_gives_facts_and_shows_the_texture(tmp_path):
    facts, picture = inspect_mesh(str(painted_box(tmp_path)), MeshSettings(), ObservationSettings())
    assert (facts["object"], facts["size_mm"]) == ("box", [100, 60, 80])
    red, green, blue = picture.astype(int).transpose(2, 0, 1)
    quarters = (green > 60 + 3 * np.maximum(red, blue)).reshape(2, -1, 2, picture.shape[1] // 2)
    standing, _, frame, view = quarters.sum((1, 3)).ravel()
    assert min(standing, frame, view) > 500


@pytest.mark.parametrize(
    ("name", "expected", "pieces"),
    [
        ("mug", (117, 93, 81), 2),
        ("potted_meat_can", (102, 58, 84), 1),
        ("gelatin_box", (89, 73, 30), 1),
        ("apple", (75, 75, 72), 1),
        ("tomato_soup_can", (68, 68, 102), 1),
        ("master_chef_can", (103, 102, 140), 1),
        ("j_cups", (102, 103, 75), 1),
    ],
)
def test_real_scans_stand_squared(capsys, name, expected, pieces):
    if not (data := os.environ.get("VITACGEN_TEST_DATA")):
        pytest.skip("VITACGEN_TEST_DATA is not set")
    body = load(Path(data, "ycb", name, "textured.obj"))
    assert 1000 * size(body) == pytest.approx(expected, abs=2)
    assert len(body.hulls) == pieces
    assert body.texture is not None
    assert not capsys.readouterr().err
