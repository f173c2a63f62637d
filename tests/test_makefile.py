"""What `make pipeline` hands to `vitacgen`, which a script that records its arguments replaces."""

import os
import subprocess
import time
from pathlib import Path

import pytest

MAKEFILE = Path(__file__).parents[1] / "Makefile"
RECORDER = """#!/bin/sh
printf '%s|' "$@" >> calls; echo >> calls
case $1 in
  collect) for last; do case $last in --*) ;; *) out=$last ;; esac; done ;;
  train-gen) out=$5/generator/model.json ;;
  train-policy) out=$5/policy/model.json ;;
  evaluate) out=$5/report.html ;;
esac
mkdir -p "$(dirname "$out")" && touch "$out"
"""


@pytest.fixture
def make(tmp_path):
    (tmp_path / "recorder").write_text(RECORDER)
    (tmp_path / "recorder").chmod(0o755)

    def pipeline(*variables):
        """The arguments of each call, and what make complained of."""
        (tmp_path / "calls").write_text("")
        line = ["make", "-f", MAKEFILE, "pipeline", "INSTALLED=", "VITACGEN=./recorder", *variables]
        done = subprocess.run(
            line, cwd=tmp_path, env={"PATH": os.environ["PATH"]}, capture_output=True, text=True
        )
        calls = (tmp_path / "calls").read_text().splitlines()
        return [call.split("|") for call in calls], done.stderr

    return pipeline


@pytest.mark.parametrize("name", ["my scans/thé vert", "Zoë's (2) #1; 50% & a:b"])
def test_paths_arrive_whole_and_only_a_change_runs_them_again(make, tmp_path, name):
    (tmp_path / name).mkdir(parents=True)
    inputs = [tmp_path / name / "a b.obj", tmp_path / f"{name}.yaml"]
    for file in inputs:
        file.touch()
    variables = f"OBJECT={name}", f"RECIPE={name}.yaml"

    calls, errors = make(*variables)
    assert (calls[0][:5], errors) == (["collect", "--recipe", f"{name}.yaml", "--object", name], "")
    assert [call[0] for call in calls[1:]] == ["train-gen", "train-policy", "evaluate"]
    assert make(*variables) == ([], "")
    for file in inputs:
        os.utime(file, (time.time() + 60,) * 2)
        assert make(*variables)[0][0] == calls[0]
        os.utime(file, (0, 0))


def test_several_names_share_a_folder(make):
    (collect, *_), _ = make("OBJECT=tea-box mug")
    assert (
        " ".join(collect[3:9])
        == "--object tea-box --object mug --out runs/fast-tea-box+mug/data.h5"
    )


def test_the_papers_dataset_comes_from_a_trained_expert(make):
    calls, _ = make("RECIPE=paper", "SET=policy.steps=64", "RUN=run")
    assert [" ".join(call[:-3]) for call in calls[:3]] == [
        "collect --recipe paper --set policy.steps=64 --episodes 3 --out run/expert/data.h5",
        "train-policy --data run/expert/data.h5 --out run/expert --method visual-tactile",
        "collect --recipe paper --set policy.steps=64 --expert run/expert --out run/data.h5",
    ]
    assert [call[0] for call in calls[3:]] == ["train-gen", "train-policy", "evaluate"]
    assert all("--resume" in call for call in calls[:-1])


@pytest.mark.parametrize(
    ("variable", "message"),
    [("OBJECT=mug scans/thé vert", "must be the only OBJECT"), ("RUN=my run", "with spaces")],
)
def test_what_make_cannot_do_is_named(make, variable, message):
    calls, errors = make(variable)
    assert not calls
    assert message in errors
