"""Runs each page's `sh` and `python` blocks in order, and saves those marked `file=NAME`."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from skewstream import load_runs
from skewstream.sweep.catalogue import options
from skewstream.sweep.jobs import expand
from skewstream.sweep.settings import require_sound

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"


def follow(page, sweep):
    text = (DOCS / page).read_text("utf-8")
    for language, name, content in re.findall(r"```(\w+)(?: file=(\S+))?\n(.*?)```", text, re.S):
        if name:
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_text(content)
        elif language == "python":
            exec(content, {})
        for line in content.replace("\\\n", "").splitlines() if language == "sh" else ():
            program, command, *rest = shlex.split(line, comments=True)
            if program == "python":
                subprocess.run([sys.executable, command, *rest], check=True)
            else:
                rest = ["report=true", "learner=auto", *rest] if command == "run" else rest
                status, output = sweep(*rest, command=command)
                assert status == 0, output


def test_the_examples_in_the_manual_run(sweep):
    for page in ("sweeps.md", "streams.md", "learners.md", "results.md", "clusters.md"):
        follow(page, sweep)
    assert Path("outputs/sea/report/index.html").exists()


def test_the_tutorial_on_comparing_a_classifier(sweep):
    follow("extending.md", sweep)
    runs = load_runs("outputs/mine")
    assert (len(runs), runs["auc"].min() > 0.6) == (8, True)


def test_the_tutorial_on_an_assay(sweep):
    follow("models.md", sweep)
    scores = pd.read_csv("scores.csv", index_col="id")
    assert scores["predicted"].to_dict() == {"candidate-1": 1, "candidate-2": 0}
    assert re.search(r"\[#7&D3\].*\[#8|\[#8&D1\][-=]\[#7", scores["subgraphs"]["candidate-1"])


@pytest.mark.parametrize("group", ["learner", "stream", "cluster"])
def test_every_option_is_in_the_docs(group):
    page = (DOCS / f"{group}s.md").read_text("utf-8")
    assert [name for name in options(group) if not re.search(rf"[`=]{name}`", page)] == []


def test_the_quickstart_prints_the_scores_in_the_readme(sweep):
    status, output = sweep("experiment=quickstart", "learner=geboost,gboost")
    shown = re.findall(r"^ (0\S* +\w+ +0\.\d)", (ROOT / "README.md").read_text("utf-8"), re.M)
    assert (status, len(shown)) == (0, 4)
    assert [row for row in shown if row not in output] == []


def test_the_commands_that_are_too_long_to_run_are_well_formed():
    pages = [
        page for page in (ROOT / "README.md", *DOCS.glob("*.md")) if page.name != "extending.md"
    ]
    text = "\n".join(page.read_text("utf-8") for page in pages).replace("\\\n", "")
    commands = re.findall(r"(?:^|`)skewstream run ([^`\n]*=[^`\n]*)", text, re.M)
    assert len(commands) > 10
    for command in commands:
        words = [word for word in shlex.split(command) if "=" in word]
        require_sound(expand([re.sub(r"path=.*", f"path='{__file__}'", word) for word in words]))
