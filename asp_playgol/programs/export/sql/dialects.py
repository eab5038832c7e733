"""SQL functions and regular expressions for each supported dialect.

SQLGlot translates functions, literals and identifiers, but not the syntax inside a regular expression.
"""

import re
from collections.abc import Callable, Iterable
from functools import cache, reduce
from itertools import groupby
from typing import NamedTuple

from sqlglot import ErrorLevel, exp

type Sql = exp.Expr

_CONTROL_CHARACTER = re.compile(r"([\x00-\x1f\x7f-\x9f])")
_LAST_CASED_CODE_POINT = 0xFFFF
"""Classes are corrected to Python's definitions in the Basic Multilingual Plane."""


class CharacterClasses(NamedTuple):
    """The text of each class, for use between brackets."""

    letter: str
    mark: str
    digit: str
    upper: str
    lower: str
    caseless: str
    """The letters that are neither `upper` nor `lower`."""


class SqlDialect(NamedTuple):
    """A dialect of SQLGlot, with the syntax of its regular expressions."""

    name: str
    classes: CharacterClasses = CharacterClasses(
        r"\p{L}", r"\p{M}", r"\p{Nd}", r"\p{Lu}", r"\p{Ll}", r"\p{Lo}\p{Lm}\p{Lt}"
    )
    end: str = r"\z"
    code_point_format: str = r"\x{{{:x}}}"
    first_group: str = r"\1"
    needs_global_flag: bool = False
    has_list_reduce: bool = False

    def escape_text(self, text: str) -> str:
        """Return a regular expression for `text`, which is also valid between brackets."""

        def escape_character(char: str) -> str:
            if not char.isprintable():
                return self.code_point_format.format(ord(char))
            return f"\\{char}" if char in r"\.^$*+?()[]{}|-&" else char

        return "".join(map(escape_character, text))

    def format_ranges(self, includes_character: Callable[[str], bool]) -> str:
        """Return the characters for which `includes_character` holds, for use between brackets."""
        return "".join("-".join(map(self.escape_text, bounds)) for bounds in _find_ranges(includes_character))

    def replace_matches(self, text: Sql, regex: str, replacement: str = "", *, is_global: bool = False) -> Sql:
        """Return `text` with `replacement` for each match of `regex`, which must have only one unless `is_global`."""
        return exp.RegexpReplace(
            this=text,
            expression=_make_regex(regex),
            replacement=make_string(replacement),
            modifiers=make_string("g") if is_global and self.needs_global_flag else None,
            single_replace=not is_global,
        )

    def format_expression(self, expression: Sql) -> str:
        return expression.sql(self.name, pretty=True, max_text_width=120, unsupported_level=ErrorLevel.RAISE)


DIALECTS = {
    dialect.name: dialect
    for dialect in (
        SqlDialect("duckdb", needs_global_flag=True, has_list_reduce=True),
        SqlDialect(
            "postgres",
            CharacterClasses("[:alpha:]", r"\u0300-\u036f", "[:digit:]", "[:upper:]", "[:lower:]", ""),
            end=r"\Z",
            code_point_format=r"\U{:08x}",
            needs_global_flag=True,
        ),
        SqlDialect("bigquery"),
        *(SqlDialect(name, first_group="$1") for name in ("spark", "databricks", "trino")),
    )
}


@cache
def _find_ranges(includes_character: Callable[[str], bool]) -> list[tuple[str, ...]]:
    """Return each run of the characters for which `includes_character` holds, as its first and any last one."""
    runs = groupby(map(chr, range(_LAST_CASED_CODE_POINT + 1)), includes_character)
    characters = ("".join(run) for is_included, run in runs if is_included)
    return [tuple(dict.fromkeys((run[0], run[-1]))) for run in characters]


def make_string(text: str) -> Sql:
    """Return `text` as a literal. A control character becomes a call, so that it survives terminals and editors."""
    return concatenate_strings(
        exp.Chr(expressions=[make_number(ord(piece))]) if index % 2 else exp.Literal.string(piece)
        for index, piece in enumerate(_CONTROL_CHARACTER.split(text))
        if piece
    )


def make_number(number: int) -> Sql:
    return exp.Literal.number(number)


def concatenate_strings(pieces: Iterable[Sql]) -> Sql:
    """Return the concatenation of `pieces`, which is NULL if any is."""
    first, *others = list(pieces) or [exp.Literal.string("")]
    return reduce(lambda left, right: exp.DPipe(this=left, expression=right), others, first)


def make_length(text: Sql) -> Sql:
    return exp.Length(this=text)


def make_prefix(text: Sql, length: Sql) -> Sql:
    return exp.Left(this=text, expression=length)


def make_suffix(text: Sql, first_position: Sql) -> Sql:
    """Return `text` from `first_position`, which counts from 1."""
    return exp.Substring(this=text, start=first_position)


def make_search(text: Sql, regex: str) -> Sql:
    """Return the condition that `regex` matches somewhere in `text`."""
    return exp.RegexpLike(this=text, expression=_make_regex(regex))


def make_case(condition: Sql, then: Sql, otherwise: Sql | None = None) -> Sql:
    return exp.Case(ifs=[exp.If(this=condition, true=then)], default=otherwise)


def _make_regex(regex: str) -> Sql:
    """Return `regex` as a literal in which a dot also matches a line break."""
    return exp.Literal.string(f"(?s){regex}" if re.search(r"(?<!\\)(?:\\\\)*\.", regex) else regex)
