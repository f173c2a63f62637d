"""The package as users install it."""

import ast
import json
import os
import site
import subprocess
import sys
import sysconfig
import tomllib
import venv
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

CHECKOUT = Path(__file__).parents[1]
PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
# Root writes to read-only folders unless it gives up that right.
UNPRIVILEGED = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []


def imports(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.partition(".")[0]


def declared(requirements):
    return {canonicalize_name(Requirement(line).name) for line in requirements}


def test_every_import_is_a_declared_dependency():
    sources = (CHECKOUT / "vitacgen_cli").rglob("*.py")
    foreign = {name for file in sources for name in imports(file)} - sys.stdlib_module_names
    extras = [lines for name, lines in PROJECT["optional-dependencies"].items() if name != "dev"]
    allowed = declared(PROJECT["dependencies"]).union(*map(declared, extras))
    providers = metadata.packages_distributions()
    # What is not installed is an extra, or the user's own copy of Tactile Gym.
    installed = foreign & providers.keys() - {"vitacgen_cli"}
    assert {"numpy", "cv2", "ruamel"} <= installed
    assert not {name for name in installed if not declared(providers[name]) & allowed}


def install_wheel(folder):
    """Into a new environment, which borrows this one's libraries but not its editable install."""
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "-w", folder / "dist", CHECKOUT], check=True)
    venv.create(root := folder / "env", symlinks=True)
    (wheel,) = (folder / "dist").iterdir()
    into = ["--python", root / "bin/python"]
    subprocess.run([*pip, *into, "install", "--no-deps", wheel], check=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": root}))
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    return root


@pytest.mark.slow
def test_a_read_only_wheel_runs_every_stage_with_no_home_to_write_to(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    root = install_wheel(tmp_path)
    home, scratch, work = (tmp_path / name for name in ("home", "tmp", "my pushés"))
    for folder in (home, scratch, work):
        folder.mkdir()
    for folder in (home, *(path for path in root.rglob("*/") if not path.is_symlink())):
        folder.chmod(0o555)
    variables = {
        "PATH": os.environ["PATH"],
        "HOME": home,
        "TMPDIR": scratch,
        "OMP_NUM_THREADS": "1",
    }

    def run(line):
        command = [*UNPRIVILEGED, root / "bin/vitacgen", *line.split(), "--json"]
        done = subprocess.run(command, cwd=work, env=variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert "cache" not in done.stderr
        return json.loads(done.stdout)

    def compiled():
        return {file: file.stat().st_mtime_ns for file in scratch.rglob("raster*.nbc")}

    assert run("collect --object mug --recipe smoke --workers 1")["episodes"] == 4
    first = compiled()
    assert run("train-gen")["parameters"] > 0
    assert run("train-policy")["parameters"] > 0
    assert run("evaluate --episodes 1 --workers 1")["results"][0]["object"] == "mug"
    pretrained = run("evaluate --model pretrained --object mug --episodes 2 --workers 1")
    assert pretrained["results"][0]["final_error_mm"]["median"] < 25
    assert first and first.items() <= compiled().items()
    assert not [*home.iterdir(), *root.rglob("*.nbc")]
