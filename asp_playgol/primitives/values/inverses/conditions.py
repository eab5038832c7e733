"""The inverses of the tests: the thresholds, words and punctuation that separate the labels of the examples."""

import operator
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import groupby, pairwise

from asp_playgol.domain.deduction import MARGIN_BITS, TIE_BITS, UNUSUAL_BITS, Outputs, Subproblem, Witness
from asp_playgol.primitives.numbers import find_simplest_number, format_number_constant
from asp_playgol.primitives.text import FIELD_SEPARATOR, get_coarse_pattern
from asp_playgol.primitives.values.inverses.labels import (
    are_new_words,
    get_labels,
    get_separable_labels,
    measure_partition,
    split_words,
)
from asp_playgol.primitives.values.inverses.subproblems import get_column, get_inputs, get_numbers, is_parsable_start
from asp_playgol.solver.description_length import measure_choice, measure_labels

_MAX_KEYWORDS = 12
_MAX_BRANCHES = 4
_GAP_FRACTION = 100


def invert_comparison(compare: Callable[[Fraction, Fraction], bool], subproblem: Subproblem) -> Iterator[Witness]:
    """Yield, for each gap between the numbers of two labels, zero or else its simplest number and its ends."""
    if not (numbers := get_numbers(subproblem)) or not (labels := get_separable_labels(subproblem)):
        return
    pairs = sorted(set(zip(numbers, labels, strict=True)))
    runs = [[number for number, _ in run] for _, run in groupby(pairs, key=operator.itemgetter(1))]
    if len(runs) != len(set(labels)) or len(pairs) != len(set(numbers)):
        return
    # Each repeated label is saved, and so is the step that reads the number, since a comparison can read it.
    label_bits = (len(labels) - len(runs)) * measure_choice(len(runs)) + MARGIN_BITS
    for (*_, low), (high, *_) in pairwise(runs):
        bounds, saved_bits = {Fraction(): 0.0}, label_bits
        if not low <= 0 <= high:
            if subproblem.calls[0].name == "read_count":  # of a count, only its presence is tested
                continue
            simplest = find_simplest_number(low + (high - low) / _GAP_FRACTION, high)
            bounds = dict.fromkeys((low, high), MARGIN_BITS - TIE_BITS) | {simplest: 2 * TIE_BITS}
            # If text may select the labels too, the threshold must be shorter than a test for that text.
            if _has_varying_words(subproblem) or not are_new_words(subproblem, labels):
                saved_bits -= 2 * MARGIN_BITS
        for bound, bits in bounds.items():
            if compare(low, bound) != compare(high, bound):
                tie_bits = TIE_BITS if compare in (operator.le, operator.gt) else 0
                yield Witness(format_number_constant(bound), bits + tie_bits, saved_bits=saved_bits)


def _has_varying_words(subproblem: Subproblem) -> bool:
    """Return whether the inputs, other than dates, differ in words that their outputs lack."""
    rows = {
        frozenset(filter(str.isalpha, split_words(text))).difference(split_words(output))
        for text, output in zip(get_inputs(subproblem), subproblem.outputs, strict=True)
    }
    return len(rows) > 1 and subproblem.calls[0].name != "read_date"


def _get_first_numbers(subproblem: Subproblem) -> list[Fraction]:
    return get_numbers(subproblem) if [call.name for call in subproblem.calls] == ["read_number"] else []


def invert_equality(subproblem: Subproblem) -> Iterator[Witness]:
    """Yield 0 and 1, which often take another word form."""
    if (numbers := _get_first_numbers(subproblem)) and (labels := get_labels(subproblem)):
        for special in sorted({0, 1}.intersection(numbers)):
            saved_bits = measure_partition(labels, [number == special for number in numbers])
            if saved_bits > 0:
                yield Witness(str(special), 2 * TIE_BITS, saved_bits=saved_bits)


def invert_parity(subproblem: Subproblem) -> Iterator[Witness]:
    if (numbers := _get_first_numbers(subproblem)) and (labels := get_separable_labels(subproblem)):
        remainders = [number % 2 for number in numbers]
        if set(remainders) == {0, 1} and len(set(zip(remainders, labels, strict=True))) == 2:
            yield Witness("2", MARGIN_BITS - TIE_BITS, saved_bits=measure_partition(labels, remainders))


def invert_has_word(subproblem: Subproblem) -> Iterator[Witness]:
    """Yield the words that occur with one label, and the words beside a number that may select a computation."""
    yield from (witness for witness, _ in find_keywords(subproblem))
    if isinstance(subproblem.specification, Outputs) and is_parsable_start(subproblem):
        inputs, groups = get_inputs(subproblem), defaultdict[tuple[str, ...], list[int]](list)
        for index, text in enumerate(inputs):
            groups[tuple(filter(str.isalpha, split_words(text)))].append(index)
        has_units = all(len(words) == 1 for words in groups) and all(re.search("[0-9]", text) for text in inputs)
        if has_units and 1 < len(groups) < min(len(inputs), _MAX_BRANCHES + 1):
            yield from (Witness(word, 2 * TIE_BITS, case=tuple(indexes)) for [word], indexes in groups.items())


def invert_lacks_word(subproblem: Subproblem) -> Iterator[Witness]:
    """Yield the keywords whose absence enough examples with one label share."""
    for witness, label in find_keywords(subproblem):
        other_counts = Counter(get_labels(subproblem))
        label_count = other_counts.pop(label)
        word_count = sum(witness.constant in split_words(text) for text in get_inputs(subproblem))
        support = max(other_counts.values())
        is_confirmed = word_count == label_count > 2 or min(word_count, support) > 1
        if support > 2 or (len(other_counts) == 1 and is_confirmed):
            yield witness._replace(bits=(witness.bits or 0) + TIE_BITS)


def find_keywords(subproblem: Subproblem) -> Iterator[tuple[Witness, str]]:
    """Yield a witness for each word that recurs in the column and occurs with one label, and that label."""
    if not is_parsable_start(subproblem) or not (labels := get_separable_labels(subproblem)):
        return
    rows = list(map(split_words, get_inputs(subproblem)))
    if max(map(len, rows)) == 1:
        return
    column_counts = Counter(word for text in get_column(subproblem) for word in set(split_words(text)))
    word_labels = defaultdict[str, list[str]](list)
    for row, label in zip(rows, labels, strict=True):
        for word in filter(str.isalpha, sorted(set(row))):
            word_labels[word].append(label)
    min_count = 1 if all(labels) and are_new_words(subproblem, labels) else 2
    keywords = [
        word
        for word, items in word_labels.items()
        if len(set(items)) == 1 and len(items) >= min_count and column_counts[word] > 1
    ]
    for word in sorted(keywords, key=lambda word: (-len(word_labels[word]), -column_counts[word], word))[
        :_MAX_KEYWORDS
    ]:
        is_copied = any(word in split_words(output) for output in subproblem.outputs)  # and so more likely data
        bits = 2 * TIE_BITS + (UNUSUAL_BITS if is_copied else 0)
        saved_bits = measure_partition(labels, [word in row for row in rows])
        yield Witness(word, bits, saved_bits=saved_bits), word_labels[word][0]


def invert_substring_test(subproblem: Subproblem) -> Iterator[Witness]:
    """Yield the punctuation, or the empty column, that only some inputs have."""
    if not isinstance(subproblem.specification, Outputs) or not subproblem.is_initial:
        return
    inputs, empty_cell = get_inputs(subproblem), 2 * FIELD_SEPARATOR
    counts = Counter(char for text in inputs for char in set(get_coarse_pattern(text)) if not char.isalnum())
    counts[empty_cell] = sum(empty_cell in text for text in inputs)
    for mark in sorted(mark for mark, count in counts.items() if 0 < count < len(inputs))[:_MAX_BRANCHES]:
        bits = MARGIN_BITS if 1 < counts[mark] < len(inputs) - 1 else MARGIN_BITS + UNUSUAL_BITS - 2 * TIE_BITS
        yield Witness(mark, bits, saved_bits=measure_labels((counts[mark], len(inputs) - counts[mark])) + TIE_BITS)
