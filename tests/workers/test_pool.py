import json
import os
import re
import signal
import sys
from importlib.util import find_spec

import psutil
import pytest
from batch_support import COUNTER_DOMAIN_SOURCE, have_all_exited, perform_action, wait_until, write_files
from support import DOMAINS

from asp_playgol import open_executor, play, read_build_file
from asp_playgol.cli.commands import WORKER_IMPORTS
from asp_playgol.workers import system
from asp_playgol.workers.executor import WorkerFailure
from asp_playgol.workers.pool import LocalPool

HANGING_BUILD = """
domain: counter.py
play: {tasks: 0}
build: {timeout: 600}
tasks:
  - {name: easy, train: [[1, 3]]}
  - {name: stuck, train: [[1000, 1001]]}
"""


def run_items(executor, items, timeouts=None):
    outcomes_by_index = dict(executor.map(perform_action, [], items, timeouts or [120] * len(items)))
    return [outcomes_by_index[index] for index in range(len(items))]


def test_timeout_applies_during_grounding_and_with_gil_held(workers):
    grounding, holding_gil, after = run_items(workers, ["ground", "hold the GIL", 7], [0.1, 0.1, 120])
    assert grounding.timed_out and holding_gil.timed_out
    assert after == 7


def test_worker_death_fails_only_one_item_of_a_chunk(workers):
    items = [*range(200), "die", *range(200)]
    results = run_items(workers, items)
    failure = results.pop(200)
    assert isinstance(failure, WorkerFailure) and not failure.timed_out
    assert results == [*range(200), *range(200)]


def test_exception_reaches_caller_and_pool_stays_usable(workers):
    with pytest.raises(ValueError, match="from the worker"):
        run_items(workers, [1, "raise", 2])
    assert run_items(workers, [1, 2]) == [1, 2]


def test_shared_argument_is_cached_until_memory_grows(recwarn):
    with open_executor(1) as executor:
        assert run_items(executor, ["count", "count", "grow", "count"]) == [1, 2, "grow", 1]
    assert not recwarn


@pytest.mark.slow
def test_hanging_step_fails_only_its_task(cli, tmp_path):
    write_files(tmp_path, counter_py=COUNTER_DOMAIN_SOURCE, build_yaml=HANGING_BUILD)
    run = cli("build", "build.yaml", "--json", "--timeout", 1.5, "--jobs", 2)
    assert [task["status"] for task in json.loads(run.stdout)["tasks"]] == ["solved", "timeout"]


@pytest.fixture
def hanging_build(start, tmp_path):
    write_files(tmp_path, counter_py=COUNTER_DOMAIN_SOURCE, build_yaml=HANGING_BUILD)
    return start("-m", "asp_playgol", "build", "build.yaml", "--json", "--jobs", 1)


def test_sigint_prints_finished_tasks_and_leaves_no_process(hanging_build, tmp_path):
    wait_until((tmp_path / "stuck").exists)
    children = hanging_build.children(recursive=True)
    os.killpg(hanging_build.pid, signal.SIGINT)
    output, messages = hanging_build.communicate(timeout=60)
    assert (hanging_build.returncode, messages) == (130, "Interrupted.\n")
    assert [task["name"] for task in json.loads(output)["tasks"]] == ["easy"]
    assert wait_until(lambda: have_all_exited(children))


def test_sigint_during_worker_startup_prints_no_traceback(hanging_build):
    def is_worker_starting():
        workers = [child for child in hanging_build.children() if "serve_requests(" in " ".join(child.cmdline())]
        return workers and workers[0].memory_info().rss > 9 * 2**20  # Python has set its signal handlers

    wait_until(is_worker_starting)
    os.killpg(hanging_build.pid, signal.SIGINT)
    _, messages = hanging_build.communicate(timeout=60)
    assert (hanging_build.returncode, messages) == (130, "Interrupted.\n")


def test_workers_exit_when_parent_is_killed(hanging_build, tmp_path):
    wait_until((tmp_path / "stuck").exists)
    children = hanging_build.children(recursive=True)
    hanging_build.kill()
    assert children and wait_until(lambda: have_all_exited(children), 30)


def test_script_needs_no_main_guard(start, tmp_path):
    script = """
from asp_playgol import PlaySettings, learn
print("begun")
print(learn([["ab", "b"]], ["xy"], domain="strings-paper", play=PlaySettings(0)).answers)
"""
    write_files(tmp_path, script_py=script)
    assert start("script.py").communicate(timeout=120) == ("begun\n['y']\n", "")


@pytest.mark.parametrize("sampler", ["uniform", "curious"])
@pytest.mark.slow
def test_library_is_independent_of_worker_count(sampler, workers, tmp_path, monkeypatch):
    write_files(tmp_path, build_yaml="{domain: robots, options: {size: 3}, tasks: []}")
    file = read_build_file(tmp_path / "build.yaml", {"play.tasks": 20, "play.sampler": sampler})
    libraries = []
    for jobs in (1, workers):
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / f"cache {len(libraries)}"))
        libraries.append(play(file, jobs=jobs)[0])
    assert libraries[0].costs
    assert repr(libraries[0]) == repr(libraries[1])


def list_imported_modules(run):
    return re.findall(r"^import time:.*\| +(\S+)$", run.stderr, re.M)


@pytest.mark.skipif(sys.platform != "linux", reason="workers are forked only there")
def test_forked_worker_repeats_no_imports(cli):
    run = cli("build", DOMAINS / "family/build.yaml", "--jobs", 1, env={"PYTHONPROFILEIMPORTTIME": "1"})
    modules = list_imported_modules(run)
    assert (run.returncode, modules.count("asp_playgol"), modules.count("clingo")) == (0, 1, 1)
    assert not {"rich", "psutil", "importlib.metadata", "multiprocessing"}.intersection(modules)


def test_preloaded_modules_exist():
    assert all(find_spec(name) for names in WORKER_IMPORTS.values() for name in names)


def test_idle_worker_exits_and_is_replaced():
    with LocalPool(1, idle_timeout=0.2) as pool:
        [first] = run_items(pool, ["pid"])
        wait_until(lambda: not psutil.pid_exists(first) or have_all_exited([psutil.Process(first)]))
        assert run_items(pool, ["pid", 7])[1] == 7


def test_startup_output_is_not_read_as_a_reply(tmp_path, monkeypatch):
    write_files(tmp_path, sitecustomize_py="print('hello', end='', flush=True)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with open_executor(1) as executor:
        assert run_items(executor, [7]) == [7]


def test_busy_worker_exits_when_its_pipe_closes(start, tmp_path):
    """Linux kills only workers that the main thread started, so this exercises the mechanism that Windows needs."""
    script = """
import threading
from asp_playgol import open_executor
def run():
    with open_executor(1) as executor:
        list(executor.map(exec, "open('busy', 'w').close()\\nwhile True: pass", [{}], [600]))
threading.Thread(target=run).start()
"""
    process = start("-c", script)
    wait_until((tmp_path / "busy").exists)
    children = process.children(recursive=True)
    process.kill()
    assert children and wait_until(lambda: have_all_exited(children), 30)


@pytest.mark.skipif(sys.platform != "linux", reason="reads cgroup files")
@pytest.mark.parametrize(("quota", "is_limited"), [("50000 100000", True), ("max 100000", False)])
def test_cgroup_quota_limits_core_count(tmp_path, monkeypatch, quota, is_limited):
    (tmp_path / "cpu.max").write_text(quota)
    monkeypatch.setattr(system, "_CGROUP", tmp_path)
    assert system.count_usable_cores() == (1 if is_limited else len(os.sched_getaffinity(0)))
