"""Recursion before the last literal, and results that do not depend on a worker's earlier tasks."""

import pytest
from support import format_result_program, make_learner, solve_task

from asp_playgol import BuildSettings, DomainSpec, InputError, Task, limits
from asp_playgol.learner import LearningRequest

BRACKETS = """
from asp_playgol import Domain, Emit

domain = Domain(
    steps={"next": lambda text: text[1:] if text else None, "open": lambda text: Emit(text, "("),
           "close": lambda text: Emit(text, ")")},
    tests={"done": lambda text: not text},
    writes_text=True,
    metarules=["guard", "chain", METARULE],
)
"""
BRACKET_EXAMPLES = [["-", "()"], ["--", "(())"], ["---", "((()))"], ["-----", "((((()))))"]]
COUNTER = """
from asp_playgol import Domain

domain = Domain(
    steps={"up": lambda n: n + 1 if n != -1 else None, "down": lambda n: n - 1 if n > 0 or -20 < n < 0 else None},
    tests={"round": lambda n: n % 10 == 0, "not_round": lambda n: n % 10 != 0},
)
"""


def make_bracket_domain(metarule):
    return DomainSpec("brackets.py", {}, BRACKETS.replace("METARULE", repr(metarule)))


@pytest.mark.slow
def test_metarule_may_recurse_before_its_last_literal():
    domain = make_bracket_domain("P(A,B) :- Q(A,C), P(C,D), R(D,B)")
    result = solve_task(domain, BRACKET_EXAMPLES, query=["----"], without=("loops", "long-loops"))
    assert (result.clauses, result.minimal, result.answers) == (3, True, ["(((())))"])
    assert "f(C,D),close(D,B)" in format_result_program(result)


def test_reason_states_that_only_tail_recursion_was_searched():
    result = solve_task(make_bracket_domain("tailrec"), BRACKET_EXAMPLES, max_clauses=3)
    assert result.status == "no_program"
    assert "only in a clause's last literal" in result.reason


def test_unbounded_task_does_not_make_the_next_table_sparse():
    background = make_learner(DomainSpec("counter.py", {}, COUNTER)).background
    get_table = background.get_candidate_set({}).get_table
    assert [get_table([start]).is_dense for start in (-5, 5, -5)] == [True, False, True]


def test_oversized_encoding_error_lists_only_applicable_remedies():
    request = LearningRequest(Task("f", [[1, 20]]), "f", BuildSettings(max_clauses=3))
    with pytest.raises(InputError, match="lower --clauses from 3") as error:
        make_learner(DomainSpec("counter.py", {}, COUNTER)).encode_task(request, composition=False)
    assert "play" not in str(error.value)


def test_query_that_reaches_the_call_limit_is_reported_as_unknown(monkeypatch):
    monkeypatch.setattr(limits, "MAX_INTERPRETER_CALLS", 100)
    train = [["a1", "1"], ["abc2", "2"], ["xy3", "3"]]
    long_input = "x" * 500 + "4"
    result = solve_task("strings-paper", train, query=["q5", long_input], test=[["zz6", "6"], [long_input, "4"]])
    assert (result.answers, result.accuracy) == (["5", None], 1)
    assert (result.unknown_query_count, result.unknown_test_count) == (1, 1)
    assert "unknown" in result.warnings[-1]
