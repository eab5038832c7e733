"""Transitions of states that are not enumerated, computed one at a time and memoized."""

from collections.abc import Callable, Iterable

import numpy as np

from asp_playgol import limits
from asp_playgol.solver.budget import ProblemTooLargeError
from asp_playgol.synthesis.transitions.arrays import Array
from asp_playgol.synthesis.transitions.expressions import ALWAYS_FAIL, IDENTITY, ExpressionDag, ExpressionOperator
from asp_playgol.synthesis.transitions.packing import FAIL_STATE, STATE_MASK, compose_pair
from asp_playgol.synthesis.transitions.state_index import StateIndex, TransitionFunction

_MAX_ITERATIONS = 1000  # a loop that runs longer is treated as non-terminating
_MAX_ITERATIONS_AFTER_DIVERGENCE = 40  # the limit for a loop that has exceeded it from another state


class SparseTransitions:
    """A memo of packed transitions for each expression. Loops that diverge are added to `nonterminating_ids`."""

    def __init__(
        self,
        expressions: ExpressionDag,
        states: StateIndex,
        compile_primitive: Callable[[int], TransitionFunction],
        get_dense_transitions: Callable[[int], Iterable[tuple[int, int]]],
        nonterminating_ids: set[int],
    ) -> None:
        """`get_dense_transitions` returns the enumerated state ids, each with its transition under an expression."""
        self._get_dense_transitions = get_dense_transitions
        self._expressions = expressions
        self._states = states
        self._compile_primitive = compile_primitive
        self._nonterminating_ids = nonterminating_ids
        self._memos: dict[int, _TransitionMemo] = {}
        self.has_truncated_loops = False

    def get_transitions(self, expression_ids: Array, state_ids: Array) -> Array:
        """Return the transition for each pair from `expression_ids` and `state_ids`, two vectors of equal length."""
        if len(self._states) > limits.MAX_SPARSE_STATES:
            raise ProblemTooLargeError
        distinct_ids = np.flatnonzero(np.bincount(expression_ids)).tolist()
        memos = {expression_id: self._get_memo(expression_id) for expression_id in distinct_ids}
        pairs = zip(expression_ids.tolist(), state_ids.tolist(), strict=True)
        return np.array([memos[expression_id][state_id] for expression_id, state_id in pairs], np.int64)

    def discard_expressions(self, first_id: int) -> None:
        """Discard the memos of the expressions from `first_id` on."""
        self._memos = {expression_id: memo for expression_id, memo in self._memos.items() if expression_id < first_id}

    def _get_memo(self, expression_id: int) -> _TransitionMemo:
        if expression_id not in self._memos:
            self._memos[expression_id] = _TransitionMemo(self._compile_expression(expression_id))
        return self._memos[expression_id]

    def _compile_expression(self, expression_id: int) -> TransitionFunction:
        """Return the transition function of an expression. In this module, a failure is always exactly 0."""
        if expression_id == IDENTITY:
            return lambda state_id: state_id
        if expression_id == ALWAYS_FAIL:
            return lambda _: FAIL_STATE
        operator, *operand_ids = self._expressions.nodes[expression_id]
        if operator == ExpressionOperator.PRIMITIVE:
            return self._compile_primitive(expression_id)
        left, right = map(self._get_memo, operand_ids)
        if operator == ExpressionOperator.NOT:
            return lambda state_id: state_id - left[state_id]
        if operator == ExpressionOperator.ELSE:
            return lambda state_id: left[state_id] or right[state_id]
        if operator == ExpressionOperator.UNTIL:
            return self._compile_loop(expression_id, left, right)

        def run_sequence(state_id: int) -> int:
            first = left[state_id]
            if first <= STATE_MASK:  # no output
                return right[first]
            second = right[first & STATE_MASK]
            return compose_pair(first, second) if second else FAIL_STATE

        return run_sequence

    def _compile_loop(
        self, expression_id: int, loop_exit: _TransitionMemo, body: _TransitionMemo
    ) -> TransitionFunction:
        """Return the transition function that repeats `body` until `loop_exit` succeeds."""
        max_iterations = _MAX_ITERATIONS

        def run_loop(state_id: int) -> int:
            nonlocal max_iterations
            memo = self._memos[expression_id]
            if len(memo) == 1:  # a run then ends as soon as it reaches an enumerated state
                memo.update(self._get_dense_transitions(expression_id))
            prefix = state_id
            visited_ids: set[int] = set()
            while state_id and not loop_exit[state_id]:
                if state_id in memo:
                    return compose_pair(prefix, memo[state_id]) if memo[state_id] else FAIL_STATE
                if state_id in visited_ids or len(visited_ids) > max_iterations:
                    if state_id not in visited_ids:
                        max_iterations = _MAX_ITERATIONS_AFTER_DIVERGENCE
                        self.has_truncated_loops = True
                    self._nonterminating_ids.add(expression_id)
                    return FAIL_STATE
                visited_ids.add(state_id)
                prefix = compose_pair(prefix, body[state_id])
                state_id = prefix & STATE_MASK
            return compose_pair(prefix, loop_exit[state_id]) if state_id else FAIL_STATE

        return run_loop


class _TransitionMemo(dict[int, int]):
    """The transitions of one expression, by state id. A missing one is computed on access."""

    __slots__ = ("_compute_transition",)

    def __init__(self, compute_transition: TransitionFunction) -> None:
        self._compute_transition = compute_transition
        self[FAIL_STATE] = FAIL_STATE

    def __missing__(self, state_id: int) -> int:
        transition = self[state_id] = self._compute_transition(state_id)
        return transition
