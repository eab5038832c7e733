"""Labeled tasks from programs that are sampled from the library and run on sampled inputs: DreamCoder's dreams."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, chain, islice
from operator import itemgetter
from random import Random
from typing import Any, NamedTuple

import numpy as np

from asp_playgol.domain import Domain, Example, State
from asp_playgol.domain.interpreter import Answer
from asp_playgol.errors import DomainError
from asp_playgol.logic.program import Call
from asp_playgol.synthesis.guidance.properties import MAX_EXAMPLES
from asp_playgol.synthesis.transitions.candidates import SynthesisBackground
from asp_playgol.synthesis.transitions.packing import FAIL_STATE, STATE_MASK
from asp_playgol.synthesis.transitions.table import TransitionTable

_MAX_CALLS = 4
_MAX_DRAWS = 2 * _MAX_CALLS
_SHARPNESS = 2
"""A call is drawn with its probability in the grammar to this power, since users' tasks need mostly cheap calls."""


class Dream(NamedTuple):
    """A sequence of calls, and the examples that it produces."""

    calls: Sequence[Call]
    examples: Sequence[Example]


class DreamSampler:
    """Samples sequences of the steps of `background`, and runs them from `initial_states`."""

    def __init__(self, background: SynthesisBackground, initial_states: Sequence[State], random: Random) -> None:
        self._domain = domain = background.domain
        self._initial_states = initial_states
        self._random = random
        self._interpreter = background.create_interpreter({})
        self._table = TransitionTable(background.expressions, (), {})
        candidates = background.get_candidate_set(domain.constants(initial_states, []) if domain.constants else {})
        self._get_call = candidates.get_call
        self._step_ids = candidates.select_steps(len(candidates)).tolist()
        weights = np.exp2(-_SHARPNESS * background.grammar.bits_per_cost * candidates.costs[self._step_ids])
        self._cumulative_weights = list(accumulate(weights.tolist()))

    def sample_dreams(self, max_count: int) -> list[Dream]:
        """Return up to `max_count` dreams: the prefixes of random sequences whose last call has a visible effect."""
        walks = (self._sample_walk() for _ in range(max_count if self._step_ids else 0))
        dreams = list(islice(chain.from_iterable(walks), max_count))
        if self._domain.writes_output:
            return dreams
        final_states = [example.goal for dream in dreams for example in dream.examples]
        get_goal = _find_goal_function(self._domain, final_states)
        if get_goal is None:
            return []
        return [
            Dream(calls, [Example(example.start, get_goal(example.goal)) for example in examples])
            for calls, examples in dreams
        ]

    def _sample_walk(self) -> Iterator[Dream]:
        """Yield the prefixes of one random sequence. A call is redrawn if it fails, or has no effect on any example."""
        # Tasks have different numbers of examples, which changes how often a property holds for all of them.
        example_count = self._random.choice([1, MAX_EXAMPLES, MAX_EXAMPLES - 1])
        starts = self._random.choices(self._initial_states, k=example_count)
        states, outputs = starts, [self._domain.empty_output] * example_count
        calls: list[Call] = []
        for step_id in self._random.choices(self._step_ids, cum_weights=self._cumulative_weights, k=_MAX_DRAWS):
            call = self._get_call(step_id)
            answers = self._run_call(call, states)
            if len(answers) < example_count or answers == [(state, self._domain.empty_output) for state in states]:
                continue
            calls.append(call)
            states = [state for state, _ in answers]
            outputs = [output + written for output, (_, written) in zip(outputs, answers, strict=True)]
            if not self._domain.writes_output:
                yield Dream(tuple(calls), list(map(Example, starts, states)))
            elif any(written for _, written in answers):
                examples = [Example(start, text=output) for start, output in zip(starts, outputs, strict=True)]
                yield Dream(tuple(calls), examples)
            if len(calls) == _MAX_CALLS:
                return

    def _run_call(self, call: Call, states: Sequence[State]) -> list[Answer]:
        """Return the first answer of `call` in each of `states`, or no answers if it fails in one.

        The table gives up on a divergent loop much sooner than the interpreter, but it has only a hash of the output.
        """
        state_ids = np.array(list(map(self._table.states.intern_state, states)))
        transitions = self._table.get_transitions(np.array([self._table.expressions.compile_call(call)]), state_ids)
        successor_ids = (transitions & STATE_MASK).tolist()
        if FAIL_STATE in successor_ids:
            return []
        if successor_ids == transitions.tolist():
            return [(self._table.states.values[state_id], self._domain.empty_output) for state_id in successor_ids]
        return list(filter(None, (self._interpreter.find_first_answer(call, state) for state in states)))


def _find_goal_function(domain: Domain, states: Sequence[State]) -> Callable[[State], Any] | None:
    """Return a function from a state to a goal that it reaches: the state, one of its parts, or its plain data.

    The goals of a user's tasks may have another form than states. Return None if no function fits all `states`.
    """
    part_count = min((len(state) if isinstance(state, tuple) else 0 for state in states), default=0)
    goal_functions: list[Callable[[Any], Any]] = [lambda state: state, *map(itemgetter, range(part_count))]
    if read_goal := domain.read_goal:
        goal_functions.append(lambda state: read_goal(domain.show(state)))
    for get_goal in goal_functions:
        with suppress(DomainError, TypeError, ValueError, LookupError, AttributeError):  # a goal of the wrong form
            if all(domain.reached(state, get_goal(state)) for state in states):
                return get_goal
    return None
