"""English for the constants that measure spans."""

from asp_playgol.primitives.lists.operands import Operand
from asp_playgol.primitives.lists.phrases import describe_condition, describe_operand, describe_operation
from asp_playgol.primitives.lists.runs.spans import UNITS

_UNIT_PHRASES = {
    "run": "run of equal nonzero elements",
    "block": "block of nonzero elements",
    "marker": "run of one nonzero element",
    "gap": "gap between two blocks",
    "hull": "span from the first to the last nonzero element",
    "row": "list",
}
_SELECTOR_PHRASES = {
    **{selector: f"the {selector} {{}}" for selector in ("longest", "shortest", "first", "last", "nearest")},
    "this": "the current {}",
    "left": "the current or else the previous {}",
    "right": "the current or else the following {}",
    "previous": "the previous {}",
    "following": "the following {}",
    "rarest": "the {} with the rarest color",
    "opposite": "the {} that is as far from the last one as the current one is from the first",
}
_ATTRIBUTE_PHRASES = {
    "start": "the first index of {}",
    "end": "the last index of {}",
    "before": "the index before {}",
    "after": "the index after {}",
    "center": "the middle index of {}",
    "mirror": "the current index mirrored at the middle of {}",
    "color": "the color of {}",
    "frequency": "the number of elements that have the color of {}",
    "length": "the length of {}",
    "distance": "the distance to {}",
    "offset": "the offset from the start of {}",
    "remaining": "the offset to the end of {}",
    "depth": "the offset from the nearer end of {}",
    "earlier": "the rank (from 0) of {}",
    "later": "the rank (from 0, backward) of {}",
    "longer": "the rank (from 0, longest first) of the length of {}",
    "shorter": "the rank (from 0, shortest first) of the length of {}",
}


def describe_span_operand(operand: Operand) -> str:
    match str(operand).split("_"):
        case [selector, unit, attribute] if unit in UNITS:
            return _ATTRIBUTE_PHRASES[attribute].format(_SELECTOR_PHRASES[selector].format(_UNIT_PHRASES[unit]))
    return "the current index" if operand == "index" else describe_operand(operand)


def describe_index(expression: str) -> str:
    """Return a noun phrase for `expression`, an operand or an operation on two."""
    if " " not in expression:
        return describe_span_operand(expression)
    return describe_operation(expression, describe=describe_span_operand)


def describe_comparison(comparison: str) -> str:
    return describe_condition(comparison, describe=describe_span_operand)
