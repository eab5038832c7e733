"""Sets of small integers, stored as the bits of a Python integer."""

from collections.abc import Sequence


def get_lowest_bit_index(bitset: int) -> int:
    """Return the smallest element of `bitset`, or -1 if it is empty."""
    return (bitset & -bitset).bit_length() - 1


def list_bits(bitset: int) -> list[int]:
    """Return the elements of `bitset` in ascending order."""
    elements = []
    while bitset:
        elements.append(get_lowest_bit_index(bitset))
        bitset &= bitset - 1
    return elements


def group_indices_by_value(values: Sequence[int]) -> dict[int, int]:
    """Return, for each distinct element of `values`, the bitset of its indices."""
    bitsets: dict[int, int] = {}
    for index, value in enumerate(values):
        bitsets[value] = bitsets.get(value, 0) | 1 << index
    return bitsets
