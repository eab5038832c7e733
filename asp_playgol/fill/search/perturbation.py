"""A metamorphic test: if the labels consist of whole words of the inputs, changing word lengths must not matter.

A program that fails the test counts characters, and fits the examples only because of the lengths of their words.
"""

import re
from collections.abc import Callable, Collection, Sequence
from functools import partial

from asp_playgol.fill.features.tokens import list_words
from asp_playgol.primitives.values import WORD_REGEX

_MAX_TEXT_LENGTH = 300

type TextPair = tuple[str, str]


def perturb_word_lengths(
    examples: Sequence[TextPair], delimiters: Collection[str], example_count: int
) -> list[TextPair]:
    """Return two copies of the first `example_count` of `examples`: with longer words, and with shorter words.

    Words of `delimiters` are not changed. The result is empty unless all labels consist of whole words.
    """
    examples = [pair for pair in examples if max(map(len, pair)) <= _MAX_TEXT_LENGTH]
    if len(examples) < 2:
        return []
    constants = set.intersection(*(set(re.findall(WORD_REGEX, label)) for _, label in examples))
    fixed_words = set(list_words(" ".join(delimiters)))
    first_codes = [re.findall(r"\b[A-Z]{2,3}\b", text)[:1] for text, _ in examples]
    if len({tuple(map(len, codes)) for codes in first_codes}) == 1:  # a fixed-length code, such as a US state
        fixed_words.update(code.lower() for codes in first_codes for code in codes)
    if not all(_is_made_of_whole_words(text, label, constants) for text, label in examples):
        return []
    return [
        _resize_words(text, label, constants, fixed_words, resize)
        for text, label in examples[:example_count]
        for resize in (_lengthen_word, _shorten_word)
    ]


def _lengthen_word(word: str) -> str:
    """Return `word` with its last character repeated. A single letter is unchanged, since it may be an initial."""
    return word + 5 * word[-1] if len(word) > 1 or word.isdigit() else word


def _shorten_word(word: str) -> str:
    return word[0] + word[-1] if len(word) > 2 else word


def _split_token(token: str, input_words: Sequence[str]) -> list[str]:
    """Split `token` into `input_words` and their initials, by longest match. An unmatched remainder is omitted."""
    candidates = sorted({*input_words, *(word[0] for word in input_words if word.isalpha())}, key=len, reverse=True)
    segments = []
    while prefix := next((candidate for candidate in candidates if token.lower().startswith(candidate)), None):
        segments.append(token[: len(prefix)])
        token = token[len(prefix) :]
    return segments


def _is_made_of_whole_words(text: str, label: str, constants: Collection[str]) -> bool:
    """Return whether each token of `label` is in `constants`, or concatenates words and initials of `text`."""
    input_words = list_words(text)

    def is_concatenation(token: str) -> bool:
        segments = _split_token(token, input_words)
        return "".join(segments) == token and all(
            segment in text or segment in (segment.lower(), segment.upper(), segment.title()) for segment in segments
        )

    return all(token in constants or is_concatenation(token) for token in re.findall(WORD_REGEX, label))


def _resize_words(
    text: str, label: str, constants: Collection[str], fixed_words: Collection[str], resize: Callable[[str], str]
) -> TextPair:
    """Return `text` and `label` with `resize` applied to each word of `text` that is not in `fixed_words`."""
    input_words = list_words(text)

    def resize_token(match: re.Match[str], *, is_label: bool) -> str:
        token = match[0]
        segments = _split_token(token, input_words) if is_label and token not in constants else [token]
        return "".join(
            resize(segment) if segment.lower() in input_words and segment.lower() not in fixed_words else segment
            for segment in segments
        )

    resized_text = re.sub(WORD_REGEX, partial(resize_token, is_label=False), text)
    return resized_text, re.sub(WORD_REGEX, partial(resize_token, is_label=True), label)
