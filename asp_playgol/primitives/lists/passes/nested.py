"""The families of passes that run an inner loop for each element."""

from functools import partial

import numpy as np

from asp_playgol.domain.passes import ArgumentKind, Code, ListBatch, Loop, Pass
from asp_playgol.logic.program import Call
from asp_playgol.primitives.lists.inverses.examples import DECIMAL_BASE
from asp_playgol.primitives.lists.passes import batches
from asp_playgol.primitives.lists.passes.code import (
    BACK,
    POP,
    PULL,
    PUSH,
    REVERSE,
    REWIND,
    SKIP,
    SWAP,
    TAKE,
    build_list_loop,
    build_test,
)
from asp_playgol.primitives.lists.passes.expressions import (
    BATCH_RELATIONS,
    evaluate_batch_condition,
    evaluate_batch_operand,
)


def _build_query(query_code: Code, query: batches.BatchOperator, condition: str | None, bits: int) -> Pass:
    """Return a pass that runs `query_code` on the argument for each element, which it finds in the register.

    The result in the register replaces the element or, with a `condition` on `hand`, decides whether it is kept.
    """

    def evaluate_batch(batch: ListBatch, other: ListBatch) -> ListBatch:
        results = query(batch, other)
        return (
            batches.select_elements(batch, evaluate_batch_condition(condition, batch, results))
            if condition
            else results
        )

    step = Call("keep_if", condition) if condition else Call("change1", "to hand")
    code = (build_list_loop(Call("hold", "next"), SWAP, *query_code, SWAP, step), REWIND)
    return Pass(code, evaluate_batch, bits, argument_kind=ArgumentKind.LIST)


def build_count(relation: str, condition: str | None, bits: int) -> Pass:
    """Return the pass that counts, for each element, the elements of the argument that are in `relation` to it."""
    query_code = (PUSH, build_list_loop(Call("keep_if", f"{relation} hand")), Call("hold", "length"), POP)
    return _build_query(query_code, partial(batches.count_matches, BATCH_RELATIONS[relation]), condition, bits)


def build_index_search(bits: int) -> Pass:
    """Return the pass that finds, for each element, how many elements of the argument precede its first occurrence."""

    def find_indexes(batch: ListBatch, other: ListBatch) -> ListBatch:
        indexes = batches.replace_elements(batch, batches.count_elements(other))
        for index in reversed(range(len(other))):
            indexes[batch == other[index]] = index
        return indexes

    query_code = (Loop(build_test("not_next_is", "not equal hand"), (SKIP,)), Call("hold", "index"), REWIND)
    return _build_query(query_code, find_indexes, None, bits)


def build_lookup(operand: str, bits: int) -> Pass:
    """Return the pass that uses each element as an index in the argument: from 0 for `next`, from 1 for `previous`."""

    def look_up_elements(batch: ListBatch, other: ListBatch) -> ListBatch:
        rows = np.minimum(batches.convert_to_counts(batch, batch), batches.count_elements(other))
        elements = batches.gather_rows(other, rows - (operand == "previous"))
        return batches.replace_elements(batch, batches.fill_missing(elements, batch))

    return _build_query((Call("go_past", "hand"), Call("hold", operand)), look_up_elements, None, bits)


def _count_down(operand: str) -> Loop:
    """Return the loop that inserts `operand` and decrements the register, while that is positive."""
    return Loop(build_test("is_spent"), (Call("insert1", operand), Call("update_register", "minus 1")))


def build_repetition(argument_kind: ArgumentKind, bits: int) -> Pass:
    """Return the pass that repeats each element as often as the argument, or its element at the same index, says."""
    is_number = argument_kind is ArgumentKind.NUMBER
    load_count = (Call("hold", 0), Call("hold", "other_first")) if is_number else (PULL,)

    def evaluate_batch(batch: ListBatch, other: ListBatch) -> ListBatch:
        return batches.expand_elements(batch, other[:1] if is_number else other)[0]

    return Pass(
        (build_list_loop(*load_count, _count_down("next"), TAKE), REWIND), evaluate_batch, bits, None, argument_kind
    )


def build_ranges(bits: int) -> Pass:
    """Return the pass that replaces each element by the numbers from 1 to it."""

    def evaluate_batch(batch: ListBatch) -> ListBatch:
        copies, copy_indexes = batches.expand_elements(batch, batch)
        return batches.replace_elements(copies, copy_indexes + 1)

    return Pass((REVERSE, build_list_loop(TAKE, _count_down("hand")), REVERSE), evaluate_batch, bits)


def build_run_lengths(bits: int) -> Pass:
    """Return the pass that replaces each run of equal elements by its length."""

    def evaluate_batch(batch: ListBatch) -> ListBatch:
        positions = batches.replace_elements(batch, batches.list_indexes(batch) + 1)
        run_ends = batches.select_elements(positions, batch != batches.shift_rows(batch, 1))
        lengths: ListBatch = run_ends - np.fmax(batches.shift_rows(run_ends, -1), 0)
        return lengths

    count_duplicate = (Call("keep_if", "not equal following"), Call("update_register", "plus 1"))
    count_run = Loop(build_test("not_next_is", "equal following"), count_duplicate)
    return Pass((build_list_loop(Call("hold", 1), count_run, Call("change1", "to hand")), REWIND), evaluate_batch, bits)


def build_digits(bits: int) -> Pass:
    """Return the pass that replaces each element by its digits. A batch is invalid for those with more than two."""

    def evaluate_batch(batch: ListBatch) -> ListBatch:
        has_tens = batch >= DECIMAL_BASE
        tens, units = (evaluate_batch_operand(batch, None, digit) for digit in ("tens", "units"))
        digits = batches.interleave_lists(np.where(has_tens, tens, batch), batches.mask_elements(units, has_tens))
        return batches.invalidate_lists(digits, batch >= DECIMAL_BASE**2)

    split_units = (Call("insert1", "units"), Call("change1", f"div {DECIMAL_BASE}"), BACK)
    split_digits = Loop(build_test("not_next_is", f"above {DECIMAL_BASE - 1}"), split_units)
    return Pass((REVERSE, build_list_loop(split_digits, SKIP), REVERSE), evaluate_batch, bits)
