"""Deriving the arguments of a `ConfidenceModel` from a program and its evidence.

The arguments are literals, functions and `partial` objects, so that they can also be written as Python source.
"""

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from fractions import Fraction
from functools import partial

from asp_playgol.domain import STEP_COST
from asp_playgol.fill.abstention.confidence import ConfidenceModel, RowCheck
from asp_playgol.fill.abstention.dropped_signs import is_sign_dropped, iter_signs
from asp_playgol.fill.abstention.profile import CLASSIFIER, LOOKUP, TEXT_PROGRAM, VALUE_PROGRAM, Features, LabelProfile
from asp_playgol.fill.abstention.weights import WEIGHTS
from asp_playgol.fill.features.program import ProgramFeatures
from asp_playgol.fill.features.tokens import (
    HALF_DAY,
    QUARTER,
    VALUE_PLACEHOLDER,
    ZONE,
    ValueReader,
    find_time_zones,
    list_date_parts,
    list_indexed_cells,
    list_numbered_words,
    list_words,
    mask_values,
)
from asp_playgol.fill.features.transformation import CHANGES_INPUT, COPIES_CELL, list_copied_cells
from asp_playgol.primitives.numbers import DEFAULT_NUMBER_STYLE, find_numbers, parse_number_constant
from asp_playgol.primitives.text import get_coarse_pattern, get_token_pattern
from asp_playgol.programs.storage.abstention_evidence import (
    OVERFITTED,
    REDACTED,
    TIMED_OUT,
    UNTESTED,
    AbstentionEvidence,
    AlternativeProgram,
)

UNTESTED_TOKEN, DROPPED_SIGN, OUTSIDE_SCALE = "untested token", "dropped sign", "outside the scale"
FAILED_PERTURBATION, CONSTANT_LABELS = "fails the perturbation test", "constant labels"
FAILED_PATTERN, NO_ANSWER_PATTERN = "failed pattern", "pattern without an answer"
OMITTED_CELL = "omitted cell"
UNKNOWN_PATTERN = "new pattern after a failure"
_MAX_EXTRA_STEPS = 1.5
"""Caps the penalty of an alternative for its failures on other rows, which say little about this one."""


def create_confidence_model(
    features: ProgramFeatures, evidence: AbstentionEvidence, run: Callable[[str], str | None]
) -> ConfidenceModel:
    """Return the model for the program that `run` executes, which has `features`."""
    return bind_confidence_model(features, evidence, run)(profile=bind_label_profile(features, evidence)())


def bind_label_profile(features: ProgramFeatures, evidence: AbstentionEvidence) -> partial[LabelProfile]:
    """Return the constructor of the profile with all its arguments."""
    if features.is_classifier:
        kind = LOOKUP if features.uses_lookup else CLASSIFIER
    else:
        kind = VALUE_PROGRAM if features.computes_values else TEXT_PROGRAM
    return partial(
        LabelProfile, evidence.input_patterns, evidence.masked_outputs, evidence.transformation_features, kind
    )


def bind_confidence_model(
    features: ProgramFeatures, evidence: AbstentionEvidence, run: Callable[[str], str | None]
) -> partial[ConfidenceModel]:
    """Return the constructor of the model with all its arguments but `profile`."""
    kind = VALUE_PROGRAM if features.computes_values or features.is_classifier else TEXT_PROGRAM
    row_count, character_count = len(evidence.masked_outputs), len("".join(evidence.masked_outputs))
    program_risks: Features = {
        f"{kind}: steps per row": math.log2(1 + evidence.cost / STEP_COST / row_count),
        f"{kind}: cost per character": math.log2(1 + evidence.cost / (character_count or 1)),
        FAILED_PERTURBATION: evidence.rejection_reason == OVERFITTED,
        CONSTANT_LABELS: evidence.rejection_reason == UNTESTED,
        "truncated search": evidence.is_truncated,
    }
    return partial(
        ConfidenceModel,
        weights=WEIGHTS,
        mask_values=partial(mask_values, features.value_readers),
        program_risks=program_risks,
        alternatives=[_describe_alternative(alternative, kind) for alternative in evidence.alternative_programs],
        checks=create_checks(features, evidence, run),
        vetoes=_create_vetoes(features, evidence),
    )


def _describe_alternative(alternative: AlternativeProgram, kind: str) -> tuple[Features, bool]:
    features = {
        f"{kind}: alternative": 1,
        "alternative's extra steps": min(alternative.cost_delta / STEP_COST, _MAX_EXTRA_STEPS),
        "alternative's extra steps without queries": max(alternative.base_cost_delta / STEP_COST, -1),
    }
    return features, alternative.must_answer


def create_checks(
    features: ProgramFeatures, evidence: AbstentionEvidence, run: Callable[[str], str | None]
) -> dict[str, RowCheck]:
    """Return the checks that some row can satisfy, by feature name."""
    checks: dict[str, RowCheck] = {}
    if tokens := evidence.constant_words:
        extractors: list[Callable[[str], Iterable[str]]] = [list_words, list_numbered_words, list_indexed_cells]
        if any(token.startswith(ZONE) for token in tokens):
            extractors.append(find_time_zones)
        if any(token.startswith((QUARTER, HALF_DAY)) for token in tokens):
            extractors.append(partial(list_date_parts, features.date_styles))
        checks[UNTESTED_TOKEN] = partial(_lacks_tokens, tokens, extractors)
    if bounds := [bound for bound in map(parse_number_constant, evidence.numeric_bounds) if bound is not None]:
        checks[OUTSIDE_SCALE] = partial(_is_outside_bounds, bounds[0], bounds[-1])
    if copied_cells := [phrase for phrase in evidence.transformation_features if phrase.startswith(COPIES_CELL)]:
        checks[OMITTED_CELL] = partial(_omits_cell, copied_cells)
    patterns = evidence.input_patterns
    if CHANGES_INPUT not in evidence.transformation_features:
        checks["unchanged labels"] = partial(_lacks_token_pattern, patterns)
    has_numbers = any("0" in pattern or VALUE_PLACEHOLDER in pattern for pattern in patterns)
    if has_numbers and not features.date_styles:
        coarse_patterns = sorted(set(map(get_coarse_pattern, patterns)))
        signs = sorted({sign for pattern in patterns for sign in iter_signs(pattern)})
        checks[DROPPED_SIGN] = partial(is_sign_dropped, run, features.value_readers, coarse_patterns, signs)
    return checks


def _create_vetoes(features: ProgramFeatures, evidence: AbstentionEvidence) -> dict[str, RowCheck]:
    """Return the checks for rows about which the labels or the search give no estimate, by name."""
    vetoes: dict[str, RowCheck] = {}
    if evidence.no_answer_patterns:
        vetoes[NO_ANSWER_PATTERN] = partial(_has_pattern, get_token_pattern, evidence.no_answer_patterns)
    if evidence.rejection_reason in (TIMED_OUT, REDACTED):
        vetoes[evidence.rejection_reason] = _is_any_row
    if evidence.failed_input_patterns:
        get_pattern = get_coarse_pattern if features.value_readers else get_token_pattern
        vetoes[FAILED_PATTERN] = partial(_has_pattern, get_pattern, evidence.failed_input_patterns)
        coarse_patterns = sorted(set(map(get_coarse_pattern, evidence.input_patterns)))
        vetoes[UNKNOWN_PATTERN] = partial(_lacks_coarse_pattern, features.value_readers, coarse_patterns)
    return vetoes


def _lacks_tokens(
    tokens: Collection[str], extractors: Sequence[Callable[[str], Iterable[str]]], text: str, answer: str
) -> bool:
    return not {token for extract_tokens in extractors for token in extract_tokens(text)}.issuperset(tokens)


def _omits_cell(copied_cells: Collection[str], text: str, answer: str) -> bool:
    return not set(list_copied_cells(text, answer)).issuperset(copied_cells)


def _is_outside_bounds(low: Fraction, high: Fraction, text: str, answer: str) -> bool:
    return any(not low <= number.value <= high for number in find_numbers(text, DEFAULT_NUMBER_STYLE)[:1])


def _lacks_token_pattern(patterns: Collection[str], text: str, answer: str) -> bool:
    return get_token_pattern(text) not in patterns


def _lacks_coarse_pattern(readers: Sequence[ValueReader], patterns: Collection[str], text: str, answer: str) -> bool:
    return get_coarse_pattern(mask_values(readers, text)) not in patterns


def _has_pattern(get_pattern: Callable[[str], str], patterns: Collection[str], text: str, answer: str) -> bool:
    return get_pattern(text) in patterns


def _is_any_row(text: str, answer: str) -> bool:
    return True
