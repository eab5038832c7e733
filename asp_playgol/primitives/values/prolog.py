"""The Prolog helpers of the value primitives: rules from `.pl` files, and facts generated from the Python tables."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from asp_playgol.primitives.dates import notations
from asp_playgol.primitives.dates.durations import DURATION_STYLES
from asp_playgol.primitives.dates.intervals import INTERVAL_REGEX
from asp_playgol.primitives.dates.names import MONTH_NUMBERS, NAMES_BY_FIELD
from asp_playgol.primitives.dates.zones import ZONE_OFFSETS, ZONE_REGEX
from asp_playgol.primitives.numbers.arithmetic import NUMBER_CONSTANT_REGEX
from asp_playgol.primitives.numbers.formatting import NUMBER_FORMAT_REGEX
from asp_playgol.primitives.numbers.parsing import ACCOUNTING_NEGATIVE_REGEX, NUMBER_STYLES
from asp_playgol.primitives.numbers.signs import QUALIFIED_REGEX
from asp_playgol.primitives.text.accents import BASE_LETTERS, TRANSLITERATIONS
from asp_playgol.primitives.values.tokens import COUNTABLE_REGEXES, WORD_REGEX

_RULE_FILES = ("values/helpers.pl", "numbers/helpers.pl", "dates/helpers.pl")
_NAMED_REGEXES = {
    "accounting_negative": ACCOUNTING_NEGATIVE_REGEX,
    "format": NUMBER_FORMAT_REGEX + "$",
    "constant": NUMBER_CONSTANT_REGEX + "$",
    "interval": INTERVAL_REGEX + "$",
    "date_time_separator": notations.DATE_TIME_SEPARATOR_REGEX,
    "trailing_year": notations.TRAILING_YEAR_REGEX,
    "token": notations.TOKEN_REGEX,
    "chunk": notations.CHUNK_REGEX,
    "word": WORD_REGEX,
    "qualified": QUALIFIED_REGEX,
    "zone": ZONE_REGEX,
}


def build_prolog_helpers() -> str:
    """Return the source of all the predicates that the clauses of the value primitives call."""
    rules = ((Path(__file__).parent.parent / name).read_text("utf-8") for name in _RULE_FILES)
    return "\n".join([*rules, *_generate_facts(), ""])


def _generate_facts() -> Iterator[str]:
    """Yield a fact `predicate('key',"text").` for each entry of the tables that Python and Prolog share."""
    tables: dict[str, Mapping[str, str | Sequence[str]]] = {
        "value_pattern": _NAMED_REGEXES,
        "value_number_style": NUMBER_STYLES,
        "value_date_family": notations.DATE_FAMILIES,
        "value_time_family": notations.TIME_FAMILIES,
        "value_duration_style": DURATION_STYLES,
        "value_zone": {name: str(minutes) for name, minutes in ZONE_OFFSETS.items()},
        "value_countable": COUNTABLE_REGEXES,
        "value_names": {
            f"{field}:{language}": names
            for field, names_by_language in NAMES_BY_FIELD.items()
            for language, names in names_by_language.items()
        },
        "value_month": {
            str(month): " ".join(name for name, number in MONTH_NUMBERS.items() if number == month)
            for month in range(1, 13)
        },
        "value_accents": {name: _format_transliteration(letters) for name, letters in TRANSLITERATIONS.items()},
    }
    for predicate, table in tables.items():
        for key, value in table.items():
            for text in [value] if isinstance(value, str) else value:
                pcre_text = re.sub(r"\\u(\w{4})", r"\\x{\1}", text)
                yield f"{predicate}('{key}',{json.dumps(pcre_text)})."


def _format_transliteration(letters: Mapping[str, str]) -> str:
    """Return each letter followed by its replacement. Tables other than `BASE_LETTERS` list only their differences."""
    return " ".join(
        char + replacement
        for char, replacement in letters.items()
        if letters is BASE_LETTERS or replacement != BASE_LETTERS[char]
    )
