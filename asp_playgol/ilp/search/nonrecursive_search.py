"""The search for non-recursive programs: sequential covering on a sample of the examples, checked on all of them."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from random import Random

import numpy as np

from asp_playgol.ilp.bias.declarations import EXTENSIONS
from asp_playgol.ilp.database import QueryError
from asp_playgol.ilp.evaluation.joins import BindingTable
from asp_playgol.ilp.examples import RelationExample
from asp_playgol.ilp.literals import Body
from asp_playgol.ilp.search.context import REQUIRED_EXAMPLE_BITS, ClauseBounds, IlpSearchContext
from asp_playgol.ilp.search.covering import ClauseSelection, SequentialCovering
from asp_playgol.ilp.search.determinate_search import DeterminateSearch
from asp_playgol.ilp.search.hypothesis import Counterexample, IlpHypothesis, Ranking, is_ranked
from asp_playgol.ilp.search.sampling import draw_stratified_sample
from asp_playgol.ilp.search.schedule import BASE_WORK, NonrecursiveStage
from asp_playgol.solver.budget import ProblemTooLargeError

_MIN_SAMPLE_SIZE = 1000
"""The sample has this many examples of each label, and one more for each tolerated error."""
_MAX_SAMPLE_SIZE = 4000
_MAX_ADDED_COUNTEREXAMPLES = 200
_RANDOM_INSTANCE_COUNT = 400
_MAX_DETERMINATE_WORK = 6 * BASE_WORK


class NonrecursiveSearch:
    """The `Proposer` for `NonrecursiveStage`. `table` has one row for each of `examples`.

    `seed_bodies` enter the pool of candidates before the first search.
    """

    def __init__(
        self,
        context: IlpSearchContext,
        examples: Sequence[RelationExample],
        table: BindingTable,
        seed_bodies: Iterable[Body] = (),
    ) -> None:
        self._context = context
        self._seed_bodies = list(seed_bodies)
        self._examples = examples
        self._table = table
        self._determinate_bodies: list[Body] | None = None
        self._proposed_bodies: Sequence[Body] = ()
        self._stage: NonrecursiveStage | None = None
        self._pending_covers: list[Sequence[Body]] = []
        """For each unfinished covering pass of the stage, its clauses so far. A restarted stage resumes from them."""
        self._exhausted_searches: set[tuple[frozenset[str], float]] = set()
        """The language extensions and the negative weights for which a wider beam would find nothing new."""
        sample_size = int(min(_MIN_SAMPLE_SIZE + context.objective.max_errors, _MAX_SAMPLE_SIZE))
        self._positive_ids, self._negative_ids, weights = draw_stratified_sample(
            examples, lambda example_ids: _sample_ids(example_ids, sample_size)
        )
        self._objective = context.create_clause_objective(weights)
        self._random_instances = None if "generality" in context.settings.without else _create_random_instances(table)
        self._covering = self._create_covering()

    def propose_hypotheses(self, stage: NonrecursiveStage, ranking: Ranking) -> Iterator[IlpHypothesis]:
        """Run the covering passes of `stage`, and yield clingo's selection whenever the candidate pool has grown."""
        context, covering = self._context, self._covering
        bias, settings = context.modes.bias, context.settings
        extensions = (EXTENSIONS if stage.uses_all_extensions else bias.extensions) - set(settings.without)
        if stage.uses_bottom_clause:
            yield from self._propose_determinate_clauses(extensions, ranking)
            return
        search_key = extensions, stage.negative_weight
        if search_key in self._exhausted_searches or (stage.uses_all_extensions and bias.extensions == EXTENSIONS):
            return
        bounds = ClauseBounds(stage.beam_width, bias.max_body, extensions, settings.without)
        while self._seed_bodies:
            covering.add_seed_clause(self._seed_bodies.pop(), bounds)
        if stage is not self._stage and not stage.resumes:
            self._stage = stage
            covering.is_exhaustive = not stage.revises_clauses
            self._pending_covers = self._plan_covering_passes(stage, bounds)
        covering.unlabeled_weight = stage.negative_weight
        candidate_count = -1
        while self._pending_covers:
            covering.greedy_cover = [
                body for body in self._pending_covers[0] if covering.is_within_false_positive_limit(body)
            ]
            is_below_limit = len(covering.greedy_cover) < 2 * settings.max_clauses
            if is_below_limit and self._learn_next_clause(bounds, stage.negative_weight):
                self._pending_covers[0] = covering.greedy_cover
            else:
                del self._pending_covers[0]
            if len(covering.candidates) > candidate_count and (selection := covering.select_program()):
                candidate_count = len(covering.candidates)
                has_changed = set(selection.bodies) != set(self._proposed_bodies)
                self._proposed_bodies = selection.bodies
                if stage.revises_clauses and has_changed:
                    self._pending_covers = self._plan_covering_passes(stage, bounds)
                yield from self._propose_selection(selection, ranking)
        if covering.is_exhaustive:
            self._exhausted_searches.add(search_key)

    def _propose_selection(self, selection: ClauseSelection, ranking: Ranking) -> Iterator[IlpHypothesis]:
        covering, bodies = self._covering, selection.bodies
        generality = sum(map(covering.count_covered_instances, bodies)) / (_RANDOM_INSTANCE_COUNT * len(bodies))
        clauses = tuple(map(self._context.to_clause, bodies))
        compression = covering.compute_min_compression(bodies)
        hypothesis = IlpHypothesis(
            clauses,
            selection.asp_program,
            bodies,
            generality=generality,
            min_clause_compression=compression,
            memorizing_clause_count=sum(map(covering.is_memorizing, bodies)),
        )
        yield hypothesis
        if not is_ranked(hypothesis, ranking):
            self._discard_failing_clauses(bodies)

    def _propose_determinate_clauses(self, extensions: Collection[str], ranking: Ranking) -> Iterator[IlpHypothesis]:
        """Add the clauses of `DeterminateSearch` to the pool, and yield clingo's selection. The search runs once."""
        covering = self._covering
        if self._determinate_bodies is None:
            self._determinate_bodies = []
            positive_ids, negative_ids, _ = draw_stratified_sample(
                self._examples, lambda example_ids: _sample_ids(example_ids, _MAX_SAMPLE_SIZE)
            )
            table = self._select_examples([*positive_ids, *negative_ids])
            with self._context.store.budget.limit_work(_MAX_DETERMINATE_WORK):
                search = DeterminateSearch(self._context, table, len(positive_ids), extensions)
                self._determinate_bodies.extend(search.generate_bodies())
        if not self._determinate_bodies:
            return
        for body in self._determinate_bodies:
            covering.add_candidate(body)
        covering.greedy_cover = list(filter(covering.is_within_false_positive_limit, self._determinate_bodies))
        if selection := covering.select_program():
            self._proposed_bodies = selection.bodies
            if self._pending_covers:
                self._pending_covers[0] = selection.bodies
            yield from self._propose_selection(selection, ranking)

    def _learn_next_clause(self, bounds: ClauseBounds, negative_weight: float) -> bool:
        """Return whether a clause was added. With only positive examples, it need not compress if it is required."""
        covering, objective = self._covering, self._context.objective
        if covering.learn_next_clause(bounds, 0, negative_weight):
            return True
        is_required = objective.is_positive_only and covering.count_uncovered_positives() > objective.max_errors
        return is_required and covering.learn_next_clause(bounds, 0, negative_weight, REQUIRED_EXAMPLE_BITS)

    def _plan_covering_passes(self, stage: NonrecursiveStage, bounds: ClauseBounds) -> list[Sequence[Body]]:
        """Return the initial clauses of each covering pass of `stage`."""
        covering, bodies = self._covering, self._proposed_bodies
        if stage.revises_clauses:
            covers = [[body for body in bodies if body != omitted_body] for omitted_body in bodies]
            if len(covers) > 1:
                covers.append(covering.cover_with_shared_join(bodies, bounds))
            return [cover for cover in covers if cover]
        covering.greedy_cover = [body for body in bodies if covering.is_within_false_positive_limit(body)]
        if covering.greedy_cover and covering.count_uncovered_positives() > self._context.objective.max_errors:
            return [covering.greedy_cover, ()]  # first complete the last program, then start from no clauses
        return [()]

    def _discard_failing_clauses(self, bodies: Sequence[Body]) -> None:
        """Remove from the pool those `bodies` whose evaluation fails on an example outside the sample."""
        for body in bodies:
            try:
                self._context.store.find_covered_examples(self._table, body)
            except ProblemTooLargeError, QueryError:
                del self._covering.candidates[body]

    def add_counterexamples(self, counterexamples: Sequence[Counterexample]) -> bool:
        """Add counterexamples of one label to the sample, negatives first, and return whether any were added.

        Tolerated errors are not added, because they would bias the sample toward mislabeled examples.
        """
        if len(counterexamples) <= self._context.objective.max_errors:
            return False
        sampled_ids = {*self._positive_ids, *self._negative_ids}
        unsampled = [entry for entry in counterexamples if entry.example_id not in sampled_ids]
        if false_positive_ids := [entry.example_id for entry in unsampled if entry.example.is_negative]:
            self._negative_ids[:0] = _sample_ids(false_positive_ids, _MAX_ADDED_COUNTEREXAMPLES)
        elif unsampled and not self._covering.count_uncovered_positives():
            # False negatives are expected, and so are ignored, until the sampled positives are covered.
            self._positive_ids[:0] = _sample_ids([entry.example_id for entry in unsampled], _MAX_ADDED_COUNTEREXAMPLES)
        else:
            return False
        previous_covering = self._covering
        self._covering = covering = self._create_covering()
        for body in previous_covering.candidates:
            covering.add_candidate(body)
        covering.greedy_cover = [
            body for body in previous_covering.greedy_cover if covering.is_within_false_positive_limit(body)
        ]
        self._exhausted_searches.clear()
        return True

    def _select_examples(self, example_ids: Sequence[int]) -> BindingTable:
        """Return the bindings of the examples with `example_ids`, renumbered from 0."""
        return BindingTable(
            np.arange(len(example_ids)), self._table.select_rows(np.array(example_ids, np.intp)).columns
        )

    def _create_covering(self) -> SequentialCovering:
        """Return an empty covering of the sample, in which the examples are renumbered with the positives first."""
        table = self._select_examples([*self._positive_ids, *self._negative_ids])
        return SequentialCovering(
            self._context, table, len(table), len(self._positive_ids), self._objective, self._random_instances
        )


def _sample_ids(example_ids: list[int], max_count: int) -> list[int]:
    return Random(1).sample(example_ids, min(max_count, len(example_ids)))


def _create_random_instances(examples: BindingTable) -> BindingTable:
    """Return unlabeled tuples whose arguments are drawn independently from `examples`, to measure generality."""
    random = Random(1)
    columns = {
        variable: column[random.choices(range(len(column)), k=_RANDOM_INSTANCE_COUNT)]
        for variable, column in examples.columns.items()
    }
    return BindingTable(np.arange(_RANDOM_INSTANCE_COUNT), columns)
