"""Tokens of an input: its words, cells and time zones. A token that all labeled inputs share is untested."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any

from asp_playgol.io.tables.fields import FIELD_SEPARATOR
from asp_playgol.primitives.dates import DateMatch, find_dates
from asp_playgol.primitives.dates.names import SHORT_WEEKDAYS, WEEKDAYS
from asp_playgol.primitives.values import WORD_REGEX

type ValueReader = tuple[Callable[[str, str], Sequence[Any]], str, bool]
"""A function that finds the values of a style in a text, that style, and whether the values are dates."""

VALUE_PLACEHOLDER = "\N{OBJECT REPLACEMENT CHARACTER}"
"""Replaces each number, date or duration in a masked input."""
# Prefixes of the tokens for parts of a date. Saved programs store them. Each has a space, so it equals no word.
QUARTER, HALF_DAY, ZONE = "the quarter", "the half day", "the time zone"
_TIME = re.compile(r"[0-9]:[0-9]|T[0-9]|[0-9] ?[ap]m", re.IGNORECASE)


def list_words(text: str) -> list[str]:
    """Return the words of `text`, in lower case."""
    return re.findall(WORD_REGEX, text.lower())


def list_numbered_words(text: str) -> list[str]:
    """Return each run of letters with the digits that follow it, in lower case: `V01C02` gives `v01` and `c02`."""
    return re.findall(r"[^\W\d_]+\d+", text.lower())


def find_shared_words(texts: Iterable[str]) -> set[str]:
    """Return the lower-case words that occur in all `texts`, of which there must be at least one."""
    return set.intersection(*(set(list_words(text)) for text in texts))


def list_indexed_cells(text: str) -> list[str]:
    """Return a token `INDEX:CELL` for each cell of `text`, or none if it has only one cell."""
    cells = text.lower().split(FIELD_SEPARATOR)
    return [f"{index}:{cell.strip()}" for index, cell in enumerate(cells)] if len(cells) > 1 else []


def find_time_zones(text: str) -> dict[str, DateMatch]:
    """Return the token of each time zone in `text`, with the last time in that zone."""
    matches = find_dates(text, "dmy mdy") if _TIME.search(text) else ()
    return {f"{ZONE} {match.zone}": match for match in matches if match.zone}


def list_date_parts(date_styles: Sequence[str], text: str) -> list[str]:
    """Return the tokens for the quarter and the half day of the first date of each of `date_styles` in `text`."""
    tokens = []
    for style in date_styles:
        for match in find_dates(text, style)[:1]:
            timestamp, known_fields = match.value
            if "m" in known_fields:
                tokens.append(f"{QUARTER} {(timestamp.month + 2) // 3}")
            if "t" in known_fields:
                tokens.append(f"{HALF_DAY} {timestamp.hour // 12}")
    return tokens


def mask_values(readers: Sequence[ValueReader], text: str) -> str:
    """Return `text` with `VALUE_PLACEHOLDER` in place of each value that one of `readers` finds."""
    for find_values, style, finds_dates in readers:
        segments, end = [], 0
        for match in find_values(text, style):
            segments += [text[end : match.start], VALUE_PLACEHOLDER]
            end = match.end
        text = "".join([*segments, text[end:]])
        if finds_dates:
            text = _compile_weekday_regex().sub("", text)
    return text.strip(" ") if readers else text


@lru_cache(1)
def _compile_weekday_regex() -> re.Pattern[str]:
    """Return a regex for the name of a weekday directly before a masked date."""
    names = " ".join([*WEEKDAYS.values(), *SHORT_WEEKDAYS.values()]).split()
    return re.compile(rf"\b(?:{'|'.join(names)})\b\W{{0,2}}(?={VALUE_PLACEHOLDER})", re.IGNORECASE)


def is_possible_fragment(constant: str, word: str) -> bool:
    """Return whether `constant` is a substring of `word`. A single character must be its initial."""
    return constant in word if len(constant) > 1 else word.startswith(constant)
