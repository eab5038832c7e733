"""The transition table, compared with the interpreter."""

from random import Random

import numpy as np
import pytest

from asp_playgol import Domain, DomainSpec, Emit
from asp_playgol.domain.interpreter import Interpreter
from asp_playgol.logic.program import Call, takes_constant
from asp_playgol.synthesis.transitions.distance import measure_difference
from asp_playgol.synthesis.transitions.expressions import ExpressionDag
from asp_playgol.synthesis.transitions.packing import STATE_MASK, pack_output
from asp_playgol.synthesis.transitions.table import TransitionTable


def assert_table_matches_interpreter(domain, definitions, calls, start_states, is_dense):
    table = TransitionTable(ExpressionDag(domain, definitions), start_states if is_dense else (), {})
    expression_ids = np.array([table.expressions.compile_call(call) for call in calls])
    transitions = table.get_transitions(
        expression_ids[:, None], np.array([table.states.intern_state(start) for start in start_states])
    )
    interpreter = Interpreter(domain, definitions)
    assert table.is_dense == is_dense
    for (call_index, state_index), transition in np.ndenumerate(transitions):
        answer = interpreter.find_first_answer(calls[call_index], start_states[state_index])
        actual = (
            (table.states.values[transition & STATE_MASK], transition & ~STATE_MASK)
            if transition & STATE_MASK
            else None
        )
        assert actual == (answer and (answer[0], pack_output(answer[1])))


@pytest.mark.parametrize("is_dense", [True, False])
def test_transitions_match_the_interpreter_on_the_played_library(strings_library, is_dense):
    domain, definitions, text = DomainSpec.find("strings").load(), strings_library.definitions, "Zoë-42, ßx--B "
    names = Random(1).sample(list(strings_library.costs), 200)
    calls = [Call(name, "-" if takes_constant(definitions[name]) else None) for name in names]
    assert_table_matches_interpreter(
        domain, definitions, calls, [(text, offset, None) for offset in range(0, len(text) + 1, 2)], is_dense
    )


COUNTING = Domain(
    steps={
        "down": lambda number: Emit(number - 1, (number, "left")) if number else None,
        "add": lambda number, amount: number + amount,
        "stay": lambda number: number,
    },
    tests={"zero": lambda number: number == 0},
    curried={"add"},
    writes_list=True,
)
DOWN, ZERO = Call("down"), Call("zero", is_test=True)
DEFINITIONS = {
    "even": ((ZERO,), (DOWN, Call("odd"))),
    "odd": ((DOWN, Call("even")),),
    "far": ((Call("add", 20), Call("even")),),
    "stuck": ((ZERO,), (Call("stay"), Call("stuck"))),
}


@pytest.mark.parametrize("is_dense", [True, False])
def test_transitions_match_the_interpreter_on_mutual_recursion_divergence_and_constants(is_dense):
    assert_table_matches_interpreter(COUNTING, DEFINITIONS, [*map(Call, DEFINITIONS)], [0, 3, 4], is_dense)


@pytest.mark.parametrize(
    ("state", "goal", "expected"),
    [((1, (0, 2)), (None, (3, 2)), 3), ("abc", "axcd", 2), (frozenset("ab"), frozenset("bc"), 2), (None, 4, 1)],
)
def test_state_difference_is_the_sum_over_parts(state, goal, expected):
    assert measure_difference(state, goal) == expected
