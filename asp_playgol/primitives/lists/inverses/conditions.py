"""The inverses of the conditions: those that select the elements of the outputs, and those that select a branch."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations, compress, islice, permutations, product

from asp_playgol.domain.deduction import TIE_BITS, Witness, measure_ranks
from asp_playgol.primitives.lists.inverses.examples import (
    DECIMAL_BASE,
    MAX_WITNESSES,
    ListExamples,
    build_inverse,
    iterate_states,
    measure_numbers,
)
from asp_playgol.primitives.lists.operands import DIGIT_WEIGHTS, evaluate_condition
from asp_playgol.primitives.lists.state import Integers, create_list_state
from asp_playgol.solver.description_length import measure_labels

_ORDER_RELATIONS = ("equal", "above", "below")
_MAX_FREQUENT_ELEMENTS = 3
_NUMBER_BITS = 2 * TIE_BITS
"""The bits of a number that the examples single out, such as their most frequent element."""
_RARE_BITS = 2 * _NUMBER_BITS

type _Selections = tuple[tuple[bool, ...], ...]
"""For each input, which of its elements satisfy a condition."""


def _invert_on_all(examples: ListExamples) -> Iterator[Witness]:
    """Yield the conditions whose count of matches, count of leading matches or sum agrees with every output."""
    witnesses = (
        Witness(condition, TIE_BITS if bits > _NUMBER_BITS else 0, saved_bits=measure_numbers(len(examples)))
        for selections, (condition, bits) in _find_distinct_conditions(examples).items()
        if _is_count_in_outputs(examples, list(map(sum, selections)))
        or _is_count_in_outputs(examples, [(*selection, False).index(False) for selection in selections])
        or _is_sum_in_outputs(examples, selections)
    )
    return islice(witnesses, MAX_WITNESSES)


def _invert_on_some(examples: ListExamples) -> Iterator[Witness]:
    """Yield the conditions that separate retained from dropped elements, and the equality with a frequent element."""
    retained, dropped = _split_elements(examples)
    frequent = find_frequent_elements(examples)
    numbers = frequent[:1] + [number for number in frequent if number in dropped - retained][:1]
    bits = {f"equal {number}": _NUMBER_BITS for number in numbers}
    bits |= {f"above {number}": TIE_BITS for number in find_thresholds(examples)}
    for condition, negation in product(bits, ("", "not ")):
        yield Witness(negation + condition, bits[condition], saved_bits=measure_numbers(len(examples)))
    yield from _invert_filters(examples)


def _invert_filters(examples: ListExamples) -> list[Witness]:
    """Return the conditions that drop the most elements and at most one that an output retains."""
    retained = [set(items).intersection(output) for items, output in examples]
    if 2 * sum(map(len, retained)) < sum(len(set(output)) for _, output in examples):
        return []
    scores = {}
    for selections, (condition, bits) in _find_distinct_conditions(examples).items():
        selected = [set(compress(items, selection)) for (items, _), selection in zip(examples, selections, strict=True)]
        drop_count = sum(len(set(items) - kept) for (items, _), kept in zip(examples, selected, strict=True))
        if drop_count >= len(examples) and sum(map(len, map(set.difference, retained, selected))) <= 1:
            witness = Witness(condition, bits / 2, saved_bits=measure_numbers(drop_count))
            scores[witness] = bits - TIE_BITS * drop_count
    return sorted(scores, key=scores.__getitem__)[:MAX_WITNESSES]


def _invert_comparisons(examples: ListExamples) -> Iterator[Witness]:
    """Yield the cheapest comparison for each way to partition the examples in two."""
    subject_bits = {"first": 0.0} | measure_ranks(("second", "third", "last", "fourth"))
    lengths = sorted({len(items) for items, _ in examples})
    bits = {f"length above {length}": 0.0 for length in lengths[:-1]} | {"length multiple 2": TIE_BITS}
    for (left, right), name in product(combinations(subject_bits, 2), _ORDER_RELATIONS):
        bits[f"{left} {name} {right}"] = subject_bits[left] + subject_bits[right] + (0 if name == "equal" else TIE_BITS)
    relation_bits = {"multiple 2": TIE_BITS, "above length": _NUMBER_BITS + TIE_BITS}
    relation_bits |= dict.fromkeys(_list_number_relations(examples), _NUMBER_BITS)
    for subject, relation in product(subject_bits, relation_bits):
        bits[f"{subject} {relation}"] = subject_bits[subject] + relation_bits[relation]
    seen_partitions = set()
    for comparison in sorted(bits, key=bits.__getitem__):
        results = [evaluate_condition(create_list_state(items), comparison) for items, _ in examples]
        partition = tuple(result == results[0] for result in results)
        if not all(partition) and partition not in seen_partitions:
            seen_partitions.add(partition)
            yield Witness(comparison, bits[comparison], saved_bits=measure_labels(Counter(results).values()))


@lru_cache(1)
def _find_distinct_conditions(examples: ListExamples) -> dict[_Selections, tuple[str, float]]:
    """Return the cheapest condition, with its bits, for each distinct selection of elements."""
    bits = _measure_conditions(examples)
    bits |= {f"not {condition}": condition_bits for condition, condition_bits in bits.items()}
    conditions: dict[_Selections, tuple[str, float]] = {}
    for condition in sorted(bits, key=bits.__getitem__):
        selections = tuple(
            tuple(evaluate_condition(state, condition) for state in iterate_states(items)) for items, _ in examples
        )
        conditions.setdefault(selections, (condition, bits[condition]))
    return conditions


def _measure_conditions(examples: ListExamples) -> dict[str, float]:
    """Return all candidate conditions with their bits, without negations."""
    operands = ("first", "previous", "following", "last", "place", "second", "length", "mirror")
    operand_bits = measure_ranks(operands, _NUMBER_BITS)
    step = get_decimal_range(examples) // DECIMAL_BASE
    deciles = [step * index - offset for offset in (0, 1) for index in range(1, DECIMAL_BASE)]
    digit_conditions = [f"{digit} equal {number}" for digit, number in product(DIGIT_WEIGHTS, range(DECIMAL_BASE))]
    digit_conditions += ["tens multiple 2", *(f"tens {name} units" for name in _ORDER_RELATIONS)]
    return {
        "repeat": TIE_BITS,
        **{f"multiple {number}": _NUMBER_BITS if number > 2 else 0 for number in range(2, DECIMAL_BASE + 1)},
        **{f"above {number}": _RARE_BITS for number in deciles},
        **{f"above {number}": _NUMBER_BITS for number in find_thresholds(examples)},
        **dict.fromkeys(_list_number_relations(examples), _NUMBER_BITS),
        **{f"{name} {operand}": operand_bits[operand] for name, operand in product(_ORDER_RELATIONS, operands)},
        "multiple first": _NUMBER_BITS + TIE_BITS,
        **dict.fromkeys(digit_conditions, _RARE_BITS),
    }


def _is_sum_in_outputs(examples: ListExamples, selections: _Selections) -> bool:
    """Return whether each output contains the sum of the selected elements, and the selection is not trivial."""
    pairs = zip(examples, selections, strict=True)
    is_written = all(sum(compress(items, selection)) in output for (items, output), selection in pairs)
    return is_written and any(1 < sum(selection) < len(selection) - 1 for selection in selections)


def _is_count_in_outputs(examples: ListExamples, counts: Sequence[int]) -> bool:
    """Return whether every output has its item of `counts` as its length or value, give or take one."""
    rows = [(count, items, output) for count, (items, output) in zip(counts, examples, strict=True) if items]
    is_trivial = not any(1 < count < len(items) - 1 for count, items, _ in rows)
    return not is_trivial and bool(set.intersection(*(set(_match_count(*row)) for row in rows)))


def _match_count(count: int, items: Integers, output: Integers) -> Iterator[tuple[str, int]]:
    """Yield each relation between `count` and `output` that holds, with its offset from -1 to 1."""
    for offset in (-1, 0, 1):
        if len(output) == min(max(count + offset, 0), len(items)):
            yield "kept", offset
        if len(output) == min(max(len(items) - count + offset, 0), len(items)):
            yield "dropped", offset
        if output == (count + offset,):
            yield "written", offset


def find_frequent_elements(examples: ListExamples) -> list[int]:
    """Return the elements that occur in more than two inputs, most frequent first."""
    counts = Counter(item for items, _ in examples for item in dict.fromkeys(items))
    return [item for item, count in counts.most_common() if count > 2]


def _list_number_relations(examples: ListExamples) -> list[str]:
    """Return the equalities with frequent elements, and the comparisons with the middle of the decimal range."""
    middle = get_decimal_range(examples) // 2
    equalities = [f"equal {number}" for number in find_frequent_elements(examples)[:_MAX_FREQUENT_ELEMENTS]]
    return [*equalities, f"above {middle}", f"above {middle - 1}"]


def get_decimal_range(examples: ListExamples) -> int:
    """Return the least power of 10 with more digits than every element."""
    return int(DECIMAL_BASE ** max((len(str(item)) for items, _ in examples for item in items), default=1))


def _split_elements(examples: ListExamples) -> tuple[set[int], set[int]]:
    """Return the elements that some output retains, and those that some output drops."""
    retained = {item for items, output in examples for item in items if item in output}
    return retained, {item for items, output in examples for item in items if item not in output}


def find_thresholds(examples: ListExamples) -> list[int]:
    """Return a threshold that separates retained from dropped elements, preferably a multiple of 10 or 5."""
    thresholds = []
    for low, high in permutations(_split_elements(examples)):
        if low and high and (between := range(max(low), min(high))[: DECIMAL_BASE**2]):
            thresholds.append(
                min(between, key=lambda n: (n % DECIMAL_BASE > 0, 2 * n % DECIMAL_BASE > 0, (n + 1) % DECIMAL_BASE > 0))
            )
    return thresholds


invert_condition = build_inverse(complete=_invert_on_all, partial=_invert_on_some)
invert_comparison = build_inverse(partial=_invert_comparisons)
