"""The families of passes. Each function builds a pass from a constant of the list primitives, and its bits."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from asp_playgol.domain.passes import ArgumentKind, Branch, Code, ListBatch, Loop, Pass
from asp_playgol.logic.program import Call
from asp_playgol.primitives.lists.operands import ELEMENT_INDICES, Operand, parse_expression
from asp_playgol.primitives.lists.passes import batches
from asp_playgol.primitives.lists.passes.batches import count_elements, list_indexes, replace_elements, select_elements
from asp_playgol.primitives.lists.passes.code import (
    APPEND_OTHER,
    COPY_REST,
    DELETE_REST,
    DROP,
    PREPEND_OTHER,
    PULL,
    PUSH,
    REVERSE,
    REWIND,
    SKIP,
    SKIP_REST,
    SORT,
    SWAP,
    TAKE,
    build_list_loop,
    build_test,
)
from asp_playgol.primitives.lists.passes.expressions import (
    BATCH_OPERATORS,
    INVERSE_OPERATORS,
    evaluate_batch_condition,
    evaluate_batch_operand,
    evaluate_batch_operation,
)

_ARGUMENT_KINDS = {"other": ArgumentKind.LIST, "hand": ArgumentKind.LIST, "other_first": ArgumentKind.NUMBER}
_NEUTRAL_ELEMENTS = {"plus": 0, "times": 1}
_REDUCTIONS = {"plus": np.add, "times": np.multiply, "min": np.fmin, "max": np.fmax}


def _get_argument_kind(constant: Operand) -> ArgumentKind:
    """Return the kind of argument that an operand, operation or condition reads."""
    kinds = (_ARGUMENT_KINDS[word] for word in str(constant).split() if word in _ARGUMENT_KINDS)
    return next(kinds, ArgumentKind.NONE)


def build_reversal(bits: int) -> Pass:
    return Pass((REVERSE,), batches.reverse_lists, bits, batches.reverse_lists)


def build_sort(bits: int) -> Pass:
    return Pass((SORT,), partial(np.sort, axis=0), bits)


def build_map(operation: str, bits: int) -> Pass:
    """Return the pass that applies `operation` to each element. With the operand `other`, it is a zip."""
    _, subject, name, operand = parse_expression(operation)
    code: Code = (build_list_loop(Call("change1", operation)), REWIND)
    writer: Code = (build_list_loop(Call("copy_as", operation)),)
    if operand == "other":
        truncation = (build_list_loop(Call("keep_if", "index below other_length")), REWIND)
        code, writer = truncation + code, truncation + writer
    is_invertible = name in INVERSE_OPERATORS and not subject and operand not in ("next", "following", "units", "tens")
    invert_batch = partial(evaluate_batch_operation, operation, operators=INVERSE_OPERATORS)
    evaluate_batch = partial(evaluate_batch_operation, operation)
    return Pass(
        code, evaluate_batch, bits, invert_batch if is_invertible else None, _get_argument_kind(operand), writer
    )


def build_conditional_map(condition: str, then_operation: str, else_operation: str | None, bits: int) -> Pass:
    """Return the pass that applies one of two operations to each element. None leaves the element as it is."""

    def evaluate_batch(batch: ListBatch, other: ListBatch | None = None) -> ListBatch:
        otherwise = evaluate_batch_operation(else_operation, batch) if else_operation else batch
        holds = evaluate_batch_condition(condition, batch, other)
        return np.where(holds, evaluate_batch_operation(then_operation, batch, other), otherwise)

    else_step = Call("change1", else_operation) if else_operation else SKIP
    branch = Branch(build_test("next_is", condition), (Call("change1", then_operation),), (else_step,))
    argument_kind = _get_argument_kind(f"{condition} {then_operation}")
    return Pass((build_list_loop(branch), REWIND), evaluate_batch, bits, argument_kind=argument_kind)


def build_scan(name: str, bits: int) -> Pass:
    """Return the pass that replaces each element by the operator `name` on it and the previous result."""

    def invert_batch(batch: ListBatch) -> ListBatch:
        return np.concatenate([batch[:1], INVERSE_OPERATORS[name](batch[1:], batch[:-1])])

    evaluate_batch = partial(
        batches.accumulate_rows, lambda previous, element: BATCH_OPERATORS[name](element, previous)
    )
    code = (build_list_loop(Call("change1", f"{name} previous")), REWIND)
    return Pass(code, evaluate_batch, bits, invert_batch if name in INVERSE_OPERATORS else None)


def build_filter(condition: str, bits: int) -> Pass:
    """Return the pass that keeps the elements that satisfy `condition`. `hand` is the argument's element.

    `condition` must not depend on the elements that are deleted before the cursor, as `repeat` and `index` do.
    """

    def evaluate_batch(batch: ListBatch, other: ListBatch | None = None) -> ListBatch:
        return select_elements(batch, evaluate_batch_condition(condition, batch, other))

    pull = (PULL,) if "hand" in condition else ()
    code = (build_list_loop(*pull, Call("keep_if", condition)), REWIND)
    writer = (build_list_loop(*pull, Call("copy_if", condition)),)
    return Pass(code, evaluate_batch, bits, None, _get_argument_kind(condition), writer)


def build_partition(condition: str, bits: int) -> Pass:
    """Return the pass that moves the elements that satisfy `condition` to the front, and keeps their order."""
    negation = condition.removeprefix("not ") if condition.startswith("not ") else f"not {condition}"
    front, back = build_filter(condition, bits), build_filter(negation, bits)
    assert front.writer and back.writer
    return Pass(
        (PUSH, *front.code, SWAP, *back.code, *PREPEND_OTHER, DROP),
        lambda batch: batches.concatenate_lists(front.evaluate(batch), back.evaluate(batch)),
        bits,
        writer=(*front.writer, REWIND, *back.writer),
    )


def build_search(condition: str, bits: int) -> Pass:
    """Return the pass that lists the positions, from 1, of the elements that satisfy `condition`."""

    def evaluate_batch(batch: ListBatch, other: ListBatch | None = None) -> ListBatch:
        positions = replace_elements(batch, list_indexes(batch) + 1)
        return select_elements(positions, evaluate_batch_condition(condition, batch, other))

    mark = Branch(build_test("next_is", condition), (Call("change1", "to place"),), (Call("change1", "to 0"),))
    code = (build_list_loop(mark), REWIND, build_list_loop(Call("keep_if", "above 0")), REWIND)
    return Pass(code, evaluate_batch, bits, argument_kind=_get_argument_kind(condition))


def build_spans(condition: str, bits: int) -> Iterator[Pass]:
    """Yield the passes that keep, and that drop, the longest prefix whose elements satisfy `condition`."""

    def count_matches(batch: ListBatch, other: ListBatch | None) -> ListBatch:
        holds = evaluate_batch_condition(condition, batch, other) & batches.is_present(batch)
        return batches.count_true(batches.accumulate_rows(np.logical_and, holds))

    exit_test = build_test("not_next_is", condition)
    skip_prefix = Loop(exit_test, (SKIP,))
    for function, code, writer in (
        (batches.take_elements, (skip_prefix, DELETE_REST, REWIND), (Loop(exit_test, (Call("copy1"),)),)),
        (batches.drop_elements, (Loop(exit_test, (TAKE,)),), (skip_prefix, COPY_REST)),
    ):

        def evaluate_batch(
            batch: ListBatch, other: ListBatch | None = None, cut: batches.BatchOperator = function
        ) -> ListBatch:
            return cut(batch, count_matches(batch, other))

        yield Pass(code, evaluate_batch, bits, None, _get_argument_kind(condition), writer)


def _build_counted(
    count: Operand, bits: int, code: Code, writer: Code | None, function: Callable[..., ListBatch]
) -> Pass:
    """Return a pass whose `function` takes a batch and the value of the operand `count`."""

    def evaluate_batch(batch: ListBatch, other: ListBatch | None = None) -> ListBatch:
        return function(batch, batches.convert_to_counts(evaluate_batch_operand(batch, other, count), batch))

    return Pass(code, evaluate_batch, bits, None, _get_argument_kind(count), writer)


def build_slices(count: Operand, bits: int) -> Iterator[Pass]:
    """Yield the passes that take or drop `count` elements at the start and, for one more bit, at the end."""
    is_past, is_within = build_test("is_past", count), build_test("is_within", count)
    drop_last = (Loop(is_within, (SKIP,)), DELETE_REST)
    take = (build_list_loop(Call("keep_if", f"index below {count}")), REWIND)
    drop = (TAKE,) * count if isinstance(count, int) and count <= len(drop_last) else (REVERSE, *drop_last, REVERSE)
    yield _build_counted(count, bits, take, (Loop(is_past, (Call("copy1"),)),), batches.take_elements)
    yield _build_counted(count, bits, drop, (Call("go_past", count), COPY_REST), batches.drop_elements)
    yield _build_counted(
        count,
        bits + 1,
        (Loop(is_within, (TAKE,)),),
        (Loop(is_within, (SKIP,)), COPY_REST),
        lambda batch, counts: batches.drop_elements(batch, count_elements(batch) - counts),
    )
    yield _build_counted(
        count,
        bits + 1,
        (*drop_last, REWIND),
        (Loop(is_within, (Call("copy1"),)),),
        lambda batch, counts: batches.take_elements(batch, count_elements(batch) - counts),
    )


def build_deletion(count: Operand, bits: int) -> Pass:
    """Return the pass that deletes the element after the first `count`."""
    return _build_counted(count, bits, (Call("go_past", count), TAKE, REWIND), None, _delete_elements)


def _delete_elements(batch: ListBatch, indexes: ListBatch) -> ListBatch:
    return np.where(list_indexes(batch) < indexes, batch, batches.shift_rows(batch, 1))


def _move_to(index: int) -> Code:
    return (Call("go_past", index),) if index else ()


def build_insertion(index: int, operand: Operand, bits: int) -> Pass:
    """Return the pass that inserts `operand` at `index`, or at the end of a shorter list."""

    def evaluate_batch(batch: ListBatch, other: ListBatch | None = None) -> ListBatch:
        numbers = evaluate_batch_operand(batch, other, operand)
        offsets = list_indexes(batch) - np.minimum(count_elements(batch), index)
        results = np.where(offsets < 0, batch, np.where(offsets == 0, numbers, batches.shift_rows(batch, -1)))
        return np.where(batches.is_present(numbers), results, batch)

    def invert_batch(batch: ListBatch, _: ListBatch | None = None) -> ListBatch:
        return _delete_elements(batch, np.minimum(count_elements(batch) - 1, index))

    code = (*_move_to(index), Call("insert1", operand), REWIND)
    copy_prefix = (Loop(build_test("is_past", index), (Call("copy1"),)),) if index else ()
    writer = (*copy_prefix, Call("write_number", operand), COPY_REST)
    return Pass(code, evaluate_batch, bits, invert_batch, _get_argument_kind(operand), writer)


def build_replacement(index: int, operand: Operand, bits: int) -> Pass:
    """Return the pass that puts `operand` in place of the element at `index`."""

    def evaluate_batch(batch: ListBatch, other: ListBatch | None = None) -> ListBatch:
        return np.where(list_indexes(batch) == index, evaluate_batch_operation(f"to {operand}", batch, other), batch)

    code = (*_move_to(index), Call("change1", f"to {operand}"), REWIND)
    return Pass(code, evaluate_batch, bits, argument_kind=_get_argument_kind(operand))


def build_exchange(first: int, second: int, bits: int) -> Pass:
    """Return the pass that exchanges the elements at the indexes `first` and `second`, if the list has both."""

    def exchange_elements(batch: ListBatch) -> ListBatch:
        results = batch.copy()
        results[[first, second]] = batch[[second, first]]
        return np.where(batches.is_present(batch[second]), results, batch)

    code = (
        *(*_move_to(first), Call("hold", "next"), Call("change1", f"to {list(ELEMENT_INDICES)[second]}")),
        *(Call("go_past", second), Call("change1", "to hand"), REWIND),
    )
    return Pass(code, exchange_elements, bits, exchange_elements)


def build_stride(offset: int, stride: int, bits: int) -> Pass:
    """Return the pass that keeps the elements whose index modulo `stride` is `offset`."""
    code = (build_list_loop(*(SKIP if index == offset else TAKE for index in range(stride))), REWIND)
    return Pass(
        code,
        lambda batch: batches.gather_rows(
            batch, np.minimum(np.arange(len(batch)) * stride + offset, len(batch))[:, None]
        ),
        bits,
    )


def build_singleton(operand: Operand, bits: int) -> Pass:
    """Return the pass that replaces the list by `operand`: a number, `length`, or a fixed element."""

    def evaluate_batch(batch: ListBatch) -> ListBatch:
        index = ELEMENT_INDICES.get(str(operand))
        if index is None:
            return batches.wrap_numbers(evaluate_batch_operand(batch, None, operand), batch)
        rows = count_elements(batch) + index if index < 0 else np.array(index)
        return batches.wrap_numbers(batches.gather_rows(batch, rows), batch)

    return Pass(
        (Call("insert1", operand), DELETE_REST, REWIND), evaluate_batch, bits, writer=(Call("write_number", operand),)
    )


def build_match_count(condition: str, bits: int) -> Pass:
    """Return the pass that counts the elements that satisfy `condition`."""

    def evaluate_batch(batch: ListBatch) -> ListBatch:
        holds = evaluate_batch_condition(condition, batch) & batches.is_present(batch)
        return batches.wrap_numbers(batches.count_true(holds), batch)

    return Pass((*build_filter(condition, bits).code, *build_singleton("length", bits).code), evaluate_batch, bits)


def build_fold(name: str, bits: int) -> Pass:
    """Return the pass that folds the list with the operator `name`. `min` and `max` leave an empty list empty."""
    neutral = _NEUTRAL_ELEMENTS.get(name)

    def evaluate_batch(batch: ListBatch) -> ListBatch:
        operands = batch if neutral is None else batches.fill_missing(batch, np.array(neutral, batch.dtype))
        return batches.wrap_numbers(_REDUCTIONS[name].reduce(operands), batch)

    if neutral is None:
        keep_last = Loop(build_test("is_within", 1), (TAKE,))
        return Pass((SORT, keep_last) if name == "max" else (SORT, REVERSE, keep_last), evaluate_batch, bits)
    fold = (Call("hold", neutral), build_list_loop(Call("gather1", name)))
    return Pass(
        (*fold, REWIND, *build_singleton("hand", bits).code), evaluate_batch, bits, writer=(*fold, Call("put_down"))
    )


def build_pair_swap(bits: int) -> Pass:
    """Return the pass that exchanges the first two elements, the next two, and so on."""

    def swap_pairs(batch: ListBatch) -> ListBatch:
        return replace_elements(batch, batches.fill_missing(batches.gather_rows(batch, list_indexes(batch) ^ 1), batch))

    return Pass((build_list_loop(TAKE, SKIP, Call("insert1", "hand")), REWIND), swap_pairs, bits, swap_pairs)


def build_rotation(bits: int) -> Pass:
    """Return the pass that moves the first element to the end."""

    def rotate_left(batch: ListBatch) -> ListBatch:
        return batches.fill_missing(batches.shift_rows(batch, 1), replace_elements(batch, batch[0]))

    def rotate_right(batch: ListBatch) -> ListBatch:
        return batches.reverse_lists(rotate_left(batches.reverse_lists(batch)))

    return Pass((SKIP_REST, Call("insert1", "first"), REWIND, TAKE), rotate_left, bits, rotate_right)


def build_concatenations(bits: int) -> Iterator[Pass]:
    """Yield the passes that append and that prepend a list or a number."""
    append = Pass(APPEND_OTHER, batches.concatenate_lists, bits, batches.remove_suffix)
    prepend = Pass(
        PREPEND_OTHER, lambda batch, other: batches.concatenate_lists(other, batch), bits, batches.remove_prefix
    )
    for kind in (ArgumentKind.LIST, ArgumentKind.NUMBER):
        yield from (replace(list_pass, argument_kind=kind) for list_pass in (append, prepend))


def build_interleaving(bits: int) -> Pass:
    """Return the pass that inserts an element of the argument after each element."""
    code = (build_list_loop(SKIP, PULL, Call("insert1", "hand")), REWIND)
    writer = (build_list_loop(Call("copy1"), PULL, Call("write_number", "hand")),)
    return Pass(code, batches.interleave_lists, bits, batches.remove_interleaved, ArgumentKind.LIST, writer)
