"""The input of a search: background knowledge, examples and settings."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from asp_playgol.domain import Constants, Domain, Example, State
from asp_playgol.settings import BuildSettings
from asp_playgol.synthesis.guidance.prediction import get_guide
from asp_playgol.synthesis.transitions.arrays import Array
from asp_playgol.synthesis.transitions.candidates import SynthesisBackground


@dataclass(frozen=True)
class SynthesisProblem:
    """Find a program over `background` that fits `examples`, within the bounds of `settings`."""

    background: SynthesisBackground
    examples: Sequence[Example]
    """The search starts from the first few of each sign, and the check follows this order."""
    settings: BuildSettings = field(default_factory=BuildSettings)
    constants: Constants = field(default_factory=dict)
    queries: Sequence[State] = ()
    """The initial states of unlabeled inputs. A program's answers to them affect its description length."""
    propose_query_constants: Callable[[], Constants] = dict
    """Returns further constants that are expensive to compute. The search calls it only when a stage needs them."""
    initial_example_count: int = 5
    """The number of examples of each sign that are active at first."""
    allowed_tests: Collection[str] | None = None
    """The names of the tests that a program may use. None allows all."""

    @property
    def initial_examples(self) -> list[Example]:
        """The examples that are active at first. Each allowed outlier adds a positive one."""
        positives = [example for example in self.examples if not example.negative]
        negatives = [example for example in self.examples if example.negative]
        return positives[: self.initial_example_count + self.settings.noise] + negatives[: self.initial_example_count]

    @cached_property
    def cost_deltas(self) -> Array:
        """For each predicate id, the change of its cost that the library's guidance predicts. It orders the search."""
        if not self.background.library.guidance or "guidance" in self.settings.without:
            return np.zeros(len(self.background.calls))
        return get_guide(self.background).predict_cost_deltas(self.guiding_examples)

    @property
    def guiding_examples(self) -> list[Example]:
        """The positive examples that are active at first, longest output first, since it shows the most."""
        positives = (example for example in self.initial_examples if not example.negative)
        return sorted(positives, key=lambda example: -len(example.text or ""))

    @property
    def is_sparse(self) -> bool:
        """Whether the initial examples reach too many states to enumerate."""
        candidate_set = self.background.get_candidate_set(self.constants)
        return not candidate_set.get_table([example.start for example in self.initial_examples]).is_dense


def interleave_by_shape(domain: Domain, examples: Iterable[Example]) -> list[Example]:
    """Return `examples` in round-robin order over `domain.shape`: the first of every shape before any second."""
    shape_counts = Counter[object]()

    def count_occurrence(example: Example) -> int:
        shape = domain.shape(example.start)
        shape_counts[shape] += 1
        return shape_counts[shape]

    return sorted(examples, key=count_occurrence)
