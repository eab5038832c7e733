"""Converts between a cell's stored value and the text that its number format displays."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import localcontext
from functools import lru_cache

from asp_playgol.errors import quote_value
from asp_playgol.io.tables.xlsx import dates, digits
from asp_playgol.io.tables.xlsx.format_codes import (
    FormatCondition,
    FormatSection,
    FormatToken,
    FormatTokenKind,
    UnknownFormatError,
    UnreadableCellError,
    parse_sections,
)

_GENERAL = FormatSection([FormatToken(FormatTokenKind.GENERAL, "General")])


@lru_cache(2**15)  # dates and prices recur in a column
def format_cell_number(value: float, code: str, *, from_1904: bool = False) -> str:
    """Return `value` as the format `code` displays it, without the alignment spaces at its ends."""
    if not math.isfinite(value):
        raise UnreadableCellError("it holds no finite number")
    if code == "General" and value == int(value) and abs(value) < 10**digits.SIGNIFICANT_CONTEXT.prec:
        return str(int(value))
    try:
        section, is_signed = _select_section(value, parse_sections(code))
        with localcontext(digits.EXACT_CONTEXT):
            if section.has_token(FormatTokenKind.DATE, FormatTokenKind.TIME, FormatTokenKind.HALF_DAY):
                return dates.format_serial(value if is_signed else abs(value), section, from_1904).strip()
            text, is_zero = digits.format_magnitude(abs(value), section)
    except UnknownFormatError:
        raise _make_unknown_format_error(code) from None
    return f"-{text.strip()}" if is_signed and value < 0 and not is_zero else text.strip()


def format_unrounded(value: float, code: str, *, from_1904: bool = False) -> str | None:
    """Return `value` in the format `code` with the digits that it rounds away, or None if it rounds none away.

    `format_cell_number` must accept the same arguments.
    """
    if code == "General":
        return None
    section, is_signed = _select_section(value, parse_sections(code))
    if section.has_token(FormatTokenKind.DATE, FormatTokenKind.TIME, FormatTokenKind.HALF_DAY):
        full_code = dates.find_unrounded_format(value, section)
        return full_code and format_cell_number(value, full_code, from_1904=from_1904)
    with localcontext(digits.EXACT_CONTEXT):
        if not digits.is_rounded(abs(value), section):
            return None
        text = digits.format_magnitude(abs(value), digits.widen_section(section))[0].strip()
    return f"-{text}" if value < 0 and (is_signed or section.has_token(FormatTokenKind.SLASH)) else text


def format_cell_text(text: str, code: str) -> str:
    """Return `text` as the format `code` displays it."""
    return text.join(_split_text_section(code))


def is_date_format(code: str) -> bool:
    with suppress(UnknownFormatError):
        return parse_sections(code)[0].has_token(FormatTokenKind.DATE, FormatTokenKind.TIME)
    return False


def parse_displayed_text(displayed: str, code: str) -> str | None:
    """Return the text that the format `code` displays as `displayed`, or None."""
    with suppress(UnreadableCellError):
        literals = _split_text_section(code)
        text = displayed.removeprefix(literals[0]).removesuffix(literals[-1])
        if text.join(literals) == displayed:
            return text
    return None


def parse_displayed_number(displayed: str, code: str, *, from_1904: bool, allow_rounding: bool = False) -> float | None:
    """Return a number that the format `code` displays as `displayed`, or None if no simple candidate matches.

    With `allow_rounding`, `displayed` may have more digits than the format displays.
    """
    for number in _iter_candidate_numbers(displayed, from_1904):
        with suppress(UnreadableCellError):
            if format_cell_number(number, code, from_1904=from_1904) == displayed:
                return number
            if allow_rounding and format_unrounded(number, code, from_1904=from_1904) == displayed:
                return number
    return None


def _iter_candidate_numbers(displayed: str, from_1904: bool) -> Iterator[float]:
    with suppress(ValueError):
        yield dates.parse_serial(displayed, from_1904)
    with suppress(ValueError):
        yield float(displayed)
    with suppress(ValueError):
        magnitude = float(re.sub(r"[^0-9.]", "", displayed).strip(".") + f"e-{2 * displayed.count('%')}")
        yield from (magnitude, -magnitude)


def _make_unknown_format_error(code: str) -> UnreadableCellError:
    return UnreadableCellError(f"what its number format {quote_value(code)} shows is not known")


def _split_text_section(code: str) -> Sequence[str]:
    """Return the literals that the format `code` displays before, between and after the copies of a text."""
    if "@" not in code and code.count(";") < 3:
        return "", ""
    try:
        sections = parse_sections(code)
    except UnknownFormatError:
        raise _make_unknown_format_error(code) from None
    if len(sections) < 4 and not sections[-1].has_token(FormatTokenKind.TEXT):
        return "", ""
    literals = [""]
    for kind, text in sections[-1].tokens:
        if kind in (FormatTokenKind.TEXT, FormatTokenKind.GENERAL):
            literals.append("")
        elif kind in (FormatTokenKind.DIGIT, FormatTokenKind.DATE, FormatTokenKind.TIME):
            raise _make_unknown_format_error(code)
        elif kind not in (FormatTokenKind.PADDING, FormatTokenKind.NUMERALS):
            literals[-1] += text
    return literals


def _select_section(value: float, sections: Sequence[FormatSection]) -> tuple[FormatSection, bool]:
    """Return the section that formats `value`, and whether a negative `value` needs a minus sign."""
    sections = sections[:-1] if len(sections) == 4 or sections[-1].has_token(FormatTokenKind.TEXT) else sections
    if any(section.condition for section in sections):
        return _select_conditional_section(value, sections)
    if value < 0 and len(sections) > 1:
        return sections[1], False
    if value == 0 and len(sections) > 2:
        return sections[2], False
    return sections[0] if sections else _GENERAL, True


def _select_conditional_section(value: float, sections: Sequence[FormatSection]) -> tuple[FormatSection, bool]:
    """Do as `_select_section` does, for `sections` that have explicit conditions."""
    first, second, third = [*sections, _GENERAL, _GENERAL][:3]
    if third.condition:
        raise UnknownFormatError
    if (first.condition or FormatCondition(">", 0)).matches_value(value):
        return first, not (first.condition and first.condition.is_for_negatives)
    if second.condition and second.condition.matches_value(value):
        return second, not second.condition.is_for_negatives
    if second.condition and len(sections) < 3:
        raise UnknownFormatError
    if value < 0 and first.condition:
        # Spreadsheets differ on the sign where only negative numbers, or only those above a negative bound, remain.
        only_negatives = not second.condition and (len(sections) == 3 or first.condition in ((">", 0), (">=", 0)))
        if only_negatives or first.condition.is_for_negatives:
            raise UnknownFormatError
    return third if len(sections) == 3 else second, True
