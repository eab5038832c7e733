"""The conversion between a look-up table and the JSON object that a constant holds."""

import json
from functools import lru_cache


def normalize_lookup_key(text: str) -> str:
    """Return `text` in lower case, with single spaces between its words and none around them."""
    return " ".join(text.lower().split())


def serialize_lookup_table(table: dict[str, str]) -> str:
    return json.dumps(table, ensure_ascii=False, sort_keys=True)


@lru_cache(256)
def parse_lookup_table(table: str) -> dict[str, str]:
    """Return the string-valued entries of the JSON object `table`. Any other text gives an empty dict."""
    try:
        return {key: value for key, value in json.loads(table).items() if isinstance(value, str)}
    except ValueError, AttributeError, RecursionError:
        return {}
