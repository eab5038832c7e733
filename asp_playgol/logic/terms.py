"""Parsed Prolog terms, and the canonical text of ground terms."""

import re
import sys
from collections.abc import Iterator
from typing import NamedTuple

from asp_playgol.errors import InputError, quote_value
from asp_playgol.logic.clauses import Variable, Verbatim, format_term, quote_atom


class Compound(NamedTuple):
    name: str
    args: tuple[ParsedTerm, ...]


type ParsedTerm = Compound | Variable | str | int
LIST, PARTIAL_LIST = Verbatim("[...]"), Verbatim("[...|...]")
"""The functors of lists, whose arguments are the elements. The last argument of a partial list is its tail."""
EMPTY_LIST = Verbatim("[]")

_ESCAPE_SEQUENCE = re.compile(
    r"""''|""|\\(?:x([0-9a-fA-F]+)\\?|u([0-9a-fA-F]{4})|U([0-9a-fA-F]{8})|([0-7]+)\\?|(c\s*|\n[^\S\n]*|.))""", re.DOTALL
)
_ESCAPED_CHARACTERS = dict(zip("abefnrstv", "\a\b\x1b\f\n\r \t\v", strict=True)) | {"\n": "", "c": ""}
_SURROGATES = range(0xD800, 0xE000)
_DECIMAL = re.compile(r"-?[0-9]+\.[0-9]+(e[-+][0-9]+)?")


def iter_variables(tree: ParsedTerm) -> Iterator[Variable]:
    """Yield each occurrence of a variable in `tree`, from left to right."""
    stack = [tree]
    while stack:
        node = stack.pop()
        if isinstance(node, Variable):
            yield node
        elif isinstance(node, Compound):
            stack += reversed(node.args)


def collect_names(tree: ParsedTerm) -> set[str]:
    """Return the atoms and functors of `tree`: every name that a goal in it, or a meta-call, could call."""
    names, stack = set(), [tree]
    while stack:
        if isinstance(node := stack.pop(), Compound):
            names.add(node.name)
            stack += node.args
        elif isinstance(node, str):
            names.add(node)
    return names


def to_constant(tree: ParsedTerm) -> str | int | None:
    """Return `tree` as a constant, or None if it is not ground. A compound term becomes its canonical text."""
    if isinstance(tree, str | int):
        return tree
    return None if any(iter_variables(tree)) else Verbatim(_format_canonical_term(tree))


def _format_canonical_term(tree: ParsedTerm) -> str:
    if not isinstance(tree, Compound):
        return format_term(tree)
    arguments = [_format_canonical_term(arg) for arg in tree.args]
    if tree.name == PARTIAL_LIST:
        return f"[{','.join(arguments[:-1])}|{arguments[-1]}]"
    if tree.name == LIST:
        return f"[{','.join(arguments)}]"
    return f"{format_term(tree.name)}({','.join(arguments)})"


def to_decimal_constant(value: float) -> Verbatim:
    """Return `value` in Prolog's syntax for floats, which requires a decimal point."""
    mantissa, separator, exponent = repr(float(value)).partition("e")
    return Verbatim(f"{mantissa if '.' in mantissa else mantissa + '.0'}{separator}{exponent}")


def to_number(value: object) -> int | float | None:
    """Return the numeric value of the constant `value`, or None if it is not a number."""
    if isinstance(value, Verbatim) and _DECIMAL.fullmatch(value):
        return float(value)
    return value if isinstance(value, int) else None


def to_string_constant(text: str) -> Verbatim:
    """Return `text` as a Prolog string in double quotes."""
    return Verbatim('"' + quote_atom(text)[1:-1].replace('"', '\\"') + '"')


def unquote_token(token: str) -> str:
    """Return the text of the quoted atom or string `token`. Raise InputError for an invalid code point."""
    quote_mark = token[0]

    def decode_escape(escape: re.Match[str]) -> str:
        *hexadecimal_groups, octal, char = escape.groups()
        if escape.lastindex is None:  # a doubled quotation mark
            return quote_mark if escape[0][0] == quote_mark else escape[0]
        if char is not None:
            return _ESCAPED_CHARACTERS.get(char[0], char)
        code_point = int(octal, 8) if octal else int(next(filter(None, hexadecimal_groups)), 16)
        if code_point > sys.maxunicode or code_point in _SURROGATES:
            raise InputError(f"{quote_value(escape[0])} is not a Unicode scalar value")
        return chr(code_point)

    return _ESCAPE_SEQUENCE.sub(decode_escape, token[1:-1])
