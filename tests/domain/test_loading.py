"""Loading a domain file with the modules that it imports and the files that it reads."""

import json
import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from batch_support import write_files

from asp_playgol import (
    BuildFile,
    BuildSettings,
    DomainSpec,
    InputError,
    PlaySettings,
    SavedProgram,
    Task,
    build,
    read_batch_file,
    to_python,
)
from asp_playgol.domain import loading

DOMAIN = """
import importlib, pathlib, sys
from asp_playgol import Domain
HERE = pathlib.Path(__file__).parent
{top}

def up(number):
    {inside}
    return number + STRIDE if number < 30 else None

domain = Domain(steps={{"up": up}}, metarules=["ident", "chain"])
"""
DEPENDENCY_CASES = {
    "beside": ("from stride import STRIDE", "pass", "stride.py"),
    "when called": ("", "from stride import STRIDE", "stride.py"),
    "by a computed name": ("STRIDE = importlib.import_module('str' + 'ide').STRIDE", "pass", "stride.py"),
    "through a package": ("from parts import STRIDE", "pass", "parts/inner.py"),
    "from a namespace package": ("from plain.inner import STRIDE", "pass", "plain/inner.py"),
    "from elsewhere": ("sys.path.append(str(HERE / 'lib'))\nfrom stride import STRIDE", "pass", "lib/stride.py"),
    "as data": ("STRIDE = int((HERE / 'stride.txt').read_text()[-1])", "pass", "stride.txt"),
}


@pytest.fixture(autouse=True)
def isolate_import_path(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))


def set_stride(path, stride):
    """Write a module with a constant size and modification time, which are all that Python's bytecode cache checks."""
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"STRIDE = {stride}")
    os.utime(path, (10**9, 10**9))


@pytest.mark.parametrize("case", DEPENDENCY_CASES)
@pytest.mark.sampled
def test_edited_dependency_invalidates_library_and_batch_cells(case, tmp_path, workers):
    module_code, step_code, edited = DEPENDENCY_CASES[case]
    build_yaml = "{domain: d.py, play: {tasks: 3}, tasks: [{name: f, train: [[1, 5]]}]}"
    write_files(
        tmp_path, d_py=DOMAIN.format(top=module_code, inside=step_code), b_yaml=build_yaml, batch_yaml="{build: b.yaml}"
    )
    (tmp_path / "parts").mkdir()
    write_files(tmp_path / "parts", __init___py="from .inner import STRIDE")

    def build_with_stride(stride):
        set_stride(tmp_path / edited, stride)
        [cell] = read_batch_file(tmp_path / "batch.yaml").cells
        report = build(cell.build_file, jobs=workers)
        return report.play.source, report.tasks[0].solved, cell.key

    *first, key = build_with_stride(2)
    assert (first, build_with_stride(2)) == (["played", True], ("cache", True, key))
    *edited_run, other_key = build_with_stride(9)
    assert (edited_run, other_key != key) == (["played", False], True)
    assert not list(tmp_path.rglob("__pycache__"))


def test_same_named_modules_of_two_domains_are_isolated(tmp_path):
    domains = []
    for stride in (1, 2):
        set_stride(tmp_path / str(stride) / "stride.py", stride)
        write_files(tmp_path / str(stride), d_py=DOMAIN.format(top="", inside="from stride import STRIDE"))
        domains.append(DomainSpec.find("d.py", directory=tmp_path / str(stride)).load())
    assert [domain.steps["up"](0) for domain in domains * 2] == [1, 2, 1, 2]


def test_modules_and_classes_reach_workers_without_the_files(tmp_path, workers):
    source = """
from asp_playgol import Domain
from count import Count
domain = Domain(steps={"up": lambda c: Count(c.n + 1) if c.n < 9 else None}, read=Count, show=lambda c: c.n)
"""
    write_files(tmp_path, d_py=source, count_py="import typing\nclass Count(typing.NamedTuple):\n    n: int")
    file = BuildFile(DomainSpec.find("d.py", directory=tmp_path), [Task("f", [[1, 3]], query=[4])], PlaySettings(5))
    for path in tmp_path.glob("*.py"):
        path.unlink()
    assert build(file, jobs=workers).tasks[0].answers == [6]


def test_sibling_file_does_not_shadow_an_installed_module(tmp_path):
    source = DOMAIN.format(top="import colorsys, yaml\nSTRIDE = yaml.safe_load('1')", inside="pass")
    write_files(tmp_path, d_py=source, colorsys_py="1 / 0", yaml_py="1 / 0")
    assert DomainSpec.find("d.py", directory=tmp_path).load().steps["up"](1) == 2


def test_error_in_a_module_has_its_line_number(tmp_path):
    write_files(tmp_path, d_py="import part", part_py="\n1 / 0")
    with pytest.raises(InputError, match=r"part\.py, line 2: ZeroDivisionError"):
        DomainSpec.find("d.py", directory=tmp_path)


def make_hanging_source(body, hook="read"):
    return f"from asp_playgol import Domain\ndef f(x):\n {body}\ndomain = Domain(steps={{'s': abs}}, {hook}=f)"


@pytest.mark.parametrize(("hook", "in_thread"), [("read", False), ("read_goal", True)])
@pytest.mark.slow
def test_hanging_reader_is_reported(hook, in_thread):
    spec = DomainSpec("d.py", {}, make_hanging_source("while True: pass", hook))
    check = BuildFile(spec, [Task("f", [[1, 2]])], build=BuildSettings(timeout=1)).check_tasks
    with ThreadPoolExecutor() as threads, pytest.raises(InputError, match=f"train 1: .* {hook} did not return"):
        threads.submit(check).result() if in_thread else check()


def test_hanging_load_is_reported(monkeypatch):
    monkeypatch.setattr(loading, "LOAD_TIMEOUT_SECONDS", 0.2)
    with pytest.raises(InputError, match=r"d\.py, line 2: the domain did not finish loading"):
        DomainSpec("d.py", {}, "def domain():\n while True: abs(1)").load()


@pytest.mark.skipif(sys.platform == "win32", reason="needs timer signals")
@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        ("while True:\n  try: __import__('time').sleep(9)\n  except: pass", 2, "read did not return"),
        ("sum(range(10**15))", -getattr(signal, "SIGVTALRM", 0), 'd.py", line 3 in f'),
    ],
)
@pytest.mark.slow
def test_command_exits_if_callback_is_uninterruptible(cli, tmp_path, body, status, message):
    shorter_grace_period = "\nfrom asp_playgol.domain import watchdog\nwatchdog._TERMINATION_GRACE_SECONDS = 0.2"
    tasks = [{"name": "f", "train": [[1, 2]]}]
    write_files(
        tmp_path,
        d_py=make_hanging_source(body) + shorter_grace_period,
        b_json=json.dumps({"domain": "d.py", "tasks": tasks}),
    )
    run = cli("build", "b.json", "--timeout", 1)
    assert (run.returncode, message in run.stderr) == (status, True)


def test_class_imported_only_in_a_worker_reaches_the_caller(tmp_path, workers):
    source = """
from asp_playgol import Domain
def show(number):
    from shown import Shown
    return Shown(number)
domain = Domain(steps={"up": lambda n: n + 1 if n < 9 else None}, show=show)
"""
    write_files(tmp_path, d_py=source, shown_py="import typing\nclass Shown(typing.NamedTuple):\n    n: int")
    file = BuildFile(tmp_path / "d.py", [Task("f", [[1, 3]], query=[4])], PlaySettings(0))
    assert repr(build(file, jobs=workers).tasks[0].answers) == "[Shown(n=6)]"


@pytest.mark.parametrize(
    "statement",
    [
        "import parts.inner\nSTRIDE = parts.inner.STRIDE",
        "import parts.inner as inner\nSTRIDE = inner.STRIDE",
        "from parts import inner\nSTRIDE = inner.STRIDE",
        "from parts.inner import *",
        "lazy from parts.inner import STRIDE",
        "from importlib import import_module\nSTRIDE = import_module('.inner', 'parts').STRIDE",
        "import parts, pkgutil\nSTRIDE = int(pkgutil.get_data(parts.__name__, 'inner.py')[-1:])",
        "try:\n from parts import missing\nexcept ImportError:\n STRIDE = 3",
    ],
)
def test_every_import_form_finds_a_private_module(tmp_path, statement):
    set_stride(tmp_path / "parts" / "inner.py", 3)
    write_files(tmp_path / "parts", __init___py="")
    write_files(tmp_path, d_py=DOMAIN.format(top=statement, inside="pass"))
    assert DomainSpec.find(tmp_path / "d.py").load().steps["up"](1) == 4
    assert "parts" not in sys.modules


def test_export_follows_import_of_a_private_module(tmp_path, workers):
    set_stride(tmp_path / "stride.py", 3)
    write_files(tmp_path, d_py=DOMAIN.format(top="from stride import STRIDE", inside="pass"))
    file = BuildFile(tmp_path / "d.py", [Task("f", [[1, 7]])], PlaySettings(0))
    program = SavedProgram.of(build(file, jobs=workers).tasks[0], file.domain)
    exec(to_python(program, tmp_path / "d.py"), namespace := {"__name__": "exported"})
    assert namespace["f"](10) == 16
