"""The output and exit status of each command."""

import json

import click
import pytest
from support import SPECIAL_STRINGS, find_optimal_size

from asp_playgol.cli.commands import COMMANDS, run_cli

BUILD_FILE_TEXT = """
domain: strings-paper
play: {tasks: 0}
tasks:
  - {name: last_letter, train: [[dog, g], [sheep, p]], test: [[cat, t]], query: [chicken]}
  - {name: impossible, train: [[a, b]]}
"""


@pytest.fixture(autouse=True)
def build_file(tmp_path):
    (tmp_path / "dog.yaml").write_text(BUILD_FILE_TEXT)


def test_solved_task_exits_0_without_warnings(cli):
    completed = cli("build", "dog.yaml", "--task", "last_letter")
    assert (completed.returncode, completed.stderr) == (0, "No play.\n")
    assert "test 1/1" in completed.stdout
    assert "last_letter(A,B):-skip1(A,C),last_letter(C,B)." in completed.stdout


def test_json_lists_tasks_in_order_and_an_unsolved_task_exits_1(cli):
    completed = cli("build", "dog.yaml", "--json")
    solved, unsolved = json.loads(completed.stdout)["tasks"]
    assert completed.returncode == 1
    assert (solved["status"], solved["answers"], solved["accuracy"]) == ("solved", ["n"], 1)
    assert (unsolved["status"], unsolved["program"]) == ("no_program", None)


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["build", "missing.yaml"], "missing.yaml: cannot be read"),
        (["build", "dog.yaml", "--task", "cat"], 'no task is named "cat"'),
        (["build", "dog.yaml", "--timeout", "0"], "build.timeout: expected seconds above 0"),
        (["build", "dog.yaml", "--set", "domain=robots"], 'task "last_letter", train 1: cannot read'),
        (["build", "dog.yaml", "--out", "dog.yaml"], "cannot be used as a "),
        (["show", "dog.yaml"], "not a saved library or program"),
    ],
)
@pytest.mark.sampled
def test_invalid_input_exits_2_without_a_traceback(cli, args, message):
    completed = cli(*args)
    assert (completed.returncode, completed.stdout) == (2, "")
    assert message in completed.stderr
    assert "Traceback" not in completed.stderr


def test_encoding_is_satisfiable_from_the_minimum_clause_count(cli):
    texts = [cli("encode", "dog.yaml", "--task", "last_letter", "--clauses", bound).stdout for bound in (2, 3)]
    assert list(map(find_optimal_size, texts)) == [None, 3]
    assert "% 1: '‸dog', wrote ''" in texts[1]


@pytest.mark.slow
def test_saved_library_is_shown_and_used(cli):
    assert cli("play", "dog.yaml", "--play", 30, "-o", "library.json").returncode == 0
    assert "used by" in cli("show", "library.json").stdout
    assert '"copy_then_skip" -> "copy1";' in cli("show", "library.json", "--graph").stdout
    report = json.loads(cli("build", "dog.yaml", "--library", "library.json", "--json").stdout)
    assert report["play"]["source"] == "file"


def test_special_task_names_are_escaped_in_paths_and_output(cli, tmp_path):
    tasks = [{"name": f"{name}.", "train": [["a", name]], "query": [name]} for name in SPECIAL_STRINGS]
    (tmp_path / "special.json").write_text(json.dumps({"domain": "strings", "play": {"tasks": 0}, "tasks": tasks}))
    completed = cli("build", "special.json", "--out", "out", "--emit-lp", "out")
    assert completed.returncode == 0
    assert completed.stdout.replace("\n", "").isprintable()
    assert len(list((tmp_path / "out").iterdir())) == 2 * len(SPECIAL_STRINGS)


def test_examples_do_not_overwrite_a_modified_file(cli, tmp_path):
    assert cli("examples", "copy").returncode == 0
    (tmp_path / "copy/strings/build.yaml").write_text("mine")
    assert cli("examples", "copy").returncode == 2
    assert (tmp_path / "copy/strings/build.yaml").read_text() == "mine"


def test_missing_shipped_file_suggests_the_examples_command(cli):
    completed = cli("build", "domains/strings/build.yaml")
    assert completed.returncode == 2
    assert "asp-playgol examples domains" in completed.stderr


def test_build_out_lists_the_data_in_saved_programs(cli, tmp_path):
    codes = {"OSL": "Norway", "LIM": "Peru", "RIX": "Latvia"}
    tasks = [
        {"name": "country", "train": [*codes.items(), *((code.lower(), name) for code, name in codes.items())]},
        {"name": "initial", "train": [["oak", "o"], ["elm", "e"]]},
    ]
    (tmp_path / "codes.json").write_text(json.dumps({"domain": "strings", "play": {"tasks": 0}, "tasks": tasks}))
    completed = cli("build", "codes.json", "--out", "out", "--json", "--jobs", 1)
    assert (completed.returncode, len(json.loads(completed.stdout)["tasks"])) == (0, 2)
    [note] = completed.stderr.splitlines()
    assert "country.json holds this data: a look-up table of 3 rows" in note


def is_switch(option):
    return option.is_flag and not option.secondary_opts


@pytest.mark.parametrize("name", COMMANDS)
def test_help_states_the_defaults_of_optional_values(name):
    context = click.Context(run_cli)
    without_default = {
        option.opts[0]
        for option in run_cli.get_command(context, name).params
        if isinstance(option, click.Option) and not (option.required or option.multiple or is_switch(option))
        if "[default: " not in option.get_help_record(context)[1]
    }
    assert without_default <= {
        "--column",
        "--curriculum",
        "--domain",
        "--background",
        "--favors",
        "--task",
    }  # these have no default
