"""Proposes operands, by which one cell is a delimiter, a replacement, an index or a count for another."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import combinations, product

from asp_playgol.domain import Constants
from asp_playgol.domain.operands import compile_operand, evaluate_expression, make_operand
from asp_playgol.primitives.text import FIELD_SEPARATOR, TEXT_OPERANDS, TextState
from asp_playgol.primitives.text.operands import get_cell_integer

_MAX_CELLS = 8
_MAX_LENGTH = 500
_MAX_POSITIONS = 4
_MAX_DELIMITERS = 3
_FUNCTIONS = {operand.name: operand.function for operand in TEXT_OPERANDS}
_DELIMITER_TESTS = ("is_text", "not_text", "after_text", "is_last_text")


def propose_operands(states: Sequence[TextState], outputs: Sequence[str], _: Sequence[TextState]) -> Constants:
    """Return the operands, and the constants for counts, of which most `outputs` show a trace."""
    constants: dict[str, dict[str, int]] = defaultdict(dict)
    if outputs and max(len(state[0]) for state in states) <= _MAX_LENGTH:
        for name, constant in _OperandProposer(states, outputs).iter_proposals():
            constants[name].setdefault(constant, constant.count("("))  # an operand costs 1 for each function
    return dict(constants)


def _is_majority(outcomes: Iterable[object]) -> bool:
    counts = Counter(map(bool, outcomes))
    return counts[True] > counts[False]


class _OperandProposer:
    def __init__(self, states: Sequence[TextState], outputs: Sequence[str]) -> None:
        self._states = states
        self._outputs = outputs
        rows = [state[0].split(FIELD_SEPARATOR)[:_MAX_CELLS] for state in states]
        self._columns = dict(enumerate(zip(*rows, strict=False), 1))
        is_integer = {
            number: all(get_cell_integer(state, number) is not None for state in states) for number in self._columns
        }
        self._integers = {number: make_operand("integer_in", number) for number in self._columns if is_integer[number]}
        self._counts = _find_counts(states, outputs)

    def iter_proposals(self) -> Iterator[tuple[str, str]]:
        """Yield pairs of a primitive and a constant for it."""
        if self._counts:
            yield from (("write_number", "0"), ("read_count", "capitals"))
            yield from (("read_distance", delimiter) for delimiter in (FIELD_SEPARATOR, *self._list_marks(1)[:1]))
        if len(self._columns) == 1:
            return
        for number, column in self._columns.items():
            operand = make_operand("cell", number)
            if _is_majority(cell and cell in output for cell, output in zip(column, self._outputs, strict=True)):
                yield "write_text", operand
            if any(self._contains_column(other, number) for other in self._columns):
                yield from ((name, operand) for name in (*_DELIMITER_TESTS, *["read_count"] * bool(self._counts)))
        yield from (("write_text", operand) for operand in self._iter_repetitions())
        yield from (("after_text", operand) for operand in self._select_positions())

    def _contains_column(self, number: int, other_number: int) -> bool:
        """Return whether, in a third of the rows, cell `other_number` is a proper part of cell `number`."""
        pairs = list(zip(self._columns[number], self._columns[other_number], strict=True))
        return 3 * sum(bool(part) and part != cell and part in cell for cell, part in pairs) >= len(pairs)

    def _list_marks(self, number: int) -> list[str]:
        """Return the runs of punctuation that most cells of column `number` have, the most frequent first."""
        marks = Counter(mark for cell in self._columns[number] for mark in re.findall(r"[\W_]+", cell))
        return [mark for mark, _ in marks.most_common() if _is_majority(mark in cell for cell in self._columns[number])]

    def _evaluate_operand(self, operand: str) -> list[str]:
        expression = compile_operand(operand, _FUNCTIONS)
        return [evaluate_expression(state, expression) for state in self._states]

    def _iter_repetitions(self) -> Iterator[str]:
        """Yield the repetitions, by a number or up to a width, that are maximal runs in every output."""
        cells = [make_operand("cell", number) for number in self._columns]
        characters = sorted({char for output in self._outputs for char in re.findall(r"(.)\1", output)})
        for text, integer in product([*characters, *cells], self._integers.values()):
            paddings = (make_operand("difference", integer, make_operand("length_of", n)) for n in self._columns)
            for count in (integer, *paddings):
                operand = make_operand("repeated", text, count)
                values = self._evaluate_operand(operand)
                if None not in values and len(set(values)) > 1 and all(map(str.__contains__, self._outputs, values)):
                    yield operand

    def _select_positions(self) -> list[str]:
        """Return the operands for positions at which the most outputs start or stop copying their input."""
        boundaries = list(map(_find_copy_boundaries, self._states, self._outputs))
        operands_by_positions: dict[tuple[int, ...], str] = {}
        for operand in sorted(self._iter_positions(), key=lambda operand: operand.count("(")):
            operands_by_positions.setdefault(tuple(map(len, self._evaluate_operand(operand))), operand)
        hit_counts = {
            operand: sum(map(set.__contains__, boundaries, positions))
            for positions, operand in operands_by_positions.items()
        }
        frequent = [operand for operand, count in hit_counts.items() if 2 * count > len(self._states)]
        return sorted(frequent, key=hit_counts.__getitem__, reverse=True)[:_MAX_POSITIONS]

    def _iter_positions(self) -> Iterator[str]:
        """Yield each start and end of a field whose index is a cell's number, or is near it."""
        for number in self._columns:
            integers = [integer for other, integer in self._integers.items() if other != number]
            lengths = [make_operand("length_of", other) for other in self._columns.keys() - {number, *self._integers}]
            sums = [make_operand("sum", *pair) for pair in (*combinations(integers, 2), *product(integers, lengths))]
            indexes = [
                index
                for base in (*integers, *sums)
                for index in (
                    base,
                    *(make_operand("sum", base, offset) for offset in (1, -1)),
                    *(make_operand("difference", offset, base) for offset in (0, -1)),
                )
            ]
            texts = sorted(self._columns.keys() - self._integers.keys())
            cells = [make_operand("cell", other) for other in texts if self._contains_column(number, other)]
            delimiters = ["", *[*cells, *self._list_marks(number)][:_MAX_DELIMITERS]]
            fields: list[tuple[str, str | int]] = [*product(delimiters, indexes), *product(cells, (-1, -2))]
            for name, (delimiter, index) in product(("before_field", "through_field"), fields):
                operand = make_operand(name, number, delimiter, index)
                prefixes = (value.rpartition(FIELD_SEPARATOR)[2] for value in self._evaluate_operand(operand))
                if any(prefix not in ("", cell) for prefix, cell in zip(prefixes, self._columns[number], strict=True)):
                    yield operand


def _find_counts(states: Sequence[TextState], outputs: Sequence[str]) -> list[int]:
    """Return the only integer of each of `outputs`, if those vary and could count characters of the inputs."""
    numerals = [re.findall("[0-9]+", output) for output in outputs]
    if any(len(row) != 1 or len(row[0]) > len(str(_MAX_LENGTH)) for row in numerals):
        return []
    counts = [int(numeral) for [numeral] in numerals]
    texts = [state[0] for state in states]
    is_copied = all(str(count) in text for count, text in zip(counts, texts, strict=True))
    is_in_range = all(count <= len(text) + 1 for count, text in zip(counts, texts, strict=True))
    return counts if is_in_range and not is_copied and len(set(counts)) > 1 else []


def _find_copy_boundaries(state: TextState, output: str) -> set[int]:
    """Return the positions of the input at which a copy in `output` starts or ends, or that `output` gives."""
    blocks = SequenceMatcher(None, state[0].lower(), output.lower(), autojunk=False).get_matching_blocks()
    boundaries = {position for start, _, size in blocks if size for position in (start, start + size)}
    return boundaries | ({int(output), int(output) - 1} if re.fullmatch("[0-9]{1,3}", output) else set())
