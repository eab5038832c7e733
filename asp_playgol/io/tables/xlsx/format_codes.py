"""The syntax of number formats, such as `#,##0.00;[Red](#,##0.00)` (ECMA-376 part 1, 18.8.30 and 18.8.31)."""

import operator
import re
from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

MAX_CODE_LENGTH = 255
BUILT_IN_FORMATS = {
    0: "General",
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    5: "$#,##0_);($#,##0)",
    6: "$#,##0_);[Red]($#,##0)",
    7: "$#,##0.00_);($#,##0.00)",
    8: "$#,##0.00_);[Red]($#,##0.00)",
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    12: "# ?/?",
    13: "# ??/??",
    18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM",
    37: "#,##0_);(#,##0)",
    38: "#,##0_);[Red](#,##0)",
    39: "#,##0.00_);(#,##0.00)",
    40: "#,##0.00_);[Red](#,##0.00)",
    41: '_(* #,##0_);_(* (#,##0);_(* "-"_);_(@_)',
    42: '_($* #,##0_);_($* (#,##0);_($* "-"_);_(@_)',
    43: '_(* #,##0.00_);_(* (#,##0.00);_(* "-"??_);_(@_)',
    44: '_($* #,##0.00_);_($* (#,##0.00);_($* "-"??_);_(@_)',
    48: "##0.0E+0",
    49: "@",
    **dict.fromkeys([14, 15, 16, 17, 27, 28, 29, 30, 31, 36, 50, 51, 54, 57, 58, 71, 72, 73, 74, 81], "yyyy-mm-dd"),
    # Each of these is a date in one East Asian language, and a time in another.
    **dict.fromkeys([34, 35, 52, 53, 55, 56], "[<1]h:mm:ss;yyyy-mm-dd"),
    **dict.fromkeys([20, 32, 75], "h:mm"),
    **dict.fromkeys([21, 33, 76], "h:mm:ss"),
    **dict.fromkeys([22, 77], "yyyy-mm-dd hh:mm"),
    **dict.fromkeys([45, 78], "mm:ss"),
    **dict.fromkeys([46, 79], "[h]:mm:ss"),
    **dict.fromkeys([47, 80], "mm:ss.0"),
}


class UnreadableCellError(Exception):
    """The text that a spreadsheet displays for a cell cannot be determined."""


class UnknownFormatError(Exception):
    """The format code is malformed, or spreadsheets interpret it differently."""


class FormatTokenKind(Enum):
    """The token types of a format code. Their names are also the group names in `_TOKEN`."""

    LITERAL = auto()
    PADDING = auto()
    GENERAL = auto()
    HALF_DAY = auto()
    EXPONENT = auto()
    DATE = auto()
    TIME = auto()
    DIGIT = auto()
    POINT = auto()
    COMMA = auto()
    PERCENT = auto()
    SLASH = auto()
    TEXT = auto()
    NUMERALS = auto()
    """Selects the digits of another script."""


class FormatToken(NamedTuple):
    kind: FormatTokenKind
    text: str


_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}


class FormatCondition(NamedTuple):
    """A condition that selects a section, such as `[>100]`."""

    comparison: str
    bound: float

    def matches_value(self, value: float) -> bool:
        return bool(_COMPARISONS[self.comparison](value, self.bound))

    @property
    def is_for_negatives(self) -> bool:
        return self == ("<", 0) or (self.comparison in ("<", "<=", "=") and self.bound < 0)


class FormatSection(NamedTuple):
    """One of the up to four parts of a format code, which are separated by semicolons."""

    tokens: Sequence[FormatToken]
    condition: FormatCondition | None = None

    def has_token(self, *kinds: FormatTokenKind) -> bool:
        return any(token.kind in kinds for token in self.tokens)


_TOKEN = re.compile(
    r"""(?P<end>;|\Z) | "(?P<quoted>[^"]*)" | \\(?P<escaped>.) | (?P<PADDING>[_*].)
    | (?P<TIME>\[(?:h+|m+|s+)\]|h+|m+|s+) | (?P<NUMERALS>\[(?:dbnum|natnum)[^\]]*\]|\At(?=[0#]))
    | \[(?P<comparison><[=>]?|>=?|=)\s*(?P<bound>[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*\]
    | \[\$(?P<currency>[^\]-]*)(?:-(?P<locale>[^\]]*))?\]
    | (?P<colour>\[(?:black|blue|cyan|green|magenta|red|white|yellow|color\s*\d+)\])
    | (?P<GENERAL>general) | (?P<HALF_DAY>am/pm|a/p|上午/下午) | (?P<EXPONENT>e[-+])
    | (?P<DATE>y+|d+|e+|g+|b[12]|b+|a{3,}) | (?P<DIGIT>[0#?]) | (?P<POINT>\.) | (?P<COMMA>,) | (?P<PERCENT>%)
    | (?P<SLASH>/) | (?P<TEXT>@) | (?P<unknown>["\\_*\[\]]) | (?P<LITERAL>.)""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL | re.ASCII,
)
# Of the four bytes of a locale code, the first names the digits, where 0 and 1 are the Western ones.
_OTHER_NUMERALS = re.compile(r"(?!0?[01][0-9a-f]{6}\Z)[0-9a-f]{7,8}|.*,(?!0?[01]..\Z)[0-9a-f]{3,4}", re.IGNORECASE)


@lru_cache(maxsize=1024)
def parse_sections(code: str) -> Sequence[FormatSection]:
    """Return the sections of the format `code`. Raise UnknownFormatError if it is malformed."""
    if len(code) > MAX_CODE_LENGTH:
        raise UnknownFormatError
    sections: list[FormatSection] = []
    tokens: list[FormatToken] = []
    condition = None
    for match in _TOKEN.finditer(code or "General"):
        group = match.lastgroup or ""
        if group == "unknown" or (match["comparison"] and condition):
            raise UnknownFormatError
        if group == "end":
            sections.append(FormatSection(tuple(tokens), condition))
            tokens, condition = [], None
        elif match["comparison"]:
            condition = FormatCondition(match["comparison"], float(match["bound"]))
        elif group in ("currency", "locale"):
            if match["currency"]:
                tokens.append(FormatToken(FormatTokenKind.LITERAL, match["currency"]))
            if _OTHER_NUMERALS.fullmatch(match["locale"] or ""):
                tokens.append(FormatToken(FormatTokenKind.NUMERALS, ""))
        elif group in ("quoted", "escaped"):
            tokens.append(FormatToken(FormatTokenKind.LITERAL, match[group]))
        elif group == "PADDING":
            tokens.append(FormatToken(FormatTokenKind.PADDING, " " if match[0].startswith("_") else ""))
        elif group != "colour":
            tokens.append(FormatToken(FormatTokenKind[group], match[0]))
    if len(sections) > 4:
        raise UnknownFormatError
    return sections
