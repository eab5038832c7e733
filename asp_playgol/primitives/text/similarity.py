"""Measures of what strings have in common: coarse patterns, common prefixes and the anomaly cost of an output."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile

from asp_playgol.io.token_patterns import classify_characters, get_token_pattern

_DIGIT_RUN = re.compile("00+")
_ALPHANUMERIC_RUN = re.compile(r"[Aa0]+")
_FEATURE_COSTS = (60, 20, 15, 10, 10, 10, 10)
"""In the order of `_extract_features`."""
_MAX_ANOMALY_COST = 60
_MAX_COMPARED_OUTPUTS = 20
_FULL_WEIGHT_OUTPUT_COUNT = 4


def get_coarse_pattern(text: str) -> str:
    """Return the token pattern of `text` without the lengths of its numbers: `Ann Lee, 42` gives `Aa Aa, 0`."""
    return _DIGIT_RUN.sub("0", get_token_pattern(text))


def get_common_prefix_length(sequences: Sequence[Sequence[str]]) -> int:
    """Return the number of leading characters or words in which all `sequences` agree."""
    return sum(1 for _ in takewhile(lambda column: len(set(column)) == 1, zip(*sequences, strict=False)))


def get_common_prefix(texts: Sequence[str]) -> str:
    return texts[0][: get_common_prefix_length(texts)] if texts else ""


def compute_output_anomaly_cost(answer: str, outputs: Sequence[str]) -> int:
    """Return the total cost of the features in which all `outputs` agree and `answer` differs. See `Domain.oddness`.

    The cost is scaled down for fewer than four outputs, which may agree by chance.
    """
    feature_columns = zip(*map(_extract_features, outputs[:_MAX_COMPARED_OUTPUTS]), strict=True)
    total_cost = sum(
        cost
        for feature, cost, column in zip(_extract_features(answer), _FEATURE_COSTS, feature_columns, strict=False)
        if len(set(column)) == 1 and feature != column[0]
    )
    weight = min(len(outputs), _FULL_WEIGHT_OUTPUT_COUNT)
    return min(total_cost, _MAX_ANOMALY_COST) * weight // _FULL_WEIGHT_OUTPUT_COUNT


@lru_cache(4096)
def _extract_features(text: str) -> tuple[object, ...]:
    """Return whether `text` is empty, its first and last character class, its classes, punctuation and length."""
    classes = classify_characters(text)
    distinct_classes = frozenset(classes)
    return (
        not text,
        classes[:1],
        classes[-1:],
        distinct_classes & set("Aa0"),
        distinct_classes - set("Aa0"),
        _ALPHANUMERIC_RUN.sub("w", classes),
        len(text),
    )
