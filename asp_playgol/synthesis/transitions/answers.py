"""All answers of a predicate in a state. A `TransitionTable` holds only the first."""

import numpy as np

from asp_playgol.domain.interpreter import Interpreter, NonTerminationError
from asp_playgol.logic.graphs import find_reachable
from asp_playgol.logic.program import Call
from asp_playgol.synthesis.transitions.arrays import Array
from asp_playgol.synthesis.transitions.expressions import ExpressionOperator
from asp_playgol.synthesis.transitions.packing import FAIL_STATE, STATE_MASK, pack_output
from asp_playgol.synthesis.transitions.table import TransitionTable


class AnswerTable:
    """Identifies the predicates for which `table` is exact, and runs the others in the interpreter."""

    def __init__(self, table: TransitionTable) -> None:
        self.table = table
        self._interpreter = Interpreter(table.expressions.domain, table.expressions.definitions)
        self._answer_cache: dict[tuple[Call, int], list[int]] = {}
        self._is_deterministic: dict[int, bool] = {}

    def find_deterministic(self, expression_ids: Array) -> Array:
        """Return a mask of the expressions that terminate with at most one answer in every enumerated state."""
        table, expressions = self.table, self.table.expressions
        if not table.is_dense or expressions.has_inner_recursion:
            return np.zeros(len(expression_ids), bool)
        is_closed = ~expressions.is_parameterized(expression_ids)
        self._tabulate_expressions(expression_ids[is_closed])  # this detects non-termination and generator steps
        if table.states.has_generator_steps:
            return np.zeros(len(expression_ids), bool)
        subexpression_ids = find_reachable(expression_ids[is_closed].tolist(), lambda node: expressions.nodes[node][1:])
        for expression_id in sorted(subexpression_ids):  # operands have lower ids
            if expression_id not in self._is_deterministic:
                self._is_deterministic[expression_id] = self._check_determinism(expression_id)
        return np.array([self._is_deterministic.get(index, False) for index in expression_ids.tolist()], bool)

    def get_answers(self, call: Call, state_id: int) -> list[int]:
        """Return the distinct answers of `call` as packed transitions, or `[FAIL_STATE]` if it does not terminate."""
        if (call, state_id) not in self._answer_cache:
            states = self.table.states
            try:
                answers = dict.fromkeys(self._interpreter.iter_answers(call, states.values[state_id]))
                transitions = [states.intern_state(state) | pack_output(output) for state, output in answers]
            except NonTerminationError:
                transitions = [FAIL_STATE]
            self._answer_cache[call, state_id] = transitions
        return self._answer_cache[call, state_id]

    def _tabulate_expressions(self, expression_ids: Array) -> Array:
        """Return the next state of each expression (rows) in each enumerated state (columns)."""
        state_ids = np.arange(self.table.dense_state_count)
        return self.table.get_transitions(expression_ids[:, None], state_ids) & STATE_MASK

    def _check_determinism(self, expression_id: int) -> bool:
        """Return whether an expression is deterministic. Its operands have been checked."""
        operator, left, right = self.table.expressions.nodes[expression_id]
        if operator == ExpressionOperator.PRIMITIVE:
            return True
        if expression_id in self.table.nonterminating_ids:
            return False
        if not (self._is_deterministic[left] and self._is_deterministic[right]):
            return False
        if operator in (ExpressionOperator.THEN, ExpressionOperator.NOT):
            return True
        after_left, after_right, after_whole = self._tabulate_expressions(np.array([left, right, expression_id]))
        if operator == ExpressionOperator.UNTIL:
            after_right = after_whole[after_right]  # one more iteration, and then the rest of the loop
        return not np.any((after_left != FAIL_STATE) & (after_right != FAIL_STATE))
