"""Proposes the constants of tests from the inputs alone: what some of them have, and others lack."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import pairwise

from asp_playgol.domain import TEST_COST, Constants
from asp_playgol.domain.operands import make_operand
from asp_playgol.primitives.numbers import (
    DEFAULT_NUMBER_STYLE,
    find_numbers,
    find_simplest_number,
    format_number_constant,
)
from asp_playgol.primitives.text import FIELD_SEPARATOR, TextState
from asp_playgol.primitives.values.comparisons import CELL_COMPARISONS
from asp_playgol.primitives.values.tokens import WORD_REGEX

_MAX_CONSTANTS = 10  # of each kind
_MAX_CELLS = 4
_MAX_LENGTH = 500
_MARK_COST = TEST_COST
_WORD_COST = 2 * TEST_COST


def propose_test_constants(states: Sequence[TextState]) -> Constants:
    """Return punctuation, recurring words, thresholds and other cells, for conditions on `states`."""
    texts = [text[position : position + _MAX_LENGTH] for text, position, _ in states]
    punctuation = _select_tokens((re.findall(r"[\W_]", text) + re.findall(r"[^\w\x1f]{2,}", text) for text in texts), 1)
    marks = dict.fromkeys(punctuation, _MARK_COST)
    words = dict.fromkeys(_select_tokens(re.findall(WORD_REGEX, text.lower()) for text in texts), _WORD_COST)
    first_tokens = _select_tokens([text[:1], *re.findall(rf"^\W*(?:{WORD_REGEX})", text)] for text in texts)
    last_tokens = _select_tokens([text[-1:], *re.findall(rf"(?:{WORD_REGEX})\W*$", text)] for text in texts)
    cell_count = min(_MAX_CELLS, *(text.count(FIELD_SEPARATOR) + 1 for text, _, _ in states))
    cells = {make_operand("cell", number): 1 for number in range(1, cell_count + 1) if cell_count > 1}
    first_numbers = (match.value for text in texts for match in find_numbers(text, DEFAULT_NUMBER_STYLE)[:1])
    word_counts = (Fraction(len(text.partition(FIELD_SEPARATOR)[0].split())) for text in texts)
    thresholds = _select_thresholds(first_numbers) | _select_thresholds(word_counts)
    constants_by_names: dict[tuple[str, ...], dict[str, int]] = {
        ("has_text", "lacks_text"): marks,
        ("has_word", "lacks_word"): words,
        ("is_text", "not_text"): dict.fromkeys(first_tokens, _WORD_COST) | marks | cells,
        ("after_text", "not_after_text"): dict.fromkeys(last_tokens, _WORD_COST) | cells,
        ("is_below", "is_at_least"): thresholds | cells,
        ("is_above", "is_at_most"): cells,
        ("read_count",): {"words": 0},
        **{(test.name, str(test.negation)): cells for test in CELL_COMPARISONS},
    }
    return {name: constants for names, constants in constants_by_names.items() for name in names}


def _select_tokens(rows: Iterable[Iterable[str]], min_count: int = 2) -> list[str]:
    """Return the most frequent tokens that at least `min_count` of `rows` have, but not all."""
    token_sets = [dict.fromkeys(filter(None, row)) for row in rows]
    counts = Counter(token for tokens in token_sets for token in tokens)
    return [token for token, count in counts.most_common() if min_count <= count < len(token_sets)][:_MAX_CONSTANTS]


def _select_thresholds(numbers: Iterable[Fraction]) -> dict[str, int]:
    """Return the simplest number in each gap between `numbers`, at a cost for each significant digit."""
    gaps = pairwise(sorted(set(numbers)))
    simplest = (find_simplest_number((99 * low + high) / 100, high) for low, high in gaps)
    costs = {text: _WORD_COST * max(len(text.strip("-0.")), 1) for text in map(format_number_constant, simplest)}
    return {text: costs[text] for text in sorted(costs, key=costs.__getitem__)[:_MAX_CONSTANTS]}
