"""Resolves unquoted scalars, and detects those that YAML may read differently from what the author meant."""

import math
import re
from typing import Any
lazy from decimal import Decimal

from asp_playgol.errors import quote_value

_INTEGER = re.compile(r"[-+]?[0-9]{1,4000}")  # int() refuses more than 4,300 digits
_DECIMAL = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_CANONICAL_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.(0|[0-9]*[1-9]))?([eE][-+][0-9]{1,3})?")
_PROLOG_OR_ASP_INTEGER = re.compile(r"-?(0x[0-9a-fA-F]+|0o[0-7]+|0b[01]+|[1-9][0-9]{0,2}(_[0-9]{3})+)")
"""Text in a task file, but a number in Prolog or ASP."""


class UnquotedScalar(str):
    """A scalar that is a string, a number or a boolean, depending on the expected type."""


class PlainScalar(UnquotedScalar):
    """An unquoted scalar of YAML. Unlike in JSON, its author may have meant text."""

    comment = ""
    """The comment that follows it on its line, with the white space before the #."""


def resolve_scalar(text: UnquotedScalar) -> Any:
    """Return the number, boolean or None that `text` spells, or else `text` as a plain string."""
    if _INTEGER.fullmatch(text):
        return int(text)
    if _DECIMAL.fullmatch(text):
        return float(text)
    return {"true": True, "false": False, "null": None, "~": None}.get(text.lower(), str(text))


def find_comment_ambiguity(scalar: PlainScalar, *, is_text: bool) -> str | None:
    """Return an error message if the comment after `scalar` may be the rest of the value, as in `Flat #12`.

    `is_text` says that the value is expected to be a string, even if it looks like a number.
    """
    if not scalar.comment:
        return None
    may_be_text = bool(scalar) and (is_text or isinstance(resolve_scalar(scalar), str))
    if re.match(r"\s{2,}#\s" if may_be_text else r"\s+#\s", scalar.comment):
        return None
    return (
        f"YAML would cut {quote_value((scalar + scalar.comment).strip())} at the #. "
        "Put the text in quotes, or start a comment with two spaces, a # and a space."
    )


def find_type_ambiguity(scalar: PlainScalar, *, is_relation: bool) -> str | None:
    """Return an error message if `scalar` does not survive a round trip through its value: 007 gives 7.

    `is_relation` says that `scalar` is an argument of a relation, which is compared with a background's constants.
    """
    value = resolve_scalar(scalar)
    if isinstance(value, str):
        if not (is_relation and _PROLOG_OR_ASP_INTEGER.fullmatch(scalar)):
            return None
        value = int(scalar, 0)
    elif _survives_round_trip(scalar, value, is_relation):
        return None
    if isinstance(value, float) and not math.isfinite(value):
        return f"{quote_value(scalar)} is too large for a floating-point number. If it is text, put it in quotes."
    return (
        f"{quote_value(scalar)} is ambiguous without quotes. "
        f"Put it in quotes if it is text, or write {quote_value(value)}."
    )


def _survives_round_trip(scalar: str, value: float | None, is_relation: bool) -> bool:
    if value is None or isinstance(value, bool):
        # In a relation, TRUE may be a symbolic constant.
        return scalar == scalar.lower() or (isinstance(value, bool) and not is_relation)
    if not _CANONICAL_NUMBER.fullmatch(scalar):
        return False
    return str(value) == scalar or (isinstance(value, float) and Decimal(scalar) == Decimal(repr(value)))
