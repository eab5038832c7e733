"""Evaluates steps and tests on spans at every element of some examples, on NumPy arrays.

The bits of a constant are those of its choices, each coded by its rank among the options.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import compress, product, repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from asp_playgol.domain.case_table import CaseTable, TabulatedCalls
from asp_playgol.domain.deduction import BITS_PER_COST
from asp_playgol.logic.program import Call
from asp_playgol.primitives.lists.operands import evaluate_operand
from asp_playgol.primitives.lists.runs.spans import MIN_COLOR_COUNT, SELECTORS, UNITS, Span, measure_span, select_span
from asp_playgol.primitives.lists.state import Integers, ListState
from asp_playgol.solver.description_length import measure_choice, measure_integer, measure_normalizer

_VARIABLE_BITS = 5
"""The extra bits of a right operand that is not a literal. Such pairs are many, so they often fit by chance."""
_MAX_PAIRS = 2_000
"""The number of pairs of operands that are tabulated for one operator or relation, cheapest first."""

# Attributes, in order of prior probability.
_POSITIONS = ("mirror", "start", "end", "before", "after", "center")
_SIZES = ("length", "distance", "depth", "offset", "remaining")
_COUNTS = ("longer", "earlier", "shorter", "later", "frequency")

_DIVISOR_BITS = {divisor: measure_integer(divisor - 1) for divisor in (2, 3)}
_FIXED_SELECTORS = ("longest", "first", "last", "shortest", "rarest")
"""Their span does not depend on the cursor, so it can be a pattern to copy."""
_UNITS_OF_ONE_LENGTH = ("marker", "hull", "row")

_FUNCTIONS: dict[str, Any] = {
    "plus": np.add,
    "minus": np.subtract,
    "mod": np.mod,
    "equal": np.equal,
    "above": np.greater,
    "below": np.less,
    "multiple": lambda left, right: left % right == 0,
}


class _Expressions(NamedTuple):
    """Expressions with their bits. `values` is by expression and then by row, and NaN where there is no value."""

    texts: Sequence[str]
    bits: NDArray[np.float64]
    values: NDArray[Any]


class _SpanChoice(NamedTuple):
    """A selector and a unit, with their bits and the span that they select in each row."""

    bits: float
    selector: str
    unit: str
    spans: tuple[Span | None, ...]


def tabulate_elements(starts: Sequence[ListState], outputs: Sequence[Integers], output_bits: float) -> CaseTable:
    """Return the table with a row for each element of `outputs`, which have the lengths of their inputs."""
    states: list[Any] = [(start[0], index, *start[2:]) for start in starts for index in range(len(start[0]))]
    symbols = [symbol for output in outputs for symbol in output]
    tabulator = _Tabulator(states, symbols)
    with np.errstate(all="ignore"):  # `mod 0` is NaN
        steps = _select_distinct_calls(tabulator.iter_steps(), is_test=False)
        tests = _select_distinct_calls((("span_is", group) for group in tabulator.iter_comparisons()), is_test=True)
    return CaseTable(states, symbols, steps, tests, Call("at_end", is_test=True), output_bits)


class _Tabulator:
    """Generates the constants of the primitives, with their outcomes in `states`, which must write `symbols`."""

    def __init__(self, states: Sequence[ListState], symbols: Sequence[int]) -> None:
        self._states = states
        self._symbols = symbols
        self._elements = [state[0][state[1]] for state in states]
        self._indices = [state[1] for state in states]
        self._lengths = np.array([len(state[0]) for state in states])
        self._spans = _tabulate_spans(states)
        self._numbers = self._tabulate_operands(_measure_options(range(int(self._lengths.max()) // 2)))

    def iter_steps(self) -> Iterator[tuple[str, _Expressions]]:
        """Yield the name of each step with some of its constants, whose values say whether it writes the symbol."""
        symbols, elements = np.array(self._symbols), np.array(self._elements)
        yield "copy1", _Expressions([""], np.zeros(1), elements[None] == symbols)
        colors = self._tabulate_colors(self._symbols)
        yield "copy_as", _Expressions([f"to {text}" for text in colors.texts], colors.bits, colors.values == symbols)
        is_painted = (symbols != elements) & (symbols != 0)
        for name, (texts, bits, numbers) in self._iter_computed_numbers():
            outcomes = numbers == symbols
            # A step that only copies and erases is an indirect, and likely accidental, way to do so.
            is_useful = (outcomes & is_painted).any(axis=1)
            yield name, _Expressions(list(compress(texts, is_useful)), bits[is_useful], outcomes[is_useful])

    def _iter_computed_numbers(self) -> Iterator[tuple[str, _Expressions]]:
        """Yield the name of each step on spans with some of its constants, whose values are the numbers written."""
        elements = np.array(self._elements)
        measures = self._tabulate_attributes(_measure_options(("length", *_COUNTS)), ["this"])
        for attributes in (self._tabulate_attributes({"color": 0}), measures):
            numbers = np.where(np.isnan(attributes.values), elements, attributes.values)
            yield "copy_attribute", attributes._replace(values=numbers)
        for texts, bits, values in self._iter_indices():
            indices = np.where(np.isnan(values), self._indices, values).astype(int)
            numbers = elements.take(np.arange(len(elements)) - self._indices + indices, mode="clip")
            yield "copy_at", _Expressions(texts, bits, np.where((indices >= 0) & (indices < self._lengths), numbers, 0))

    def _iter_indices(self) -> Iterator[_Expressions]:
        """Yield the positions in spans, the shifts of the cursor, and its offset in one span applied to another."""
        yield self._tabulate_attributes(_measure_options(_POSITIONS))
        index = self._tabulate_operands({"index": 0})
        for distances in (self._numbers, self._tabulate_attributes(_measure_options(("length", "color")))):
            yield from _combine_expressions(index, ("minus", "plus", "mod"), distances)
        anchors = self._tabulate_attributes(_measure_options(("start", "end", "center")), _FIXED_SELECTORS)
        offsets = self._tabulate_attributes(_measure_options(("offset", "remaining")))
        yield from _combine_expressions(anchors, ("plus", "minus"), offsets)

    def iter_comparisons(self) -> Iterator[_Expressions]:
        """Yield the comparisons of colors with colors, of sizes with sizes, and of sizes and counts with numbers."""
        colors = self._tabulate_attributes({"color": 0})
        input_counts = Counter(color for items in {state[0] for state in self._states} for color in set(items))
        shared_colors = self._tabulate_colors({0, *(color for color, count in input_counts.items() if count > 1)})
        for left, right in product((self._tabulate_operands({"next": 0}), colors), (shared_colors, colors)):
            yield from _combine_expressions(left, ["equal"], right)
        sizes = self._tabulate_attributes(_measure_options(_SIZES))
        counts = self._tabulate_attributes(_measure_options(_COUNTS))
        for left in (sizes, counts):
            yield from _combine_expressions(left, ("equal", "above", "below"), self._numbers)
            yield from _combine_expressions(left, ["multiple"], self._tabulate_operands(_DIVISOR_BITS))
        yield from _combine_expressions(sizes, ("equal", "above", "below"), sizes)

    def _tabulate_attributes(
        self, bits_by_attribute: Mapping[str, float], selectors: Collection[str] = SELECTORS
    ) -> _Expressions:
        """Return the operands for each attribute in `bits_by_attribute` of the spans that `selectors` select."""
        return self._create_expressions(
            (span_bits + bits, f"{selector}_{unit}_{name}", map(measure_span, spans, self._indices, repeat(name)))
            for span_bits, selector, unit, spans in self._spans
            for name, bits in bits_by_attribute.items()
            if selector in selectors and (unit, name) != ("gap", "color")
        )

    def _tabulate_operands(self, bits_by_operand: Mapping[Any, float]) -> _Expressions:
        return self._create_expressions(
            (bits, str(operand), [evaluate_operand(state, operand) for state in self._states])
            for operand, bits in bits_by_operand.items()
        )

    def _create_expressions(self, columns: Iterable[tuple[float, str, Iterable[int | None]]]) -> _Expressions:
        """Return the cheapest of `columns`, each its bits, text and values, for each distinct sequence of values."""
        cheapest: dict[tuple[int | None, ...], tuple[float, str]] = {}
        for bits, text, values in sorted(columns, key=lambda column: column[:2]):
            cheapest.setdefault(tuple(values), (bits, text))
        return _Expressions(
            [text for _, text in cheapest.values()],
            np.array([bits for bits, _ in cheapest.values()], float),
            np.array(list(cheapest), float).reshape(-1, len(self._states)),
        )

    def _tabulate_colors(self, colors: Iterable[int]) -> _Expressions:
        return self._tabulate_operands(
            {color: measure_choice(MIN_COLOR_COUNT) if color else 0 for color in set(colors)}
        )


def _tabulate_spans(states: Sequence[ListState]) -> list[_SpanChoice]:
    """Return the cheapest selector and unit for each distinct sequence of spans that they select in `states`."""
    selector_bits, unit_bits = _measure_options(SELECTORS), _measure_options(UNITS)
    choices = []
    for selector, unit in product(SELECTORS, UNITS):
        if unit not in _UNITS_OF_ONE_LENGTH or selector not in ("longest", "shortest"):
            spans = tuple(select_span(state[0], state[1], selector, unit) for state in states)
            choices.append(_SpanChoice(selector_bits[selector] + unit_bits[unit], selector, unit, spans))
    return list({choice.spans: choice for choice in sorted(choices, reverse=True)}.values())


def _measure_options[Option](options: Collection[Option]) -> dict[Option, float]:
    """Return the bits of each of `options`, whose probability is inversely proportional to its rank."""
    rank_bits = {option: measure_choice(rank) for rank, option in enumerate(options, 1)}
    normalizer = measure_normalizer(rank_bits.values())
    return {option: bits + normalizer for option, bits in rank_bits.items()}


def _combine_expressions(left: _Expressions, names: Sequence[str], right: _Expressions) -> Iterator[_Expressions]:
    """Yield, for each operator or relation in `names`, its results on the cheapest pairs from `left` and `right`."""
    is_variable = np.array([text[0].isalpha() for text in right.texts], bool)
    bits = np.add.outer(left.bits, right.bits + is_variable * _VARIABLE_BITS)
    first, second = np.unravel_index(np.argsort(bits, axis=None, kind="stable")[:_MAX_PAIRS], bits.shape)
    for name, name_bits in _measure_options(names).items():
        texts = [
            f"{left.texts[a]} {name} {right.texts[b]}" for a, b in zip(first.tolist(), second.tolist(), strict=True)
        ]
        values = _FUNCTIONS[name](left.values[first], right.values[second])
        yield _Expressions(texts, bits[first, second] + name_bits, values)


def _select_distinct_calls(groups: Iterable[tuple[str, _Expressions]], *, is_test: bool) -> TabulatedCalls:
    """Return the cheapest call in `groups` for each sequence of outcomes. A test equals its complement."""
    names, expressions = zip(*groups, strict=True)
    calls = [(name, text or None) for name, group in zip(names, expressions, strict=True) for text in group.texts]
    bits = np.concatenate([group.bits for group in expressions])
    outcomes = np.concatenate([group.values for group in expressions])
    order = np.argsort(bits, kind="stable")
    keys = np.packbits(outcomes ^ outcomes[:, :1] if is_test else outcomes, axis=1)[order]
    selected = order[np.sort(np.unique(keys.view(f"V{keys.shape[1]}"), return_index=True)[1])]
    costs = (bits[selected] / BITS_PER_COST).round().astype(int).tolist()
    selected_calls = [Call(name, constant, is_test) for name, constant in map(calls.__getitem__, selected.tolist())]
    return TabulatedCalls(selected_calls, costs, outcomes[selected])
