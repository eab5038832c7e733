"""The hints in the reason for an unsolved task of a user's domain."""

import pytest
from support import make_learner, solve_task

from asp_playgol import DomainSpec, Library
from asp_playgol.logic.program import Call
from asp_playgol.solver import messages
from asp_playgol.solver.budget import Budget
from asp_playgol.synthesis.search import hints
from asp_playgol.synthesis.search.context import SearchContext
from asp_playgol.synthesis.search.problem import SynthesisProblem

SOURCE = """
from asp_playgol import Domain, Emit, Not

def ship(belt): return Emit(belt[1:], belt[0]) if belt else None
def drop(belt): return belt[1:] if belt else None
def pad(belt): return (belt[0] + 1, *belt[1:]) if belt else None
def at_end(belt): return not belt
def is_heavy(belt): return bool(belt) and belt[0] >= 10

steps, writes = {{"ship": ship, "drop": drop}}, True
tests = {{"at_end": at_end, "not_at_end": Not(at_end), "is_heavy": is_heavy, "is_light": lambda b: not is_heavy(b)}}
{change}
domain = Domain(steps=steps, tests=tests, writes_list=writes)
"""
FILTER_EXAMPLES = [[[12, 3, 25, 7], [12, 25]], [[4, 9, 30], [30]], [[18, 11, 2, 6, 14], [18, 11, 14]], [[], []]]
LIBRARY = Library({"drop_2_times": ((Call("drop"), Call("drop")),)}, {"drop_2_times": 15})


def make_belt_domain(change=""):
    return DomainSpec("belt.py", {}, SOURCE.format(change=change))


@pytest.fixture(autouse=True)
def long_hint_timeout(monkeypatch):
    monkeypatch.setattr(hints, "_TIMEOUT_SECONDS", 60)


def get_hints(spec, train=FILTER_EXAMPLES, library=LIBRARY):
    background = make_learner(spec, library).background
    examples = [background.domain.read_example(*pair) for pair in train]
    problem = SearchContext(SynthesisProblem(background, examples), Budget())
    return hints.collect_hints(problem, [output for _, output in train], timed_out=True)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ("", []),
        ("del tests['is_light']", [messages.describe_missing_negations(["is_heavy"])]),
        ("tests = {}", [messages.NO_TESTS_HINT]),
        ("steps['pad'] = pad", [messages.describe_unbounded_steps(["pad"])]),
        ("steps, writes = {'drop': drop}, False", [messages.EMIT_HINT]),
    ],
)
def test_domain_defect_gets_the_matching_hint(change, expected):
    assert get_hints(make_belt_domain(change)) == expected


def test_large_finite_state_space_gets_state_count_and_distance_hints():
    change = (
        "steps, tests, writes = {'swap': lambda b: (b[1], b[0], *b[2:]), 'turn': lambda b: (*b[1:], b[0])}, {}, False"
    )
    assert get_hints(make_belt_domain(change), [[list(range(9)), list(range(9))[::-1]]]) == [
        messages.STATE_COUNT_HINT,
        messages.DISTANCE_HINT,
    ]


def test_empty_library_gets_the_play_hint_except_in_a_shipped_domain():
    assert get_hints(make_belt_domain(), library=Library()) == [messages.PLAY_HINT]
    assert get_hints(DomainSpec.find("lists"), library=Library()) == []


def test_hint_is_appended_to_the_reason_and_applying_it_solves_the_task():
    reason = solve_task(make_belt_domain("del tests['is_light']"), FILTER_EXAMPLES, complete=False).reason
    assert reason.endswith("\nHint: " + messages.describe_missing_negations(["is_heavy"]))
    assert solve_task(make_belt_domain(), FILTER_EXAMPLES, complete=False, query=[[1, 20, 2, 10]]).answers == [[20, 10]]
