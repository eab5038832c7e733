"""Removing the values of the labeled rows from a program's abstention evidence before it is saved.

If a check needs such a value, the check is not just dropped: the saved program then withholds every answer.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache, cached_property

from asp_playgol.fill.abstention.policy import AbstentionPolicy
from asp_playgol.fill.features.constants import get_number_constant, list_literals, list_parameterized_calls
from asp_playgol.fill.features.program import LOOKUP_PRIMITIVES, ProgramFeatures
from asp_playgol.fill.features.tokens import HALF_DAY, QUARTER, ZONE, list_words
from asp_playgol.fill.search.problem import ColumnResult
from asp_playgol.io.tables.table import TableRow
from asp_playgol.logic.program import Call
from asp_playgol.logic.substitution import replace_calls
from asp_playgol.primitives.numbers import NUMBER_STYLES, find_numbers, parse_number_constant
from asp_playgol.primitives.values import WORD_REGEX, normalize_lookup_key, parse_lookup_table
from asp_playgol.programs.runner import Runner
from asp_playgol.programs.storage.abstention_evidence import REDACTED, TIMED_OUT, AbstentionEvidence, AlternativeProgram
from asp_playgol.programs.storage.formats import SavedProgram
from asp_playgol.programs.storage.thresholds import (
    center_thresholds,
    list_thresholds,
    redact_alternative_program,
    redact_bounds,
)

_MAX_GENERIC_CONSTANT = 100
"""A constant up to this size is a candidate for any data, so it reveals nothing of a labeled number that it equals."""
_MAX_SAMPLE_ROWS = 2000


def center_result_thresholds(
    result: ColumnResult, program: SavedProgram, labeled_rows: Sequence[TableRow]
) -> ColumnResult:
    """Return `result` with no threshold equal to a labeled number, if that changes no answer to `labeled_rows`.

    `program` has the clauses of `result`. If they change, the original ones become the first alternative.
    """
    if not list_thresholds(result.clauses):
        return result
    clauses = center_thresholds(result.clauses, _collect_numbers(labeled_rows))
    if clauses == result.clauses:
        return result
    texts = [row.input_text for row in labeled_rows]
    if Runner(replace(program, clauses=clauses)).run_on_texts(texts) != Runner(program).run_on_texts(texts):
        return result
    original = AlternativeProgram(result.clauses, 0, 0, must_answer=True)
    return replace(result, clauses=clauses, alternative_programs=(original, *result.alternative_programs))


def redact_evidence(
    program: SavedProgram, evidence: AbstentionEvidence, policy: AbstentionPolicy, rows: Sequence[TableRow]
) -> AbstentionEvidence:
    """Return `evidence` without the values of the labeled ones among `rows`. `policy` uses the unredacted evidence."""
    labeled_values = _LabeledValues([row for row in rows if row.expected_output], program)
    sample = [row.input_text for row in rows[:: len(rows) // _MAX_SAMPLE_ROWS + 1] if not row.unreadable_reason]
    alternatives = []
    is_incomplete = False

    @cache
    def find_disputing_indices() -> set[int | None]:
        return {prediction.alternative_index for prediction in policy.predict_texts(sample)}

    for index, alternative in enumerate(evidence.alternative_programs):
        if list_thresholds(alternative.clauses):
            alternative = redact_alternative_program(alternative, program.clauses, labeled_values.numbers)
        data_calls = list(filter(labeled_values.has_new_data, list_parameterized_calls(alternative.clauses)))
        # Arithmetic that gives the same answers as copying does so by chance, which leaks information on the digits.
        computes_values = ProgramFeatures.from_clauses(alternative.clauses).computes_values
        is_coincidence = computes_values and not policy.features.reads_values
        is_essential = alternative.must_answer or alternative.base_cost_delta <= 0
        if (data_calls or is_coincidence) and not is_essential and index not in find_disputing_indices():
            continue
        # A table of labeled rows agrees with the program on its keys, so only its failure on other keys matters.
        empty_tables = {
            call: call._replace(constant="{}") for call in data_calls if labeled_values.is_learned_table(call)
        }
        if any(labeled_values.is_value_revealed(call) for call in data_calls if call not in empty_tables):
            is_incomplete = is_incomplete or alternative.must_answer or index in find_disputing_indices()
        else:
            alternatives.append(alternative._replace(clauses=replace_calls(alternative.clauses, empty_tables)))
    constant_words = [word for word in evidence.constant_words if labeled_values.is_template_word(word, sample)]
    is_incomplete = is_incomplete or len(constant_words) < len(evidence.constant_words)
    bounds, reason = evidence.numeric_bounds, evidence.rejection_reason
    return replace(
        evidence,
        alternative_programs=tuple(dict.fromkeys(alternatives)),
        rejection_reason=REDACTED if is_incomplete and reason != TIMED_OUT else reason,
        constant_words=tuple(constant_words),
        numeric_bounds=redact_bounds(bounds, labeled_values.numbers) if bounds else (),
    )


def _collect_numbers(rows: Sequence[TableRow]) -> set[Fraction]:
    """Return the numbers that any number style finds in the inputs and labels of `rows`."""
    texts = {text for row in rows for text in (row.input_text, row.expected_output)}
    return {match.value for style in NUMBER_STYLES for text in texts for match in find_numbers(text, style)}


class _LabeledValues:
    """The values of the labeled `rows`, apart from those that `program` itself holds."""

    def __init__(self, rows: Sequence[TableRow], program: SavedProgram) -> None:
        self._rows = rows
        self._cells = {normalize_lookup_key(cell) for row in rows for cell in (*row.source_cells, row.expected_output)}
        self._program_constants = {str(call.constant).lower() for call in list_parameterized_calls(program.clauses)}

    @cached_property
    def numbers(self) -> set[Fraction]:
        return _collect_numbers(self._rows)

    def has_new_data(self, call: Call) -> bool:
        """Return whether the constant of an alternative's `call` is data that the program does not hold."""
        if str(call.constant).lower() in self._program_constants:
            return False
        return call.name in LOOKUP_PRIMITIVES or bool(list_literals(call)) or self._is_labeled_number(call)

    def is_value_revealed(self, call: Call) -> bool:
        """Return whether the constant of `call` is a labeled cell or number, or holds several digits."""
        literals = [normalize_lookup_key(text) for text in list_literals(call)]
        has_value = any(text in self._cells or re.search(r"\d\D*\d", text) for text in literals)
        return has_value or self._is_labeled_number(call)

    def is_learned_table(self, call: Call) -> bool:
        """Return whether `call` has a table of labeled rows, rather than one from `--lookup`."""
        if call.name not in LOOKUP_PRIMITIVES:
            return False
        words = {word for cell in self._cells for word in re.findall(WORD_REGEX, cell)}
        return parse_lookup_table(str(call.constant)).keys() <= self._cells | words

    def is_template_word(self, word: str, column_sample: Sequence[str]) -> bool:
        """Return whether the untested `word` may be saved: a date part, a unit, or text in most of `column_sample`."""
        if word.startswith((QUARTER, HALF_DAY, ZONE)) or word in self._program_constants:
            return True
        if not word.isalpha() or word in self._cells:
            return False
        is_unit = all(
            any(re.search(rf"\d ?{word}\W*$", cell.lower()) for cell in row.source_cells) for row in self._rows
        )
        return is_unit or 2 * sum(word in list_words(text) for text in column_sample) > len(column_sample)

    def _is_labeled_number(self, call: Call) -> bool:
        constant = get_number_constant(call)
        if constant is None or call.is_test:  # `redact_alternative_program` handles thresholds
            return False
        value = parse_number_constant(constant)
        if value is None or abs(value.numerator) <= _MAX_GENERIC_CONSTANT:
            return False
        return value in self.numbers or -value in self.numbers
