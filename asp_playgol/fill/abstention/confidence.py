"""The probability that a program's answer to a row is right. benchmarks/fit_confidence.py fits the weights.

    confidence = support / (1 + exp(risk))

`risk` is the weighted sum of the cell's features. `support` is the posterior probability of the answer among the
answers of the programs that fit the labels. Exported modules contain a copy of this code.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from asp_playgol.fill.abstention.profile import Features, LabelProfile
from asp_playgol.primitives.text import get_token_pattern

type RowCheck = Callable[[str, str], bool]
"""A predicate on an input and its answer."""

_MAX_EXPONENT = 50
_NOVELTY_EXPONENT = 0.5
"""Tempers the likelihood of an answer under the profile, which the costs of the alternatives include in part."""


class CellFeatures(NamedTuple):
    """The features of one answer."""

    risks: Features
    alternatives: dict[int, Features]
    """By index of each alternative program that disagrees: the features whose weighted sum is its negative log odds."""


class Estimate(NamedTuple):
    """The confidence in one answer, and what lowers it most."""

    confidence: float
    main_risk: str | None = None
    """The feature that lowers the confidence most, or None if an alternative program does."""
    alternative_index: int | None = None
    """The most probable alternative program that disagrees."""


class ConfidenceModel:
    """Estimates the confidence in the answers of one program.

    `program_risks` apply to every row. `alternatives` has the features of each alternative program, and whether its
    failure counts as an answer. A row that satisfies one of `checks` has the feature of that name, and one that
    satisfies one of `vetoes` has the confidence 0.
    """

    def __init__(
        self,
        weights: Mapping[str, float],
        profile: LabelProfile,
        mask_values: Callable[[str], str],
        program_risks: Features,
        alternatives: Sequence[tuple[Features, bool]],
        checks: Mapping[str, RowCheck],
        vetoes: Mapping[str, RowCheck],
    ) -> None:
        self._weights, self._profile, self._mask_values = weights, profile, mask_values
        self._program_risks = {"intercept": -1.0, **program_risks}
        self._alternatives, self._checks, self._vetoes = alternatives, checks, vetoes

    @property
    def max_confidence(self) -> float:
        """The confidence in an undisputed answer to a row that is like the labeled rows."""
        return 1 / (1 + self._compute_odds(self._program_risks, 1))

    def estimate_confidence(self, text: str, answer: str, alternative_answers: Sequence[str | None]) -> Estimate:
        """Return the estimate for `answer` to the input `text`. An answer has the odds of its best program."""
        for name, is_vetoed in self._vetoes.items():
            if is_vetoed(text, answer):
                return Estimate(0, name)
        risks, alternatives = self.extract_features(text, answer, alternative_answers)
        odds = {index: self._compute_odds(features, -1) for index, features in alternatives.items()}
        ranking = sorted(odds, key=odds.__getitem__)
        dissent = sum({alternative_answers[index]: odds[index] for index in ranking}.values())
        risk_odds = self._compute_odds(risks, 1)
        main_risk = max(risks, key=lambda name: self._weights.get(name, 0) * risks[name])
        return Estimate(
            1 / (1 + dissent) / (1 + risk_odds),
            None if dissent > risk_odds else main_risk,
            ranking[-1] if ranking else None,
        )

    def extract_features(self, text: str, answer: str, alternative_answers: Sequence[str | None]) -> CellFeatures:
        """Return the features of `answer` to the input `text`."""
        input_risks = self._profile.measure_input_novelty(get_token_pattern(self._mask_values(text)))
        answer_risks = self._profile.measure_answer_novelty(text, answer)
        risks = {**self._program_risks, **input_risks, **answer_risks}
        risks.update((name, 1) for name, is_satisfied in self._checks.items() if is_satisfied(text, answer))

        alternatives = {}
        for index, other_answer in enumerate(alternative_answers):
            if other_answer == answer:
                continue
            program_features, must_answer = self._alternatives[index]
            features = dict(program_features)
            if other_answer:
                other_risks = self._profile.measure_answer_novelty(text, other_answer)
                for name in other_risks.keys() | answer_risks.keys():
                    features[name] = _NOVELTY_EXPONENT * (other_risks.get(name, 0) - answer_risks.get(name, 0))
            elif not must_answer:
                features["alternative fails"] = 1
            alternatives[index] = features
        return CellFeatures(risks, alternatives)

    def _compute_odds(self, features: Features, sign: int) -> float:
        total = sum(self._weights.get(name, 0) * value for name, value in features.items())
        return math.exp(min(sign * total, _MAX_EXPONENT))
