"""The SQL export, run in DuckDB, against `apply`."""

from dataclasses import replace
from random import Random

import duckdb
import polars as pl
import pytest
import sqlglot
from program_builders import create_saved_program, generate_layered_program
from string_programs import AFTER_SPACE_PROGRAM, COPY_PROGRAM, SAVED_COLUMN_PROGRAM, make_program

from asp_playgol import DomainSpec, DoubtingRunner, InputError, Runner, fill_frame, limits, to_sql
from asp_playgol.fill import sql
from asp_playgol.logic.program import Call
from asp_playgol.primitives import make_operand
from asp_playgol.primitives.text import CHARACTER_PRIMITIVES
from asp_playgol.programs.export.sql.dialects import DIALECTS

STRINGS = DomainSpec.find("strings").load()
DELIMITERS = [" ", ".", "a", ", ", "aa", "'", "\\", "]"]
ALPHABET = "aaaBB11   ,.'\\]ΣßİÉº\u0301😀\n\xa0٣"
CONSTANTS = {
    kind: {
        primitive.name: DELIMITERS if primitive.constant_kind else []
        for primitive in CHARACTER_PRIMITIVES
        if primitive.is_test == is_test
    }
    for kind, is_test in (("steps", False), ("tests", True))
}
TESTS = [*CONSTANTS["tests"], "has_text", "lacks_text"]


@pytest.fixture(scope="module")
def run_sql():
    """A function that evaluates an expression on rows with the given columns."""
    with duckdb.connect(config={"threads": 1}) as database:

        def evaluate_expression(expression, rows, columns=("input",)):
            names = ['"' + name.replace('"', '""') + '"' for name in columns]
            table = ", ".join(f"unnest(?::TEXT[]) AS {name}" for name in names)
            cells = [rows] if len(columns) == 1 else list(map(list, zip(*rows, strict=True)))
            return [row[0] for row in database.execute(f"SELECT {expression} FROM (SELECT {table})", cells).fetchall()]

        yield evaluate_expression


def generate_texts(random):
    return ["".join(random.choices(ALPHABET, k=random.randint(0, 9))) for _ in range(40)]


def generate_loop_program(random, test, step):
    """Return a program that moves, repeats `step` until `test` or a random other test, and marks where it stops."""

    def make_call(name):
        return Call(name, random.choice(DELIMITERS) if name in STRINGS.curried else None, is_test=True)

    exits = [make_call(name) for name in [test, *random.choice([[], [], ["at_end"], ["at_start"], ["is_digit"]])]]
    guards = [call._replace(name=STRINGS.negations[call.name]) for call in exits]
    prefix = [Call("skip1")] * random.choice([0, 1, 4] if step != "back1" else [2, 5])
    definitions = {
        "f": [(*prefix, Call("loop"), Call("write_text", "|"), Call("rest"))],
        "loop": [*((call,) for call in exits), (*guards, Call(step), Call("loop"))],
        "rest": [(Call("at_end", is_test=True),), (Call("copy1"), Call("rest"))],
    }
    return create_saved_program(definitions)


@pytest.mark.parametrize("test", TESTS)
@pytest.mark.sampled
def test_loops_agree_with_apply(run_sql, test):
    random = Random(test)
    for step in (random.choice(["skip1", "copy1", "upper1", "lower1"]), "back1"):
        program, texts = generate_loop_program(random, test, step), generate_texts(random)
        assert run_sql(to_sql(program), texts) == Runner(program).run_on_texts(texts), (program.clauses, texts)


@pytest.mark.slow
def test_random_programs_agree_with_apply(run_sql, monkeypatch):
    monkeypatch.setattr(limits, "MAX_INTERPRETER_CALLS", 300)
    random, answers = Random(1), []
    for _ in range(60):
        program = create_saved_program(generate_layered_program(random, STRINGS, CONSTANTS))
        texts = generate_texts(random)
        try:
            expression = to_sql(program)
        except InputError:
            continue
        answers += run_sql(expression, texts)
        assert answers[-len(texts) :] == Runner(program).run_on_texts(texts), (program.clauses, texts)
    assert sum(map(bool, answers)) > 200


@pytest.mark.parametrize(
    "clauses",
    [
        ["f(A,A):-at_end(A).", "f(A,B):-is_digit(A),copy1(A,C),f(C,B).", "f(A,B):-not_digit(A),skip1(A,C),f(C,B)."],
        ["f(A,A):-at_end(A).", "f(A,B):-is_break(A),skip1(A,C),f(C,B).", "f(A,B):-not_break(A),upper1(A,C),f(C,B)."],
        [
            "f(A,A):-at_end(A).",
            "f(A,B):-not_at_end(A),upper1(A,C),word(C,D),write_text(D,E,'.'),f(E,B).",
            "word(A,A):-after_break(A).",
            "word(A,A):-at_end(A).",
            "word(A,B):-not_after_break(A),not_at_end(A),skip1(A,C),word(C,B).",
        ],
        ["f(A,B):-has_word(A,a),write_text(A,B,yes).", "f(A,B):-lacks_word(A,a),skip_optional(A,C,'B'),copy1(C,B)."],
        ["""f(A,B):-look_up_cell(A,B,'{"a": "x", "b": "it''s", "a b": "z"}')."""],
    ],
)
def test_multi_step_loops_and_conditions_agree_with_apply(run_sql, clauses):
    program, texts = make_program(*clauses), [*generate_texts(Random(2)), " A\n B ", "b"]
    answers = run_sql(to_sql(program), texts)
    assert any(answers)
    assert answers == Runner(program).run_on_texts(texts)


def test_operands_and_hostile_names_stay_text(run_sql):
    columns = ('a"; DROP TABLE t; --', "s1")
    literal = "'); /* \\ \x1b\n --"
    padding = make_operand("repeated", "0", make_operand("difference", make_operand("integer_in", 2), 1))
    steps = [Call("write_text", constant) for constant in (make_operand("cell", 1), literal, padding)]
    program = replace(create_saved_program({"f": [(*steps, Call("copy1"))]}), columns=columns)
    rows = [("x", "3"), (None, " -2"), ("y", "z"), (None, None)]
    assert run_sql(to_sql(program), rows, columns) == [f"x{literal}00x", f"{literal}\x1f", None, None]
    assert "\x1b" not in to_sql(program)


@pytest.mark.parametrize("test", ["cell_equals", "cell_equals_folded", "cell_contains", "cell_is_longer"])
def test_comparisons_of_cells_agree_with_apply(run_sql, test):
    clauses = f"f(A,B):-{test}(A,cell(2)),write_text(A,B,y).", f"f(A,B):-not_{test}(A,cell(2)),write_text(A,B,n)."
    program, rows = (
        replace(make_program(*clauses), columns=("a", "b")),
        [("ab", text) for text in ("ab", "AB", "b", "")],
    )
    assert run_sql(to_sql(program), rows, program.columns) == list(map(Runner(program), rows))


def test_letter_whose_upper_case_differs_between_databases_gives_null(run_sql):
    assert run_sql(to_sql(make_program("f(A,B):-upper1(A,B).")), ["ß", "\ufb01", None]) == ["SS", None, None]


@pytest.mark.parametrize(
    ("labels", "accepted", "withheld"),
    [
        ({"Ann Lee": "Lee", "Bob Marley": "Marley", "Carl Jung": "Jung"}, ["Zoë Müller"], ["John Paul Jones", "n/a"]),
        ({"12-OSL": "OSL 12", "345-LIM": "LIM 345", "67-RIX": "RIX 67"}, ["1-AB", "1234-XYZ"], ["12-", "1-2-AB"]),
    ],
)
@pytest.mark.slow
def test_program_of_fill_is_null_where_apply_abstains(run_sql, strings_library, workers, labels, accepted, withheld):
    frame = pl.DataFrame({"x": list(labels), "y": list(labels.values())})
    program = fill_frame(frame, "x", "y", library=strings_library, jobs=workers, timeout=60).program
    texts = [*accepted, *withheld]
    answers = run_sql(to_sql(program), texts, ["x"])
    assert answers == DoubtingRunner(program).run_on_texts(texts)
    assert list(map(bool, answers)) == [text in accepted for text in texts]
    assert run_sql(to_sql(program, guess=True), texts, ["x"]) == Runner(program).run_on_texts(texts)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_gets_one_expression_over_the_saved_column(dialect):
    expression = sqlglot.parse_one(to_sql(SAVED_COLUMN_PROGRAM, dialect), dialect)
    assert {column.name for column in expression.find_all(sqlglot.exp.Column)} == {"name"}


@pytest.mark.parametrize(
    ("program", "dialect", "message"),
    [
        (make_program("f(A,B):-copy_number(A,B,'1234')."), "duckdb", "copy_number"),
        (make_program("f(A,B):-copy1(A,B),at_end(B).", "f(A,B):-skip1(A,C),f(C,B)."), "duckdb", "backtracking"),
        (make_program("f(A,A):-at_end(A).", "f(A,B):-copy1(A,C),skip1(C,D),f(D,B)."), "postgres", "only the dialect"),
        (make_program("f(A,B):-up(A,B).", domain="robots"), "duckdb", "domain strings"),
        (COPY_PROGRAM, "cobol", "duckdb, postgres"),
    ],
)
def test_inexpressible_program_is_rejected(program, dialect, message):
    with pytest.raises(InputError, match=message):
        to_sql(program, dialect)


def test_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(sql, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"asp-playgol\[sql\]"):
        to_sql(COPY_PROGRAM)


def test_show_prints_the_expression_or_exits_with_2(cli, tmp_path, run_sql):
    AFTER_SPACE_PROGRAM.save(tmp_path / "text.json")
    make_program("f(A,B):-copy_number(A,B,'1234').").save(tmp_path / "number.json")
    assert run_sql(cli("show", "text.json", "--sql").stdout, ["a b", "c"]) == ["b", None]
    completed = cli("show", "number.json", "--sql")
    assert (completed.returncode, completed.stdout) == (2, "")
