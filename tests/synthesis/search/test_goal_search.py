"""Tasks whose goals are states: shortest paths, simulated loops, and the search without the library."""

from dataclasses import replace
from itertools import product
from random import Random

import pytest
from support import format_result_program, make_learner, solve_task

from asp_playgol import BuildSettings, DomainSpec, Library, Task
from asp_playgol.learner import LearningRequest
from asp_playgol.logic.metarules import parse_metarules
from asp_playgol.logic.program import Call
from asp_playgol.solver.budget import Budget, BudgetExhaustedError
from asp_playgol.solver.cegis import RankedHypothesis, Stage
from asp_playgol.synthesis.search.allocation import scale_effort
from asp_playgol.synthesis.search.engine import search_programs
from asp_playgol.synthesis.search.problem import SynthesisProblem
from asp_playgol.synthesis.search.schedules import LONG_LOOP, REUSE, SHORT_LOOP
from asp_playgol.synthesis.search.scorer import ExampleScorer
from asp_playgol.synthesis.search.skeletons import enumerate_skeletons
from asp_playgol.synthesis.search.stages import SkeletonStage

JARS_SOURCE = """
from asp_playgol import Domain, Not

def is_empty(jars):
    return jars[0] == 0

domain = Domain(
    steps={
        "take": lambda jars: (jars[0] - 1, jars[1]) if jars[0] else None,
        "put": lambda jars: (jars[0], jars[1] + 1) if jars[1] < 30 else None,
        "spill": lambda jars: (jars[0], jars[1] - 1) if jars[1] else None,
    },
    tests={"is_empty": is_empty, "has_some": Not(is_empty)},
    read_goal=int,
    reached=lambda jars, goal: jars[1] == goal,
)
"""
JARS = DomainSpec("jars.py", {}, JARS_SOURCE)
ROBOTS = DomainSpec.find("robots", {"size": 4})


def make_jar_pairs(function):
    return [[[count, 0], function(count)] for count in (3, 0, 6, 1, 7, 4)]


def count_fewest_steps(domain, start, goal):
    states, step_count = {start}, 0
    while goal not in states:
        states = {step(state) for state, step in product(states, domain.steps.values())} - {None}
        step_count += 1
    return step_count


def test_shortest_path_has_the_fewest_calls_whatever_tasks_ran_before():
    domain, random, learner = ROBOTS.load(), Random(0), make_learner(ROBOTS)
    for _ in range(15):
        pair = domain.sample_task(random)
        result = learner.learn_task(LearningRequest(Task("f", [pair]), "f", BuildSettings()), ())
        step_count = count_fewest_steps(domain, *map(domain.read_initial_state, pair))
        assert result.clauses == max(step_count - 1, 1)
        assert result.program == solve_task(ROBOTS, [pair]).program


def test_shortest_path_may_end_in_any_goal_state():
    assert format_result_program(solve_task(JARS, [[[5, 0], 2]])) == "f(A,B):-put(A,C),put(C,B)."


@pytest.mark.parametrize(
    ("bound", "function"),
    [
        (SHORT_LOOP, lambda count: count),
        (LONG_LOOP, lambda count: 2 * count),
        (LONG_LOOP, lambda count: count // 2),
    ],
)
@pytest.mark.slow
def test_simulation_keeps_the_cheapest_loop(bound, function):
    background = make_learner(JARS).background
    problem = SynthesisProblem(background, [background.domain.read_example(*pair) for pair in make_jar_pairs(function)])
    stage, budget = SkeletonStage(name="loops", bound=bound, target_bits=0), Budget()
    executed, simulated = (
        search_programs(problem, ExampleScorer(problem, budget), budget, [variant]).best
        for variant in (stage, replace(stage, max_simulated_loops=1000))
    )
    assert simulated.hypothesis.cost == executed.hypothesis.cost


def test_loop_may_pass_through_the_goal_before_it_exits():
    assert solve_task(JARS, make_jar_pairs(lambda count: count % 2), query=[[9, 0], [12, 0]]).answers == [
        (0, 1),
        (0, 0),
    ]


def test_task_is_solved_although_the_library_fills_every_beam():
    moves = [Call("take"), Call("put"), Call("spill")]
    bodies = list(product(moves, repeat=5))
    definitions = {f"junk_{index}": ((*body, *[Call("put")] * 25),) for index, body in enumerate(bodies)}
    library = Library(definitions, dict.fromkeys(definitions, 1))
    pairs = [[[0, 0], 6], [[1, 2], 8], [[2, 1], 7]]
    result = solve_task(JARS, pairs, library=library, complete=False, test=[[[0, 20], 26]])
    assert (result.accuracy, result.library_used) == (1, [])


def test_effort_grows_with_the_length_of_the_best_program():
    stage = Stage(name="loops", target_bits=40, max_work=1000)
    limits = [scale_effort(stage, [RankedHypothesis(bits, None, None, "")]).max_work for bits in (41, 80, 160, 900)]
    assert limits == sorted(set(limits))
    assert limits[-1] == scale_effort(stage, []).max_work == 1000


def test_skeleton_enumeration_stops_at_the_timeout_and_is_not_cached():
    metarules = parse_metarules(["ident", "chain"])
    uncached_bound = REUSE._replace(max_tests=0)
    with pytest.raises(BudgetExhaustedError):
        enumerate_skeletons(metarules, uncached_bound, 2, timeout_seconds=0)
    assert enumerate_skeletons(metarules, uncached_bound, 2)
