"""Forward search: the distinct results of the cheapest pipelines, and the ways to extend those by one pass."""

from collections.abc import Iterator, Sequence
from itertools import batched
from typing import NamedTuple

import numpy as np

from asp_playgol.domain.passes import ArgumentKind, Pass, Pipeline, PipelineStep
from asp_playgol.synthesis.search.pipelines.results import (
    HashIndex,
    apply_pass,
    hash_results,
    is_exact,
    select_new_hashes,
)
from asp_playgol.synthesis.transitions.arrays import Array

PAIR_BITS = 2
"""The bits of taking an argument that is the operand itself, or that is computed from the input."""
_CHUNK_ELEMENTS = 1 << 17  # a chunk's temporary arrays stay in the processor's cache
_BITS, _OPERAND, _ARGUMENT, _SOURCE, _PASS = range(5)
"""The rows of a matrix of calls. `_OPERAND` and `_ARGUMENT` are ids in the bank, and `_BITS` is their total.

`_SOURCE` is the index of the pass that computes the argument from the operand, or one of the next two values.
"""
_FROM_INPUT, _SAME_LIST = -1, -2


class Extensions(NamedTuple):
    """Each of the passes with the indexes `pass_indexes`, applied to each column of `operands`. Passes vary slowest."""

    pass_indexes: Array
    operands: Array
    """A matrix of calls without its last row."""

    def select_calls(self, indexes: Array) -> Array:
        """Return the matrix of calls of the extensions at `indexes`."""
        pass_positions, columns = np.divmod(indexes, self.operands.shape[1])
        return np.vstack([self.operands[:, columns], self.pass_indexes[pass_positions]])

    def split_by_pass(self, indexes: Array) -> Iterator[Extensions]:
        """Yield the extensions at `indexes`, for one pass at a time."""
        calls = self.select_calls(indexes)
        for pass_index in np.unique(calls[_PASS]):
            yield Extensions(np.array([pass_index]), calls[:_PASS, calls[_PASS] == pass_index])


class ResultBank:
    """Holds one pipeline for each distinct result, in order of bits. Id 0 is the empty pipeline."""

    def __init__(self, passes: Sequence[Pass], inputs: Array) -> None:
        self._passes = passes
        self._pass_bits = np.array([list_pass.bits for list_pass in passes])
        self._is_unary = np.array([list_pass.argument_kind is ArgumentKind.NONE for list_pass in passes])
        self._pass_groups: dict[tuple[int, ArgumentKind], list[int]] = {}
        # Passes without an argument come first and so win ties, since their code is shorter.
        for index in np.lexsort((self._pass_bits, ~self._is_unary)).tolist():
            self._pass_groups.setdefault((passes[index].bits, passes[index].argument_kind), []).append(index)
        self.results = inputs
        self.bits = np.zeros(1, np.intp)
        self._filter_results = inputs
        self._hashes = hash_results(inputs)
        self._calls = np.zeros((_PASS + 1, 1), np.intp)
        self._derived_pairs = np.array([[PAIR_BITS, 0, 0, _SAME_LIST]]).T
        """The operands with an argument that is derived from them by at most one pass."""
        self.is_number = np.isnan(inputs[1]).all(axis=0)
        """Whether each result has at most one element in every example."""

    def __len__(self) -> int:
        return len(self.bits)

    def iter_extensions(self, bit_range: range, example_count: int) -> Iterator[Extensions]:
        """Yield the extensions whose bits are in `bit_range`, in chunks of a size for `example_count` examples."""
        chunk_size = _CHUNK_ELEMENTS // (len(self.results) * example_count)
        for (pass_bits, argument_kind), pass_indexes in self._pass_groups.items():
            for operands in self._iter_operands(bit_range.start - pass_bits, bit_range.stop - pass_bits, argument_kind):
                for start in range(0, operands.shape[1], chunk_size):
                    chunk = operands[:, start : start + chunk_size]
                    for indexes in batched(pass_indexes, chunk_size // chunk.shape[1], strict=False):
                        yield Extensions(np.array(indexes), chunk)

    def evaluate_extensions(self, extensions: Extensions, example_count: int) -> Array:
        """Return the results of `extensions` on the first `example_count` examples."""
        if example_count < self.results.shape[1] and self._filter_results.shape[1:] != (example_count, len(self)):
            self._filter_results = np.ascontiguousarray(self.results[:, :example_count])
        source = self._filter_results if example_count < self.results.shape[1] else self.results
        rows = [_OPERAND] if self._is_unary[extensions.pass_indexes[0]] else [_OPERAND, _ARGUMENT]
        operands = [source.take(ids, axis=2) for ids in extensions.operands[rows]]
        results = [apply_pass(self._passes[index], *operands) for index in extensions.pass_indexes.tolist()]
        return np.concatenate(results, axis=2) if len(results) > 1 else results[0]

    def add_results(self, evaluated: Sequence[tuple[Extensions, Array]]) -> None:
        """Add the cheapest of the `evaluated` extensions for each new result. All cost more than those in the bank."""
        hashes = np.concatenate([hash_results(results) for _, results in evaluated])
        calls = np.hstack([item.select_calls(np.arange(results.shape[2])) for item, results in evaluated])
        bits = self.measure_calls(calls)
        selected = select_new_hashes(self._hashes, hashes, bits)
        results = np.concatenate([results for _, results in evaluated], axis=2).take(selected, axis=2)
        is_useful = is_exact(results) & ~np.isnan(results[0]).all(axis=0)
        selected, results = selected[is_useful], results.compress(is_useful, axis=2)
        new_ids = np.arange(len(self), len(self) + len(selected))
        self.results = np.concatenate([self.results, results], axis=2)
        self.is_number = np.isnan(self.results[1]).all(axis=0)
        self.bits = np.concatenate([self.bits, bits[selected]])
        self._hashes = np.concatenate([self._hashes, hashes[selected]])
        self._calls = np.hstack([self._calls, calls[:, selected]])

        unary_indexes = np.flatnonzero(self._is_unary[calls[_PASS]])
        unary_indexes = unary_indexes[bits[unary_indexes].argsort(kind="stable")]
        positions, result_ids = HashIndex(self._hashes).find_positions(hashes[unary_indexes])
        indexes = unary_indexes[positions]
        edges = np.vstack([bits[indexes], calls[_OPERAND, indexes], result_ids, calls[_PASS, indexes]])
        edges = edges[:, edges[_ARGUMENT] != edges[_OPERAND]]
        _, first_edges = np.unique(edges[_OPERAND] * len(self) + edges[_ARGUMENT], return_index=True)
        same_lists = np.vstack([bits[selected] + PAIR_BITS, new_ids, new_ids, np.full_like(new_ids, _SAME_LIST)])
        self._derived_pairs = np.hstack([self._derived_pairs, edges[:, first_edges], same_lists])

    def measure_calls(self, calls: Array) -> Array:
        """Return the bits of the pipeline that ends with each of `calls`."""
        bits: Array = calls[_BITS] + self._pass_bits[calls[_PASS]]
        return bits

    def get_pipeline(self, result_id: int) -> Pipeline:
        return self.decode_call(self._calls[:, result_id]) if result_id else ()

    def decode_call(self, call: Array) -> Pipeline:
        """Return the pipeline that ends with `call`, a column of a matrix of calls."""
        _, operand_id, argument_id, source, pass_index = call.tolist()
        list_pass, operand = self._passes[pass_index], self.get_pipeline(operand_id)
        if source == _FROM_INPUT:
            return (PipelineStep(list_pass, operand, self.get_pipeline(argument_id)),)
        argument = () if source == _SAME_LIST else (PipelineStep(self._passes[source]),)
        return *operand, PipelineStep(list_pass, (), argument)

    def _select_ids(self, min_bits: int, stop_bits: int) -> Array:
        return np.arange(*self.bits.searchsorted([min_bits, stop_bits]))

    def _iter_operands(self, min_bits: int, stop_bits: int, argument_kind: ArgumentKind) -> Iterator[Array]:
        """Yield matrices of the operands, with arguments of `argument_kind`, from `min_bits` to below `stop_bits`."""
        if argument_kind is ArgumentKind.NONE:
            ids = self._select_ids(min_bits, stop_bits)
            yield np.vstack([self.bits[ids], ids, ids, np.full_like(ids, _SAME_LIST)])
            return
        is_argument = self.is_number == (argument_kind is ArgumentKind.NUMBER)
        pairs = self._derived_pairs
        blocks = [pairs[:, (min_bits <= pairs[_BITS]) & (pairs[_BITS] < stop_bits) & is_argument[pairs[_ARGUMENT]]]]
        for bits in range(stop_bits - PAIR_BITS):
            arguments = self._select_ids(bits, bits + 1)
            operands = self._select_ids(min_bits - PAIR_BITS - bits, stop_bits - PAIR_BITS - bits)
            arguments = arguments[is_argument[arguments]]
            if len(arguments) and len(operands):
                operands, arguments = operands.repeat(len(arguments)), np.tile(arguments, len(operands))
                total_bits = self.bits[operands] + bits + PAIR_BITS
                blocks.append(np.vstack([total_bits, operands, arguments, np.full_like(operands, _FROM_INPUT)]))
        yield np.hstack(blocks)
