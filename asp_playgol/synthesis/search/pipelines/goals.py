"""Backward search: results from which a few invertible passes lead to the outputs."""

from collections.abc import Callable, Sequence
from itertools import count
from math import isqrt
from typing import NamedTuple

import numpy as np

from asp_playgol.domain.passes import ArgumentKind, Pass, Pipeline, PipelineStep
from asp_playgol.synthesis.search.pipelines.bank import PAIR_BITS, ResultBank
from asp_playgol.synthesis.search.pipelines.results import (
    HashIndex,
    apply_pass,
    hash_results,
    is_exact,
    select_new_hashes,
)
from asp_playgol.synthesis.transitions.arrays import Array

_BEAM_DEPTH = 3
_LOOKUP_FACTOR = 3
"""The time of computing, hashing and storing an element, as a multiple of that of computing it."""
_ELEMENT_BITS = 3
"""A low estimate of the bits that an element of a goal has yet to cost. Shorter goals are expanded first."""


class _Derivation(NamedTuple):
    """The pass that leads from a goal to the goal `parent_id`, and the id of its argument in the bank."""

    list_pass: Pass
    parent_id: int
    argument_id: int


class GoalSet:
    """Distinct goals, each with the bits of the passes that remain after it. Id 0 is the outputs."""

    def __init__(self, passes: Sequence[Pass], outputs: Array, bank: ResultBank) -> None:
        self._passes = sorted((list_pass for list_pass in passes if list_pass.invert), key=lambda item: item.bits)
        self._bank = bank
        self._results = outputs
        self.bits = np.zeros(1, np.intp)
        self._hashes = hash_results(outputs)
        self._derivations: list[_Derivation | None] = [None]
        self._indexes: dict[int, HashIndex] = {}

    def find_goals(self, results: Array) -> tuple[Array, Array]:
        """Return the indexes of the `results` that are goals, and their ids. `results` may have only some examples."""
        example_count = results.shape[1]
        if example_count not in self._indexes:
            self._indexes[example_count] = HashIndex(hash_results(self._results[:, :example_count]))
        return self._indexes[example_count].find_positions(hash_results(results))

    def complete_pipeline(self, pipeline: Pipeline, goal_id: int) -> Pipeline:
        """Return `pipeline`, which reaches the goal `goal_id`, followed by the passes that lead to the outputs."""
        while derivation := self._derivations[goal_id]:
            list_pass, goal_id, argument_id = derivation
            if list_pass.argument_kind is ArgumentKind.NONE:
                pipeline = (*pipeline, PipelineStep(list_pass))
            else:
                pipeline = (PipelineStep(list_pass, pipeline, self._bank.get_pipeline(argument_id)),)
        return pipeline

    def expand_goals(self, goal_count: int, argument_count: int, consume_elements: Callable[[int], None]) -> None:
        """Run a beam search of width `goal_count`, with the cheapest `argument_count` arguments of each kind.

        After `_BEAM_DEPTH` steps, it follows only the best goal, for as long as each step gives a better one.
        """
        arguments = {
            ArgumentKind.NUMBER: np.flatnonzero(self._bank.is_number)[:argument_count],
            ArgumentKind.LIST: np.flatnonzero(~self._bank.is_number)[:argument_count],
        }
        expanded_ids = np.zeros(0, np.intp)
        for depth in count():
            order = (self.bits + _ELEMENT_BITS * (~np.isnan(self._results)).sum(axis=(0, 1))).argsort(kind="stable")
            if depth >= _BEAM_DEPTH:
                order = order[:1]
            goal_ids = order[~np.isin(order, expanded_ids)][:goal_count]
            if not len(goal_ids):
                break
            expanded_ids = np.concatenate([expanded_ids, goal_ids])
            consume_elements(self._add_inverses(ArgumentKind.NONE, goal_ids, np.zeros_like(goal_ids)))
            goal_ids = goal_ids[: isqrt(goal_count)]  # each is paired with every argument
            for kind, ids in arguments.items():
                if len(ids):
                    consume_elements(self._add_inverses(kind, goal_ids.repeat(len(ids)), np.tile(ids, len(goal_ids))))
        self._indexes.clear()

    def _add_inverses(self, kind: ArgumentKind, parent_ids: Array, argument_ids: Array) -> int:
        """Add the new goals that the passes of `kind` give. Return the number of elements that were computed."""
        parents = self._results.take(parent_ids, axis=2)
        arguments, base_bits = [], self.bits[parent_ids]
        if kind is not ArgumentKind.NONE:
            arguments = [self._bank.results.take(argument_ids, axis=2)]
            base_bits = base_bits + self._bank.bits[argument_ids] + PAIR_BITS
        passes = [list_pass for list_pass in self._passes if list_pass.argument_kind is kind]
        results, bits, origins = [], [], []
        for pass_index, list_pass in enumerate(passes):
            goals = apply_pass(list_pass, parents, *arguments, inverse=True)
            columns = np.flatnonzero(is_exact(goals))
            goals, expected, *selected_arguments = (item.take(columns, axis=2) for item in (goals, parents, *arguments))
            if len(columns):  # an inverse may be wrong where the pass is not surjective
                is_correct = hash_results(apply_pass(list_pass, goals, *selected_arguments)) == hash_results(expected)
                goals, columns = goals.compress(is_correct, axis=2), columns[is_correct]
            results.append(goals)
            bits.append(base_bits[columns] + list_pass.bits)
            origins += [(pass_index, column) for column in columns.tolist()]
        if origins:
            all_results, all_bits = np.concatenate(results, axis=2), np.concatenate(bits)
            hashes = hash_results(all_results)
            selected = select_new_hashes(self._hashes, hashes, all_bits)
            self._results = np.concatenate([self._results, all_results.take(selected, axis=2)], axis=2)
            self._hashes = np.concatenate([self._hashes, hashes[selected]])
            self.bits = np.concatenate([self.bits, all_bits[selected]])
            for pass_index, column in map(origins.__getitem__, selected.tolist()):
                self._derivations.append(
                    _Derivation(passes[pass_index], parent_ids.item(column), argument_ids.item(column))
                )
        return _LOOKUP_FACTOR * parents.size * len(passes)
