"""Transformation features of an (input, output) pair: where the output cuts the input, and what it drops or adds.

Each feature is a phrase. Saved programs store the phrases, so they are part of the file format.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from asp_playgol.primitives.text import FIELD_SEPARATOR, classify_characters, compute_output_anomaly_cost
from asp_playgol.primitives.text.accents import remove_accents

_LETTERS = r"(?:[^\W\d_]|[\u0300-\u036f])+"  # including combining accents
_WORD = re.compile(rf"{_LETTERS}|\d+")
_WORD_OR_NUMBER = re.compile(rf"{_LETTERS}|(?:(?<![\w)-])[-\N{{MINUS SIGN}}])?\d+(?:[.,]\d+)*")
COPIES_CELL = "always copies cell"
CHANGES_INPUT = "changes something"
_SPLITS_WORD = "splits a word"
_SHORTENS_WORD = "shortens a word"
PLURAL_AFTER_ONE = "counts one in the plural"
SPLITS_NAME = "splits a name"
_SPLITS_NUMBER = "splits a number"
_DROPS_WORD = "drops a word"
_JOINS_SUBSTRINGS = "joins pieces"
_HAS_LETTERS = "has letters"
_REPEATS_WORD = "repeats a word"
WORD_FEATURES = {
    _SPLITS_WORD,
    _SHORTENS_WORD,
    SPLITS_NAME,
    _SPLITS_NUMBER,
    _DROPS_WORD,
    _JOINS_SUBSTRINGS,
    _HAS_LETTERS,
    _REPEATS_WORD,
}
"""The features that say what happens to words. Most others name a character at which the answer cuts the input."""
_NOVEL_FEATURE_COST = 20
_MAX_INSPECTED_WORDS = 100


def extract_transformation_features(text: str, answer: str) -> set[str]:
    """Return the features of the transformation from the input `text` to `answer`."""
    features = set() if text == answer else {CHANGES_INPUT}
    if has_plural_after_one(text, answer):
        features.add(PLURAL_AFTER_ONE)
    for first, second in re.findall(r"(?=\b([A-Z][a-z]+) ([A-Z][a-z]+))", text):
        if (first in answer) != (second in answer) and text.count(first) == text.count(second):
            features.add(SPLITS_NAME)

    text, answer = remove_accents(text, "plain").casefold(), remove_accents(answer, "plain").casefold()
    input_words, output_words = set(_WORD.findall(text)), set(_WORD.findall(answer))
    features.update(_iter_boundary_features(text, answer))
    for verb, char in (("starts", answer[:1]), ("ends", answer[-1:])):
        if not char.isalnum():
            features.add(f"{verb} with {classify_characters(char)}")
    features.update(f"has {separator}" for separator in f",;|{FIELD_SEPARATOR}" if separator in answer)
    if any(answer.count(word) > text.count(word) for word in input_words & output_words if len(word) > 2):
        features.add(_REPEATS_WORD)
    if answer not in text:
        features.add(_JOINS_SUBSTRINGS)
    if any(map(str.isalpha, answer)):
        features.add(_HAS_LETTERS)
    new_words = output_words - input_words
    if new_words:
        features.add(_SPLITS_WORD)
    if any(
        word.startswith(prefix) for prefix in new_words if len(prefix) > 2 and prefix.isalpha() for word in input_words
    ):
        features.add(_SHORTENS_WORD)
    if not set(_WORD_OR_NUMBER.findall(answer)) <= set(_WORD_OR_NUMBER.findall(text)):
        features.add(_SPLITS_NUMBER)
    if not all(word in answer for word in input_words - output_words):
        features.add(_DROPS_WORD)
    return features


def has_plural_after_one(text: str, answer: str) -> bool:
    """Return whether `answer` has a phrase such as `1 items`, whose plural is not in `text`."""
    return "1 " in answer and any(plural not in text for plural in re.findall(r"(?<![\w.,])1 ([^\W\d]{2,}s)\b", answer))


def _iter_boundary_features(text: str, answer: str) -> Iterator[str]:
    """Yield a feature for each character of `text` that is adjacent to a copied word and is not copied with it."""
    word_starts: dict[str, list[int]] = {}
    for match in _WORD.finditer(text):
        word_starts.setdefault(match[0], []).append(match.start())
    output_words = _WORD.findall(answer)
    for word, (start, *later_starts) in islice(word_starts.items(), _MAX_INSPECTED_WORDS):
        is_affix = (
            len(word) > 1
            and word.isalpha()
            and any(output_word.startswith(word) or output_word.endswith(word) for output_word in output_words)
        )
        if not later_starts and (word in output_words or is_affix):
            end = start + len(word)
            if start and text[start - 1 : end] not in answer:
                yield f"cuts after {classify_characters(text[start - 1])}"
            if text[start : end + 1] not in answer:
                yield f"cuts before {classify_characters(text[end])}"


def compute_novelty_cost(text: str, answer: str, labeled_features: Collection[str], labels: Sequence[str]) -> int:
    """Return the cost of `answer` for its distance from `labels`, and for each feature not in `labeled_features`."""
    novel_features = extract_transformation_features(text, answer).difference(labeled_features)
    return compute_output_anomaly_cost(answer, labels) + _NOVEL_FEATURE_COST * len(novel_features)


def list_copied_cells(text: str, answer: str) -> list[str]:
    """Return a phrase for each cell of the input `text` that `answer` contains. A single character may be chance."""
    cells = text.split(FIELD_SEPARATOR)
    return [f"{COPIES_CELL} {number}" for number, cell in enumerate(cells, 1) if len(cell) > 1 and cell in answer]
