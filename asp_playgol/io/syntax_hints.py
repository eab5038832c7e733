"""Hints for common syntax errors that the YAML and JSON parsers' own messages do not explain."""

import re
from collections.abc import Mapping

_COMMON_HINTS = {
    r"(?m)^\s*```": "Remove the ``` lines of Markdown.",
    r"(?m)(^ *|[:,-])\xa0": "There is a no-break space here or just above: type a plain one.",
}
_YAML_HINTS = {**_COMMON_HINTS, r"(?m)^ *\t": "Indent with spaces, not tabs."}
_JSON_HINTS = {
    **_COMMON_HINTS,
    r"^,?\s*(#|//|/\*)": "JSON has no comments.",
    r"^,\s*([]}]|$)": "JSON allows no comma after the last item.",
}


def find_yaml_hint(text: str, line_index: int) -> str:
    """Return a hint, with a leading space, or "" for an error at `line_index`. The cause may be a line earlier."""
    return _find_hint(_YAML_HINTS, "\n".join(text.splitlines()[max(0, line_index - 1) : line_index + 1]))


def find_json_hint(text: str, position: int) -> str:
    """Return a hint, with a leading space, or "" for an error at the character index `position`."""
    prefix = "," if text[:position].rstrip().endswith(",") else ""
    return _find_hint(_JSON_HINTS, prefix + text[position : position + 80])


def _find_hint(hints: Mapping[str, str], text: str) -> str:
    return next((f" {hint}" for pattern, hint in hints.items() if re.search(pattern, text)), "")
