"""The inverse of `write_number`: the literals and the fixed elements that the outputs contain."""

from collections.abc import Iterator

from asp_playgol.domain.deduction import TIE_BITS, UNUSUAL_BITS, Witness
from asp_playgol.primitives.lists.inverses.examples import (
    MAX_WITNESSES,
    ListExamples,
    build_inverse,
    count_added_numbers,
    find_literals,
    measure_numbers,
)
from asp_playgol.primitives.lists.operands import ELEMENT_INDICES, Operand, evaluate_operand
from asp_playgol.primitives.lists.state import create_list_state

ELEMENT_BITS = {name: TIE_BITS * (1 + abs(index) // 3) for name, index in ELEMENT_INDICES.items()} | {
    "length": TIE_BITS
}
"""Later indexes cost more, since they exist in few examples and so can overfit those."""
_MAX_LITERALS = 14


def measure_literals(examples: ListExamples) -> dict[int, float]:
    """Return the numbers that several outputs add to their inputs, with their bits. Those in every output have none."""
    frequent = [
        item for item, count in count_added_numbers(examples).most_common(MAX_WITNESSES) if count > 1 or not item
    ]
    bits = dict.fromkeys(find_literals(examples)[:_MAX_LITERALS], 0.0)
    return bits | {item: UNUSUAL_BITS / 2 for item in frequent if item not in bits}


def match_operand(examples: ListExamples, operand: Operand) -> list[bool]:
    """Return whether each non-empty output contains `operand`, for the examples in which it exists."""
    values = ((evaluate_operand(create_list_state(items), operand), output) for items, output in examples if output)
    return [number in output for number, output in values if number is not None]


def _invert_on_all(examples: ListExamples) -> Iterator[Witness]:
    for number, bits in measure_literals(examples).items():
        yield Witness(number, bits, saved_bits=measure_numbers(sum(match_operand(examples, number))))
    for name, bits in ELEMENT_BITS.items():
        if all(matches := match_operand(examples, name)):
            yield Witness(name, bits, saved_bits=measure_numbers(len(matches)))


def _invert_on_some(examples: ListExamples) -> Iterator[Witness]:
    """Yield the elements that more than a quarter of the outputs contain."""
    for name, bits in ELEMENT_BITS.items():
        matches = match_operand(examples, name)
        if sum(matches) > len(matches) / 4:
            yield Witness(name, bits + TIE_BITS, saved_bits=measure_numbers(sum(matches)))


invert_written_operand = build_inverse(complete=_invert_on_all, partial=_invert_on_some)
