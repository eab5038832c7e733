"""The runtime of compiled programs that need backtracking. An exported module contains a copy of these functions."""

from collections.abc import Mapping, Sequence
from types import GeneratorType
from typing import Any

from asp_playgol import limits
from asp_playgol.domain import Emit
from asp_playgol.domain.interpreter import NonTerminationError


def search_first_answer(clauses: Mapping[str, Sequence[Sequence[Any]]], goal: Any, state: Any) -> Any:
    """Return the final state and the output chunks of the first answer to `goal`, by depth-first search.

    Return None if there is no answer, or if the search repeats a call or exceeds the call limit. A goal is a key of
    `clauses`, or a function from a state to a list of pairs of a successor state and an output chunk.
    """
    # Goals and output are linked lists, so that choice points share them. Cycles are found by Brent's algorithm.
    choice_points: list[Any] = [((goal, None), state, None, None)]
    call_count, next_checkpoint_count = 0, 16
    while choice_points:
        goals, state, output, checkpoint = choice_points.pop()
        while goals:
            goal, goals = goals
            if type(goal) is str:
                call_count += 1
                if checkpoint and checkpoint[0] is goals and checkpoint[1:] == (goal, state):
                    return None
                if call_count > next_checkpoint_count:
                    if call_count > limits.MAX_INTERPRETER_CALLS:
                        return None
                    checkpoint = goals, goal, state
                    next_checkpoint_count += next_checkpoint_count // 2
                for body in clauses[goal][::-1]:
                    resolvent = goals
                    for subgoal in body[::-1]:
                        resolvent = subgoal, resolvent
                    choice_points.append((resolvent, state, output, checkpoint))
                goals = choice_points.pop()[0]
                continue
            try:
                successors = goal(state)
            except NonTerminationError:
                return None
            if not successors:
                break
            while len(successors) > 1:
                next_state, chunk = successors.pop()
                choice_points.append((goals, next_state, (chunk, output), checkpoint))
            [(state, chunk)] = successors
            if chunk:
                output = chunk, output
        else:
            chunks = []
            while output:
                chunk, output = output
                chunks.append(chunk)
            return state, chunks[::-1]
    return None


def list_successors(result: Any, *, writes_list: bool) -> list[tuple[Any, Any]]:
    """Return the `result` of a step as pairs of a successor state and an output chunk: a list or a string."""
    if result is None:
        return []
    items = result if type(result) is GeneratorType else [result]
    if writes_list:
        return [(item.state, [item.text]) if type(item) is Emit else (item, []) for item in items]
    return [(item.state, item.text) if type(item) is Emit else (item, "") for item in items]
