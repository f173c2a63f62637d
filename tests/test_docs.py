"""The manual's command lines and links, against the product."""

import re
import shlex
from pathlib import Path

import pytest
from typer.main import get_command

from vitacgen_cli.commands.main import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def command_lines():
    for page in PAGES:
        found = re.findall(r"^ *(?:\w+=\S+ )?vitacgen (.+)$", page.read_text("utf-8"), re.MULTILINE)
        yield from (shlex.split(line, comments=True) for line in found)


def test_every_command_line_parses():
    lines = list(command_lines())
    assert len(lines) > 30
    for name, *arguments in lines:
        get_command(app).commands[name].make_context(name, arguments)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / (file or page.name)
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.+)$", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
