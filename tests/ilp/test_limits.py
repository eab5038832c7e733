"""A limit affects only the evaluation that exceeded it, and the result reports it. An unknown answer is never false."""

import math
import random

import pytest
from support import needs_prolog

import asp_playgol
from asp_playgol.cli.report import format_build_summary, format_result
from asp_playgol.ilp import task_runner
from asp_playgol.ilp.database import Database
from asp_playgol.ilp.evaluation.interpreter import DatalogProgram
from asp_playgol.ilp.evaluation.scoring import evaluate_atoms
from asp_playgol.logic.clauses import Clause, Literal, Variable
from asp_playgol.solver.budget import Budget
from asp_playgol.solver.cegis import CegisLoop, StopReason

TRIANGLE = "tri(0,0) :- !.\ntri(N,T) :- N > 0, M is N-1, tri(M,U), T is U+N.\n"
TRIANGLE_TASK = {"train": [[2, 3], [3, 6], [5, 15]], "negative": [[2, 2], [3, 5], [4, 6]]}
SLOW_ATOM = [9_000_000, 40_500_004_500_000]


@pytest.fixture
def build_tasks(write_build_file, in_process_executor):
    """A function that builds all tasks in this process, so that they share one Prolog session, as in one worker."""

    def run_build(*args, **options):
        build_file = asp_playgol.read_build_file(write_build_file(*args, **options))
        return build_file.tasks, asp_playgol.build(build_file, jobs=in_process_executor).tasks

    return run_build


@needs_prolog
@pytest.mark.parametrize("metarules", [None, ["ident"]])
@pytest.mark.slow
def test_call_over_the_limit_leaves_only_its_own_answer_unknown(build_tasks, metarules):
    atoms = {"query": [SLOW_ATOM, [6, 21], [6, 20]], "test": [SLOW_ATOM, [7, 28]], "test_negative": [[7, 7]]}
    [task], [result] = build_tasks(TRIANGLE, TRIANGLE_TASK | atoms, suffix="pl", metarules=metarules)
    report = result.to_json()
    assert report["answers"] == [None, True, False]
    assert (report["accuracy"], report["unknown_test_count"], report["unknown_query_count"]) == (1, 1, 1)
    assert not report["timed_out"]
    text = "\n".join(format_result(task, result))
    assert "test 2/2, 1 test unknown" in text
    assert "unknown (null) for 1 of the tests and 1 of the queries" in text


@needs_prolog
@pytest.mark.parametrize(
    "rule",
    [
        "spin(X) :- X > 100, catch(forever, _, fail).",
        "spin(X) :- X > 100, length(L, 1000000000), L = [].",
        "spin(X) :- X > 100, _ is X // 0.",
    ],
    ids=["caught limit", "memory", "error"],
)
def test_aborted_call_has_an_unknown_answer(build_tasks, rule):
    background = f"forever :- forever.\nspin(1). spin(2).\n{rule}"
    task = {"train": [[1], [2]], "negative": [[3]], "query": [[101], [4]]}
    _, [result] = build_tasks(background, task, suffix="pl", predicates=["spin"])
    assert result.answers == [None, False]


@needs_prolog
@pytest.mark.slow
def test_call_over_the_limit_in_the_search_is_reported(build_tasks):
    task = TRIANGLE_TASK | {"train": [*TRIANGLE_TASK["train"], SLOW_ATOM]}
    _, [result] = build_tasks(TRIANGLE, task, suffix="pl", metarules=["ident"], max_clauses=1)
    assert result.status == "no_program"
    assert "tried only on the constants nearest" in result.reason
    assert result.unknown_call_count > 0
    assert any("exceeded a Prolog limit" in warning for warning in result.warnings)


@needs_prolog
@pytest.mark.parametrize(
    ("background", "first_query"),
    [
        (TRIANGLE, SLOW_ATOM),
        (":- dynamic seen/0.\ntri(N,T) :- \\+ seen, (N = 8 -> assertz(seen) ; true), T is N*(N+1)//2.", [8, 36]),
    ],
    ids=["limit", "assert"],
)
@pytest.mark.slow
def test_task_does_not_depend_on_earlier_tasks_of_its_worker(build_tasks, background, first_query):
    first, second = TRIANGLE_TASK | {"name": "first", "query": [first_query]}, TRIANGLE_TASK | {"query": [[9, 45]]}
    _, [isolated] = build_tasks(background, second, suffix="pl", predicates=["tri"])
    _, [_, later] = build_tasks(background, first, second, suffix="pl", predicates=["tri"])
    assert (later.program, later.answers, later.warnings) == (isolated.program, [True], isolated.warnings)


def test_timeout_after_a_solution_is_reported(build_tasks, monkeypatch):
    original_iter_hypotheses = CegisLoop.iter_hypotheses

    def expire_after_first_program(loop, *args):
        for ranked in original_iter_hypotheses(loop, *args):
            monkeypatch.setattr(loop._budget, "_deadline", 0)
            yield ranked

    monkeypatch.setattr(CegisLoop, "iter_hypotheses", expire_after_first_program)
    task = {"train": [[1]], "negative": [[2]], "test": [[3]]}
    [task], [result] = build_tasks("q(1;3). r(2).", task, timeout=30, dependent=True)
    assert (result.status, result.to_json()["timed_out"], result.accuracy) == ("solved", True, 1)
    text = "\n".join([*format_result(task, result), *format_build_summary([result], 0)])
    assert "Time ran out (30 s) before the search had finished" in text
    assert "1 solved task timed out" in text


def test_loop_that_ends_after_its_deadline_has_timed_out():
    loop = CegisLoop(None, None, Budget(0))
    loop.run_schedule([])
    assert loop.stop_reason is StopReason.BUDGET_EXHAUSTED


def test_scoring_timeout_keeps_the_program_and_is_excluded_from_the_summary(build_tasks, monkeypatch):
    def expire_on_large_tests(program, predicate, groups, budget):
        if len(groups[1]) > 1:
            monkeypatch.setattr(budget, "_deadline", 0)
        return evaluate_atoms(program, predicate, groups, budget)

    monkeypatch.setattr(task_runner, "evaluate_atoms", expire_on_large_tests)
    task = {"train": [[1]], "negative": [[2]]}
    tasks = task | {"name": "small", "test": [[3]]}, task | {"test": [[3], [4]]}
    _, results = build_tasks("q(1;3). r(2).", *tasks, timeout=30)
    outcomes = [(result.solved, result.timed_out, result.accuracy) for result in results]
    assert outcomes == [(True, False, 1), (True, True, None)]
    assert "Scoring reached build.timeout (30 s)" in results[1].warnings[0]
    assert list(format_build_summary(results, 0))[:2] == [
        "% Solved 2 of 2 tasks; test accuracy is 100.0% for the 1 with a score.",
        "% Not scored, as the answer is unknown: 2 tests of 1 solved task.",
    ]


def test_worker_timeout_includes_the_scoring_timeout(write_build_file, in_process_executor):
    kill_timeouts = []

    class RecordingExecutor:
        def map(self, function, shared, items, timeouts):
            kill_timeouts[:] = timeouts
            return in_process_executor.map(function, shared, items, timeouts)

    path = write_build_file("q(1).", {"name": "plain", "train": [[1]]}, {"train": [[1]], "test": [[1]]}, timeout=30)
    asp_playgol.build(asp_playgol.read_build_file(path), jobs=RecordingExecutor())
    assert list(map(math.floor, kill_timeouts)) == [30, 60]


def test_dependent_timeout_message_names_the_configured_timeout(learn_relation):
    background = " ".join(f"q{n}({n},{n + 1})." for n in range(40))
    task = {"train": [[n, n + 1] for n in range(40)]}
    result = learn_relation(background, task, metarules=["ident"], timeout=0.75, max_clauses=50, dependent=True)
    assert result.timed_out
    assert "(0.75 s)" in result.reason


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.sampled
def test_answer_is_correct_or_unknown_under_any_work_limit(seed):
    rng = random.Random(seed)
    a, b, c = map(Variable, "ABC")
    clauses = [
        Clause(Literal("path", (a, b)), (Literal("next", (a, b)),)),
        Clause(Literal("path", (a, b)), (Literal("next", (a, c)), Literal("path", (c, b)))),
    ]
    program = DatalogProgram(clauses, Database({("next", 2): [(n, n + 1) for n in range(3000)]}))
    pairs = [(rng.randrange(3000), rng.randrange(3000)) for _ in range(4)]
    expected = [start < end for start, end in pairs]
    assert evaluate_atoms(program, "path", [pairs], Budget()) == [expected]
    [answers] = evaluate_atoms(program, "path", [pairs], Budget(max_work=rng.randrange(600)))
    assert None in answers
    assert all(answer in (None, expected_answer) for answer, expected_answer in zip(answers, expected, strict=True))
