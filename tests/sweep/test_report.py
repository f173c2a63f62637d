"""Tables from stages whose results are made up, so that every figure can be worked by hand."""

import csv
import html
import json
import re

import numpy as np
import pytest
from markdown_it import MarkdownIt
from scipy.stats import binomtest

from tests.sweep.planning import plan_of
from vitacgen_cli.evaluation.tracks import Track, save_tracks
from vitacgen_cli.sweep.report import SweepReport

NAME = '=HYPERLINK("x") | <script>*a* $b_$ [c](d) &amp; é'
SWEEP = f"""
title: '{NAME}'
set: {{sim.objects: [mug, tea-box]}}
rows: {{'{NAME}': }}
seeds: [0, 1]
evaluate: {{thresholds_mm: [25, 40], touch: {{}}}}
published:
  source: '{NAME}'
  threshold_mm: 40
  figures:
    - {{row: '{NAME}', success_percent: 95}}
    - {{row: '{NAME}', object: mug, psnr: 20.25}}
"""
MISSES_MM = {0: [10, 10, 30, 50], 1: [10, 30, 30, 50]}  # of each seed's episodes


def finish(stage, result):
    stage.folder.mkdir(parents=True, exist_ok=True)
    (stage.folder / "result.json").write_text(json.dumps(result))


def track(miss_mm):
    centres = np.array([0.04, 0.2 + 1e-3j * miss_mm])
    return Track("", np.array([[0.2, 0.0]]), centres, centres - 0.04)


@pytest.fixture
def plan(tmp_path):
    plan = plan_of(tmp_path, SWEEP)
    for cell in plan.pushes + plan.references:
        finish(cell.stage, {})
        save_tracks(list(map(track, MISSES_MM[cell.seed])), cell.stage.folder / "tracks.npz")
    for cell in plan.touches:
        scores = {"psnr": 20 + 2 * cell.seed, "ssim": 0.5, "lpips": None}
        finish(cell.stage, {"touch": scores, "mean_image": scores | {"psnr": 9}, "frames": 10})
    return plan


def pushing(plan):
    records = SweepReport(plan, []).records["pushing"]
    return {(r["threshold_mm"], r["object"]): r for r in records if r["row"] == NAME}


def test_seeds_and_objects_are_pooled_at_each_threshold(plan):
    records = pushing(plan)
    assert records[25, "mug"]["success_by_seed"] == {"0": 0.5, "1": 0.25}
    assert records[25, "mug"]["final_error_mm"]["mean"] == pytest.approx(27.5)
    for key, successes, count in (((25, "mug"), 3, 8), ((40, "all objects"), 12, 16)):
        assert records[key]["success_rate"] == successes / count
        expected = binomtest(successes, count).proportion_ci(method="wilson")
        assert records[key]["success_ci95"] == pytest.approx(tuple(expected), abs=1e-6)
    beside = {key: r["published"]["success_percent"] for key, r in records.items()}
    assert {key: value for key, value in beside.items() if value} == {(40, "all objects"): 95}
    mug = SweepReport(plan, []).records["touch"][0]
    assert (mug["touch"]["psnr"], mug["mean_image"]["psnr"]) == (21, 9)
    assert (mug["frames"], mug["published"]["psnr"]) == (20, 20.25)


def test_the_terminal_gets_the_main_columns(plan):
    first, *_, touch, _ = (table.brief() for table in SweepReport(plan, []).tables)
    assert first.groups[0][0] == ["mug", NAME, "37.5%", "13.7% to 69.4%", "50, 25"]
    assert touch.groups[0][0] == ["mug", NAME, "21.00", "20.00, 22.00", "9.00"]


def test_a_seed_that_lacks_an_object_is_left_out_of_the_pool(plan):
    (cell,) = (cell for cell in plan.pushes if (cell.object, cell.seed) == ("tea-box", 1))
    (cell.stage.folder / "result.json").unlink()
    records = pushing(plan)
    assert [records[25, name]["episodes"] for name in ("mug", "tea-box")] == [8, 4]
    assert records[25, "all objects"]["success_by_seed"] == {"0": 0.5, "1": None}


def test_names_stay_text_in_every_format(plan, tmp_path):
    SweepReport(plan, []).write(tmp_path / "tables")
    markdown = (tmp_path / "tables/results.md").read_text()
    rendered = MarkdownIt("commonmark").enable("table").render(markdown)
    for page in (rendered, (tmp_path / "tables/results.html").read_text()):
        assert "<script>" not in page
        cells = [html.unescape(cell) for cell in re.findall(r"<t[dh]\b[^>]*>([^<]*)</t", page)]
        assert cells.count(NAME) == 2 * 3 + 2 + 2  # pushing, touch and training
        assert cells.count("blind") == 2 * 3
        assert f"{NAME}: success" in cells
    with (tmp_path / "tables/pushing.csv").open(encoding="utf-8-sig", newline="") as file:
        first = next(csv.DictReader(file))
    assert (first["row"], first["success_by_seed.1"]) == (f"'{NAME}", "0.25")
    assert float(first["return.mean"]) < 0
    pictures = re.findall(r'<img src="(.*?)"', rendered)
    assert pictures == ["success-25mm.png", "success-40mm.png"]
    assert all((tmp_path / "tables" / name).stat().st_size for name in pictures)
