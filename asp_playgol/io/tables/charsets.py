"""Detects the encoding of a text table, and decides which answers are safe to write when it is only a guess."""

import codecs
import json
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

from asp_playgol.errors import InputError
from asp_playgol.io.streams import normalize_encoding

FALLBACK_ENCODING = "cp1252"
AMBIGUOUS_ENCODING_REASON = "the answer depends on the file's encoding, which needs naming, as in --encoding cp1252"
_LEGACY_ENCODINGS = (
    *("cp874", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp1258"),
    *("mac-roman", "mac-cyrillic", "cp437", "cp850", "cp852", "cp866", "koi8-r"),
    *("iso8859-2", "iso8859-5", "iso8859-15", "cp932", "cp949", "cp950", "gb18030", "euc-jp"),
)
_MAX_SAMPLE_WORDS = 2000
# The start of a word that is not ASCII. No encoding above has a byte below "@" inside a common character.
_WORD = re.compile(rb"(?<![@-\xff])[@-\x7f]{0,40}+[\x80-\xff][@-\xff]{0,40}")
_IMPLAUSIBLE_SEQUENCE = re.compile("[\xc0-\u024f]{4}|[A-Za-z][“”„«»°®™²³¿¡€£][A-Za-z]")
_WORD_ADJACENT_SYMBOLS = frozenset("\u2018\u2019“”„«»\u2013—°®™²³\xb4¿¡€£\xa0")


class GuessedEncoding:
    """The legacy encodings that decode a sample at least as plausibly as Windows-1252.

    The bytes do not identify a legacy encoding, so any of these may be the right one.
    """

    def __init__(self, sample: bytes) -> None:
        words: set[bytes] = set()
        for word in _WORD.finditer(sample):
            if len(words) == _MAX_SAMPLE_WORDS:
                break
            words.add(word[0])
        max_implausible_count = _count_implausible_words(words, FALLBACK_ENCODING)
        self._alternative_encodings = [
            encoding
            for encoding in _LEGACY_ENCODINGS
            if _count_implausible_words(words, encoding) <= max_implausible_count
        ]

    def is_answer_ambiguous(
        self, source_cells: Sequence[str], answer: str, program: Callable[[Any], str | None]
    ) -> bool:
        """Return whether `program` would write other bytes than `answer` if `source_cells` had another encoding."""
        answers: dict[tuple[str, ...], str | None] = {}
        for encoding, cells in self._iter_alternative_decodings(source_cells):
            if cells not in answers:
                answers[cells] = program(cells if len(cells) > 1 else cells[0])
            other_answer = answers[cells]
            if other_answer is None or other_answer.encode(encoding, "replace") != answer.encode(
                FALLBACK_ENCODING, "replace"
            ):
                return True
        return False

    def can_encode_unambiguously(self, source_cells: Sequence[str], answer: str) -> bool:
        """Return whether the characters that `answer` adds to `source_cells` have the same bytes in every encoding."""
        source_text = "".join(source_cells).lower()
        added = "".join(char for char in answer if not char.isascii() and char.lower() not in source_text)
        return (
            not added
            or len(
                {added.encode(encoding, "replace") for encoding in (FALLBACK_ENCODING, *self._alternative_encodings)}
            )
            == 1
        )

    def _iter_alternative_decodings(self, source_cells: Sequence[str]) -> Iterator[tuple[str, tuple[str, ...]]]:
        """Yield each encoding that decodes `source_cells` differently, with the decoded cells.

        UTF-8 is included, because a concatenation of files may have some rows in it.
        """
        if "".join(source_cells).isascii():
            return
        for encoding in ("utf-8", *self._alternative_encodings):
            with suppress(UnicodeError):
                cells = tuple(cell.encode(FALLBACK_ENCODING).decode(encoding) for cell in source_cells)
                if cells != tuple(source_cells):
                    yield encoding, cells


def detect_encoding(sample: bytes, name: str, requested: str | None, *, is_whole: bool) -> str:
    """Return the codec for `sample`: the `requested` one, or else UTF-8, UTF-16, UTF-32 or Windows-1252.

    The codec decodes a byte order mark as a character, so that it is written back unchanged. `is_whole` is false if
    `sample` is only the start of the file.
    """
    detected = json.detect_encoding(sample).removesuffix("-sig")
    for encoding in (
        [normalize_encoding(requested).removesuffix("-sig")] if requested else [detected, FALLBACK_ENCODING]
    ):
        if encoding in ("utf-16", "utf-32"):
            is_big_endian = sample.startswith((codecs.BOM_UTF16_BE, b"\0"))
            encoding += "-be" if is_big_endian else "-le"
        with suppress(UnicodeError):
            codecs.getincrementaldecoder(encoding)("replace" if requested else "strict").decode(sample, is_whole)
            if encoding != FALLBACK_ENCODING or requested or not sample.startswith(codecs.BOM_UTF8):
                return encoding
    raise InputError(
        f"{name}: not an xlsx workbook, nor text in UTF-8, UTF-16 or Windows-1252. "
        "Save it as CSV in UTF-8, or name its encoding, as in --encoding mac-roman."
    )


def _count_implausible_words(words: set[bytes], encoding: str) -> float:
    """Return the number of `words` that are implausible in `encoding`, or infinity if one cannot be decoded."""
    try:
        decoder = codecs.getincrementaldecoder(encoding)  # a word may end in half a character
        return sum(_is_implausible(decoder().decode(word)) for word in words)
    except UnicodeError:
        return float("inf")


def _is_implausible(word: str) -> bool:
    """Return whether `word` looks wrongly decoded, as `JosŽ`, `K

    ln` and `Josй` do.
    """
    if any(unicodedata.category(char) in ("Cc", "Co", "Cn") for char in word):
        return True
    if _IMPLAUSIBLE_SEQUENCE.search(word) or any(map(_is_late_capital, word, word[1:], word[2:])):
        return True
    return any(_is_implausible_pair(*pair) for pair in pairwise(word) if not "".join(pair).isascii())


def _is_late_capital(before: str, char: str, after: str) -> bool:
    """Return whether `char` is a non-ASCII capital between a capital and a lower-case letter."""
    return not char.isascii() and before.isupper() and char.isupper() and after.islower() and after != "ß"


def _is_implausible_pair(first: str, second: str) -> bool:
    """Return whether two adjacent characters switch to upper case, mix scripts or misplace a symbol."""
    if first.isalpha() and second.isalpha():
        return (first.islower() and second.isupper()) or _is_latin(first) != _is_latin(second)
    return any(_is_misplaced_symbol(char, beside) for char, beside in ((first, second), (second, first)))


def _is_misplaced_symbol(char: str, neighbor: str) -> bool:
    """Return whether `char` is a symbol such as `§` next to a Latin letter or another symbol.

    A non-Latin combining mark, such as a Thai accent, next to a Latin letter also counts.
    """
    if unicodedata.category(char) == "Mn":
        return char > "\u036f" and _is_latin(neighbor)
    is_symbol = not char.isascii() and not char.isalpha() and char not in _WORD_ADJACENT_SYMBOLS
    return is_symbol and char < "\u3000" and (_is_latin(neighbor) or unicodedata.category(neighbor)[0] not in "LM")


def _is_latin(char: str) -> bool:
    return char.isalpha() and char < "\u02b0"
