"""The operands that measure a span of the list, such as 'longest_run_length'. The element 0 is the background."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from statistics import mode
from typing import NamedTuple

from asp_playgol.primitives.lists.operands import Operand, evaluate_operand
from asp_playgol.primitives.lists.state import Integers, ListState

MIN_COLOR_COUNT = 10
"""A color is coded as one of at least this many, however few the examples have."""


class Span(NamedTuple):
    """The elements from index `start` to `end` inclusive, and how they compare with the other spans of their unit."""

    start: int
    end: int
    color: int
    """The most frequent nonzero element, the first on a tie. A gap has 0."""
    frequency: int
    """How often `color` occurs in the list."""
    earlier: int
    later: int
    """The number of spans before and after this one."""
    longer: int
    shorter: int
    """The number of distinct lengths above and below this one's."""


def measure_distance(span: Span, index: int) -> int:
    return max(span.start - index, index - span.end, 0)


# Units and selectors are in order of prior probability.
UNITS = ("run", "block", "marker", "gap", "hull", "row")

SELECTORS: dict[str, Callable[[Span, int, Sequence[Span]], int | None]] = {
    "this": lambda span, index, _: 0 if span.start <= index <= span.end else None,
    "longest": lambda span, *_: span.longer,
    "nearest": lambda span, index, _: measure_distance(span, index),
    "left": lambda span, index, _: span.later if span.start <= index else None,
    "right": lambda span, index, _: span.earlier if span.end >= index else None,
    "first": lambda span, *_: span.earlier,
    "last": lambda span, *_: span.later,
    "shortest": lambda span, *_: span.shorter,
    "rarest": lambda span, *_: span.frequency,
    "previous": lambda span, index, _: span.later if span.end < index else None,
    "following": lambda span, index, _: span.earlier if span.start > index else None,
    "opposite": lambda span, index, spans: None if measure_distance(spans[span.later], index) else 0,
}
"""The key of a span, given the cursor's index and all spans. The first span with the least key is selected."""

ATTRIBUTES: dict[str, Callable[[Span, int], int]] = {
    "length": lambda span, _: span.end - span.start + 1,
    "distance": measure_distance,
    "offset": lambda span, index: index - span.start,
    "remaining": lambda span, index: span.end - index,
    "depth": lambda span, index: min(index - span.start, span.end - index),
    "mirror": lambda span, index: span.start + span.end - index,
    "before": lambda span, _: span.start - 1,
    "after": lambda span, _: span.end + 1,
    "center": lambda span, _: (span.start + span.end) // 2,
}
"""The attributes that are computed from a span and the cursor's index. The others are the fields of `Span`."""


@lru_cache(64)
def find_spans(items: Integers, unit: str) -> tuple[Span, ...]:
    """Return the spans of `unit` in `items`, from left to right."""
    bounds = _find_bounds(items, unit)
    lengths = sorted({end - start for start, end in bounds})
    frequencies = Counter(items)
    spans = []
    for earlier, (start, end) in enumerate(bounds):
        color, shorter = mode([item for item in items[start : end + 1] if item] or [0]), lengths.index(end - start)
        later, longer = len(bounds) - 1 - earlier, len(lengths) - 1 - shorter
        spans.append(Span(start, end, color, frequencies[color], earlier, later, longer, shorter))
    return tuple(spans)


def _find_bounds(items: Integers, unit: str) -> list[tuple[int, int]]:
    """Return the first and last index of each span of `unit`."""
    if unit == "row":
        return [(0, len(items) - 1)] if items else []
    if unit == "marker":
        return [(start, end) for start, end in _find_bounds(items, "run") if start == end]
    keys = items if unit == "run" else [item != 0 for item in items]
    groups = [list(indices) for key, indices in groupby(range(len(items)), keys.__getitem__) if key]
    if unit == "gap":
        return [(before[-1] + 1, after[0] - 1) for before, after in pairwise(groups)]
    if unit == "hull":
        return [(groups[0][0], groups[-1][-1])] if groups else []
    return [(indices[0], indices[-1]) for indices in groups]


def select_span(items: Integers, index: int, selector: str, unit: str) -> Span | None:
    """Return the span of `unit` that `selector` selects with the cursor at `index`, if any."""
    spans = find_spans(items, unit)
    keyed_spans = [(key, span) for span in spans if (key := SELECTORS[selector](span, index, spans)) is not None]
    return min(keyed_spans)[1] if keyed_spans else None


def measure_span(span: Span | None, index: int, attribute: str) -> int | None:
    """Return `attribute` of `span` with the cursor at `index`, or None if there is no span."""
    if span is None:
        return None
    return ATTRIBUTES[attribute](span, index) if attribute in ATTRIBUTES else getattr(span, attribute)


def evaluate_span_operand(state: ListState, operand: Operand) -> int | None:
    """Return the value of `operand`, which is SELECTOR_UNIT_ATTRIBUTE or a plain operand. None if it is missing."""
    match str(operand).split("_"):
        case [selector, unit, attribute] if unit in UNITS:
            return measure_span(select_span(state[0], state[1], selector, unit), state[1], attribute)
    return evaluate_operand(state, operand)
