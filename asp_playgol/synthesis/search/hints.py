"""Hints for the author of a domain: changes that could make an unsolved task solvable."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from asp_playgol.domain import State
from asp_playgol.domain.callbacks import CheckedCallback
from asp_playgol.domain.interpreter import Interpreter
from asp_playgol.logic.program import Call
from asp_playgol.solver import messages
from asp_playgol.solver.budget import Budget, BudgetExhaustedError
from asp_playgol.synthesis.search.context import SearchContext

_TIMEOUT_SECONDS = 0.25  # short, because the task's own timeout may have passed
_STATE_SAMPLE_SIZE = 200
_MAX_REPETITIONS = 100

type _SuccessorFunction = Callable[[Call, State], list[State]]


def collect_hints(context: SearchContext, outputs: Sequence[Any], *, timed_out: bool) -> list[str]:
    """Return the hints for a user's domain, likeliest first. `outputs` are the training outputs in the task file."""
    is_user_domain = any(isinstance(step, CheckedCallback) for step in context.background.domain.steps.values())
    if not is_user_domain:
        return []
    hints = []
    with suppress(BudgetExhaustedError):
        for hint in _generate_hints(context, outputs, timed_out, Budget(_TIMEOUT_SECONDS)):
            hints.append(hint)
    return hints


def _generate_hints(context: SearchContext, outputs: Sequence[Any], timed_out: bool, budget: Budget) -> Iterator[str]:
    domain = context.background.domain
    steps = domain.unparameterized_steps
    output_lengths = {len(output) if isinstance(output, str | list | tuple) else None for output in outputs}
    has_variable_length_output = len(output_lengths) > 1 and None not in output_lengths
    allows_loops = any(metarule.is_recursive for metarule in context.background.metarules)
    start_states = [example.start for example in context.active_positives]
    get_successors = partial(_get_successors, context.background.create_interpreter({}), budget)
    if timed_out and has_variable_length_output and not domain.writes_output:
        yield messages.EMIT_HINT
    if has_variable_length_output and allows_loops and not domain.tests:
        yield messages.NO_TESTS_HINT
    sampled_states = _sample_states(start_states, steps, get_successors)
    if test_names := _find_tests_without_negation(context, sampled_states, get_successors):
        yield messages.describe_missing_negations(test_names)
    if timed_out and context.problem.is_sparse:
        step_names = [
            step.name for step in steps if any(_is_unbounded(step, start, get_successors) for start in start_states)
        ]
        yield messages.describe_unbounded_steps(step_names) if step_names else messages.STATE_COUNT_HINT
        if not (domain.writes_output or domain.distance or has_variable_length_output):
            yield messages.DISTANCE_HINT
    if timed_out and not context.background.library.costs:
        yield messages.PLAY_HINT


def _get_successors(interpreter: Interpreter, budget: Budget, call: Call, state: State) -> list[State]:
    """Return a list with the state of the first answer of `call`, or an empty list if it fails in `state`."""
    budget.check_limits()
    answer = interpreter.find_first_answer(call, state)
    return [answer[0]] if answer else []


def _sample_states(
    start_states: Sequence[State], steps: Sequence[Call], get_successors: _SuccessorFunction
) -> list[State]:
    """Return about `_STATE_SAMPLE_SIZE` states nearest to `start_states`. The reachable ones may be infinite."""
    states = list(start_states)
    for state in states:
        if len(states) >= _STATE_SAMPLE_SIZE:
            break
        successors = dict.fromkeys(successor for step in steps for successor in get_successors(step, state))
        states += [successor for successor in successors if successor not in states]
    return states


def _find_tests_without_negation(
    context: SearchContext, states: Sequence[State], get_successors: _SuccessorFunction
) -> list[str]:
    """Return the names of the tests that have no complementary test on `states`.

    This compares truth tables, because a negation that is not written with `Not` is missing from `Domain.negations`.
    """
    tests = [context.candidate_set.get_call(test_id) for test_id in context.tests]
    truth_tables = {test: tuple(bool(get_successors(test, state)) for state in states) for test in tests}
    complements = {tuple(not holds for holds in truth_table) for truth_table in truth_tables.values()}
    negated_names = {test.name for test, truth_table in truth_tables.items() if truth_table in complements}
    return [name for name in dict.fromkeys(test.name for test in tests) if name not in negated_names]


def _is_unbounded(step: Call, start: State, get_successors: _SuccessorFunction) -> bool:
    """Return whether repeating `step` from `start` reaches `_MAX_REPETITIONS` new states."""
    states = [start]
    while len(states) <= _MAX_REPETITIONS:
        successors = get_successors(step, states[-1])
        if not successors or successors[0] in states:
            return False
        states += successors
    return True
