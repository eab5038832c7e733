"""The passes that a task is offered, and their bits: a prior that depends on a few properties of its examples."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, pairwise, product

from asp_playgol.domain.passes import ArgumentKind, Pass, PassLanguage
from asp_playgol.primitives.lists.inverses.conditions import find_frequent_elements, find_thresholds, get_decimal_range
from asp_playgol.primitives.lists.inverses.examples import (
    DECIMAL_BASE,
    MAX_WITNESSES,
    ListExamples,
    find_novel_outputs,
)
from asp_playgol.primitives.lists.inverses.operands import measure_literals
from asp_playgol.primitives.lists.operands import ELEMENT_INDICES, Operand
from asp_playgol.primitives.lists.passes import families, nested
from asp_playgol.primitives.lists.passes.code import compile_pipeline
from asp_playgol.primitives.lists.passes.evidence import find_conditional_maps, find_idempotent_passes
from asp_playgol.primitives.lists.state import ListState

_MAX_LIST_LENGTH = 40  # twice this fits the 8-bit indexes of `batches`
_MAX_MAGNITUDE = 2**52  # a float holds it exactly
_MAX_EDITED_INDEX = 7
_BASIC, _COMMON, _PLAUSIBLE, _UNCOMMON, _RARE = 4, 6, 7, 8, 10
"""The bits of a pass. One that takes an argument pays for that too, and so is a grade cheaper."""
_UNNEEDED_BITS = 3
"""The further bits of a pass whose kind of effect the examples do not show."""


def build_pass_language(states: Sequence[ListState], outputs: Sequence[Sequence[int]]) -> PassLanguage:
    """Return the passes for the examples that a batch can hold."""
    examples = tuple(
        (state[0], tuple(output))
        for state, output in zip(states, outputs, strict=True)
        if _is_representable(state[0]) and _is_representable(output)
    )
    if not examples:
        return PassLanguage((), (), (), compile_pipeline)
    is_signed = any(item < 0 for items, output in examples for item in (*items, *output))
    computes = bool(find_novel_outputs(examples, ()))
    resizes = any(len(items) != len(output) for items, output in examples)
    reducers = list(_iter_reducers(is_signed=is_signed))
    passes = [
        *_iter_permutations(examples),
        *_add_bits(_iter_arithmetic(examples, is_signed=is_signed), is_needed=computes),
        *_add_bits(_iter_filters(examples, is_signed=is_signed), is_needed=resizes),
        *_add_bits(_iter_slices(), is_needed=resizes or not computes),
        *_iter_edits(examples, resizes=resizes),
        *_iter_progressions(examples),
        *reducers,
        *_iter_literals(examples),
        *_add_bits(_iter_expansions(), is_needed=any(len(output) > len(items) for items, output in examples)),
        *(families.build_conditional_map(*parts, _RARE + _BASIC) for parts in find_conditional_maps(examples)),
    ]
    if all(len(output) <= 1 for _, output in examples):
        may_count = all(0 <= item <= len(items) for items, output in examples for item in output)
        last_passes = [list_pass for list_pass in reducers if list_pass.bits < _COMMON + may_count]
    else:
        last_passes = find_idempotent_passes(examples, [item for item in passes if item.bits <= _COMMON])
    return PassLanguage(examples, passes, last_passes, compile_pipeline)


def _is_representable(items: Sequence[int]) -> bool:
    return len(items) <= _MAX_LIST_LENGTH and all(type(item) is int and abs(item) < _MAX_MAGNITUDE for item in items)


def _add_bits(passes: Iterable[Pass], *, is_needed: bool) -> Iterable[Pass]:
    return passes if is_needed else (replace(item, bits=item.bits + _UNNEEDED_BITS) for item in passes)


def _expand_table(table: dict[int, str]) -> dict[str, int]:
    """Return the bits of each constant. `table` has the constants of each grade, separated by commas."""
    bits: dict[str, int] = {}
    for grade, constants in sorted(table.items(), reverse=True):
        bits |= dict.fromkeys(filter(None, map(str.strip, constants.split(","))), grade)
    return bits


def _join_constants(names: str, numbers: Iterable[int]) -> str:
    """Return each of the comma-separated `names` with each of `numbers`, as entries for `_expand_table`."""
    return "".join(f"{name} {number}," for name, number in product(names.split(","), numbers))


def _iter_permutations(examples: ListExamples) -> Iterator[Pass]:
    """Yield the passes that keep the length, and need not produce new numbers."""
    yield from (families.build_reversal(_BASIC), families.build_sort(_BASIC), families.build_rotation(_UNCOMMON))
    yield families.build_pair_swap(_RARE)
    conditions = ["multiple 2", *(f"equal {number}" for number in find_frequent_elements(examples)[:1])]
    yield from (families.build_partition(prefix + item, _RARE) for item in conditions for prefix in ("", "not "))
    for name in ("min", "max"):
        yield families.build_scan(name, _COMMON)
        yield families.build_map(f"{name} other", _BASIC)
        yield families.build_map(f"{name} other_first", _COMMON)
    yield families.build_map("to other_first", _COMMON)
    yield from (nested.build_lookup(operand, _PLAUSIBLE) for operand in ("previous", "next"))


def _iter_arithmetic(examples: ListExamples, *, is_signed: bool) -> Iterator[Pass]:
    """Yield the passes that keep the length, and compute new numbers."""
    small, digits = range(2, MAX_WITNESSES + 1), range(2, DECIMAL_BASE + 1)
    literals = list(measure_literals(examples))[:MAX_WITNESSES]
    sums, differences = (
        Counter(new + sign * old for items, output in examples for old, new in product(set(items), set(output)))
        for sign in (1, -1)
    )
    table = {
        _BASIC: "plus other, minus other, from other, times other, plus other_first, minus other_first",
        _COMMON: "plus 1, minus 1, times next, times other_first, apart other, from other_first,"
        + _join_constants("times,div", small),
        _PLAUSIBLE: "plus 2, plus 5, mod 2, plus place, plus index, div other_first, mod other_first",
        _UNCOMMON: "apart other_first, times place, times index, to place, to index, mod 3, div other, mod other,"
        + _join_constants("plus,minus,times", range(2, DECIMAL_BASE // 2 + 1))
        + _join_constants("plus", filter(None, [number for number, _ in differences.most_common(1)]))
        + _join_constants("from", [number for number, _ in sums.most_common(1)])
        + _join_constants("min,max,to", literals),
        _RARE: "minus place, minus index, from place, div place, mod place,"
        + _join_constants("plus,minus,times,div,mod,from,min,max", digits),
    }
    if is_signed:
        table[_COMMON] += "from 0, apart 0"
        table[_UNCOMMON] += _join_constants("quot", small) + "min 0, max 0"
    else:
        table[_PLAUSIBLE] += ", div 10, mod 10"
        table[_UNCOMMON] += "tens plus units, times 10"
    yield from (families.build_map(operation, bits) for operation, bits in _expand_table(table).items())
    yield from (families.build_scan(name, _COMMON) for name in ("plus", "from", "times"))
    yield families.build_scan("minus", _UNCOMMON)
    for relation, operand in product(("equal", "above", "below"), ("other", "other_first")):
        yield families.build_conditional_map(f"{relation} {operand}", "to 1", "to 0", _UNCOMMON)
        for literal in literals[:2]:
            yield families.build_conditional_map(f"{relation} {operand}", f"to {literal}", None, _UNCOMMON)
    for condition in ("multiple 2", "not multiple 2", "place multiple 2", "not place multiple 2"):
        yield families.build_conditional_map(condition, "to other_first", None, _UNCOMMON + 1)
    yield from (nested.build_count("equal", None, _COMMON), nested.build_index_search(_UNCOMMON))
    yield from (nested.build_count(relation, None, _UNCOMMON) for relation in ("below", "above"))


def _iter_filters(examples: ListExamples, *, is_signed: bool) -> Iterator[Pass]:
    """Yield the passes that select elements by their values."""
    step = get_decimal_range(examples) // DECIMAL_BASE
    frequent = find_frequent_elements(examples)
    relations = "equal {0}, not equal {0}, above {0}, below {0}, not above {0}, not below {0},"
    parity = "multiple 2, not multiple 2,"
    conditions = {
        _BASIC + 1: relations.format("other_first"),
        _COMMON: parity + ("above 0, below 0," if is_signed else ""),
        _PLAUSIBLE: _join_constants("above,not above", find_thresholds(examples)) + "multiple other_first",
        _UNCOMMON: relations.format(0)
        + _join_constants("equal,not equal", frequent[:2])
        + _join_constants("multiple,not multiple", [3])
        + "not equal following",
        _RARE: _join_constants("above,below", range(step, DECIMAL_BASE * step, step))
        + _join_constants("equal,not equal", frequent[:MAX_WITNESSES])
        + _join_constants("multiple,not multiple", (4, 5, DECIMAL_BASE))
        + "equal following, above following, below following",
    }
    for condition, bits in _expand_table(conditions).items():
        yield families.build_filter(condition, bits)
        if bits < _RARE:
            yield families.build_search(condition, bits + _UNNEEDED_BITS)
            yield from families.build_spans(condition, bits + _UNNEEDED_BITS)
    other_filters = {
        _COMMON: "not repeat",
        _PLAUSIBLE: "equal hand, above hand, below hand, not equal hand",
        _UNCOMMON: "hand multiple 2, not hand multiple 2, hand above 0, hand equal 0",
    }
    yield from (families.build_filter(condition, bits) for condition, bits in _expand_table(other_filters).items())
    yield nested.build_run_lengths(_UNCOMMON)
    for condition in ("hand equal 0", "hand above 0", "hand equal 1", "hand above 1"):
        yield nested.build_count("equal", condition, _PLAUSIBLE)


def _iter_slices() -> Iterator[Pass]:
    """Yield the passes that select elements by their indexes."""
    yield from families.build_slices("other_first", _BASIC + 1)
    yield families.build_deletion("other_first", _PLAUSIBLE)
    for count in range(1, DECIMAL_BASE - 1):
        bits = _COMMON + max(count - MAX_WITNESSES, 0)
        yield from families.build_slices(count, bits)
        yield families.build_deletion(count, bits + _UNNEEDED_BITS)
    for stride in (2, 3):
        yield from (families.build_stride(offset, stride, _COMMON + stride) for offset in range(stride))


def _iter_edits(examples: ListExamples, *, resizes: bool) -> Iterator[Pass]:
    """Yield the passes that insert, replace or exchange elements at fixed indexes."""
    indexes = range(min(max(len(items) for items, _ in examples), _MAX_EDITED_INDEX + 1))
    operand_bits: dict[Operand, int] = {"other_first": _PLAUSIBLE}
    operand_bits |= dict.fromkeys(list(measure_literals(examples))[:MAX_WITNESSES], _RARE - 1)
    for index, (operand, bits) in product(indexes, operand_bits.items()):
        yield families.build_replacement(index, operand, bits + index // MAX_WITNESSES)
        if resizes:
            yield families.build_insertion(index, operand, bits + index // MAX_WITNESSES)
    for first, second in combinations(indexes, 2):
        yield families.build_exchange(first, second, _RARE + second // MAX_WITNESSES)


def _iter_reducers(*, is_signed: bool) -> Iterator[Pass]:
    """Yield the passes that give one number."""
    yield from (families.build_fold(name, _BASIC + 1) for name in ("plus", "min", "max"))
    yield from (families.build_fold("times", _PLAUSIBLE), families.build_singleton("half", _UNCOMMON))
    for condition in ("multiple 2", "not multiple 2", *(("above 0", "below 0") if is_signed else ())):
        yield families.build_match_count(condition, _COMMON)
    yield from (families.build_singleton(operand, _BASIC + 1) for operand in ("length", "first", "last"))
    for name, index in ELEMENT_INDICES.items():
        if index not in (0, -1):
            yield families.build_singleton(name, min(_COMMON + abs(index), _RARE))


def _iter_expansions() -> Iterator[Pass]:
    """Yield the passes that lengthen the list."""
    yield from families.build_concatenations(_BASIC)
    yield families.build_interleaving(_BASIC + 1)
    yield from (nested.build_repetition(ArgumentKind.LIST, _COMMON), nested.build_digits(_UNCOMMON))


def _iter_progressions(examples: ListExamples) -> Iterator[Pass]:
    """Yield the passes that repeat and that count. They are cheap if most adjacent outputs differ by 0, or by 1."""
    differences = Counter(abs(first - second) for _, output in examples for first, second in pairwise(output))
    repeats, counts = (2 * differences[difference] > differences.total() for difference in (0, 1))
    yield nested.build_repetition(ArgumentKind.NUMBER, _BASIC if repeats else _UNCOMMON)
    yield nested.build_ranges(_BASIC if counts else _UNCOMMON)


def _iter_literals(examples: ListExamples) -> Iterator[Pass]:
    """Yield the passes that give a fixed number."""
    numbers = dict.fromkeys(range(DECIMAL_BASE + 1), _RARE) | dict.fromkeys(measure_literals(examples), _COMMON)
    yield from (families.build_singleton(number, bits) for number, bits in numbers.items())
