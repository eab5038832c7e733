"""The steps that parse the next value of the input into the register, or that copy, skip or normalize input."""

import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from asp_playgol.domain import Emit
from asp_playgol.errors import quote_value
from asp_playgol.primitives.dates import DateMatch, find_dates, find_durations
from asp_playgol.primitives.dates.zones import CONVERT_TO_UTC, IGNORE_ZONE
from asp_playgol.primitives.numbers import DEFAULT_NUMBER_STYLE, NumberMatch
from asp_playgol.primitives.numbers.parsing import parse_next_number, select_next_span
from asp_playgol.primitives.numbers.signs import LENIENT_PREFIX, is_qualified
from asp_playgol.primitives.text import FIELD_SEPARATOR, TextState
from asp_playgol.primitives.text.accents import remove_accents
from asp_playgol.primitives.text.phrases import build_delimiter_phrase
from asp_playgol.primitives.values.definition import ConstantKind, Trait, define_step
from asp_playgol.primitives.values.inverses.formats import invert_copy_number
from asp_playgol.primitives.values.inverses.reading import (
    invert_read_count,
    invert_read_date,
    invert_read_duration,
    invert_read_number,
)
from asp_playgol.primitives.values.inverses.text import invert_read_unaccented, invert_skip_optional
from asp_playgol.primitives.values.state import get_remaining_cell
from asp_playgol.primitives.values.tokens import COUNTABLE_REGEXES

type ValueFinder = Callable[[str, str], Sequence[NumberMatch | DateMatch]]
"""A function from a text and a style to the values in that text."""

_DATE_FAMILY_PHRASES = {
    "dmy": "day first",
    "mdy": "month first",
    "m/d/y": "month first with slashes",
    "d.m.y": "day first",
    "ymd": "year first",
    "ydm": "year, day, month",
    "dm": "day and month",
    "md": "month and day",
    "my": "month and year",
    "ym": "year and month",
    "yd": "year and day of the year",
    "m": "a month alone",
    "y": "a year alone",
    "hm": "hours and minutes",
    "h": "an hour alone",
    "unix": "Unix time",
    "serial": "a spreadsheet's day number",
}
_ZONE_MODE_PHRASES = {CONVERT_TO_UTC: "converted to UTC", IGNORE_ZONE: "ignoring its time zone"}


def _find_next_match(matches: Sequence[NumberMatch | DateMatch], text: str, position: int, style: str) -> Any:
    """Return the first of `matches` that ends after `position`, or None if there is none or it is unreadable.

    The cursor may have passed its sign, but no letter or digit of it.
    """
    next_match = select_next_span(matches, text, position)
    return next_match if next_match and _is_readable(next_match, text, style) else None


def _is_readable(match: NumberMatch | DateMatch, text: str, style: str) -> bool:
    """Return whether `style` accounts for any zone, sign or qualifier adjacent to `match`."""
    if isinstance(match, DateMatch):
        return match.is_readable
    return style.startswith(LENIENT_PREFIX) or not is_qualified(text, match.start, match.end)


def _read_next_value(state: TextState, style: str, find_values: ValueFinder) -> TextState | None:
    """Return the state directly after the next value, with that value and `style` in the register."""
    text, position, _ = state
    match = _find_next_match(find_values(text, style), text, position, style)
    return (text, match.end, (match.value, style)) if match else None


def _describe_style(template: str, style: str) -> str:
    if style == DEFAULT_NUMBER_STYLE:
        return template.partition(" (")[0]
    note = ", ignoring a qualifier such as ~ or CR" if style.startswith(LENIENT_PREFIX) else ""
    return template.format(style.removeprefix(LENIENT_PREFIX) + note)


def read_number(state: TextState, style: str) -> TextState | None:
    text, position, _ = state
    number = parse_next_number(text, position, style)
    return None if number is None else (text, number[1], (number[2], style))


READ_NUMBER = define_step(
    "read_number",
    read_number,
    constant_kind=ConstantKind.NUMBER_STYLE,
    cost=5,
    inverse=invert_read_number,
    phrase=partial(_describe_style, "read the next number (written like {})"),
    prolog="read_number(A,B,Style) :- value_read_next(A,B,Style,value_find_numbers).",
)


def read_date(state: TextState, style: str) -> TextState | None:
    return _read_next_value(state, style, find_dates)


def _describe_read_date(style: str) -> str:
    words = [word for word in style.split() if word != "any" and not word.isdigit()]
    notes = []
    if families := [_DATE_FAMILY_PHRASES.get(word, word) for word in words if word not in _ZONE_MODE_PHRASES]:
        notes.append(", or else ".join(families))
    if style[-4:].isdigit():
        notes.append(f"short years from {style[-4:]}")
    notes += [_ZONE_MODE_PHRASES[word] for word in words if word in _ZONE_MODE_PHRASES]
    return "read the next date or time" + (f" ({'; '.join(notes)})" if notes else "")


READ_DATE = define_step(
    "read_date",
    read_date,
    constant_kind=ConstantKind.DATE_STYLE,
    cost=5,
    inverse=invert_read_date,
    phrase=_describe_read_date,
    prolog="read_date(A,B,Style) :- value_read_next(A,B,Style,value_find_dates).",
)


def read_duration(state: TextState, style: str) -> TextState | None:
    return _read_next_value(state, style, find_durations)


READ_DURATION = define_step(
    "read_duration",
    read_duration,
    constant_kind=ConstantKind.DURATION_STYLE,
    cost=5,
    inverse=invert_read_duration,
    phrase=partial(_describe_style, "read the next duration, in seconds (two parts are {})"),
    prolog="read_duration(A,B,Style) :- value_read_next(A,B,Style,value_find_durations).",
)


def read_count(state: TextState, item: str) -> TextState | None:
    """Move to the end of the cell, and load the number of tokens of the class `item`, or else of the text `item`."""
    cell = get_remaining_cell(state)
    count = len(re.findall(COUNTABLE_REGEXES[item], cell)) if item in COUNTABLE_REGEXES else cell.count(item)
    return (state[0], state[1] + len(cell), (Fraction(count), DEFAULT_NUMBER_STYLE)) if item else None


def _describe_read_count(item: str) -> str:
    noun = f"the {item}" if item in COUNTABLE_REGEXES else f"each {quote_value(item)}"
    return f"count {noun} in the rest of the cell"


READ_COUNT = define_step(
    "read_count",
    read_count,
    constant_kind=ConstantKind.COUNTED_ITEM,
    takes_operands=True,
    cost=8,
    inverse=invert_read_count,
    phrase=_describe_read_count,
    prolog=r"""
        read_count(A,B,Item) :-
            Item \== '', value_remaining_cell(A,Cell,End),
            (   value_countable(Item,Pattern)
            ->  value_matches(Pattern,Cell,0,Matches), length(Matches,Count)
            ;   atomic_list_concat(Parts,Item,Cell), length(Parts,Size), Count is Size-1
            ),
            value_move_cursor(A,End,value(Count,'1,234.5'),B).
    """,
)


def read_distance(state: TextState, delimiter: str) -> TextState:
    """Load the number of characters between the cursor and the nearest `delimiter` before it, or the cell's start."""
    text, position, _ = state
    passed_text = text[:position].rpartition(FIELD_SEPARATOR)[2].rpartition(delimiter)[2]
    return text, position, (Fraction(len(passed_text)), DEFAULT_NUMBER_STYLE)


READ_DISTANCE = define_step(
    "read_distance",
    read_distance,
    constant_kind=ConstantKind.COUNTED_ITEM,
    cost=8,
    phrase=build_delimiter_phrase("count the characters back to the nearest {} or to the start"),
    prolog=r"""
        read_distance(s(Read,In,_,Out),s(Read,In,value(Count,'1,234.5'),Out),Delimiter) :-
            atom_chars(Delimiter,Chars), reverse(Chars,Last), append(Passed,Rest,Read),
            ( Rest = [] ; Rest = ['\x1f\'|_] ; append(Last,_,Rest) ), !, length(Passed,Count).
    """,
)


def copy_number(state: TextState, style: str) -> Emit | None:
    """Move past the next number, and write it as the input has it."""
    text, position, _ = state
    number = parse_next_number(text, position, style)
    return None if number is None else Emit((text, number[1], None), text[number[0] : number[1]])


COPY_NUMBER = define_step(
    "copy_number",
    copy_number,
    constant_kind=ConstantKind.NUMBER_STYLE,
    cost=12,
    inverse=invert_copy_number,
    phrase=partial(_describe_style, "copy the next number (written like {})"),
    prolog="""
        copy_number(A,B,Style) :-
            value_find_next(A,Style,value_find_numbers,Text,match(Start,End,_)), Length is End-Start,
            sub_string(Text,Start,Length,_,Copy), value_move_cursor(A,End,empty,C), write_text(C,B,Copy).
    """,
)


def read_unaccented(state: TextState, transliteration: str) -> TextState | None:
    """Replace the input by its transliteration without accents. Fail unless the cursor is at the start."""
    text, position, _ = state
    return None if position else (remove_accents(text, transliteration), 0, None)


def _describe_read_unaccented(transliteration: str) -> str:
    return "take the accents off the letters" + (", writing ä as ae" if transliteration == "german" else "")


READ_UNACCENTED = define_step(
    "read_unaccented",
    read_unaccented,
    constant_kind=ConstantKind.TRANSLITERATION,
    cost=10,
    inverse=invert_read_unaccented,
    phrase=_describe_read_unaccented,
    prolog="""
        read_unaccented(s([],In,_,Out),s([],Unaccented,empty,Out),Transliteration) :-
            maplist(value_remove_accent(Transliteration),In,Parts), append(Parts,Unaccented).
    """,
)


def skip_optional(state: TextState, prefix: str) -> TextState | None:
    text, position, _ = state
    return text, position + len(prefix) if text.startswith(prefix, position) else position, None


SKIP_OPTIONAL = define_step(
    "skip_optional",
    skip_optional,
    constant_kind=ConstantKind.SUBSTRING,
    cost=12,
    inverse=invert_skip_optional,
    phrase="skip {} if that comes next",
    prolog="""
        skip_optional(A,B,Text) :-
            A = s(Read,In,_,_), atom_chars(Text,Chars), length(Read,Start),
            ( append(Chars,_,In) -> length(Chars,Length), End is Start+Length ; End = Start ),
            value_move_cursor(A,End,empty,B).
    """,
    traits={Trait.STORES_TEXT},
)
