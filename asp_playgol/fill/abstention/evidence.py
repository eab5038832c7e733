"""Summarizing the labeled rows as the `AbstentionEvidence` of a program."""

import re
from collections.abc import Callable, Collection, Sequence

from asp_playgol.fill.abstention.conventions import infer_date_order
from asp_playgol.fill.abstention.untested_tokens import find_untested_tokens
from asp_playgol.fill.features.program import ProgramFeatures
from asp_playgol.fill.features.transformation import extract_transformation_features, list_copied_cells
from asp_playgol.fill.search.problem import ColumnResult
from asp_playgol.io.tables.fields import FIELD_SEPARATOR
from asp_playgol.io.tables.table import TableRow
from asp_playgol.primitives.numbers import DEFAULT_NUMBER_STYLE, find_numbers, format_number_constant
from asp_playgol.primitives.text import classify_characters, get_token_pattern
from asp_playgol.primitives.values import WORD_REGEX
from asp_playgol.programs.storage.abstention_evidence import OVERFITTED, TIMED_OUT, UNTESTED, AbstentionEvidence

_MAX_STORED_OUTPUTS = 20


def collect_evidence(
    result: ColumnResult,
    run: Callable[[str], str | None],
    correct_rows: Sequence[TableRow],
    failed_rows: Sequence[TableRow],
    column_inputs: Sequence[str],
    no_answer_inputs: Sequence[str],
) -> AbstentionEvidence:
    """Return the unredacted evidence for the program in `result`, which `run` executes.

    The program reproduces the labels of `correct_rows`, and not those of `failed_rows`. If it answers one of
    `no_answer_inputs` that has the token pattern of a correct row, that pattern counts as failed.
    """
    features = ProgramFeatures.from_clauses(result.clauses)
    labels = {row.input_text: row.expected_output for row in correct_rows}
    output_sample = list(labels.values())[:: len(labels) // _MAX_STORED_OUTPUTS + 1]
    labeled_features = {feature for pair in labels.items() for feature in extract_transformation_features(*pair)}
    if features.computes_values and len(labels) > 1 and FIELD_SEPARATOR in next(iter(labels)):
        labeled_features |= set.intersection(*(set(list_copied_cells(*pair)) for pair in labels.items()))
    correct_patterns = set(map(get_token_pattern, labels))
    counterexamples = [text for text in no_answer_inputs if get_token_pattern(text) in correct_patterns and run(text)]
    failed_patterns = _find_failed_patterns(features, [row.input_text for row in failed_rows], labels)
    return AbstentionEvidence(
        cost=result.cost,
        alternative_programs=result.alternative_programs,
        rejection_reason=_find_rejection_reason(result, features, labels),
        input_patterns=tuple(dict.fromkeys(get_token_pattern(features.mask_values(text)) for text in labels)),
        failed_input_patterns=tuple(sorted({*failed_patterns, *map(features.get_input_pattern, counterexamples)})),
        masked_outputs=tuple(map(classify_characters, output_sample)),
        transformation_features=tuple(sorted(labeled_features)),
        constant_words=find_untested_tokens(features, run, labels),
        numeric_bounds=_find_numeric_bounds(features, labels),
        no_answer_patterns=tuple(sorted(set(map(get_token_pattern, no_answer_inputs)) - correct_patterns)),
        is_truncated=result.is_truncated,
        date_order=infer_date_order(features, run, labels, column_inputs),
    )


def _find_failed_patterns(
    features: ProgramFeatures, failed_inputs: Sequence[str], correct_inputs: Collection[str]
) -> tuple[str, ...]:
    """Return the patterns that occur among `failed_inputs` and not among `correct_inputs`."""
    if not failed_inputs:
        return ()
    failed_patterns = set(map(features.get_input_pattern, failed_inputs))
    return tuple(sorted(failed_patterns.difference(map(features.get_input_pattern, correct_inputs))))


def _find_rejection_reason(result: ColumnResult, features: ProgramFeatures, labels: dict[str, str]) -> str:
    """Return the value of `AbstentionEvidence.rejection_reason` for a program that fits `labels`."""
    if result.timed_out:
        return TIMED_OUT
    if result.is_overfitted:
        return OVERFITTED
    are_labels_equal = len(set(labels.values())) == 1
    if features.computes_values:  # digits that it writes as a literal may need computing too
        has_literal_digits = re.search("[1-9]", "".join(features.output_literals))
        return UNTESTED if are_labels_equal and len(labels) > 1 and has_literal_digits else ""

    word_literals = [literal for literal in features.output_literals if re.search(WORD_REGEX, literal)]
    is_constant = all(
        len(label) <= sum(len(text) for text in word_literals if text in label) for label in labels.values()
    )
    return UNTESTED if is_constant and are_labels_equal and not features.uses_lookup else ""


def _find_numeric_bounds(features: ProgramFeatures, labeled_inputs: Collection[str]) -> tuple[str, ...]:
    """Return the range of the labeled numbers if the program maps them to an ordinal scale, or else ().

    Two classes are usually all. Three classes, or two letter grades, may be the middle of a longer scale.
    """
    classes = features.output_literals
    is_ordinal = len(classes) > 2 or set(classes) <= set("ABCDEF")
    if not (is_ordinal and features.compares_numbers) or features.computes_values:
        return ()
    numbers = [matches[0].value for text in labeled_inputs if (matches := find_numbers(text, DEFAULT_NUMBER_STYLE))]
    return (format_number_constant(min(numbers)), format_number_constant(max(numbers))) if numbers else ()
