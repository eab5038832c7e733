"""Features of a program that follow from the primitives that it calls."""

from collections.abc import Collection, Iterable, Sequence

from asp_playgol.domain.operands import is_operand
from asp_playgol.fill.features.tokens import ValueReader, mask_values
from asp_playgol.logic.clauses import Clause
from asp_playgol.logic.program import Call, Definitions, from_clauses, iter_calls
from asp_playgol.primitives import select_names
from asp_playgol.primitives.numbers import DEFAULT_NUMBER_STYLE, find_numbers
from asp_playgol.primitives.text import get_coarse_pattern, get_token_pattern
from asp_playgol.primitives.values import VALUE_FINDERS, VALUE_PRIMITIVES, ConstantKind, Trait

VALUE_COST_MARGIN = 5
"""An alternative to a program that computes or classifies is equally plausible if it costs at most this much more."""


def select_value_primitives(trait: Trait | None = None, constant_kind: ConstantKind | None = None) -> frozenset[str]:
    """Return the names of the value primitives that have `trait` and `constant_kind`. None matches any."""
    return frozenset(select_names(VALUE_PRIMITIVES, trait=trait, constant_kind=constant_kind))


VALUE_PRIMITIVE_NAMES = select_value_primitives()
VALUE_FORMATTERS = select_value_primitives(Trait.FORMATS_VALUE)
LOOKUP_PRIMITIVES = select_value_primitives(constant_kind=ConstantKind.LOOKUP_TABLE)
COUNTING_PRIMITIVES = select_value_primitives(constant_kind=ConstantKind.COUNTED_ITEM)
ROUNDING_PRIMITIVES = select_names(VALUE_PRIMITIVES, constant_kind=ConstantKind.GRID)
_NUMBER_COMPARISONS = select_value_primitives(Trait.COMPARES_NUMBER)
VALUE_CONDITIONS = _NUMBER_COMPARISONS | select_value_primitives(Trait.TESTS_WORD)
_SUBSTRING_TESTS = select_value_primitives(Trait.TESTS_SUBSTRING)
_SCALING_PRIMITIVES = select_value_primitives(Trait.SCALES_VALUE)
_SHIFTING_PRIMITIVES = select_value_primitives(Trait.SHIFTS_VALUE)
_NUMBER_READERS = select_value_primitives(constant_kind=ConstantKind.NUMBER_STYLE)
_DATE_READERS = select_value_primitives(constant_kind=ConstantKind.DATE_STYLE)
_DATE_FORMATTERS = select_value_primitives(constant_kind=ConstantKind.DATE_PATTERN)
_LITERAL_WRITER = "write_text"


class ProgramFeatures:
    """What the `calls` of a program read, compute and write."""

    def __init__(self, calls: Iterable[Call]) -> None:
        self.calls = list(dict.fromkeys(calls))
        names = {call.name for call in self.calls}
        self.value_calls = {call for call in self.calls if call.name in VALUE_PRIMITIVE_NAMES}
        self.output_literals = self._list_constants([_LITERAL_WRITER])
        self.lookup_tables = self._list_constants(LOOKUP_PRIMITIVES)
        self.number_styles = self._list_constants(_NUMBER_READERS)
        self.date_styles = self._list_constants(_DATE_READERS)
        self.date_patterns = self._list_constants(_DATE_FORMATTERS)
        self.delimiters = [
            call.constant
            for call in self.calls
            if type(call.constant) is str and call.name != _LITERAL_WRITER and call not in self.value_calls
        ]
        self.computes_values = bool(names & VALUE_FORMATTERS)
        """If so, a correct answer may have a pattern that no label has."""
        self.scales_values = bool(names & _SCALING_PRIMITIVES)
        self.shifts_values = bool(names & _SHIFTING_PRIMITIVES)
        self.counts_occurrences = bool(names & COUNTING_PRIMITIVES)
        self.has_operands = any(is_operand(call.constant) for call in self.calls)
        self.uses_lookup = bool(self.lookup_tables)
        self.tests_substrings = bool(names & _SUBSTRING_TESTS)
        self.compares_numbers = bool(names & _NUMBER_COMPARISONS)
        self.is_classifier = self.uses_lookup or bool(names & VALUE_CONDITIONS)
        """If so, the program fails on some inputs by design."""
        self.reads_values = self.is_classifier or self.computes_values or bool(names & VALUE_FINDERS.keys())
        self.value_readers: list[ValueReader] = [
            (finder, style, name in _DATE_READERS)
            for name, finder in VALUE_FINDERS.items()
            for style in self._list_constants([name])
        ]
        if self.compares_numbers and not self.value_readers:
            self.value_readers = [(find_numbers, DEFAULT_NUMBER_STYLE, False)]

    @staticmethod
    def from_definitions(definitions: Definitions) -> ProgramFeatures:
        return ProgramFeatures(call for bodies in definitions.values() for call in iter_calls(bodies))

    @staticmethod
    def from_clauses(clauses: Sequence[Clause]) -> ProgramFeatures:
        return ProgramFeatures.from_definitions(from_clauses(clauses))

    def get_input_pattern(self, text: str) -> str:
        """Return the token pattern of `text`, or its coarse pattern if the program reads values of any length."""
        return get_coarse_pattern(text) if self.value_readers else get_token_pattern(text)

    def mask_values(self, text: str) -> str:
        """Return `text` with `VALUE_PLACEHOLDER` in place of each value of a kind that the program reads."""
        return mask_values(self.value_readers, text)

    def _list_constants(self, primitive_names: Collection[str]) -> list[str]:
        return [
            str(call.constant) for call in self.calls if call.name in primitive_names and not is_operand(call.constant)
        ]
