import os
import subprocess
import sys
from collections import Counter

import pytest
from filelock import FileLock

SAMPLE_STRIDE = 5


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark the cases of a `sampled` test as `slow`, except for every fifth."""
    case_counts = Counter()
    for item in items:
        if item.get_closest_marker("sampled"):
            if case_counts[item.function] % SAMPLE_STRIDE:
                item.add_marker("slow")
            case_counts[item.function] += 1


@pytest.fixture(scope="session", autouse=True)
def cache_directory(tmp_path_factory):
    """One empty library cache for the whole run, so each library is played once."""
    base = tmp_path_factory.getbasetemp()
    directory = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(directory))
        yield directory


@pytest.fixture(scope="session")
def workers():
    """Worker processes that tests share, to save starting them each time."""
    from asp_playgol import open_executor

    with open_executor(2) as executor:
        yield executor


@pytest.fixture
def cli(tmp_path):
    """A function that runs the real command in the test's temporary directory."""

    def run_command(*args, stdin=None, env=None):
        return subprocess.run(
            [sys.executable, "-m", "asp_playgol", *map(str, args)],
            cwd=tmp_path,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env={**os.environ, **(env or {})},
            timeout=240,
        )

    return run_command


@pytest.fixture(scope="session")
def strings_library(workers, cache_directory):
    """The library that `strings` gets by default."""
    from asp_playgol import BuildFile, DomainSpec, play

    with FileLock(cache_directory.with_suffix(".lock")):
        return play(BuildFile(DomainSpec.find("strings"), []), jobs=workers)[0]
