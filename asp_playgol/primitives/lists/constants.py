"""The constants of the list primitives that the outputs do not determine, such as positions, and the domain's hooks."""

from collections.abc import Mapping, Sequence
from typing import Any

from asp_playgol.domain import Constants, merge_constants
from asp_playgol.domain.deduction import BITS_PER_COST, measure_ranks
from asp_playgol.primitives.definition import build_domain_arguments, select_names
from asp_playgol.primitives.lists.catalog import LIST_PRIMITIVES
from asp_playgol.primitives.lists.inverses.examples import (
    AllOutputs,
    ListExamples,
    find_literals,
    find_novel_outputs,
    select_short_examples,
)
from asp_playgol.primitives.lists.inverses.operands import match_operand
from asp_playgol.primitives.lists.operands import DIGIT_WEIGHTS, evaluate_operand
from asp_playgol.primitives.lists.state import ListState, create_list_state
lazy from asp_playgol.domain.deduction import driver

type _ConstantsByKind = Mapping[str, Mapping[Any, int]]

_PLAY_CONSTANTS: _ConstantsByKind = {
    "position": {3: 0},
    "remaining_count": {2: 0},
    "written_operand": {"first": 0},
    "repeated_operand": {"first": 0},
    "condition": {"multiple 2": 0},
    "operation": {"plus 7": 0},
    "operator": {"max": 0},
}
_COUNT_OPERANDS = ("first", "second", "last", "third")
"""The elements that may be used as a count or an index."""
_MAX_FROM_END = 4
_MAX_POSITION = 2 * _MAX_FROM_END
_JUMP_COST = 5
"""With the cost of `go_past`, a jump to any index but 0 costs as much as a step."""


def propose_list_constants(states: Sequence[ListState], outputs: Sequence[Sequence[int]]) -> Constants:
    """Return the common constants, and those that explain every output. See `Domain.constants`."""
    examples = select_short_examples(states, outputs)
    if not examples:
        return _assign_to_primitives(_PLAY_CONSTANTS)
    counts = _find_count_operands(examples)
    positions = {index: index // _MAX_FROM_END for index in range(1, _MAX_POSITION + 1)} | counts
    needs_arithmetic = bool(find_novel_outputs(examples, find_literals(examples)))
    common_constants: _ConstantsByKind = {
        "destination": {0: 0} | {index: _JUMP_COST + cost for index, cost in positions.items()},
        "position": positions,
        "remaining_count": {index + 1: index for index in range(_MAX_FROM_END)} | counts,
        "written_operand": {"hand": 0, "next": 1, "previous": 2},
        "loaded_operand": {"next": 0},
        "operator": dict.fromkeys(("max", "min", "times") if needs_arithmetic else ("max", "min"), 0),
    }
    arguments = build_domain_arguments(LIST_PRIMITIVES)
    grammar = driver.InvertibleGrammar(arguments["inverses"], arguments["steps"], arguments["costs"])
    deduced_constants = driver.deduce_constants(grammar, states, AllOutputs(list(map(tuple, outputs))), ())
    return merge_constants(_assign_to_primitives(common_constants), deduced_constants)


def propose_secondary_list_constants(
    states: Sequence[ListState], outputs: Sequence[Sequence[int]], _: Sequence[ListState]
) -> Constants:
    """Return the rarer constants whose effect the outputs may hide, such as those that involve the register."""
    examples = select_short_examples(states, outputs)
    if not examples:
        return {}
    counts, literals = _find_count_operands(examples), find_literals(examples)
    conditions = _rank_constants(
        ("multiple 2", "repeat", "equal previous", "equal hand", "above hand", "below hand", "above previous")
    )
    operations = ("to hand", "min previous", "max previous", "min following", "max following")
    operands = ("length", "index", "place", "mirror", "following")
    constants: dict[str, dict[Any, int]] = {
        "destination": {"half": _JUMP_COST + 1},
        "position": {"half": 1},
        "written_operand": _rank_constants(operands, 1),
        "loaded_operand": {"length": 1, "last": 1, 1: 1} | counts,
        "condition": conditions | {f"not {condition}": cost for condition, cost in conditions.items()},
        "operation": _rank_constants(operations, 2),
    }
    if counts:
        written = [name for name in _COUNT_OPERANDS if set(match_operand(examples, name)) == {True}]
        constants["position"]["hand"] = 2
        constants["repeated_operand"] = {"hand": 0, "next": 1} | dict.fromkeys([*literals, *written][:3], 1)
    if find_novel_outputs(examples, literals):
        # In a scan, `previous` is the last result.
        scans = [f"{name} {operand}" for name in ("plus", "times", "from") for operand in ("hand", "previous")]
        others = ("minus hand", "apart previous", "plus following", "div 10", "mod 10")
        constants["operation"] |= _rank_constants(("to place", "to index"), 1) | _rank_constants((*scans, *others), 1)
        constants["written_operand"] |= _rank_constants((*operands, *DIGIT_WEIGHTS), 1)
        constants["comparison"] = {f"hand below {count}": 1 for count in counts}
        constants["register_operation"] = _rank_constants(
            ("plus 1", "minus 1", "times 2", "div 2", "div 10", "mod 10", "mod 2", "div length")
        )
    return _assign_to_primitives(constants)


def _rank_constants(constants: Sequence[Any], base_cost: int = 0) -> dict[Any, int]:
    """Return `base_cost` plus the cost of the rank of each of `constants`, which are in order of probability."""
    return {constant: base_cost + round(bits / BITS_PER_COST) for constant, bits in measure_ranks(constants).items()}


def _assign_to_primitives(kinds: _ConstantsByKind) -> Constants:
    return {
        name: choices for kind, choices in kinds.items() for name in select_names(LIST_PRIMITIVES, constant_kind=kind)
    }


def _find_count_operands(examples: ListExamples) -> dict[Any, int]:
    """Return the elements that are small enough to be a count in most examples, with their costs."""

    def is_count(operand: str) -> bool:
        values = [
            (evaluate_operand(create_list_state(items), operand), len(items) + len(output))
            for items, output in examples
        ]
        fits = [0 <= number <= max_count for number, max_count in values if number is not None]
        return 2 * sum(fits) > len(fits)

    return {operand: cost for operand, cost in _rank_constants(_COUNT_OPERANDS, 1).items() if is_count(operand)}
