"""`build.search: asp` with a library, its emitted encodings, `decode`, and the `metarules` key."""

import json
import subprocess
import sys

import pytest
from support import format_result_program, make_robot_world, solve_task

from asp_playgol import BuildFile, DomainSpec, InputError, PlaySettings, build, play, read_build_file
from asp_playgol.logic.parser import parse_clause
from asp_playgol.logic.program import from_clauses
from asp_playgol.synthesis.search.decoding import decode_clingo_output

SECOND_LETTER = [["ab", "B"], ["xyz", "Y"]]
ROBOT_FILE = """
domain: robots
options: {size: 4}
play: {tasks: 0}
tasks:
  - name: go
    train: [[{robot: [1, 1], ball: [1, 1], holding: false}, {robot: [4, 1], ball: [1, 1], holding: false}]]
"""


def run_clingo(encoding):
    return subprocess.run([sys.executable, "-m", "clingo"], input=encoding, capture_output=True, text=True).stdout


def get_calls(clauses):
    return {call for bodies in from_clauses(clauses).values() for body in bodies for call in body}


def solve_encoding(encoding):
    return "\n".join(map(str, decode_clingo_output(run_clingo(encoding))))


def test_library_predicates_and_constants_are_used(strings_library):
    train = [["ann@ab.org", "AB"], ["jo.march@corp.com", "CORP"], ["x@lab.example", "LAB"]]
    result = solve_task("strings", train, library=strings_library, search="asp", query=["tim@mail.net"])
    assert (result.stage, result.answers) == ("complete", ["MAIL"])
    assert result.library_used


def test_loop_is_invented_around_library_predicates(strings_library):
    train = [[text, " ".join(text)] for text in ("cat", "horse", "ox", "giraffe")]
    result = solve_task("strings", train, library=strings_library, search="asp", query=["hippopotamus"], max_clauses=3)
    assert result.answers == [" ".join("hippopotamus")]


def test_noise_allows_an_outlier():
    result = solve_task("strings-paper", [*SECOND_LETTER, ["pq", "Q"], ["mn", "mmm"]], search="asp", noise=1)
    assert (result.clauses, result.outliers) == (1, [["mn", "mmm"]])


def test_emitted_problem_decodes_to_the_program_and_responds_to_edits():
    result = solve_task("strings-paper", [["ab", "b"], ["xyz", "y"]], search="asp")
    assert solve_encoding(result.encoding) == format_result_program(result) == "f(A,B):-skip1(A,C),copy1(C,B)."
    deeper = result.encoding.replace("clauses(1,1).", "clauses(1,2).")
    constrained = solve_encoding(deeper + ':- not instance(1,"postcon").')
    assert constrained.startswith("f(A,B):-f_1(A,B),")
    with pytest.raises(InputError, match="UNSATISFIABLE"):
        solve_encoding(result.encoding.replace('metarule("chain",2).', ""))


def test_metarule_added_to_the_emitted_problem_gives_another_program():
    spec = DomainSpec.find("robots", {"size": 4})
    result = solve_task(spec, [[make_robot_world((1, 1)), make_robot_world((4, 1))]], search="asp")
    edited = result.encoding + 'metarule("triple",2). literal("triple",1..3,2).'
    assert solve_encoding(edited) == "f(A,B):-right(A,C),right(C,D),right(D,B)."


@pytest.mark.parametrize("search", ["auto", "asp"])
def test_decode_command_prints_tests_and_awkward_constants(search, cli):
    result = solve_task("strings", [["a", "') \"\\"], ["bc", "') \"\\"]], negative=[["1", "') \"\\"]], search=search)
    process = cli("decode", stdin=run_clingo(result.encoding))
    assert process.returncode == 0
    assert get_calls([parse_clause(process.stdout.strip())]) == get_calls(result.program)  # their order may tie


@pytest.mark.parametrize("text", ["", "head(1,1) uses(1)", 'head(1,1) uses(1,1,"a(,)")'])
def test_decode_rejects_other_text(text):
    with pytest.raises(InputError):
        decode_clingo_output(text)


@pytest.mark.parametrize("sampler", ["curious", "uniform"])
@pytest.mark.slow
def test_play_can_use_the_asp_search(sampler, workers):
    file = BuildFile(
        DomainSpec.find("robots", {"size": 3}), [], PlaySettings(20, sampler=sampler, search="asp", max_clauses=2)
    )
    library, _ = play(file, jobs=workers)
    assert library.costs
    assert not library.skeleton_counts  # only the heuristic search fills skeletons


def test_metarules_key_replaces_those_of_the_domain(tmp_path, workers):
    path = tmp_path / "build.yaml"
    path.write_text(ROBOT_FILE + 'metarules: ["P(A,B) :- Q(A,C), R(C,D), S(D,B)"]')
    assert build(read_build_file(path), jobs=workers).tasks[0].clauses == 1
    assert build(read_build_file(path, {"metarules": "chain"}), jobs=workers).tasks[0].clauses == 2
    with pytest.raises(InputError, match=r"metarules.*does not pass one state"):
        read_build_file(path, {"metarules": ["inverse"]})


@pytest.mark.slow
def test_batch_ranges_over_metarules_and_search(tmp_path, cli):
    (tmp_path / "build.yaml").write_text(ROBOT_FILE)
    grid = {"metarules": [["chain"], ["ident"]], "build.search": ["asp"]}
    (tmp_path / "batch.yaml").write_text(
        json.dumps({"build": "build.yaml", "set": {"build.max_clauses": 2}, "grid": grid})
    )
    cli("batch", "batch.yaml", "--out", "results", "--jobs", 1)
    rows = (tmp_path / "results" / "results.csv").read_text().splitlines()[1:]
    assert [("chain" in row, "no_program" in row) for row in rows] == [(True, False), (False, True)]
