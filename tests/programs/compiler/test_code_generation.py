"""The structure of generated code, and its behavior at the limits."""

import pytest
from program_builders import create_saved_program, parse_program

from asp_playgol import Domain, DomainSpec, Emit, Runner, limits
from asp_playgol.logic.program import Call, from_clauses
from asp_playgol.programs.compiler.code_generation import compile_program

STRINGS = DomainSpec.find("strings").load()
REST = "rest = at_end | copy1 rest"


def compile_text(text):
    return compile_program(STRINGS, from_clauses(parse_program(text).clauses), "f")


@pytest.mark.parametrize(
    "loop",
    [
        "g = is_upper | not_upper copy1 g",
        "g = copy1 is_upper | copy1 not_upper g",
        "g = is_upper | not_upper h; h = at_end | copy1 g",
        "g = is_upper | at_end | not_upper skip1 g",
        "g = skip1 h; h = is_upper | at_end | not_upper g",
        "g = at_end | h g; h = is_upper copy1 | not_upper skip1",
    ],
)
def test_a_terminating_loop_compiles_to_while_without_cycle_detection(loop):
    code = compile_text(f"f = g back1 copy1; {loop}")
    assert (code.helpers, code.body.count("while "), "checkpoint" in code.body) == ([], 1, False)


def test_a_shortcut_replaces_its_loop():
    code = compile_text(f"f = g rest; g = after_text(@) | not_after_text(@) skip1 g; {REST}")
    assert "while" not in code.body
    assert code.load_function()("ann@example.org") == "example.org"


@pytest.mark.parametrize(
    "loop_body", ["is_text(,) skip1 | not_text(,) upper1", "not_text(,) upper1 | is_text(,) skip1"]
)
def test_a_conditional_loop_body_uses_a_shortcut_as_an_inner_loop(loop_body):
    code = compile_text(f"f = at_end | g f; g = {loop_body}")
    assert ".find(" in code.body
    assert list(map(code.load_function(), ["", ",", "a,,bc,", ",ab"])) == ["", "", "ABC", "AB"]


def test_backtracking_is_generated_only_if_the_continuation_may_fail():
    any_digit = "g = is_digit | skip1 g"
    assert not compile_text(f"f = g rest; {any_digit}; {REST}").helpers
    code = compile_text(f"f = g copy1 is_text(%); {any_digit}")
    assert ".search(" in "".join(code.helpers)  # the deterministic prefix uses the shortcut to the next digit
    assert code.load_function()("1 or 25%") == "5"


def test_recursion_depth_can_reach_the_maximum_text_length():
    runner = Runner(parse_program("f = at_end | skip1 f write_text(x)"))
    assert runner("a" * limits.MAX_TEXT_LENGTH) == "x" * limits.MAX_TEXT_LENGTH


@pytest.mark.parametrize("text", ["f = is_digit | not_digit skip1 back1 f", "f = skip1 back1 f | copy1", "f = f copy1"])
def test_a_non_terminating_run_has_no_answer(text, monkeypatch):
    monkeypatch.setattr(limits, "MAX_INTERPRETER_CALLS", 1000 if text == "f = f copy1" else 10**12)
    assert Runner(parse_program(text))("ab") is None


def test_programs_at_the_maximum_call_depth_compile():
    max_depth = limits.MAX_CALL_DEPTH
    loops = [f"p{level} = at_end | not_at_end p{level + 1} p{level}" for level in range(max_depth)]
    assert Runner(parse_program("; ".join([*loops, f"p{max_depth} = copy1"])))("abc") == "abc"
    doubling = [f"p{level} = p{level + 1} p{level + 1}" for level in range(13)]
    assert Runner(parse_program("; ".join([*doubling, "p13 = copy1"])))("a" * 9000) == "a" * 2**13


def emit_either(state):
    items, index = state
    yield Emit((items, index + 1), items[index])
    yield Emit((items, index + 1), -items[index])


def emit_double(state):
    items, index = state
    return Emit((items, index + 1), 2 * items[index]) if index < len(items) else None


def test_steps_of_a_list_domain_append_single_elements():
    domain = Domain(
        steps={"double": emit_double, "either": emit_either, "put": Emit},
        tests={"done": lambda state: state[1] == len(state[0])},
        curried={"put"},
        read=lambda items: (tuple(items), 0),
        writes_list=True,
    )
    done = Call("done", is_test=True)
    for step, answer in (("double", [2, 4, 0]), ("either", [1, 2, 0])):
        program = create_saved_program({"f": ((done, Call("put", 0)), (Call(step), Call("f")))})
        assert compile_program(domain, from_clauses(program.clauses), "f").load_function()([1, 2]) == answer
