"""Detecting an answer that drops a sign or qualifier which no labeled input has."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence

from asp_playgol.fill.features.tokens import VALUE_PLACEHOLDER, ValueReader, mask_values
from asp_playgol.primitives.numbers import DEFAULT_NUMBER_STYLE, find_numbers
from asp_playgol.primitives.numbers.signs import CURRENCY_REGEX, DASHES, SPACE_REGEX, is_qualified
from asp_playgol.primitives.text import get_coarse_pattern

_CURRENCY = rf"(?:{CURRENCY_REGEX}{SPACE_REGEX}*)?"
_NUMBER = rf"(?:{VALUE_PLACEHOLDER}|[0-9]+(?:[.,][0-9]+)*)"
_AMOUNT = rf"(?:{_CURRENCY}(?:{VALUE_PLACEHOLDER}|[0-9][0-9,]*[.,][0-9])|{CURRENCY_REGEX}{SPACE_REGEX}*[0-9])"
"""A value that the program reads, or a number with decimals or a currency."""
_SIGN_PATTERNS = (
    re.compile(rf"(?<![\w)%{VALUE_PLACEHOLDER}])([{DASHES}]){_CURRENCY}[0-9]"),
    re.compile(rf"(?<![0-9{VALUE_PLACEHOLDER}])([{DASHES}]){SPACE_REGEX}*{_AMOUNT}"),
    re.compile(rf"(\(){SPACE_REGEX}*{_AMOUNT}[0-9.,% ]*{_CURRENCY}\)"),
    re.compile(rf"([<>≤≥~≈±])=?{SPACE_REGEX}*{_CURRENCY}{_NUMBER}"),
    re.compile(rf"{_NUMBER}([+{DASHES}])(?![\w{VALUE_PLACEHOLDER}])"),
)
"""One regex for each position of a sign. Group 1 is the sign."""
_NEXT_DIGIT = str.maketrans("0123456789", "1234567891")


def is_sign_dropped(
    run: Callable[[str], str | None],
    readers: Sequence[ValueReader],
    labeled_patterns: Collection[str],
    labeled_signs: Collection[tuple[int, str]],
    text: str,
    answer: str,
) -> bool:
    """Return whether `answer`, from the program `run`, depends on a number of `text` and ignores a new sign beside it.

    The value primitives fail on a qualified number, but a program may copy digits, or read after a word and a hyphen.
    `labeled_patterns` are the coarse patterns of the labeled inputs, and `labeled_signs` their `iter_signs`.
    """
    masked_text = mask_values(readers, text)
    if get_coarse_pattern(masked_text) in labeled_patterns:
        return False
    new_signs = set(iter_signs(masked_text)).difference(labeled_signs)
    dropped_signs = {sign for _, sign in new_signs if sign not in answer}
    # Token patterns omit words, so a qualifier such as CR counts as new in any row with a new pattern.
    may_drop_qualifier = not (new_signs or labeled_signs or any(map(str.isalpha, answer)))
    for number in find_numbers(text, DEFAULT_NUMBER_STYLE):
        start, end = number.start, number.end
        context = text[max(start - 6, 0) : end + 1]
        has_dropped_sign = any(sign in context for sign in dropped_signs)
        if has_dropped_sign and not any(map(str.isdecimal, answer)) and readers:
            return True  # a class rarely changes with the digits
        has_qualifier = may_drop_qualifier and is_qualified(text, start, end)
        if (has_dropped_sign or has_qualifier) and run(increment_digits(text, start, end)) != answer:
            return True
    return False


def increment_digits(text: str, start: int, end: int) -> str:
    """Return `text` with another digit in place of each in `text[start:end]`."""
    return text[:start] + text[start:end].translate(_NEXT_DIGIT) + text[end:]


def iter_signs(masked_text: str) -> Iterator[tuple[int, str]]:
    """Yield the index in `_SIGN_PATTERNS` and the character of each possible sign."""
    for index, pattern in enumerate(_SIGN_PATTERNS):
        yield from ((index, match[1]) for match in pattern.finditer(masked_text))
