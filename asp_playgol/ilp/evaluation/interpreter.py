"""A top-down Datalog interpreter with tabling, which answers one query without clingo.

Each call is solved once and its answers are tabled, so left recursion and cyclic data terminate. Derivations are
interleaved breadth first, so a short proof is found early however large the background is.
"""

import math
import operator
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count
from typing import NamedTuple

from asp_playgol.ilp.database import CallPattern, Constant, Database, GroundTuple, QueryError
from asp_playgol.logic.clauses import COMPARISONS, Clause, Literal, Negated, Term, Variable
from asp_playgol.logic.graphs import find_reachable
from asp_playgol.logic.terms import to_number
from asp_playgol.solver.budget import Budget

_DOMAIN_PREDICATE = Variable("anything")
"""Holds for every constant, and binds a head variable that the body does not. No user's name can equal a Variable."""
_ESTIMATED_ANSWERS_PER_FREE_ARGUMENT = 20
_MAX_STEPS_WITH_PROCEDURES = 20_000
_STEPS_PER_BUDGET_CHECK = 16
_WORK_PER_BUDGET_CHECK = 4
ORDER_COMPARISONS = {"<": operator.lt, "=<": operator.le, ">": operator.gt, ">=": operator.ge}

type PredicateCall = tuple[str | Variable, CallPattern]
type VariableBindings = dict[Term, Constant]
type _SolvedCall = tuple[PredicateCall, GroundTuple]
"""A call with one of its answers."""
type _Premises = tuple[_SolvedCall, ...]


class _Consumer(NamedTuple):
    """A partially evaluated clause that is suspended on the answers of one body literal."""

    parent_call: PredicateCall
    """The call that the clause is solving."""
    head: Literal
    literal: Literal
    call: PredicateCall
    """`literal` under `bindings`."""
    remaining_body: Sequence[Literal]
    bindings: VariableBindings
    premises: _Premises


class DatalogProgram:
    """Range-restricted clauses, indexed by predicate, with their background."""

    def __init__(self, clauses: Iterable[Clause], database: Database) -> None:
        self.database = database
        self.clauses: dict[tuple[str | Variable, int], list[Clause]] = {}
        self.constants: dict[Constant, None] = {}
        for head, body in clauses:
            body_args = [arg for literal in body for arg in literal.args]
            bound_args = [arg for literal in body if not _is_test(literal) for arg in literal.args]
            unbound_variables = [arg for arg in head.args if isinstance(arg, Variable) and arg not in bound_args]
            safe_clause = Clause(head, (*body, *(Literal(_DOMAIN_PREDICATE, (arg,)) for arg in unbound_variables)))
            self.clauses.setdefault((head.predicate, len(head.args)), []).append(safe_clause)
            self.constants |= {arg: None for arg in (*head.args, *body_args) if not isinstance(arg, Variable)}


class TabledEvaluation:
    """The evaluation of the query `predicate(pattern)` in `program`."""

    def __init__(self, program: DatalogProgram, predicate: str, pattern: CallPattern) -> None:
        self.has_error = False
        """Whether Prolog would have raised an error or exceeded a limit."""
        self.visited_constants = dict.fromkeys([*(value for value in pattern if value is not None), *program.constants])
        """The constants that the outcome depends on, in order of first visit."""
        self._program = program
        self._initial_constants = tuple(self.visited_constants)
        self._query: PredicateCall = predicate, pattern
        self._answers: dict[PredicateCall, dict[GroundTuple, _Premises]] = {self._query: {}}
        """The table of each call: its answers, each with the premises of its first derivation."""
        self._consumers: dict[PredicateCall, list[_Consumer]] = defaultdict(list)
        self._agenda: deque[tuple[_Consumer, Iterator[GroundTuple]]] = deque()
        """Consumers with the answers that they have yet to process."""
        self._unexpanded_calls: list[PredicateCall] = [self._query]
        self._budget: Budget

    def prove_query(self, budget: Budget, max_steps: float = math.inf) -> bool | None:
        """Return whether the query has an answer, or None if that takes more than `max_steps` or sets `has_error`."""
        answers = self.find_answers(budget, max_steps)
        return None if answers is None else bool(answers)

    def find_answers(self, budget: Budget, max_steps: float = math.inf) -> list[GroundTuple] | None:
        """Return the answers of the query, or None if that takes more than `max_steps` or sets `has_error`."""
        # Procedures can create new constants, so tabling does not guarantee termination with them.
        hard_limit = _MAX_STEPS_WITH_PROCEDURES if self._program.database.procedures else math.inf
        try:
            if self._process_agenda(budget, min(max_steps, hard_limit)):
                return list(self._answers[self._query])
            self.has_error = max_steps >= hard_limit
        except QueryError:
            self.has_error = True
        return None

    def list_proof_constants(self) -> list[Constant]:
        """Return the distinct constants in the derivations of the query's answers, in breadth-first order."""

        def get_premises(solved_call: _SolvedCall) -> _Premises:
            call, row = solved_call
            return self._answers.get(call, {}).get(row, ())

        roots = [(self._query, row) for row in self._answers[self._query]]
        return list(dict.fromkeys(value for _, row in find_reachable(roots, get_premises) for value in row))

    def _process_agenda(self, budget: Budget, max_steps: float) -> bool:
        """Return True once the query is completely answered, or False after `max_steps` answers were consumed."""
        self._budget = budget
        is_ground = None not in self._query[1]
        for step in count():
            while self._unexpanded_calls:
                self._expand_call(self._unexpanded_calls.pop())
            if (is_ground and self._answers[self._query]) or not self._agenda:
                break
            if step >= max_steps:
                return False
            if not step % _STEPS_PER_BUDGET_CHECK:
                budget.fact_count += _WORK_PER_BUDGET_CHECK
                budget.check_limits()
            consumer, rows = entry = self._agenda.popleft()
            is_parent_proved = self._answers[consumer.parent_call] and None not in consumer.parent_call[1]
            if not is_parent_proved and (row := next(rows, None)) is not None:
                self._agenda.append(entry)
                self.visited_constants.update(dict.fromkeys(row))
                if (bindings := _unify_arguments(consumer.literal, row, consumer.bindings)) is not None:
                    premises = (*consumer.premises, (consumer.call, row))
                    self._resume_clause(
                        consumer.parent_call, consumer.head, consumer.remaining_body, bindings, premises
                    )
        return True

    def _expand_call(self, call: PredicateCall) -> None:
        """Start evaluating each clause whose head unifies with `call`."""
        name, pattern = call
        for head, body in self._program.clauses.get((name, len(pattern)), ()):
            if (bindings := _unify_arguments(head, pattern, {})) is not None:
                self._resume_clause(call, head, body, bindings, ())

    def _resume_clause(
        self,
        parent_call: PredicateCall,
        head: Literal,
        body: Sequence[Literal],
        bindings: VariableBindings,
        premises: _Premises,
    ) -> None:
        """Run the tests of `body` that are ready. Then suspend on a literal or, if none is left, table the answer."""
        if not body:
            row = tuple([bindings[arg] if isinstance(arg, Variable) else arg for arg in head.args])
            if row not in self._answers[parent_call]:
                self._answers[parent_call][row] = premises
                self._agenda.extend((consumer, iter([row])) for consumer in self._consumers[parent_call])
            return
        for index, literal in enumerate(body):
            if _is_test(literal) and not _is_delayed(literal, body, bindings):
                if self._evaluate_test(literal, bindings):
                    self._resume_clause(parent_call, head, [*body[:index], *body[index + 1 :]], bindings, premises)
                return
        calls = [_make_call(literal, bindings) for literal in body]
        indexes = [index for index, literal in enumerate(body) if not _is_test(literal)]
        if len(indexes) == 1 or self._program.database.procedures:  # a procedure's answers may depend on the order
            index = indexes[0]
        else:
            index = min(indexes, key=lambda index: self._estimate_answer_count(calls[index]))
        remaining_body = [*body[:index], *body[index + 1 :]]
        consumer = _Consumer(parent_call, head, body[index], calls[index], remaining_body, bindings, premises)
        self._agenda.append((consumer, iter(self._register_consumer(consumer))))

    def _evaluate_test(self, literal: Literal, bindings: VariableBindings) -> bool:
        """Return whether the negation or comparison `literal` holds under `bindings`."""
        name = str(literal.predicate)
        _, pattern = _make_call(literal, bindings)
        if (name, len(pattern)) in self._program.clauses:
            if (answers := TabledEvaluation(self._program, name, pattern).find_answers(self._budget)) is None:
                raise QueryError
            return not answers
        if isinstance(literal.predicate, Negated):
            return not self._program.database.find_answers(name, pattern)
        if name not in ORDER_COMPARISONS:
            return (pattern[0] == pattern[1]) == (name == "=")
        left, right = map(to_number, pattern)
        return left is not None and right is not None and bool(ORDER_COMPARISONS[name](left, right))

    def _estimate_answer_count(self, call: PredicateCall) -> float:
        """Return the number of answers of `call`: exact for a table, and estimated from free arguments otherwise."""
        name, pattern = call
        if isinstance(name, str) and (name, len(pattern)) not in self._program.clauses:
            return len(self._program.database.find_answers(name, pattern))
        free_count = pattern.count(None)
        return math.inf if free_count == len(pattern) > 0 else 1.5 + free_count * _ESTIMATED_ANSWERS_PER_FREE_ARGUMENT

    def _register_consumer(self, consumer: _Consumer) -> Iterable[GroundTuple]:
        """Return the known answers of `consumer.call`. If that call is tabled, subscribe `consumer` to later ones."""
        name, pattern = call = consumer.call
        database = self._program.database
        if isinstance(name, Variable):  # _DOMAIN_PREDICATE
            values = chain(self._initial_constants, database.facts_by_constant) if pattern[0] is None else [pattern[0]]
            return ((value,) for value in values)
        if (name, len(pattern)) not in self._program.clauses:
            return database.find_answers(name, pattern)
        if call not in self._answers:
            self._answers[call] = {}
            self._unexpanded_calls.append(call)
        self._consumers[call].append(consumer)
        return list(self._answers[call])


def prove_atom(program: DatalogProgram, predicate: str, row: GroundTuple, budget: Budget) -> bool | None:
    """Return whether `program` entails `predicate(row)`, or None if Prolog would raise an error or exceed a limit."""
    return TabledEvaluation(program, predicate, row).prove_query(budget)


def _is_test(literal: Literal) -> bool:
    """Return whether `literal` is a negation or a comparison, which binds no variable."""
    return isinstance(literal.predicate, Negated) or (literal.predicate in COMPARISONS and len(literal.args) == 2)


def _is_delayed(test: Literal, body: Sequence[Literal], bindings: VariableBindings) -> bool:
    """Return whether another literal of `body` has yet to bind a variable of `test`."""
    unbound_variables = {arg for arg in test.args if isinstance(arg, Variable) and arg not in bindings}
    return any(not unbound_variables.isdisjoint(literal.args) for literal in body if not _is_test(literal))


def _make_call(literal: Literal, bindings: VariableBindings) -> PredicateCall:
    pattern = [bindings.get(arg) if isinstance(arg, Variable) else arg for arg in literal.args]
    return literal.predicate, tuple(pattern)


def _unify_arguments(literal: Literal, values: CallPattern, bindings: VariableBindings) -> VariableBindings | None:
    """Return a copy of `bindings` under which the arguments of `literal` equal `values`, or None if there is none."""
    bindings = bindings.copy()
    for arg, value in zip(literal.args, values, strict=True):
        if value is not None and value != (bindings.setdefault(arg, value) if type(arg) is Variable else arg):
            return None
    return bindings
