"""`apply` for a relation: reads the examples from a file, and writes one answer for each."""

import csv
import io
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from asp_playgol.errors import InputError, quote_value
from asp_playgol.ilp.background.table_reader import TableBackground
from asp_playgol.ilp.database import GroundTuple
from asp_playgol.ilp.popper import EXAMPLE_LABELS
from asp_playgol.ilp.spec import is_table_file
from asp_playgol.io.formulas import escape_formula
from asp_playgol.io.output import check_output, is_same_output, write_text
from asp_playgol.io.streams import decode_whole_lines, describe_source, iter_blocks, normalize_encoding, open_input
from asp_playgol.logic.parser import FactBlock, parse_statements
from asp_playgol.logic.terms import Compound, to_constant
from asp_playgol.prediction.relations import get_target_arity, list_called_predicates, parse_example, predict_relation
from asp_playgol.programs.storage.formats import SavedProgram

_JSON_LINES_SUFFIXES = (".jsonl", ".ndjson")


def apply_relation(
    program: SavedProgram, source: Path, background_paths: Sequence[Path], out: Path, encoding: str | None
) -> int:
    """Write the answer of `program` for each example in `source` to `out`, and return how many answers are unknown.

    The answers are the lines `true`, `false` and `null`. If `source` is a table, it is part of the background, and the
    output is CSV with each row's key and answer.
    """
    for path in (source, *background_paths):
        if "-" not in (str(path), str(out)) and is_same_output(out, path):
            raise InputError(f"--out: the answers would replace the input file {path}. Choose another path.")
    check_output(out)
    if is_table_file(source) and source.suffix.lower() not in _JSON_LINES_SUFFIXES:
        answers, text = _predict_table(program, source, background_paths)
    else:
        answers = predict_relation(program, list(_read_examples(program, source, encoding)), background_paths)
        text = "".join(f"{json.dumps(answer)}\n" for answer in answers)
    write_text(out, text)
    return answers.count(None)


def _predict_table(
    program: SavedProgram, source: Path, background_paths: Sequence[Path]
) -> tuple[list[bool | None], str]:
    """Return the answer for each row of the table `source`, and the CSV text of the keys with the answers."""
    if (arity := get_target_arity(program)) != 1:
        raise InputError(
            f"{source}: a row is one argument, but {program.predicate} has {arity}. "
            'Give the examples as JSON lists, one on each line, such as ["ann", "bob"].'
        )
    tables = TableBackground([source], list_called_predicates(program)).tables
    if len(tables) > 1:
        names = quote_value([table.sheet_title for table in tables], 400)
        raise InputError(f"{source}: expected one table of examples, found {names}. Save that sheet as its own file.")
    keys = tables[0].keys
    paths = [source, *(path for path in background_paths if path.resolve() != source.resolve())]
    answers = predict_relation(program, [(key,) for key in keys], paths)
    text = io.StringIO()
    records = [("key", program.task), *zip(keys, map(json.dumps, answers), strict=True)]
    csv.writer(text, lineterminator="\n").writerows(
        (escape_formula(str(key)), escape_formula(answer)) for key, answer in records
    )
    return answers, text.getvalue()


def _read_examples(program: SavedProgram, source: Path, encoding: str | None) -> Iterator[GroundTuple]:
    """Yield the examples in `source`: a JSON list on each line that is not blank, or Prolog facts."""
    name = describe_source(source)
    with open_input(source) as stream:
        encoding = normalize_encoding(encoding) if encoding else "utf-8-sig"
        text = "".join(decode_whole_lines(iter_blocks(stream), name, encoding, translate=True))
    is_json = source.suffix.lower() in _JSON_LINES_SUFFIXES or text.lstrip().startswith(("[", "{"))
    for line_number, example in _parse_json_lines(text, name) if is_json else _parse_facts(text, name, program):
        try:
            yield parse_example(example, program)
        except InputError as error:
            raise InputError(f"{name}, line {line_number}: {error}") from None


def _parse_json_lines(text: str, file_name: str) -> Iterator[tuple[int, object]]:
    """Yield the number and the value of each line of `text` that is not blank."""
    for line_number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                yield line_number, json.loads(line)
        except ValueError, RecursionError:
            raise InputError(f"{file_name}, line {line_number}: expected JSON, found {quote_value(line)}") from None


def _parse_facts(text: str, file_name: str, program: SavedProgram) -> Iterator[tuple[int, object]]:
    """Yield the line number and the arguments of each atom of the target in `text`. `pos` and `neg` are ignored."""
    target_names = program.predicate, program.task
    expectation = f"expected a ground fact of {program.predicate}, or a JSON list of arguments on each line"
    for statement in parse_statements(text, file_name):
        if isinstance(statement, InputError):
            raise statement
        if isinstance(statement, FactBlock):
            if statement.name not in target_names:
                raise InputError(f"{file_name}, line {statement.line}: {expectation}")
            yield from ((statement.line, row) for row in statement.rows)
            continue
        atom = statement.tree
        if isinstance(atom, Compound) and atom.name == ":-" and len(atom.args) == 1:
            continue
        if isinstance(atom, Compound) and atom.name in EXAMPLE_LABELS and len(atom.args) == 1:
            [atom] = atom.args
        if not (isinstance(atom, Compound) and atom.name in target_names):
            raise statement.create_error(expectation)
        if None in (row := tuple(map(to_constant, atom.args))):
            raise statement.create_error(expectation)
        yield statement.line, row
