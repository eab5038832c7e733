"""The parsing of durations in text, such as `1:30` or `3h 24m`."""

import re
from fractions import Fraction
from functools import lru_cache

from asp_playgol.primitives.numbers import NumberMatch
from asp_playgol.primitives.numbers.signs import LENIENT_PREFIX

SECONDS_PER_UNIT = {"second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 604800}
_AMOUNT = r"[0-9]{1,20}(?:\.[0-9]{1,20})?"
_UNIT_NAMES = {
    "day": "d(?:ays?)?T?",
    "hour": "h(?:ours?|rs?)?",
    "minute": "m(?:inutes?|ins?)?",
    "second": "s(?:econds?|ecs?)?",
}
_WITH_UNIT_NAMES = "".join(
    rf"(?:(?:,? (?:and )?)?(?P<{unit}>{_AMOUNT}) ?{names}(?![a-z]))?" for unit, names in _UNIT_NAMES.items()
)
DURATION_STYLES = {
    "h:m": [
        rf"(?P<hour>[0-9]{{1,9}})[:h](?P<minute>[0-5][0-9])(?::(?P<second>{_AMOUNT}))?(?![0-9m]| ?[ap]\.?m)",
        _WITH_UNIT_NAMES,
    ],
    "m:s": [
        rf"(?:(?P<hour>[0-9]{{1,9}}):)?(?P<minute>[0-9]{{1,9}}):(?P<second>{_AMOUNT})(?![0-9]| ?[ap]\.?m)",
        _WITH_UNIT_NAMES,
    ],
}
"""The regular expressions of each style. The styles differ in what `1:30` means."""


@lru_cache(4096)
def find_durations(text: str, style: str) -> tuple[NumberMatch, ...]:
    """Return the durations in `text` from left to right, in seconds. An unknown `style` matches none."""
    durations: list[NumberMatch] = []
    regexes = DURATION_STYLES.get(style.removeprefix(LENIENT_PREFIX), ())
    for digits in re.finditer("[0-9]+", text):
        if durations and digits.start() < durations[-1].end:
            continue
        for regex in regexes:
            match = re.compile(regex, re.IGNORECASE).match(text, digits.start())
            if match and match[0]:
                terms = (Fraction(count) * SECONDS_PER_UNIT[unit] for unit, count in match.groupdict().items() if count)
                durations.append(NumberMatch(*match.span(), sum(terms, Fraction())))
                break
    return tuple(durations)
