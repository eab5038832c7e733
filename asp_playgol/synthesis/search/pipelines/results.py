"""Results: the lists that pipelines give on all examples, in an array with the axes element, example and pipeline."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from asp_playgol.domain.passes import Pass
from asp_playgol.synthesis.transitions.arrays import Array, hash_elements

_BUCKET_BITS = 20


@cache
def get_max_magnitude(dtype: np.dtype[np.floating]) -> int:
    """Return a bound below which `dtype` holds every integer exactly."""
    return int(2 ** np.finfo(dtype).nmant)


def create_results(lists: Sequence[Sequence[int]], row_count: int, dtype: np.dtype[np.floating]) -> Array:
    """Return the result of one pipeline that gives `lists`, one for each example."""
    results = np.full((row_count, len(lists), 1), np.nan, dtype)
    for example_index, items in enumerate(lists):
        results[: len(items), example_index, 0] = items
    return results


@np.errstate(all="ignore")
def apply_pass(list_pass: Pass, *operands: Array, inverse: bool = False) -> Array:
    """Return the results of `list_pass`, or of its inverse, on `operands`, which are results of equal shape."""
    function = list_pass.invert if inverse else list_pass.evaluate
    assert function
    return function(*(operand.reshape(len(operand), -1) for operand in operands)).reshape(operands[0].shape)


@np.errstate(all="ignore")
def hash_results(results: Array) -> Array:
    """Return a 64-bit hash of each result: a linear function of its elements, with pseudorandom weights."""
    row_weights, example_weights = _get_weights(*results.shape[:2], results.itemsize)
    # Padding is cast to 0 or to the least integer, depending on the processor. With the offset, no element is.
    integers = (results + (get_max_magnitude(results.dtype) - 1)).astype(row_weights.dtype)
    hashes: Array = np.einsum("e,ep", example_weights, np.einsum("r,rep", row_weights, integers))
    return hashes


@cache
def _get_weights(row_count: int, example_count: int, byte_count: int) -> tuple[Array, Array]:
    """Return odd weights for the rows, of `byte_count` bytes, and for the examples."""
    weights = hash_elements(np.arange(1, row_count + example_count + 1)) | 1
    return weights[:row_count].astype(f"i{byte_count}"), weights[row_count:]


def is_exact(results: Array) -> Array:
    """Return for each result whether all its numbers are finite, and small enough to be exact."""
    is_valid: Array = ~(np.abs(results) >= get_max_magnitude(results.dtype)).any(axis=(0, 1))
    return is_valid


def select_new_hashes(known_hashes: Array, hashes: Array, bits: Array) -> Array:
    """Return the index with the least `bits` of each of `hashes` that is not in `known_hashes`, in order of `bits`."""
    order = bits.argsort(kind="stable")
    _, first_positions = np.unique(np.concatenate([known_hashes, hashes[order]]), return_index=True)
    indexes: Array = order[np.sort(first_positions)[len(known_hashes) :] - len(known_hashes)]
    return indexes


class HashIndex:
    """Finds the positions of hashes in an array. A table of their leading bits rejects most others in one access."""

    def __init__(self, hashes: Array) -> None:
        self._order = hashes.argsort()
        self._sorted_hashes = hashes[self._order]
        self._has_bucket = np.zeros(1 << _BUCKET_BITS, bool)
        self._has_bucket[_get_buckets(hashes)] = True

    def find_positions(self, hashes: Array) -> tuple[Array, Array]:
        """Return the indexes of the `hashes` that are in the array, and a position of each."""
        indexes = np.flatnonzero(self._has_bucket[_get_buckets(hashes)])
        ranks = np.minimum(self._sorted_hashes.searchsorted(hashes[indexes]), len(self._order) - 1)
        is_found = self._sorted_hashes[ranks] == hashes[indexes]
        return indexes[is_found], self._order[ranks[is_found]]


def _get_buckets(hashes: Array) -> Array:
    return hashes >> (64 - _BUCKET_BITS)  # a negative bucket counts from the end
