"""Label noise: on which labeled rows a program may fail, and which of them count as label errors."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from asp_playgol.primitives.text import get_coarse_pattern, get_common_prefix

MIN_SUPPORT = 3
"""The number of correct rows that is needed to overrule a label."""
_MIN_ROWS_FOR_DIGIT_TYPO = 8
MIN_ROWS_FOR_ANY_ERROR = 20
_MAX_TYPO_LENGTH = 2
_MAX_ERROR_RATE = 0.06


class Mismatch(NamedTuple):
    """A labeled row for which the program's answer differs from the label."""

    input_text: str
    label: str
    answer: str | None


def compute_max_label_errors(row_count: int, *, is_sample: bool = False) -> int:
    """Return on how many of `row_count` labeled rows a program may fail.

    The rate is doubled if `is_sample`, since a sample may hold more errors than its share.
    """
    if row_count <= MIN_SUPPORT:
        return 0
    return 1 + int(row_count * _MAX_ERROR_RATE * (2 if is_sample else 1))


def compute_search_noise(example_count: int) -> int:
    """Return on how many of its active examples a noise-tolerant search over `example_count` examples may fail."""
    return min(compute_max_label_errors(example_count), 2)


def is_typo(mismatch: Mismatch) -> bool:
    """Return whether label and answer differ only in one span of at most `_MAX_TYPO_LENGTH` characters."""
    if not mismatch.answer or len(mismatch.label) <= _MAX_TYPO_LENGTH:
        return False
    return max(map(len, _strip_common_affixes(mismatch))) <= _MAX_TYPO_LENGTH


def _strip_common_affixes(mismatch: Mismatch) -> tuple[str, str]:
    """Return the label and the answer without their common prefix and suffix."""
    label, answer = mismatch.label, mismatch.answer or ""
    prefix_length = len(get_common_prefix([label, answer]))
    suffix_length = len(get_common_prefix([label[prefix_length:][::-1], answer[prefix_length:][::-1]]))
    return label[prefix_length : len(label) - suffix_length], answer[prefix_length : len(answer) - suffix_length]


class LabelNoiseModel:
    """Classifies a program's mismatches, given the `correct_inputs`, on which it agrees with the labels."""

    def __init__(self, correct_inputs: Sequence[str]) -> None:
        self._pattern_counts = Counter(map(get_coarse_pattern, correct_inputs))
        self._correct_count = len(correct_inputs)

    def is_label_error(self, mismatch: Mismatch) -> bool:
        """Return whether the label, rather than the program, is probably wrong.

        With few correct rows it must be a typo. With very few it must not be in a digit, which often indicates a
        rounding step that the program lacks.
        """
        if not mismatch.answer or self._pattern_counts[get_coarse_pattern(mismatch.input_text)] < MIN_SUPPORT:
            return False
        if self._correct_count >= MIN_ROWS_FOR_ANY_ERROR:
            return True
        differs_in_digit = any(map(str.isdigit, "".join(_strip_common_affixes(mismatch))))
        return is_typo(mismatch) and (self._correct_count >= _MIN_ROWS_FOR_DIGIT_TYPO or not differs_in_digit)

    def is_tolerated_outlier(self, mismatch: Mismatch) -> bool:
        """Return whether the program is acceptable despite `mismatch`.

        A row whose coarse pattern no correct row has is not a label error, but does not prevent filling the others.
        """
        has_unique_pattern = not self._pattern_counts[get_coarse_pattern(mismatch.input_text)]
        if has_unique_pattern and self._correct_count >= MIN_SUPPORT:
            return True
        return self._correct_count >= MIN_ROWS_FOR_ANY_ERROR or self.is_label_error(mismatch)
