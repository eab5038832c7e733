"""Saved libraries and programs: versioned JSON that holds clauses as Prolog text.

Every stored key is a string literal in a `to_json` or `from_json` method. Those handle only the newest version.
"""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from asp_playgol.domain import Domain
from asp_playgol.domain.loading import DomainLike, DomainSpec, find_domain_spec
from asp_playgol.domain.operands import compile_operand, is_operand
from asp_playgol.domain.spec import RELATIONS_DOMAIN_NAME, BaseDomainSpec
from asp_playgol.errors import InputError, check_type, quote_value
from asp_playgol.io.files import PathLike, parse_path, read_text
from asp_playgol.io.output import write_text
from asp_playgol.io.streams import PathOrStream, check_path_or_stream
from asp_playgol.logic.abstractions import AbstractionSet
from asp_playgol.logic.clauses import Clause, format_clause
from asp_playgol.logic.library import Library
from asp_playgol.logic.parser import parse_clause
from asp_playgol.logic.program import Definitions, iter_all_calls, takes_constant
from asp_playgol.programs.storage.abstention_evidence import AbstentionEvidence
from asp_playgol.programs.storage.call_depth import check_clause_call_depth
from asp_playgol.programs.storage.library_entries import (
    iter_entries,
    read_abstractions,
    read_entries,
    read_guidance,
    write_abstractions,
)
from asp_playgol.programs.storage.migrations import migrate_document
from asp_playgol.programs.storage.schema import LIBRARY_FORMAT, PROGRAM_FORMAT, VERSION, Document, get_list, get_value
from asp_playgol.tasks import Result


@dataclass(frozen=True)
class SavedFile:
    """The header of a saved file. It names the domain and its options, and holds none of the domain's code."""

    domain: str
    options: Mapping[str, Any]

    def __post_init__(self) -> None:
        check_type("domain", self.domain, str, "the name of a domain, such as DomainSpec.label")
        check_type("options", self.options, Mapping, "a mapping")

    @property
    def is_relational(self) -> bool:
        return self.domain == RELATIONS_DOMAIN_NAME

    def resolve_domain(self, domain_file: DomainLike | None = None) -> DomainSpec:
        """Return the domain in `domain_file`, or else the shipped domain that this file names.

        A user's domain is executable code, so it is never loaded from a path in the saved file.
        """
        if domain_file is not None:
            return DomainSpec.find(domain_file, self.options)
        if self.domain.lower().endswith(".py"):
            raise InputError(
                f"this file was learned in the user domain {quote_value(self.domain)}: pass its path with --domain"
            )
        return DomainSpec.find(self.domain, self.options)

    def _create_header(self, format_name: str) -> Document:
        return {"format": format_name, "version": VERSION, "domain": self.domain, "options": dict(self.options)}


@dataclass(frozen=True)
class SavedLibrary(SavedFile):
    """A library with its domain."""

    library: Library

    def __post_init__(self) -> None:
        super().__post_init__()
        check_type("library", self.library, Library, "a Library, which is the first value that play returns")

    def save(self, path: PathOrStream) -> None:
        """Write `to_json()` to `path`."""
        _write_document(path, self.to_json())

    def to_json(self) -> Document:
        return {
            **self._create_header(LIBRARY_FORMAT),
            "predicates": list(iter_entries(self.library)),
            "skeletons": dict(self.library.skeleton_counts),
            **write_abstractions(self.library.abstractions),
            **({"clauses": list(map(format_clause, self.library.relations))} if self.is_relational else {}),
            **({"guidance": self.library.guidance} if self.library.guidance else {}),
        }

    @staticmethod
    def from_json(document: Document) -> SavedLibrary:
        predicates, skeletons = get_value(document, "predicates", list), get_value(document, "skeletons", dict)
        library = read_entries(predicates, skeletons, read_abstractions(document))
        if document.get("domain") == RELATIONS_DOMAIN_NAME:
            library = replace(library, relations=tuple(map(parse_clause, get_list(document, "clauses", str))))
        return SavedLibrary(
            domain=get_value(document, "domain", str),
            options=get_value(document, "options", dict),
            library=replace(library, guidance=read_guidance(document)),
        )


@dataclass(frozen=True)
class SavedProgram(SavedFile):
    """The program of one task, with its domain. `clauses` define `predicate` and everything that it calls."""

    task: str
    predicate: str
    clauses: tuple[Clause, ...]
    columns: tuple[str, ...] = ()
    """The input columns, if the program was learned from a table."""
    abstention_evidence: AbstentionEvidence | None = None
    """For a program of `fill`: the data that determines on which rows it abstains."""
    abstractions: AbstractionSet = field(default_factory=AbstractionSet)
    """The higher-order predicates with which the program is printed. `clauses` are first-order."""

    def __post_init__(self) -> None:
        super().__post_init__()
        check_type("task", self.task, str, "a string")
        check_type("clauses", self.clauses, tuple | list, "a tuple of clauses, such as Result.program")
        for clause in self.clauses:
            check_type("clauses", clause, Clause, "clauses, such as those of Result.program")
        if not any(clause.head.predicate == self.predicate for clause in self.clauses):
            raise InputError(f"predicate: no clause defines {quote_value(self.predicate)}")
        check_type("columns", self.columns, tuple | list, "a tuple of column names")
        check_type(
            "abstention_evidence",
            self.abstention_evidence,
            AbstentionEvidence | None,
            "that of a SavedProgram, or None",
        )
        check_type("abstractions", self.abstractions, AbstractionSet, "Result.abstractions")

    @staticmethod
    def of(result: Result, domain: DomainLike) -> SavedProgram:
        """Return the program of `result`, which was learned in `domain`. Raise InputError if it is unsolved."""
        check_type("result", result, Result, "a Result, such as one of Report.tasks")
        if result.predicate is None or not result.solved:
            raise InputError(f"the task {quote_value(result.name)} has no program to save: {result.reason}")
        spec = find_domain_spec(domain)
        program = SavedProgram(spec.label, spec.options, result.name, result.predicate, result.program)
        return replace(program, abstractions=result.abstractions)

    def save(self, path: PathOrStream) -> None:
        """Write `to_json()` to `path`."""
        _write_document(path, self.to_json())

    def to_json(self) -> Document:
        return {
            **self._create_header(PROGRAM_FORMAT),
            "task": self.task,
            "columns": list(self.columns),
            "predicate": self.predicate,
            "clauses": list(map(format_clause, self.clauses)),
            "doubts": self.abstention_evidence.to_json() if self.abstention_evidence else None,
            **write_abstractions(self.abstractions),
        }

    @staticmethod
    def from_json(document: Document) -> SavedProgram:
        has_evidence = document.get("doubts", {}) is not None  # only null means no evidence; a missing key is an error
        evidence = AbstentionEvidence.from_json(get_value(document, "doubts", dict)) if has_evidence else None
        program = SavedProgram(
            domain=get_value(document, "domain", str),
            options=get_value(document, "options", dict),
            task=get_value(document, "task", str),
            predicate=get_value(document, "predicate", str),
            clauses=tuple(map(parse_clause, get_list(document, "clauses", str))),
            columns=tuple(map(str, get_value(document, "columns", list))),
            abstention_evidence=evidence,
            abstractions=read_abstractions(document),
        )
        check_clause_call_depth(program.clauses)
        for alternative in evidence.alternative_programs if evidence else ():
            check_clause_call_depth(alternative.clauses)
        return program


def _write_document(path: PathOrStream, document: Document) -> None:
    check_path_or_stream("path", path)
    try:
        text = json.dumps(document, indent=1, ensure_ascii=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"options and columns must be JSON values: {error}") from None
    write_text(path, text + "\n")


def read_saved_file(path: PathLike) -> SavedLibrary | SavedProgram:
    """Return the library or program in the file `path`, which may have any format version."""
    text = read_text(parse_path("path", path))
    try:
        document = json.loads(text)
        format_name = document.get("format") if isinstance(document, dict) else None
        if format_name == LIBRARY_FORMAT:
            return SavedLibrary.from_json(migrate_document(document))
        if format_name == PROGRAM_FORMAT:
            return SavedProgram.from_json(migrate_document(document))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not a saved library or program, or truncated or damaged ({error})") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    raise InputError(f"{path}: not a saved library or program")


def read_library(path: PathLike, domain: DomainLike) -> Library:
    """Return the library in the file `path`. It may be of any domain, if `domain` has the primitives that it calls."""
    is_relational = isinstance(domain, BaseDomainSpec) and domain.is_relational
    spec = None if is_relational else DomainSpec.find(domain)
    saved = read_saved_file(path)
    if not isinstance(saved, SavedLibrary):
        raise InputError(f"{path}: expected a library, found a program")
    if saved.is_relational != is_relational:
        label = spec.label if spec else RELATIONS_DOMAIN_NAME
        raise InputError(f"{path}: this library for {quote_value(saved.domain)} is incompatible with {label}")
    if not spec:
        return saved.library
    try:
        check_calls(saved.library.definitions, spec.load())
    except InputError as error:
        raise InputError(
            f"{path}: this library for {quote_value(saved.domain)} is incompatible with {spec.label}: {error}"
        ) from None
    return saved.library


def read_program(path: PathLike) -> SavedProgram:
    """Return the program in the file `path`."""
    saved = read_saved_file(path)
    if not isinstance(saved, SavedProgram):
        raise InputError(f"{path}: expected a program, found a library")
    return saved


def resolve_program(program: SavedProgram | PathLike) -> SavedProgram:
    """Return `program`, or if it is a path, the program in that file."""
    if isinstance(program, SavedProgram):
        return program
    check_type("program", program, str | os.PathLike, "a SavedProgram (see SavedProgram.of) or the path of one")
    return read_program(program)


def check_calls(definitions: Definitions, domain: Domain) -> None:
    """Raise InputError unless every call in `definitions` matches one of them or a primitive of `domain`."""
    for name in definitions.keys() & (domain.steps.keys() | domain.tests.keys()):
        raise InputError(f"it redefines the primitive {name}")
    for name, constant, is_test in dict.fromkeys(iter_all_calls(definitions)):
        if name in definitions and not is_test:
            is_parameterized = takes_constant(definitions[name])
        elif name in (domain.tests if is_test else domain.steps):
            is_parameterized = name in domain.curried
        else:
            raise InputError(f"it calls {quote_value(name)}, which is neither a primitive nor defined")
        if is_operand(constant):
            compile_operand(str(constant), domain.operands)
        has_wrong_constant_type = domain.writes_text and isinstance(constant, int)
        if is_parameterized != (constant is not None) or has_wrong_constant_type:
            raise InputError(f"it calls {quote_value(name)} with the wrong arguments")
