"""The steps that round the number or date in the register to a grid."""

from functools import partial

from asp_playgol.primitives.dates import parse_interval, round_datetime
from asp_playgol.primitives.numbers import parse_number_constant, round_to_grid
from asp_playgol.primitives.text import TextState
from asp_playgol.primitives.values.definition import ConstantKind, define_step
from asp_playgol.primitives.values.inverses.arithmetic import build_rounding_inverse
from asp_playgol.primitives.values.state import get_register_date, get_register_number, replace_value


def _round_register(state: TextState, mode: str, grid: str) -> TextState | None:
    """Round the register in `mode` to `grid`, a step with an optional offset: `10`, `50+1` or `2 hours+1 hour`."""
    step, _, offset = grid.partition("+")
    if (number := get_register_number(state)) is not None and (step_size := parse_number_constant(step)):
        return replace_value(state, round_to_grid(number, mode, step_size, parse_number_constant(offset) or 0))
    if (date := get_register_date(state)) and (interval := parse_interval(step)):
        return replace_value(state, round_datetime(date, mode, interval, parse_interval(offset) or (0, "second")))
    return None


def _describe_rounding(template: str, grid: str) -> str:
    step, _, offset = grid.partition("+")
    if step == "1 week":
        origin = f", counted from {offset} after Monday" if offset else " (Monday)"
        return template.format("start of a week") + origin
    return template.format(f"multiple of {step}") + (f", counted from {offset}" if offset else "")


def round_nearest_to(state: TextState, grid: str) -> TextState | None:
    return _round_register(state, "nearest", grid)


ROUND_NEAREST_TO = define_step(
    "round_nearest_to",
    round_nearest_to,
    constant_kind=ConstantKind.GRID,
    cost=3,
    inverse=build_rounding_inverse("nearest"),
    phrase=partial(_describe_rounding, "round it, halves away from zero, to the nearest {}"),
    prolog="round_nearest_to(A,B,Grid) :- value_round(A,B,round,Grid).",
)


def round_down_to(state: TextState, grid: str) -> TextState | None:
    return _round_register(state, "down", grid)


ROUND_DOWN_TO = define_step(
    "round_down_to",
    round_down_to,
    constant_kind=ConstantKind.GRID,
    cost=3,
    inverse=build_rounding_inverse("down"),
    phrase=partial(_describe_rounding, "round it down to a {}"),
    prolog="round_down_to(A,B,Grid) :- value_round(A,B,floor,Grid).",
)


def round_up_to(state: TextState, grid: str) -> TextState | None:
    return _round_register(state, "up", grid)


ROUND_UP_TO = define_step(
    "round_up_to",
    round_up_to,
    constant_kind=ConstantKind.GRID,
    cost=3,
    inverse=build_rounding_inverse("up"),
    phrase=partial(_describe_rounding, "round it up to a {}"),
    prolog="round_up_to(A,B,Grid) :- value_round(A,B,ceiling,Grid).",
)


def round_inward_to(state: TextState, grid: str) -> TextState | None:
    return _round_register(state, "inward", grid)


ROUND_INWARD_TO = define_step(
    "round_inward_to",
    round_inward_to,
    constant_kind=ConstantKind.GRID,
    cost=3,
    inverse=build_rounding_inverse("inward"),
    phrase=partial(_describe_rounding, "round it towards zero to a {}"),
    prolog="round_inward_to(A,B,Grid) :- value_round(A,B,truncate,Grid).",
)
