"""Saving and reading libraries and programs, and the errors for invalid files and arguments."""

import io
import json
from pathlib import Path

import pytest
from support import SPECIAL_STRINGS, solve_task

from asp_playgol import (
    DomainSpec,
    InputError,
    Library,
    Runner,
    SavedLibrary,
    SavedProgram,
    explain,
    limits,
    read_library,
    read_program,
)
from asp_playgol.domain.interpreter import Interpreter
from asp_playgol.logic.program import Call, from_clauses, to_clauses

SAMPLES = Path(__file__).parents[2] / "samples"
STRINGS = DomainSpec.find("strings")


def test_a_library_of_format_1_opens_and_is_usable():
    library = read_library(SAMPLES / "library-1.json", STRINGS)
    assert solve_task("strings", [["ab@c", "ab"], ["d@ef", "d"]], library=library).library_used == ["copy_until_text"]


def test_a_program_of_format_1_opens_and_runs():
    saved = read_program(SAMPLES / "program-1.json")
    interpreter = Interpreter(saved.resolve_domain().load(), from_clauses(saved.clauses))
    assert interpreter.find_first_answer(Call(saved.predicate), ("Ada Lovelace", 0, None))[1] == "Lovelace, Ada"


def test_a_library_round_trips_through_a_file(tmp_path, strings_library):
    SavedLibrary("strings", {}, strings_library).save(tmp_path / "library.json")
    loaded = read_library(tmp_path / "library.json", STRINGS)
    assert (loaded, list(loaded.costs)) == (strings_library, list(strings_library.costs))


def test_a_program_with_special_characters_round_trips_through_a_file(tmp_path):
    saved = SavedProgram.of(solve_task("strings", [["", "".join(SPECIAL_STRINGS)]]), STRINGS)
    saved.save(tmp_path / "f.json")
    assert read_program(tmp_path / "f.json") == saved


@pytest.mark.parametrize(
    ("corrupt_text", "message"),
    [
        (lambda text: text[: len(text) // 2], "truncated"),
        (lambda text: text.replace('"version": 1', '"version": 99'), "newer than this release"),
        (lambda text: text.replace("skip1(", "hop("), '"hop", which is neither a primitive nor defined'),
        (lambda text: json.dumps({**json.loads(text), "predicates": [7]}), "damaged"),
        (lambda text: "[]", "not a saved library"),
    ],
)
def test_a_corrupt_library_raises_a_specific_error(tmp_path, corrupt_text, message):
    (tmp_path / "library.json").write_text(corrupt_text((SAMPLES / "library-1.json").read_text("utf-8")), "utf-8")
    with pytest.raises(InputError, match=message):
        read_library(tmp_path / "library.json", STRINGS)


def test_a_library_of_format_3_opens_and_is_usable():
    library = read_library(SAMPLES / "library-3.json", STRINGS)
    result = solve_task("strings", [["ab@c", "ab"], ["d@ef", "d"]], library=library)
    assert result.library_used == ["copy_until_text"]
    assert result.to_json()["higher_order"].startswith("f(A,B):-copy_until(A,B,is_text('@')).")


def test_a_program_of_format_3_opens_runs_and_round_trips(tmp_path):
    saved = read_program(SAMPLES / "program-3.json")
    assert Runner(saved)("wen@north.com") == "north.com"
    saved.save(tmp_path / "f.json")
    assert read_program(tmp_path / "f.json") == saved
    assert saved.abstractions


@pytest.mark.parametrize(
    ("text", "replacement", "message"),
    [
        ("call_step(Q,A,C)", "call_step(Q,C,A)", "expected the definition of a higher-order predicate"),
        ("call_step(Q,A,C)", "halt(Q,A,C)", "expected the definition of a higher-order predicate"),
        ('"opposites"', '"others"', "damaged"),
        ("copy_until(A,B,is_text(K))", "until(A,B,is_text(K),hop)", '"hop", which is neither a primitive nor defined'),
        ("copy_until(A,B,is_text(K))", "until(A,B,is_text(K))", "damaged"),
        ("copy_until(A,B,is_text(K))", "copy_until(A,B,is_text)", "damaged"),
        ("copy_until(A,B,is_text(K))", "copy_until(A,B,copy1(K))", "damaged"),
        ("copy_until(A,B,is_text(K))", "until(A,B,is_text(K),copy1(K))", '"copy1" with the wrong arguments'),
        ('"name": "copy_until_text",', '"name": "copy_until_text", "helpers": ["skip_until_text"],', "damaged"),
    ],
)
def test_a_corrupt_higher_order_library_raises_a_specific_error(tmp_path, text, replacement, message):
    (tmp_path / "library.json").write_text((SAMPLES / "library-3.json").read_text("utf-8").replace(text, replacement))
    with pytest.raises(InputError, match=message):
        read_library(tmp_path / "library.json", STRINGS)


def save_call_chain(directory, depth, *, as_library, reverse):
    """Save `depth` predicates, each of which calls the next, and return the function that reads the file."""
    bodies = [(f"p{index}", ((Call(f"p{index + 1}" if index + 1 < depth else "copy1"),),)) for index in range(depth)]
    definitions, path = dict(reversed(bodies) if reverse else bodies), directory / "chain.json"
    if as_library:
        SavedLibrary("strings", {}, Library(definitions)).save(path)
        return lambda: read_library(path, STRINGS).definitions
    SavedProgram("strings", {}, "chain", "p0", tuple(to_clauses(definitions))).save(path)
    return lambda: read_program(path).clauses


@pytest.mark.parametrize("as_library", [False, True])
@pytest.mark.parametrize("reverse", [False, True])
def test_the_call_depth_limit_is_checked_when_a_file_is_read(tmp_path, as_library, reverse):
    limit = limits.MAX_CALL_DEPTH
    assert len(save_call_chain(tmp_path, limit, as_library=as_library, reverse=reverse)()) == limit
    for depth in (limit + 1, 2000):
        with pytest.raises(InputError, match=f"chain.json: predicates are nested deeper than the limit of {limit}"):
            save_call_chain(tmp_path, depth, as_library=as_library, reverse=reverse)()


def test_paths_and_domains_may_be_strings(tmp_path):
    path = str(tmp_path / "first.json")
    saved = SavedProgram.of(solve_task("strings", [["ab", "a"], ["cde", "c"]]), "strings")
    saved.save(path)
    assert read_program(path) == saved
    assert explain(path) == explain(saved)
    library = read_library(SAMPLES / "library-1.json", STRINGS)
    assert read_library(str(SAMPLES / "library-1.json"), "strings") == library
    assert read_library(SAMPLES / "library-1.json", STRINGS.load()) == library


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda program: read_program(None), "path: expected a path"),
        (lambda program: read_program(program), "path: expected a path"),
        (lambda program: read_program("a\0b"), "cannot be read"),
        (lambda program: read_library(3, STRINGS), "path: expected a path"),
        (lambda program: read_library(SAMPLES / "library-1.json", None), "domain: expected a domain's name"),
        (lambda program: read_library(SAMPLES / "library-1.json", "strnigs"), "unknown domain"),
        (lambda program: explain(program.clauses), "program: expected a SavedProgram"),
        (lambda program: explain(SAMPLES / "library-1.json"), "expected a program, found a library"),
        (lambda program: explain(program, 3), "domain: expected a domain's name"),
        (lambda program: program.save(None), "path: expected a path or an open binary stream"),
        (lambda program: program.save(io.StringIO()), "path: expected a path or an open binary stream"),
        (lambda program: SavedProgram.of(None, STRINGS), "result: expected a Result"),
        (
            lambda program: SavedProgram.of(solve_task("strings", [["a", "b"], ["a", "c"]]), STRINGS),
            "no program to save",
        ),
        (lambda program: SavedProgram(STRINGS, {}, "t", "f", program.clauses), "domain: expected the name"),
        (lambda program: SavedProgram("strings", {}, "t", "g", program.clauses), 'no clause defines "g"'),
        (lambda program: SavedProgram("strings", {}, "t", "f", ["f(A,A)."]), "clauses: expected clauses"),
        (lambda program: SavedProgram("strings", {}, "t", program.predicate, program.clauses, "name"), "columns"),
        (lambda program: SavedLibrary("strings", None, Library()), "options: expected a mapping"),
        (lambda program: SavedLibrary("strings", {}, (Library(), None)), "library: expected a Library"),
        (lambda program: SavedLibrary("strings", {"a": {1}}, Library()).save(io.BytesIO()), "must be JSON values"),
    ],
)
def test_a_wrong_argument_raises_input_error(call, message):
    with pytest.raises(InputError, match=message):
        call(read_program(SAMPLES / "program-1.json"))
