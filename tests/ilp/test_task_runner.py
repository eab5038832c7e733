"""The reasons and warnings that the result of a relational task gives."""

import itertools

import pytest

from asp_playgol import InputError

DYADIC_METARULES = ["ident", "inverse", "chain"]


def test_reason_cites_contradictory_examples(learn_relation):
    result = learn_relation("q(a,b).", {"train": [["a", "b"]], "negative": [["a", "b"]]})
    assert result.status == "no_program"
    assert 'contradict each other: ["a", "b"] and negative ["a", "b"]' in result.reason


def test_reason_suggests_metarule_of_target_arity(learn_relation):
    result = learn_relation("q(a,b,c,d).", {"train": [["a", "b", "c", "d"]]}, metarules=["ident", "chain"])
    assert result.status == "no_program"
    assert "No metarule has arity 4" in result.reason
    assert "P(A,B,C,D) :- Q(A,B,C,D)" in result.reason


def test_reason_names_unknown_constant(learn_relation, family_facts):
    result = learn_relation(family_facts, {"train": [["ada", "bne"]]})
    assert result.status == "no_program"
    assert 'No primitive can produce "bne"' in result.reason


def test_empty_background_fails_without_timeout(learn_relation):
    assert "in no background fact" in learn_relation("", {"train": [["ada", "ben"]]}).reason


def test_reason_names_example_with_unconnected_arguments(learn_relation):
    result = learn_relation("q(a,b). q(c,d).", {"train": [["a", "d"]]}, metarules=DYADIC_METARULES)
    assert result.status == "no_program"
    assert 'a link between the arguments in the example ["a", "d"]' in result.reason


def test_reason_names_max_clauses_and_higher_limit_solves_task(learn_relation, family_facts):
    task = {"train": [["ada", "ben"], ["abe", "ben"]], "query": [["ada", "bea"]]}
    result = learn_relation(family_facts + "born(ben,1950,york).", task, metarules=DYADIC_METARULES, max_clauses=1)
    assert (result.status, result.answers) == ("no_program", [None])
    assert "no program of at most 1 clause fits" in result.reason
    assert "born/3" in result.warnings[0]
    assert [
        learn_relation(family_facts, task, metarules=DYADIC_METARULES, max_clauses=limit).clauses for limit in (2, 3)
    ] == [2, 2]


@pytest.mark.parametrize("dependent", [False, True])
def test_timeout_reason_names_search_depth(learn_relation, dependent):
    background = " ".join(f"q{n}({n},{n + 1})." for n in range(40))
    task = {"train": [[n, n + 1] for n in range(40)]}
    result = learn_relation(background, task, metarules=["ident"], timeout=0.6, max_clauses=50, dependent=dependent)
    assert result.status == "timeout"
    assert "Time ran out at depth" in result.reason


def test_label_error_fails_without_noise_and_is_outlier_with_noise(learn_relation, family_facts, grandparent_task):
    grandparent_task["train"].append(["dora", "abe"])
    strict_result = learn_relation(family_facts, grandparent_task, metarules=["ident", "chain"], timeout=60)
    assert strict_result.status == "no_program"
    assert 'All examples but ["dora", "abe"] fit this program: grandparent(A,B):-' in strict_result.reason
    tolerant_result = learn_relation(family_facts, grandparent_task, metarules=["ident", "chain"], noise=1)
    assert (tolerant_result.clauses, tolerant_result.outliers) == (3, [["dora", "abe"]])


def test_noise_bound_is_not_used_if_exact_program_has_same_cost(learn_relation):
    pairs = [list(pair) for pair in itertools.pairwise(range(5))]
    assert learn_relation("a(0,1). a(1,2). b(N,N+1) :- N=0..3.", {"train": pairs}, noise=2).outliers == []


def test_task_without_negative_examples_gets_warning(learn_relation):
    [warning] = learn_relation("q(a,b).", {"train": [["a", "b"]]}).warnings
    assert "too general" in warning


def test_reason_names_background_with_infinite_grounding(learn_relation):
    result = learn_relation("n(0). n(X+1) :- n(X).", {"train": [[1]]}, timeout=0.3)
    assert result.status == "timeout"
    assert "bk.lp did not finish grounding within build.timeout (0.3 s)" in result.reason


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ({"train": [[{"a": 1}, 3]]}, "train 1: expected a name, a number or a list, found {"),
        ({"train": [[1, 2]], "negative": [[1]]}, r"negative 1: expected as many arguments as .* \(2\)"),
        ({"train": [[1]], "query": ["ann"]}, "query 1: expected arguments in brackets"),
    ],
)
def test_invalid_example_is_rejected_with_location(learn_relation, task, message):
    with pytest.raises(InputError, match=message):
        learn_relation("next(N,N+1) :- N=0..3.", task)


def test_invalid_metarule_is_rejected_with_location(learn_relation):
    with pytest.raises(InputError, match=r'metarules\[2\].*expected a name.*found "#"'):
        learn_relation("q(1).", {"train": [[1]]}, metarules=["same", "P(A) :- # Q(A)"])
