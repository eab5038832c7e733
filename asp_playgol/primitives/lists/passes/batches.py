"""Operations on a `ListBatch`. Each takes a few NumPy calls, however many lists the batch has."""

from collections.abc import Callable

import numpy as np

from asp_playgol.domain.passes import ListBatch

type BatchOperator = Callable[[ListBatch, ListBatch], ListBatch]


def is_present(batch: ListBatch) -> ListBatch:
    """Return the mask of the elements that are not padding, which is the only value that differs from itself."""
    mask: ListBatch = batch == batch
    return mask


def count_true(mask: ListBatch) -> ListBatch:
    """Return the number of true values in each column of `mask`, which has fewer than 128 rows."""
    counts: ListBatch = mask.view(np.int8).sum(axis=0, dtype=np.int8)
    return counts


def count_elements(batch: ListBatch) -> ListBatch:
    return count_true(is_present(batch))


def list_indexes(batch: ListBatch) -> ListBatch:
    """Return the row indexes of `batch` as one column."""
    return np.arange(len(batch), dtype=np.int8)[:, None]


def convert_to_counts(numbers: ListBatch, batch: ListBatch) -> ListBatch:
    """Return `numbers` as integers from 0 to the row count of `batch`. A missing number gives 0."""
    counts: ListBatch = np.fmin(np.fmax(numbers, 0), len(batch)).astype(np.int8)
    return counts


def mask_elements(batch: ListBatch, mask: ListBatch) -> ListBatch:
    """Return `batch` with padding wherever `mask` is false."""
    masked: ListBatch = batch * mask / mask  # 0 / 0 is NaN, and several times faster than `np.where`
    return masked


def replace_elements(batch: ListBatch, numbers: ListBatch) -> ListBatch:
    """Return `numbers`, with the padding and the type of `batch`."""
    replaced: ListBatch = batch * 0 + np.asarray(numbers, batch.dtype)
    return replaced


def fill_missing(batch: ListBatch, default: ListBatch) -> ListBatch:
    return np.where(is_present(batch), batch, default)


def invalidate_lists(batch: ListBatch, mismatches: ListBatch) -> ListBatch:
    """Return `batch` with the lists marked as invalid whose column of `mismatches` has a true value."""
    return np.where(mismatches.any(axis=0), np.inf, batch)


def wrap_numbers(numbers: ListBatch, batch: ListBatch) -> ListBatch:
    """Return a batch like `batch` whose lists each hold one of `numbers`."""
    wrapped = np.full_like(batch, np.nan)
    wrapped[0] = numbers
    return wrapped


def shift_rows(batch: ListBatch, offset: int) -> ListBatch:
    """Return the batch whose row i is row i + `offset` of `batch`, or padding if there is none."""
    shifted = np.full_like(batch, np.nan)
    if offset >= 0:
        shifted[: max(len(batch) - offset, 0)] = batch[offset:]
    else:
        shifted[-offset:] = batch[:offset]
    return shifted


def gather_rows(batch: ListBatch, rows: ListBatch) -> ListBatch:
    """Return for each of `rows` the element at that index in the same column, or padding if it is out of range."""
    padded = np.concatenate([batch, np.full_like(batch[:1], np.nan)])
    rows = np.minimum(rows.astype(np.uint8), len(batch))  # a negative index becomes a large one
    return padded.take(_flatten_indexes(rows, batch))


def _flatten_indexes(rows: ListBatch, batch: ListBatch) -> ListBatch:
    """Return for each of `rows` the index of that element of its column in `batch.ravel()`."""
    column_count = batch.shape[1]
    indexes: ListBatch = np.multiply(rows, column_count, dtype=np.int32) + np.arange(column_count, dtype=np.int32)
    return indexes.astype(np.intp)


def accumulate_rows(operator: BatchOperator, batch: ListBatch) -> ListBatch:
    """Return the running fold of each list. It is several times faster than `ufunc.accumulate` on this axis."""
    results = batch.copy()
    for row in range(1, len(batch)):
        results[row] = operator(results[row - 1], batch[row])
    return results


def select_elements(batch: ListBatch, mask: ListBatch, row_count: int | None = None) -> ListBatch:
    """Return the lists of the elements for which `mask` is true, truncated to `row_count` rows."""
    mask = mask & is_present(batch)
    positions = accumulate_rows(np.add, mask.view(np.int8)) * mask  # row 0 receives the elements that are dropped
    selected = np.full((len(batch) + 1, batch.shape[1]), np.nan, batch.dtype)
    selected.ravel()[_flatten_indexes(positions, batch)] = batch
    return selected[1:][:row_count]


def reverse_lists(batch: ListBatch) -> ListBatch:
    return gather_rows(batch, count_elements(batch) - 1 - list_indexes(batch))


def take_elements(batch: ListBatch, counts: ListBatch) -> ListBatch:
    return mask_elements(batch, list_indexes(batch) < counts)


def drop_elements(batch: ListBatch, counts: ListBatch) -> ListBatch:
    return gather_rows(batch, list_indexes(batch) + np.maximum(counts, 0))


def concatenate_lists(first: ListBatch, second: ListBatch) -> ListBatch:
    return fill_missing(first, gather_rows(second, list_indexes(first) - count_elements(first)))


def remove_prefix(batch: ListBatch, prefix: ListBatch) -> ListBatch:
    """Return each list without its `prefix`. A list that does not start with it is invalid."""
    is_valid = ~((batch != prefix) & is_present(prefix)).any(axis=0)
    results = np.full_like(batch, np.inf)
    results[:, is_valid] = drop_elements(batch[:, is_valid], count_elements(prefix)[is_valid])
    return results


def remove_suffix(batch: ListBatch, suffix: ListBatch) -> ListBatch:
    """Return each list without its `suffix`. A list that does not end with it is invalid."""
    remaining_counts = count_elements(batch) - count_elements(suffix)
    mismatches = (drop_elements(batch, remaining_counts) != suffix) & is_present(suffix)
    return invalidate_lists(take_elements(batch, remaining_counts), mismatches)


def interleave_lists(first: ListBatch, second: ListBatch) -> ListBatch:
    """Return each element of `first`, followed by that of `second` at the same index, if there is one."""
    pairs = np.stack([first, replace_elements(first, second)], axis=1).reshape(-1, first.shape[1])
    return select_elements(pairs, is_present(pairs), len(first))


def remove_interleaved(batch: ListBatch, second: ListBatch) -> ListBatch:
    """Return the elements at even indexes. A list is invalid unless its others are those of `second`."""
    odd_elements = batch[1::2]
    expected = second[: len(odd_elements)]
    mismatches = (odd_elements != expected) & is_present(odd_elements)
    even_elements = np.full_like(batch, np.nan)
    even_elements[: len(batch) - len(odd_elements)] = batch[::2]
    return invalidate_lists(even_elements, mismatches)


def expand_elements(batch: ListBatch, counts: ListBatch) -> tuple[ListBatch, ListBatch]:
    """Return the lists with each element repeated by its item of `counts`, and the index of each copy in its run."""
    ends = accumulate_rows(np.add, np.fmax(replace_elements(batch, counts), 0))
    indexes = list_indexes(batch)
    source_rows = sum((indexes >= end).view(np.int8) for end in ends)
    starts = np.fmax(gather_rows(ends, source_rows - 1), 0)  # type: ignore[arg-type]
    return gather_rows(batch, source_rows), indexes - starts  # type: ignore[arg-type]


def count_matches(relation: BatchOperator, batch: ListBatch, other: ListBatch) -> ListBatch:
    """Return for each element of `batch` the number of elements of `other` that are in `relation` to it."""
    return replace_elements(batch, sum(relation(row, batch).view(np.int8) for row in other))  # type: ignore[arg-type]


def find_repeats(batch: ListBatch) -> ListBatch:
    """Return the mask of the elements that equal an earlier one."""
    repeats = np.zeros(batch.shape, bool)
    for offset in range(1, len(batch)):
        repeats[offset:] |= batch[offset:] == batch[:-offset]
    return repeats
