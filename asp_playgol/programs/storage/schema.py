"""The identifiers of the saved formats, and typed access to the keys of a JSON document."""

from typing import Any

from asp_playgol.errors import InputError, quote_value

VERSION = 4
"""The version that is written. A change to any required key needs a new version and a step in migrations.py."""
LIBRARY_FORMAT = "asp-playgol library"
PROGRAM_FORMAT = "asp-playgol program"

type Document = dict[str, Any]

JSON_TYPE_NAMES = {str: "a string", int: "an integer", bool: "true or false", list: "a list", dict: "an object"}


def get_value[T](document: Document, key: str, expected_type: type[T]) -> T:
    """Return `document[key]`. Raise InputError if it is missing or is not of `expected_type`."""
    if key not in document:
        raise InputError(f"damaged: the key {quote_value(key)} is missing")
    value = document[key]
    if type(value) is not expected_type:
        raise InputError(f"damaged: {key}: expected {JSON_TYPE_NAMES[expected_type]}, found {quote_value(value)}")
    return value


def get_list[T](document: Document, key: str, item_type: type[T]) -> list[T]:
    """Return the list `document[key]`. Raise InputError if an item is not of `item_type`."""
    items = get_value(document, key, list)
    for index, item in enumerate(items):
        if type(item) is not item_type:
            raise InputError(
                f"damaged: {key}[{index}]: expected {JSON_TYPE_NAMES[item_type]}, found {quote_value(item)}"
            )
    return items
