"""The complete search, compared with a brute-force enumeration that shares no code with it."""

import os
from functools import cache
from itertools import combinations_with_replacement, product
from random import Random

import pytest
from support import find_optimal_size, make_learner, solve_task

from asp_playgol import BuildSettings, DomainSpec, Library, Task
from asp_playgol.learner import LearningRequest
from asp_playgol.logic.program import Call

STATES = range(6)
MAX_CLAUSES = 3
SEEDS = range(int(os.environ.get("BRUTE_FORCE_SEEDS", "10")))
VARIANTS = ("plain", "negative", "nondeterministic", "inner recursion")
TAIL_METARULES = ("ident", "precon", "postcon", "chain", "tailrec")
INNER_METARULES = ("ident", "postcon", "P(A,B) :- Q(A,C), P(C,D), R(D,B)")
SOURCE = """
from asp_playgol import Domain

def domain(steps=None, test=None):
    def make_step(successors):
        if all(len(states) <= 1 for states in successors):
            return lambda state: next(iter(successors[state]), None)
        return lambda state: (successor for successor in successors[state])

    return Domain(steps={name: make_step(table) for name, table in steps.items()}, tests={"t": test.__getitem__})
"""


class NonTermination(Exception):
    pass


def find_outputs(program, background, predicate, state, call_stack=()):
    """Return the states that `predicate` reaches from `state`. A clause is a pair of a head and a body."""
    if predicate == "t":
        return {state} if background["test"][state] else set()
    if predicate in background["steps"]:
        return set(background["steps"][predicate][state])
    if (predicate, state) in call_stack:
        raise NonTermination
    call_stack = (*call_stack, (predicate, state))
    outputs = set()
    for head, body in program:
        states = {state} if head == predicate else set()
        for call in body:
            states = {end for start in states for end in find_outputs(program, background, call, start, call_stack)}
        outputs |= states
    return outputs


def has_only_tail_recursion(program):
    closure = {(head, call) for head, body in program for call in body} | {(head, head) for head, _ in program}
    for _ in program:
        closure |= {(a, d) for a, b in closure for c, d in closure if b == c}
    return not any((call, head) in closure for head, body in program for call in body[:-1])


def list_bodies(metarules, head, names):
    """Return the bodies that `metarules` allow for `head`. A clause calls its head only where a metarule does."""
    others = [name for name in names if name != head]
    bodies = {
        "ident": product(others),
        "precon": product("t", others),
        "postcon": product(others, "t"),
        "chain": product(others, others),
        "tailrec": product(others, [head]),
        INNER_METARULES[-1]: product(others, [head], others),
    }
    return [body for metarule in metarules for body in bodies[metarule]]


@cache
def enumerate_programs(metarules, step_names, clause_count):
    programs = []
    for heads in combinations_with_replacement(range(clause_count), clause_count):
        if set(heads) == set(range(heads[-1] + 1)):
            names = [*step_names, *set(heads)]
            options = [[(head, body) for body in list_bodies(metarules, head, names)] for head in heads]
            programs += product(*options)
    return programs if metarules == INNER_METARULES else list(filter(has_only_tail_recursion, programs))


def is_consistent(program, background, pairs, negative_pairs):
    try:
        fits_positives = all(find_outputs(program, background, 0, start) == {end} for start, end in pairs)
        return fits_positives and all(
            end not in find_outputs(program, background, 0, start) for start, end in negative_pairs
        )
    except NonTermination:
        return False


def generate_problem(seed, variant):
    """Return a random domain, and positive and negative examples."""
    random = Random(seed)
    successor_counts = [0, *[1] * 10, 2] if variant == "nondeterministic" else [0, *[1] * 12]
    steps = {name: [random.sample(STATES, random.choice(successor_counts)) for _ in STATES] for name in "ab"}
    background = {"steps": steps, "test": [random.random() < 0.4 for _ in STATES]}
    pairs = [[start, random.choice(STATES)] for start in random.sample(STATES, 3)]
    metarules = INNER_METARULES if variant == "inner recursion" else TAIL_METARULES
    spec = DomainSpec("random.py", background, SOURCE).with_metarules(metarules)
    return spec, pairs[:2], pairs[2:] if variant == "negative" else []


@cache
def find_min_clause_count(seed, variant):
    spec, pairs, negative_pairs = generate_problem(seed, variant)
    for clause_count in range(1, MAX_CLAUSES + 1):
        programs = enumerate_programs(spec.metarules, "ab", clause_count)
        if any(is_consistent(program, spec.options, pairs, negative_pairs) for program in programs):
            return clause_count
    return None


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.sampled
def test_asp_search_finds_the_least_size_of_brute_force(seed, variant):
    spec, pairs, negative_pairs = generate_problem(seed, variant)
    expected = find_min_clause_count(seed, variant)
    result = solve_task(spec, pairs, negative=negative_pairs, max_clauses=MAX_CLAUSES, search="asp")
    assert (result.clauses, result.minimal) == (expected, expected is not None)
    assert result.status == ("solved" if expected else "no_program")
    if expected:
        assert find_optimal_size(result.encoding) == expected


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.sampled
def test_minimal_size_is_the_same_without_pruning_and_in_the_standalone_encoding(seed):
    spec, pairs, _ = generate_problem(seed, "plain")
    expected = find_min_clause_count(seed, "plain")
    for prune in (True, False):
        result = solve_task(spec, pairs, max_clauses=MAX_CLAUSES, prove_minimal=True, prune=prune)
        assert (result.clauses, result.minimal) == (expected, expected is not None)
    request = LearningRequest(Task("f", pairs), "f", BuildSettings(max_clauses=MAX_CLAUSES))
    assert find_optimal_size(make_learner(spec).encode_task(request, composition=False)) == expected


@pytest.mark.slow
def test_random_problems_cover_every_size():
    assert {find_min_clause_count(seed, variant) for seed in SEEDS for variant in VARIANTS} == {1, 2, 3, None}


def test_second_answer_of_a_library_predicate_is_searched():
    steps = {"a": [[1], [], [], [], [], []], "b": [[2], [], [3], [], [], []]}
    spec = DomainSpec("random.py", {"steps": steps, "test": [False] * 6}, SOURCE).with_metarules(["chain"])
    either = Library({"either": ((Call("a"),), (Call("b"),))}, {"either": 1})
    result = solve_task(spec, [[0, 3]], library=either, search="asp")
    assert str(result.program[0]) == "f(A,B):-either(A,C),either(C,B)."
