"""The proposer for relations. It dispatches each stage to its search."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from asp_playgol.ilp.search.hypothesis import Counterexample, IlpHypothesis, Ranking
from asp_playgol.ilp.search.metarule_search import MetaruleSearch
from asp_playgol.ilp.search.problem import PreparedProblem
from asp_playgol.ilp.search.schedule import (
    IlpStage,
    MetaruleStage,
    MultipleRecursionStage,
    NonrecursiveStage,
    UnionStage,
)
from asp_playgol.solver.cegis import Proposer

# These imports are lazy so that a task with metarules never loads NumPy.
lazy from asp_playgol.ilp.search.multiple_recursion import MultipleRecursionSearch
lazy from asp_playgol.ilp.search.nonrecursive_search import NonrecursiveSearch
lazy from asp_playgol.ilp.search.recursive_search import RecursiveSearch
lazy from asp_playgol.ilp.search.unions import UnionSearch

type _StageProposer = Proposer[Any, IlpHypothesis, Counterexample]


class IlpProposer:
    """The `Proposer` for every `IlpStage`. Each search is created on first use, and has its own active examples."""

    def __init__(self, prepared: PreparedProblem) -> None:
        self._prepared = prepared
        self._active_search: _StageProposer

    def propose_hypotheses(self, stage: IlpStage, ranking: Ranking) -> Iterator[IlpHypothesis]:
        self._active_search = self._select_search(stage)
        return self._active_search.propose_hypotheses(stage, ranking)

    def add_counterexamples(self, counterexamples: Sequence[Counterexample]) -> bool:
        return self._active_search.add_counterexamples(counterexamples)

    def _select_search(self, stage: IlpStage) -> _StageProposer:
        if isinstance(stage, MetaruleStage):
            return self.metarule_search
        if isinstance(stage, NonrecursiveStage):
            return self._nonrecursive_search
        if isinstance(stage, MultipleRecursionStage):
            return self._multiple_recursion_search
        return self._union_search if isinstance(stage, UnionStage) else self._recursive_search

    @cached_property
    def _multiple_recursion_search(self) -> MultipleRecursionSearch:
        prepared = self._prepared
        examples = {prepared.target[0]: prepared.examples, **prepared.problem.other_targets}
        return MultipleRecursionSearch(prepared.search_context, examples)

    @cached_property
    def _union_search(self) -> UnionSearch:
        return UnionSearch(self._prepared)

    @cached_property
    def metarule_search(self) -> MetaruleSearch:
        return MetaruleSearch(self._prepared, self._prepared.budget)

    @cached_property
    def _nonrecursive_search(self) -> NonrecursiveSearch:
        prepared = self._prepared
        return NonrecursiveSearch(prepared.search_context, prepared.examples, prepared.example_table)

    @cached_property
    def _recursive_search(self) -> RecursiveSearch:
        return RecursiveSearch(self._prepared.search_context, self._prepared.examples)
