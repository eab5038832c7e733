"""Evaluates a saved relation on new examples."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from asp_playgol.errors import InputError, check_type, quote_value
from asp_playgol.ilp.background.grounding import Background, GroundingFailure
from asp_playgol.ilp.background.table_cells import parse_column
from asp_playgol.ilp.background.table_reader import TableBackground
from asp_playgol.ilp.database import Constant, Database, GroundTuple, Signature, format_indicator
from asp_playgol.ilp.evaluation.interpreter import DatalogProgram
from asp_playgol.ilp.evaluation.scoring import evaluate_atoms
from asp_playgol.ilp.examples import parse_arguments
from asp_playgol.ilp.language import get_signature
from asp_playgol.ilp.spec import is_table_file, parse_background, read_background
from asp_playgol.io.files import PathLike, parse_path
from asp_playgol.io.tables.table import normalize_header
from asp_playgol.logic.clauses import COMPARISONS
from asp_playgol.programs.storage.formats import SavedProgram, resolve_program
from asp_playgol.settings import BuildSettings
from asp_playgol.solver.budget import Budget
from asp_playgol.workers.executor import Workers, ensure_executor
lazy from asp_playgol.ilp.background.swipl import PrologSession

DEFAULT_TIMEOUT_SECONDS = 60

type BackgroundLike = Background | Mapping[str, Iterable[Any]] | PathLike | Sequence[PathLike]


def predict_relation(
    program: SavedProgram | PathLike,
    examples: Iterable[Sequence[Any]],
    background: BackgroundLike = (),
    *,
    timeout: float = DEFAULT_TIMEOUT_SECONDS,
    jobs: Workers = 1,
) -> list[bool | None]:
    """Return whether the relation `program` holds for each of `examples`, or None if its evaluation reached a limit.

    `background` is a path, a list of paths, or a mapping from predicate names to rows. It must define every predicate
    that `program` calls. Evaluating its rules, and then the examples, may each take `timeout` seconds.
    """
    program = resolve_program(program)
    if not program.is_relational:
        raise InputError(f"program: expected a program of `domain: relations`, found {quote_value(program.domain)}")
    timeout = BuildSettings(timeout=timeout).timeout
    check_type("examples", examples, Iterable, "an iterable of argument lists")
    rows = []
    for number, example in enumerate(examples, 1):
        try:
            rows.append(parse_example(example.tolist() if hasattr(example, "tolist") else example, program))
        except InputError as error:
            raise InputError(f"examples, item {number}: {error}") from None
    if isinstance(background, str | os.PathLike):
        background = [background]
    if isinstance(background, Sequence):
        background = read_program_background(program, [parse_path("background", path) for path in background])
    called_predicates = list_called_predicates(program)
    parsed_background = parse_background(background)
    with ensure_executor(jobs) as executor:
        indicators = list(map(format_indicator, called_predicates))
        ground_background = parsed_background.evaluate_rules(executor, timeout, indicators, restricted=True)
    if isinstance(ground_background, GroundingFailure):
        raise InputError(ground_background.reason)
    empty_names = {name for (name, _), facts in parsed_background.facts if not facts}
    defined = {*ground_background.signatures, *parsed_background.declared_predicates}
    undefined = [key for key in called_predicates if key not in defined and key[0] not in empty_names]
    if undefined:
        raise InputError(
            f"the program calls {quote_value(list(map(format_indicator, undefined)), 400)}, which the background does "
            "not define. Add the missing facts or columns. To declare a predicate without facts in Prolog, write "
            f":- dynamic {format_indicator(undefined[0])}."
        )
    budget = Budget(timeout)
    database = Database(ground_background.tables)
    if ground_background.reachable_sources and ground_background.procedures:
        session = PrologSession(ground_background.reachable_sources)
        session.budget = budget
        database = Database(database.tables, dict.fromkeys(ground_background.procedures, session.find_answers))
    return evaluate_atoms(DatalogProgram(program.clauses, database), program.predicate, [rows], budget)[0]


def get_target_arity(program: SavedProgram) -> int:
    return next(len(head.args) for head, _ in program.clauses if head.predicate == program.predicate)


def parse_example(example: Any, program: SavedProgram) -> GroundTuple:
    """Return the constants of the argument list `example`. Raise InputError unless it has the arity of `program`."""
    row = parse_arguments(example)
    if len(row) != (arity := get_target_arity(program)):
        target = format_indicator((program.predicate, arity))
        raise InputError(f"expected the arguments of {target}, found {quote_value(example)}")
    return row


def list_called_predicates(program: SavedProgram) -> list[Signature]:
    """Return the predicates that `program` calls and does not define."""
    defined = {get_signature(clause.head) for clause in program.clauses}
    called = dict.fromkeys(get_signature(literal) for clause in program.clauses for literal in clause.body)
    return [signature for signature in called if signature not in defined and signature[0] not in COMPARISONS]


def read_program_background(program: SavedProgram, paths: Sequence[Path]) -> Background:
    """Return the background in `paths`: any tables, read as `program` expects them, and at most one other file."""
    rule_paths = [path for path in paths if not is_table_file(path)]
    if len(rule_paths) > 1:
        raise InputError(
            "background: expected one file of facts and rules, which may include others, beside any tables"
        )
    background = read_background(rule_paths[0]) if rule_paths else Background()
    called_predicates = list_called_predicates(program)
    background = TableBackground(filter(is_table_file, paths), called_predicates).merge_into(background)
    spellings = {(predicate, normalize_header(name)): name for predicate, name in _iterate_attribute_names(program)}

    @cache
    def restore_constant(predicate: str, value: Constant) -> Constant:
        """Return `value` as it was read in training. A column's type and spellings depend on its other cells."""
        if (spelling := spellings.get((predicate, normalize_header(str(value))))) is not None:
            return spelling
        parsed_value = parse_column("", [value], [0]).values[0] if type(value) is str else None
        return value if parsed_value is None else parsed_value

    facts = dict(background.facts)
    for name, arity in set(called_predicates).intersection(background.attributes):
        facts[name, arity] = [(key, restore_constant(name, value)) for key, value in facts[name, arity]]
    return replace(background, facts=list(facts.items()))


def _iterate_attribute_names(program: SavedProgram) -> Iterator[tuple[str, str]]:
    """Yield each predicate of `program` with each name that a clause compares its last argument with."""
    for _, body in program.clauses:
        inequalities = [args for predicate, args in body if predicate == "\\="]
        for predicate, args in body:
            values = [*args[-1:], *(right for left, right in inequalities if left in args[-1:])]
            yield from ((str(predicate), value) for value in values if type(value) is str)
