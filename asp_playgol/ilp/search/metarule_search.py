"""The search with metarules: clingo proposes whole programs on abstractions, and the interpreter checks them."""

import math
from collections.abc import Iterator, Sequence
from copy import copy
from itertools import chain, islice
from operator import itemgetter
from typing import Self

from asp_playgol.ilp.database import Constant
from asp_playgol.ilp.examples import RelationExample
from asp_playgol.ilp.language import is_constant_placeholder, list_terms
from asp_playgol.ilp.search import diagnosis
from asp_playgol.ilp.search.abstraction import BackgroundAbstraction, abstract_background
from asp_playgol.ilp.search.hypothesis import CheckLimits, Counterexample, IlpHypothesis, Ranking, count_errors
from asp_playgol.ilp.search.metarule_encoding import MetaruleEncoding
from asp_playgol.ilp.search.problem import PreparedProblem
from asp_playgol.ilp.search.schedule import MetaruleStage
from asp_playgol.logic.clauses import Clause, Variable
from asp_playgol.solver.budget import Budget, ProblemTooLargeError
from asp_playgol.solver.clingo_solver import ClingoSolver

MAX_CANDIDATE_CONSTANTS = 300
_MAX_GROUND_INSTANCES = 8000  # of one metarule in one abstraction
_MIN_EXTRA_CONSTANTS = 6  # concrete constants of an abstraction, besides the example's arguments
_MAX_EXTRA_CONSTANTS = 200
_MAX_REJECTIONS = 100
"""After the bias has rejected this many programs of an invention stage, that stage and larger ones are skipped."""
_HUB_FACT_COUNT = 50


class MetaruleSearch:
    """The `Proposer` for `MetaruleStage`."""

    def __init__(self, prepared: PreparedProblem, budget: Budget) -> None:
        self._budget = budget
        self._language = language = prepared.language
        self._examples = examples = prepared.examples
        self._predicate_names = prepared.predicate_names
        self._constraints = prepared.settings.constraints
        self._has_bias_file = bool(prepared.problem.bias.head_predicates)
        self._max_rejections = _MAX_REJECTIONS if self._has_bias_file and not prepared.problem.metarules else math.inf
        self._abandoned_stages: list[MetaruleStage] = []
        self._arity = len(examples[0].row)
        self._noise = 0
        self._abstractions: dict[RelationExample, BackgroundAbstraction] = {}
        self._proposed_programs: set[tuple[MetaruleStage, tuple[Clause, ...]]] = set()
        self._unprovable_reasons: dict[RelationExample, str | None] = {}
        self._max_variable_count = max(
            sum(isinstance(term, Variable) and not is_constant_placeholder(term) for term in list_terms(clause))
            for _, clause in language.metarules
        )
        constant_limit = round(_MAX_GROUND_INSTANCES ** (1 / max(self._max_variable_count, 1)))
        self._max_concrete_constants = min(
            max(constant_limit, self._arity + _MIN_EXTRA_CONSTANTS), self._arity + _MAX_EXTRA_CONSTANTS
        )
        self._placeholder_constants: list[Constant] = []
        if language.learns_constants:
            example_constants = (value for example in examples for value in example.row)
            constants = chain(language.database.constants_by_frequency, example_constants)
            self._placeholder_constants = list(dict.fromkeys(constants))
        self.tries_all_constants = len(self._placeholder_constants) <= MAX_CANDIDATE_CONSTANTS
        """Whether every constant is a candidate for a placeholder. Otherwise the search is incomplete."""

    def with_budget(self, budget: Budget) -> Self:
        """Return a search that shares the abstractions of this one, and is limited by `budget`."""
        search = copy(self)
        search._budget = budget
        return search

    def propose_hypotheses(self, stage: MetaruleStage, ranking: Ranking) -> Iterator[IlpHypothesis]:
        """Yield every program of `stage` that fits the current abstractions and was not proposed before.

        Raises ProblemTooLargeError if clingo reaches the stage's conflict limit first.
        """
        if self._is_abandoned(stage):
            return
        self._noise = stage.noise
        abstractions = list(self._abstractions.values())
        candidate_constants = self._placeholder_constants[:MAX_CANDIDATE_CONSTANTS]
        if candidate_constants:
            for abstraction in abstractions:
                candidate_constants += abstraction.concrete_constants
        encoding = MetaruleEncoding(
            self._language,
            abstractions,
            list(dict.fromkeys(candidate_constants)),
            arity=self._arity,
            clause_counts=range(stage.clause_count, stage.clause_count + 1),
            noise=stage.noise,
            allows_recursion=stage.allows_recursion,
            constraints=self._constraints,
        )
        solver = ClingoSolver(encoding.asp_program, self._budget, "--heuristic=Domain")
        max_conflicts = None if stage.max_work == math.inf else int(stage.max_work)
        rejection_count = 0
        while model := solver.find_best_model(max_conflicts):
            clauses = encoding.decode_model(model, self._predicate_names)
            if (stage, clauses) not in self._proposed_programs:
                self._proposed_programs.add((stage, clauses))
                ranked_count = len(ranking)
                limits = self._create_check_limits(ranking)
                yield IlpHypothesis(clauses, encoding.asp_program, limits=limits, needs_bias_check=self._has_bias_file)
                rejection_count += len(ranking) == ranked_count
                if rejection_count > self._max_rejections:
                    self._abandoned_stages.append(stage)
                    return
            solver.exclude_model(model)
        if not solver.exhausted:
            self._budget.check_limits()
            raise ProblemTooLargeError

    def _is_abandoned(self, stage: MetaruleStage) -> bool:
        return any(
            abandoned.allows_recursion == stage.allows_recursion and abandoned.clause_count <= stage.clause_count
            for abandoned in self._abandoned_stages
        )

    def _create_check_limits(self, ranking: Ranking) -> CheckLimits:
        """Return limits under which a refuted program is checked in full only if it may be the best approximation."""
        example_count = len(self._examples)
        error_rate = min(map(count_errors, ranking), default=example_count) / example_count
        return CheckLimits(self._noise, error_rate, list(self._abstractions), self._max_concrete_constants + 1)

    def add_counterexamples(self, counterexamples: Sequence[Counterexample]) -> bool:
        """Create or refine the abstractions of `noise` + 1 counterexamples, and return whether any changed.

        The ones chosen are those that increase the grounding size least.
        """
        required_count = self._noise + 1
        if len(counterexamples) < required_count:
            return False
        refinements = []
        for _, example, relevant_constants in counterexamples:
            abstraction = self._abstractions.get(example)
            old_constants = abstraction.concrete_constants if abstraction else ()
            new_constants = self._select_concrete_constants(example, relevant_constants, old_constants)
            if len(new_constants) > len(old_constants) or not abstraction:
                growth = len(new_constants) ** self._max_variable_count - len(old_constants) ** self._max_variable_count
                refinements.append((growth, example, new_constants))
        for _, example, constants in sorted(refinements, key=itemgetter(0))[:required_count]:
            self._abstractions[example] = abstract_background(self._language.database, example, constants)
        return bool(refinements)

    def explain_unprovable_examples(self) -> list[str]:
        """Return a message for each positive example that a bounded test shows to be unprovable by any program.

        It tests `noise` + 1 examples, those with unknown constants first, and the examples that have an abstraction.
        """
        known_constants = self._language.database.facts_by_constant
        positives = [example for example in self._examples if not example.is_negative]
        positives.sort(key=lambda example: all(value in known_constants for value in example.row))
        for example in [*positives[: self._noise + 1], *self._abstractions]:
            if not example.is_negative and example not in self._unprovable_reasons:
                self._unprovable_reasons[example] = diagnosis.explain_unprovable_example(
                    self._language, example, self._predicate_names[0], self._budget
                )
        return [reason for reason in self._unprovable_reasons.values() if reason]

    def _select_concrete_constants(
        self, example: RelationExample, relevant_constants: Sequence[Constant], old_constants: Sequence[Constant]
    ) -> list[Constant]:
        """Return `old_constants` plus the `relevant_constants` that an abstraction needs to reproduce an error.

        If that exceeds `_max_concrete_constants`, only a short prefix is returned.
        """
        min_constant_count = len(example.row) + (0 if example.is_negative else _MIN_EXTRA_CONSTANTS)
        constants = list(dict.fromkeys([*old_constants, *example.row, *relevant_constants]))
        if len(constants) > self._max_concrete_constants:
            return constants[: max(len(old_constants), min_constant_count)]
        if self._placeholder_constants and not example.is_negative:
            # Without the neighbors, a placeholder would try the constants that map to the summary one by one.
            nearby_constants = self._language.database.iterate_nearby_constants(constants, _HUB_FACT_COUNT)
            return list(islice(nearby_constants, min(2 * len(constants), self._max_concrete_constants)))
        return constants
