"""`apply` on lines and tables."""

import io
import json
import subprocess
import sys
import tracemalloc
from itertools import product

import pytest
from string_programs import AFTER_SPACE_PROGRAM, COPY_PROGRAM, SAVED_COLUMN_PROGRAM, make_program

from asp_playgol import InputError
from asp_playgol.fill.abstention import policy
from asp_playgol.fill.abstention.policy import AbstentionPolicy
from asp_playgol.fill.apply import apply_to_table
from asp_playgol.io.tables import loading
from asp_playgol.io.tables.table import Columns
from asp_playgol.programs.line_streams import apply_to_lines
from asp_playgol.programs.runner import Runner

COUNTER_DOMAIN_SOURCE = """
from asp_playgol import Domain

def domain():
    return Domain(steps={"halve": lambda number: number // 2 if number % 2 == 0 else None})
"""


def apply_to_bytes(program, data, **options):
    output, failures = io.BytesIO(), []
    failure_count = apply_to_lines(Runner(program), io.BytesIO(data), output, on_failure=failures.append, **options)
    assert failure_count == len(failures)
    return output.getvalue().decode(), failures


@pytest.mark.parametrize(
    "data", [b"a b\nc \xc3\xa9\n", b"a b\r\nc \xc3\xa9", b"\xef\xbb\xbfa b\rc \xc3\xa9\r"], ids=repr
)
def test_line_terminators_and_byte_order_mark_are_ignored(data):
    assert apply_to_bytes(AFTER_SPACE_PROGRAM, data) == ("b\né\n", [])


def test_failed_line_is_reported_and_leaves_an_empty_line():
    text, failures = apply_to_bytes(AFTER_SPACE_PROGRAM, b"a b\nnone\n\n" + b"x " * 6000 + b"\nc d\n")
    assert text == "b\n\n\n\nd\n"
    assert [failure.number for failure in failures] == [2, 4]
    assert '"none"' in failures[0].reason
    assert "limit is 10,000" in failures[1].reason


def test_answer_with_a_line_break_is_a_failure():
    text, [failure] = apply_to_bytes(make_program("f(A,B):-write_text(A,B,'a\\nb')."), b"x\n")
    assert text == "\n"
    assert "contains a line break" in failure.reason


def test_non_utf8_input_needs_an_encoding():
    with pytest.raises(InputError, match=r"line 2: not utf-8 text.*--encoding"):
        apply_to_bytes(AFTER_SPACE_PROGRAM, b"a b\nc \xe9\n")
    assert apply_to_bytes(AFTER_SPACE_PROGRAM, b"c \xe9\n", encoding="cp1252") == ("é\n", [])
    with pytest.raises(InputError, match="unknown encoding"):
        apply_to_bytes(AFTER_SPACE_PROGRAM, b"", encoding="hex")


def test_non_text_domain_reads_one_json_value_per_line():
    up = make_program("f(A,B):-up(A,B).", domain="robots", options={"size": 2})
    low, high = ({"robot": [1, y], "ball": [2, 2], "holding": False} for y in (1, 2))
    text, failures = apply_to_bytes(up, f"{json.dumps(low)}\n{json.dumps(high)}\n{{oops\n7\n".encode())
    assert list(map(json.loads, text.splitlines())) == [high, None, None, None]
    assert [failure.number for failure in failures] == [2, 3, 4]


@pytest.mark.parametrize(
    ("clause", "domain", "message"),
    [
        ("f(A,B):-parent(B,A).", "relations", "defines a relation"),
        ("f(A,B):-shell(A,B).", "strings", "neither a primitive nor defined"),
        ("f(A,B,K):-write_text(A,B,K).", "strings", "needs a constant"),
        ("f(A,B):-halve(A,B).", "counter.py", "--domain"),
    ],
)
def test_non_executable_program_is_rejected(clause, domain, message):
    with pytest.raises(InputError, match=message):
        Runner(make_program(clause, domain=domain))


def test_user_domain_is_loaded_from_the_domain_option(cli, tmp_path):
    (tmp_path / "counter.py").write_text(COUNTER_DOMAIN_SOURCE)
    make_program("f(A,B):-halve(A,B).", domain="counter.py").save(tmp_path / "f.json")
    completed = cli("apply", "f.json", "--domain", "counter.py", stdin="8\n0\n3\n")
    assert (completed.returncode, completed.stdout) == (1, "4\n0\nnull\n")
    assert "standard input, line 3" in completed.stderr
    completed = cli("apply", "f.json", "--domain", "counter.py", stdin='8\n"x"\n4\n')
    assert (completed.returncode, completed.stdout) == (1, "4\nnull\n2\n")
    assert "line 2: the step halve raised TypeError" in completed.stderr


@pytest.mark.parametrize("options", [[], ["--from", "a b"]])
def test_solver_is_not_imported(cli, tmp_path, options):
    AFTER_SPACE_PROGRAM.save(tmp_path / "f.json")
    completed = cli("apply", "f.json", *options, stdin="a b\nc d\n", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert (completed.returncode, completed.stdout) == (0, "a b,answer\nc d,d\n" if options else "b\nd\n")
    assert "compiler" in completed.stderr
    assert "clingo" not in completed.stderr
    assert "numpy" not in completed.stderr


def test_pipe_is_answered_line_by_line_and_may_be_closed(tmp_path):
    AFTER_SPACE_PROGRAM.save(tmp_path / "f.json")
    command = [sys.executable, "-m", "asp_playgol", "apply", tmp_path / "f.json"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0) as process:
        process.stdin.write(b"a b\n")
        assert process.stdout.readline() == b"b\n"
        process.stdout.close()
        process.stdin.write(b"c d\n")
        assert process.stderr.read() == b""


def test_failed_run_does_not_change_the_output_file(tmp_path):
    path = tmp_path / "lines.txt"
    path.write_bytes(data := b"a b\n" * 50_000 + b"\xff\n")
    with pytest.raises(InputError, match="line 50001"):
        apply_to_lines(Runner(AFTER_SPACE_PROGRAM), path, path)
    assert path.read_bytes() == data
    assert list(tmp_path.iterdir()) == [path]


def test_memory_does_not_grow_with_table_size(tmp_path, monkeypatch):
    monkeypatch.setattr(loading, "SAMPLE_BYTES", 1001)
    source, output = tmp_path / "in.csv", tmp_path / "out.csv"
    source.write_text("name,notes\n" + f"é é,{'é' * 500}\n" * 8000, "utf-8")
    tracemalloc.start()
    applied = apply_to_table(Runner(AFTER_SPACE_PROGRAM), source, Columns(["name"], "last"), output)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert applied == (0, [])
    assert output.read_text("utf-8").count(",é\n") == 8000
    assert peak < source.stat().st_size / 2


def test_prolog_export_has_value_primitives_only_if_called(cli, tmp_path):
    COPY_PROGRAM.save(tmp_path / "text.json")
    make_program("f(A,B):-copy_number(A,B,'1234').").save(tmp_path / "number.json")
    assert "\nread_number(" not in cli("show", "text.json", "--prolog").stdout
    assert "\nread_number(" in cli("show", "number.json", "--prolog").stdout


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("id,Name\n1,a b\n", [], "id,Name,last\n1,a b,b\n"),
        ('{"name": "a b"}\n', [], '{"name": "a b", "last": "b"}\n'),
        ("name\na b\n", ["--table"], "name,last\na b,b\n"),
        ("name\na b\n", ["--to", "x"], "name,x\na b,b\n"),
        ("a b,c\n", [], "b,c\n"),
        ("name,a b\n", ["--lines"], "b\n"),
    ],
)
@pytest.mark.sampled
def test_columns_default_to_the_saved_ones(cli, tmp_path, text, options, expected):
    SAVED_COLUMN_PROGRAM.save(tmp_path / "f.json")
    completed = cli("apply", "f.json", *options, stdin=text)
    assert (completed.returncode, completed.stdout) == (0, expected)


def test_table_file_without_the_saved_column_is_rejected(cli, tmp_path):
    SAVED_COLUMN_PROGRAM.save(tmp_path / "f.json")
    (tmp_path / "t.csv").write_text("id,author\n1,a b\n")
    completed = cli("apply", "f.json", "t.csv")
    assert (completed.returncode, completed.stdout) == (2, "")
    assert 'no column is named "name"' in completed.stderr


@pytest.mark.parametrize("kind", ["names", "amounts", "dates"])
@pytest.mark.slow
def test_cached_verdicts_equal_those_of_single_rows(fill_column, monkeypatch, kind):
    labels, pieces = {
        "names": (
            [("Ann Lee", "Lee"), ("Bob Marley", "Marley"), ("Carl Jung", "Jung")],
            [["Tim ", "Eva ", "Jo Ann ", "", "j. "], ["Cook", "King", "O'Neil", "Wu 2", "Ray"]],
        ),
        "amounts": (
            [("$1,200.50", "1200.50"), ("$7.25", "7.25"), ("$30.00", "30.00")],
            [["$", "", "<$", "-$"], list("1579"), [",250", ""], [".10", ".75", " CR", " kg", " 4"]],
        ),
        "dates": (
            [("25/12/2020", "25 Dec 2020"), ("13/01/1999", "13 Jan 1999"), ("30/06/2011", "30 Jun 2011")],
            [["01/", "09/", "17/", "31/"], ["02/", "05/", "11/"], ["2020", "1987", "2001 noon"]],
        ),
    }[kind]
    program = fill_column(*labels)[0].program
    texts = ["".join(parts) for parts in product(*pieces)]
    expected = [AbstentionPolicy(program, program.abstention_evidence).predict_texts([text])[0] for text in texts]
    monkeypatch.setattr(policy, "_BATCH_SIZE", 1)
    cached_policy = AbstentionPolicy(program, program.abstention_evidence)
    assert cached_policy.predict_texts(texts * 2) == expected * 2
    assert {prediction.abstention_reason is None for prediction in expected} == {True, False}
