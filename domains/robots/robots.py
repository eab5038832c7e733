"""A robot and a ball on a square grid, as in the Playgol paper."""

from collections.abc import Callable
from itertools import pairwise
from random import Random
from typing import Any

from asp_playgol import Domain

type Cell = tuple[int, int]
type World = tuple[Cell, Cell, bool]  # the robot's cell, the ball's cell, and whether the robot holds the ball

MAX_ENUMERATED_SIZE = 10  # up to this size the search enumerates all states, and needs no distance heuristic

PROLOG = """\
% A state is world(RobotX/RobotY,BallX/BallY,Holding).
move(DX,DY,world(X0/Y0,Ball0,Holding),world(X/Y,Ball,Holding)) :-
    X is X0+DX, Y is Y0+DY, between(1,{size},X), between(1,{size},Y),
    ( Holding == true -> Ball = X/Y ; Ball = Ball0 ).
up(A,B) :- move(0,1,A,B).
down(A,B) :- move(0,-1,A,B).
left(A,B) :- move(-1,0,A,B).
right(A,B) :- move(1,0,A,B).
grab(world(Cell,Cell,false),world(Cell,Cell,true)).
drop(world(Cell,Cell,true),world(Cell,Cell,false)).
"""


def estimate_distance(world: World, goal: World) -> int:
    """Return the Manhattan distance from `world` to `goal`, via the ball if it is needed, plus grabs and drops."""
    robot, ball, holding = world
    goal_robot, goal_ball, goal_holding = goal
    waypoints = [robot, ball, goal_ball, goal_robot] if ball != goal_ball or goal_holding else [robot, goal_robot]
    grab_and_drop_count = (not holding) + (not goal_holding) if ball != goal_ball else holding != goal_holding
    return grab_and_drop_count + sum(abs(x1 - x2) + abs(y1 - y2) for (x1, y1), (x2, y2) in pairwise(waypoints))


def domain(size: int = 6) -> Domain:
    """Return the domain for a grid of `size` by `size` cells."""
    if not 1 <= size <= 1000:
        raise ValueError("size must be from 1 to 1,000")

    def create_move(dx: int, dy: int) -> Callable[[World], World | None]:
        def move_robot(world: World) -> World | None:
            (x, y), ball, holding = world
            if not (1 <= x + dx <= size and 1 <= y + dy <= size):
                return None
            robot = x + dx, y + dy
            return robot, robot if holding else ball, holding

        return move_robot

    def grab(world: World) -> World | None:
        robot, ball, holding = world
        return (robot, ball, True) if robot == ball and not holding else None

    def drop(world: World) -> World | None:
        robot, ball, holding = world
        return (robot, ball, False) if holding else None

    def parse_cell(value: Any) -> Cell:
        match value:
            case [int(x), int(y)] if 1 <= x <= size and 1 <= y <= size:
                return x, y
        raise ValueError(f"expected a cell [x, y] on 1..{size}")

    def parse_world(value: Any) -> World:
        match value:
            case {"robot": robot, "ball": ball, "holding": bool(holding), **extra_keys} if not extra_keys:
                if holding and robot != ball:
                    raise ValueError("holding is true, so ball must equal robot")
                return parse_cell(robot), parse_cell(ball), holding
        raise ValueError("expected {robot: [x, y], ball: [x, y], holding: true or false}")

    def sample_world(random: Random) -> dict[str, Any]:
        robot, ball = ([random.randint(1, size), random.randint(1, size)] for _ in range(2))
        return {"robot": robot, "ball": ball, "holding": robot == ball and random.random() < 0.5}

    return Domain(
        steps={
            "up": create_move(0, 1),
            "down": create_move(0, -1),
            "left": create_move(-1, 0),
            "right": create_move(1, 0),
            "grab": grab,
            "drop": drop,
        },
        metarules=["ident", "chain"],
        read=parse_world,
        distance=estimate_distance if size > MAX_ENUMERATED_SIZE else None,
        show=lambda world: {"robot": list(world[0]), "ball": list(world[1]), "holding": world[2]},
        sample_input=sample_world,
        sample_task=lambda random: (sample_world(random), sample_world(random)),
        phrases={
            **{direction: f"move {direction}" for direction in ("up", "down", "left", "right")},
            "grab": "pick up the ball",
            "drop": "put down the ball",
        },
        prolog=PROLOG.format(size=size),
    )
