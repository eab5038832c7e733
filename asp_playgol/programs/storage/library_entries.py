"""The JSON form of a library's predicates and of higher-order predicates.

An instance of a higher-order predicate is stored as the one clause that calls it.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from asp_playgol.errors import InputError, quote_value
from asp_playgol.logic.abstractions import TEST_HOLES, AbstractionInstance, AbstractionSet
from asp_playgol.logic.clauses import PLAIN_ATOM, format_clause
from asp_playgol.logic.higher_order import (
    create_instance_clause,
    iter_abstraction_clauses,
    name_schema_predicates,
    parse_abstraction,
)
from asp_playgol.logic.library import Library
from asp_playgol.logic.parser import parse_clause
from asp_playgol.logic.program import PARAMETER, Body, Call, iter_calls, to_body, to_clauses
from asp_playgol.programs.storage.call_depth import check_call_depth
from asp_playgol.programs.storage.schema import Document, get_value

_MAX_COST = 10_000
_NAME = PLAIN_ATOM.pattern
_FUNCTOR = re.compile(rf"({_NAME})(?=\()")
_INSTANCE_CLAUSE = re.compile(
    rf"(?P<name>{_NAME})\(A,B(?P<parameter>,K)?\):-"
    rf"(?P<callee>{_NAME})\(A,B(?P<arguments>(?:,{_NAME}(?:\(K\))?)+)\)\."
)


def write_abstractions(abstractions: AbstractionSet) -> Document:
    """Return the keys `abstractions` and `opposites` of a saved file."""
    clause_texts = [
        [format_clause(folded.clause) for folded in iter_abstraction_clauses(member, abstractions)]
        for member in abstractions.members
    ]
    return {"abstractions": clause_texts, "opposites": dict(abstractions.negations)}


def read_abstractions(document: Document) -> AbstractionSet:
    """Return the abstractions that `write_abstractions` stored in `document`."""
    negations = get_value(document, "opposites", dict)
    if not _is_string_list([*negations.values()]):
        raise InputError(f"damaged: opposites: expected a name for each test, found {quote_value(negations)}")
    abstractions = AbstractionSet((), negations)
    for clause_texts in get_value(document, "abstractions", list):
        if not _is_string_list(clause_texts):
            raise InputError(f"damaged: abstractions: expected a list of clauses, found {quote_value(clause_texts)}")
        abstractions = AbstractionSet((*abstractions.members, parse_abstraction(clause_texts, abstractions)), negations)
    return abstractions


def read_guidance(document: Document) -> dict[str, dict[str, float]]:
    """Return the weights under the optional key `guidance`."""
    guidance = get_value(document, "guidance", dict) if "guidance" in document else {}
    for label in guidance:
        for feature, weight in get_value(guidance, label, dict).items():
            if type(weight) not in (int, float) or not abs(weight) <= _MAX_COST:
                raise InputError(
                    f"damaged: guidance: {quote_value(label)}: expected a number between -{_MAX_COST} and {_MAX_COST} "
                    f"for {quote_value(feature)}, found {quote_value(weight)}"
                )
    return guidance


def _is_string_list(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def iter_entries(library: Library) -> Iterator[Document]:
    """Yield the items of the key `predicates` for `library`."""
    for name, instance in library.fold_predicates().items():
        if instance:
            clauses = [create_instance_clause(instance).clause]
        else:
            clauses = list(to_clauses({name: library.definitions[name]}))
        entry: Document = {
            "name": name,
            "cost": library.costs.get(name),
            "example": library.examples.get(name),
            "clauses": list(map(format_clause, clauses)),
        }
        if instance and instance.names != name_schema_predicates(name, instance.abstraction.schema):
            entry["helpers"] = instance.names[1:]
        yield entry


def read_entries(entries: list[Any], skeleton_counts: dict[str, Any], abstractions: AbstractionSet) -> Library:
    """Return the library with the `entries` that `iter_entries` gave. Raise InputError if one is invalid."""
    parser = _DefinitionParser(abstractions)
    names, costs, examples = set(), {}, {}
    for entry in entries:
        match entry:
            case {
                "name": str(name),
                "cost": int() | None as cost,
                "example": str() | None as example,
                "clauses": [_, *_] as clause_texts,
            }:
                has_valid_header = name not in names and 0 <= (cost or 0) <= _MAX_COST
                if not has_valid_header or not parser.add_definition(name, clause_texts, entry.get("helpers")):
                    raise _create_entry_error(entry)
                names.add(name)
                if cost is not None:
                    costs[name] = cost
                if example is not None:
                    examples[name] = example
            case _:
                raise _create_entry_error(entry)
    if not all(isinstance(count, int) for count in skeleton_counts.values()):
        raise InputError(f"damaged: expected a count for each skeleton, found {quote_value(skeleton_counts)}")
    check_call_depth({name: [call.name for call in iter_calls(bodies)] for name, bodies in parser.definitions.items()})
    return Library(parser.definitions, costs, examples, skeleton_counts, abstractions)


def _create_entry_error(entry: Any) -> InputError:
    return InputError(f"damaged: expected a name, a cost, an example and its clauses, found {quote_value(entry)}")


class _DefinitionParser:
    """Parses the clauses of library entries into `definitions`."""

    def __init__(self, abstractions: AbstractionSet) -> None:
        self.definitions: dict[str, tuple[Body, ...]] = {}
        self._abstractions = abstractions
        self._bodies_by_template: dict[tuple[str, ...], Body] = {}
        self._parse_argument = cache(_parse_argument)

    def add_definition(self, name: str, clause_texts: list[Any], helper_names: Any) -> bool:
        """Add the predicate `name`, and the auxiliary predicates that it implies if it is an instance.

        Return False if `clause_texts` do not define `name`, or conflict with an earlier entry.
        """
        if not _is_string_list(clause_texts):
            raise InputError(f"damaged: expected each clause of {quote_value(name)} as a string")
        match = _INSTANCE_CLAUSE.fullmatch(clause_texts[0])
        if match and match["callee"] in self._abstractions.by_name:
            is_sole_clause = match["name"] == name and len(clause_texts) == 1
            instance = self._parse_instance(match, helper_names) if is_sole_clause else None
            new_definitions = instance.to_definitions(self._abstractions.negations) if instance else {}
        else:
            heads, bodies = zip(*map(self._parse_clause, clause_texts), strict=True)
            new_definitions = {name: bodies} if {*heads} == {name} else {}
        for predicate, bodies in new_definitions.items():
            if self.definitions.setdefault(predicate, bodies) != bodies:
                return False
        return bool(new_definitions)

    def _parse_instance(self, match: re.Match[str], helper_names: Any) -> AbstractionInstance | None:
        """Return the instance for a `match` of `_INSTANCE_CLAUSE`, or None if it does not fit its abstraction."""
        abstraction = self._abstractions.by_name[match["callee"]]
        schema, parameters = abstraction.schema, abstraction.parameters
        argument_texts = match["arguments"].split(",")[1:]
        has_parameter_mismatch = bool(match["parameter"]) != ("(" in match["arguments"])
        if len(argument_texts) != len(parameters) or has_parameter_mismatch or not _is_string_list(helper_names or []):
            return None
        names = (match["name"], *helper_names) if helper_names else name_schema_predicates(match["name"], schema)
        if not len({*names}) == len(names) == len(schema.definitions):
            return None
        instance = AbstractionInstance(abstraction, tuple(map(self._parse_argument, argument_texts, parameters)), names)
        return instance if schema.has_negations(instance.hole_values, self._abstractions.negations) else None

    def _parse_clause(self, text: str) -> tuple[object, Body]:
        """Return the head predicate and the body of the clause `text`.

        Hundreds of clauses differ only in their predicate names, so each template is parsed once.
        """
        segments = _FUNCTOR.split(text)
        template, names = tuple(segments[::2]), segments[1::2]
        if cached_body := self._bodies_by_template.get(template):
            return names[0], tuple([Call(name, *call[1:]) for name, call in zip(names[1:], cached_body, strict=True)])
        clause = parse_clause(text)
        head, body = clause.head.predicate, to_body(clause)
        has_quotes_or_comments = "'" in text or "%" in text
        if [head, *[call.name for call in body]] == names and not has_quotes_or_comments:
            self._bodies_by_template[template] = body
        return head, body


def _parse_argument(text: str, hole: str) -> Call:
    """Return the call that `text`, such as `skip1` or `is_text(K)`, denotes as the value of `hole`."""
    name, parenthesis, _ = text.partition("(")
    return Call(name, PARAMETER if parenthesis else None, hole in TEST_HOLES)
