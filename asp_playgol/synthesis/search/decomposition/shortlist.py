"""Shortlists the steps and tests of a large table for case_tree.lp, by a beam search over partial case trees."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from asp_playgol.domain import STEP_COST
from asp_playgol.domain.deduction import BITS_PER_COST
from asp_playgol.solver.budget import Budget
from asp_playgol.synthesis.transitions.arrays import Array

_BEAM_WIDTH = 20
_SHORTLISTED_TREES = 4
_WORD_BITS = 64

type _Rows = bytes
"""A set of rows: the bytes of a packed Boolean array."""


class CostedOutcomes(NamedTuple):
    """Steps or tests, cheapest first. `outcomes` is a Boolean array by step or test, and then by row."""

    costs: Array
    outcomes: Array


class _Leaf(NamedTuple):
    """The best step for some rows, and the estimated cost of the rows that it gets wrong, which is 0 if none."""

    step: int
    error_cost: float


class _PartialTree(NamedTuple):
    estimated_cost: float
    tests: tuple[int, ...]
    partition: tuple[_Rows, ...]
    """The rows that reach each leaf."""


def shortlist_calls(
    steps: CostedOutcomes, tests: CostedOutcomes, max_tests: int, max_cost: float, budget: Budget
) -> tuple[list[int], list[int]]:
    """Return the indexes of the steps and of the tests in the cheapest trees found, which get every row right.

    A tree has at most `max_tests` tests, and costs less than `max_cost`. If none is found, the lists are empty.
    """
    search = _TreeSearch(steps, tests, budget)
    beam, complete_trees = [search.create_root()], []
    for remaining_tests in range(max_tests, -1, -1):
        complete_trees += [tree for tree in beam if search.is_complete(tree) and tree.estimated_cost < max_cost]
        cost_bound = min((tree.estimated_cost for tree in complete_trees), default=max_cost)
        parents = [tree for tree in beam if remaining_tests and search.can_improve(tree, cost_bound)]
        children = sorted((child for tree in parents for child in search.iter_children(tree)), reverse=True)
        beam = sorted({child.partition: child for child in children}.values())[:_BEAM_WIDTH]
    best_trees = sorted(complete_trees)[:_SHORTLISTED_TREES]
    step_indices = {search.choose_leaf(rows).step for tree in best_trees for rows in tree.partition}
    return sorted(step_indices), sorted({test for tree in best_trees for test in tree.tests})


class _TreeSearch:
    """Estimates the cost of a partial tree as that of its tests and steps, plus a code for its wrong rows."""

    def __init__(self, steps: CostedOutcomes, tests: CostedOutcomes, budget: Budget) -> None:
        self._steps = steps
        self._tests = tests
        self._budget = budget
        self._errors = _pack_rows(~steps.outcomes)
        self._satisfied = _pack_rows(tests.outcomes)
        self._row_count = steps.outcomes.shape[1]
        self._error_costs = _tabulate_error_costs(self._row_count, int(tests.costs[0] + steps.costs[0]))
        self.choose_leaf = cache(self._choose_leaf)
        self._choose_tests = cache(self._rank_tests)

    def create_root(self) -> _PartialTree:
        return self._create_tree((), (_pack_rows(np.ones((1, self._row_count), bool)).tobytes(),))

    def is_complete(self, tree: _PartialTree) -> bool:
        return not any(self.choose_leaf(rows).error_cost for rows in tree.partition)

    def can_improve(self, tree: _PartialTree, cost_bound: float) -> bool:
        """Return whether `tree` is incomplete, and could cost less than `cost_bound` with a test at each wrong leaf."""
        leaves = list(map(self.choose_leaf, tree.partition))
        final_steps = list({leaf.step for leaf in leaves if not leaf.error_cost})
        missing_tests = [0 for leaf in leaves if leaf.error_cost]
        min_cost = self._tests.costs[[*tree.tests, *missing_tests]].sum() + self._steps.costs[final_steps].sum()
        return bool(missing_tests) and min_cost + self._steps.costs[0] < cost_bound

    def iter_children(self, tree: _PartialTree) -> Iterator[_PartialTree]:
        """Yield `tree` with its first wrong leaf split by each of the best tests for that leaf."""
        split_rows = next(rows for rows in tree.partition if self.choose_leaf(rows).error_cost)
        other_rows = [rows for rows in tree.partition if rows != split_rows]
        words = np.frombuffer(split_rows, np.uint64)
        for test in self._choose_tests(split_rows):
            sides = (words & self._satisfied[test]).tobytes(), (words & ~self._satisfied[test]).tobytes()
            yield self._create_tree((*tree.tests, test), tuple(sorted([*other_rows, *sides])))

    def _create_tree(self, tests: tuple[int, ...], partition: tuple[_Rows, ...]) -> _PartialTree:
        leaves = list(map(self.choose_leaf, partition))
        step_cost = sum(self._steps.costs[step] for step in {leaf.step for leaf in leaves})
        error_cost = sum(leaf.error_cost for leaf in leaves)
        return _PartialTree(step_cost + sum(self._tests.costs[test] for test in tests) + error_cost, tests, partition)

    def _measure_errors(self, words: Array) -> Array:
        """Return the cost of the errors of each step on the packed rows `words`."""
        error_costs: Array = self._error_costs[_count_rows(words), _count_rows(self._errors & words)]
        return error_costs

    def _choose_leaf(self, rows: _Rows) -> _Leaf:
        """Return the cheapest step that gets all of `rows` right, or else the cheapest together with its errors."""
        error_costs = self._measure_errors(np.frombuffer(rows, np.uint64))
        step = int((self._steps.costs + error_costs if error_costs.all() else error_costs).argmin())
        return _Leaf(step, float(error_costs[step]))

    def _select_steps(self, words: Array) -> Array:
        """Return the steps that estimate the splits of `words`: the cheapest and best, overall and for each row."""
        order = np.argsort(self._steps.costs + self._measure_errors(words), kind="stable")
        is_member = np.unpackbits(words.view(np.uint8), count=self._row_count).astype(bool)
        outcomes = self._steps.outcomes[:, is_member]
        best_steps, cheapest_steps = order[outcomes[order].argmax(axis=0)], outcomes.argmax(axis=0)
        return np.unique(
            np.concatenate([best_steps, cheapest_steps, order[:_BEAM_WIDTH], np.sort(order)[:_BEAM_WIDTH]])
        )

    def _rank_tests(self, rows: _Rows) -> list[int]:
        """Return the `_BEAM_WIDTH` tests that split `rows` with the least estimated cost."""
        words = np.frombuffer(rows, np.uint64)
        steps = self._select_steps(words)
        self._budget.consume_work(len(steps) * len(words))
        row_count, true_counts = _count_rows(words), _count_rows(self._satisfied & words)
        tests = np.flatnonzero((true_counts > 0) & (true_counts < row_count))
        errors, true_counts = self._errors[steps] & words, true_counts[tests]
        true_errors = _count_rows(errors[:, None] & self._satisfied[tests])
        sides = (true_counts, true_errors), (row_count - true_counts, _count_rows(errors)[:, None] - true_errors)
        side_costs = sum((self._steps.costs[steps, None] + self._error_costs[side]).min(axis=0) for side in sides)
        best_tests: list[int] = tests[
            np.argsort(self._tests.costs[tests] + side_costs, kind="stable")[:_BEAM_WIDTH]
        ].tolist()
        return best_tests


def _tabulate_error_costs(row_count: int, branch_cost: int) -> Array:
    """Return the estimated cost of correcting a leaf, by its number of rows and then by its number of errors.

    It is `branch_cost`, plus the choice of the wrong rows, plus half a step for the symbol of each.
    """
    counts = np.arange(row_count + 1)
    factorial_bits = np.log2(np.maximum(counts, 1)).cumsum()
    sizes = counts[:, None]
    minorities = np.minimum(counts, sizes // 2)
    subset_bits = factorial_bits[sizes] - factorial_bits[minorities] - factorial_bits[sizes - minorities]
    return np.where(counts, branch_cost + subset_bits / BITS_PER_COST + counts * STEP_COST / 2, 0).astype(np.float32)


def _pack_rows(outcomes: Array) -> Array:
    """Return `outcomes` with its last axis packed into 64-bit words."""
    padded = np.pad(outcomes, ((0, 0), (0, -outcomes.shape[1] % _WORD_BITS)))
    return np.ascontiguousarray(np.packbits(padded, axis=1)).view(np.uint64)


def _count_rows(words: Array) -> Array:
    """Return the number of set bits along the last axis of `words`. That axis is short, so `sum` would be slower."""
    return np.asarray(sum(np.bitwise_count(word).astype(np.int32) for word in np.moveaxis(words, -1, 0)))
