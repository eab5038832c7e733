"""The character primitives of the domain `strings`, adapted to the dialogue state and its costs."""

from collections.abc import Callable
from typing import Any

from asp_playgol.domain import Emit
from asp_playgol.primitives.definition import Primitive
from asp_playgol.primitives.dialogue.definitions import UNCOMMON_STEP_COST
from asp_playgol.primitives.dialogue.state import DialogueState
from asp_playgol.primitives.text import CHARACTER_PRIMITIVES

_TEST_COST_DELTA = 2
_COST_OVERRIDES = {
    "upper1": UNCOMMON_STEP_COST,
    "lower1": UNCOMMON_STEP_COST,
    "at_end": 1,
    "not_at_end": 1,
    # A loop that stops at the end of its word can be reused in the middle of a question.
    "is_alnum": 0,
    "not_alnum": 0,
}


def _preserve_registers(step: Callable[..., Any]) -> Callable[..., Any]:
    """Return a variant of `step` that keeps the registers of its state, which a step of `strings` clears."""

    def run_step(state: DialogueState, *constant: str) -> DialogueState | Emit | None:
        result = step(state, *constant)
        if type(result) is Emit:
            return Emit((state[0], result.state[1], state[2]), result.text)
        return result and (state[0], result[1], state[2])

    return step if step is Emit else run_step


def _adapt_primitive(primitive: Primitive) -> Primitive:
    """Return `primitive` for the dialogue state, without the phrases and Prolog that describe the text state."""
    function, cost = primitive.function, primitive.cost
    if not primitive.is_test:
        function = _preserve_registers(function)
    elif cost is not None:
        cost += _TEST_COST_DELTA
    return Primitive(
        primitive.name,
        function,
        is_test=primitive.is_test,
        constant_kind=primitive.constant_kind,
        cost=_COST_OVERRIDES.get(primitive.name, cost),
        negation=primitive.negation,
    )


SHARED_CHARACTER_PRIMITIVES = tuple(map(_adapt_primitive, CHARACTER_PRIMITIVES))
