"""Printed programs, in real SWI-Prolog with the domain's exported primitives, give the interpreter's answers."""

from random import Random

import pytest
from program_builders import run_prolog_transforms
from support import format_result_program, make_robot_world, needs_prolog, run_prolog, solve_task

from asp_playgol import DomainSpec
from asp_playgol.domain.interpreter import Interpreter
from asp_playgol.logic.clauses import format_clause
from asp_playgol.logic.program import Call, takes_constant, to_clauses

pytestmark = needs_prolog
TEXTS = ["", "a", "Zoë O'Neil, 42", "ÉCOLE-x1 straße  ", "1,2,,3.a\tb", "Ωμέγα 北京 😀"]


def test_prolog_agrees_with_the_interpreter_on_the_strings_library(tmp_path, strings_library):
    domain, definitions = DomainSpec.find("strings").load(), dict(strings_library.definitions)
    for index, name in enumerate(Random(1).sample(list(strings_library.costs), 200)):
        call = Call(name, [",", ", "][index % 2] if takes_constant(definitions[name]) else None)
        # Start inside the text, and mark the final position of the cursor in the output.
        definitions[f"t{index}"] = ((Call("skip1"), call, Call("write_text", "|"), Call("copy_until_at_end")),)
    interpreter = Interpreter(domain, definitions)
    runs = [(f"t{index}", text) for index in range(200) for text in TEXTS]
    expected = [
        domain.to_output_value(interpreter.find_first_answer(Call(name), domain.read_initial_state(text)))
        for name, text in runs
    ]
    program_text = "\n".join(map(format_clause, to_clauses(definitions)))
    assert run_prolog_transforms(tmp_path, domain, program_text, runs) == expected


@pytest.mark.slow
def test_prolog_agrees_with_the_query_answers_in_strings_paper(tmp_path):
    spec = DomainSpec.find("strings-paper")
    runs = [("f", text) for text in TEXTS]
    for train in ([["dog", "g"], ["sheep", "p"]], [["ab", "A"]], [["AB 1", "ab"], ["XYZ.", "xyz"]]):
        result = solve_task(spec, train, query=TEXTS)
        assert run_prolog_transforms(tmp_path, spec.load(), format_result_program(result), runs) == result.answers


@pytest.mark.parametrize(
    ("name", "pair", "initial_state", "final_state"),
    [
        (
            "robots",
            [make_robot_world((1, 1)), make_robot_world((2, 1), (2, 2))],
            "world(1/1,1/1,false)",
            "world(2/1,2/2,false)",
        ),
        (
            "lego",
            [{"cursor": 1, "heights": [0] * 6}, {"heights": [1, 2, 0, 0, 0, 0]}],
            "board(1,[0,0,0,0,0,0])",
            "board(2,[1,2,0,0,0,0])",
        ),
    ],
)
def test_prolog_reaches_the_goal_state_in_robots_and_lego(tmp_path, name, pair, initial_state, final_state):
    source = format_result_program(solve_task(name, [pair])) + "\n" + DomainSpec.find(name).load().prolog
    assert run_prolog(tmp_path, source, f"forall(f({initial_state},End), print(End))") == final_state
