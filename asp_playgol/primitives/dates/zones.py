"""The parsing of a time zone that follows a time. The Prolog export uses the same regular expressions."""

import re

ZONE_OFFSETS = {
    **dict.fromkeys(("Z", "UTC", "GMT", "WET"), 0),
    **{"WEST": 60, "CET": 60, "MEZ": 60, "CEST": 120, "MESZ": 120, "EET": 120, "SAST": 120, "EEST": 180, "MSK": 180},
    **{"HKT": 480, "SGT": 480, "AWST": 480, "JST": 540, "KST": 540, "ACST": 570, "AEST": 600, "ACDT": 630},
    **{"AEDT": 660, "NZST": 720, "NZDT": 780, "EDT": -240, "EST": -300, "MDT": -360, "MST": -420, "PDT": -420},
    **{"PST": -480, "AKDT": -480, "AKST": -540, "HST": -600},
}
"""Minutes ahead of UTC."""
_NAMES_WITHOUT_OFFSET = (
    "CST|CDT|IST|BST|AST|ADT|NST|NDT|GST|ET|CT|MT|PT|BRT|ART|CLT|COT|WAT|CAT|EAT|PKT|NPT|ICT|PHT|MYT|WIB|TRT|IDT"
    r"|(?:Africa|America|Asia|Atlantic|Australia|Europe|Indian|Pacific|US|Etc)/[\w/+-]+"
)
"""Zones whose offset is ambiguous, depends on the date, or is not known here."""
_OFFSET = r"(?P<zone_sign>[-+\u2212])(?P<zone_hour>1[0-4]|0?[0-9])(?::?(?P<zone_minute>[0-5][0-9]))?(?![:0-9]|\.[0-9])"
_BEFORE_OFFSET = (
    r" ?\(?(?:UTC|GMT) ?",
    r"[ \x1f]?(?=[+\u2212][0-9]{2})",
    r"[ \x1f](?=-[0-9]{2}:?[0-9]{2})",
    # Elsewhere a hyphen starts the end of a range, as in 09:00-11:00.
    r"(?:(?<=:[0-9]{2}:[0-9]{2})|(?<=T[0-9]{2}:[0-9]{2})|(?<=T[0-9]{6})|(?<=[.,][0-9])|(?<=[.,][0-9]{2})"
    r"|(?<=[.,][0-9]{3})|(?<=[.,][0-9]{6})|(?<=[.,][0-9]{7})|(?<=[.,][0-9]{9}))(?=-[0-9]{2})",
)
ZONE_REGEX = (
    rf"(?:{'|'.join(_BEFORE_OFFSET)}){_OFFSET}"
    rf"|[ \x1f]?[(\[]?(?P<zone_name>UTC|GMT|(?-i:{'|'.join(ZONE_OFFSETS)}|{_NAMES_WITHOUT_OFFSET}))(?![^\W_])"
)
UTC = "+00:00"
CONVERT_TO_UTC, IGNORE_ZONE = "utc", "local"
"""The zone modes in a style of `read_date`. With neither, a time is read only if its zone is UTC or absent."""


def match_zone(text: str, position: int) -> re.Match[str] | None:
    return re.compile(ZONE_REGEX, re.IGNORECASE).match(text, position) if position < len(text) else None


def get_offset(groups: dict[str, str]) -> int | None:
    """Return the minutes ahead of UTC for the groups of `ZONE_REGEX`, or None if the zone is absent or unknown."""
    if "zone_hour" not in groups:
        return ZONE_OFFSETS.get(groups.get("zone_name", "").upper())
    minutes = 60 * int(groups["zone_hour"]) + int(groups.get("zone_minute", 0))
    return minutes if groups["zone_sign"] == "+" else -minutes


def format_zone(groups: dict[str, str]) -> str:
    """Return an offset such as `+05:30`, or else the zone's name, or "" if there is no zone."""
    offset = get_offset(groups)
    if offset is None:
        return groups.get("zone_name", "")
    return f"{'-' if offset < 0 else '+'}{abs(offset) // 60:02}:{abs(offset) % 60:02}"
