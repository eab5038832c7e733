"""Formats a non-negative number by filling the digit placeholders (`0`, `#`, `?`) of a format section."""

import re
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Context, Decimal, InvalidOperation
from fractions import Fraction

from asp_playgol.io.tables.xlsx.format_codes import FormatSection, FormatToken, FormatTokenKind, UnknownFormatError

EXACT_CONTEXT = Context(
    prec=1500, rounding=ROUND_HALF_UP, Emin=-999_999, Emax=999_999, capitals=1, clamp=0, traps=[InvalidOperation]
)
"""Precise enough for the largest number in the longest format. Decimal arithmetic here must run in it."""
SIGNIFICANT_CONTEXT = EXACT_CONTEXT.copy()
"""A spreadsheet rounds a number's 15 significant decimal digits, not its binary value."""
SIGNIFICANT_CONTEXT.prec = 15
_MAX_GENERAL_LENGTH = 21
_MAX_DECIMAL_COUNT = 30
_PLACEHOLDER_PADDING = {"0": "0", "?": " ", "#": ""}
_FRACTION = re.compile(
    r"(?P<integer>(?:.*d)?)(?P<gap>[^d]*?)(?<!d)(?P<numerator>d+) */ *(?P<denominator>d+|n[nd]*)[^d]*"
)


def format_magnitude(value: float, section: FormatSection) -> tuple[str, bool]:
    """Return the text of the non-negative `value` in `section`, and whether it was rounded to zero."""
    if section.has_token(FormatTokenKind.NUMERALS, FormatTokenKind.TEXT):
        raise UnknownFormatError
    tokens = section.tokens
    magnitude = SIGNIFICANT_CONTEXT.create_decimal(value).scaleb(
        2 * sum(token.kind is FormatTokenKind.PERCENT for token in tokens)
    )
    if section.has_token(FormatTokenKind.GENERAL):
        if section.has_token(FormatTokenKind.DIGIT, FormatTokenKind.EXPONENT):
            raise UnknownFormatError
        return "".join(
            _format_general(magnitude) if kind is FormatTokenKind.GENERAL else text for kind, text in tokens
        ), not magnitude
    if section.has_token(FormatTokenKind.EXPONENT):
        return _format_scientific(magnitude, tokens), not magnitude
    if not section.has_token(FormatTokenKind.DIGIT):
        return _join_tokens(tokens), not _join_tokens(tokens)
    if section.has_token(FormatTokenKind.SLASH):
        return _format_fraction(magnitude, tokens)
    return _format_decimal(magnitude, tokens)


def widen_section(section: FormatSection) -> FormatSection:
    """Return `section` with enough optional decimal places for all stored digits. A fraction becomes a decimal."""
    if section.has_token(FormatTokenKind.SLASH):
        return FormatSection([FormatToken(FormatTokenKind.GENERAL, "General")])
    mantissa, _, _ = _partition_tokens(section.tokens, FormatTokenKind.EXPONENT)
    digit_indexes = [
        index for index, token in enumerate(mantissa) if token.kind in (FormatTokenKind.DIGIT, FormatTokenKind.POINT)
    ]
    if not digit_indexes:
        return section
    end = digit_indexes[-1] + 1
    point = [] if section.has_token(FormatTokenKind.POINT) else [FormatToken(FormatTokenKind.POINT, ".")]
    placeholders = [FormatToken(FormatTokenKind.DIGIT, "#")] * _MAX_DECIMAL_COUNT
    return section._replace(tokens=[*section.tokens[:end], *point, *placeholders, *section.tokens[end:]])


def is_rounded(value: float, section: FormatSection) -> bool:
    """Return whether `section` displays fewer digits of `value`, which is not negative, than are stored."""
    if not section.has_token(FormatTokenKind.DIGIT):
        return False
    magnitude = SIGNIFICANT_CONTEXT.create_decimal(value).scaleb(
        2 * sum(token.kind is FormatTokenKind.PERCENT for token in section.tokens)
    )
    if section.has_token(FormatTokenKind.SLASH):
        return magnitude != round_half_up(magnitude)
    mantissa, exponent_mark, _ = _partition_tokens(section.tokens, FormatTokenKind.EXPONENT)
    tokens, _, scaling_count = _remove_commas(mantissa)
    before, _, after = _partition_tokens(tokens, FormatTokenKind.POINT)
    exponent = magnitude.adjusted() // _count_placeholders(before) * _count_placeholders(before) if exponent_mark else 0
    magnitude = magnitude.scaleb(-exponent - 3 * scaling_count)
    return magnitude != round_half_up(magnitude, _count_placeholders(after))


def round_half_up(number: Decimal, decimal_count: int = 0) -> Decimal:
    """Return `number` rounded to `decimal_count` decimals, with ties away from zero."""
    return number.quantize(Decimal(1).scaleb(-decimal_count), context=EXACT_CONTEXT)


def _format_general(magnitude: Decimal) -> str:
    """Return all significant digits, since the number that General displays depends on the column width."""
    fixed_point = f"{magnitude.normalize():f}"
    return fixed_point if len(fixed_point) <= _MAX_GENERAL_LENGTH else f"{magnitude.normalize():E}"


def _join_tokens(tokens: Sequence[FormatToken]) -> str:
    return "".join(token.text for token in tokens)


def _count_placeholders(tokens: Sequence[FormatToken]) -> int:
    return sum(token.kind is FormatTokenKind.DIGIT for token in tokens)


def _partition_tokens(
    tokens: Sequence[FormatToken], kind: FormatTokenKind
) -> tuple[Sequence[FormatToken], str, Sequence[FormatToken]]:
    """Return the tokens before the first of this `kind`, its text, and the tokens after it."""
    for index, token in enumerate(tokens):
        if token.kind is kind:
            return tokens[:index], token.text, tokens[index + 1 :]
    return tokens, "", []


def _remove_commas(tokens: Sequence[FormatToken]) -> tuple[list[FormatToken], bool, int]:
    """Return `tokens` without numeric commas, whether thousands are grouped, and the number of scaling commas.

    A comma between digits groups thousands. Each comma after the digits divides by 1,000.
    """
    result: list[FormatToken] = []
    is_grouped, scaling_count = False, 0
    for index, token in enumerate(tokens):
        follows_digits = bool(result) and result[-1].kind in (FormatTokenKind.DIGIT, FormatTokenKind.POINT)
        if token.kind is not FormatTokenKind.COMMA or not follows_digits:
            result.append(token)
            continue
        next_kind = next((other.kind for other in tokens[index:] if other.kind is not FormatTokenKind.COMMA), None)
        if next_kind is not FormatTokenKind.DIGIT:
            scaling_count += 1
        elif all(other.kind is not FormatTokenKind.POINT for other in result):
            is_grouped = True
    return result, is_grouped, scaling_count


def _format_decimal(magnitude: Decimal, tokens: Sequence[FormatToken]) -> tuple[str, bool]:
    tokens, is_grouped, scaling_count = _remove_commas(tokens)
    before, point, after = _partition_tokens(tokens, FormatTokenKind.POINT)
    magnitude = round_half_up(magnitude.scaleb(-3 * scaling_count), _count_placeholders(after))
    integer_part, _, decimals = f"{magnitude:f}".partition(".")
    return _fill_from_right(integer_part.lstrip("0"), before, is_grouped) + point + _fill_from_left(
        decimals.rstrip("0"), after
    ), not magnitude


def _fill_from_right(digits: str, tokens: Sequence[FormatToken], is_grouped: bool = False) -> str:
    """Fill the placeholders of `tokens` with `digits` from the right. The leftmost takes all remaining digits."""
    placeholder_count, filled_count, pieces = _count_placeholders(tokens), 0, []
    if not placeholder_count:
        return _join_tokens(tokens) + digits
    for kind, text in reversed(tokens):
        if kind is not FormatTokenKind.DIGIT:
            pieces.append(text)
            continue
        placeholder_count -= 1
        for index in range(filled_count, filled_count + 1 if placeholder_count else max(filled_count + 1, len(digits))):
            digit = digits[-1 - index] if index < len(digits) else _PLACEHOLDER_PADDING[text]
            if is_grouped and digit and index and index % 3 == 0:
                pieces.append(" " if digit == " " else ",")
            pieces.append(digit)
        filled_count += 1
    return "".join(reversed(pieces))


def _fill_from_left(digits: str, tokens: Sequence[FormatToken]) -> str:
    remaining_digits = iter(digits)
    return "".join(
        next(remaining_digits, _PLACEHOLDER_PADDING[text]) if kind is FormatTokenKind.DIGIT else text
        for kind, text in tokens
    )


def _format_scientific(magnitude: Decimal, tokens: Sequence[FormatToken]) -> str:
    """Return scientific notation, whose exponent is a multiple of the number of placeholders before the point."""
    mantissa, exponent_mark, exponent_tokens = _partition_tokens(tokens, FormatTokenKind.EXPONENT)
    before, _, after = _partition_tokens(mantissa, FormatTokenKind.POINT)
    step = _count_placeholders(before)
    if not step or not _count_placeholders(exponent_tokens):
        raise UnknownFormatError
    exponent = magnitude.adjusted() // step * step if magnitude else 0
    if round_half_up(magnitude.scaleb(-exponent), _count_placeholders(after)) >= 10**step:
        exponent += step
    sign = "-" if exponent < 0 else exponent_mark[1].strip("-")
    return (
        _format_decimal(magnitude.scaleb(-exponent), mantissa)[0]
        + exponent_mark[0]
        + sign
        + _fill_from_right(str(abs(exponent)), exponent_tokens)
    )


def _format_fraction(magnitude: Decimal, tokens: Sequence[FormatToken]) -> tuple[str, bool]:
    """Return `magnitude` as a simple or mixed fraction, and whether it was rounded to zero."""
    tokens, is_grouped, scaling_count = _remove_commas(tokens)
    layout = _FRACTION.fullmatch("".join(map(_to_symbol, tokens)))
    if not layout or scaling_count or any(token.kind is FormatTokenKind.POINT for token in tokens):
        raise UnknownFormatError
    integer_tokens, gap_tokens, numerator_tokens, denominator_tokens = (
        tokens[slice(*layout.span(name))] for name in ("integer", "gap", "numerator", "denominator")
    )
    if layout["denominator"].startswith("n"):
        if not _join_tokens(denominator_tokens).isdecimal():
            raise UnknownFormatError
        denominator = int(_join_tokens(denominator_tokens))
        numerator = int(round_half_up(EXACT_CONTEXT.multiply(magnitude, denominator)))
    else:
        numerator, denominator = _find_nearest_fraction(magnitude, 10 ** len(denominator_tokens) - 1)
    integer_part, remainder = divmod(numerator, denominator) if integer_tokens else (0, numerator)
    prefix = _fill_from_right(
        str(integer_part) if integer_part or (integer_tokens and not remainder) else "", integer_tokens, is_grouped
    )
    suffix = _join_tokens(tokens[layout.end("denominator") :])
    slash = _join_tokens(tokens[layout.end("numerator") : layout.start("denominator")])
    denominator_text = (
        str(denominator)
        .zfill(_join_tokens(denominator_tokens).count("0"))
        .ljust(_join_tokens(denominator_tokens).count("?"))
    )
    fraction = _join_tokens(gap_tokens) + _fill_from_right(str(remainder), numerator_tokens) + slash + denominator_text
    if integer_tokens and not remainder and all(token.text != "0" for token in numerator_tokens):
        fraction = " " * len(fraction) if any(token.text == "?" for token in numerator_tokens) else ""
    return prefix + fraction + suffix, not numerator


def _find_nearest_fraction(magnitude: Decimal, max_denominator: int) -> tuple[int, int]:
    """Return the numerator and denominator of the nearest fraction.

    Raise UnknownFormatError unless it is a convergent of the continued fraction: some spreadsheets try only those.
    """
    nearest = Fraction(magnitude).limit_denominator(max_denominator)
    remainder, previous_denominator, denominator = Fraction(float(magnitude)) % 1, 0, 1
    while remainder and denominator < nearest.denominator:
        term, remainder = divmod(1 / remainder, 1)
        previous_denominator, denominator = denominator, term * denominator + previous_denominator
    if denominator != nearest.denominator:
        raise UnknownFormatError
    return nearest.as_integer_ratio()


def _to_symbol(token: FormatToken) -> str:
    """Return one character for `token`, so that `_FRACTION` can match the parts of a fraction."""
    if token.kind is FormatTokenKind.LITERAL and re.fullmatch("[1-9]", token.text):
        return "n"
    return {FormatTokenKind.DIGIT: "d", FormatTokenKind.SLASH: "/"}.get(token.kind, " " if token.text == " " else "x")
