"""`domain: relations`: a background and a bias, in place of states and steps."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NoReturn, Self

from asp_playgol.domain.loading import DomainSpec
from asp_playgol.errors import InputError, check_type, parse_strings, quote_value
from asp_playgol.ilp.background.grounding import Background
from asp_playgol.ilp.bias.declarations import Bias
from asp_playgol.ilp.database import GroundBackground, Signature
from asp_playgol.io.documents import DocumentValue
from asp_playgol.io.files import PathLike, parse_path
from asp_playgol.logic.metarules import Metarule, parse_metarules
from asp_playgol.solver.user_rules import SourceFragment, read_standalone_file
from asp_playgol.tasks import Task
lazy from asp_playgol.ilp.background.asp_reader import read_asp_background
lazy from asp_playgol.ilp.background.prolog_reader import read_prolog_background
lazy from asp_playgol.ilp.background.table_reader import TableBackground

RELATIONS_DOMAIN_NAME = "relations"
RELATIONS_KEYS = ("background", "metarules", "predicates", "bias")
PROLOG_SUFFIXES = (".pl", ".pro", ".prolog")
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm")
# The table reader refuses these by the name of their format.
_UNSUPPORTED_TABLE_SUFFIXES = (".parquet", ".pq", ".feather", ".arrow", ".orc", ".avro", ".jsonl", ".ndjson")
_UNSUPPORTED_WORKBOOK_SUFFIXES = (".xls", ".xlsb", ".ods", ".numbers")


@dataclass(frozen=True)
class Relations(DomainSpec):
    name: str = RELATIONS_DOMAIN_NAME
    background: Background = field(default_factory=Background)
    metarules: Sequence[Metarule] = ()
    """Without any, clauses are generated."""
    predicates: Sequence[str] | None = None
    """The background predicates that programs may call, as `name` or `name/arity`. None means all."""
    bias: SourceFragment | None = None
    notes: Sequence[str] = ()
    """What was read and not used."""

    def __post_init__(self) -> None:
        """Checks the arguments. `background` and `bias` may be paths, and `metarules` names or clauses."""
        if not (isinstance(self.name, str) and self.name == RELATIONS_DOMAIN_NAME):
            raise InputError("Relations: expected keyword arguments, as in Relations(background=path)")
        if self.options:
            raise InputError("options: relations have no options")
        bias: object = self.bias
        arguments = {
            "background": _parse_background(self.background),
            "metarules": _parse_metarules(self.metarules),
            "predicates": None if self.predicates is None else parse_strings("predicates", self.predicates),
            "bias": bias if isinstance(bias, SourceFragment | None) else read_standalone_file(parse_path("bias", bias)),
            "notes": parse_strings("notes", self.notes),
        }
        for parameter, value in arguments.items():
            object.__setattr__(self, parameter, value)

    def load(self) -> NoReturn:
        raise InputError(
            "relations have no saved libraries, and no input to run a program on. Use build, with `query` "
            "for questions, --play to invent predicates first and build.dependent to reuse solutions."
        )

    def apply_bias(self, bias: Bias, tasks: Sequence[Task]) -> Self:
        """With the predicates that the bias offers, unless the build file lists its own."""
        assert self.bias
        for task in tasks:
            if (task.name, len(task.train[0])) not in bias.head_predicates:
                heads = " or ".join(map(_indicator, bias.head_predicates))
                raise InputError(f"{task.place or task.name}: expected an example of {heads}, as head_pred says")
        predicates = (
            list(map(_indicator, bias.body_predicates))
            if self.predicates is None and bias.body_predicates
            else self.predicates
        )
        notes = (
            [f"With metarules, the max_ and enable_ settings of {self.bias.file} do not apply."]
            if self.metarules
            else []
        )
        return replace(self, predicates=predicates, notes=[*self.notes, *notes])

    @property
    def requested_predicates(self) -> set[str]:
        """The predicates that are asked for by name."""
        literals = (literal for _, clause in self.metarules for literal in clause.body)
        fixed = (f"{each.predicate}/{len(each.args)}" for each in literals if isinstance(each.predicate, str))
        return {*(self.predicates or ()), *fixed}

    def select_callable_predicates(self, knowledge: GroundBackground) -> GroundBackground:
        """What programs may call of it."""
        notes, wanted = [*self.notes, *knowledge.notes], self.requested_predicates
        known = {key: (key[0], _indicator(key)) for key in (*knowledge.tables, *knowledge.procedures)}
        if missing := sorted(wanted.difference(*known.values())):
            notes.append(f"The background has no facts for {quote_value(missing, 400)}.")
        offered = {key for key in known if self.predicates is None or wanted.intersection(known[key])}
        tables = {key: rows for key, rows in knowledge.tables.items() if key in offered}
        procedures = [key for key in knowledge.procedures if key in offered]
        return knowledge._replace(tables=tables, procedures=procedures, notes=notes)


def _indicator(signature: Signature) -> str:
    return "{}/{}".format(*signature)


def _parse_background(value: object) -> Background:
    if isinstance(value, Background):
        return value
    check_type("background", value, str | os.PathLike, "a path or the result of read_background")
    return read_background(parse_path("background", value))


def _parse_metarules(value: object) -> tuple[Metarule, ...]:
    if value is None:
        return ()
    metarules: list[Metarule] = []
    for item in value if isinstance(value, Iterable) and not isinstance(value, str | Metarule) else [value]:
        check_type("metarules", item, str | Metarule, "names or clauses of metarules, as strings")
        metarules += [item] if isinstance(item, Metarule) else parse_metarules([str(item)])
    return tuple(dict.fromkeys(metarules))


def read_background(path: PathLike) -> Background:
    """Prolog, a table or ASP, by the file's suffix."""
    path = parse_path("path", path)
    if sheets := read_table_background([path]):
        return sheets.merge_into(Background())
    if path.suffix.lower() in PROLOG_SUFFIXES:
        return read_prolog_background(path)
    return read_asp_background(path)


def read_table_background(paths: Sequence[Path]) -> TableBackground | None:
    """Those of the files that are tables."""
    if not (tables := [path for path in paths if is_table_file(path)]):
        return None
    return TableBackground(tables)


def is_table_file(path: Path) -> bool:
    return path.suffix.lower() in (*_TABLE_SUFFIXES, *_UNSUPPORTED_TABLE_SUFFIXES, *_UNSUPPORTED_WORKBOOK_SUFFIXES)


def read_relations(fields: Mapping[str, DocumentValue], folder: Path) -> tuple[Relations, TableBackground | None]:
    """From the keys of a build file. Its tables join the background once the tasks have taken their columns."""
    listed = fields.get("background")
    entries = [] if listed is None else listed.get_items() if isinstance(listed.raw, list) else [listed]
    paths = [folder / entry.get_text() for entry in entries]
    programs = [path for path in paths if not is_table_file(path)]
    if listed and len(programs) > 1:
        raise listed.make_error("expected one file of facts and rules, which may include others, beside any tables")
    metarules: dict[Metarule, None] = {}
    for entry in fields["metarules"].get_items() if "metarules" in fields else ():
        text = entry.get_text()
        try:
            metarules |= dict.fromkeys(parse_metarules([text]))
        except InputError as error:
            hint = ". In a list in brackets, a clause needs quotes." if text.count("(") != text.count(")") else ""
            raise entry.make_error(f"{error}{hint}") from None
    if "metarules" in fields and not metarules:
        raise fields["metarules"].make_mismatch_error("at least one metarule")
    relations = Relations(
        background=read_background(programs[0]) if programs else Background(),
        metarules=tuple(metarules),
        predicates=[each.get_text() for each in fields["predicates"].get_items()] if "predicates" in fields else None,
        bias=read_standalone_file(folder / fields["bias"].get_text()) if "bias" in fields else None,
    )
    return relations, read_table_background(paths)
