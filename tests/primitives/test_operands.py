"""Operands: one cell as an argument of a primitive that works on another."""

from random import Random

import pytest
from program_builders import create_saved_program, load_exported_function, run_prolog_transforms
from support import needs_prolog, solve_task

from asp_playgol import DomainSpec, InputError, Runner, SavedProgram, read_program, to_python
from asp_playgol.domain.interpreter import Interpreter
from asp_playgol.logic.clauses import format_clause
from asp_playgol.logic.program import Call, to_clauses
from asp_playgol.primitives import make_operand
from asp_playgol.primitives.text import FIELD_SEPARATOR
from asp_playgol.primitives.values.comparisons import CELL_COMPARISONS
from asp_playgol.programs.export.english import explain

STRINGS = DomainSpec.find("strings").load()
CELL, INDEX_CELL, INDEX = make_operand("cell", 2), make_operand("cell", 3), make_operand("integer_in", 3)
TASKS = {
    "index": [
        (["red-green-blue", "2"], "green"),
        (["up-down", "1"], "up"),
        (["do-re-mi-fa", "3"], "mi"),
        (["oak-ash-elm", "3"], "elm"),
        (["a-bb-ccc-dddd", "4"], "dddd"),
    ],
    "width": [(["7", "4"], "0007"), (["381", "5"], "00381"), (["52", "3"], "052"), (["19", "8"], "00000019")],
    "replacement": [
        (["Dear NAME, hello", "Jo"], "Dear Jo, hello"),
        (["Thank you NAME!", "Ann Lee"], "Thank you Ann Lee!"),
        (["NAME was here", "kilroy"], "kilroy was here"),
        (["To NAME (urgent)", "x"], "To x (urgent)"),
    ],
    "count": [(["banana", "a"], "3"), (["a-b-c", "-"], "2"), (["aab", "b"], "1"), (["xyxyxyxy", "xy"], "4")],
    "longer": [
        (["fig", "lime"], "lime"),
        (["watermelon", "apricot"], "watermelon"),
        (["apricot", "pomegranate"], "pomegranate"),
        (["kiwi", "yam"], "kiwi"),
        (["melon", "banana"], "banana"),
        (["papaya", "plum"], "papaya"),
        (["date", "lemon"], "lemon"),
    ],
}


@pytest.mark.parametrize("pairs", TASKS.values(), ids=TASKS)
@pytest.mark.sampled
def test_program_with_operands_is_learned_saved_and_explained(strings_library, tmp_path, pairs):
    *train, (cells, expected) = pairs
    result = solve_task("strings", train, library=strings_library, query=[cells])
    SavedProgram.of(result, "strings").save(tmp_path / "f.json")
    program = read_program(tmp_path / "f.json")
    assert Runner(program)(cells) == expected
    assert "column 2" in explain(program)


def generate_programs():
    """Yield a program for each operand, and for each primitive that takes one."""
    indexes = [INDEX, make_operand("difference", 0, INDEX), make_operand("sum", INDEX, make_operand("length_of", 2))]
    texts = [CELL, make_operand("cell", 4), *(make_operand("repeated", text, INDEX) for text in ("'", CELL))]
    texts += [
        make_operand(name, cell_number, delimiter, index)
        for name in ("before_field", "through_field")
        for cell_number, delimiter in ((1, ""), (1, CELL), (2, "a"))
        for index in indexes
    ]
    for operand in texts:
        yield ((Call("write_text", operand),),)
    for name in ("is_text", "after_text", "is_last_text", "is_above", *(test.name for test in CELL_COMPARISONS)):
        for operand in (INDEX_CELL if name == "is_above" else CELL, make_operand("cell", 4)):
            yield (Call("skip1"), Call(name, operand, True), Call("write_text", "y")), (Call("write_text", "n"),)
    yield ((Call("not_text", make_operand("cell", 4), True), Call("copy1")),)
    for reader in (Call("read_count", CELL), Call("read_count", "capitals"), Call("read_distance", "a")):
        yield ((Call("skip1"), Call("skip1"), reader, Call("write_number", "0")),)


@needs_prolog
def test_evaluators_agree_on_operands(tmp_path):
    random = Random(1)
    rows = (
        ["".join(random.choices("aaA,2é", k=random.randint(0, length))) for length in (6, 2)]
        + [random.choice(["0", "1", "2", " 3", "-1", "9", "x"])]
        for _ in range(25)
    )
    texts = list(map(FIELD_SEPARATOR.join, rows))
    definitions = {f"p_{index}": bodies for index, bodies in enumerate(generate_programs())}
    interpreter = Interpreter(STRINGS, definitions)
    runs = [(name, text) for name in definitions for text in texts]
    expected = {
        (name, text): STRINGS.to_output_value(interpreter.find_first_answer(Call(name), (text, 0, None)))
        for name, text in runs
    }
    for index, (name, bodies) in enumerate(definitions.items()):
        program = create_saved_program({name: bodies})
        answers = [expected[name, text] for text in texts]
        assert Runner(program).run_on_texts(texts) == answers, bodies
        if index % 6 == 0:
            assert list(map(load_exported_function(to_python(program)), texts)) == answers, bodies
    source = "\n".join(map(format_clause, to_clauses(definitions)))
    assert dict(zip(runs, run_prolog_transforms(tmp_path, STRINGS, source, runs), strict=True)) == expected


def test_unknown_operand_is_refused():
    with pytest.raises(InputError, match="is no operand of the domain"):
        Runner(create_saved_program({"f": ((Call("write_text", make_operand("shell", "ls")),),)}))
