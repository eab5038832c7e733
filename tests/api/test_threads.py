"""The API is thread-safe and changes no process-wide state."""

import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest
from batch_support import perform_action, write_files

from asp_playgol import (
    BuildFile,
    BuildSettings,
    DomainSpec,
    InputError,
    PlaySettings,
    Task,
    build,
    learn,
    open_executor,
    play,
)
from asp_playgol.workers.executor import WorkerFailure

NO_PLAY = {"play": PlaySettings(tasks=0), "settings": BuildSettings(timeout=120)}
STRIDE_DOMAIN = """
from asp_playgol import Domain

def up(number):
    from stride import STRIDE
    return number + STRIDE if number < 40 else None

def read(number):
    from stride import STRIDE
    return number + 0 * STRIDE

domain = Domain(steps={"up": up}, read=read, metarules=["ident", "chain"])
"""
STATE_SCRIPT = """
import decimal, gc, json, os, random, signal, sys, threading, warnings
import numpy, clingo
import stride
from asp_playgol import PlaySettings, Runner, SavedProgram, DomainSpec, explain, learn, open_executor

def get_state():
    return [
        sys.stdout, sys.stderr, list(sys.path), list(sys.meta_path), sys.modules["stride"], dict(os.environ),
        [signal.getsignal(number) for number in signal.valid_signals()], signal.getitimer(signal.ITIMER_REAL)[1],
        sys.getrecursionlimit(), random.getstate(), gc.get_threshold(), gc.isenabled(), gc.get_freeze_count(),
        repr(decimal.getcontext()), list(warnings.filters), os.getcwd(),
    ]

def check_state(*_):
    if get_state() != initial:
        changes.append([index for index, (old, new) in enumerate(zip(initial, get_state())) if old != new])

def run(pool):
    result = learn([[1, 3]], [5], domain="own/d.py", play=PlaySettings(3), jobs=pool)
    program = SavedProgram.of(result, DomainSpec.find("own/d.py"))
    program.save(f"{threading.get_ident()}.json")
    explain(program, "own/d.py")
    answers.append([result.answers, Runner(program, "own/d.py")(7)])

initial, changes, answers = get_state(), [], []
with open_executor(1) as pool:
    threads = [threading.Thread(target=run, args=(pool,)) for _ in range(2)]
    for thread in threads:
        thread.start()
    run(pool)
    for thread in threads:
        thread.join()
check_state()
print(json.dumps([changes, answers]))
"""


def write_stride_domain(directory, stride, suffix=""):
    directory.mkdir()
    write_files(directory, d_py=STRIDE_DOMAIN + suffix, stride_py=f"STRIDE = {stride}")
    return directory / "d.py"


def test_threads_that_share_a_pool_get_their_own_results(workers, tmp_path):
    """The domains also have modules with the same name."""
    paths = {stride: write_stride_domain(tmp_path / str(stride), stride) for stride in (1, 2, 3, 4)}

    def learn_stride(stride):
        return learn([[1, 1 + 2 * stride]], [10], domain=paths[stride], jobs=workers, **NO_PLAY).answers

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(learn_stride, [*paths] * 2)) == [[12], [14], [16], [18]] * 2


@pytest.mark.slow
def test_threads_play_the_same_libraries_as_one_thread(workers, tmp_path, monkeypatch):
    files = [BuildFile(DomainSpec.find("robots", {"size": size}), [], PlaySettings(tasks=12)) for size in (2, 3)]
    libraries = []
    for thread_count in (1, 2):
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / str(thread_count)))
        with ThreadPoolExecutor(thread_count) as threads:
            libraries.append(list(threads.map(lambda file: play(file, jobs=workers)[0], files)))
    assert libraries[0] == libraries[1]
    assert all(library.costs for library in libraries[0])


def test_concurrent_runs_keep_their_own_outcomes_errors_and_failures(workers):
    def check_run(seed):
        random = Random(seed)
        items = [f"{seed}:{index}" for index in range(random.randint(0, 60))]
        failure = random.choice([None, None, "raise", "die", threading.Lock()])
        outcomes = workers.map(perform_action, [], [*items, failure], [120] * (len(items) + 1))
        if failure not in (None, "die"):
            with pytest.raises(ValueError if failure == "raise" else TypeError):
                list(outcomes)
            return
        by_index = dict(outcomes)
        assert isinstance(by_index.pop(len(items)), WorkerFailure) == (failure == "die")
        assert by_index == dict(enumerate(items))

    with ThreadPoolExecutor(5) as threads:
        list(threads.map(check_run, range(20)))


def test_on_result_may_use_the_pool_of_its_own_build(tmp_path):
    path = write_stride_domain(tmp_path / "domain", 1)
    tasks = [Task(f"add{amount}", [[1, 1 + amount]], query=[10]) for amount in (1, 2, 3)]
    inner_answers = []
    with open_executor(1) as pool:

        def learn_again(result):
            inner_answers.extend(learn([[10, *result.answers]], [20], domain=path, jobs=pool, **NO_PLAY).answers)

        report = build(BuildFile(path, tasks, *NO_PLAY.values()), jobs=pool, on_result=learn_again)
    assert [result.answers for result in report.tasks] == [[11], [12], [13]]
    assert inner_answers == [21, 22, 23]
    with pytest.raises(InputError, match="jobs: this executor is closed"):
        learn([[1, 2]], domain=path, jobs=pool, **NO_PLAY)


def test_suspended_run_with_a_hanging_worker_blocks_no_other_run():
    with open_executor(1) as pool:
        outer = pool.map(perform_action, [], [1, "hold the GIL"], [120, 0.1])
        assert next(outer) == (0, 1)
        assert list(pool.map(perform_action, [], [7], [120])) == [(0, 7)]
        assert next(outer)[1].timed_out


@pytest.mark.skipif(sys.platform == "win32", reason="reads the interval timer")
@pytest.mark.slow
def test_process_wide_state_is_unchanged_during_and_after_the_calls(tmp_path):
    """The domain's hook checks the state while the API runs it. The caller has a module named like the domain's."""
    check_in_hook = """
import dataclasses, sys
def read_and_check(number):
    getattr(sys.modules["__main__"], "check_state", int)()
    return read(number)
domain = dataclasses.replace(domain, read=read_and_check)
"""
    write_stride_domain(tmp_path / "own", 2, check_in_hook)
    write_files(tmp_path, script_py=STATE_SCRIPT, stride_py="STRIDE = 100")
    run = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, timeout=240)
    assert run.stderr == ""
    assert json.loads(run.stdout) == [[], [[[7], 9]] * 3]
