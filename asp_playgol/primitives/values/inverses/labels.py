"""The labels of outputs that are selected and not computed."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from asp_playgol.domain.deduction import Subproblem, Unexplained
from asp_playgol.primitives.text.accents import TRANSLITERATIONS, remove_accents
from asp_playgol.primitives.values.inverses.subproblems import get_inputs
from asp_playgol.primitives.values.tokens import WORD_REGEX
from asp_playgol.solver.description_length import measure_labels

_MAX_LABELS = 6
_MIN_INFLECTED_LENGTH = 4


def split_words(text: str) -> list[str]:
    return re.findall(WORD_REGEX, text.lower())


@lru_cache(256)
def extract_label(input_text: str, output: str) -> str:
    """Return the span of `output` from the first to the last word that `input_text` lacks."""
    known = set(split_words(input_text))
    known |= {remove_accents(word, spelling) for word in known for spelling in TRANSLITERATIONS}
    new = [word for word in re.finditer(WORD_REGEX, output) if word[0].lower() not in known]
    if len(new) == 1:  # one or two letters may extend a known word, as in a plural
        for size in (1, 2):
            if len(new[0][0]) >= _MIN_INFLECTED_LENGTH and new[0][0][:-size].lower() in known:
                return new[0][0][-size:]
    if len(new) == len(split_words(output)):
        return output
    return output[new[0].start() : new[-1].end()] if new else ""


def get_labels(subproblem: Subproblem) -> list[str]:
    """Return the label of each example, or an empty list unless the unexplained outputs have a few different labels."""
    if not isinstance(subproblem.specification, Unexplained):
        return []
    labels = list(map(extract_label, get_inputs(subproblem), subproblem.specification.values))
    return labels if 1 < len(set(labels)) <= _MAX_LABELS else []


def get_separable_labels(subproblem: Subproblem) -> list[str]:
    """Return the labels if a test may select them: they are words that the inputs lack, or else one is repeated."""
    labels = get_labels(subproblem)
    return labels if len(set(labels)) < len(labels) or are_new_words(subproblem, labels) else []


def are_new_words(subproblem: Subproblem, labels: Sequence[str]) -> bool:
    return not any(map(is_made_of_input, get_inputs(subproblem), labels)) and not re.search(r"\d", "".join(labels))


def is_made_of_input(input_text: str, label: str) -> bool:
    """Return whether every word of `label` is a substring of `input_text`."""
    words = split_words(label)
    return sum(map(len, words)) > 1 and all(word in input_text.lower() for word in words)


def measure_partition(labels: Sequence[str], keys: Sequence[object]) -> float:
    """Return the bits of `labels` that are saved by knowing the key of each example, such as the result of a test."""
    groups: dict[object, Counter[str]] = {}
    for label, key in zip(labels, keys, strict=True):
        groups.setdefault(key, Counter())[label] += 1
    return measure_labels(Counter(labels).values()) - sum(measure_labels(group.values()) for group in groups.values())
