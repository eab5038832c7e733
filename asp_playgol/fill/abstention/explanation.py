"""Putting into words why the confidence in an answer is low, and what is new about its row."""

from asp_playgol.errors import quote_value
from asp_playgol.fill.abstention.confidence import Estimate
from asp_playgol.fill.abstention.model_arguments import (
    CONSTANT_LABELS,
    DROPPED_SIGN,
    FAILED_PATTERN,
    FAILED_PERTURBATION,
    NO_ANSWER_PATTERN,
    OMITTED_CELL,
    OUTSIDE_SCALE,
    UNTESTED_TOKEN,
)
from asp_playgol.fill.abstention.prediction import AbstentionReason
from asp_playgol.fill.abstention.profile import NEW_TRANSFORMATION
from asp_playgol.fill.features.tokens import VALUE_PLACEHOLDER
from asp_playgol.fill.features.transformation import PLURAL_AFTER_ONE, SPLITS_NAME
from asp_playgol.io.tables.fields import FIELD_SEPARATOR
from asp_playgol.primitives.text import get_token_pattern
from asp_playgol.programs.storage.abstention_evidence import REDACTED, TIMED_OUT, AbstentionEvidence

_REASONS = {
    None: AbstentionReason.DISPUTED,
    TIMED_OUT: AbstentionReason.TIMED_OUT,
    REDACTED: AbstentionReason.REDACTED,
    NO_ANSWER_PATTERN: AbstentionReason.LABELED_NO_ANSWER,
    DROPPED_SIGN: AbstentionReason.DROPPED_SIGN,
    UNTESTED_TOKEN: AbstentionReason.UNTESTED,
    CONSTANT_LABELS: AbstentionReason.UNTESTED,
    FAILED_PERTURBATION: AbstentionReason.OVERFITTED,
}
_CLASS_NAMES = {"A": "a capital", "a": "a lower-case letter", "0": "a digit", " ": "a space"}


def explain_estimate(
    estimate: Estimate, evidence: AbstentionEvidence, masked_input: str, answer: str
) -> tuple[AbstentionReason, str]:
    """Return the reason for the low `estimate` of `answer`, and a phrase on what is new about the row, if anything."""
    risk = estimate.main_risk
    detail = _describe_risk(risk or "", evidence) or _describe_novelty(evidence, masked_input, answer)
    if risk == NEW_TRANSFORMATION and not detail:
        detail = "the answer splits, joins or drops words as no label does"
    default_reason = AbstentionReason.OUT_OF_DISTRIBUTION if detail else AbstentionReason.OVERFITTED
    return _REASONS.get(risk, default_reason), "" if risk in (TIMED_OUT, REDACTED, NO_ANSWER_PATTERN) else detail


def _describe_risk(risk: str, evidence: AbstentionEvidence) -> str:
    """Return a phrase for the feature `risk` if it says more than the row's patterns, or else ""."""
    if risk == UNTESTED_TOKEN:
        return f"every labeled input has {' and '.join(map(quote_value, evidence.constant_words))}"
    if risk == OUTSIDE_SCALE:
        return f"the labeled numbers range from about {' to '.join(evidence.numeric_bounds)}"
    if risk == OMITTED_CELL:
        return "the answer lacks a source cell that every label contains"
    if risk == FAILED_PATTERN:
        return "the program fails on a labeled row of this form"
    if risk == PLURAL_AFTER_ONE:
        return "no label has a plural after 1"
    if risk == SPLITS_NAME:
        return f"the answer {risk}, and no label does"
    return ""


def _describe_novelty(evidence: AbstentionEvidence, masked_input: str, answer: str) -> str:
    """Return a phrase for a new character class or token pattern of the input, or else of the answer."""
    sides = [
        ("input", "labeled input", get_token_pattern(masked_input), evidence.input_patterns),
        ("answer", "label", get_token_pattern(answer), list(map(get_token_pattern, evidence.masked_outputs))),
    ]
    for noun, labeled_noun, pattern, labeled_patterns in sides:
        known_classes = {VALUE_PLACEHOLDER, *"".join(labeled_patterns)}
        if new_class := next((char for char in pattern if char not in known_classes), None):
            return f"the {noun} has {_CLASS_NAMES.get(new_class, quote_value(new_class))}, and no {labeled_noun} does"
        if pattern not in labeled_patterns:
            form = pattern.replace(VALUE_PLACEHOLDER, "#").replace(FIELD_SEPARATOR, " | ")
            return f"the {noun} has the form {quote_value(form)}, and no {labeled_noun} does"
    return ""
