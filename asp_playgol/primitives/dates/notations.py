"""The regular expressions for dates and times. The Prolog export uses the same ones."""

_DAY = r"(?P<day>[0-9]{1,2})"
_MONTH = r"(?P<month>[0-9]{1,2})"
_DD = r"(?P<day>[0-9]{2})"
_MM = r"(?P<month>[0-9]{2})"
_YY = r"(?P<year>[0-9]{2})"
_YYYY = r"(?P<year>[12][0-9]{3})"
_YEAR = r"['\u2019]?(?P<year>[12][0-9]{3}|[0-9]{2}(?![.:][0-9]| ?[ap]m))"
_ORDINAL_DAY = _DAY + r"(?:st|nd|rd|th|er|º)?"
_MONTH_NAME = r"(?P<name>[^\W0-9_]{3,12})(?![^\W0-9_])"
_SEPARATOR = r"(?:[-./_\x1f年月] ?| )"
_NAME_SEPARATOR = r"(?: of | de | del |[-./_\x1f, ]{0,3})"
_QUARTER = r"Q(?P<quarter>[1-4])"
_PAIR_SEPARATOR = r"[-./\x1f]"
_NO_FURTHER_FIELD = r"(?![-./:][0-9])"
_MINUTE = r"(?P<minute>[0-5][0-9])"
_SECOND = r"(?P<second>[0-5][0-9])"
_COMPACT_TIME = rf"(?:[-_T ]?(?P<hour>[0-9]{{2}}){_MINUTE}{_SECOND}?)?"
_DAY_PERIOD = r"(?: ?(?P<half>[ap])(?:\.m\.?|m)|(?P<letter>[ap]))(?![^\W0-9_])"
_OPTIONAL_SECONDS = rf"(?::{_SECOND}(?:[.,](?P<fraction>[0-9]{{1,9}}))?)?"

DATE_FAMILIES = {
    "any": [
        _YYYY + _SEPARATOR + _MONTH + _SEPARATOR + _DAY + "日?",
        _ORDINAL_DAY + _NAME_SEPARATOR + _MONTH_NAME + _NAME_SEPARATOR + _YEAR,
        _MONTH_NAME + _NAME_SEPARATOR + _ORDINAL_DAY + r"[-./_\x1f, ]{1,3}" + _YEAR,
        _YYYY + _NAME_SEPARATOR + _MONTH_NAME + _NAME_SEPARATOR + _ORDINAL_DAY,
        _MONTH_NAME + _NAME_SEPARATOR + _YYYY,
        _MONTH_NAME + r" ?['\u2019]" + _YY,
        _YYYY + _NAME_SEPARATOR + _MONTH_NAME,
        _ORDINAL_DAY + _NAME_SEPARATOR + _MONTH_NAME,
        _MONTH_NAME + _NAME_SEPARATOR + _ORDINAL_DAY + r"(?!:[0-9])",
        _YYYY + _PAIR_SEPARATOR + _MONTH + _NO_FURTHER_FIELD,
        _MONTH + _PAIR_SEPARATOR + _YYYY + _NO_FURTHER_FIELD,
        _QUARTER + r"[-/ ]?" + _YEAR,
        _YYYY + r"[-/ ]?" + _QUARTER,
        r"(?=19|20)" + _YYYY + _MM + _DD + _COMPACT_TIME,
    ],
    "dmy": [_DAY + _SEPARATOR + _MONTH + _SEPARATOR + _YEAR],
    "mdy": [_MONTH + _SEPARATOR + _DAY + _SEPARATOR + _YEAR],
    "m/d/y": [_MONTH + "/" + _DAY + "/" + _YEAR],
    "d.m.y": [_DAY + "[-.]" + _MONTH + "[-.]" + _YEAR],
    "d/m/y": [_DAY + "/" + _MONTH + "/" + _YEAR],
    "m.d.y": [_MONTH + "[-.]" + _DAY + "[-.]" + _YEAR],
    "ymd": [
        _YY + _SEPARATOR + _MONTH + _SEPARATOR + _DAY,
        _YY + _NAME_SEPARATOR + _MONTH_NAME + _NAME_SEPARATOR + _DAY,
    ],
    "ydm": [_YYYY + _SEPARATOR + _DAY + _SEPARATOR + _MONTH],
    "ddmmyy": [_DAY + _MM + _YYYY + _COMPACT_TIME, _DD + _MM + _YY],
    "mmddyy": [_MONTH + _DD + _YYYY + _COMPACT_TIME, _MM + _DD + _YY],
    "yymmdd": [_YY + _MM + _DD],
    "dm": [_DAY + _PAIR_SEPARATOR + _MONTH + _NO_FURTHER_FIELD, _DD + _MM],
    "md": [_MONTH + _PAIR_SEPARATOR + _DAY + _NO_FURTHER_FIELD, _MM + _DD],
    "my": [
        _MONTH + _PAIR_SEPARATOR + _YY + _NO_FURTHER_FIELD,
        _MONTH_NAME + _NAME_SEPARATOR + _YY + _NO_FURTHER_FIELD,
        _MM + _YEAR,
        _MONTH + " " + _YYYY,
    ],
    "ym": [_YY + _PAIR_SEPARATOR + _MONTH + _NO_FURTHER_FIELD, _YEAR + _MM, _YYYY + "[ M]" + _MONTH],
    "yd": [
        _YYYY + r"[-.]?(?P<yearday>[0-9]{3})",
        _YYYY + r" (?P<yearday>[0-9]{1,3})",
        r"(?P<yearday>[0-9]{1,3})[-./ ]" + _YYYY,
    ],
    "m": [_MONTH_NAME, _MONTH + _NO_FURTHER_FIELD],
    "y": [_YYYY + _NO_FURTHER_FIELD],
    "unix": [r"(?P<unix>[0-9]{8,10})(?:\.[0-9]+)?", r"(?P<unix>[0-9]{9,10})(?P<fraction>[0-9]{3})"],
    "serial": [r"(?P<serial>[0-9]{5})(?:\.(?P<share>[0-9]{1,20}))?"],
}
"""The notations of each family. A style lists families, and implies `any`. The longest match is used."""
TIME_FAMILIES = {
    "any": [
        rf"(?P<hour>[0-9]{{1,2}})[:h]{_MINUTE}{_OPTIONAL_SECONDS}(?:{_DAY_PERIOD})?",
        rf"(?P<hour>[0-9]{{1,2}})(?:[. ]?{_MINUTE})?\x1f?(?= ?[ap]\.?m){_DAY_PERIOD}",
        rf"(?P<hour>[0-9]{{1,2}})[:\x1f]{_MINUTE}{_OPTIONAL_SECONDS}\x1f{_DAY_PERIOD}",
    ],
    "hm": [rf"(?P<hour>[0-9]{{1,2}})[-. \x1f]?{_MINUTE}(?:[-. \x1f]?{_SECOND})?"],
    "h": [r"(?P<hour>[0-9]{1,2})" + _NO_FURTHER_FIELD],
}
DATE_TIME_SEPARATOR_REGEX = r"(?:T|[-,:_@\x1f ]{1,3}(?:(?:at|on|um|à) )?)(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
TRAILING_YEAR_REGEX = r" (?:[A-Z]{3,4} )?" + _YYYY + "(?![0-9])"
"""A year after the time, as in `Jan 5 10:30:00 UTC 2020`."""
TOKEN_REGEX = r"[0-9]+|[^\W0-9_]+"
CHUNK_REGEX = r"[0-9]+(?:[-./:](?![0-9]{8}|[0-9]{4}-[0-9]{2}-)[0-9]+)*|[^\W0-9_]+"
"""A word, or a run of digits and separators. A date is sought only at the start of one."""
