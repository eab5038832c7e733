"""Runs programs by SLD resolution, as Prolog does: depth first, left to right, with clauses in order."""

from collections.abc import Callable, Iterator
from itertools import chain
from types import GeneratorType
from typing import Any

from asp_playgol import limits
from asp_playgol.domain import Domain, Emit, Example, Output, State
from asp_playgol.logic.program import Call, Definitions

type Answer = tuple[State, Any]
"""The final state and the emitted output."""
type Goals = tuple[_LinkedPredicate, Goals] | None
"""The remaining calls as a linked list, so that a choice point takes constant time and a loop needs no stack."""
type OutputChain = tuple[Any, OutputChain] | None
"""The emitted output as a linked list, last piece first, so that a long run copies nothing."""


class NonTerminationError(Exception):
    """The run repeated a configuration, or exceeded a limit."""


class RunLimitError(NonTerminationError):
    """The run exceeded `limits.MAX_INTERPRETER_CALLS` or `limits.MAX_OUTPUT_LENGTH`, so its result is unknown."""


class _LinkedPredicate:
    """A call, linked on first use to a primitive or to its clause bodies (both stored last first)."""

    __slots__ = ("bodies", "call", "step", "test")

    def __init__(self, call: Call) -> None:
        self.call = call
        self.test: Callable[[State], bool] | None = None
        self.step: Callable[[State], Any] | None = None
        self.bodies: list[list[_LinkedPredicate]] | None = None


class Interpreter:
    """Evaluates calls of `definitions` and of the primitives of `domain`."""

    def __init__(self, domain: Domain, definitions: Definitions) -> None:
        self.domain = domain
        self._definitions = definitions
        self._predicates: dict[Call, _LinkedPredicate] = {}

    def find_first_answer(self, call: Call, state: State) -> Answer | None:
        """Return the first answer of `call` in `state`, or None if the run fails or does not terminate."""
        try:
            return next(self.iter_answers(call, state), None)
        except NonTerminationError:
            return None

    def fits_example(self, call: Call, example: Example) -> bool:
        """Return whether `call` terminates on `example` with the expected answer and no other.

        For a negative example, it must terminate without that answer.
        """
        has_answer = False
        try:
            for state, text in self.iter_answers(call, example.start):
                if example.accepts_answer(self.domain, state, text) == example.negative:
                    return False
                has_answer = True
        except NonTerminationError:
            return False
        return has_answer or example.negative

    def iter_answers(self, call: Call, state: State) -> Iterator[Answer]:
        """Yield every answer of `call` in `state`. Raise NonTerminationError on a cycle or at a limit."""
        choice_points: list[Any] = [((self._get_predicate(call), None), state, None, None)]
        empty_output = self.domain.empty_output
        call_count, next_checkpoint_count = 0, 16
        while choice_points:
            goals, state, output_chain, checkpoint = choice_points.pop()
            while goals:
                predicate, goals = goals
                if predicate.test:
                    if not predicate.test(state):
                        break
                elif predicate.step:
                    result = predicate.step(state)
                    if result is None:
                        break
                    if type(result) is Emit:
                        state, output_chain = result.state, (result.text, output_chain)
                    elif type(result) is GeneratorType:
                        for next_state, emitted in reversed(to_answers(result, empty_output)):
                            choice_points.append((goals, next_state, (emitted, output_chain), checkpoint))
                        break
                    else:
                        state = result
                else:
                    # Brent's cycle detection, along the current branch.
                    is_same_call = checkpoint and checkpoint[0] is predicate and checkpoint[2] == state
                    if is_same_call and _are_same_goals(checkpoint[1], goals):
                        raise NonTerminationError
                    call_count += 1
                    if call_count > next_checkpoint_count:
                        output_length = len(_join_output(output_chain, empty_output))
                        if call_count > limits.MAX_INTERPRETER_CALLS or output_length > limits.MAX_OUTPUT_LENGTH:
                            raise RunLimitError
                        checkpoint = predicate, goals, state
                        next_checkpoint_count += next_checkpoint_count // 2
                    for body in predicate.bodies or self._link_bodies(predicate):
                        branch = goals
                        for callee in body:
                            branch = (callee, branch)
                        choice_points.append((branch, state, output_chain, checkpoint))
                    break
            else:
                yield state, _join_output(output_chain, empty_output)

    def _get_predicate(self, call: Call) -> _LinkedPredicate:
        if call not in self._predicates:
            predicate = self._predicates[call] = _LinkedPredicate(call)
            if call.is_test:
                predicate.test = self.domain.bind_primitive(call)
            elif call.name in self.domain.steps:
                predicate.step = self.domain.bind_primitive(call)
        return self._predicates[call]

    def _link_bodies(self, predicate: _LinkedPredicate) -> list[list[_LinkedPredicate]]:
        name, constant, _ = predicate.call
        predicate.bodies = [
            [self._get_predicate(call.bind_parameter(constant)) for call in reversed(body)]
            for body in reversed(self._definitions[name])
        ]
        return predicate.bodies


def _join_output(output_chain: OutputChain, empty_output: Output) -> Output:
    pieces = []
    while output_chain:
        piece, output_chain = output_chain
        pieces.append(piece)
    return "".join(reversed(pieces)) if empty_output == "" else tuple(chain.from_iterable(reversed(pieces)))


def _are_same_goals(first: Goals, second: Goals) -> bool:
    """Return whether two goal lists have the same predicates. Unlike ==, it does not recurse.

    Identity is not enough, because each iteration of a loop allocates new goals.
    """
    while first is not second and first and second and first[0] is second[0]:
        first, second = first[1], second[1]
    return first is second


def to_answers(result: Any, empty_output: Output) -> list[Answer]:
    """Return a step's `result`, which is None, a state, an Emit or a generator of those, as a list of answers."""
    if result is None:
        return []
    results = result if type(result) is GeneratorType else (result,)
    return [(item.state, item.text) if type(item) is Emit else (item, empty_output) for item in results]
