"""The primitives on spans: their values, and that the table, the interpreter and the exports agree."""

from itertools import product
from random import Random

import pytest
from support import needs_prolog, run_prolog

from asp_playgol import DomainSpec, Runner, SavedProgram, explain, to_python
from asp_playgol.domain.interpreter import Interpreter
from asp_playgol.logic.clauses import format_clause
from asp_playgol.logic.program import Call, to_clauses
from asp_playgol.primitives.lists import parse_list_state
from asp_playgol.primitives.lists.operands import RELATIONS
from asp_playgol.primitives.lists.runs import tabulate_runs
from asp_playgol.primitives.lists.runs.spans import ATTRIBUTES, SELECTORS, UNITS, Span, evaluate_span_operand

LISTS = DomainSpec.find("lists").load()
ROW = [0, 3, 3, 3, 5, 0, 0, 7, 0, 3, 3, 0]
INPUTS = [[], [0, 0], [4], [2, -6, -6, 2, 0, 2], ROW]
SPAN_OPERANDS = list(map("_".join, product(SELECTORS, UNITS, [*ATTRIBUTES, *Span._fields])))


def create_state(items, index):
    initial_state = parse_list_state(items)
    return initial_state[0], index, *initial_state[2:]


def tabulate_pairs(pairs):
    return tabulate_runs([parse_list_state(items) for items, _ in pairs], [tuple(output) for _, output in pairs])


def define_loop(comparison, index_expression, operand):
    """Return a loop that calls each primitive on spans. It ends with the steps at the end of the list."""
    steps = Call("copy_at", index_expression), Call("copy_attribute", operand)
    not_at_end, loop = Call("not_at_end", is_test=True), Call("f")
    return {
        "f": ((Call("at_end", is_test=True), *steps), (not_at_end, Call("body"), loop)),
        "body": ((Call("span_is", comparison, True), steps[0]), (Call("not_span_is", comparison, True), steps[1])),
    }


def generate_loops(count):
    random = Random(3)
    for _ in range(count):
        left, right, anchor, operand = random.choices(SPAN_OPERANDS, k=4)
        comparison = f"{left} {random.choice(list(RELATIONS))} {random.choice([right, 'next', 0, 2])}"
        operation = f"{random.choice([anchor, 'index'])} {random.choice(['plus', 'minus', 'mod'])} {right}"
        yield define_loop(comparison, random.choice([anchor, operation]), operand)


def interpret_program(definitions):
    interpreter = Interpreter(LISTS, definitions)
    return [LISTS.to_output_value(interpreter.find_first_answer(Call("f"), parse_list_state(row))) for row in INPUTS]


@pytest.mark.parametrize(
    ("operand", "index", "expected"),
    [
        ("this_run_length", 2, 3),
        ("this_block_length", 2, 4),
        ("this_run_length", 5, None),
        ("this_gap_length", 5, 2),
        ("this_gap_length", 0, None),
        ("this_hull_mirror", 2, 9),
        ("this_block_color", 4, 3),
        ("left_run_color", 4, 5),
        ("previous_run_color", 4, 3),
        ("right_run_distance", 5, 2),
        ("nearest_marker_color", 6, 7),
        ("opposite_run_color", 4, 7),
        ("rarest_run_start", 0, 4),
        ("longest_run_offset", 0, -1),
        ("this_run_longer", 9, 1),
        ("this_run_earlier", 9, 3),
        ("last_run_frequency", 0, 5),
    ],
)
def test_operand_measures_the_selected_span(operand, index, expected):
    assert evaluate_span_operand(create_state(ROW, index), operand) == expected


def test_table_agrees_with_the_primitives():
    random = Random(4)
    table = tabulate_pairs([(row, random.choices([0, 0, 3, 7], k=len(row))) for row in (ROW, ROW[::-1], [3, 3, 3, 3])])
    for calls in (table.steps, table.tests):
        assert len(calls.calls) > len(table.states)
        for call, outcomes in zip(calls.calls, calls.outcomes, strict=True):
            results = list(map(LISTS.bind_primitive(call), table.states))
            if not call.is_test:
                results = [result.text == (symbol,) for result, symbol in zip(results, table.symbols, strict=True)]
            assert results == outcomes.tolist(), call


@pytest.mark.parametrize(
    "pairs",
    [[], [([], [])], [(ROW, ROW[1:])], [([3, 1, 4, 1, 5, 9], [1, 1, 3, 4, 5, 9])], [([10**400] * 9, [0] * 9)]],
    ids=["no examples", "empty lists", "unequal lengths", "no runs", "beyond floats"],
)
def test_other_examples_have_no_table(pairs):
    assert tabulate_pairs(pairs) is None


@needs_prolog
def test_prolog_agrees_with_the_interpreter(tmp_path):
    loops = list(generate_loops(250))
    source = "\n".join(
        format_clause(clause).replace("f(", f"f{number}(").replace("body(", f"body{number}(")
        for number, loop in enumerate(loops)
        for clause in to_clauses(loop)
    )
    predicates = ",".join(f"f{number}" for number in range(len(loops)))
    goal = f"forall((member(P,[{predicates}]), member(I,{INPUTS}), transform(P,I,O)), writeln(O))"
    expected = [str(answer).replace(" ", "") for loop in loops for answer in interpret_program(loop)]
    assert run_prolog(tmp_path, f"{source}\n{LISTS.prolog}", goal).split() == expected


def test_compiler_and_python_export_agree_with_the_interpreter():
    for loop in generate_loops(4):
        program, module = SavedProgram("lists", {}, "f", "f", tuple(to_clauses(loop))), {"__name__": "f"}
        exec(to_python(program), module)
        assert list(map(Runner(program), INPUTS)) == list(map(module["f"], INPUTS)) == interpret_program(loop)
        assert "_" not in explain(program)


def test_every_operand_has_a_phrase():
    assert len(set(map(LISTS.phrases["copy_attribute"], SPAN_OPERANDS))) == len(SPAN_OPERANDS)


def test_python_export_of_another_program_omits_the_spans():
    program = SavedProgram("lists", {}, "f", "f", tuple(to_clauses({"f": ((Call("copy1"),),)})))
    assert "span" not in to_python(program)
