"""The answer sets of each encoding on a minimal instance."""

import pytest
from support import find_answer_sets

from asp_playgol.solver.asp_program import read_encoding

CHAIN = 'target_arity(2). metarule("chain",2). literal("chain",1..2,2). '


def solve_encodings(facts, *encodings, show="uses", options=(), last_model_only=False):
    models = find_answer_sets(facts + "\n" + "\n".join(map(read_encoding, encodings)), *options)
    shown = [[atom for atom in model if atom.startswith(show)] for model in models]
    return shown[-1] if last_model_only else sorted(shown)


def test_hypothesis_generates_all_literals_of_matching_arity():
    facts = CHAIN + "clauses(1,1). background(0..1,2). background(2,1)."
    expected = [[f"slot(1,1,{first})", f"slot(1,2,{second})"] for first in (0, 1) for second in (0, 1)]
    assert solve_encodings(facts, "hypothesis", show="slot") == expected


def test_hypothesis_calls_every_invented_predicate_and_has_no_cycle_without_recursion():
    facts = CHAIN + "clauses(2,2). background(0,2)."
    expected = [[], ["calls(1,1,2)"], ["calls(1,1,2)", "calls(1,2,2)"], ["calls(1,2,2)"]]
    assert solve_encodings(facts, "hypothesis", show="calls") == expected


@pytest.mark.parametrize(
    ("facts", "is_satisfiable"),
    [
        ("positive(1). holds(1). noise(0).", True),
        ("positive(1). noise(0).", False),
        ("positive(1). holds(1). wrong_output(1). noise(0).", False),
        ("negative(1). holds(1). noise(0).", False),
        ("positive(1..2). holds(1). noise(1).", True),
        ("positive(1..3). holds(1). noise(1).", False),
    ],
)
def test_examples_limits_outliers_to_noise(facts, is_satisfiable):
    assert len(solve_encodings(facts + "#defined holds/1.", "examples")) == is_satisfiable


def solve_forward(facts):
    common = "noise(0). positive(0). start(0,1). state(0,1..9). name(0,a). name(1,b). "
    return solve_encodings(common + facts, "hypothesis", "forward", "inner_calls", "examples")


def test_forward_rejects_a_second_output():
    edges = "background(0..1,2). edge(0,1,2). edge(0,2,3). edge(1,2,3). edge(1,2,4). goal(3)."
    assert solve_forward(CHAIN + "clauses(1,1). " + edges) == [["uses(1,1,a)", "uses(1,2,a)"]]


def test_forward_reuses_an_invented_predicate():
    edges = "background(0,2). edge(0,S,S+1) :- S = 1..8. goal(5)."
    assert solve_forward(CHAIN + "clauses(1,2). " + edges) == [["uses(2,1,a)", "uses(2,2,a)"]]


@pytest.mark.parametrize(("back_edge", "is_satisfiable"), [("", True), ("edge(0,3,1).", False)])
def test_forward_rejects_a_nonterminating_loop(back_edge, is_satisfiable):
    space = """target_arity(2). clauses(2,2). recursion. metarule((ident;tailrec),2).
        literal(ident,1,2). literal(tailrec,1..2,2). recursive(tailrec,2). background(0..1,2)."""
    assert bool(solve_forward(f"{space} edge(0,1,2). edge(0,2,3). edge(1,3,9). goal(9). {back_edge}")) == is_satisfiable


TWO_PATHS = """arc(0,0,1). arc(1,1,2). final(2). noise(0). candidate(0..1,0,10). candidate(0..1,1,12).
    positive(0). start(0,1). goal(0,4). edge(0,0,1,2). edge(1,0,2,4). edge(0,1,1,3). edge(1,1,3,4). """
CHEAP_PATH, EXPENSIVE_PATH = ["fill(0,0)", "fill(1,0)"], ["fill(0,1)", "fill(1,1)"]


def find_optimal_assignment(facts, *encodings):
    return solve_encodings(
        facts, "sketch", "examples", *encodings, show="fill", options=("0", "--opt-mode=optN"), last_model_only=True
    )


def test_sketch_has_one_model_per_path_and_minimizes_cost():
    assert solve_encodings(TWO_PATHS, "sketch", "examples", show="fill") == [CHEAP_PATH, EXPENSIVE_PATH]
    assert find_optimal_assignment(TWO_PATHS) == CHEAP_PATH


def test_sketch_rejects_a_wrong_output_and_counts_end_costs():
    assert solve_encodings(TWO_PATHS + "edge(1,0,2,5). non_goal(0,5).", "sketch", "examples", show="fill") == [
        EXPENSIVE_PATH
    ]
    assert (
        find_optimal_assignment(TWO_PATHS.replace("edge(1,0,2,4)", "edge(1,0,2,5)") + "goal(0,5). end_cost(5,9).")
        == EXPENSIVE_PATH
    )


def test_sketch_follows_a_tail_call():
    loop = """arc(0,0,1). arc(0,1,2). jump(2,0). final(1). noise(0). positive(0). start(0,1). goal(0,3).
        candidate(0,7,1). candidate(1,8..9,10). edge(0,7,3,3). edge(1,8,1,2). edge(1,8,2,3). edge(1,9,1,2)."""
    assert solve_encodings(loop, "sketch", "examples", show="fill") == [["fill(0,7)", "fill(1,8)"]]


def test_noise_allows_an_outlier_only_if_the_total_cost_is_lower():
    second_example = "positive(1). start(1,5). goal(1,7). edge(0,1,5,6). edge(1,1,6,7). "
    facts = TWO_PATHS.replace("noise(0)", "noise(1)") + second_example
    assert find_optimal_assignment(facts + "outlier_cost(25).", "noise") == EXPENSIVE_PATH
    assert find_optimal_assignment(facts + "outlier_cost(1).", "noise") == CHEAP_PATH


THREE_STEPS = CHAIN + "clauses(1,9). body(1,1). length(1,3). hole(1,I,I) :- I = 1..3. "


def test_instantiate_nests_to_the_right_without_any_nesting():
    assert solve_encodings(THREE_STEPS, "instantiate", "clauses", show=("calls", "hole_at")) == [
        ["calls(1,2,2)", "hole_at(1,1,1)", "hole_at(2,1,2)", "hole_at(2,2,3)"]
    ]
    both = solve_encodings(THREE_STEPS + "any_nesting.", "instantiate", "clauses", show="calls")
    assert both == [["calls(1,1,2)"], ["calls(1,2,2)"]]


@pytest.mark.parametrize("change", [("clauses(1,9)", "clauses(1,1)"), ("length(1,3).", "length(1,3). test(2).")])
def test_instantiate_rejects_a_skeleton_that_is_not_expressible_within_the_bound(change):
    assert solve_encodings(THREE_STEPS.replace(*change), "instantiate", "clauses") == []


def test_clauses_derives_the_public_predicates():
    facts = THREE_STEPS + 'fill(1..2,0). fill(3,1). name(0,"a"). name(1,"b").'
    assert solve_encodings(facts, "instantiate", "clauses", show=("uses", "head", "instance")) == [
        [
            *("head(1,1)", "head(2,2)", 'instance(1,"chain")', 'instance(2,"chain")'),
            *('uses(1,1,"a")', 'uses(2,1,"a")', 'uses(2,2,"b")'),
        ]
    ]


def test_skeleton_enumerates_one_step_branches_and_loops_without_duplicates():
    bound = """branching. steps(1,1). limit((bodies;length;tests),2).
        limit((postconditions;guard_variants;callee_branches),0)."""
    assert solve_encodings(bound, "skeleton", show=("test", "invokes")) == [
        ["invokes(2,2,1)", "test((1,1))"],  # T | a f
        ["invokes(2,2,1)", "test((1,2))"],  # a T | a f
        ["test((1,1))"],  # T | a
        ["test((1,1))", "test((2,1))"],  # T | U a
        ["test((2,1))"],  # a | T
    ]


@pytest.mark.parametrize(("rule", "usable"), [(':- uses(_,_,"a").', [1]), (':- uses(_,1,"a").', [0, 1])])
def test_usable_excludes_only_predicates_forbidden_in_every_position(rule, usable):
    facts = 'clauses(1,1). metarule("chain",2). size("chain",2). name(0,"a"). name(1,"b"). ' + rule
    options = ("0", "--enum-mode=brave")
    assert solve_encodings(facts, "usable", show="usable", options=options, last_model_only=True) == [
        f"usable({predicate})" for predicate in usable
    ]


@pytest.mark.parametrize(("inner_call_encoding", "model_count"), [("inner_recursion", 1), ("inner_calls", 0)])
def test_only_inner_recursion_executes_a_recursive_call_before_the_last_literal(inner_call_encoding, model_count):
    facts = """target_arity(2). clauses(2,2). recursion. metarule((base;nest),2). background(0..2,2).
        literal(base,1,2). fixed(base,1,1). literal(nest,1..3,2). fixed(nest,1,0). recursive(nest,2). fixed(nest,3,2).
        :- not instance(1,base). noise(0). positive(0). start(0,1). state(0,1..6). goal(6).
        edge(0,1,2). edge(0,2,3). edge(1,3,4). edge(2,4,5). edge(2,5,6)."""
    assert len(solve_encodings(facts, "hypothesis", "forward", inner_call_encoding, "examples")) == model_count


@pytest.mark.parametrize("encoding", ["sequences", "tail_calls"])
def test_program_classes_call_learned_predicates_only_in_the_last_literal(encoding):
    facts = CHAIN + "clauses(2,2). background(0,2)."
    calls = solve_encodings(facts, "hypothesis", encoding, show="calls")
    assert calls == ([[], ["calls(1,2,2)"]] if encoding == "tail_calls" else [["calls(1,2,2)"]])


def test_program_cost_prefers_the_cheaper_predicate():
    facts = CHAIN + "clauses(1,1). background(0..1,2). cost(0,9). cost(1,4). outlier_cost(9). #defined outlier/1."
    best = solve_encodings(
        facts, "hypothesis", "program_cost", show="slot", options=["--opt-mode=opt"], last_model_only=True
    )
    assert best == ["slot(1,1,1)", "slot(1,2,1)"]


def test_display_marks_the_tests_of_a_clause():
    facts = 'instance(1,"precon"). literal("precon",1,1). literal("precon",2,2).'
    assert solve_encodings(facts, "display", show="monadic") == [["monadic(1,1)"]]


def choose_case_tree(facts):
    common = "max_nodes(3). example(0..3). program(0..1,10). covers(0,0..1). covers(1,2..3). "
    return solve_encodings(
        common + facts, "case_tree", show="condition_at", options=["--opt-mode=opt"], last_model_only=True
    )


def test_case_tree_takes_the_cheapest_condition_that_separates_the_programs():
    facts = "condition(0,1). satisfies(0,0;0,2). condition(1,7). satisfies(1,0..1). condition(2,5). satisfies(2,2..3)."
    assert choose_case_tree(facts) == ["condition_at(1,2)"]


def test_case_tree_counts_failed_queries_and_resets():
    facts = "condition(0,1). satisfies(0,0..1). condition(1,3). satisfies(1,0..1). "
    assert choose_case_tree(facts + "query(4). satisfies(0,4). penalty(0,4,5).") == ["condition_at(1,1)"]
    assert choose_case_tree(facts + "reset(0,5).") == ["condition_at(1,1)"]
    assert choose_case_tree(facts + "reset(0,5). stateless(0..1).") == ["condition_at(1,0)"]


@pytest.mark.parametrize(("separable", "model_count"), [("", 0), ("separable(1,2).", 1)])
def test_case_tree_gives_one_example_a_leaf_only_if_it_is_separable(separable, model_count):
    facts = "max_nodes(1). example(0..2). program(0..1,1). covers(0,0..1). covers(1,2). condition(0,1). satisfies(0,2)."
    assert len(solve_encodings(facts + separable, "case_tree")) == model_count
