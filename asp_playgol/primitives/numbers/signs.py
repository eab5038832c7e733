"""The signs and qualifiers adjacent to a number. The Prolog export uses the same regular expressions."""

import re
from functools import lru_cache

CURRENCY_SYMBOLS = "$€£¥₹"
DASHES = r"\-\u02d7\u2010-\u2015\u207b\u208b\u2212\u2796\ufe58\ufe63\uff0d"
"""Hyphens, dashes and minus signs, for use in a character class."""
_CURRENCY_SIGN = r"[$\xa2-\xa5\u0e3f\u20a0-\u20c0]"
_CURRENCY_CODE = (
    "(?:USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|CNY|HKD|SGD|INR|KRW|SEK|NOK|DKK|PLN|CZK|HUF|RON|TRY|RUB|UAH|ILS|AED|SAR|ZAR"
    "|BRL|MXN|ARS|CLP|THB|IDR|MYR|TWD|RMB)"
)
CURRENCY_REGEX = rf"(?:[A-Z]{{0,2}}{_CURRENCY_SIGN}|{_CURRENCY_CODE}|Rs\.?|kr\.?|Fr\.|zł)"
SPACE_REGEX = r"[ \xa0\u2009\u202f]"
_CENTS = r"[0-9][0-9,.]{0,20}[.,][0-9]{2}(?![.,]?[0-9])"
SIGN_REGEX = (
    rf"(?:(?:(?<![\w)%])|(?<=\b{_CURRENCY_CODE})|(?<=\b(?:Rs|kr))|(?<=\b[A-Z]{{3}})(?=.{_CENTS}))"
    rf"(?P<sign>[+{DASHES}])(?:{CURRENCY_REGEX}{SPACE_REGEX}?)?)?"
)
"""A dash after a word is a hyphen, as in `A-12`, unless the word is a currency, as in `USD-5.00`."""

_PLACEHOLDER = "\ufffc"
_GAP = rf"{SPACE_REGEX}*(?:{CURRENCY_REGEX}{SPACE_REGEX}*)?"
_CELL_START, _CELL_END = r"(?:^|\x1f)", r"(?:$|\x1f)"
_LEADING_QUALIFIERS = (
    r"[<\u2264\u2265\u2266\u2267\u2272\u2273\uff1c\uff1e~\u223c\u2248\uff5e\xb1\u2213]=?",
    r"""(?<![\w"'/=-])>=?""",  # not the end of a tag or an arrow
    rf"(?:{_CELL_START}|{CURRENCY_REGEX}){SPACE_REGEX}*[{DASHES}]+",
    r"\b(?i:approx\.?|approximately|about|circa|ca\.|(?:less|more) than|up to|at (?:least|most)|minus|negative)",
    rf"{_CELL_START}{SPACE_REGEX}*(?i:over|under|above|below|cr|dr)",
)
_TRAILING_QUALIFIERS = (
    rf"{_GAP}(?i:cr|dr|db|credit|debit)\.?{_GAP}(?:{_CELL_END}|[,;)])",
    rf"{_GAP}%?[+{DASHES}]{_GAP}{_CELL_END}",
    rf"[+{DASHES}](?:{SPACE_REGEX}(?![0-9])|[,;)])",
    rf"[eE][{DASHES}][0-9]",
    rf"{_GAP}or (?:more|less)\b",
)
QUALIFIED_REGEX = "|".join(
    [
        rf"(?:{'|'.join(_LEADING_QUALIFIERS)}){_GAP}{_PLACEHOLDER}",
        rf"(?<![\w)%])[+{DASHES}]{CURRENCY_REGEX}?{_PLACEHOLDER}",
        rf"{_PLACEHOLDER}(?:{'|'.join(_TRAILING_QUALIFIERS)})",
        rf"{_CELL_START}{_GAP}\({_GAP}{_PLACEHOLDER}[%kKMB]?{_GAP}\)%?{_GAP}{_CELL_END}",
    ]
)
"""A qualifier of the number at `_PLACEHOLDER`, which its value omits: `<5`, `--$9`, `5.00 CR`, `(5%)`."""
_QUALIFIER_SYMBOL = re.compile(r"[-+(<>~\xb1\u0130\u0131\u02d7-\ufffb]")
_QUALIFIER_WORD = re.compile(
    r"approx|about|circa|ca\.|more|less|up to|least|most|minus|negative|over|under|above|below|cr|d[rb]|debit"
)
"""One of these two matches any text that `QUALIFIED_REGEX` does, in a fraction of its time."""
LENIENT_PREFIX = "~"
"""A style with this prefix also reads a qualified number. It is proposed only if a labeled row has one."""


def is_qualified(text: str, start: int, end: int) -> bool:
    """Return whether a sign or qualifier is adjacent to the number at `text[start:end]`."""
    if start == 0 and end == len(text):
        return False
    return _has_qualifier(text[:start] + _PLACEHOLDER + text[end:])


@lru_cache(4096)
def _has_qualifier(masked_text: str) -> bool:
    may_have_qualifier = _QUALIFIER_SYMBOL.search(masked_text) or _QUALIFIER_WORD.search(masked_text.casefold())
    return bool(may_have_qualifier and re.search(QUALIFIED_REGEX, masked_text))
