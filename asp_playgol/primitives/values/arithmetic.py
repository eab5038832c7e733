"""The steps that compute with the number or date in the register. Each fails if the register has the wrong type."""

from fractions import Fraction

from asp_playgol.primitives.dates import add_interval, format_date_field, measure_interval, parse_interval
from asp_playgol.primitives.dates.durations import DURATION_STYLES
from asp_playgol.primitives.numbers import BINARY_OPERATIONS, DEFAULT_NUMBER_STYLE, parse_number_constant
from asp_playgol.primitives.numbers.signs import LENIENT_PREFIX
from asp_playgol.primitives.text import TextState
from asp_playgol.primitives.values.definition import ConstantKind, Trait, define_step
from asp_playgol.primitives.values.inverses.arithmetic import (
    invert_add_amount,
    invert_combine_next,
    invert_limit_to,
    invert_multiply_by,
    invert_remainder_by,
    invert_take_part,
    invert_time_until_next,
)
from asp_playgol.primitives.values.reading import read_date, read_duration, read_number
from asp_playgol.primitives.values.state import get_register_date, get_register_number, replace_value

_FIELD_PHRASES = {"size": "size", "H": "hour", "m": "minute", "e": "weekday (Monday is 1)", "M": "month", "y": "year"}
_OPERATION_PHRASES = {
    "a+b": "add the next number",
    "a-b": "subtract the next number",
    "b-a": "subtract it from the next number",
    "a*b": "multiply it by the next number",
    "a/b": "divide it by the next number",
    "b/a": "divide the next number by it",
    "max": "take the next number if that is larger",
    "min": "take the next number if that is smaller",
    "a+b%": "raise it by the next number, in percent",
    "a-b%": "lower it by the next number, in percent",
    "a+a*b": "raise it by the next number, as a share",
    "a-a*b": "lower it by the next number, as a share",
    "a": "pass over the next number",
}


def add_amount(state: TextState, amount: str) -> TextState | None:
    """Add the number `amount` to a number, or the interval `amount` to a date."""
    if (number := get_register_number(state)) is not None and (addend := parse_number_constant(amount)) is not None:
        return replace_value(state, number + addend)
    if (date := get_register_date(state)) and (interval := parse_interval(amount)):
        return replace_value(state, add_interval(date, *interval))
    return None


ADD_AMOUNT = define_step(
    "add_amount",
    add_amount,
    constant_kind=ConstantKind.NUMBER_OR_INTERVAL,
    cost=4,
    inverse=invert_add_amount,
    phrase=lambda amount: f"subtract {amount[1:]}" if amount.startswith("-") else f"add {amount}",
    prolog="""
        add_amount(A,B,Amount) :-
            value_get_register(A,X),
            (   rational(X)
            ->  value_parse_constant(Amount,N), Y is X+N
            ;   value_parse_interval(Amount,Count,Unit), value_add_interval(X,Count,Unit,Y)
            ),
            value_set_register(A,Y,B).
    """,
    traits={Trait.SHIFTS_VALUE, Trait.STORES_NUMBER},
)


def multiply_by(state: TextState, amount: str) -> TextState | None:
    number, factor = get_register_number(state), parse_number_constant(amount)
    return None if number is None or factor is None else replace_value(state, number * factor)


MULTIPLY_BY = define_step(
    "multiply_by",
    multiply_by,
    constant_kind=ConstantKind.NUMBER,
    cost=4,
    inverse=invert_multiply_by,
    phrase="multiply it by {}".format,  # a function, since a template would quote the constant
    prolog="""
        multiply_by(A,B,Amount) :-
            value_get_register(A,X), rational(X), value_parse_constant(Amount,N), Y is X*N, value_set_register(A,Y,B).
    """,
    traits={Trait.SCALES_VALUE, Trait.STORES_NUMBER},
)


def remainder_by(state: TextState, amount: str) -> TextState | None:
    number, divisor = get_register_number(state), parse_number_constant(amount)
    return None if number is None or not divisor else replace_value(state, number % divisor)


REMAINDER_BY = define_step(
    "remainder_by",
    remainder_by,
    constant_kind=ConstantKind.NUMBER,
    cost=8,
    inverse=invert_remainder_by,
    phrase="take its remainder on division by {}".format,
    prolog=r"""
        remainder_by(A,B,Amount) :-
            value_get_register(A,X), rational(X), value_parse_constant(Amount,N), N =\= 0,
            Y is X-N*floor(X rdiv N), value_set_register(A,Y,B).
    """,
)


def limit_to(state: TextState, bound: str) -> TextState | None:
    """Clamp the number to `bound`, such as `>=0` or `<=100`."""
    number, limit = get_register_number(state), parse_number_constant(bound[2:])
    if number is None or limit is None:
        return None
    return replace_value(state, max(number, limit) if bound[0] == ">" else min(number, limit))


LIMIT_TO = define_step(
    "limit_to",
    limit_to,
    constant_kind=ConstantKind.BOUND,
    cost=8,
    inverse=invert_limit_to,
    phrase=lambda bound: f"make it at {'least' if bound.startswith('>') else 'most'} {bound[2:]}",
    prolog="""
        limit_to(A,B,Bound) :-
            value_get_register(A,X), rational(X), sub_atom(Bound,2,_,0,Amount), value_parse_constant(Amount,N),
            ( sub_atom(Bound,0,1,_,>) -> Y is max(X,N) ; Y is min(X,N) ), value_set_register(A,Y,B).
    """,
    traits={Trait.STORES_NUMBER},
)


def take_part(state: TextState, field: str) -> TextState | None:
    """Replace a date by its numeric `field`, or a number by its absolute value if `field` is `size`."""
    if (number := get_register_number(state)) is not None:
        return replace_value(state, abs(number)) if field == "size" else None
    date = get_register_date(state)
    return replace_value(state, parse_number_constant(format_date_field(date, field) or "")) if date else None


TAKE_PART = define_step(
    "take_part",
    take_part,
    constant_kind=ConstantKind.FIELD,
    cost=4,
    inverse=invert_take_part,
    phrase=lambda field: f"take its {_FIELD_PHRASES.get(field, field)}",
    prolog="""
        take_part(A,B,Field) :-
            value_get_register(A,X),
            (   rational(X)
            ->  Field == size, Y is abs(X)
            ;   value_date_field(X,Field,Text), value_parse_constant(Text,Y)
            ),
            value_set_register(A,Y,B).
    """,
)


def combine_next(state: TextState, operation: str) -> TextState | None:
    """Combine the register with the next number, or with the next duration if the register holds a duration.

    For a date in the register, `operation` is a unit, and the next number is the count of those to add.
    """
    if state[2] is None:
        return None
    value, style = state[2]
    if type(value) is Fraction:
        is_duration = style.removeprefix(LENIENT_PREFIX) in DURATION_STYLES
        next_state = read_duration(state, style) if is_duration else read_number(state, style)
        if next_state is None or operation not in BINARY_OPERATIONS:
            return None
        return replace_value(next_state, BINARY_OPERATIONS[operation](value, next_state[2][0]))
    next_state = read_number(state, DEFAULT_NUMBER_STYLE)
    if next_state and (interval := parse_interval(f"{next_state[2][0]} {operation}")):
        return replace_value((state[0], next_state[1], state[2]), add_interval(value, *interval))
    return None


COMBINE_NEXT = define_step(
    "combine_next",
    combine_next,
    constant_kind=ConstantKind.OPERATION,
    cost=4,
    inverse=invert_combine_next,
    phrase=lambda operation: _OPERATION_PHRASES.get(operation, f"add as many {operation} as the next number says"),
    prolog="""
        combine_next(A,B,Operation) :-
            A = s(_,_,value(X,Style),_),
            (   rational(X)
            ->  value_base_style(Style,Base),
                ( value_duration_style(Base,_) -> read_duration(A,C,Style) ; read_number(A,C,Style) ),
                value_get_register(C,N), value_operation(Operation,X,N,Result), Y is Result
            ;   read_number(A,C,'1,234.5'), value_get_register(C,N), format(atom(Interval),'~w ~w',[N,Operation]),
                value_parse_interval(Interval,Count,Unit), value_add_interval(X,Count,Unit,Y)
            ),
            C = s(Read,In,_,Out), B = s(Read,In,value(Y,Style),Out).
    """,
)


def time_until_next(state: TextState, unit: str) -> TextState | None:
    """Replace a date by the interval, in `unit`, from it to the next date in the input."""
    date = get_register_date(state)
    next_state = read_date(state, state[2][1]) if date else None
    count = measure_interval(date, next_state[2][0], unit.removesuffix("s")) if date and next_state else None
    return (state[0], next_state[1], (count, DEFAULT_NUMBER_STYLE)) if next_state and count is not None else None


TIME_UNTIL_NEXT = define_step(
    "time_until_next",
    time_until_next,
    constant_kind=ConstantKind.TIME_UNIT,
    cost=4,
    inverse=invert_time_until_next,
    phrase="count the {} from it to the next date or time".format,
    prolog="""
        time_until_next(A,s(Read,In,value(N,'1,234.5'),Out),Units) :-
            A = s(_,_,value(at(T,Known),Style),_), read_date(A,s(Read,In,value(Y,_),Out),Style),
            ( atom_concat(Unit,s,Units) -> true ; Unit = Units ), value_measure_interval(at(T,Known),Y,Unit,N).
    """,
)
