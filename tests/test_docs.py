import re
import shlex
from pathlib import Path

from skewstream.sweep.catalogue import options

DOCS = Path(__file__).parents[1] / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


def test_the_examples_in_the_docs_run(sweep):
    (command,) = blocks("sweeps.md", "sh")
    assert sweep(*shlex.split(command)[2:])[0] == 0
    for page in ("streams.md", "learners.md", "results.md"):
        (program,) = blocks(page, "python")
        exec(program, {})
    assert Path("outputs/sea/report/index.html").exists()


def test_every_learner_and_stream_is_in_the_docs():
    for group in ("learner", "stream"):
        page = (DOCS / f"{group}s.md").read_text("utf-8")
        assert [name for name in options(group) if not re.search(rf"[`=]{name}`", page)] == []
