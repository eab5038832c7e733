"""The search for recursive programs.

clingo enumerates skeletons, which are recursive clauses without tests. Unfolding a sample of the examples through one
or two skeletons gives each example's subgoals. Learning the base clauses is then a non-recursive problem, in which an
example is covered if one of its subgoals is. If base clauses alone do not fit, `GuardSearch` adds guards.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest
from random import Random

from asp_playgol.ilp.bias.modes import Mode
from asp_playgol.ilp.database import GroundTuple, QueryError
from asp_playgol.ilp.examples import RelationExample
from asp_playgol.ilp.literals import Body
from asp_playgol.ilp.search.context import REQUIRED_EXAMPLE_BITS, ClauseBounds, ClauseObjective, IlpSearchContext
from asp_playgol.ilp.search.covering import SequentialCovering
from asp_playgol.ilp.search.guards import MIN_RECALL, GuardSearch
from asp_playgol.ilp.search.hypothesis import CheckLimits, Counterexample, IlpHypothesis, Ranking, count_errors
from asp_playgol.ilp.search.sampling import draw_stratified_sample, measure_row_size
from asp_playgol.ilp.search.schedule import RecursiveStage
from asp_playgol.ilp.search.unfolding import AbducedAnswers, DerivationGraph
from asp_playgol.solver.budget import ProblemTooLargeError

_MIN_SAMPLE_SIZE = 6
"""The sample has this many examples of each label, and one more for each tolerated error."""
_MAX_SAMPLE_SIZE = 30
_CONFIRMATION_SAMPLE_SIZE = 150
_MAX_ADDED_COUNTEREXAMPLES = 2
_MAX_BASE_CLAUSE_PROPOSALS = 3
_BASE_CLAUSE_OBJECTIVE = ClauseObjective(REQUIRED_EXAMPLE_BITS, REQUIRED_EXAMPLE_BITS / 2)

type _Skeletons = tuple[Body, ...]
"""The recursive clauses of one program."""
type _Subgoals = Sequence[Sequence[GroundTuple]]
"""For each sampled example, positives first, the goals that would prove it."""


class RecursiveSearch:
    """The `Proposer` for `RecursiveStage`."""

    def __init__(self, context: IlpSearchContext, examples: Sequence[RelationExample]) -> None:
        self._context = context
        self._store = store = context.store
        self._modes = modes = context.modes
        self._settings = context.settings
        self._grammar = context.grammar
        self._max_errors = context.objective.max_errors
        self._examples = examples
        self._ranking: Ranking = ()
        self._skeleton_cache: dict[tuple[int, Mode, bool], list[Body]] = {}
        self._inapplicable_skeletons: set[_Skeletons] = set()
        """Combinations whose unfolding failed, or in which some clause derives no positive example."""
        self._divergent_skeletons: set[Body] = set()
        """Clauses whose unfolding alone exceeded a limit or raised an error."""
        self._completed_searches: set[tuple[_Skeletons, int, int, int]] = set()
        self._skeleton_scores: dict[Body, float] = {}
        """For a skeleton that was tried alone: the coverage of its first base clause, minus that clause's size."""
        positives = [example.row for example in examples if not example.is_negative]
        self._abduced_answers = AbducedAnswers(store.database, modes, positives)
        self._draw_sample(int(min(_MIN_SAMPLE_SIZE + self._max_errors, _MAX_SAMPLE_SIZE)))

    def propose_hypotheses(self, stage: RecursiveStage, ranking: Ranking) -> Iterator[IlpHypothesis]:
        """Yield programs for each combination of skeletons that has not been searched with the bounds of `stage`."""
        self._ranking = ranking
        sizes = stage.skeleton_sizes
        if len(sizes) >= self._context.max_recursive_program_size or max(sizes) > self._modes.bias.max_body:
            return
        for head_mode in self._modes.recursive_head_modes:
            for skeletons in self._combine_skeletons(sizes, head_mode):
                search_key = skeletons, stage.max_base_literals, stage.max_guard_literals, stage.beam_width
                if search_key not in self._completed_searches and skeletons not in self._inapplicable_skeletons:
                    with suppress(ProblemTooLargeError, QueryError):
                        yield from self._complete_and_confirm(skeletons, head_mode, stage)
                    self._completed_searches.add(search_key)

    def _get_best_bits(self) -> float:
        return self._ranking[0].bits if self._ranking else math.inf

    def add_counterexamples(self, counterexamples: Sequence[Counterexample]) -> bool:
        """Add the smallest new `counterexamples` to the sample, unless they are tolerated. Return whether any were."""
        sampled_rows = {*self._positives, *self._negatives}
        unsampled = [entry.example for entry in counterexamples if entry.example.row not in sampled_rows]
        if len(counterexamples) <= self._max_errors or not unsampled:
            return False
        unsampled.sort(key=lambda example: measure_row_size(example.row))
        for example in unsampled[:_MAX_ADDED_COUNTEREXAMPLES]:
            sample = self._negatives if example.is_negative else self._positives
            sample.append(example.row)
        return True

    def _draw_sample(self, sample_size: int) -> None:
        """Replace the sample by at most `sample_size` examples of each label."""

        def sample_stratum(indices: list[int]) -> list[GroundTuple]:
            return _sample_small_rows([self._examples[index].row for index in indices], sample_size)

        self._positives, self._negatives, weights = draw_stratified_sample(self._examples, sample_stratum)
        self._objective = self._context.create_clause_objective(weights)

    def _get_skeletons(self, size: int, head_mode: Mode, *, paired: bool) -> list[Body]:
        if (key := (size, head_mode, paired)) not in self._skeleton_cache:
            self._skeleton_cache[key] = list(self._modes.generate_recursive_skeletons(size, head_mode, paired=paired))
        return self._skeleton_cache[key]

    def _combine_skeletons(self, sizes: Sequence[int], head_mode: Mode) -> Iterator[_Skeletons]:
        """Yield each combination of skeletons with one or two `sizes`. Pairs are ordered by the sum of their ranks."""
        if len(sizes) == 1:
            yield from ((skeleton,) for skeleton in self._get_skeletons(sizes[0], head_mode, paired=False))
            return
        first_ranking, second_ranking = (
            sorted(
                self._get_skeletons(size, head_mode, paired=True), key=lambda body: -self._skeleton_scores.get(body, 0)
            )
            for size in sizes
        )
        for rank_sum in range(len(first_ranking) + len(second_ranking)):
            for first_rank in range(max(0, rank_sum - len(second_ranking) + 1), min(rank_sum + 1, len(first_ranking))):
                second_rank = rank_sum - first_rank
                if first_rank < second_rank or sizes[0] != sizes[1]:
                    yield first_ranking[first_rank], second_ranking[second_rank]

    def _complete_and_confirm(
        self, skeletons: _Skeletons, head_mode: Mode, stage: RecursiveStage
    ) -> Iterator[IlpHypothesis]:
        """Yield completions of `skeletons`. If one is the best so far but has errors, repeat on a larger sample."""
        previous_bits = self._get_best_bits()
        yield from self._complete_skeletons(skeletons, head_mode, stage)
        if self._get_best_bits() < previous_bits and count_errors(self._ranking[0]):
            sample = self._positives, self._negatives, self._objective
            try:
                self._draw_sample(_CONFIRMATION_SAMPLE_SIZE)
                yield from self._complete_skeletons(skeletons, head_mode, stage)
            finally:
                self._positives, self._negatives, self._objective = sample

    def _complete_skeletons(
        self, skeletons: _Skeletons, head_mode: Mode, stage: RecursiveStage
    ) -> Iterator[IlpHypothesis]:
        """Yield programs with `skeletons`: first with base clauses alone, then with guards unless one clause fits."""
        grammar = self._grammar
        remaining_bits = self._get_best_bits() - sum(map(grammar.measure_body, (*skeletons, ())))
        max_base_literals = int(min(remaining_bits / grammar.literal_bits, stage.max_base_literals))
        if max_base_literals < 1 or not self._divergent_skeletons.isdisjoint(skeletons):
            return
        self._inapplicable_skeletons.add(skeletons)  # it stays there if unfolding raises an exception
        if not self._unfolds_small_positives(skeletons):
            return
        roots = [*self._positives, *self._negatives]
        graph = self._unfold_examples(skeletons, roots)
        subgoals = [graph.find_subgoals(root) for root in roots]
        positive_subgoals = {goal for goals in subgoals[: len(self._positives)] for goal in goals}
        used_clause_indices = {
            step.clause_index
            for goal in positive_subgoals
            for step in graph.steps_by_goal[goal]
            if step.premise != goal
        }
        if len(used_clause_indices) < len(skeletons):
            return
        self._inapplicable_skeletons.remove(skeletons)
        bias, disabled_features = self._modes.bias, self._settings.without
        extensions = bias.extensions - set(disabled_features)
        bounds = ClauseBounds(stage.beam_width, min(max_base_literals, bias.max_body), extensions, disabled_features)
        covering = self._create_covering(subgoals, self._objective)
        yield from self._learn_base_clauses(covering, skeletons, head_mode, bounds)
        if len(skeletons) == 1 and covering.greedy_cover:
            first_body = covering.greedy_cover[0]
            covered_count = float(covering.candidates[first_body].sum())
            self._skeleton_scores[skeletons[0]] = (
                covered_count - grammar.measure_body(first_body) / grammar.literal_bits
            )
        has_negatives = bool(self._negatives) and not self._context.objective.is_positive_only
        can_add_guards = stage.max_guard_literals > 0 and max_base_literals > 1 and has_negatives
        if can_add_guards and (covering.count_uncovered_positives() or len(covering.greedy_cover) > 1):
            for base_body in self._propose_base_clauses(subgoals, replace(bounds, max_literals=2)):
                bodies = [*skeletons, base_body]
                yield from self._learn_guards(graph, bodies, head_mode, bounds, stage.max_guard_literals)

    def _unfolds_small_positives(self, skeletons: _Skeletons) -> bool:
        """Return whether `skeletons` give a subgoal to one of the smaller half of the positives: a cheap first test."""
        roots = sorted(self._positives, key=measure_row_size)[: len(self._positives) // 2 + 1]
        try:
            graph = self._unfold_examples(skeletons, roots)
        except ProblemTooLargeError, QueryError:
            if len(skeletons) == 1:
                self._divergent_skeletons.update(skeletons)
            raise
        return any(len(graph.find_subgoals(root)) > 1 for root in roots)

    def _unfold_examples(self, skeletons: _Skeletons, roots: Sequence[GroundTuple]) -> DerivationGraph:
        store = self._store
        return DerivationGraph(
            store.database, self._modes.target, skeletons, roots, self._abduced_answers, store.budget
        )

    def _create_covering(self, subgoals: _Subgoals, objective: ClauseObjective) -> SequentialCovering:
        """Return a covering in which a clause covers an example if it proves one of the example's `subgoals`."""
        rows = [goal for goals in subgoals for goal in goals]
        example_ids = [example_id for example_id, goals in enumerate(subgoals) for _ in goals]
        table = self._store.create_table(rows, self._context.arity, example_ids)
        return SequentialCovering(self._context, table, len(subgoals), len(self._positives), objective)

    def _learn_base_clauses(
        self, covering: SequentialCovering, recursive_bodies: Sequence[Body], head_mode: Mode, bounds: ClauseBounds
    ) -> Iterator[IlpHypothesis]:
        """Extend `covering` with base clauses, and yield the program if it is estimated to beat the best one."""
        context = self._context
        max_base_clauses = context.max_recursive_program_size - len(recursive_bodies)
        # A first base clause that proves under a quarter of the positives indicates a wrong skeleton.
        min_first_gain = self._objective.positive_weight * len(self._positives) * (1 - MIN_RECALL)
        while len(covering.greedy_cover) < max_base_clauses:
            min_gain = min_first_gain
            if covering.greedy_cover:
                # An optional clause needs a large gain, because one sampled example represents several.
                min_gain = 0 if covering.count_uncovered_positives() > self._max_errors else min_first_gain / 2
            if not covering.learn_next_clause(bounds, min_gain):
                break
        if not (covering.greedy_cover and self._may_improve_ranking(covering, recursive_bodies)):
            return
        ordered_bodies = [
            ordered for body in recursive_bodies if (ordered := self._modes.order_literals(body, head_mode))
        ]
        if selection := covering.select_program(ordered_bodies):
            clauses = tuple(map(context.to_clause, selection.bodies))
            if len(ordered_bodies) == len(recursive_bodies) and context.constraint_checker.satisfies_bias(clauses):
                yield IlpHypothesis(clauses, selection.asp_program, limits=self._create_check_limits())
                if context.objective.is_positive_only and not (self._settings.constraints or self._modes.bias.rules):
                    # No negative example refutes a needless recursive clause, so the base clauses also compete alone.
                    base_clauses = tuple(
                        context.to_clause(body) for body in selection.bodies if body not in ordered_bodies
                    )
                    yield IlpHypothesis(base_clauses, selection.asp_program, limits=self._create_check_limits())

    def _may_improve_ranking(self, covering: SequentialCovering, recursive_bodies: Sequence[Body]) -> bool:
        """Return whether `recursive_bodies` with the base clauses of `covering` are worth a check on all examples."""
        false_negatives = covering.count_uncovered_positives()
        if false_negatives > self._max_errors:  # with one error too many, it may still be the best approximation
            min_error_count = min(map(count_errors, self._ranking), default=math.inf)
            return false_negatives == self._max_errors + 1 and false_negatives < min_error_count
        program_bits = sum(map(self._grammar.measure_body, (*covering.greedy_cover, *recursive_bodies)))
        # The estimate is halved, because the sample may overstate the errors.
        estimated_errors = int(false_negatives * self._objective.sample_weights.positive / 2)
        return program_bits + self._context.objective.measure_errors(estimated_errors) < self._get_best_bits()

    def _create_check_limits(self) -> CheckLimits:
        """Return limits that refute a program if it has too many errors to be reported, or to beat the best one."""
        max_errors = self._max_errors + 1
        if self._ranking:
            best = self._ranking[0]
            program_bits = self._grammar.measure_program(best.hypothesis.clauses)
            max_errors = min(max_errors, count_errors(best) + program_bits / self._context.objective.example_bits)
        return CheckLimits(max_errors)

    def _propose_base_clauses(self, subgoals: _Subgoals, bounds: ClauseBounds) -> Iterator[Body]:
        """Yield base clauses for the guard search, which prove a subgoal of most positive examples.

        An example with more than three subgoals is unlikely to be a base case, so it serves as a negative example here.
        Each further clause must prove subgoals that the earlier ones do not.
        """
        positive_subgoals = [list(goals) for goals in subgoals[: len(self._positives)]]
        deep_roots = [goals[:1] for goals in subgoals if len(goals) > 3]
        min_gain = _BASE_CLAUSE_OBJECTIVE.positive_weight * (len(positive_subgoals) * MIN_RECALL - 1)
        for _ in range(_MAX_BASE_CLAUSE_PROPOSALS):
            covering = self._create_covering([*positive_subgoals, *deep_roots], _BASE_CLAUSE_OBJECTIVE)
            if not covering.learn_next_clause(bounds, min_gain):
                return
            [body] = covering.greedy_cover
            yield body
            covered_goals = self._find_covered_goals(body, [goal for goals in positive_subgoals for goal in goals])
            positive_subgoals = [[goal for goal in goals if goal not in covered_goals] for goals in positive_subgoals]

    def _find_covered_goals(self, body: Body, goals: Sequence[GroundTuple]) -> set[GroundTuple]:
        table = self._store.create_table(goals, self._context.arity)
        return {goals[index] for index in self._store.find_covered_examples(table, body).tolist()}

    def _learn_guards(
        self,
        graph: DerivationGraph,
        bodies: Sequence[Body],
        head_mode: Mode,
        bounds: ClauseBounds,
        max_guard_literals: int,
    ) -> Iterator[IlpHypothesis]:
        """Yield programs in which `bodies`, the skeletons followed by a base clause, have guards chosen by clingo."""
        modes = self._modes
        guard_bounds = replace(bounds, max_literals=max_guard_literals)
        search = GuardSearch(self._context, guard_bounds, bodies, graph, self._positives, self._negatives)
        # A false negative weighs more, because a positive example that a guard excludes needs another base clause.
        objective = self._objective._replace(positive_weight=2 * self._objective.positive_weight)
        for guarded_bodies, removed_step_ids in search.propose_guarded_bodies(objective):
            subgoals = [graph.find_subgoals(root, removed_step_ids) for root in (*self._positives, *self._negatives)]
            covering = self._create_covering(subgoals, self._objective)
            base_body = modes.order_literals(guarded_bodies[-1])
            if not (base_body and all(map(modes.is_within_bounds, guarded_bodies))):
                continue
            if covering.add_candidate(base_body) and covering.is_within_false_positive_limit(base_body):
                covering.greedy_cover.append(base_body)
                yield from self._learn_base_clauses(covering, guarded_bodies[:-1], head_mode, bounds)


def _sample_small_rows(rows: Sequence[GroundTuple], sample_size: int) -> list[GroundTuple]:
    """Return at most `sample_size` of `rows`, alternating between the smallest and random ones of the smaller half.

    Small examples are fast to unfold, and random ones are more representative.
    """
    shuffled = Random(1).sample(rows, min(len(rows), 10 * sample_size))
    by_size = sorted(shuffled, key=measure_row_size)
    smaller_half = by_size[: max(sample_size, len(by_size) // 2)]
    random_rows = [row for row in shuffled if row in smaller_half]
    return list(dict.fromkeys(row for pair in zip_longest(by_size, random_rows) for row in pair if row))[:sample_size]
