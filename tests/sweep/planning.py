"""Plans a sweep without running it."""

from vitacgen_cli.commands.recipe import Choices
from vitacgen_cli.commands.sweep_request import Request


def planned(folder, *names, assignments=None):
    request = Request(Choices(None, assignments), None, "cpu", folder / "out/stages")
    return request.plans(list(map(str, names)))


def plan_of(folder, text, assignments=None):
    file = folder / "mine.yaml"
    file.write_bytes(text if isinstance(text, bytes) else text.encode())
    return planned(folder, file, assignments=assignments)[0]


def kind(stage):
    return stage.folder.name.rpartition("-")[0]
