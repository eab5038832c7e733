"""Converts clauses to deterministic blocks that give the same first answer, wherever no backtracking is needed.

The alternatives that Prolog would try are executed symbolically in lockstep. A call that they all begin with is
emitted once. A test that one begins with becomes a conditional, in whose branches it may rule out alternatives.
"""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from asp_playgol.logic.graphs import find_reachable
from asp_playgol.logic.program import Body, Call, Definitions, find_callees, iter_calls
from asp_playgol.programs.compiler.blocks import Block, BranchCondition, IfNode, Jump, create_conditional, create_loop
from asp_playgol.programs.compiler.path_conditions import TRUE_CONDITION, PathCondition, infer_truth_value
from asp_playgol.programs.compiler.primitives import PrimitiveCompiler

_MAX_WORK_UNITS = 2_000
_MAX_NESTING_DEPTH = 18  # Python allows at most 20 nested loops


class _BacktrackingRequiredError(Exception):
    """The program is nondeterministic, or converting it exceeds `_MAX_WORK_UNITS` or `_MAX_NESTING_DEPTH`."""


class _ConversionContext(NamedTuple):
    is_final: bool
    """Whether the continuation cannot fail, so that the first alternative to finish is the answer."""
    loop_call: Call | None = None
    """The call of the recursive predicate that is being converted to a loop."""
    depth: int = 0

    def increment_depth(self) -> _ConversionContext:
        if self.depth == _MAX_NESTING_DEPTH:
            raise _BacktrackingRequiredError
        return self._replace(depth=self.depth + 1)


type CompiledGoal = Block | Call
"""A deterministic block; or a call of a predicate that needs backtracking, or of a nondeterministic step."""
type ClauseTable = dict[Call, list[list[CompiledGoal]]]
"""The clause bodies of each predicate that needs backtracking."""


def merge_adjacent_blocks(goals: Iterable[CompiledGoal]) -> list[CompiledGoal]:
    merged: list[CompiledGoal] = []
    for goal in goals:
        if merged and not isinstance(goal, Call) and not isinstance(merged[-1], Call):
            merged[-1] += goal
        else:
            merged.append(goal)
    return merged


class ControlFlowAnalyzer:
    """Converts calls of `definitions` to blocks. An alternative is the sequence of calls that it has yet to make."""

    def __init__(self, definitions: Definitions, primitives: PrimitiveCompiler) -> None:
        self._definitions = definitions
        self._primitives = primitives
        self._get_callees = cache(lambda name: find_callees(name, definitions))
        self._work_units = 0
        self._failure_point_count = 0

    def convert_to_block(self, call: Call, *, is_final: bool = True) -> Block | None:
        """Return the block for `call`, or None if it needs backtracking.

        Unless `is_final`, a call that may have a second answer needs backtracking.
        """
        self._work_units = 0
        return self._try_convert_alternatives([(call,)], TRUE_CONDITION, _ConversionContext(is_final))

    def build_clause_table(self, target: Call) -> ClauseTable:
        """Return the clauses of `target`, which has no block, and of the callees that need backtracking."""
        get_block = cache(lambda call: self.convert_to_block(call, is_final=False))

        def list_backtracking_callees(predicate: Call) -> list[Call]:
            calls = iter_calls(self._get_bodies(predicate))
            return [call for call in calls if get_block(call) is None and call.name in self._definitions]

        def convert_body(body: Body) -> list[CompiledGoal]:
            return merge_adjacent_blocks(call if (block := get_block(call)) is None else block for call in body)

        predicates = find_reachable([target], list_backtracking_callees)
        return {predicate: list(map(convert_body, self._get_bodies(predicate))) for predicate in predicates}

    def _try_convert_alternatives(
        self, alternatives: list[Body], path_condition: PathCondition, context: _ConversionContext
    ) -> Block | None:
        try:
            return self._convert_alternatives(alternatives, path_condition, context.increment_depth())
        except _BacktrackingRequiredError:
            return None

    def _convert_alternatives(
        self, alternatives: list[Body], path_condition: PathCondition, context: _ConversionContext
    ) -> Block:
        """Return the block that gives the first answer of `alternatives`, or raise _BacktrackingRequiredError."""
        block: Block = ()
        while alternatives := self._simplify_alternatives(alternatives, path_condition, context):
            if not alternatives[0] and (context.is_final or len(alternatives) == 1):
                return block
            if alternatives == [(context.loop_call,)]:
                return *block, Jump.TAIL_CALL
            has_common_call = len({calls[:1] for calls in alternatives}) == 1
            if has_common_call and (converted := self._convert_first_call(alternatives[0], path_condition, context)):
                call_block, path_condition = converted
                block += call_block
                alternatives = [calls[1:] for calls in alternatives]
            elif test := next((calls[0] for calls in alternatives if calls and calls[0].is_test), None):
                return block + self._branch_on_test(test, alternatives, path_condition, context)
            elif len(alternatives) > 1 and self._is_infallible(alternatives[0], path_condition, context):
                alternatives = alternatives[:1]
            else:
                alternatives = self._expand_first_predicate(alternatives, context)
                context = context.increment_depth()
        self._failure_point_count += 1
        return *block, Jump.FAIL

    def _branch_on_test(
        self, test: Call, alternatives: list[Body], path_condition: PathCondition, context: _ConversionContext
    ) -> Block:
        """Return a conditional on `test`, with `alternatives` converted under each of its truth values."""

        def convert_branch(holds: bool) -> Block:
            branch_condition = self._primitives.assume_test(path_condition, test, holds)
            return self._convert_alternatives(alternatives, branch_condition, context.increment_depth())

        return create_conditional(BranchCondition(((test, True),)), convert_branch(True), convert_branch(False))

    def _simplify_alternatives(
        self, alternatives: list[Body], path_condition: PathCondition, context: _ConversionContext
    ) -> list[Body]:
        """Return the distinct `alternatives` that `path_condition` allows.

        At the start of each, tests that must hold are dropped and single-clause predicates are unfolded.
        """
        feasible = []
        for calls in alternatives:
            while True:
                self._work_units += 1
                if self._work_units > _MAX_WORK_UNITS:
                    raise _BacktrackingRequiredError
                holds = self._infer_precondition(calls[0], path_condition) if calls else None
                if holds and calls[0].is_test:
                    calls = calls[1:]
                elif calls and self._should_unfold(calls[0], context):
                    calls = self._get_bodies(calls[0])[0] + calls[1:]
                else:
                    break
            if holds is not False:
                feasible.append(calls)
        return list(dict.fromkeys(feasible))

    def _should_unfold(self, call: Call, context: _ConversionContext) -> bool:
        """Return whether `call` is of a single-clause predicate that is not the entry of a loop."""
        if len(self._definitions.get(call.name, ())) != 1 or call == context.loop_call:
            return False
        return self._can_reach(call, context.loop_call) or not self._is_recursive(call)

    def _infer_precondition(self, call: Call, path_condition: PathCondition) -> bool | None:
        """Return whether a test, or the precondition of a step, holds; None if `path_condition` does not decide it.

        For a learned predicate, return False if the first call of every clause must fail, and otherwise None.
        """
        if call.name in self._definitions:
            first_calls = (body[0] if body else call for body in self._get_bodies(call))
            may_succeed = any(
                first.name in self._definitions or self._infer_precondition(first, path_condition) is not False
                for first in first_calls
            )
            return None if may_succeed else False
        if call.is_test:
            return infer_truth_value(self._primitives.compile_test(call), path_condition)
        precondition = self._primitives.compile_step(call).precondition
        return True if precondition is None else infer_truth_value(precondition, path_condition)

    def _convert_first_call(
        self, calls: Body, path_condition: PathCondition, context: _ConversionContext
    ) -> tuple[Block, PathCondition] | None:
        """Return the block for `calls[0]` and the path condition after it, or None if the call must be expanded."""
        call, continuation = calls[0], calls[1:]
        if call.is_test:
            self._failure_point_count += 1
            guard = IfNode(BranchCondition(((call, False),)), (Jump.FAIL,))
            return (guard,), self._primitives.assume_test(path_condition, call)
        if call.name not in self._definitions:
            if self._primitives.is_nondeterministic(call):
                raise _BacktrackingRequiredError
            if not self._infer_precondition(call, path_condition) or self._primitives.compile_step(call).may_fail_later:
                self._failure_point_count += 1
            return (call,), TRUE_CONDITION if self._primitives.find_modified_variables(call) else path_condition
        if self._can_reach(call, context.loop_call):
            return None
        callee_context = context._replace(is_final=context.is_final and not continuation)
        block = self._convert_predicate(call, path_condition, callee_context)
        if block is None and continuation and self._is_infallible(continuation, TRUE_CONDITION, context):
            block = self._convert_predicate(call, path_condition, context)
        if block is None and self._is_recursive(call):
            raise _BacktrackingRequiredError
        return None if block is None else (block, TRUE_CONDITION)

    def _convert_predicate(
        self, call: Call, path_condition: PathCondition, context: _ConversionContext
    ) -> Block | None:
        """Return the block for `call` of a learned predicate, with a loop if it is recursive, or None."""
        bodies = self._get_bodies(call)
        if not self._is_recursive(call):
            return self._try_convert_alternatives(bodies, path_condition, context._replace(loop_call=None))
        block = self._try_convert_alternatives(bodies, TRUE_CONDITION, context._replace(loop_call=call))
        return block and create_loop(block)

    def _is_infallible(self, calls: Body, path_condition: PathCondition, context: _ConversionContext) -> bool:
        """Return whether `calls` and their continuation convert to code that has no failure point."""
        if not context.is_final or any(self._can_reach(call, context.loop_call) for call in calls):
            return False
        initial_count = self._failure_point_count
        block = self._try_convert_alternatives([calls], path_condition, context)
        has_failure_point = self._failure_point_count != initial_count
        self._failure_point_count = initial_count
        return block is not None and not has_failure_point

    def _expand_first_predicate(self, alternatives: list[Body], context: _ConversionContext) -> list[Body]:
        """Return `alternatives` with the first that begins with a learned predicate split into one per clause.

        The tests in those clauses may then distinguish the alternatives.
        """
        for index, calls in enumerate(alternatives):
            if calls and calls[0].name in self._definitions and calls[0] != context.loop_call:
                expansions = [body + calls[1:] for body in self._get_bodies(calls[0])]
                return [*alternatives[:index], *expansions, *alternatives[index + 1 :]]
        raise _BacktrackingRequiredError

    def _get_bodies(self, call: Call) -> list[Body]:
        """Return the clause bodies for `call`, with its constant substituted for the parameter."""
        return [tuple(goal.bind_parameter(call.constant) for goal in body) for body in self._definitions[call.name]]

    def _can_reach(self, caller: Call, callee: Call | None) -> bool:
        """Return whether `callee` is a transitive callee of `caller`."""
        return callee is not None and caller.name in self._definitions and callee.name in self._get_callees(caller.name)

    def _is_recursive(self, call: Call) -> bool:
        return self._can_reach(call, call)
