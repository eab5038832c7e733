"""Keeping the program of the earlier labels if a later label, for an unusual row, would cost many cells.

`fill` keeps no state between runs, so labels count as added in table order.
"""

from collections.abc import Iterator, Sequence

from asp_playgol.fill.abstention.policy import AbstentionPolicy
from asp_playgol.fill.features.program import ProgramFeatures
from asp_playgol.fill.search.label_noise import MIN_ROWS_FOR_ANY_ERROR, MIN_SUPPORT
from asp_playgol.io.tables.table import TableRow
from asp_playgol.primitives.text import classify_characters

MIN_GAIN = 0.1
"""Exceptions must increase the share of the unlabeled rows that are filled by more than this."""
_MAX_SAMPLE_ROWS = 500


def iter_earlier_rows(rows: Sequence[TableRow]) -> Iterator[list[TableRow]]:
    """Yield `rows` without their last label, their last two labels, and so on, down to the first block of labels.

    The last label of that block is removed too. Many labels yield nothing, since the search tolerates outliers then.
    """
    indices = [index for index, row in enumerate(rows) if row.expected_output]
    if len(indices) > MIN_ROWS_FOR_ANY_ERROR:
        return
    block_size = sum(index == indices[0] + offset for offset, index in enumerate(indices))
    earlier_rows = list(rows)
    for index in reversed(indices[max(block_size - 1, MIN_SUPPORT) :]):
        earlier_rows[index] = rows[index]._replace(expected_output="")
        yield list(earlier_rows)


def have_new_symbols(features: ProgramFeatures, rows: Sequence[TableRow], correct_rows: Sequence[TableRow]) -> bool:
    """Return whether each of `rows` has a character class, outside its values, that none of `correct_rows` has."""

    def collect_classes(row: TableRow) -> set[str]:
        return set(classify_characters(features.mask_values(row.input_text)))

    known_classes = set[str]().union(*map(collect_classes, correct_rows))
    return not any(collect_classes(row) <= known_classes for row in rows)


def measure_filled_share(policy: AbstentionPolicy | None, rows: Sequence[TableRow]) -> float:
    """Return the share of a sample of the unlabeled ones among `rows` that `policy` answers, or 1 if there are none."""
    sample = rows[:: len(rows) // _MAX_SAMPLE_ROWS + 1]
    texts = [row.input_text for row in sample if not (row.expected_output or row.unreadable_reason)]
    answers = policy.compute_accepted_answers(texts) if policy else []
    return sum(map(bool, answers)) / len(texts) if texts else 1
