"""The commands build, show, play and encode, for relations."""

import json
import subprocess
import sys
from pathlib import Path

import clingo
import pytest
from support import needs_prolog

import asp_playgol
from asp_playgol import InputError
from asp_playgol.ilp.prolog_export import format_relational_program
from asp_playgol.resources import get_resource_directory


@pytest.mark.parametrize(("name", "clause_counts"), [("family", [2, 3, 3]), ("graph", [2, 2, 3, 2])])
def test_shipped_build_files_are_solved(workers, name, clause_counts):
    build_file = asp_playgol.read_build_file(get_resource_directory("domains") / name / "build.yaml")
    results = asp_playgol.build(build_file, jobs=workers).tasks
    assert [(result.clauses, list(result.warnings)) for result in results] == [(count, []) for count in clause_counts]


@needs_prolog
def test_saved_left_recursive_program_terminates_in_swi_prolog(cli, write_build_file, run_swipl, tmp_path):
    task = {"train": [["a", "b"], ["a", "a"]], "negative": [["c", "a"]]}
    path = write_build_file(
        "edge(a,b). edge(b,a). edge(b,c).", task, metarules=["ident", "P(A,B) :- P(A,C), edge(C,B)"]
    )
    assert cli("build", path, "--out", "out", "--emit-lp", "lp").returncode == 0
    program = cli("show", "out/p.json", "--prolog", "--background", "bk.lp").stdout
    assert run_swipl(program, "setof(X, p(a,X), Xs), print(Xs)") == "[a,b,c]"
    assert '"p" -> "edge"' in cli("show", "out/p.json", "--graph").stdout
    control = clingo.Control()
    control.load(str(tmp_path / "lp" / "p.lp"))
    control.ground()
    assert control.solve().satisfiable


@needs_prolog
def test_quotes_and_unicode_survive_learning_printing_and_reloading(cli, write_build_file, run_swipl):
    name = "O'Neil \"\\ é😀\n%#show"
    atom = "'O\\'Neil \"\\\\ é😀\\n%#show'"
    background = f"'Is-a'(x, {atom}). 'Is-a'(y, {atom}). 'Is-a'(z, plain). 'cap-size'(A, B) :- 'Is-a'(A, B)."
    task = {"name": name, "train": [["x"], ["y"]], "negative": [["z"], [name]], "query": [[name]]}
    path = write_build_file(background, task, suffix="pl", metarules=["P(A) :- Q(A,#X)"], predicates=["cap-size"])
    [result] = json.loads(cli("build", path, "--json", "--out", "out").stdout)["tasks"]
    assert result["program"] == f"{result['predicate']}(A):-'cap-size'(A,{atom})."
    [saved] = (path.parent / "out").iterdir()
    program = cli("show", saved, "--prolog", "--background", "bk.pl").stdout
    assert run_swipl(program, f"setof(X, {result['predicate']}(X), Xs), print(Xs)") == "[x,y]"


def test_show_unfolds_and_selects(cli, write_build_file):
    task = {"train": [[0, 4]], "negative": [[4, 0]]}
    path = write_build_file("s(N,N+1) :- N=0..3.", task, metarules=["P(A,B) :- Q(B,C), R(C,A)"], max_clauses=4)
    cli("build", path, "--out", "o")
    unfolded = cli("show", "o/p.json", "--unfold").stdout
    assert (unfolded.count(":-"), unfolded.count("s(")) == (1, 4)
    assert cli("show", "o/p.json", "--predicate", "p_1").stdout.startswith("p_1(A,B):-")


def test_saved_relation_of_format_version_1_is_read():
    saved = asp_playgol.read_program(Path(__file__).parents[1] / "samples" / "relation-1.json")
    assert (saved.domain, saved.predicate, len(saved.clauses)) == ("relations", "grandparent", 3)


def test_play_command_rejects_relations(cli, write_build_file, tmp_path):
    process = cli("play", write_build_file("q(1).", {"train": [[1]]}), "-o", "library.json")
    assert process.returncode == 2
    assert "relations have no saved libraries" in process.stderr
    assert not (tmp_path / "library.json").exists()


def test_metarule_search_does_not_import_numpy(write_build_file):
    script = """
import sys, asp_playgol
class InProcessExecutor:
    def map(self, function, shared, items, timeouts):
        return enumerate(function(shared, item) for item in items)
assert asp_playgol.build(asp_playgol.read_build_file(sys.argv[1]), jobs=InProcessExecutor()).tasks[0].solved
assert "numpy" not in sys.modules
"""
    subprocess.run(
        [sys.executable, "-c", script, write_build_file("q(1).", {"train": [[1]]}, metarules=["same"])], check=True
    )


@needs_prolog
def test_encode_rejects_procedures_and_auto_noise(tmp_path, workers):
    (tmp_path / "bk.pl").write_text("head([H|_],H). tail([_|T],T).")
    (tmp_path / "bias.pl").write_text("head_pred(f,2). body_pred(head,2).")
    (tmp_path / "exs.pl").write_text("pos(f([1,2],1)). neg(f([1,2],2)).")
    with pytest.raises(InputError, match="where Prolog runs"):
        asp_playgol.encode(asp_playgol.read_build_file(tmp_path), "f", 1, jobs=workers)
    noisy = asp_playgol.read_build_file(
        get_resource_directory("domains") / "family/build.yaml", {"build.noise": "auto"}
    )
    with pytest.raises(InputError, match="needs a number"):
        asp_playgol.encode(noisy, noisy.tasks[0].name, 1, jobs=workers)


@needs_prolog
@pytest.mark.parametrize("facts", ["length(a,5).", "number(a).", "atom_length(a,5)."])
def test_exported_table_with_a_built_in_name_runs_in_prolog(learn_relation, run_swipl, tmp_path, facts):
    result = learn_relation(f"{facts} other(b).", {"train": [["a"]], "negative": [["b"]]}, metarules=["same", "some"])
    program = "\n".join(format_relational_program(result.program, tmp_path / "bk.lp"))
    assert run_swipl(program + "\n", "p(X), print(X)") == "a"
