"""NumPy helpers."""

import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]

_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 divided by the golden ratio


def hash_elements(values: Array) -> Array:
    """Return a nonlinear 64-bit hash of each of `values`, so that sums of hashes rarely collide."""
    hashes = values.astype(np.uint64) * _HASH_MULTIPLIER
    hashes ^= hashes >> np.uint64(29)
    hashes *= _HASH_MULTIPLIER
    hashes ^= hashes >> np.uint64(32)
    return hashes.view(np.int64)


def grow_array(array: Array, *min_shape: int) -> Array:
    """Return `array`, or a zero-padded copy, whose leading axes have at least `min_shape`. Growth is geometric."""
    if all(map(operator.le, min_shape, array.shape)):
        return array
    size_pairs = zip(min_shape, array.shape, strict=False)
    new_sizes = [size if min_size <= size else max(min_size, size * 3 // 2) for min_size, size in size_pairs]
    padded = np.zeros([*new_sizes, *array.shape[len(min_shape) :]], array.dtype)
    padded[tuple(map(slice, array.shape))] = array
    return padded


def make_mask(size: int, indices: Array) -> Array:
    """Return a Boolean array of length `size` that is true at `indices`."""
    mask = np.zeros(size, bool)
    mask[indices] = True
    return mask


def index_distinct_values(values: Array, value_count: int) -> tuple[Array, Array]:
    """Return the distinct `values`, which are below `value_count`, and the index of each value among those."""
    is_present = make_mask(value_count, values)
    return is_present.nonzero()[0], (is_present.cumsum() - 1).take(values)


def minimize_by_group(groups: Array, values: Array, group_count: int, initial: float) -> Array:
    """Return for each group the minimum of `initial` and its `values`. `groups` has the group of each value."""
    minima = np.full(group_count, initial)
    np.minimum.at(minima, groups, values)
    return minima


def group_equal_values(values: Array) -> tuple[Array, Array]:
    """Return the index of one representative for each distinct element of `values`, and the group of every element."""
    order = values.argsort()
    sorted_values = values[order]
    starts_group = np.ones(len(values), bool)
    starts_group[1:] = sorted_values[1:] != sorted_values[:-1]
    groups = np.empty(len(values), np.intp)
    groups[order] = starts_group.cumsum() - 1
    return order[starts_group], groups
