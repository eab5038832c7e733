"""A saved relation answers new examples, from Python and from `apply`."""

import numpy as np
import pytest
from click.testing import CliRunner
from support import needs_prolog

from asp_playgol import InputError, SavedProgram, predict_relation
from asp_playgol.cli.apply import run_command
from asp_playgol.logic.parser import parse_clause

ANCESTOR_CLAUSES = ("p(A,B):-parent(A,B).", "p(A,B):-parent(A,C),p(C,B).")
FEE_CLAUSES = ("p(A):-wrapping(A,paper),mass(A,B),B >= 4000.", "p(A):-wrapping(A,'7'),\\+note(A,_).")


def make_program(*clauses):
    return SavedProgram("relations", {}, "p", "p", tuple(map(parse_clause, clauses)))


@pytest.fixture
def run_apply(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run_with_files(clauses, files, *arguments):
        make_program(*clauses).save("p.json")
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        return CliRunner().invoke(run_command, ["p.json", *arguments])

    return run_with_files


def test_facts_may_be_in_memory():
    program = make_program(*ANCESTOR_CLAUSES)
    facts = {"parent": np.array([[1, 2], [2, 3], [3, 2]])}
    assert predict_relation(program, np.array([[1, 3], [3, 1], [2, 2]]), facts) == [True, False, True]
    assert predict_relation(program, [[1, 3]], {"parent": []}) == [False]


@pytest.mark.parametrize(
    ("examples", "background", "message"),
    [
        ([["a", "b"]], {"parnet": [("a", "b")]}, "parent/2"),
        ([["a", "b"], ["a"]], {"parent": []}, "item 2: expected the arguments of p/2"),
        ([["a", "b"]], {"parent": [("a", None)]}, "row 1"),
        ([["a", "b"]], {"parent": "ab"}, "iterable of rows"),
    ],
)
def test_invalid_input_is_rejected(examples, background, message):
    with pytest.raises(InputError, match=message):
        predict_relation(make_program(*ANCESTOR_CLAUSES), examples, background)


def test_prolog_predicate_may_be_declared_without_facts(tmp_path, workers):
    (tmp_path / "bk.pl").write_text(":- dynamic parent/2.\nperson(a).\n")
    assert predict_relation(make_program(*ANCESTOR_CLAUSES), [["a", "b"]], tmp_path / "bk.pl", jobs=workers) == [False]


@needs_prolog
def test_prolog_runs_procedures(tmp_path, workers):
    (tmp_path / "bk.pl").write_text("parent([_|T],T).\n")
    examples = [[[1, 2, 3], [3]], [[1, 2, 3], [1]]]
    assert predict_relation(make_program(*ANCESTOR_CLAUSES), examples, tmp_path / "bk.pl", jobs=workers) == [
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("new.jsonl", '["a", "c"]\n\n["c", "a"]\n'),
        ("new.pl", ":- dynamic neg/1.\nneg(p(a,c)).\npos(p(c,a)).\n"),
        ("new.txt", "p(a,c). p(c,[a]).\n"),
    ],
)
def test_apply_prints_an_answer_for_each_example(run_apply, name, text):
    files = {"bk.pl": "parent(a,b). parent(b,c).", name: text}
    result = run_apply(ANCESTOR_CLAUSES, files, name, "--background", "bk.pl")
    assert (result.exit_code, result.stdout) == (0, "true\nfalse\n")


def test_apply_reads_a_small_table_as_in_training(run_apply):
    """Alone, this table would have Wrapping as its key, names in Mass, and no column Note."""
    table = "Wrapping,Mass,Note\nPAPER,5000,\ncrate,unknown,\n7,100,\n"
    result = run_apply(FEE_CLAUSES, {"new.csv": table}, "new.csv")
    assert result.stdout == "key,p\nnew_2,true\nnew_3,false\nnew_4,true\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["new.pl"], "new.pl, line 2"), (["new.pl", "--out", "bk.pl"], "would replace the input file")],
)
def test_apply_rejects_invalid_input(run_apply, tmp_path, arguments, message):
    files = {"bk.pl": "parent(a,b).", "new.pl": "p(a,b).\nq(a,b).\n"}
    result = run_apply(ANCESTOR_CLAUSES, files, *arguments, "--background", "bk.pl")
    assert message in str(result.exception)
    assert (tmp_path / "bk.pl").read_text() == files["bk.pl"]
