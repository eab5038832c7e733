"""Reads a task directory in Popper's layout: exs.pl, bk.pl and bias.pl."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TypeGuard

from asp_playgol import limits
from asp_playgol.errors import InputError, quote_value
from asp_playgol.ilp.background.grounding import Background
from asp_playgol.ilp.background.prolog_reader import parse_atom, read_prolog_background, read_prolog_text
from asp_playgol.ilp.database import GroundTuple, PrologSources, QueryError, Signature
from asp_playgol.logic import terms
from asp_playgol.logic.clauses import format_term, quote_atom
from asp_playgol.logic.parser import FactBlock, Statement, parse_statements, parse_term
from asp_playgol.logic.terms import Compound
from asp_playgol.solver.budget import Budget, BudgetExhaustedError
from asp_playgol.tasks import Task
lazy from asp_playgol.ilp.background import swipl

EXAMPLE_LABELS = ("pos", "neg")
_DERIVATION_TIMEOUT_SECONDS = 60
_REQUIRED_FILES = ("exs.pl", "bk.pl", "bias.pl")
POPPER_BUILD_FILE = {"domain": "relations", "background": "bk.pl", "bias": "bias.pl", "tasks": "exs.pl"}
"""The build file that is equivalent to a Popper directory."""


def check_popper_directory(directory: Path) -> None:
    """Raise InputError if `directory` lacks one of Popper's three files."""
    if missing_files := [name for name in _REQUIRED_FILES if not (directory / name).is_file()]:
        raise InputError(
            f"{directory}: expected a build file, or a directory with {', '.join(_REQUIRED_FILES)}; "
            f"{missing_files[0]} is missing"
        )


def read_popper_examples(path: Path, background: Background | None = None) -> list[Task]:
    """Return one task for each predicate that has pos(...) and neg(...) examples in the file at `path`.

    Rules in the file may call `background`, which defaults to the bk.pl in the same directory.
    """
    text = re.sub(r"(?m)^#.*", "", read_prolog_text(path))
    statements = []
    for statement in parse_statements(text, str(path)):
        if isinstance(statement, InputError):
            raise statement
        statements.append(statement)
    if rules := [statement for statement in statements if _is_rule(statement)]:
        _check_facts_are_used(statements, rules, path)
        blocks = _derive_examples(path, text, rules[0], background or read_prolog_background(path.with_name("bk.pl")))
    else:
        blocks = [block for statement in statements if (block := _parse_example(statement))]
    return _group_into_tasks(blocks, path)


def _group_into_tasks(blocks: Sequence[FactBlock], path: Path) -> list[Task]:
    """Return one task for each predicate of the examples in `blocks`, which were read from `path`."""
    examples: dict[Signature, dict[str, list[GroundTuple]]] = {}
    first_lines: dict[Signature, int] = {}
    for block in blocks:
        if block.label not in EXAMPLE_LABELS:
            raise InputError(f"{path}, line {block.line}: expected a fact such as pos(f(a)) or neg(f(b))")
        signature = block.name, len(block.rows[0])
        examples.setdefault(signature, {"pos": [], "neg": []})[block.label] += block.rows
        first_lines.setdefault(signature, block.line)
    if not examples:
        raise InputError(f"{path}: expected at least one positive example")
    tasks = []
    for (name, arity), rows_by_label in examples.items():
        if not rows_by_label["pos"]:
            raise InputError(f"{path}: expected at least one positive example of {quote_value(f'{name}/{arity}')}")
        if sum(name == other_name for other_name, _ in examples) > 1:
            raise InputError(f"{path}: the examples of {quote_value(name)} have different numbers of arguments")
        location = f"{path}, line {first_lines[name, arity]}"
        tasks.append(Task(name, rows_by_label["pos"], rows_by_label["neg"], place=location))
    return tasks


def _parse_example(statement: Statement | FactBlock) -> FactBlock | None:
    """Return the examples that `statement` states, or None if it is a declaration."""
    if isinstance(statement, FactBlock):
        return statement
    match statement.tree:
        case Compound("pos" | "neg" as label, (example,)):
            name, args = parse_atom(example, statement)
            row = tuple([value for arg in args if (value := terms.to_constant(arg)) is not None])
            if len(row) < len(args):
                raise statement.create_error("an example may have no variables")
            return FactBlock(label, name, [row], statement.line)
        case Compound(":-", (Compound("discontiguous" | "dynamic" | "multifile" | "style_check" | "use_module", _),)):
            return None
    raise statement.create_error("expected a fact, pos(...) or neg(...)")


def _is_rule(statement: Statement | FactBlock) -> TypeGuard[Statement]:
    tree = statement.tree if isinstance(statement, Statement) else None
    return isinstance(tree, Compound) and tree.name == ":-" and len(tree.args) == 2


def _check_facts_are_used(statements: Sequence[Statement | FactBlock], rules: Sequence[Statement], path: Path) -> None:
    """Raise InputError for a fact that is neither an example nor mentioned in `rules`, such as a misspelled pos."""
    used_names = {*EXAMPLE_LABELS, ":-"}.union(*(terms.collect_names(rule.tree) for rule in rules))
    for statement in statements:
        if isinstance(statement, FactBlock):
            name = statement.label or statement.name
        else:
            name = parse_atom(statement.tree, statement).name
        if name not in used_names:
            raise InputError(f"{path}, line {statement.line}: expected a fact such as pos(f(a)) or neg(f(b))")


def _derive_examples(path: Path, text: str, first_rule: Statement, background: Background) -> list[FactBlock]:
    """Return the answers of pos/1 and neg/1 in SWI-Prolog, with `text` loaded after `background`."""
    swipl.require_swipl(f"{first_rule.source_location}: a rule computes examples.")
    background_files = background.sources.files if background.sources else ()
    # The directive shares the first line, so that error messages have the file's own line numbers.
    consult_directive = f":- consult({quote_atom(background_files[0][0])}). " if background_files else ""
    session = swipl.PrologSession(PrologSources(str(path), ((path.name, consult_directive + text), *background_files)))
    session.budget = Budget(_DERIVATION_TIMEOUT_SECONDS)
    try:
        tables, procedures, notes = session.load_predicates()
        for note in notes:
            if note.startswith((f"{path}, line", f"{path}: pos/1", f"{path}: neg/1")):
                raise InputError(note)
        for label in EXAMPLE_LABELS:
            if (label, 1) in procedures:
                [answers] = session.find_answers(label, [(None,)])
                tables[label, 1] = list(answers)
    except QueryError, BudgetExhaustedError:
        raise first_rule.create_error(
            "the rules for pos/1 and neg/1 raise an error, leave a variable unbound, or exceed "
            f"{limits.MAX_PROLOG_ANSWERS:,} answers, {limits.MAX_PROLOG_INFERENCES:,} inferences or "
            f"{_DERIVATION_TIMEOUT_SECONDS} s. Write the examples as facts."
        ) from None
    facts = (
        Compound(label, (parse_term(format_term(term)),))
        for label in EXAMPLE_LABELS
        for (term,) in tables.get((label, 1), ())
    )
    return [block for fact in facts if (block := _parse_example(first_rule._replace(tree=fact)))]
