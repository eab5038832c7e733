"""The parsing of numbers in text into exact fractions. The Prolog export uses the same regular expressions."""

import re
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from asp_playgol.primitives.numbers.signs import CURRENCY_SYMBOLS, LENIENT_PREFIX, SIGN_REGEX, is_qualified

MAX_DIGITS = 100
_EXPONENT = r"(?:[eE](?P<exponent>[-+]?[0-9]{1,2})(?!\w))?"
_DECIMAL_POINT = r"(?:\.(?P<decimals>[0-9]+))?"
_DECIMAL_COMMA = r"(?:,(?P<decimals>[0-9]+))?"
_COMMA_GROUPED = (
    r"(?P<whole>[1-9][0-9]{0,2}(?:(?:,[0-9]{2}){0,5}(?:[,'\u2019][0-9]{3})+)(?![0-9])|[0-9]+|(?<![\w.])(?=\.[0-9]))"
)
_POINT_GROUPED = r"(?P<whole>[1-9][0-9]{0,2}(?:[.'\u2019][0-9]{3})+(?![0-9])|[0-9]+)"
_SPACE_GROUPED = r"(?P<whole>[1-9][0-9]{0,2}(?:[ \xa0\u202f][0-9]{3})+(?![0-9])|[0-9]+)"
_SCALE_SUFFIX = r"(?: ?(?P<scale>%|[kKmMbB](?!\w)|bn|thousand|million|billion))?"
NUMBER_STYLES = {
    "1,234.5": SIGN_REGEX + _COMMA_GROUPED + _DECIMAL_POINT + _EXPONENT,
    "1.234,5": SIGN_REGEX + _POINT_GROUPED + _DECIMAL_COMMA + _EXPONENT,
    "1 234,5": SIGN_REGEX + _SPACE_GROUPED + _DECIMAL_COMMA + _EXPONENT,
    "1 234.5": SIGN_REGEX + _SPACE_GROUPED + _DECIMAL_POINT + _EXPONENT,
    "1.2K": SIGN_REGEX + _COMMA_GROUPED + _DECIMAL_POINT + _SCALE_SUFFIX,
    "1234": r"(?P<whole>[0-9]+)",
}
"""The regular expression of each style. The name of a style is a sample number, and saved programs store it."""
DEFAULT_NUMBER_STYLE = "1,234.5"
_SCALE_EXPONENTS = {"%": -2, "k": 3, "t": 3, "m": 6, "b": 9}
"""By the first character of the scale suffix."""
ACCOUNTING_NEGATIVE_REGEX = (
    rf"(?:^|(?<=\x1f))[ {CURRENCY_SYMBOLS}]*(?:\([^()\x1f]*\)|[0-9.,]+-)[ {CURRENCY_SYMBOLS}]*(?=$|\x1f)"
)
"""A whole cell in parentheses, or a cell that is a number with a trailing minus."""
_NONZERO_DIGITS = bytes.maketrans(b"23456789", b"11111111")
_ACCOUNTING_MARKS = f" (){CURRENCY_SYMBOLS}-"


class NumberMatch(NamedTuple):
    """A number and its span in a text."""

    start: int
    end: int
    value: Fraction


class _NumberLayout(NamedTuple):
    """All about a number in a text that does not depend on its digits, other than on which are zeros."""

    start: int
    end: int
    digits: slice
    """The significand, with `separators` in it."""
    separators: str
    is_negative: bool
    exponent: int
    """The power of ten that the decimals and the scale suffix imply."""
    explicit_exponent: slice | None


@lru_cache(4096)
def find_numbers(text: str, style: str) -> tuple[NumberMatch, ...]:
    """Return the numbers in `text` from left to right, parsed in `style`. An unknown style matches none."""
    layouts = _find_layouts(text.encode("utf-8", "surrogatepass").translate(_NONZERO_DIGITS), style)
    return tuple([NumberMatch(layout.start, layout.end, _compute_value(text, layout)) for layout in layouts])


def parse_next_number(text: str, position: int, style: str) -> tuple[int, int, Fraction] | None:
    """Return the start, end and value of the first number that ends after `position`.

    Return None if there is none, if `position` is inside it, or if it has a qualifier that `style` does not allow.
    """
    layout = _find_next_layout(text.encode("utf-8", "surrogatepass").translate(_NONZERO_DIGITS), position, style)
    return layout and (layout[0], layout[1], _compute_value(text, layout))


def select_next_span(spans: Sequence[Any], text: str, position: int) -> Any:
    """Return the first of `spans` that ends after `position`, unless that is past a letter or digit of it."""
    for span in spans:
        if span.end > position:
            return None if span.start < position and re.search(r"\w", text[span.start : position]) else span
    return None


def _compute_value(text: str, layout: _NumberLayout) -> Fraction:
    _, _, digits, separators, is_negative, exponent, explicit_exponent = layout
    digit_text = text[digits]
    for separator in separators:
        digit_text = digit_text.replace(separator, "")
    significand = -int(digit_text) if is_negative else int(digit_text)
    if explicit_exponent:
        exponent += int(text[explicit_exponent])
    return Fraction(significand * 10**exponent) if exponent >= 0 else Fraction(significand, 10**-exponent)


@lru_cache(8192)
def _find_next_layout(shape: bytes, position: int, style: str) -> _NumberLayout | None:
    text = shape.decode("utf-8", "surrogatepass")
    layout: _NumberLayout | None = select_next_span(_find_layouts(shape, style), text, position)
    is_readable = layout and (style.startswith(LENIENT_PREFIX) or not is_qualified(text, layout.start, layout.end))
    return layout if is_readable else None


@lru_cache(8192)
def _find_layouts(shape: bytes, style: str) -> list[_NumberLayout]:
    """Return the layouts of the numbers in a text, whose `shape` is its UTF-8 with 1 for each nonzero digit."""
    style, text = style.removeprefix(LENIENT_PREFIX), shape.decode("utf-8", "surrogatepass")
    if style not in NUMBER_STYLES:
        return []
    layouts = [
        _create_layout(match) for match in re.finditer(NUMBER_STYLES[style], text) if len(match[0]) <= MAX_DIGITS
    ]
    if style != "1234" and ("(" in text or "-" in text):
        layouts = _negate_accounting_numbers(layouts, text)
    return layouts


def _negate_accounting_numbers(layouts: list[_NumberLayout], text: str) -> list[_NumberLayout]:
    """Return `layouts` with each number that fills a cell such as `(5)` or `5-` negated and extended to that cell."""
    for cell in re.finditer(ACCOUNTING_NEGATIVE_REGEX, text):
        digits = cell[0].strip(_ACCOUNTING_MARKS)
        layouts = [
            layout._replace(start=cell.start(), end=cell.end(), is_negative=not layout.is_negative)
            if cell.start() <= layout.start < cell.end() and text[layout.start : layout.end] == digits
            else layout
            for layout in layouts
        ]
    return layouts


def _create_layout(match: re.Match[str]) -> _NumberLayout:
    """Return the layout of a `match` of a style's regular expression."""
    groups = match.groupdict("")
    decimals = groups.get("decimals", "")
    digits = slice(match.start("whole"), match.end("decimals" if decimals else "whole"))
    return _NumberLayout(
        *match.span(),
        digits,
        separators="".join(set(match.string[digits]).difference("01")),
        is_negative=groups.get("sign", "") not in ("", "+"),
        exponent=_SCALE_EXPONENTS.get(groups.get("scale", "")[:1].lower(), 0) - len(decimals),
        explicit_exponent=slice(*match.span("exponent")) if groups.get("exponent") else None,
    )
