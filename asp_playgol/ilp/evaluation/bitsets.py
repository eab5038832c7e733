"""Sets of table rows as Python integers, so that a conjunction of two tests is one `&`."""

import numpy as np

from asp_playgol.ilp.evaluation.joins import BindingTable, Column, mark_run_ends

MAX_BITSET_SIZE = 30
"""The number of bits that a bitset may have when it is passed to clingo as one integer."""


def pack_bits(column: Column) -> int:
    """Return the bitset whose bit `i` is `column[i]`."""
    return int.from_bytes(np.packbits(column, bitorder="little").tobytes(), "little")


def unpack_bits(bitset: int, bit_count: int) -> Column:
    """Return the lowest `bit_count` bits of `bitset` as a Boolean column."""
    packed = np.frombuffer(bitset.to_bytes(bit_count // 8 + 1, "little"), np.uint8)
    return np.unpackbits(packed, count=bit_count, bitorder="little").view(bool)


class CoverageCounter:
    """Counts the examples of `table` that have a row in a bitset. Ids from `first_negative` on are negative examples.

    The rows of one example form a bit field. Adding all ones to the field's lower bits carries into its top bit exactly
    if one of them is set, so one addition tests every example.
    """

    def __init__(self, table: BindingTable, first_negative: int) -> None:
        self.all_rows = (1 << len(table)) - 1
        self.positive_row_count = int(table.example_ids.searchsorted(first_negative))
        top_bits = pack_bits(mark_run_ends(table.example_ids))
        self._positive_top_bits = top_bits & ((1 << self.positive_row_count) - 1)
        self._negative_top_bits = top_bits ^ self._positive_top_bits
        self._lower_bits = self.all_rows ^ top_bits

    def count_examples(self, rows: int) -> tuple[int, int]:
        """Return the numbers of positive and of negative examples with a row in the bitset `rows`."""
        nonempty = ((rows & self._lower_bits) + self._lower_bits) | rows
        return (nonempty & self._positive_top_bits).bit_count(), (nonempty & self._negative_top_bits).bit_count()
