"""The packed transition of each expression in each state, computed on demand."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

import numpy as np

from asp_playgol import limits
from asp_playgol.domain import State
from asp_playgol.logic.clauses import Term
from asp_playgol.logic.program import Call
from asp_playgol.synthesis.transitions.arrays import Array
from asp_playgol.synthesis.transitions.dense import DenseTransitions
from asp_playgol.synthesis.transitions.expressions import ExpressionDag
from asp_playgol.synthesis.transitions.packing import FAIL_STATE, STATE_MASK
from asp_playgol.synthesis.transitions.sparse import SparseTransitions
from asp_playgol.synthesis.transitions.state_index import StateIndex, TransitionFunction

_MAX_STATES_PER_START = limits.MAX_TEXT_LENGTH + 2000
_DENSE_TRANSITIONS_PER_WORK_UNIT = 100
_SPARSE_TRANSITIONS_PER_WORK_UNIT = 2


class TransitionTable:
    """Dispatches between dense and sparse storage.

    The states that unparameterized steps reach from `start_states` are enumerated, unless there are too many, and
    their transitions are dense. Any other state gets its id when a transition leads to it, and has sparse transitions.
    """

    def __init__(
        self, expressions: ExpressionDag, start_states: Sequence[State], constants: Mapping[Term, Term]
    ) -> None:
        """`constants` maps each placeholder in the calls of `expressions` to its value."""
        self.expressions = expressions
        self._constants = constants
        self.states = StateIndex(expressions.domain)
        self.nonterminating_ids: set[int] = set()
        """The expressions that were seen to diverge in some state. Their transitions in such states fail."""
        self.work = 0
        self.unbounded_start: State | None = None
        """The start state from which enumeration exceeded its limit, if any."""
        step_transitions = self._enumerate_states(start_states)
        if step_transitions is None:
            self.states = StateIndex(expressions.domain)
            step_transitions = {}
        self.dense_state_count = len(self.states)
        """The ids below this are `FAIL_STATE` and the enumerated states."""
        self._dense = DenseTransitions(
            expressions,
            self.dense_state_count,
            self._get_call,
            self._compile_primitive,
            step_transitions,
            self.nonterminating_ids,
        )
        self._sparse = SparseTransitions(
            expressions, self.states, self._compile_primitive, self._get_dense_transitions, self.nonterminating_ids
        )

    @property
    def is_dense(self) -> bool:
        """Whether any state is enumerated."""
        return self.dense_state_count > 1

    @property
    def has_truncated_loops(self) -> bool:
        """Whether a loop reached its iteration limit. Transitions then depend on the order of their computation."""
        return self._sparse.has_truncated_loops

    def is_enumerated(self, state: State) -> bool:
        return self.states.ids.get(state, self.dense_state_count) < self.dense_state_count

    def get_transitions(self, expression_ids: Array, state_ids: Array) -> Array:
        """Return the transition of each expression in each state. The two arrays are broadcast."""
        is_parameterized = self.expressions.is_parameterized(expression_ids)
        if self.is_dense and not is_parameterized.any() and state_ids.max(initial=0) < self.dense_state_count:
            transitions = self._dense.get_transitions(expression_ids, state_ids)
        else:
            is_sparse = (is_parameterized | (state_ids >= self.dense_state_count)) & (state_ids != FAIL_STATE)
            expression_ids, state_ids = np.broadcast_arrays(expression_ids, state_ids)
            is_dense = ~is_sparse & (state_ids != FAIL_STATE)
            transitions = np.zeros(expression_ids.shape, np.int64)
            transitions[is_dense] = self._dense.get_transitions(expression_ids[is_dense], state_ids[is_dense])
            transitions[is_sparse] = self._sparse.get_transitions(expression_ids[is_sparse], state_ids[is_sparse])
            self.work += int(np.count_nonzero(is_sparse)) // _SPARSE_TRANSITIONS_PER_WORK_UNIT
        self.work += transitions.size // _DENSE_TRANSITIONS_PER_WORK_UNIT
        return transitions

    def discard_expressions(self, first_id: int) -> None:
        """Discard the transitions of the expressions from `first_id` on, after a temporary scope of the DAG."""
        self._dense.discard_expressions(first_id)
        self._sparse.discard_expressions(first_id)
        self.nonterminating_ids -= {loop_id for loop_id in self.nonterminating_ids if loop_id >= first_id}

    def _enumerate_states(self, start_states: Sequence[State]) -> dict[int, Sequence[int]] | None:
        """Intern the states that unparameterized steps reach, and return each step's transitions by expression id.

        Return None if one of `start_states` reaches more than `_MAX_STATES_PER_START` new states.
        """
        states = self.states
        calls = self.expressions.domain.unparameterized_steps
        functions = [states.compile_primitive(call) for call in calls]
        transitions = [FAIL_STATE] * len(calls)  # by state, then by step
        for start_state in start_states:
            first_id = len(states)
            states.intern_state(start_state)
            # The steps append to `states.values`, which is the queue of this breadth-first search.
            for state_id, _ in enumerate(islice(states.values, first_id, None), first_id):
                if state_id - first_id > _MAX_STATES_PER_START:
                    self.unbounded_start = start_state
                    return None
                transitions += [function(state_id) for function in functions]
        return {
            self.expressions.compile_call(call): transitions[index :: len(calls)] for index, call in enumerate(calls)
        }

    def _get_dense_transitions(self, expression_id: int) -> Iterable[tuple[int, int]]:
        """Return each enumerated state id with its transition, unless the expression may leave those states."""
        expression_ids = np.array([expression_id])
        if not self.is_dense or self.expressions.is_parameterized(expression_ids).any():
            return ()
        transitions = self._dense.get_transitions(expression_ids, np.arange(self.dense_state_count))
        return enumerate(np.where(transitions & STATE_MASK, transitions, FAIL_STATE).tolist())

    def _get_call(self, expression_id: int) -> Call:
        """Return the call of a primitive expression, with the constant for its placeholder."""
        call = self.expressions.primitives[expression_id]
        return call._replace(constant=self._constants.get(call.constant, call.constant)) if call.constant else call

    def _compile_primitive(self, expression_id: int) -> TransitionFunction:
        return self.states.compile_primitive(self._get_call(expression_id))
