"""The inverses of the steps that compute: the operations that give the output numbers which the inputs lack."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice, product

from asp_playgol.domain.deduction import TIE_BITS, Subproblem, Witness, measure_ranks
from asp_playgol.primitives.lists.inverses.examples import (
    DECIMAL_BASE,
    MAX_WITNESSES,
    ListExamples,
    build_inverse,
    find_literals,
    find_novel_outputs,
    iterate_states,
    measure_numbers,
)
from asp_playgol.primitives.lists.inverses.operands import ELEMENT_BITS, measure_literals
from asp_playgol.primitives.lists.operands import ELEMENT_INDICES, Operand, apply_operation, evaluate_operand
from asp_playgol.primitives.lists.state import Integers, create_list_state

_FIXED_OPERANDS = ("first", "second", "third", "fourth", "last", "second_last", "length")
_PARTIAL_COUNT = 3
"""At most this many partial operations are yielded, and each must give more than an equal share of the numbers."""

type _Targets = Sequence[tuple[Integers, set[int]]]
"""Inputs, each with the numbers that an operation must produce from it."""


@cache
def _measure_operations() -> dict[str, float]:
    """Return the operations on an element whose operand is not deduced, with their bits."""
    operand_bits = measure_ranks(("place", "previous", "first", "index", "following", "last", "length", "mirror"))
    factors = range(2, DECIMAL_BASE + 1)
    bits = {f"{name} {number}": 0.0 for name, number in product(("times", "div", "mod"), factors)}
    for operand, name in product(operand_bits, ("plus", "minus", "times")):
        bits[f"{name} {operand}"] = max(operand_bits[operand], TIE_BITS)
    for operand, name in product(("previous", "following", "first"), ("from", "apart")):
        bits[f"{name} {operand}"] = max(operand_bits[operand], TIE_BITS) + TIE_BITS
    bits |= {f"tens {name} units": 2 * TIE_BITS for name in ("plus", "times", "apart", "max", "min")}
    others = ("to place", "to index", "times next", "to length", "div first", "mod first", "mod place")
    return bits | measure_ranks(others, TIE_BITS)


def _map_operation(items: Integers, operation: str) -> list[int | None]:
    return [apply_operation(item, state, operation) for item, state in zip(items, iterate_states(items), strict=True)]


def _list_operations(targets: _Targets) -> list[str]:
    """Return `plus` and `from` with the most frequent difference and sum of an element and a target, and the others."""
    operations = []
    for name, sign in (("plus", -1), ("from", 1)):
        pairs = (pair for items, numbers in targets[:MAX_WITNESSES] for pair in product(numbers, set(items)))
        counts = Counter(result + sign * item for result, item in pairs)
        operations += [f"{name} {number}" for number, _ in counts.most_common(2) if number or name == "from"]
    return [*operations, *_measure_operations()]


def _find_covering_operations(targets: _Targets) -> Iterator[str]:
    """Yield the operations that produce all the numbers of `targets`."""
    for operation in _list_operations(targets):
        if all(numbers.issubset(_map_operation(items, operation)) for items, numbers in targets):
            yield operation


def _build_witnesses(operations: Iterable[str], targets: _Targets, bits: float | None = None) -> Iterator[Witness]:
    """Yield a witness that explains all of `targets` for each of `operations`. `bits` replaces the operations' own."""
    saved_bits = measure_numbers(sum(len(numbers) for _, numbers in targets))
    for operation in operations:
        yield Witness(
            operation, _measure_operations().get(operation, 0) if bits is None else bits, saved_bits=saved_bits
        )


def _invert_on_all(examples: ListExamples) -> Iterator[Witness]:
    """Yield the replacement by a literal, and the operations that produce every output, or else every novel number.

    Whole outputs are tried first, since a small result often equals an input element or a literal by chance.
    """
    whole = sorted(((items, set(output)) for items, output in examples if items), key=lambda entry: -len(entry[1]))
    yield from _build_witnesses([f"to {number}" for number in measure_literals(examples)][:2], whole, TIE_BITS)
    if novel := find_novel_outputs(examples, find_literals(examples)) or find_novel_outputs(examples, ()):
        operations = chain(_find_covering_operations(whole), _find_covering_operations(novel))
        yield from _build_witnesses(islice(operations, MAX_WITNESSES), whole)


def _invert_on_some(examples: ListExamples) -> Iterator[Witness]:
    """Yield the clamps to a literal, the operations that give a part of the novel numbers, and pairs that give all."""
    clamps = (f"{name} {number}" for number in list(measure_literals(examples))[:2] for name in ("min", "max"))
    yield from _build_witnesses(clamps, find_novel_outputs(examples, ()), 2 * TIE_BITS)
    if not (targets := find_novel_outputs(examples, find_literals(examples))):
        return
    counts = Counter(
        {
            operation: sum(len(numbers.intersection(_map_operation(items, operation))) for items, numbers in targets)
            for operation in _list_operations(targets)
        }
    )
    total_count = sum(len(numbers) for _, numbers in targets)
    for operation, count in counts.most_common(_PARTIAL_COUNT):
        if count > total_count / _PARTIAL_COUNT:
            yield Witness(operation, 2 * TIE_BITS, saved_bits=measure_numbers(count))
    if total_count not in counts.values():
        yield from _build_witnesses(chain(*islice(_find_covering_pairs(targets), 2)), targets, 0)


def _find_covering_pairs(targets: _Targets) -> Iterator[tuple[str, str]]:
    """Yield the pairs of operations whose composition produces all the numbers of `targets`."""
    for first in (*_measure_operations(), "plus 1", "minus 1"):
        intermediate = [
            (tuple(result for result in _map_operation(items, first) if result is not None), numbers)
            for items, numbers in targets
        ]
        yield from ((first, second) for second in islice(_find_covering_operations(intermediate), 1))


def _invert_replacements(examples: ListExamples) -> Iterator[Witness]:
    """Yield the fixed elements that replace another one in an output that is otherwise nearly the input."""
    counts = Counter[str]()
    for items, output in examples:
        replacements = [new for old, new in zip(items, output, strict=False) if old != new]
        if len(items) == len(output) and len(replacements) <= MAX_WITNESSES:
            counts.update(
                name for name in ELEMENT_INDICES if evaluate_operand(create_list_state(items), name) in replacements
            )
    for name, count in counts.most_common(MAX_WITNESSES + 2):
        if count > 1:
            yield Witness(f"to {name}", ELEMENT_BITS[name], saved_bits=measure_numbers(count))


def _invert_on_elements(examples: ListExamples) -> Iterator[Witness]:
    """Yield the operations on fixed elements or the length whose result is in every output."""
    if not (targets := find_novel_outputs(examples, find_literals(examples))):
        return
    rows = [(create_list_state(items), output) for items, output in examples if output]
    operations: dict[tuple[int | None, ...], str] = {}
    names = ("plus", "minus", "times", "div", "mod", "apart")
    operands: Sequence[Operand] = (*_FIXED_OPERANDS, 1, 2, DECIMAL_BASE)
    for subject, name, operand in product(_FIXED_OPERANDS, names, operands):
        operation = f"{subject} {name} {operand}"
        matches = [
            apply_operation(0, state, operation) in output
            for state, output in rows
            if None not in (evaluate_operand(state, subject), evaluate_operand(state, operand))
        ]
        if 2 * len(matches) > len(rows) and all(matches):
            results = tuple(apply_operation(0, create_list_state(items), operation) for items, _ in targets)
            if any(result in numbers for result, (_, numbers) in zip(results, targets, strict=True)):
                operations.setdefault(results, operation)
    yield from _build_witnesses(islice(operations.values(), 2 * MAX_WITNESSES), targets, 2 * TIE_BITS)


def invert_copy_as(subproblem: Subproblem) -> list[Witness]:
    return [*invert_change1(subproblem), *build_inverse(complete=_invert_replacements)(subproblem)]


invert_change1 = build_inverse(complete=_invert_on_all, partial=_invert_on_some)
invert_write_as = build_inverse(partial=_invert_on_elements)
