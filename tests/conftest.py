import os
import shutil
import sys
from pathlib import Path

import pytest

from skewlearn.folders import cache_folder

TESTS = Path(__file__).parent


def pytest_collection_modifyitems(items):
    """Tests of real processes mostly wait, so they go first, beside those that compile."""
    items.sort(key=lambda item: "processes" not in getattr(item, "fixturenames", ()))


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Parsed files go to a fresh cache. Compiled kernels are shared, since they take long."""
    kernels, private = cache_folder() / "kernels", tmp_path_factory.mktemp("cache")
    kernels.mkdir(parents=True, exist_ok=True)
    (private / "kernels").symlink_to(kernels, target_is_directory=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SKEWSTREAM_CACHE", str(private))
        patch.setenv("PYTHONPATH", str(TESTS), prepend=os.pathsep)
        yield


@pytest.fixture(scope="session")
def shared():
    """Public data and reference figures, which the project may not redistribute."""
    folder = Path(os.environ.get("SKEWSTREAM_TEST_DATA", TESTS.parents[1] / "shared"))
    if not (folder / "data").is_dir():
        pytest.skip(f"the public data is not in {folder}; set SKEWSTREAM_TEST_DATA")
    return folder


@pytest.fixture
def sweep(tmp_path, capsys, monkeypatch):
    """Runs `skewstream run` in this process, on threads. Returns the exit status and the output."""
    from skewstream.cli import main

    shutil.rmtree(cache_folder() / "chunks", ignore_errors=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(*overrides, command="run"):
        defaults = (
            ["cluster=threads", "learner=geboost", "out=out", "report=false"]
            if command == "run"
            else []
        )
        defaults += ["-cd", str(TESTS / "conf")] if command not in ("report", "status") else []
        status = main([command, *defaults, *map(str, overrides)])
        captured = capsys.readouterr()
        return status, captured.out + captured.err

    return run


@pytest.fixture
def processes(tmp_path):
    from real_processes import Processes

    started = Processes(tmp_path)
    yield started
    started.stop_all()
