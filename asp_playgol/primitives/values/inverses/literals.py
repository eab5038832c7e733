"""The inverse of `write_text`: the labels that tests select, and the text beside a computed value."""

import re
from collections import Counter
from collections.abc import Iterator

from asp_playgol.domain import STEP_COST
from asp_playgol.domain.deduction import BITS_PER_COST, MARGIN_BITS, TIE_BITS, Subproblem, Unexplained, Witness
from asp_playgol.primitives.text import get_coarse_pattern, get_common_prefix
from asp_playgol.primitives.values.inverses.conditions import find_keywords
from asp_playgol.primitives.values.inverses.labels import get_separable_labels, is_made_of_input
from asp_playgol.primitives.values.inverses.subproblems import get_inputs, is_parsable_start

_MAX_SPELLED_LENGTH = 4


def invert_write_text(subproblem: Subproblem) -> Iterator[Witness]:
    """Yield the labels, and the text without digits that is adjacent to a computed value in every output."""
    if not isinstance(subproblem.specification, Unexplained) or not is_parsable_start(subproblem):
        return
    texts = subproblem.specification.values
    if tuple(texts) != subproblem.outputs:
        suffix = get_common_prefix([text[::-1] for text in texts])[::-1]
        for affix in filter(None, (re.split(r"\d", get_common_prefix(texts))[0], re.split(r"\d", suffix)[-1])):
            yield _build_literal_witness(affix, _measure_spelling(re.sub(r"\W", "", affix)))
    labels, inputs = get_separable_labels(subproblem), get_inputs(subproblem)
    counts, patterns = Counter(labels), list(map(get_coarse_pattern, inputs))
    may_have_tests = all(re.search("[0-9]", text) for text in inputs) or any(find_keywords(subproblem))
    if len(counts) == len(labels) and all(labels) and not may_have_tests:
        return  # the labels would only memorize the examples
    for label, input_text, text, pattern in zip(labels, inputs, texts, patterns, strict=False):
        # A single deviating output for an input with a common pattern is more likely a label error than a branch.
        is_label_error = counts[label] == 1 and counts[""] > 2 and patterns.count(pattern) > 1
        if label and not is_label_error and not is_made_of_input(input_text, label):
            bits = _measure_spelling(label) + MARGIN_BITS + (-2 * TIE_BITS if counts[label] > 1 else 2 * TIE_BITS)
            punctuated = re.findall(rf"\W*{re.escape(label)}\W*", text) if len(label) > 1 else []
            yield from (_build_literal_witness(literal, bits) for literal in (label, *punctuated[:1]))


def _measure_spelling(text: str) -> float:
    """Return the bits of the characters of `text`, up to those that identify a word."""
    return 2 * TIE_BITS * min(len(text), _MAX_SPELLED_LENGTH)


def _build_literal_witness(text: str, bits: float) -> Witness:
    """Return a witness for `write_text`. Outputs without a program need the same call, so it saves its own bits."""
    return Witness(text, bits, saved_bits=bits + BITS_PER_COST * STEP_COST)
