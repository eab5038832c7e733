"""The guidance of one library, applied to a task: how much cheaper or dearer each predicate should seem."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from asp_playgol.domain import Example
from asp_playgol.synthesis.guidance.model import GuidanceModel
from asp_playgol.synthesis.guidance.properties import FeatureExtractor
from asp_playgol.synthesis.transitions.arrays import Array
from asp_playgol.synthesis.transitions.candidates import SynthesisBackground

_DELTA_DIGITS = 2
"""Rounding makes the order of the candidates independent of a machine's floating-point errors."""

_guides: WeakKeyDictionary[SynthesisBackground, Guide] = WeakKeyDictionary()


class Guide:
    """The model of `background.library`, linked to the predicates of `background`."""

    def __init__(self, background: SynthesisBackground) -> None:
        self.extractor = FeatureExtractor(background.domain)
        self.model = GuidanceModel(background.library.guidance)
        called_steps = [background.find_called_steps(call.name) for call in background.calls]
        self._calls_label = np.array([[label in steps for label in self.model.labels] for steps in called_steps], float)
        self._bits_per_cost = background.grammar.bits_per_cost

    def predict_cost_deltas(self, examples: Sequence[Example]) -> Array:
        """Return for each predicate id the change of its cost for the task with the positive `examples`.

        The factors of the primitives that a predicate calls multiply its probability in the grammar.
        """
        evidence = self.model.predict_evidence(self.extractor.extract_features(examples))
        cost_deltas: Array = (-(self._calls_label @ evidence) / self._bits_per_cost).round(_DELTA_DIGITS)
        return cost_deltas


def get_guide(background: SynthesisBackground) -> Guide:
    """Return the `Guide` of `background`, which all its tasks share."""
    if background not in _guides:
        _guides[background] = Guide(background)
    return _guides[background]
