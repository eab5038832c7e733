"""The objective for the condition of a decision list: its bits, plus the bits of the labels that it gets wrong."""

from collections import Counter
from collections.abc import Collection

from asp_playgol.domain import Example
from asp_playgol.logic.program import Call
from asp_playgol.solver.budget import Budget
from asp_playgol.solver.cegis import Evaluation
from asp_playgol.solver.description_length import measure_integer, measure_labels, measure_subset
from asp_playgol.synthesis.search.problem import SynthesisProblem
from asp_playgol.synthesis.search.skeletons import TARGET
from asp_playgol.synthesis.search.sketch import Hypothesis


def measure_errors(example_count: int, error_count: int) -> float:
    """Return the bits that mark `error_count` of `example_count` predictions as wrong."""
    return measure_integer(error_count) + measure_subset(example_count, error_count)


def measure_signs(examples: Collection[Example]) -> float:
    """Return the bits that say which of `examples` are negative, without a condition."""
    return measure_labels(Counter(example.negative for example in examples).values())


def measure_misclassifications(examples: Collection[Example], errors: Collection[Example]) -> float:
    """Return the bits that mark `errors` among `examples`, given where the condition succeeds."""
    false_positives = sum(example.negative for example in errors)
    false_negatives = len(errors) - false_positives
    success_count = sum(not example.negative for example in examples) - false_negatives + false_positives
    failure_count = len(examples) - success_count
    return measure_errors(success_count, false_positives) + measure_errors(failure_count, false_negatives)


class ConditionScorer:
    """Accepts a condition that misclassifies at most `settings.noise` of the examples of `problem`.

    False positives and false negatives are coded separately, so a condition that errs in one direction is cheaper.
    A later clause can correct only a false negative, so the share of false positives breaks ties.
    """

    failure_bits = 0.0  # a condition has no queries

    def __init__(self, problem: SynthesisProblem, budget: Budget) -> None:
        self._problem = problem
        self._budget = budget
        max_errors = max(problem.settings.noise, 1)
        self.outlier_bits = measure_subset(len(problem.examples), max_errors) / max_errors

    def evaluate_hypothesis(self, hypothesis: Hypothesis) -> Evaluation[Example]:
        """Return the description length of `hypothesis`, or one more counterexample than `settings.noise` allows."""
        background, examples = self._problem.background, self._problem.examples
        interpreter = background.create_interpreter(hypothesis.task_definitions)
        errors = []
        for example in examples:
            self._budget.check_limits()
            if not interpreter.fits_example(Call(TARGET), example):
                errors.append(example)
                if len(errors) > self._problem.settings.noise:
                    return Evaluation(None, errors)
        program_bits = background.grammar.measure_program(hypothesis.task_definitions, hypothesis.cost)
        tie_breaker = sum(example.negative for example in errors) / len(examples)
        return Evaluation(program_bits + measure_misclassifications(examples, errors) + tie_breaker, errors)
