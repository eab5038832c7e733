"""The Python modules that `to_python` and `show --python` export."""

import ast
import subprocess
import sys

import pytest
from program_builders import create_saved_program, load_exported_function, parse_program
from support import SPECIAL_STRINGS

from asp_playgol import InputError, Runner, SavedProgram, to_python
from asp_playgol.logic.parser import parse_clause
from asp_playgol.logic.program import Call

AFTER_SPACE = "f = g rest; g = after_text(_) | not_after_text(_) skip1 g; rest = at_end | upper1 rest"
COUNTER = """
import math
from operator import neg as minus

from asp_playgol import Domain, Not

SIGNS = {}
SIGNS["flip"] = minus

def halve(number): return math.floor(number / 2)
def flip(number): return SIGNS["flip"](number)
def near(number): yield from (number - 1, number + 1)
def is_odd(number): return number % 2 == 1
def is_big(number): return number > 4

domain = Domain(
    steps={"halve": halve, "flip": flip, "near": near, "twice": lambda number: 2 * number},
    tests={"is_odd": is_odd, "is_even": Not(is_odd), "is_big": is_big},
)
"""


def run_isolated_script(directory, source, stdin):
    """Run the module `source` as a script, without access to installed packages."""
    (directory / "module.py").write_text(source, "utf-8")
    return subprocess.run([sys.executable, "-I", "-S", "module.py"], cwd=directory, input=stdin, capture_output=True)


def test_the_script_has_the_same_output_and_exit_status_as_apply(cli, tmp_path):
    parse_program(AFTER_SPACE).save(tmp_path / "p.json")
    lines = "\ufeffAnn Lee\r\n\nCher\nZoë Straße\n" + "x " * 6000 + "\nno end"
    apply_process = cli("apply", "p.json", stdin=lines)
    script_process = run_isolated_script(
        tmp_path, cli("show", "p.json", "--python", env={"PYTHONIOENCODING": "ascii"}).stdout, lines.encode()
    )
    assert script_process.stdout.decode() == apply_process.stdout == "LEE\n\n\nSTRASSE\n\nEND\n"
    assert script_process.returncode == apply_process.returncode == 1
    assert [line[:7] for line in script_process.stderr.decode().splitlines()] == ["line 3:", "line 5:"]


@pytest.mark.parametrize("text", [*SPECIAL_STRINGS, '"""', "'''", "\\N{", "{0}", "\r", "\u2028", "'); print('"])
@pytest.mark.parametrize("backtracks", [False, True])
def test_constants_task_names_and_columns_are_escaped(text, backtracks):
    find = ((Call("is_text", text, True),), (Call("skip1"), Call("find")))
    rest = (Call("copy1"),) if backtracks else ()
    clauses = create_saved_program({"f": ((Call("find"), Call("write_text", text), *rest),), "find": find}).clauses
    source = to_python(SavedProgram("strings", {}, text, "f", clauses, (text, text)))
    assert load_exported_function(source)(["ab", text]) == text + (text[0] if backtracks else "")
    assert source.replace("\n", "").isprintable()


@pytest.mark.parametrize("name", ["len", "class", "text", "output", "sys", "one_text", "Année 1"])
def test_the_function_name_avoids_keywords_builtins_and_generated_names(name, tmp_path):
    source = to_python(create_saved_program({name: ((Call("copy1"),),)}))
    assert run_isolated_script(tmp_path, source, b"ab\n").stdout == b"a\n"


def test_a_program_of_several_columns_takes_a_list(tmp_path):
    source = to_python(parse_program(AFTER_SPACE.replace("(_)", "(-)"), columns=("a", "b")))
    assert load_exported_function(source)(["x", "y-z"]) == "Z"
    assert b"several columns" in run_isolated_script(tmp_path, source, b"").stderr


def test_dates_need_only_the_standard_library(tmp_path):
    source = to_python(parse_program("f = read_date(mdy) write_date({d}_{MMMM})"))
    assert run_isolated_script(tmp_path, source, b"12/25/2020\n").stdout == b"25 December\n"


def create_counter_program(tmp_path, *clauses):
    """Return a program of `clauses` in the domain `COUNTER`, and the path of the domain file."""
    (tmp_path / "counter.py").write_text(COUNTER)
    return SavedProgram("counter.py", {}, "f", "f", tuple(map(parse_clause, clauses))), tmp_path / "counter.py"


def test_only_the_used_functions_of_a_user_domain_are_bundled(tmp_path):
    loop = ["f(A,B):-is_odd(A),flip(A,B).", "f(A,B):-is_even(A),halve(A,C),f(C,B)."]
    source = to_python(*create_counter_program(tmp_path, *loop))
    assert "near" not in {getattr(node, "name", None) for node in ast.parse(source).body}
    assert run_isolated_script(tmp_path, source, b"12\n\n0\n").stdout == b"-3\n\nnull\n"
    assert load_exported_function(to_python(*create_counter_program(tmp_path, "f(A,B):-near(A,B),is_big(B).")))(4) == 5


def test_lazy_imports_of_a_user_domain_are_bundled(tmp_path):
    program, file = create_counter_program(tmp_path, "f(A,B):-halve(A,C),flip(C,B).")
    (tmp_path / "halves.py").write_text("lazy import math\ndef half(number): return math.floor(number / 2)")
    (tmp_path / "signs.py").write_text("lazy from operator import neg\ndef other(number): return neg(number)")
    file.write_text(
        "lazy import halves\nlazy from signs import other\nfrom asp_playgol import Domain\n"
        "def halve(number): return halves.half(number)\ndef flip(number): return other(number)\n"
        "domain = Domain(steps={'halve': halve, 'flip': flip})"
    )
    assert Runner(program, file)(13) == -6
    (empty_directory := tmp_path / "elsewhere").mkdir()
    assert run_isolated_script(empty_directory, to_python(program, file), b"13\n").stdout == b"-6\n"


def test_the_error_names_a_primitive_that_cannot_be_exported(tmp_path):
    with pytest.raises(InputError, match="twice is not defined by a `def` at the top level of a file"):
        to_python(*create_counter_program(tmp_path, "f(A,B):-twice(A,B)."))
