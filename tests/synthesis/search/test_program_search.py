"""The heuristic stages, their pruning rules and the ranking."""

import math
from dataclasses import replace
from random import Random

import pytest
from support import find_optimal_size, format_result_program, make_robot_world, solve_task

from asp_playgol import BuildFile, BuildSettings, DomainSpec, InputError, Library, build
from asp_playgol.solver.budget import Budget
from asp_playgol.synthesis.search.engine import search_programs
from asp_playgol.synthesis.search.problem import SynthesisProblem
from asp_playgol.synthesis.search.schedules import PRUNING_RULES, generate_schedule
from asp_playgol.synthesis.search.scorer import ExampleScorer
from asp_playgol.synthesis.transitions.candidates import SynthesisBackground


def test_recursion_is_learned_without_a_library():
    result = solve_task("strings-paper", [["dog", "g"], ["sheep", "p"]], query=["chicken"])
    assert result.answers == ["n"]
    assert "f(A,B):-skip1(A,C),f(C,B)." in format_result_program(result)


def test_invented_predicate_is_reused():
    spec = DomainSpec.find("robots", {"size": 5})
    result = solve_task(spec, [[make_robot_world((1, 1)), make_robot_world((5, 1))]], max_clauses=2, prove_minimal=True)
    assert format_result_program(result) == "f(A,B):-f_1(A,C),f_1(C,B).\nf_1(A,B):-right(A,C),right(C,B)."
    assert result.minimal


def test_negative_example_changes_the_program():
    first = solve_task("strings", [["a", "a"]], query=["1"])
    second = solve_task("strings", [["a", "a"]], negative=[["1", "1"]], query=["1"])
    assert (first.answers, second.solved) == (["1"], True)
    assert second.answers != ["1"]


@pytest.mark.parametrize(
    ("transform", "texts"),
    [
        (lambda text: text[::3], ["abcdefg", "qwertyuiopasd", "zxcv", "mnbvcxzlkjhgfdsa", "polikujmyhntgbrfvedcws"]),
        (" ".join, ["cat", "horse", "ox", "giraffe", "hippopotamus"]),
        (lambda text: text.replace("_", "-"), ["a_b", "one_two_three", "x_y_z_w_v", "alone", "p_qq_rrr_ssss_t_u_v"]),
    ],
)
def test_loops_are_invented_while_building(strings_library, transform, texts):
    result = solve_task(
        "strings",
        [[text, transform(text)] for text in texts[:-1]],
        library=strings_library,
        test=[[texts[-1], transform(texts[-1])]],
    )
    assert result.accuracy == 1


@pytest.mark.slow
def test_program_that_fails_on_queries_is_outranked(strings_library):
    train = [["ab cd", "cd"], ["efg h", "h"], ["i jkl", "jkl"]]
    assert solve_task("strings", train, library=strings_library, query=["solo", "x"]).answers.count(None) == 0


def test_alternatives_have_distinct_answers_and_no_lower_cost(strings_library):
    train = [["Ann Lee", "Lee"], ["Jo March", "March"]]
    result = solve_task("strings", train, library=strings_library, query=["Mary Ann Evans"], alternatives=5)
    answers = [result.answers[0], *(other.answers[0] for other in result.alternatives)]
    assert {"Evans", "Ann Evans"} <= set(answers)
    assert len(set(answers)) == len(answers)
    assert all(other.cost >= result.cost for other in result.alternatives)


def test_all_examples_are_verified_but_only_active_ones_are_grounded(strings_library):
    train = [[f"w{n}x {n}", str(n)] for n in range(300)] + [["a b c 123456", "123456"]]
    result = solve_task("strings", train, library=strings_library, test=train)
    assert result.accuracy == 1
    assert result.encoding.count("positive(") < 20


def generate_task(seed):
    random = Random(seed)
    word_rows = [["".join(random.choices("abcXYZ", k=random.randint(2, 5))) for _ in range(3)] for _ in range(4)]
    word_indices, separator, convert_case = (
        random.sample(range(3), 2),
        random.choice(" ,-"),
        random.choice([str, str.upper]),
    )
    return [[separator.join(row), f"{convert_case(row[word_indices[0]])}/{row[word_indices[1]]}"] for row in word_rows]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.sampled
def test_emitted_encoding_has_the_clause_count_of_the_solution(strings_library, seed):
    train = generate_task(seed)
    result = solve_task("strings", train, library=strings_library, test=train)
    assert result.accuracy == 1
    assert find_optimal_size(result.encoding) == result.clauses


@pytest.mark.parametrize("rule", PRUNING_RULES)
@pytest.mark.parametrize("train", [[["abc", "Ac"], ["def", "Df"]], [["dog", "g"], ["sheep", "p"], ["ox", "x"]]])
@pytest.mark.sampled
def test_disabling_a_pruning_rule_preserves_cost_and_size(train, rule):
    pruned, unpruned = (solve_task("strings-paper", train, without=without, max_clauses=3) for without in ((), (rule,)))
    assert pruned.solved
    assert (pruned.clauses, pruned.cost) == (unpruned.clauses, unpruned.cost)


def test_disabling_pruning_offers_clingo_more_candidates():
    pruned, unpruned = (solve_task("strings", [["ab", "ab"]], prune=prune, max_clauses=3) for prune in (True, False))
    assert pruned.program == unpruned.program
    assert pruned.choices < unpruned.choices


def test_without_disables_a_stage_and_rejects_an_unknown_name(workers):
    train = [["ab", "B"], ["xyz", "Y"]]
    assert solve_task("strings-paper", train).stage == "lines"
    assert solve_task("strings-paper", train, without=("lines",), max_clauses=2).stage not in ("lines", None)
    file = BuildFile(DomainSpec.find("lego"), [], build=BuildSettings(without=("legs",)))
    with pytest.raises(InputError, match=r'expected some of .*lines, .* found "legs"'):
        build(file, jobs=workers)


def test_invented_branch_is_called_twice_under_a_low_clause_bound():
    spec = DomainSpec.find("robots", {"size": 5})
    result = solve_task(
        spec, [[make_robot_world((3, 1), (2, 1)), make_robot_world((5, 1), (3, 1))]], max_clauses=4, complete=False
    )
    assert (result.stage, result.clauses) == ("shared-branches", 4)


def test_large_state_space_is_searched_without_a_domain_distance():
    domain = replace(DomainSpec.find("lego", {"size": 6}).load(), distance=None)
    example = domain.read_example({"cursor": 1, "heights": [0] * 6}, {"heights": [2, 5, 0, 3, 1, 4]})
    problem, budget = SynthesisProblem(SynthesisBackground(domain, Library()), [example]), Budget(max_work=100_000)
    assert search_programs(problem, ExampleScorer(problem, budget), budget).best.hypothesis.clause_count == 19


def test_success_is_monotonic_in_the_work_limit():
    domain = DomainSpec.find("strings-paper").load()
    examples = [domain.read_example(*pair) for pair in [["dog", "g"], ["sheep", "p"]]]

    def is_solved(max_work):
        problem, budget = SynthesisProblem(SynthesisBackground(domain, Library()), examples), Budget(max_work=max_work)
        return search_programs(problem, ExampleScorer(problem, budget), budget).best is not None

    outcomes = [is_solved(4**power) for power in range(10)]
    assert outcomes == sorted(outcomes)
    assert set(outcomes) == {False, True}


def make_string_problem(pairs, **fields):
    domain = DomainSpec.find("strings-paper").load()
    examples = [domain.read_example(*pair) for pair in pairs]
    return SynthesisProblem(SynthesisBackground(domain, Library()), examples, **fields)


def test_bounds_of_a_strategy_grow_each_round():
    stages = list(generate_schedule(make_string_problem([["ab", "a"], ["cd", "c"]]), names=["lines"]))
    for field in ("library_size", "beam_width", "target_bits"):
        values = [getattr(stage, field) for stage in stages]
        assert values == sorted(set(values))


def test_incumbent_bounds_a_later_search_and_the_scorer_is_pure():
    problem, budget = make_string_problem([["ab", "B"], ["xyz", "Y"]]), Budget()
    scorer = ExampleScorer(problem, budget)
    best = search_programs(problem, scorer, budget).best
    assert search_programs(problem, scorer, budget, incumbents=[best]).ranking == [best]
    assert scorer.evaluate_hypothesis(best.hypothesis) == best.evaluation


def test_allowed_tests_restrict_the_program():
    pairs = [["ab1", "1"], ["x7", "7"], ["long5", "5"]]
    problem, budget = make_string_problem(pairs, allowed_tests=["is_letter", "not_letter"]), Budget()
    definitions = search_programs(problem, ExampleScorer(problem, budget), budget).best.hypothesis.task_definitions
    tests = {call.name for bodies in definitions.values() for body in bodies for call in body if call.is_test}
    assert tests
    assert tests <= {"is_letter", "not_letter"}


def test_outlier_costs_the_bits_of_its_index_and_output():
    clean = [["ab", "b"], ["cd", "d"], ["ef", "f"]]
    exact, noisy = solve_task("strings-paper", clean), solve_task("strings-paper", [*clean, ["gh", "z"]], noise=1)
    assert noisy.program == exact.program
    assert noisy.cost - exact.cost == pytest.approx(math.log2(4) + 2 * math.log2(5), abs=0.11)
