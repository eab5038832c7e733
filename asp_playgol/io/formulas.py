"""Escapes CSV cells that a spreadsheet would evaluate as formulas."""

import re
from collections.abc import Sequence

# A spreadsheet evaluates a cell that starts with one of = + - @. Signed numbers and phone numbers are harmless.
# In a file without quoting, the cell may start with a literal double quote, which a spreadsheet strips first.
_FORMULA = re.compile(r"\"?\s*(?:=|@|[+-](?![$€£]?[\d\s.,:()/%-]*(?:\d[eE][+-]?\d+)?\Z))")


def has_formula(texts: Sequence[str]) -> bool:
    """Return whether `escape_formula` would change any of `texts`."""
    joined_text = "".join(texts)
    return any(char in joined_text for char in "=@+-") and any(map(_FORMULA.match, texts))


def escape_formula(text: str) -> str:
    """Return `text`, with a leading apostrophe if a spreadsheet would evaluate it."""
    return f"'{text}" if _FORMULA.match(text) else text


def unescape_formula(cell: str) -> str:
    """Return `cell` without the apostrophe that `escape_formula` adds."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell
