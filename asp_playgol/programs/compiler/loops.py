"""Loop analysis and optimization: the keys of shortcuts and phrases, deterministic prefixes, and termination."""

from asp_playgol.domain import Domain
from asp_playgol.logic.program import Call
from asp_playgol.programs.compiler.blocks import Block, BranchCondition, IfNode, Jump, LoopNode, walk_nodes
from asp_playgol.programs.compiler.control_flow import ClauseTable, CompiledGoal, merge_adjacent_blocks
from asp_playgol.programs.compiler.primitives import PrimitiveCompiler


def negate_test(domain: Domain, test: Call) -> Call | None:
    """Return the call of the negation of `test`, or None if `domain` has none."""
    name = domain.negations.get(test.name)
    return test._replace(name=name) if name else None


def get_loop_key(domain: Domain, loop: LoopNode) -> Call | None:
    """Return `loop` as a call whose name is its key in `Domain.shortcuts` and `Domain.phrases`, or None.

    Only a loop of one step has a key: "STEP until TEST", or "STEP until TEST or TEST" in alphabetical order.
    """
    match loop.body:
        case IfNode(BranchCondition(exit_tests, False), (Jump.BREAK,), ()), Call() as step:
            tests = [test if holds else negate_test(domain, test) for test, holds in exit_tests]
            names = sorted(test.name for test in tests if test)
            constants = {call.constant for call in [step, *tests] if call} - {None}
            if len(names) == len(tests) and len(constants) <= 1:
                return Call(f"{step.name} until {' or '.join(names)}", next(iter(constants), None))
    return None


def extract_inner_loop(domain: Domain, loop: LoopNode) -> LoopNode:
    """Return `loop` with one branch of its conditional body as an inner loop, if a shortcut exists for that loop."""
    match loop.body:
        case IfNode(BranchCondition(exit_tests, False), (Jump.BREAK,), ()) as loop_exit, IfNode() as conditional:
            for inner_exit, outer_body, inner_body in (
                (conditional.condition, conditional.then, conditional.otherwise),
                (conditional.condition.negation, conditional.otherwise, conditional.then),
            ):
                if inner_exit.is_conjunction:
                    continue
                inner_loop = LoopNode(
                    (IfNode(BranchCondition(exit_tests + inner_exit.tests), (Jump.BREAK,)), *inner_body)
                )
                key = get_loop_key(domain, inner_loop)
                if key and key.name in domain.shortcuts:
                    return LoopNode((inner_loop, loop_exit, *outer_body))
    return loop


def insert_deterministic_prefixes(clauses: ClauseTable) -> ClauseTable:
    """Return `clauses` with a loop before each call of a backtracking loop, for the iterations that have no choice."""
    prefixes = {predicate: _create_deterministic_prefix(predicate, bodies) for predicate, bodies in clauses.items()}

    def insert_prefixes(body: list[CompiledGoal]) -> list[CompiledGoal]:
        goals: list[CompiledGoal] = []
        for goal in body:
            if isinstance(goal, Call) and prefixes.get(goal):
                goals.append(prefixes[goal])
            if goal:
                goals.append(goal)
        return merge_adjacent_blocks(goals)

    return {predicate: list(map(insert_prefixes, bodies)) for predicate, bodies in clauses.items()}


def _create_deterministic_prefix(predicate: Call, bodies: list[list[CompiledGoal]]) -> Block:
    """Return a loop that repeats the last of `bodies` until the guard of another holds.

    The result is empty unless the last body is a block and a tail call, and each of the others begins with a guard.
    """
    *guarded_bodies, last_body = bodies
    guard_tests: list[tuple[Call, bool]] = []
    for body in guarded_bodies:
        match body[0] if body and not isinstance(body[0], Call) else ():
            case IfNode(failure_condition, (Jump.FAIL,), ()), *_ if not failure_condition.negation.is_conjunction:
                guard_tests += failure_condition.negation.tests
            case _:
                return ()
    if not guard_tests or last_body[1:] != [predicate] or isinstance(last_body[0], Call):
        return ()
    return (LoopNode((IfNode(BranchCondition(tuple(guard_tests)), (Jump.BREAK,)), *last_body[0])),)


def must_terminate(loop: LoopNode, primitives: PrimitiveCompiler) -> bool:
    """Return whether `loop` has a variant: a variable that each iteration moves, only toward an invariant bound."""
    steps = {node for node in walk_nodes(loop.body) if isinstance(node, Call)}
    modified_variables = {variable for step in steps for variable in primitives.find_modified_variables(step)}
    for variant in {primitives.compile_step(step).variant for step in steps}:
        if variant and variant.bound_variables.isdisjoint(modified_variables):
            modifying_steps = {step for step in steps if variant.variable in primitives.find_modified_variables(step)}
            is_monotonic = all(primitives.compile_step(step).variant == variant for step in modifying_steps)
            if is_monotonic and _must_execute_step(loop.body, modifying_steps):
                return True
    return False


def _must_execute_step(block: Block, steps: set[Call]) -> bool:
    """Return whether every path through `block` executes one of `steps` or a jump."""
    for node in block:
        if isinstance(node, IfNode):
            if _must_execute_step(node.then, steps) and _must_execute_step(node.otherwise, steps):
                return True
        elif isinstance(node, Jump) or node in steps:
            return True
    return False
