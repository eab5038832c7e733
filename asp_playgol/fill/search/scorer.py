"""The objective of the search for a column: the bits of a program, of its label errors and of its answers."""

from collections.abc import Sequence
from statistics import fmean

from asp_playgol.domain import STEP_COST, Example, State
from asp_playgol.fill.features.program import ProgramFeatures
from asp_playgol.fill.features.tokens import find_shared_words, is_possible_fragment, list_words
from asp_playgol.fill.features.transformation import compute_novelty_cost, extract_transformation_features
from asp_playgol.fill.search.label_noise import (
    LabelNoiseModel,
    Mismatch,
    compute_max_label_errors,
    compute_search_noise,
    is_typo,
)
from asp_playgol.fill.search.perturbation import perturb_word_lengths
from asp_playgol.logic.program import Call, Definitions
from asp_playgol.primitives.text import get_coarse_pattern
from asp_playgol.solver.budget import Budget
from asp_playgol.solver.cegis import Evaluation
from asp_playgol.solver.description_length import measure_mean_literal
from asp_playgol.synthesis.search.problem import SynthesisProblem
from asp_playgol.synthesis.search.scorer import ExampleScorer
from asp_playgol.synthesis.search.skeletons import TARGET
from asp_playgol.synthesis.search.sketch import Hypothesis


def get_input_text(state: State) -> str:
    """Return the input of a state of the `strings` domain."""
    return str(state[0])  # type: ignore[index]


class ColumnScorer:
    """Accepts a program whose mismatches on the examples of `problem` are tolerated by `LabelNoiseModel`.

    A mismatch or a failed query costs `failure_bits`: a fact that spells out the row. So does a sign of overfitting.
    """

    def __init__(self, problem: SynthesisProblem) -> None:
        self._problem = problem
        self._background = problem.background
        inputs = [get_input_text(example.start) for example in problem.examples]
        self._labels = [str(example.text) for example in problem.examples]
        pairs = list(zip(inputs, self._labels, strict=True))
        self._coarse_patterns = set(map(get_coarse_pattern, inputs))
        self._labeled_features = {feature for pair in pairs for feature in extract_transformation_features(*pair)}
        self._shared_words = find_shared_words(inputs)
        self.perturbed_examples = _perturb_examples(problem, pairs)
        self.outlier_bits = ExampleScorer(problem, Budget()).outlier_bits
        self.failure_bits = self.outlier_bits + measure_mean_literal(inputs[: problem.initial_example_count])

    @property
    def has_new_query_pattern(self) -> bool:
        """Whether a query has a coarse pattern that no example has."""
        query_patterns = {get_coarse_pattern(get_input_text(query)) for query in self._problem.queries}
        return not query_patterns <= self._coarse_patterns

    def evaluate_hypothesis(self, hypothesis: Hypothesis) -> Evaluation[Example]:
        """Return the description length of `hypothesis`. A tolerated typo is no counterexample: no program fits it."""
        definitions, grammar = hypothesis.task_definitions, self._background.grammar
        mismatches = self.find_mismatches(definitions)
        if not self._are_tolerated(mismatches):
            return Evaluation(None, list(mismatches)[: compute_search_noise(len(self._labels)) + 1])
        interpreter = self._background.create_interpreter(definitions)
        answers = tuple(
            self._background.domain.to_output_value(interpreter.find_first_answer(Call(TARGET), query))
            for query in self._problem.queries
        )
        features = ProgramFeatures.from_definitions(definitions)
        answer_bits = [
            self._measure_answer(features, get_input_text(query), answer)
            for query, answer in zip(self._problem.queries, answers, strict=True)
        ]
        query_bits = fmean(answer_bits) if answers else 0
        bits = grammar.measure_program(definitions, hypothesis.cost) + self._measure_mismatches(mismatches) + query_bits
        if self.is_character_classifier(definitions) or self.list_failed_perturbations(definitions):
            bits += self.failure_bits
        counterexamples = [example for example, mismatch in mismatches.items() if not is_typo(mismatch)]
        return Evaluation(bits, counterexamples[:1], answers, query_bits)

    def find_mismatches(self, definitions: Definitions) -> dict[Example, Mismatch]:
        """Return the examples on which `definitions` fail, up to one more than the allowed number of label errors."""
        interpreter = self._background.create_interpreter(definitions)
        max_errors = compute_max_label_errors(len(self._labels), is_sample=True)
        mismatches: dict[Example, Mismatch] = {}
        for example in self._problem.examples:
            answer = self._background.domain.to_output_value(interpreter.find_first_answer(Call(TARGET), example.start))
            if answer != example.text:
                mismatches[example] = Mismatch(get_input_text(example.start), str(example.text), answer)
                if len(mismatches) > max_errors:
                    break
        return mismatches

    def list_failed_perturbations(self, definitions: Definitions) -> list[Example]:
        """Return the `perturbed_examples` on which `definitions` fail.

        A value is read whole, whatever its length, and a resized cell would be another index or width as an operand.
        """
        features = ProgramFeatures.from_definitions(definitions)
        if features.reads_values or features.has_operands:
            return []
        interpreter = self._background.create_interpreter(definitions)
        return [example for example in self.perturbed_examples if not interpreter.fits_example(Call(TARGET), example)]

    def is_character_classifier(self, definitions: Definitions) -> bool:
        """Return whether `definitions` select constant labels by tests on characters, which mostly fit by chance."""
        features = ProgramFeatures.from_definitions(definitions)
        literals = features.output_literals
        writes_constant_labels = len(literals) > 1 and set(self._labels) <= set(literals)
        tests = {call for call in features.calls if call.is_test}
        return writes_constant_labels and not (tests and tests <= features.value_calls)

    def _are_tolerated(self, mismatches: dict[Example, Mismatch]) -> bool:
        examples = self._problem.examples
        if len(mismatches) > compute_max_label_errors(len(examples), is_sample=True):
            return False
        correct_inputs = [get_input_text(example.start) for example in examples if example not in mismatches]
        return all(map(LabelNoiseModel(correct_inputs).is_tolerated_outlier, mismatches.values()))

    def _measure_mismatches(self, mismatches: dict[Example, Mismatch]) -> float:
        """Return the bits of `mismatches`, scaled to the number of examples from which the stages start.

        Without the scaling, the label errors of a long column would exceed the target of every stage.
        """
        bits = self.failure_bits * len(mismatches)
        return bits * len(self._problem.initial_examples) / len(self._labels)

    def _measure_answer(self, features: ProgramFeatures, text: str, answer: str | None) -> float:
        """Return the bits of `answer` to the query `text`, from a program with `features`.

        A plausible failure costs only one more branch, or rows such as "n/a" would bias the search.
        """
        grammar = self._background.grammar
        if answer is None:
            if features.uses_lookup:
                return grammar.case_bits
            is_plausible = features.is_classifier or get_coarse_pattern(text) not in self._coarse_patterns
            return grammar.case_bits + grammar.convert_to_bits(STEP_COST) if is_plausible else self.failure_bits
        if features.is_classifier:
            return 0
        constants = list_words(" ".join([*features.output_literals, *features.delimiters]))
        missing_words = self._shared_words.difference(list_words(text))
        is_memorized = any(is_possible_fragment(constant, word) for word in missing_words for constant in constants)
        bits = self.failure_bits if is_memorized else 0
        if features.computes_values:
            return bits
        return bits + grammar.convert_to_bits(compute_novelty_cost(text, answer, self._labeled_features, self._labels))


def _perturb_examples(problem: SynthesisProblem, pairs: Sequence[tuple[str, str]]) -> list[Example]:
    """Return the first `pairs` with other word lengths, unless all inputs of `problem` have the same length."""
    states = (*(example.start for example in problem.examples), *problem.queries)
    if len({len(get_input_text(state)) for state in states}) == 1:
        return []
    delimiters = [str(text) for name in ("is_text", "skip_optional") for text in problem.constants.get(name, ())]
    perturbed_pairs = perturb_word_lengths(
        pairs, [text for text in delimiters if len(text) > 1], problem.initial_example_count
    )
    return [problem.background.domain.read_example(*pair) for pair in perturbed_pairs]
