"""Transitions among enumerated states, computed with NumPy for all states and many expressions at once."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise

import numpy as np

from asp_playgol import limits
from asp_playgol.domain.operands import is_operand
from asp_playgol.logic.program import Call
from asp_playgol.solver.budget import ProblemTooLargeError
from asp_playgol.synthesis.transitions.arrays import Array, grow_array
from asp_playgol.synthesis.transitions.expressions import (
    ALWAYS_FAIL,
    HEIGHT_COLUMN,
    IDENTITY,
    LEFT_COLUMN,
    OPERATOR_COLUMN,
    RIGHT_COLUMN,
    ExpressionDag,
    ExpressionOperator,
)
from asp_playgol.synthesis.transitions.packing import FAIL_STATE, STATE_MASK, compose_transitions, compute_loops
from asp_playgol.synthesis.transitions.state_index import TransitionFunction

_TRANSITIONS_PER_BATCH = 30_000  # so that the operands fit in the CPU cache


class DenseTransitions:
    """A matrix of packed transitions, with a column for each state and a row for each expression computed so far."""

    def __init__(
        self,
        expressions: ExpressionDag,
        state_count: int,
        get_call: Callable[[int], Call],
        compile_primitive: Callable[[int], TransitionFunction],
        step_transitions: Mapping[int, Sequence[int]],
        nonterminating_ids: set[int],
    ) -> None:
        """`step_transitions` has the row of each unparameterized step, by expression id.

        The states must be closed under those steps. Loops that diverge are added to `nonterminating_ids`.
        """
        self._expressions = expressions
        self._state_count = state_count
        self._get_call = get_call
        self._compile_primitive = compile_primitive
        self._nonterminating_ids = nonterminating_ids
        self._matrix = np.array([range(state_count), [FAIL_STATE] * state_count, *step_transitions.values()], np.int64)
        self._row_count = len(self._matrix)
        self._row_indices = np.zeros(len(expressions), np.intp)  # by expression id; 0 for IDENTITY and if not computed
        self._row_indices[[IDENTITY, ALWAYS_FAIL, *step_transitions]] = range(self._row_count)

    def get_transitions(self, expression_ids: Array, state_ids: Array) -> Array:
        """Return the transition of each expression in each state. The two arrays are broadcast."""
        row_indices = self._get_row_indices(expression_ids)  # this may reallocate the matrix
        transitions: Array = self._matrix.take(state_ids + row_indices * self._state_count)
        return transitions

    def discard_expressions(self, first_id: int) -> None:
        """Discard the rows of the expressions from `first_id` on."""
        self._row_indices[first_id:] = 0
        self._row_count = 1 + int(self._row_indices.max())

    def _get_row_indices(self, expression_ids: Array) -> Array:
        """Return the matrix row of each expression, after computing any missing rows."""
        self._row_indices = grow_array(self._row_indices, len(self._expressions))
        row_indices = self._row_indices[expression_ids]
        if not row_indices.all():
            self._add_rows(self._find_missing_expressions(expression_ids.ravel()))
            row_indices = self._row_indices[expression_ids]
        return row_indices

    def _find_missing_expressions(self, expression_ids: Array) -> Array:
        """Return those of `expression_ids` and their transitive operands that have no row. The walk is vectorized."""
        operand_ids = self._expressions.array[:, LEFT_COLUMN : RIGHT_COLUMN + 1]
        is_computed = self._row_indices > 0
        is_computed[IDENTITY] = True
        is_visited = is_computed.copy()
        frontier = expression_ids
        while len(frontier := frontier[~is_visited[frontier]]):
            is_visited[frontier] = True
            frontier = operand_ids[frontier].ravel()
        return np.flatnonzero(is_visited ^ is_computed)

    def _add_rows(self, expression_ids: Array) -> None:
        """Compute the rows of `expression_ids` bottom up, in batches of equal height and operator."""
        first_row = self._row_count
        if (first_row + len(expression_ids)) * self._state_count > limits.MAX_TRANSITIONS:
            raise ProblemTooLargeError
        nodes = self._expressions.array[expression_ids]
        batch_keys = nodes[:, HEIGHT_COLUMN] * len(ExpressionOperator) + nodes[:, OPERATOR_COLUMN]
        order = batch_keys.argsort(kind="stable")
        expression_ids, nodes, batch_keys = expression_ids[order], nodes[order], batch_keys[order]
        self._row_count += len(nodes)
        self._matrix = grow_array(self._matrix, self._row_count)
        self._row_indices[expression_ids] = np.arange(first_row, self._row_count)
        left_rows = self._row_indices[nodes[:, LEFT_COLUMN]]
        right_rows = self._row_indices[nodes[:, RIGHT_COLUMN]]
        key_changes = (np.flatnonzero(batch_keys[1:] != batch_keys[:-1]) + 1).tolist()
        max_batch_size = 1 + _TRANSITIONS_PER_BATCH // self._state_count
        boundaries = sorted({*key_changes, *range(0, len(nodes), max_batch_size), len(nodes)})
        for start, end in pairwise(boundaries):
            self._matrix[first_row + start : first_row + end] = self._apply_operator(
                nodes[start, OPERATOR_COLUMN], expression_ids[start:end], left_rows[start:end], right_rows[start:end]
            )

    def _apply_operator(self, operator: int, expression_ids: Array, left_rows: Array, right_rows: Array) -> Array:
        """Return the rows of `expression_ids`, which all have `operator`, from the matrix rows of their operands."""
        if operator == ExpressionOperator.PRIMITIVE:
            return np.array([self._compute_primitive_row(expression_id) for expression_id in expression_ids.tolist()])
        matrix = self._matrix
        left = matrix[left_rows]
        if operator == ExpressionOperator.THEN:
            right = matrix.take((left & STATE_MASK) + (right_rows * self._state_count)[:, None])
            return compose_transitions(left, right)
        if operator == ExpressionOperator.NOT:  # a test's transition is the state itself or 0
            negated: Array = matrix[IDENTITY] - left
            return negated
        if operator == ExpressionOperator.ELSE:
            return np.where(left & STATE_MASK, left, matrix[right_rows])
        transitions, diverges = compute_loops(left, matrix[right_rows])
        self._nonterminating_ids.update(expression_ids[diverges].tolist())
        return transitions

    def _compute_primitive_row(self, expression_id: int) -> Array:
        """Return the row of a test or of `Emit`. With a literal, that writes the same output in every state."""
        get_transition = self._compile_primitive(expression_id)
        call = self._get_call(expression_id)
        if call.is_test or is_operand(call.constant):
            return np.array([FAIL_STATE, *map(get_transition, range(1, self._state_count))])
        packed_output = get_transition(1) & ~STATE_MASK
        return np.asarray(self._matrix[IDENTITY] | packed_output)
