"""The objective of the relational learner: the bits of a program, plus the bits of its errors."""

import math
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from asp_playgol.ilp.grammar import ClauseGrammar
from asp_playgol.logic.clauses import Clause
from asp_playgol.solver.description_length import measure_choice, measure_integer, measure_subset

ANY_SOLUTION_BITS = sys.float_info.max
"""A stage with this `target_bits` runs only while every ranked program has too many errors."""
_ASSUMED_GENERALITY = 1 / 16


@dataclass(frozen=True)
class IlpObjective:
    """The description length of the labels of `positive_count` and `negative_count` examples."""

    grammar: ClauseGrammar
    positive_count: int
    negative_count: int
    max_errors: float
    """The value of `build.noise`, or infinity for `auto`."""
    unlabeled_count: int = 0
    """If there are only positive examples, the number of other instances of the target. The examples that count as
    negative are then a sample of those, and covering one is no error."""

    @property
    def is_positive_only(self) -> bool:
        return self.unlabeled_count > 0

    @property
    def max_false_positives(self) -> float:
        return math.inf if self.is_positive_only else self.max_errors

    @property
    def example_count(self) -> int:
        return self.positive_count + self.negative_count

    @property
    def limits_errors(self) -> bool:
        return self.max_errors < math.inf

    @cached_property
    def label_bits(self) -> float:
        """The bits of the labels without a program. A program compresses them if its description is shorter."""
        return self.measure_labels(self.positive_count, 0)

    @cached_property
    def example_bits(self) -> float:
        """The cost of each error in the search's sums: the bits of a typical literal, or more if positives are rare.

        It is at most the bits that name one example.
        """
        bits = max(self.grammar.literal_bits, self.label_bits / self.positive_count)
        return min(measure_choice(self.example_count + 1), bits)

    def count_errors(self, false_negatives: int, false_positives: int) -> int:
        """Return the number of errors that count toward `max_errors`."""
        return false_negatives if self.is_positive_only else false_negatives + false_positives

    def measure_description(self, clauses: Iterable[Clause], false_negatives: int, false_positives: int = 0) -> float:
        """Return the bits of `clauses` and of the labels, or infinity if there are more errors than `max_errors`."""
        if self.count_errors(false_negatives, false_positives) > self.max_errors:
            return math.inf
        return self.grammar.measure_program(clauses) + self.measure_labels(false_negatives, false_positives)

    def measure_labels(self, false_negatives: int, false_positives: int) -> float:
        """Return the bits of the labels, given a program with these errors.

        With only positive examples, they select the covered examples among all instances that the program covers, and
        the other examples among the other instances. So a more general program has a longer description.
        """
        if not self.is_positive_only:
            return self.measure_errors(false_negatives + false_positives)
        covered_count = round(self.unlabeled_count * false_positives / self.negative_count)
        true_positives = self.positive_count - false_negatives
        return (
            measure_integer(false_negatives)
            + measure_subset(covered_count + true_positives, true_positives)
            + measure_subset(self.unlabeled_count - covered_count + false_negatives, false_negatives)
        )

    def linearize_positive_only_code(self) -> tuple[float, float]:
        """Return the bits of an uncovered positive example, and those of a covered instance of the sample.

        The second is the slope of `measure_labels` for a program that covers `_ASSUMED_GENERALITY` of the instances.
        """
        covered_count = _ASSUMED_GENERALITY * self.unlabeled_count + 1
        slope = math.log2(1 + self.positive_count / covered_count) * self.unlabeled_count / self.negative_count
        return measure_choice(self.unlabeled_count + self.positive_count), slope

    def measure_errors(self, error_count: int) -> float:
        """Return the bits that list the errors: the covered negative examples and the uncovered positive ones.

        Both kinds share one list. Separate lists would favor a program that is informative over one that is accurate.
        Errors beyond half of the examples do not shorten the list, so that an inverted program does not compress.
        """
        subset_bits = measure_subset(self.example_count, min(error_count, self.example_count // 2))
        return measure_integer(error_count) + subset_bits
