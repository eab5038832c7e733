"""The intermediate representation of deterministic programs: blocks of steps, conditionals, loops and jumps.

Both the Python code and the English explanation are generated from it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from asp_playgol.logic.program import Call


@dataclass(frozen=True)
class BranchCondition:
    """A disjunction or conjunction of `tests`, each paired with its required truth value."""

    tests: tuple[tuple[Call, bool], ...]
    is_conjunction: bool = False

    @property
    def negation(self) -> BranchCondition:
        tests = tuple((test, not holds) for test, holds in self.tests)
        return BranchCondition(tests, is_conjunction=not self.is_conjunction and len(tests) > 1)


@dataclass(frozen=True)
class IfNode:
    condition: BranchCondition
    then: Block
    otherwise: Block = ()


@dataclass(frozen=True)
class LoopNode:
    """Repeats `body` until it reaches `Jump.BREAK`."""

    body: Block


class Jump(Enum):
    FAIL = auto()  # the whole run fails
    BREAK = auto()  # exits the innermost loop
    TAIL_CALL = auto()  # a recursive call, which `create_loop` replaces by the end of an iteration


type Node = Call | IfNode | LoopNode | Jump
type Block = tuple[Node, ...]


def create_conditional(condition: BranchCondition, then: Block, otherwise: Block) -> Block:
    """Return a simplified block that is equivalent to `IfNode(condition, then, otherwise)`.

    Nested conditionals with an equal branch are merged, and a branch that only fails becomes a guard.
    """
    if then == otherwise:
        return then
    for outer, shared, other in ((condition, then, otherwise), (condition.negation, otherwise, then)):
        match other:
            case (IfNode(inner, inner_then, inner_otherwise),) if shared in (inner_then, inner_otherwise):
                inner, remainder = (inner, inner_otherwise) if shared == inner_then else (inner.negation, inner_then)
                if not outer.is_conjunction and not inner.is_conjunction:
                    return create_conditional(BranchCondition(outer.tests + inner.tests), shared, remainder)
    if then == (Jump.FAIL,):
        return IfNode(condition, then), *otherwise
    if otherwise == (Jump.FAIL,):
        return IfNode(condition.negation, otherwise), *then
    return (IfNode(condition, then, otherwise) if then else IfNode(condition.negation, otherwise),)


def create_loop(body: Block) -> Block:
    """Return the block that repeats `body` wherever it ends in `Jump.TAIL_CALL`."""
    if not _has_tail_call(body):
        return body
    loop_body = _to_loop_body(body)
    exits = [
        node
        for node in loop_body
        if isinstance(node, IfNode) and node.then[-1:] == (Jump.BREAK,) and not node.otherwise
    ]
    if len(exits) == _count_breaks(loop_body) == 1:  # the code before the only break can move after the loop
        [only_exit] = exits
        bare_exit = IfNode(only_exit.condition, (Jump.BREAK,))
        loop_body = tuple(bare_exit if node is only_exit else node for node in loop_body)
        return *_rotate_loop(loop_body), *only_exit.then[:-1]
    return _rotate_loop(loop_body)


def _rotate_loop(loop_body: Block) -> Block:
    """Return a loop of `loop_body`. A loop of one step gets its test first, as shortcuts and phrases require."""
    match loop_body:
        case Call() as step, IfNode(_, (Jump.BREAK,), ()) as loop_exit:
            return step, LoopNode((loop_exit, step))
        case IfNode(pre_test, (Jump.BREAK,), ()), Call() as step, IfNode(post_test, (Jump.BREAK,), ()):
            if not pre_test.is_conjunction and not post_test.is_conjunction:
                loop_exit = IfNode(BranchCondition(post_test.tests + pre_test.tests), (Jump.BREAK,))
                return create_conditional(pre_test, (), (step, LoopNode((loop_exit, step))))
    return (LoopNode(loop_body),)


def _to_loop_body(body: Block) -> Block:
    """Return `body` without its tail calls, and with a break on each other path that does not fail."""
    last = body[-1]
    if not isinstance(last, IfNode):
        return body[:-1]
    if _has_tail_call(last.then) and _has_tail_call(last.otherwise):
        return *body[:-1], *create_conditional(last.condition, _to_loop_body(last.then), _to_loop_body(last.otherwise))
    if _has_tail_call(last.then):
        last = IfNode(last.condition.negation, last.otherwise, last.then)
    exit_block = last.then if last.then[-1:] == (Jump.FAIL,) else (*last.then, Jump.BREAK)
    return *body[:-1], IfNode(last.condition, exit_block), *_to_loop_body(last.otherwise)


def _has_tail_call(block: Block) -> bool:
    return Jump.TAIL_CALL in walk_nodes(block)


def _count_breaks(block: Block) -> int:
    """Return the number of breaks in `block`, except those of nested loops."""
    nested = (_count_breaks(node.then) + _count_breaks(node.otherwise) for node in block if isinstance(node, IfNode))
    return block.count(Jump.BREAK) + sum(nested)


def walk_nodes(block: Block) -> Iterator[Node]:
    """Yield the nodes of `block` at every depth, in preorder."""
    for node in block:
        yield node
        if isinstance(node, IfNode):
            yield from walk_nodes(node.then + node.otherwise)
        elif isinstance(node, LoopNode):
            yield from walk_nodes(node.body)
