"""The SQL of each primitive and operand of `strings` that has any. A test is a regular expression at the cursor."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import NamedTuple

from sqlglot import exp

from asp_playgol import limits
from asp_playgol.domain.operands import Expression, compile_operand, is_operand
from asp_playgol.errors import InputError, quote_value
from asp_playgol.logic.program import Call
from asp_playgol.primitives.text import FIELD_SEPARATOR
from asp_playgol.primitives.text.operands import TEXT_OPERANDS
from asp_playgol.primitives.values import WORD_REGEX, parse_lookup_table
from asp_playgol.programs.export.sql.dialects import (
    Sql,
    SqlDialect,
    make_case,
    make_length,
    make_number,
    make_search,
    make_string,
)


class Lookaround(NamedTuple):
    """A test that holds where `regex` matches the text that follows the cursor, or if `is_behind`, precedes it."""

    regex: str | None
    """None matches nothing."""
    complement: str | None = None
    """If the test inspects one character: a regular expression for those on which it fails."""
    holds_at_edge: bool = False
    """Whether it also holds where no text follows, or if `is_behind`, where none precedes."""
    is_behind: bool = False
    width: int = 1
    """The length of a match, if `is_behind`."""
    exception: str | None = None
    """The test fails where this matches too."""

    @property
    def negation(self) -> Lookaround | None:
        """The negation, if it can be expressed without a negative lookahead, which RE2 lacks."""
        if self.complement is None:
            return None
        return self._replace(regex=self.complement, complement=self.regex, holds_at_edge=not self.holds_at_edge)


def _replace_text(text: Sql, old: str, new: str) -> Sql:
    return exp.Replace(this=text, expression=make_string(old), replacement=make_string(new))


def convert_to_upper_case(text: Sql) -> Sql:
    return exp.Upper(this=_replace_text(text, "ß", "SS"))


def convert_to_lower_case(text: Sql) -> Sql:
    """Return `text` as `lower1` writes it. Databases differ on a dotted capital I and on a final sigma."""
    for char in "İΣ":
        text = _replace_text(text, char, char.lower())
    return exp.Lower(this=text)


def has_special_upper_case(char: str) -> bool:
    """Return whether `convert_to_upper_case` may be wrong for `char`, as for the ligature of `fi`."""
    return len(char.upper()) > 1 and char != "ß"


FORWARD_STEPS: dict[str, Callable[[Sql], Sql] | None] = {
    "skip1": None,
    "copy1": lambda text: text,
    "upper1": convert_to_upper_case,
    "lower1": convert_to_lower_case,
}
"""For each step that passes one character, its output as a function of the text passed."""


def make_unsupported_error(call: Call) -> InputError:
    return InputError(f"SQL cannot express its call of {quote_value(str(call))}")


def get_literal(call: Call) -> str:
    """Return the constant of `call`. Raise InputError unless it is a non-empty text."""
    if not isinstance(call.constant, str) or not call.constant or is_operand(call.constant):
        raise make_unsupported_error(call)
    return call.constant


def translate_test(call: Call, dialect: SqlDialect) -> Lookaround | None:
    """Return the test `call`, or None if it has no SQL. Of a test and its negation, only the first has any."""
    classes, space = dialect.classes, dialect.format_ranges(str.isspace)
    letter = classes.letter + classes.mark

    def match_class(characters: str, *, is_behind: bool = False, holds_at_edge: bool = False) -> Lookaround:
        return Lookaround(f"[{characters}]", f"[^{characters}]", holds_at_edge, is_behind)

    def match_text(*, is_behind: bool = False) -> Lookaround:
        text = get_literal(call)
        regex = dialect.escape_text(text)
        return Lookaround(regex, f"[^{regex}]" if len(text) == 1 else None, is_behind=is_behind, width=len(text))

    tests: dict[str, Callable[[], Lookaround]] = {
        "at_end": lambda: Lookaround(None, ".", holds_at_edge=True),
        "at_start": lambda: Lookaround(None, ".", holds_at_edge=True, is_behind=True),
        "is_text": match_text,
        "after_text": lambda: match_text(is_behind=True),
        "is_last_text": lambda: Lookaround(match_text().regex, exception=f".+{match_text().regex}"),
        "has_text": lambda: Lookaround(f".*{match_text().regex}"),
        "is_break": lambda: match_class(space, holds_at_edge=True),
        "after_break": lambda: match_class(space, is_behind=True, holds_at_edge=True),
        "is_letter": lambda: match_class(letter),
        "is_digit": lambda: match_class(classes.digit),
        "is_alnum": lambda: match_class(letter + classes.digit),
        "is_upper": lambda: match_class(classes.upper + dialect.format_ranges(_is_other_upper_case)),
        "is_lower": lambda: match_class(classes.lower + dialect.format_ranges(_is_other_lower_case)),
        "after_letter": lambda: match_class(letter, is_behind=True),
        "after_digit": lambda: match_class(classes.digit, is_behind=True),
        "before_digit": lambda: Lookaround(f".[{classes.digit}]"),
        "before_end": lambda: Lookaround(f".{dialect.end}", holds_at_edge=True),
        "is_trailing": lambda: Lookaround(f"[{space}]+{dialect.end}", holds_at_edge=True),
    }
    if within := re.fullmatch("within_([0-9])_of_end", call.name):
        return Lookaround(f".{{1,{within[1]}}}{dialect.end}", holds_at_edge=True)
    return tests[call.name]() if call.name in tests else None


def _is_other_upper_case(char: str) -> bool:
    return char.isupper() and unicodedata.category(char) != "Lu"


def _is_other_lower_case(char: str) -> bool:
    return char.islower() and unicodedata.category(char) != "Ll"


def translate_has_word(text: Sql, word: str, dialect: SqlDialect) -> Sql:
    """Return the condition that the lower-case `word` is among the words of `text`, as in `has_word`."""
    if not re.fullmatch(WORD_REGEX, word):
        raise InputError(f"SQL cannot test for {quote_value(word)}")
    boundary = f"[^{dialect.classes.digit if word.isdecimal() else dialect.classes.letter}]"
    regex = f"(?:^|{boundary}){dialect.escape_text(word)}(?:{boundary}|{dialect.end})"
    return make_search(exp.Lower(this=text), regex)


_CELL_COMPARISONS: dict[str, Callable[[Sql, Sql], Sql]] = {
    "cell_equals": lambda cell, text: cell.eq(text),
    "cell_contains": lambda cell, text: exp.StrPosition(this=cell, substr=text) > 0,
    "cell_is_longer": lambda cell, text: make_length(cell) > make_length(text),
}


def translate_rest_test(call: Call, rest: Sql, cells: Sequence[Sql], dialect: SqlDialect) -> Sql | None:
    """Return the condition for a test that is no `Lookaround`, on the text `rest`, or None if it has no SQL."""
    if call.name == "has_word":
        return translate_has_word(rest, get_literal(call), dialect)
    compare = _CELL_COMPARISONS.get(call.name.removesuffix("_folded"))
    if compare is None:
        return None
    operands = [extract_cell(rest, dialect), translate_constant(call, cells, dialect)]
    if operands[1].find(exp.Null, exp.Case):  # with an undefined operand, the test and its negation both fail
        raise make_unsupported_error(call)
    return compare(*(map(convert_to_lower_case, operands) if call.name.endswith("_folded") else operands))


def extract_cell(rest: Sql, dialect: SqlDialect) -> Sql:
    """Return `rest` up to the end of its first cell."""
    return dialect.replace_matches(rest, f"{dialect.escape_text(FIELD_SEPARATOR)}.*")


def translate_look_up(key: Sql, table: str, dialect: SqlDialect) -> Sql:
    """Return the entry of `table` for the text `key`, normalized as in `normalize_lookup_key`, or NULL."""
    single_spaced = dialect.replace_matches(key, f"[{dialect.format_ranges(str.isspace)}]+", " ", is_global=True)
    entries = parse_lookup_table(table).items()
    branches = [exp.If(this=make_string(name), true=make_string(value)) for name, value in entries]
    return exp.Case(this=exp.Trim(this=exp.Lower(this=single_spaced)), ifs=branches) if branches else exp.Null()


def translate_constant(call: Call, cells: Sequence[Sql], dialect: SqlDialect) -> Sql:
    """Return the text of the constant or operand of `call`, which is NULL where the operand is undefined."""

    def translate_expression(expression: Expression) -> Sql:
        match expression:
            case str():
                return make_string(expression)
            case int():
                return make_number(expression)
            case "cell", int(number):
                return cells[number - 1] if 0 < number <= len(cells) else exp.Null()
            case "length_of", number:
                return make_length(translate_expression(("cell", number)))
            case "integer_in", number:
                cell = translate_expression(("cell", number))
                is_integer = make_search(cell, f"^ *-?[0-9]{{1,9}} *{dialect.end}")
                return exp.cast(make_case(is_integer, exp.Trim(this=cell)), "BIGINT")
            case "sum", first, second:
                return exp.paren(translate_expression(first) + translate_expression(second))
            case "difference", first, second:
                return exp.paren(translate_expression(first) - translate_expression(second))
            case "repeated", text_operand, count_operand:
                text, count = translate_expression(text_operand), translate_expression(count_operand)
                times = exp.cast(exp.Greatest(this=count, expressions=[make_number(0)], ignore_nulls=True), "INT")
                return make_case(
                    make_length(text) * count <= limits.MAX_TEXT_LENGTH, exp.Repeat(this=text, times=times)
                )
        raise make_unsupported_error(call)

    if not is_operand(call.constant):
        return make_string(str(call.constant))
    return translate_expression(compile_operand(str(call.constant), {item.name: item.name for item in TEXT_OPERANDS}))
