"""Towers of bricks on a row of studs, as in Forgetgol (Cropper, AAAI 2020). docs/domains.md explains it."""

import operator
from random import Random
from typing import Any

from asp_playgol import Domain, Not

type Board = tuple[int, tuple[int, ...]]  # the cursor, counted from 1, and the height of each tower
type Goal = tuple[int | None, tuple[int, ...]]

PHRASES = {
    "left": "move left",
    "right": "move right",
    "place1": "place a brick",
    "at_start": "you are at the first tower",
    "at_end": "you are at the last tower",
    "not_at_start": "you are past the first tower",
    "not_at_end": "you are short of the last tower",
}
PROLOG = """\
% A state is board(Cursor,Heights).
left(board(C0,H),board(C,H)) :- C0 > 1, C is C0-1.
right(board(C0,H),board(C,H)) :- C0 < {size}, C is C0+1.
place1(board(C,H0),board(C,H)) :- nth1(C,H0,N0,Rest), N0 < {size}, N is N0+1, nth1(C,H,N,Rest).
at_start(board(1,_)).
at_end(board({size},_)).
not_at_start(A) :- \\+ at_start(A).
not_at_end(A) :- \\+ at_end(A).
"""


def domain(size: int = 6) -> Domain:
    """Return the domain for `size` towers of at most `size` bricks."""
    if not 1 <= size <= 1000:
        raise ValueError("size must be from 1 to 1,000")

    def left(board: Board) -> Board | None:
        cursor, heights = board
        return (cursor - 1, heights) if cursor > 1 else None

    def right(board: Board) -> Board | None:
        cursor, heights = board
        return (cursor + 1, heights) if cursor < size else None

    def place1(board: Board) -> Board | None:
        cursor, heights = board
        if heights[cursor - 1] == size:
            return None
        return cursor, (*heights[: cursor - 1], heights[cursor - 1] + 1, *heights[cursor:])

    def at_start(board: Board) -> bool:
        return board[0] == 1

    def at_end(board: Board) -> bool:
        return board[0] == size

    def parse_goal(value: Any) -> Goal:
        match value:
            case {"heights": list(heights), **other_fields} if (
                other_fields.keys() <= {"cursor"} and len(heights) == size
            ):
                cursor: Any = other_fields.get("cursor")
                if cursor in (None, *range(1, size + 1)) and all(height in range(size + 1) for height in heights):
                    return cursor, tuple(heights)
        raise ValueError(f"expected {{cursor: 1..{size}, heights: [{size} numbers from 0 to {size}]}}")

    def parse_board(value: Any) -> Board:
        cursor, heights = parse_goal(value)
        if cursor is None:
            raise ValueError("an input needs a cursor")
        return cursor, heights

    def estimate_distance(board: Board, goal: Goal) -> int:
        """Return the number of missing bricks, plus the moves to the first incomplete tower and then to the last."""
        cursor, heights = board
        _, goal_heights = goal
        incomplete = [tower for tower, height in enumerate(heights, 1) if height < goal_heights[tower - 1]] or [cursor]
        move_count = abs(cursor - incomplete[0]) + incomplete[-1] - incomplete[0]
        return sum(goal_heights) - sum(heights) + move_count

    def sample_task(random: Random) -> tuple[Any, Any]:
        return {"cursor": 1, "heights": [0] * size}, {"heights": [random.randint(0, size) for _ in range(size)]}

    return Domain(
        steps={"left": left, "right": right, "place1": place1},
        tests={"at_start": at_start, "at_end": at_end, "not_at_start": Not(at_start), "not_at_end": Not(at_end)},
        metarules=["ident", "precon", "postcon", "chain", "tailrec"],
        read=parse_board,
        show=lambda board: {"cursor": board[0], "heights": list(board[1])},
        read_goal=parse_goal,
        reached=lambda board, goal: board[1] == goal[1] and goal[0] in (None, board[0]),
        # No step removes a brick.
        viable=lambda board, goal: all(map(operator.le, board[1], goal[1])),
        distance=estimate_distance,
        sample_task=sample_task,
        phrases=PHRASES,
        prolog=PROLOG.format(size=size),
    )
