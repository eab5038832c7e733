"""The objective of a search over states: the bits of a program, plus the bits of what it leaves unexplained."""

from statistics import fmean
from typing import Any, Protocol

from asp_playgol.domain import Example
from asp_playgol.logic.program import Call
from asp_playgol.solver.budget import Budget
from asp_playgol.solver.cegis import Evaluation, Scorer
from asp_playgol.solver.description_length import measure_choice, measure_mean_literal
from asp_playgol.synthesis.search.problem import SynthesisProblem
from asp_playgol.synthesis.search.skeletons import TARGET
from asp_playgol.synthesis.search.sketch import Hypothesis


class SynthesisScorer(Scorer[Hypothesis, Example], Protocol):
    """A scorer, with the estimates of its error code by which the stages prune."""

    @property
    def outlier_bits(self) -> float:
        """The bits of one example that a program gets wrong."""
        ...

    @property
    def failure_bits(self) -> float:
        """The bits of failing on every query."""
        ...


class ExampleScorer:
    """Accepts a program that fits all but `settings.noise` of the examples of `problem`.

    An outlier is coded by its index and its output, spelled out. A failed query needs a fact that spells out its input
    too. The queries together count as one example, since they have no labels.
    """

    def __init__(self, problem: SynthesisProblem, budget: Budget) -> None:
        self._problem = problem
        self._budget = budget
        self._background = problem.background
        positives = [example for example in problem.examples if not example.negative]
        self._outputs = [example.goal if example.text is None else example.text for example in positives]
        sample = [example for example in problem.initial_examples if not example.negative]
        output_bits = measure_mean_literal([str(goal) if text is None else text for _, goal, text, *_ in sample])
        self.outlier_bits = measure_choice(len(problem.examples)) + output_bits
        self.failure_bits = measure_mean_literal([str(example.start) for example in sample]) + output_bits

    def evaluate_hypothesis(self, hypothesis: Hypothesis) -> Evaluation[Example]:
        """Return the description length of `hypothesis`, or one more counterexample than `settings.noise` allows."""
        domain, grammar = self._background.domain, self._background.grammar
        interpreter = self._background.create_interpreter(hypothesis.task_definitions)
        outliers = []
        for example in self._problem.examples:
            self._budget.check_limits()
            if not interpreter.fits_example(Call(TARGET), example):
                outliers.append(example)
                if len(outliers) > self._problem.settings.noise:
                    return Evaluation(None, outliers)
        answers = tuple(
            domain.to_output_value(interpreter.find_first_answer(Call(TARGET), query))
            for query in self._problem.queries
        )
        query_bits = fmean(map(self.measure_answer, answers)) if answers else 0
        program_bits = grammar.measure_program(hypothesis.task_definitions, hypothesis.cost)
        return Evaluation(program_bits + len(outliers) * self.outlier_bits + query_bits, outliers, answers, query_bits)

    def measure_answer(self, answer: Any) -> float:
        """Return the bits of a failed query, or else of the domain's anomaly cost for `answer`."""
        if answer is None:
            return self.failure_bits
        compute_anomaly_cost = self._background.domain.oddness
        anomaly_cost = compute_anomaly_cost(answer, self._outputs) if compute_anomaly_cost else 0
        return self._background.grammar.convert_to_bits(anomaly_cost)
