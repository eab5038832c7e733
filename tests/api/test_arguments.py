"""The API accepts the usual argument types, and otherwise raises an error that names the parameter."""

import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from batch_support import COUNTER_DOMAIN_SOURCE, write_files

from asp_playgol import (
    Agent,
    BuildFile,
    BuildSettings,
    Domain,
    DomainSpec,
    InputError,
    Library,
    PlaySettings,
    Runner,
    SavedLibrary,
    SavedProgram,
    Task,
    Teacher,
    build,
    encode,
    learn,
    open_executor,
    play,
    read_build_file,
    read_curriculum,
)
from asp_playgol.logic.parser import parse_clause
from asp_playgol.settings import BUILD_KEYS, PLAY_KEYS

NO_PLAY = {"play": PlaySettings(tasks=0), "settings": BuildSettings(timeout=120)}
PAIRS = [("ab", "b"), ("cd", "d")]
FILE = BuildFile("strings-paper", [Task("tail", PAIRS)], PlaySettings(tasks=0))
NOTEBOOK = """
import functools, typing
import helper
from asp_playgol import Domain, PlaySettings, learn

class Level(typing.NamedTuple):
    height: int

    def climb(self):
        return Level(self.height + helper.get_stride()) if self.height < TOP else None

@functools.cache
def is_even(level):
    return level.height % 2 == 0

TOP, method = 20, Level.climb
open("helper.py", "w").write("raise SystemExit")
domain = Domain(steps={"climb": lambda level: level.climb()}, tests={"is_even": is_even}, read=Level)
[answer] = learn([[1, 7]], 4, domain=domain, play=PlaySettings(5), jobs=1).answers
print(answer, type(answer) is Level, Level.climb is method)
"""


@pytest.mark.parametrize(
    ("train", "query", "expected"),
    [
        (PAIRS, "xy", ["y"]),
        (dict(PAIRS), ("xy", "pq"), ["y", "q"]),
        ((pair for pair in PAIRS), (text for text in ["xy"]), ["y"]),
        (np.array(PAIRS), np.array(["xy", "pq"]), ["y", "q"]),
        (PAIRS, None, []),
    ],
)
def test_learn_accepts_iterables_and_a_single_query(train, query, expected, workers):
    result = learn(train, query, domain="strings-paper", jobs=workers, **NO_PLAY)
    assert (result.solved, list(result.answers)) == (True, expected)


def test_clause_prints_as_prolog(workers):
    result = learn(PAIRS, domain="strings-paper", jobs=workers, **NO_PLAY)
    assert tuple(parse_clause(str(clause)) for clause in result.program) == result.program
    assert f"{result.program[0].head}" == "f(A,B)"


def test_paths_and_a_bare_task_name_are_accepted(tmp_path, workers):
    write_files(
        tmp_path,
        counter_py=COUNTER_DOMAIN_SOURCE,
        tasks_yaml="[{name: ab, train: [[1, 2]]}, {name: a, train: [[1, 3]]}]",
    )
    write_files(tmp_path, build_yaml="{domain: counter.py, tasks: tasks.yaml}")
    SavedLibrary("counter.py", {}, Library()).save(library := str(tmp_path / "library.json"))
    report = build(str(tmp_path / "build.yaml"), only="ab", library=library, jobs=workers)
    assert [(result.name, result.solved) for result in report.tasks] == [("ab", True)]
    assert json.loads(json.dumps(report.to_json()))["play"]["source"] == "file"
    file = read_build_file(tmp_path / "build.yaml", {"tasks": Path("tasks.yaml"), "build.without": ("lines",)})
    assert (len(file.tasks), file.build.without) == (2, ("lines",))
    assert DomainSpec.find("counter.py", directory=str(tmp_path)) == file.domain


def test_constraints_accept_a_path(tmp_path, workers):
    write_files(tmp_path, rules_lp=":- not impossible. impossible :- 1 = 2.")
    for path in (tmp_path / "rules.lp", str(tmp_path / "rules.lp")):
        settings = BuildSettings(max_clauses=1, timeout=120, constraints=path)
        result = learn(PAIRS, domain="strings-paper", play=PlaySettings(0), settings=settings, jobs=workers)
        assert (result.status, "Your constraints" in result.reason) == ("no_program", True)


def test_domain_object_with_closures_and_local_classes_reaches_workers(workers):
    class Level(NamedTuple):
        height: int

    def make_domain(stride):
        return Domain(steps={"up": lambda s: Level(s.height + stride) if s.height < 20 else None}, read=Level)

    for stride in (1, 3):
        result = learn([[1, 1 + 2 * stride]], 5, domain=make_domain(stride), play=PlaySettings(4), jobs=workers)
        assert result.answers == [Level(5 + 2 * stride)]


def test_saved_program_of_a_domain_object_runs_with_that_object(workers):
    domain = Domain(steps={"up": lambda number: number + 1 if number < 20 else None})
    program = SavedProgram.of(learn([[1, 3]], domain=domain, jobs=workers, **NO_PLAY), domain)
    assert Runner(program, domain)(5) == 7
    with pytest.raises(InputError, match="pass that object"):
        Runner(program)


def test_modified_copy_of_a_shipped_domain_reaches_workers(workers):
    domain = replace(DomainSpec.find("strings-paper").load(), costs={})
    assert learn(PAIRS, "xy", domain=domain, jobs=workers, **NO_PLAY).answers == ["y"]


@pytest.mark.slow
def test_script_domain_is_sent_by_value(tmp_path):
    write_files(tmp_path, helper_py="def get_stride():\n    return 3")
    run = subprocess.run([sys.executable, "-c", NOTEBOOK], cwd=tmp_path, capture_output=True, text=True, timeout=240)
    assert (run.stdout, run.stderr) == ("Level(height=10) True True\n", "")


def test_unpicklable_domain_object_is_rejected(workers):
    lock = threading.Lock()
    with pytest.raises(InputError, match="domain: cannot be sent to the workers"):
        learn([[1, 2]], domain=Domain(steps={"up": lambda n: lock and n + 1}), jobs=workers, **NO_PLAY)


@pytest.mark.parametrize("jobs", [-1, 0, 1.5, "2", True, 10**6, [1], ThreadPoolExecutor()])
def test_invalid_jobs_are_rejected(jobs):
    for call in (lambda: learn(PAIRS, jobs=jobs), lambda: play(FILE, jobs=jobs), lambda: open_executor(jobs)):
        with pytest.raises(InputError, match=r"^jobs: expected"):
            call()


@pytest.mark.parametrize(
    ("parameter", "call"),
    [
        ("train", lambda: learn(None)),
        ("train", lambda: learn("ab")),
        ("train", lambda: learn([5])),
        ("train", lambda: learn([{"input": "a", "output": "b"}])),
        ("train", lambda: learn([{"a", "b"}])),
        ("query", lambda: learn(PAIRS, b"xy")),
        ("domain", lambda: learn(PAIRS, domain=None)),
        ("name", lambda: learn(PAIRS, name=5)),
        ("play", lambda: learn(PAIRS, play=False)),
        ("settings", lambda: learn(PAIRS, settings={"timeout": 5})),
        ("constraints", lambda: learn(PAIRS, settings=BuildSettings(constraints=":- a."))),
        ("file", lambda: build(None)),
        ("only", lambda: build(FILE, only=[1])),
        ("library", lambda: build(FILE, library=(Library(), None))),
        ("on_result", lambda: build(FILE, on_result=[])),
        ("progress", lambda: play(FILE, progress=True)),
        ("task", lambda: encode(FILE, 0, 1)),
        ("clauses", lambda: encode(FILE, "tail", "2")),
        ("tasks", lambda: BuildFile("strings", PAIRS)),
        ("path", lambda: read_build_file(None)),
        ("overrides", lambda: read_build_file("build.yaml", ["play.tasks=0"])),
        ("options", lambda: DomainSpec.find("robots", {"size": object()})),
        ("scheduler", lambda: open_executor(scheduler=8786)),
        ("timeout", lambda: BuildSettings(timeout="5")),
        ("timeout", lambda: BuildSettings(timeout=float("nan"))),
        ("dependent", lambda: BuildSettings(dependent="false")),
        ("seed", lambda: PlaySettings(seed=None)),
        ("steps", lambda: Domain(steps=[abs])),
        ("primitive up", lambda: Domain(steps={"up": 1})),
        ("viable", lambda: Domain(steps={"up": abs}, viable=True)),
        ("library", lambda: Agent(library=5)),
        ("seconds", lambda: Agent(seconds=-1)),
        ("char", lambda: Agent(play=False).step(0, 7)),
        ("curriculum", lambda: Teacher("curriculum.yaml")),
        ("step_function", lambda: next(Teacher(read_curriculum()).teach(lambda reward, char: ""))),
    ],
)
def test_invalid_argument_error_names_the_parameter(parameter, call):
    with pytest.raises(InputError, match=rf"\b{parameter}\b"):
        call()


def test_settings_accept_numpy_values_and_the_spellings_of_a_build_file():
    settings = BuildSettings(np.int64(3), np.float32(2), noise="auto", prune=np.False_, without="lines")
    assert settings == BuildSettings(3, 2.0, auto_noise=True, prune=False, without=("lines",))
    assert json.loads(json.dumps(settings.to_json()))["max_clauses"] == 3


def test_every_setting_has_a_key():
    assert {field.name for field in fields(PlaySettings)} == {field.name for field in PLAY_KEYS.values()}
    assert {field.name for field in fields(BuildSettings)} == {"auto_noise", *(f.name for f in BUILD_KEYS.values())}
