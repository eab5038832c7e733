"""Abstracts text to character classes, so that strings of the same format compare equal."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

_LETTER_RUNS = re.compile(r"(?<=a)a+|(?<=A)A+")


class _CharacterClassTable(dict[int, str]):
    """A table for `str.translate` that classifies each code point on first use."""

    def __missing__(self, code_point: int) -> str:
        self[code_point] = _classify_character(chr(code_point))
        return self[code_point]


_CHARACTER_CLASSES = _CharacterClassTable()


def classify_characters(text: str) -> str:
    """Return the class of each character of `text`: "Ann Lee, 42" becomes "Aaa Aaa, 00"."""
    return text.translate(_CHARACTER_CLASSES)


def classify_texts(texts: Sequence[str]) -> list[str]:
    """Return `classify_characters` of each of `texts`."""
    return translate_texts(texts, _CHARACTER_CLASSES)


def translate_texts(texts: Sequence[str], table: Mapping[int, str | int]) -> list[str]:
    """Return each of `texts` translated by `table`, which must preserve NUL. One call is faster than one for each."""
    translations = "\0".join(texts).translate(table).split("\0")
    return translations if len(translations) == len(texts) else [text.translate(table) for text in texts]


def get_token_pattern(text: str) -> str:
    """Return the character classes of `text` with runs of letters collapsed: "Ann Lee, 42" becomes "Aa Aa, 00"."""
    return _LETTER_RUNS.sub("", classify_characters(text))


def list_token_patterns(texts: Sequence[str]) -> list[str]:
    """Return `get_token_pattern` of each of `texts`."""
    classes = classify_texts(texts)
    return list(map({text: _LETTER_RUNS.sub("", text) for text in set(classes)}.__getitem__, classes))


def _classify_character(char: str) -> str:
    """Return the class of `char`. Saved programs store classes, so only punctuation and the like are kept."""
    category = unicodedata.category(char)
    if category.startswith("M"):  # a combining mark is part of its letter
        return ""
    if char.isupper():
        return "A"
    if char.isalpha():
        return "a"
    if char.isdecimal():
        return "0"
    is_symbol = category in ("So", "No", "Nl", "Co", "Cn") and char not in "°\N{OBJECT REPLACEMENT CHARACTER}"
    return "\N{WHITE SQUARE}" if is_symbol else char
