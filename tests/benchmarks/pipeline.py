"""From an empty folder to a policy that pushes the mug, as `make demo` does."""

import tempfile

from tests.benchmarks.commands import seconds
from tests.executable import run_json


def measure():
    with tempfile.TemporaryDirectory() as folder:
        total = seconds("collect", "--object", "mug", "--recipe", "demo", cwd=folder)
        total += seconds("train-gen", cwd=folder) + seconds("train-policy", cwd=folder)
        (result,) = run_json("evaluate", "--tracks", "tracks.npz", cwd=folder)["results"]
    rate = f"{result['success_rate']:.0%} of {result['episodes']}"
    assert result["success_rate"] >= 0.9, rate
    yield {"work": f"From nothing to {rate} on the mug", "ours": total, "unit": "s", "target": 300}
