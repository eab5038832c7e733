"""Predicates as regular expressions over the primitives, in a hash-consed DAG.

An expression yields only a predicate's first answer, and tries a loop's base cases before its recursive clauses. That
is exact for deterministic predicates. For others it is an approximation, and the interpreter verifies the program.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from enum import IntEnum
from functools import reduce

import numpy as np

from asp_playgol.domain import Domain, Emit, Not
from asp_playgol.logic.graphs import find_reachable
from asp_playgol.logic.program import Call, Definitions, iter_calls
from asp_playgol.synthesis.transitions.arrays import Array, grow_array

IDENTITY = 0
"""The id of the expression that succeeds without any effect."""
ALWAYS_FAIL = 1
"""The id of the expression that fails in every state."""
OPERATOR_COLUMN, LEFT_COLUMN, RIGHT_COLUMN, HEIGHT_COLUMN, PARAMETERIZED_COLUMN = range(5)
"""The columns of `ExpressionDag.array`."""
_RETURN = Call("")


class ExpressionOperator(IntEnum):
    PRIMITIVE = 0
    NOT = 1  # succeed if the left operand, a test, fails
    THEN = 2  # run the left operand, and then the right one
    ELSE = 3  # run the left operand or, if it fails, the right one
    UNTIL = 4  # repeat the right operand until the left one succeeds


class ExpressionDag:
    """The expressions of the predicates in `definitions`, compiled on demand. Equal subexpressions share an id."""

    def __init__(self, domain: Domain, definitions: Definitions) -> None:
        self.domain = domain
        self.definitions = definitions
        self.primitives: dict[int, Call] = {}
        """The call of each PRIMITIVE expression."""
        self.nodes = [(ExpressionOperator.PRIMITIVE, IDENTITY, IDENTITY)] * 2
        """The operator and the two operand ids of each expression."""
        self.has_inner_recursion = False
        """Whether some compiled clause has a recursive call before its last literal, which is not regular."""
        self._attributes = [(0, False)] * 2  # the height of each expression, and whether it is parameterized
        self._ids_by_call: dict[Call, int] = {}
        self._ids_by_node: dict[tuple[int, int, int], int] = {}
        self._array = np.zeros((2, 5), np.intp)
        self._array_length = 2  # the rows of `_array` that are up to date

    def __len__(self) -> int:
        return len(self.nodes)

    @property
    def array(self) -> Array:
        """The nodes and their attributes, with one row for each expression id."""
        if self._array_length < len(self):
            new_rows = slice(self._array_length, len(self))
            self._array = grow_array(self._array, len(self))
            self._array[new_rows, :HEIGHT_COLUMN] = self.nodes[new_rows]
            self._array[new_rows, HEIGHT_COLUMN:] = self._attributes[new_rows]
            self._array_length = len(self)
        return self._array

    def is_parameterized(self, expression_ids: Array) -> Array:
        """Return whether each expression has a step with a constant, which may lead outside the enumerated states."""
        flags: Array = self.array[expression_ids, PARAMETERIZED_COLUMN] != 0
        return flags

    def compile_call(self, call: Call) -> int:
        """Return the expression id of `call`, a primitive or a predicate in `definitions`."""
        if call not in self._ids_by_call:
            if call.name in self.definitions and not call.is_test:
                paths = self._compile_paths(call, self.definitions, self.compile_call, ())
                self._ids_by_call[call] = paths.get(_RETURN, ALWAYS_FAIL)
            else:
                self._ids_by_call[call] = self._compile_primitive(call)
        return self._ids_by_call[call]

    def compile_definition(self, call: Call, task_definitions: Definitions) -> int:
        """Return the expression id of `call`, a predicate in `task_definitions`. The call is not cached."""

        def compile_callee(callee: Call) -> int:
            if callee.name in task_definitions:
                return self.compile_definition(callee, task_definitions)
            return self.compile_call(callee)

        return self._compile_paths(call, task_definitions, compile_callee, ()).get(_RETURN, ALWAYS_FAIL)

    @contextmanager
    def open_temporary_scope(self) -> Iterator[int]:
        """Yield the next expression id. On exit, discard the expressions from that id on."""
        expression_count = len(self)
        call_count = len(self._ids_by_call)
        node_count = len(self._ids_by_node)
        try:
            yield expression_count
        finally:
            while len(self._ids_by_call) > call_count:
                self._ids_by_call.popitem()
            while len(self._ids_by_node) > node_count:
                self._ids_by_node.popitem()
            del self.nodes[expression_count:], self._attributes[expression_count:]
            self._array_length = min(self._array_length, expression_count)

    def _compile_paths(
        self, call: Call, definitions: Definitions, compile_callee: Callable[[Call], int], callers: tuple[Call, ...]
    ) -> Mapping[Call, int]:
        """Return the expressions that lead from `call` to `_RETURN`, and to a tail call of each of `callers`.

        The tail-recursive predicates are a system of right-linear equations, which Arden's rule solves.
        """
        paths: dict[Call, int] = {}
        callers = (*callers, call)
        for body in definitions[call.name]:
            inner_calls = [literal.bind_parameter(call.constant) for literal in body]
            tail_call = inner_calls.pop() if inner_calls else None
            tail_paths: Mapping[Call, int]
            if tail_call is None:  # a fact, such as p(A,A)
                tail_paths = {_RETURN: IDENTITY}
            elif tail_call in callers:
                tail_paths = {tail_call: IDENTITY}
            elif not tail_call.is_test and _is_recursive_call(tail_call, definitions, callers):
                tail_paths = self._compile_paths(tail_call, definitions, compile_callee, callers)
            else:
                tail_paths = {_RETURN: compile_callee(tail_call)}
            if any(_is_recursive_call(inner_call, definitions, callers) for inner_call in inner_calls):
                self.has_inner_recursion = True
                continue  # inner recursion is not regular, so the clause is treated as failing
            prefix = reduce(self._concatenate_expressions, map(compile_callee, inner_calls), IDENTITY)
            for destination, suffix in tail_paths.items():
                path = self._concatenate_expressions(prefix, suffix)
                if destination in paths:
                    path = self._intern_node(ExpressionOperator.ELSE, paths[destination], path)
                paths[destination] = path
        loop_body = paths.pop(call, None)
        if loop_body is None:
            return paths
        return {
            destination: self._intern_node(ExpressionOperator.UNTIL, path, loop_body)
            for destination, path in paths.items()
        }

    def _compile_primitive(self, call: Call) -> int:
        """Add an expression for the primitive `call`. A test `Not(t)` reuses the transitions of t."""
        domain = self.domain
        if call.is_test and (negation := domain.negations.get(call.name)):
            test = domain.tests[call.name]
            if isinstance(test, Not) and test.test is domain.tests[negation]:
                operand = self.compile_call(call._replace(name=negation))
                return self._intern_node(ExpressionOperator.NOT, operand, IDENTITY)
        self.primitives[len(self)] = call
        self.nodes.append((ExpressionOperator.PRIMITIVE, IDENTITY, IDENTITY))
        # `Emit` only writes its constant, and so reaches no new state.
        is_parameterized = call.constant is not None and not call.is_test and domain.steps[call.name] is not Emit
        self._attributes.append((0, is_parameterized))
        return len(self) - 1

    def _concatenate_expressions(self, first: int, second: int) -> int:
        if first == IDENTITY:
            return second
        if second == IDENTITY:
            return first
        return self._intern_node(ExpressionOperator.THEN, first, second)

    def _intern_node(self, operator: ExpressionOperator, left: int, right: int) -> int:
        expression_id = self._ids_by_node.setdefault((operator, left, right), len(self))
        if expression_id == len(self):
            self.nodes.append((operator, left, right))
            heights, parameterized_flags = zip(self._attributes[left], self._attributes[right], strict=True)
            self._attributes.append((1 + max(heights), any(parameterized_flags)))
        return expression_id


def _is_recursive_call(call: Call, definitions: Definitions, callers: tuple[Call, ...]) -> bool:
    """Return whether the predicate of one of `callers` is reachable from `call` in the call graph of `definitions`."""
    if call.name not in definitions:
        return False
    reachable = find_reachable(
        [call.name], lambda name: [callee.name for callee in iter_calls(definitions.get(name, ()))]
    )
    return any(caller.name in reachable for caller in callers)
