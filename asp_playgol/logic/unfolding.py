"""Unfolding: replacing a literal in a clause body by the body of the clause that it calls."""

from collections.abc import Callable, Sequence

MAX_UNFOLDED_BODY_LENGTH = 200


def unfold_body[Goal](
    body: Sequence[Goal],
    resolve_goal: Callable[[Goal], Sequence[Goal] | None],
    max_body_length: int = MAX_UNFOLDED_BODY_LENGTH,
) -> list[Goal]:
    """Return `body` with each goal replaced, recursively, by the goals that `resolve_goal` returns for it.

    A goal for which `resolve_goal` returns None stays. No goal is replaced while the body has more than
    `max_body_length` goals, since unfolding can double the length at every level.
    """
    unfolded: list[Goal] = []
    stack = list(reversed(body))
    while stack:
        goal = stack.pop()
        is_within_limit = len(unfolded) + len(stack) < max_body_length
        subgoals = resolve_goal(goal) if is_within_limit else None
        if subgoals is None:
            unfolded.append(goal)
        else:
            stack += reversed(subgoals)
    return unfolded
