"""The output files and the termination behavior that all commands share."""

import json
import os
import signal
import subprocess
import sys

import pytest
from batch_support import COUNTER_DOMAIN_SOURCE, wait_until, write_files

from asp_playgol import Library, SavedLibrary, SavedProgram
from asp_playgol.logic.parser import parse_clause

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell and signals")

FILL_COMMAND = "fill t.csv --from a --to b --library empty.json"
PRINTING_COMMANDS = [
    "build b.json",
    "encode b.json --task month --clauses 1",
    "show f.json",
    "apply f.json t.csv",
    FILL_COMMAND,
]


def format_build_file(*tasks, **settings):
    return json.dumps({"domain": "counter.py", "play": {"tasks": 0}, "build": settings, "tasks": tasks})


def make_task(name="month", output=3, start=1):
    return {"name": name, "train": [[start, output]]}


@pytest.fixture(autouse=True)
def input_files(tmp_path):
    write_files(
        tmp_path,
        counter_py=COUNTER_DOMAIN_SOURCE,
        b_json=format_build_file(make_task()),
        t_csv="a,b\nann,a\nbob,b\ncat,c\ndan,\n",
    )
    SavedLibrary("strings", {}, Library()).save(tmp_path / "empty.json")
    SavedProgram("strings", {}, "b", "f", (parse_clause("f(A,B):-copy1(A,B)."),)).save(tmp_path / "f.json")


@pytest.fixture
def run_shell(tmp_path):
    """A function that runs `asp-playgol` in a shell, with a command line that may have redirections."""

    def run_command(command_line, env=None, **streams):
        return subprocess.run(
            ["sh", "-c", f'"$0" -m asp_playgol {command_line}', sys.executable],
            cwd=tmp_path,
            encoding="utf-8",
            env={**os.environ, **(env or {})},
            timeout=120,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams},
        )

    return run_command


def read_all_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command_line",
    [
        "build month.json --out .",
        "build listed.yaml --out .",
        "build b.json --library out/month.json --out out",
        "play b.json -o counter.py",
        "play listed.yaml -o month.json",
        "apply f.json t.csv -o f.json",
        "apply f.json t.csv >> t.csv",
        "apply f.json -o /dev/stdout < t.csv >> t.csv",
        f"{FILL_COMMAND} -o empty.json",
        f"{FILL_COMMAND} --save empty.json",
    ],
)
@pytest.mark.sampled
def test_no_input_is_overwritten(run_shell, tmp_path, command_line):
    month = json.dumps([make_task()]) if "listed" in command_line else format_build_file(make_task())
    write_files(tmp_path, month_json=month, listed_yaml="{domain: counter.py, play: {tasks: 0}, tasks: month.json}")
    SavedLibrary("counter.py", {}, Library()).save(tmp_path / "out/month.json")
    original_contents, completed = read_all_files(tmp_path), run_shell(command_line)
    assert (completed.returncode, "this run reads that file" in completed.stderr) == (2, True)
    assert read_all_files(tmp_path) == original_contents


@pytest.mark.slow
def test_files_of_a_now_unsolved_task_are_renamed_as_stale(run_shell, tmp_path):
    assert run_shell("build b.json --out out --emit-lp out").returncode == 0
    program = (tmp_path / "out/month.json").read_text()
    write_files(tmp_path, b_json=format_build_file(make_task(output=0), max_clauses=2))
    completed = run_shell("build b.json --out out --emit-lp out")
    assert (completed.returncode, "out/month.json.stale" in completed.stderr) == (1, True)
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["month.json.stale", "month.lp.stale"]
    assert (tmp_path / "out/month.json.stale").read_text() == program


def test_dev_stdout_is_appended_to(run_shell, tmp_path):
    write_files(tmp_path, log_txt="earlier\n")
    assert run_shell("apply f.json t.csv -o /dev/stdout >> log.txt").returncode == 0
    assert (tmp_path / "log.txt").read_text() == "earlier\na\na\nb\nc\nd\n"


@pytest.mark.parametrize(
    ("command_line", "saved"), [(f"{FILL_COMMAND} --save p.json", "p.json"), ("build b.json --out .", "month.json")]
)
@pytest.mark.slow
def test_broken_pipe_exits_141_after_saving_the_program(run_shell, tmp_path, command_line, saved):
    reader, writer = os.pipe()
    os.close(reader)
    completed = run_shell(command_line, stdout=writer)
    os.close(writer)
    assert (completed.returncode, completed.stderr.removeprefix("No play.\n")) == (141, "")
    assert json.loads((tmp_path / saved).read_text())["clauses"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize(
    "command_line",
    [*(f"{command_line} > /dev/full" for command_line in [*PRINTING_COMMANDS, "--help"]), "show f.json >&-"],
)
@pytest.mark.sampled
def test_unwritable_standard_output_gives_a_one_line_error(run_shell, command_line):
    completed = run_shell(command_line)
    [message] = completed.stderr.removeprefix("No play.\n").splitlines()
    assert (completed.returncode, message.startswith("Error: standard output: cannot be written")) == (2, True)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, file names are always Unicode")
def test_file_name_outside_the_locale_encoding_gives_a_one_line_error(run_shell, tmp_path):
    write_files(tmp_path, b_json=format_build_file(make_task("größe")))
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "größe" in run_shell("build b.json", ascii_only).stdout
    completed = run_shell("build b.json --out out", ascii_only)
    assert (completed.returncode, len(completed.stderr.splitlines()), "PYTHONUTF8=1" in completed.stderr) == (
        2,
        1,
        True,
    )


@pytest.mark.parametrize(
    "command_line",
    [
        "apply f.json t.csv --from a --to b --to c",
        f"{FILL_COMMAND} -o one.csv --out=two.csv",
        "build b.json --play 1 --play 2",
        "build b.json --set play.seed=1 --seed 2",
    ],
)
def test_repeated_option_is_rejected(run_shell, command_line):
    completed = run_shell(command_line)
    assert (completed.returncode, "takes one value" in completed.stderr) == (2, True)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
@pytest.mark.slow
def test_signal_ends_a_build_with_a_report_of_finished_tasks(tmp_path, name):
    write_files(
        tmp_path,
        b_json=format_build_file(make_task(), make_task("stuck", 1001, 1000), make_task("never"), timeout=600),
        never_json="old",
    )
    command = [sys.executable, "-m", "asp_playgol", "build", "b.json", "--jobs", "1", "--out", "."]
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, cwd=tmp_path, stdout=pipe, stderr=pipe, text=True, start_new_session=True
    ) as process:
        try:
            wait_until(lambda: (tmp_path / "stuck").exists() and (tmp_path / "month.json").exists())
            for _ in range(200):  # repeated signals must not prevent the report
                os.killpg(process.pid, getattr(signal, name))
            output, messages = process.communicate(timeout=60)
        finally:
            process.kill()
    assert (process.returncode, "% Solved 1 of 3 tasks." in output) == (130, True)
    assert messages == "These are from an earlier run, as their tasks did not finish: never.json.\nInterrupted.\n"
