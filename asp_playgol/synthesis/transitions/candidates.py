"""The background predicates, and the candidates that one task forms from them with its constants."""

from collections.abc import Sequence
from functools import cache, cached_property
from random import Random

import numpy as np

from asp_playgol import limits
from asp_playgol.domain import STEP_COST, TEST_COST, Constants, Domain, State
from asp_playgol.domain.interpreter import Interpreter
from asp_playgol.logic.clauses import Term, Variable
from asp_playgol.logic.graphs import find_reachable
from asp_playgol.logic.library import Library
from asp_playgol.logic.metarules import parse_metarules
from asp_playgol.logic.program import PARAMETER, Call, Definitions, iter_calls
from asp_playgol.synthesis.transitions.answers import AnswerTable
from asp_playgol.synthesis.transitions.arrays import Array, grow_array
from asp_playgol.synthesis.transitions.expressions import ExpressionDag
from asp_playgol.synthesis.transitions.grammar import Grammar
from asp_playgol.synthesis.transitions.table import TransitionTable

_MAX_STATES_FOR_TABLE_REUSE = limits.MAX_SPARSE_STATES // 4


class SynthesisBackground:
    """A domain and a library, with the caches that its tasks share. A predicate id is an index into `calls`."""

    def __init__(self, domain: Domain, library: Library, *, assume_sparse: bool = False) -> None:
        """With `assume_sparse`, no task tries to enumerate its states."""
        self._assume_sparse = assume_sparse
        self.domain = domain
        self.library = library
        self.metarules = parse_metarules(domain.metarules)
        self.expressions = ExpressionDag(domain, library.definitions)
        self.get_constant_source = cache(self._find_constant_source)
        costs_by_call = {
            **{Call(name): domain.costs.get(name, STEP_COST) for name in domain.steps},
            **{Call(name, is_test=True): domain.costs.get(name, TEST_COST) for name in domain.tests},
            **{Call(name): cost for name, cost in library.costs.items()},
        }
        self.calls = list(costs_by_call)
        self.costs = np.array(list(costs_by_call.values()), np.intp)
        self.grammar = Grammar(
            [cost for call, cost in costs_by_call.items() if not call.is_test],
            {call.name: cost for call, cost in costs_by_call.items() if call.is_test},
            domain.negations,
        )
        ids_by_source: dict[str | None, list[int]] = {}
        for predicate_id, call in enumerate(self.calls):
            ids_by_source.setdefault(self.get_constant_source(call.name), []).append(predicate_id)
        self.predicates_by_source = {source: np.array(ids) for source, ids in ids_by_source.items()}
        """The predicate ids, by the primitive whose constants they take. None is for those that take no constant."""
        self.unbounded_starts: set[State] = set()
        """The start states that are known to reach too many states to enumerate."""
        self._expression_ids = np.zeros((len(self.calls), 1), np.intp)  # by predicate and constant; 0 if not compiled
        self._last_candidate_set: CandidateSet | None = None

    @cached_property
    def is_sparse(self) -> bool:
        """Whether a sampled input reaches too many states to enumerate. If so, no task tries to enumerate its own.

        It depends on the domain alone, so a task's result does not depend on the tasks that its worker ran before.
        """
        if self._assume_sparse or not self.domain.sample_input:
            return self._assume_sparse
        start_state = self.domain.read_initial_state(self.domain.sample_input(Random(0)))
        return not TransitionTable(self.expressions, [start_state], {}).is_dense

    def get_candidate_set(self, constants: Constants) -> CandidateSet:
        """Return the candidates for `constants`. The last set, with its transition table, is reused if it matches."""
        if self._last_candidate_set is None or self._last_candidate_set.constants != constants:
            self._last_candidate_set = CandidateSet(self, constants)
        return self._last_candidate_set

    def create_interpreter(self, task_definitions: Definitions) -> Interpreter:
        """Return an interpreter for `task_definitions` and the library predicates that they call."""
        return Interpreter(self.domain, {**self.library.definitions, **task_definitions})

    def discard_tables(self) -> None:
        """Discard the cached transition table, which an exception in a primitive may have left inconsistent."""
        self._last_candidate_set = None

    def compile_predicates(self, predicate_ids: Array, constant_ids: Array) -> Array:
        """Return the expression id of each predicate with its constant. A constant id of 0 means no constant.

        An expression holds a placeholder for the constant's id, so tasks with different constants share expressions.
        """
        self._expression_ids = grow_array(self._expression_ids, len(self.calls), constant_ids.max(initial=0) + 1)
        is_new = self._expression_ids[predicate_ids, constant_ids] == 0
        new_pairs = zip(predicate_ids[is_new].tolist(), constant_ids[is_new].tolist(), strict=True)
        for predicate_id, constant_id in new_pairs:
            call = self.calls[predicate_id]._replace(constant=_make_placeholder(constant_id) if constant_id else None)
            self._expression_ids[predicate_id, constant_id] = self.expressions.compile_call(call)
        expression_ids: Array = self._expression_ids[predicate_ids, constant_ids]
        return expression_ids

    def find_called_steps(self, name: str) -> list[str]:
        """Return the primitive steps that predicate `name` calls, directly or not. A primitive calls itself."""
        definitions = self.library.definitions
        callees = find_reachable([name], lambda caller: [call.name for call in iter_calls(definitions.get(caller, ()))])
        return [callee for callee in callees if callee in self.domain.steps]

    def _find_constant_source(self, name: str) -> str | None:
        """Return the nearest parameterized primitive that receives the parameter of predicate `name`, if any."""

        def get_parameter_receivers(caller: str) -> list[str]:
            calls = iter_calls(self.library.definitions.get(caller, ()))
            return [call.name for call in calls if call.constant == PARAMETER]

        receivers = find_reachable([name], get_parameter_receivers)
        return next((receiver for receiver in receivers if receiver in self.domain.curried), None)


def _make_placeholder(constant_id: int) -> Variable:
    return Variable(f"K{constant_id}")


class CandidateSet:
    """The candidates of a task: each predicate, with each constant that it can take. Ids are in order of cost."""

    def __init__(self, background: SynthesisBackground, constants: Constants) -> None:
        self.background = background
        self.constants = constants
        distinct_constants = dict.fromkeys(constant for offered in constants.values() for constant in offered)
        self._constant_values: list[Term | None] = [None, *distinct_constants]  # by constant id
        ids_by_constant = {constant: constant_id for constant_id, constant in enumerate(self._constant_values)}
        blocks = []
        for source, source_predicate_ids in background.predicates_by_source.items():
            costs_by_constant = {None: 0} if source is None else constants.get(source, {})
            block = np.empty((3, len(source_predicate_ids), len(costs_by_constant)), np.intp)
            block[0] = source_predicate_ids[:, None]
            block[1] = [ids_by_constant[constant] for constant in costs_by_constant]
            block[2] = list(costs_by_constant.values())
            blocks.append(block.reshape(3, -1))
        predicate_ids, constant_ids, constant_costs = np.concatenate(blocks, axis=1)
        costs = background.costs[predicate_ids] + constant_costs
        order = np.lexsort((predicate_ids, costs))
        self._predicate_ids = predicate_ids[order]
        self._constant_ids = constant_ids[order]
        self.costs = costs[order]
        step_count = len(background.domain.steps)
        self.is_learned = self._predicate_ids >= step_count + len(background.domain.tests)
        """Whether each candidate is a library predicate."""
        self.is_test = (self._predicate_ids >= step_count) & ~self.is_learned
        self._table: TransitionTable | None = None
        self._answer_table: AnswerTable | None = None

    def __len__(self) -> int:
        return len(self.costs)

    def get_call(self, candidate_id: int) -> Call:
        call: Call = self.background.calls[self._predicate_ids[candidate_id]]
        return call._replace(constant=self._constant_values[self._constant_ids[candidate_id]])

    def adjust_costs(self, cost_deltas: Array) -> Array:
        """Return the cost of each candidate plus the entry of its predicate id in `cost_deltas`."""
        adjusted_costs: Array = self.costs + cost_deltas[self._predicate_ids]
        return adjusted_costs

    def select_steps(self, library_size: float, is_allowed: Array | bool = True, order: Array | None = None) -> Array:
        """Return the ids of the primitive steps and of the first `library_size` library steps in `is_allowed`.

        `order` is a permutation of the ids, and defaults to that by cost. The result is in order of cost.
        """
        is_library_step = self.is_learned & is_allowed
        library_ids = np.flatnonzero(is_library_step) if order is None else order[is_library_step[order]]
        is_selected = ~self.is_test & ~self.is_learned & is_allowed
        is_selected[library_ids[: int(min(library_size, len(library_ids)))]] = True
        return np.flatnonzero(is_selected)

    def get_expression_ids(self, candidate_ids: Array) -> Array:
        return self.background.compile_predicates(self._predicate_ids[candidate_ids], self._constant_ids[candidate_ids])

    def get_table(self, start_states: Sequence[State]) -> TransitionTable:
        """Return a transition table for `start_states`. The previous one is reused if possible."""
        if self._table is None or not self._can_reuse_table(self._table, start_states):
            self._table = self.create_table(start_states)
        return self._table

    def create_table(self, start_states: Sequence[State]) -> TransitionTable:
        """Return a new transition table for `start_states`, without caching it."""
        constants: dict[Term, Term] = {
            _make_placeholder(constant_id): constant
            for constant_id, constant in enumerate(self._constant_values)
            if constant is not None
        }
        states_to_enumerate = () if self._is_known_sparse(start_states) else start_states
        table = TransitionTable(self.background.expressions, states_to_enumerate, constants)
        if table.unbounded_start is not None:
            self.background.unbounded_starts.add(table.unbounded_start)
        return table

    def get_answer_table(self, table: TransitionTable) -> AnswerTable:
        """Return the `AnswerTable` over `table`. The previous one is reused if possible."""
        if self._answer_table is None or self._answer_table.table is not table:
            self._answer_table = AnswerTable(table)
        return self._answer_table

    def discard_truncated_table(self) -> None:
        """Discard the cached table if an earlier task made it truncate loops sooner than a new table would."""
        if self._table and self._table.has_truncated_loops:
            self._table = None

    def _can_reuse_table(self, table: TransitionTable, start_states: Sequence[State]) -> bool:
        if len(table.states) > _MAX_STATES_FOR_TABLE_REUSE:
            return False
        return all(map(table.is_enumerated, start_states)) if table.is_dense else self._is_known_sparse(start_states)

    def _is_known_sparse(self, start_states: Sequence[State]) -> bool:
        return self.background.is_sparse or not self.background.unbounded_starts.isdisjoint(start_states)
