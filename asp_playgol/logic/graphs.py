"""Reachability in a directed graph, such as a call graph."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable


def find_reachable[Node: Hashable](
    roots: Iterable[Node], get_successors: Callable[[Node], Iterable[Node]], *, depth_first: bool = False
) -> list[Node]:
    """Return `roots` and every node that they reach, once each: in breadth-first order, or else in preorder."""
    visited: dict[Node, None] = {}
    pending = deque(roots)
    while pending:
        node = pending.popleft()
        if node in visited:
            continue
        visited[node] = None
        if depth_first:
            pending.extendleft(reversed(list(get_successors(node))))
        else:
            pending.extend(get_successors(node))
    return list(visited)
