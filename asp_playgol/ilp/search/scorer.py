"""The scorer for relations: evaluates a hypothesis on the training examples, and measures its description length."""

from collections import deque
from collections.abc import Sequence
from functools import cache, cached_property
from itertools import islice
from random import Random

lazy import numpy as np

from asp_playgol.ilp.database import QueryError
from asp_playgol.ilp.evaluation.interpreter import DatalogProgram, TabledEvaluation
from asp_playgol.ilp.evaluation.scoring import INITIAL_STEP_LIMIT, STEP_LIMIT_GROWTH_FACTOR
from asp_playgol.ilp.examples import RelationExample
from asp_playgol.ilp.literals import Body
from asp_playgol.ilp.search.hypothesis import Counterexample, IlpHypothesis
from asp_playgol.ilp.search.problem import PreparedProblem
from asp_playgol.solver.budget import Budget, ProblemTooLargeError
from asp_playgol.solver.cegis import Evaluation

_MIN_CHECKS_AFTER_REFUTATION = 30
"""These checks find further counterexamples, of which the proposer activates the cheapest."""


class IlpScorer:
    """The `Scorer` for relations. `budget` limits the interpreter."""

    def __init__(self, prepared: PreparedProblem, budget: Budget) -> None:
        self._prepared = prepared
        self._examples = prepared.examples
        self._budget = budget
        self._find_covered_ids = cache(lambda body: prepared.store.find_covered_examples(prepared.example_table, body))

    def evaluate_hypothesis(self, hypothesis: IlpHypothesis) -> Evaluation[Counterexample]:
        """Return the evaluation of `hypothesis`. It has no bits if it is forbidden, or some example is undecided.

        With more errors than `build.noise` its bits are infinite, so that it is ranked last, as an approximation.
        """
        if hypothesis.bodies:
            counterexamples, is_complete = self._check_by_joins(hypothesis.bodies)
        else:
            counterexamples, is_complete = self._check_by_interpreter(hypothesis)
        if not is_complete or self._violates_bias(hypothesis):
            return Evaluation(None, self._select_errors(counterexamples))
        false_positives = sum(entry.example.is_negative for entry in counterexamples)
        false_negatives = len(counterexamples) - false_positives
        bits = self._prepared.objective.measure_description(hypothesis.clauses, false_negatives, false_positives)
        return Evaluation(bits, self._select_errors(counterexamples))

    def _select_errors(self, counterexamples: list[Counterexample]) -> list[Counterexample]:
        """Return `counterexamples` without the unlabeled instances, which a correct program may cover."""
        if not self._prepared.objective.is_positive_only:
            return counterexamples
        return [entry for entry in counterexamples if not entry.example.is_negative]

    def _violates_bias(self, hypothesis: IlpHypothesis) -> bool:
        if not hypothesis.needs_bias_check:
            return False
        return not self._prepared.constraint_checker.allows_metarule_program(hypothesis.clauses)

    def _check_by_joins(self, bodies: Sequence[Body]) -> tuple[list[Counterexample], bool]:
        """Return the counterexamples of `bodies`, and whether every example was decided."""
        is_covered = np.zeros(len(self._examples), bool)
        try:
            for body in bodies:
                is_covered[self._find_covered_ids(body)] = True
        except ProblemTooLargeError, QueryError:
            return [], False
        example_ids = np.flatnonzero(is_covered == self._negative_labels).tolist()
        return [Counterexample(example_id, self._examples[example_id]) for example_id in example_ids], True

    def _check_by_interpreter(self, hypothesis: IlpHypothesis) -> tuple[list[Counterexample], bool]:
        """Return the counterexamples found within `hypothesis.limits`, and whether every example was decided."""
        limits = hypothesis.limits
        database, library = self._prepared.interpreted_background
        program = DatalogProgram([*hypothesis.clauses, *library], database)
        examples = dict.fromkeys([*limits.first_examples, *self._shuffled_example_ids])
        queue = deque((example, INITIAL_STEP_LIMIT) for example in examples)
        counterexamples: list[Counterexample] = []
        checks_after_refutation = 0
        has_unknown_answer = False
        while queue:
            is_refuted = len(self._select_errors(counterexamples)) > limits.max_errors
            is_inaccurate = len(counterexamples) >= limits.max_error_rate * (len(examples) - len(queue))
            if checks_after_refutation >= _MIN_CHECKS_AFTER_REFUTATION and is_inaccurate:
                break
            checks_after_refutation += is_refuted
            example, step_limit = queue.popleft()
            evaluation = TabledEvaluation(program, self._prepared.target[0], example.row)
            answer = evaluation.prove_query(self._budget, INITIAL_STEP_LIMIT if is_refuted else step_limit)
            if answer == example.is_negative or evaluation.has_error:
                counterexamples.append(self._create_counterexample(example, evaluation, limits.max_relevant_constants))
            elif answer is None and not is_refuted:  # retry later: another example may refute the program sooner
                queue.append((example, step_limit * STEP_LIMIT_GROWTH_FACTOR))
            elif answer is None:
                has_unknown_answer = True
        return sorted(counterexamples), not (has_unknown_answer or queue)

    def _create_counterexample(
        self, example: RelationExample, evaluation: TabledEvaluation, max_constants: int
    ) -> Counterexample:
        constants = evaluation.list_proof_constants() if example.is_negative else evaluation.visited_constants
        return Counterexample(self._shuffled_example_ids[example], example, tuple(islice(constants, max_constants)))

    @cached_property
    def _shuffled_example_ids(self) -> dict[RelationExample, int]:
        """The id of each example, in a fixed random order, so that a prefix estimates the error rate."""
        example_ids = Random(1).sample(range(len(self._examples)), len(self._examples))
        return {self._examples[example_id]: example_id for example_id in example_ids}

    @cached_property
    def _negative_labels(self) -> np.ndarray:
        return np.array([example.is_negative for example in self._examples])
