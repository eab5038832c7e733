"""Enumerates the pipelines that fit the examples, by a forward and a backward search that meet in a hash table."""

import math
from collections.abc import Callable, Iterator
from itertools import accumulate, count, takewhile
from statistics import median_high
from typing import NamedTuple

import numpy as np

from asp_playgol.domain.passes import Pass, PassLanguage, Pipeline, PipelineStep
from asp_playgol.solver.budget import Budget
from asp_playgol.synthesis.search.pipelines.bank import Extensions, ResultBank
from asp_playgol.synthesis.search.pipelines.goals import GoalSet
from asp_playgol.synthesis.search.pipelines.results import apply_pass, create_results, get_max_magnitude
from asp_playgol.synthesis.transitions.arrays import Array

_LEVEL_BITS = 2
"""The width of a level. No pass may have fewer bits, so that its operands are in earlier levels."""
_LEVEL_GROWTH = 2**_LEVEL_BITS
_ELEMENTS_PER_WORK = 500
_PASS_CALL_ELEMENTS = 4_000
"""The overhead of one call of a pass, as the number of elements that take as long."""
_MIN_FILTER_ELEMENTS = 3
"""Extensions are first evaluated on the fewest examples whose outputs have this many distinct elements."""
_MAX_MATCHES = 8
"""The number of pipelines that one lookup yields. The others are dearer."""


class PipelineBounds(NamedTuple):
    """The sizes of the forward and the backward search."""

    max_bank_elements: int
    max_goal_count: int
    """The number of goals that one step of the backward search expands."""
    argument_count: int
    """The number of lists, and of numbers, that the backward search tries as arguments."""


class PipelineMatch(NamedTuple):
    bits: int
    pipeline: Pipeline


def _iter_levels() -> Iterator[range]:
    return (range(bits, bits + _LEVEL_BITS) for bits in count(1, _LEVEL_BITS))


class PipelineEnumerator:
    """Searches level by level, in order of bits. Once the bank is full, its extensions are checked and discarded."""

    def __init__(
        self,
        language: PassLanguage,
        bounds: PipelineBounds,
        budget: Budget,
        get_max_bits: Callable[[], float] = lambda: math.inf,
    ) -> None:
        """Only pipelines with fewer bits than `get_max_bits()` are yielded."""
        self._bounds = bounds
        self._budget = budget
        self._get_max_bits = get_max_bits
        self._last_passes: list[Pass | None] = [None, *language.likely_last_passes]
        self._typical_pass_bits = median_high(list_pass.bits for list_pass in language.passes)
        # The first examples filter the extensions, so they should be the hardest to fit by chance.
        examples = sorted(language.examples, key=lambda example: (-len(set(example[1])), -len(set(example[0]))))
        lists = [items for example in examples for items in example]
        max_magnitude = max((abs(item) for items in lists for item in items), default=0)
        is_small = max_magnitude < get_max_magnitude(np.dtype(np.float32))
        dtype: np.dtype[np.floating] = np.dtype(np.float32) if is_small else np.dtype(np.float64)
        # With a spare row, a list that a pass has truncated differs from every output.
        row_count = max(1, *map(len, lists)) + 1
        inputs, outputs = (create_results(side, row_count, dtype) for side in zip(*examples, strict=True))
        self._outputs = outputs
        self._example_count = len(examples)
        element_counts = accumulate(len(set(output)) for _, output in examples[:-1])
        self._filter_count = 1 + sum(element_count < _MIN_FILTER_ELEMENTS for element_count in element_counts)
        self._bank = ResultBank(language.passes, inputs)
        self._goals = GoalSet(language.passes, outputs, self._bank)

    def iter_matches(self) -> Iterator[PipelineMatch]:
        """Yield pipelines that fit the examples, nearly in order of bits."""
        bank, bounds = self._bank, self._bounds
        yield from self._match_bank(0)
        for level in takewhile(self._may_have_matches, _iter_levels()):
            if self._is_bank_full:
                for extensions in bank.iter_extensions(level, self._filter_count):
                    if not self._may_have_matches(level):
                        return
                    yield from self._match_extensions(extensions)
                continue
            first_id = len(bank)
            self._store_level(level)
            yield from self._match_bank(first_id)
            if (self._is_bank_full or self._typical_pass_bits in level) and self._may_have_matches(level):
                self._goals.expand_goals(bounds.max_goal_count, bounds.argument_count, self._consume_elements)
                yield from self._match_bank(0)

    def find_partial_matches(self, min_example_count: int) -> list[PipelineMatch]:
        """Fill the bank, and return the cheapest pipeline for each set of `min_example_count` or more examples.

        They are in order of their bits for each example. One is omitted if a cheaper one fits all of its examples.
        """
        bank = self._bank
        for level in takewhile(lambda level: self._may_have_matches(level) and not self._is_bank_full, _iter_levels()):
            self._store_level(level)
        fits = ((bank.results == self._outputs) | (np.isnan(bank.results) & np.isnan(self._outputs))).all(axis=0).T
        ids = np.flatnonzero(fits.sum(axis=1) >= min_example_count)
        ids = np.sort(ids[np.unique(fits[ids], axis=0, return_index=True)[1]])
        is_subset = ~(fits[ids] @ ~fits[ids].T)
        ids = ids[~np.tril(is_subset, -1).any(axis=1)]
        ids = ids[((bank.bits[ids] + self._typical_pass_bits) / fits[ids].sum(axis=1)).argsort(kind="stable")]
        return [PipelineMatch(bank.bits.item(result_id), bank.get_pipeline(result_id)) for result_id in ids.tolist()]

    @property
    def _is_bank_full(self) -> bool:
        return bool(self._bank.results.size * _LEVEL_GROWTH > self._bounds.max_bank_elements)

    def _store_level(self, level: range) -> None:
        extensions = self._bank.iter_extensions(level, self._example_count)
        if evaluated := [(item, self._compute_results(item)) for item in extensions]:
            self._bank.add_results(evaluated)
            self._consume_elements(_LEVEL_GROWTH * sum(results.size for _, results in evaluated))

    def _may_have_matches(self, level: range) -> bool:
        """Return whether an extension from `level` on can be yielded."""
        max_extension_bits = 2 * (int(self._bank.bits[-1]) + self._typical_pass_bits)
        return level.start < min(self._get_max_bits(), max_extension_bits)

    def _consume_elements(self, element_count: int) -> None:
        self._budget.consume_work(element_count // _ELEMENTS_PER_WORK)

    def _compute_results(self, extensions: Extensions, example_count: int | None = None) -> Array:
        results = self._bank.evaluate_extensions(extensions, example_count or self._example_count)
        self._consume_elements(results.size + _PASS_CALL_ELEMENTS * len(extensions.pass_indexes))
        return results

    def _apply_last_pass(self, last_pass: Pass | None, results: Array) -> Array:
        self._consume_elements(results.size // 2 + _PASS_CALL_ELEMENTS)
        return apply_pass(last_pass, results) if last_pass else results

    def _match_bank(self, first_id: int) -> Iterator[PipelineMatch]:
        """Yield the matches among the results of the bank from `first_id` on, in order of bits."""
        bank = self._bank
        if first_id == len(bank):
            return
        results = np.ascontiguousarray(bank.results[:, :, first_id:])
        matches = (
            self._find_matches(results, bank.bits[first_id:], lambda index: bank.get_pipeline(first_id + index), item)
            for item in self._last_passes
        )
        for match in sorted((match for group in matches for match in group), key=lambda match: match.bits):
            if match.bits < self._get_max_bits():
                yield match

    def _match_extensions(self, extensions: Extensions) -> Iterator[PipelineMatch]:
        """Yield the matches among `extensions`. Only those that pass the filter are evaluated on all examples."""
        results = self._compute_results(extensions, self._filter_count)
        for last_pass in self._last_passes:
            indexes, _ = self._goals.find_goals(self._apply_last_pass(last_pass, results))
            for survivors in extensions.split_by_pass(indexes) if len(indexes) else ():
                calls = survivors.select_calls(np.arange(survivors.operands.shape[1]))
                yield from self._find_matches(
                    self._compute_results(survivors),
                    self._bank.measure_calls(calls),
                    lambda index, calls=calls: self._bank.decode_call(calls[:, index]),  # type: ignore[misc]
                    last_pass,
                )

    def _find_matches(
        self, results: Array, bits: Array, get_pipeline: Callable[[int], Pipeline], last_pass: Pass | None
    ) -> Iterator[PipelineMatch]:
        """Yield the cheapest pipelines whose `results` are goals after `last_pass`, completed to the outputs."""
        indexes, goal_ids = self._goals.find_goals(self._apply_last_pass(last_pass, results))
        total_bits = bits[indexes] + self._goals.bits[goal_ids] + (last_pass.bits if last_pass else 0)
        last_steps = (PipelineStep(last_pass),) if last_pass else ()
        for position in total_bits.argsort(kind="stable")[:_MAX_MATCHES].tolist():
            if total_bits[position] < self._get_max_bits():
                pipeline = (*get_pipeline(indexes.item(position)), *last_steps)
                yield PipelineMatch(
                    total_bits.item(position), self._goals.complete_pipeline(pipeline, goal_ids.item(position))
                )
