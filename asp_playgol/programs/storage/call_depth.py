"""The limit on the call depth of a saved library or program."""

from collections.abc import Iterable, Mapping

from asp_playgol import limits
from asp_playgol.errors import InputError
from asp_playgol.logic.clauses import Clause, get_callee


def check_clause_call_depth(clauses: Iterable[Clause]) -> None:
    """Apply `check_call_depth` to the call graph of `clauses`."""
    call_graph: dict[str, list[str]] = {}
    for head, body in clauses:
        call_graph.setdefault(str(head.predicate), []).extend(str(get_callee(literal)) for literal in body)
    check_call_depth(call_graph)


def check_call_depth(call_graph: Mapping[str, Iterable[str]]) -> None:
    """Raise InputError if a chain of calls in `call_graph` has more than `limits.MAX_CALL_DEPTH` predicates.

    `call_graph` maps each learned predicate to its callees. Primitives and recursive calls add no depth.
    """
    depths: dict[str, int] = {}

    def compute_depth(name: str, max_depth: int) -> int:
        if name not in depths and max_depth > 0:
            depths[name] = 0  # the depth of a recursive call
            callees = [callee for callee in call_graph[name] if callee in call_graph]
            depths[name] = 1 + max([compute_depth(callee, max_depth - 1) for callee in callees], default=0)
        if name not in depths or depths[name] > max_depth:
            raise InputError(f"predicates are nested deeper than the limit of {limits.MAX_CALL_DEPTH}")
        return depths[name]

    for name in call_graph:
        compute_depth(name, limits.MAX_CALL_DEPTH)
