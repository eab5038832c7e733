"""The steps that format the value in the register. The register is preserved, so that a value can be written twice."""

from fractions import Fraction

from asp_playgol.domain import Emit
from asp_playgol.errors import quote_value
from asp_playgol.primitives.dates import expand_pattern, format_date_field, format_duration_field
from asp_playgol.primitives.numbers.formatting import compile_number_format
from asp_playgol.primitives.text import TextState
from asp_playgol.primitives.values.definition import ConstantKind, Trait, define_step
from asp_playgol.primitives.values.format_phrases import describe_date_pattern, describe_number_format
from asp_playgol.primitives.values.inverses.dates import invert_write_date
from asp_playgol.primitives.values.inverses.formats import invert_write_duration, invert_write_number
from asp_playgol.primitives.values.state import emit_output, get_register_date, get_register_number


def write_number(state: TextState, number_format: str) -> Emit | None:
    text, position, register = state
    digits = compile_number_format(number_format)(register[0]) if register and type(register[0]) is Fraction else None
    return None if digits is None else Emit((text, position, register), digits)


WRITE_NUMBER = define_step(
    "write_number",
    write_number,
    constant_kind=ConstantKind.NUMBER_FORMAT,
    cost=5,
    inverse=invert_write_number,
    phrase=describe_number_format,
    prolog="""
        write_number(A,B,Format) :-
            value_get_register(A,X), rational(X), value_format_number(X,Format,Text), write_text(A,B,Text).
    """,
    traits={Trait.FORMATS_VALUE},
)


def write_date(state: TextState, pattern: str) -> Emit | None:
    date = get_register_date(state)
    return None if date is None else emit_output(state, expand_pattern(pattern, date, format_date_field))


WRITE_DATE = define_step(
    "write_date",
    write_date,
    constant_kind=ConstantKind.DATE_PATTERN,
    cost=5,
    inverse=invert_write_date,
    phrase=describe_date_pattern,
    prolog="""
        write_date(A,B,Pattern) :-
            value_get_register(A,X), X = at(_,_),
            value_expand_pattern(Pattern,value_date_field(X),Text), write_text(A,B,Text).
    """,
    traits={Trait.FORMATS_VALUE},
)


def write_duration(state: TextState, pattern: str) -> Emit | None:
    seconds = get_register_number(state)
    return None if seconds is None else emit_output(state, expand_pattern(pattern, seconds, format_duration_field))


def _describe_write_duration(pattern: str) -> str:
    sample = expand_pattern(pattern, Fraction(7389), format_duration_field)
    return f"write the duration, so that 7389 seconds give {quote_value(sample)}"


WRITE_DURATION = define_step(
    "write_duration",
    write_duration,
    constant_kind=ConstantKind.DURATION_PATTERN,
    cost=5,
    inverse=invert_write_duration,
    phrase=_describe_write_duration,
    prolog="""
        write_duration(A,B,Pattern) :-
            value_get_register(A,X), rational(X),
            value_expand_pattern(Pattern,value_duration_field(X),Text), write_text(A,B,Text).
    """,
    traits={Trait.FORMATS_VALUE},
)
