"""The encodings of the relational search, each solved alone, with clingo's warnings treated as failures."""

import itertools
from random import Random

import clingo
import pytest

from asp_playgol.solver.asp_program import read_encoding

EDGE_MODE = "arity(1,2). argument(1,1..2,1)."
DIRECTED_MODES = EDGE_MODE + "input(1,1). arity(0,2). argument(0,1..2,1). input(0,1)."


def find_optimal_models(facts, encoding):
    """Return the shown atoms of each optimal answer set, as sorted text."""
    control = clingo.Control(["0", "--opt-mode=optN"], lambda _, message: pytest.fail(message))
    control.add(facts + read_encoding(encoding))
    control.ground()
    with control.solve(yield_=True) as models:
        optimal_models = (model for model in models if model.optimality_proven or not model.cost)
        return sorted(" ".join(sorted(map(str, model.symbols(shown=True)))) for model in optimal_models)


@pytest.mark.parametrize(
    ("facts", "expected_args"),
    [
        ("variable(0,1). max_new_variables(1).", [(0, 1), (1, 0)]),
        ("variable(0,1). max_new_variables(1). input(1,1).", [(0, 1)]),
        ("variable(0,2). max_new_variables(2).", []),
        ("variable(0,1). max_new_variables(0).", []),
        ("variable(0..1,1). unbound_output(1). input(1,1). max_new_variables(0).", [(0, 1)]),
    ],
)
def test_refinements_respect_types_directions_and_variable_limit(facts, expected_args):
    expected_model = " ".join(f"literal(1,(((),{first}),{second}))" for first, second in expected_args)
    assert find_optimal_models(EDGE_MODE + facts, "refinements") == [expected_model]


def test_only_skeleton_of_two_literals_is_tail_recursive():
    assert find_optimal_models(
        DIRECTED_MODES + "call_count(1). body_size(2). max_variables(4).", "recursive_skeletons"
    ) == ["mode(1,1) mode(2,0) occurs(1,1,0) occurs(1,2,2) occurs(2,1,2) occurs(2,2,1)"]


def test_skeleton_may_ignore_result_of_recursive_call_only_if_paired():
    facts = DIRECTED_MODES + "call_count(1). body_size(3). max_variables(4)."
    skeleton = (
        "mode(1,1) mode(2,1) mode(3,0) "
        "occurs(1,1,0) occurs(1,2,1) occurs(2,1,0) occurs(2,2,2) occurs(3,1,2) occurs(3,2,3)"
    )
    assert skeleton in find_optimal_models(facts + "paired.", "recursive_skeletons")
    assert skeleton not in find_optimal_models(facts, "recursive_skeletons")


@pytest.mark.parametrize(
    ("noise_fact", "expected_model"),
    [("noise(0).", "chosen(1) chosen(2)"), ("noise(1).", "chosen(1)"), ("", "chosen(1)")],
)
def test_cover_trades_cost_against_errors(noise_fact, expected_model):
    facts = """max_clauses(3). candidate(1..2,2). candidate(3,1). covers(1,1). covers(2,2). covers(3,1..3).
        positives(1,9,9). positives(2,1,1). negatives(3,5,5)."""
    assert find_optimal_models(facts + noise_fact, "cover") == [expected_model]


@pytest.mark.parametrize("seed", range(30))
def test_conjunction_optima_match_brute_force(seed):
    random = Random(seed)
    costs = [random.randint(1, 5) for _ in range(5)]
    groups = [random.sample(range(32), 3) for _ in range(8)]
    facts = [f"test({test},{cost})." for test, cost in enumerate(costs)]
    facts += [f"row({group},{row})." for group, rows in enumerate(groups) for row in rows]
    facts.append("positives(0..3,7). negatives(4..7,9,1). max_tests(3).")

    def compute_loss(tests):
        mask = sum(2**test for test in tests)
        is_covered = [any(row & mask == mask for row in rows) for rows in groups]
        return 7 * is_covered[:4].count(False) + 9 * sum(is_covered[4:]) + sum(costs[test] for test in tests)

    subsets = [subset for size in range(4) for subset in itertools.combinations(range(5), size)]
    min_loss = min(map(compute_loss, subsets))
    optima = [subset for subset in subsets if compute_loss(subset) == min_loss]
    expected_models = sorted(" ".join(f"chosen({test})" for test in subset) for subset in optima)
    assert find_optimal_models("".join(facts), "conjunction") == expected_models


@pytest.mark.parametrize(
    ("facts", "expected_model"),
    [
        ("", ""),
        ("row(2,3). negatives(2,1,1). max_false_positives(0).", "chosen(2)"),
        ("row(2,3). negatives(2,9,1). max_cost(2).", ""),
        ("required_variable(1). restricts(0..1,1).", "chosen(0)"),
        ("required_variable(1). restricts(0..1,1). input_variable(0,1).", "chosen(1)"),
        ("unlinked_cost(1,9). join_literal(3). links(3,(0;2)). links(1,(1;2)).", "chosen(1)"),
    ],
)
def test_conjunction_respects_bounds_and_restricts_head_variables(facts, expected_model):
    shared_facts = "test(0,1;1,2;2,3). row(1,7). positives(1,50)."
    assert find_optimal_models(shared_facts + facts, "conjunction") == [expected_model]


@pytest.mark.parametrize(
    ("steps", "expected_model"),
    [
        ("step(3,1,4).", "chosen(1)"),
        ("step(3,1,4). step(3,2,2).", "chosen(1) chosen(2)"),
        ("step(3,4,7). step(4,3,7).", ""),
    ],
    ids=["one derivation", "two derivations", "unfounded cycle"],
)
def test_guards_remove_every_derivation_of_negative_example(steps, expected_model):
    facts = "guard(0,1;1,2;2,4). step(1,0,7). positive(2,99). negative(3,99). step(2,1,6)."
    assert find_optimal_models(facts + steps, "guards") == [expected_model]


@pytest.mark.parametrize(("recursion_fact", "expected_model"), [("recursion.", "holds(1) holds(2)"), ("", "holds(1)")])
def test_bottom_up_derives_least_model_on_cyclic_data(recursion_fact, expected_model):
    program = """first(1). possible(1..2). head(1..2,1). metarule(("ident";"chain"),2).
        background(1,2). #defined recursion/0.
        instance(1,"ident"). instance(2,"chain"). slot(1..2,1,1). calls(2,2,1).
        literal("chain",1..2,2). needs(2,1..2,2).
        head_holds(C,W,Args) :- instance(C,"ident"), literal_holds(C,1,W,Args).
        head_holds(C,W,(A,B)) :- instance(C,"chain"), literal_holds(C,1,W,(A,X)), literal_holds(C,2,W,(X,B))."""
    abstraction = """concrete(1,1..3). fact(1,1,(1,2;2,1;3,1)).
        example_atom(1,1,(1,2)). example_atom(2,1,(3,2)). example_atom(3,1,(1,3)). #show holds/1."""
    assert find_optimal_models(program + abstraction + recursion_fact, "bottom_up") == [expected_model]


@pytest.mark.parametrize(
    ("program", "is_allowed"),
    [
        ("head(1..2,1). instance(1,ident). instance(2,tailrec). slot(1..2,1,1). calls(2,2,1).", True),
        ("head(1..2,1). instance(2,ident). instance(1,tailrec). slot(1..2,1,1). calls(1,2,1).", False),
        ("head(1,1). instance(1,tailrec). slot(1,1,1). calls(1,2,1).", False),
        ("head(1..2,1). instance(1..2,ident). slot(1,1,1). calls(2,1,1).", False),
        ("head(1,1). first(2). head(2,2). instance(1..2,ident). calls(1,1,2). slot(2,1,1).", False),
    ],
    ids=["canonical", "reordered", "no base case", "tautology", "alias"],
)
def test_redundant_programs_are_excluded(program, is_allowed):
    assert bool(find_optimal_models("first(1). identity(ident)." + program, "redundant")) == is_allowed


def test_inventions_require_overlapping_arguments():
    facts = "dyadic(1..2). recent(1..2). overlaps(1,2,2,2). overlaps(1,2,1,1)."
    assert find_optimal_models(facts, "inventions") == ["chain(1,1)", "closure(1)", "union(1,2)"]
