"""Converts a saved library or program to the newest format version. No other module handles earlier versions."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from asp_playgol.domain.loading import DomainSpec
from asp_playgol.errors import InputError
from asp_playgol.logic.clauses import Clause, format_clause, select_reachable_clauses
from asp_playgol.logic.names import find_unused_name
from asp_playgol.logic.parser import parse_clause
from asp_playgol.logic.program import from_clauses, rename_predicates, to_clauses
from asp_playgol.programs.storage.abstention_evidence import AbstentionEvidence
from asp_playgol.programs.storage.schema import PROGRAM_FORMAT, VERSION, Document, get_list, get_value
lazy from asp_playgol.programs.storage.thresholds import redact_alternative_program, redact_bounds

# Version 1 had these as primitives of the domain `instincts`.
_RETIRED_INSTINCTS = """
weave(A,B):-is_alnum(A),swap(A,C),weave_held(C,B).
weave(A,B):-is_alnum(A),swap(A,C),not_alnum(C),swap(C,D),put(D,E),copy_word(E,B).
weave_held(A,B):-is_alnum(A),copy1(A,C),swap(C,D),weave_here(D,B).
weave_here(A,B):-is_alnum(A),copy1(A,C),swap(C,D),weave_held(D,B).
weave_here(A,B):-is_alnum(A),copy1(A,C),swap(C,D),not_alnum(D),swap(D,E),weave_rest(E,B).
weave_here(A,B):-not_alnum(A),swap(A,C),weave_rest(C,D),swap(D,B).
weave_rest(A,A):-not_alnum(A).
weave_rest(A,B):-copy_word(A,B).
put_between(A,B):-is_alnum(A),copy1(A,B),not_alnum(B).
put_between(A,B):-is_alnum(A),copy1(A,C),is_alnum(C),put(C,D),put_between(D,B).
subtract(A,B):-is_alnum(A),swap(A,C),is_alnum(C),copy_unshared(C,D),swap(D,E),skip_word(E,B).
subtract(A,B):-is_alnum(A),swap(A,C),not_alnum(C),swap(C,D),put(D,E),skip_word(E,B).
unite(A,B):-is_alnum(A),put(A,C),copy_unshared(C,B).
copy_unshared(A,A):-not_alnum(A).
copy_unshared(A,B):-is_alnum(A),is_shared(A),skip1(A,C),copy_unshared(C,B).
copy_unshared(A,B):-is_alnum(A),not_shared(A),copy1(A,C),copy_unshared(C,B).
"""


def migrate_document(document: Document) -> Document:
    """Return `document` in the format version `VERSION`. The argument is not modified."""
    version = get_value(document, "version", int)
    if version > VERSION:
        raise InputError(f"format version {version} is newer than this release reads ({VERSION}). Upgrade asp-playgol.")
    if version < 1:
        raise InputError(f"damaged: version: expected 1 to {VERSION}, found {version}")
    for source_version in range(version, VERSION):
        document = _MIGRATIONS[source_version](document) | {"version": source_version + 1}
    return document


def _migrate_from_version_1(document: Document) -> Document:
    """Add `doubts` or `skeletons`, and adapt the clauses to the current primitives of the shipped domains."""
    domain = get_value(document, "domain", str)
    if document["format"] != PROGRAM_FORMAT:
        document = {"skeletons": {}} | document
        return _add_retired_instincts_to_library(document) if domain == "instincts" else document
    document = document | {"doubts": None}
    if domain == "instincts":
        texts = get_list(document, "clauses", str)
        document["clauses"] = [*texts, *map(format_clause, _find_retired_instincts(texts))]
    return document


def _migrate_from_version_2(document: Document) -> Document:
    """Add an empty set of higher-order predicates."""
    return document | {"abstractions": [], "opposites": {}}


def _migrate_from_version_3(document: Document) -> Document:
    """Rename the predicates that new primitives shadow. Make `doubts` a required key, without labeled values."""
    if document["format"] != PROGRAM_FORMAT:
        return {"skeletons": {}} | document
    is_extended_domain = get_value(document, "domain", str) in ("strings", "lists", "instincts")
    if is_extended_domain and not get_value(document, "options", dict):
        document = _rename_shadowing_predicates(document)
    if document.get("doubts") is None:
        return document | {"doubts": None}
    clauses = list(map(parse_clause, get_list(document, "clauses", str)))
    return document | {"doubts": _remove_labeled_values(get_value(document, "doubts", dict), clauses)}


_MIGRATIONS: dict[int, Callable[[Document], Document]] = {
    1: _migrate_from_version_1,
    2: _migrate_from_version_2,
    3: _migrate_from_version_3,
}


def _remove_labeled_values(stored_evidence: Document, clauses: list[Clause]) -> Document:
    """Return `stored_evidence` without checksums of labeled inputs, and without labeled numbers as thresholds."""
    evidence = AbstentionEvidence.from_json(stored_evidence)
    alternatives = tuple(redact_alternative_program(program, clauses) for program in evidence.alternative_programs)
    return replace(
        evidence, alternative_programs=alternatives, numeric_bounds=redact_bounds(evidence.numeric_bounds)
    ).to_json()


def _find_retired_instincts(clause_texts: Iterable[str]) -> list[Clause]:
    """Return the clauses of the retired instincts that `clause_texts` call and do not define."""
    clauses = list(map(parse_clause, clause_texts))
    defined = {clause.head.predicate for clause in clauses}
    undefined = {literal.predicate for clause in clauses for literal in clause.body} - defined
    retired_clauses = select_reachable_clauses(
        sorted(undefined, key=str), map(parse_clause, _RETIRED_INSTINCTS.split())
    )
    return [clause for clause in retired_clauses if clause.head.predicate not in defined]


def _add_retired_instincts_to_library(library: Document) -> Document:
    """Return `library` with a hidden predicate for each retired instinct that it calls."""
    entries = get_list(library, "predicates", dict)
    retired_clauses: dict[str, list[str]] = {}
    for clause in _find_retired_instincts(text for entry in entries for text in get_list(entry, "clauses", str)):
        retired_clauses.setdefault(str(clause.head.predicate), []).append(format_clause(clause))
    hidden_entries = [
        {"name": name, "cost": None, "example": None, "clauses": texts} for name, texts in retired_clauses.items()
    ]
    return library | {"predicates": [*entries, *hidden_entries]}


def _rename_shadowing_predicates(program: Document) -> Document:
    """Return `program` with a new name for each predicate whose name its domain has since given to a primitive."""
    domain = DomainSpec.find(program["domain"]).load()
    clauses = list(map(parse_clause, get_list(program, "clauses", str)))
    defined, primitives = {str(clause.head.predicate) for clause in clauses}, {*domain.steps, *domain.tests}
    new_names = {name: find_unused_name(name, defined, primitives) for name in defined & primitives}
    if not new_names:
        return program
    target = get_value(program, "predicate", str)
    texts = list(map(format_clause, to_clauses(rename_predicates(from_clauses(clauses), new_names))))
    return program | {"predicate": new_names.get(target, target), "clauses": texts}
