"""End-to-end tests of learning from metarules."""

from random import Random

import pytest

import asp_playgol
from asp_playgol.ilp.search.metarule_search import MAX_CANDIDATE_CONSTANTS
from asp_playgol.logic.clauses import format_clause

CYCLIC_GRAPH = "edge(a,b). edge(b,c). edge(c,a). edge(c,d). edge(e,d)."
REACHABILITY_TASK = {
    "train": [["a", "b"], ["a", "a"], ["a", "d"]],
    "negative": [["d", "a"], ["a", "e"]],
    "query": [["b", "b"], ["e", "a"], ["unknown", "a"]],
}


def format_solution(result):
    assert result.solved, result.reason
    return [format_clause(clause) for clause in result.program]


def test_grandparent_program_invents_parent_predicate(learn_relation, family_facts, grandparent_task):
    result = learn_relation(
        family_facts, {**grandparent_task, "test": [["alma", "cal"], ["alma", "cy"]]}, metarules=["ident", "chain"]
    )
    assert format_solution(result) == [
        "grandparent(A,B):-grandparent_1(A,C),grandparent_1(C,B).",
        "grandparent_1(A,B):-father(A,B).",
        "grandparent_1(A,B):-mother(A,B).",
    ]
    assert (result.minimal, result.accuracy, result.warnings) == (True, 0.5, [])


def test_linear_recursion_is_preferred(learn_relation):
    task = {"train": [[0, 1], [0, 9], [3, 8]], "negative": [[5, 2]], "query": [[1, 30], [30, 1]]}
    result = learn_relation("parent(N,N+1) :- N=0..29.", task, metarules=["ident", "chain", "tailrec"])
    assert format_solution(result) == ["p(A,B):-parent(A,B).", "p(A,B):-parent(A,C),p(C,B)."]
    assert result.answers == [True, False]


@pytest.mark.parametrize(
    ("metarule", "expected_clause"),
    [("tailrec", "p(A,B):-edge(A,C),p(C,B)."), ("P(A,B) :- P(A,C), edge(C,B)", "p(A,B):-p(A,C),edge(C,B).")],
)
def test_right_and_left_recursion_terminate_on_cyclic_data(learn_relation, metarule, expected_clause):
    result = learn_relation(CYCLIC_GRAPH, REACHABILITY_TASK, metarules=["ident", metarule])
    assert format_solution(result) == ["p(A,B):-edge(A,B).", expected_clause]
    assert result.answers == [True, False, False]


def test_recursion_is_learned_from_examples_with_deep_proofs(learn_relation):
    task = {"train": [[0, 1500], [700, 1999]], "negative": [[1500, 0]]}
    assert learn_relation("next(N,N+1) :- N=0..1998.", task, metarules=["ident", "chain"]).clauses == 2


def test_symmetric_closure_is_learned(learn_relation):
    task = {"train": [["a", "b"], ["b", "a"], ["d", "e"]], "negative": [["a", "d"]]}
    result = learn_relation(CYCLIC_GRAPH, task, metarules=["ident", "P(A,B) :- Q(B,A)"])
    assert format_solution(result) == ["p(A,B):-edge(A,B).", "p(A,B):-edge(B,A)."]


def test_mutual_recursion_is_learned(learn_relation):
    task = {"train": [[0], [2], [6], [8], [12]], "negative": [[1], [3], [7]], "query": [[20], [19]]}
    result = learn_relation("before(N,N-1) :- N=1..20.", task, metarules=["P(#X)", "has"])
    assert format_solution(result) == ["p(0).", "p(A):-before(A,B),p_1(B).", "p_1(A):-before(A,B),p(B)."]
    assert result.answers == [True, False]


def test_placeholder_learns_constant_for_monadic_target(learn_relation):
    background = """
        carries(s1,(c1;c2)). carries(s2,c3). carries(s3,(c4;c5)). carries(s4,c6). carries(s5,c7).
        cargo((c2;c3;c5),tea). cargo((c1;c6),salt). cargo((c4;c7),wool).
    """
    task = {"train": [["s1"], ["s2"], ["s3"]], "negative": [["s4"], ["s5"]]}
    result = learn_relation(background, task, metarules=["has", "P(A) :- Q(A,#X)"])
    assert format_solution(result) == ["p(A):-carries(A,B),p_1(B).", "p_1(A):-cargo(A,tea)."]


def test_metarule_may_contain_fixed_constant(learn_relation):
    task = {"train": [["a"]], "negative": [["b"]]}
    background = 'colour(a,"Dark red"). colour(b,blue). flag(b,"Dark red").'
    assert format_solution(learn_relation(background, task, metarules=["P(A) :- Q(A,'Dark red')"])) == [
        "p(A):-colour(A,'Dark red')."
    ]


def test_result_is_not_minimal_above_candidate_constant_limit(learn_relation):
    background = f"kind(N,a) :- N=1..{MAX_CANDIDATE_CONSTANTS}. kind(0,rare)."
    result = learn_relation(background, {"train": [[0]], "negative": [[1]]}, metarules=["P(A) :- Q(A,#X)"])
    assert format_solution(result) == ["p(A):-kind(A,rare)."]
    assert not result.minimal


def test_metarule_may_have_arity_four_and_anonymous_variables(learn_relation):
    background = "sale(ann,bob,car,may). sale(bob,cy,van,june). price(car,9,eur). price(van,7,usd)."
    task = {"train": [["bob", "ann", "car", 9]], "query": [["cy", "bob", "van", 7], ["cy", "bob", "van", 9]]}
    result = learn_relation(background, task, metarules=["P(A,B,C,D) :- Q(B,A,C,_), R(C,D,_)"])
    assert format_solution(result) == ["p(A,B,C,D):-sale(B,A,C,E),price(C,D,F)."]
    assert result.answers == [True, False]


def test_unrestricted_head_variable_matches_any_constant(learn_relation):
    task = {"train": [["a", "x"]], "negative": [["b", "x"]], "query": [["a", "new"], ["new", "a"]]}
    assert learn_relation("good(a). bad(b).", task, metarules=["P(A,B) :- Q(A)"]).answers == [True, False]


def test_invention_reduces_clause_count(learn_relation, family_facts, grandparent_task):
    # Without invention, it takes a clause for each of the four pairs of parents.
    assert learn_relation(family_facts, grandparent_task, metarules=["ident", "chain"], max_clauses=4).clauses == 3


def test_dependent_learning_reuses_solved_task(learn_relation, family_facts, grandparent_task):
    parent = {"name": "parent", "train": [["ada", "ben"], ["abe", "bea"]], "negative": [["ada", "cal"]]}
    result = learn_relation(family_facts, parent, grandparent_task, metarules=["ident", "chain"], dependent=True)
    assert format_solution(result)[0] == "grandparent(A,B):-parent(A,C),parent(C,B)."
    assert (result.clauses, len(result.program), result.library_used) == (1, 3, ["parent"])


def test_only_listed_predicates_are_called(learn_relation):
    result = learn_relation("a(1,2). b(1,2).", {"train": [[1, 2]]}, predicates=["b/2", "c"])
    assert format_solution(result) == ["p(A,B):-b(A,B)."]
    assert 'no facts for ["c"]' in result.warnings[0]


def test_target_is_renamed_if_background_defines_its_name(learn_relation):
    assert format_solution(learn_relation("p(1,2).", {"train": [[2, 1]]})) == ["p_1(A,B):-p(B,A)."]


def test_alternatives_are_distinct_programs_of_same_size(learn_relation):
    result = learn_relation("a(1,2). b(1,2). b(3,4).", {"train": [[1, 2]], "query": [[3, 4]]}, alternatives=5)
    [alternative] = result.alternatives
    assert {result.answers[0], alternative.answers[0]} == {True, False}


def test_encoding_size_is_independent_of_background_size(write_build_file, workers):
    def measure_encoding(person_count):
        random = Random(1)
        parents = {
            child: [2 * random.randrange(child // 2) + sex for sex in (0, 1)] for child in range(10, person_count)
        }
        facts = "".join(
            f"mother({mother},{child}). father({father},{child}).\n" for child, (mother, father) in parents.items()
        )
        children = range(person_count - 60, person_count)
        grandparents = {
            child: [grandparent for parent in parents[child] for grandparent in parents.get(parent, ())]
            for child in children
        }
        task = {
            "train": [[random.choice(grandparents[child]), child] for child in children if grandparents[child]],
            "negative": [
                [parent, child] for child in children for parent in parents[child] if parent not in grandparents[child]
            ],
        }
        path = write_build_file(facts, task, suffix="pl", metarules=["ident", "chain"], timeout=60)
        [result] = asp_playgol.build(asp_playgol.read_build_file(path), jobs=workers, keep_encodings=True).tasks
        assert (result.clauses, result.minimal) == (3, True)
        return len(result.encoding)

    assert measure_encoding(5000) < 2 * measure_encoding(200)
