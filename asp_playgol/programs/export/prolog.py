"""Exports a saved program or library as one SWI-Prolog file, with the Prolog text of its domain.

Learned predicates are defined in the module `user`. If the domain's text uses one of their names, it is loaded into
a separate module, so that neither definition replaces the other or a library predicate that the domain calls.
"""

import re
from collections.abc import Collection, Mapping, Sequence

from asp_playgol.domain import Domain
from asp_playgol.logic.clauses import format_term
from asp_playgol.logic.higher_order import META_CALL_PROLOG, name_schema_predicates
from asp_playgol.logic.names import find_unused_name, is_reserved
from asp_playgol.logic.program import from_clauses, rename_predicates, to_clauses
from asp_playgol.programs.export.selection import PredicateSelection

_COMMENT_LINE = re.compile(r"^\s*%.*", re.MULTILINE)
_TRANSFORM_HEAD = re.compile(r"^transform\(", re.MULTILINE)

# '$set_source_module'/1 is how SWI-Prolog's own library(plunit) puts several modules in one file.
_MODULE_TEMPLATE = """\
% The domain is in a separate module because of name clashes: {names}.
:- set_module(domain:base(system)), add_import_module(user,domain,start).
:- '$set_source_module'(domain).
{text}
:- '$set_source_module'(user)."""


def rename_reserved_predicates(selection: PredicateSelection) -> tuple[PredicateSelection, dict[str, str]]:
    """Return `selection` without predicate names that Prolog reserves, and the new name for each of those.

    Only a program from an earlier release, or an edited one, has such names.
    """
    definitions = from_clauses(selection.clauses)
    used_names = {str(literal.predicate) for head, body in selection.clauses for literal in (head, *body)}
    new_names = {name: find_unused_name(f"task_{name}", used_names) for name in definitions if is_reserved(name)}
    if not new_names:
        return selection, {}
    targets = [new_names.get(name, name) for name in selection.targets]
    clauses = list(to_clauses(rename_predicates(definitions, new_names)))
    return selection._replace(targets=targets, clauses=clauses), new_names


def create_prolog_file(
    program_lines: Sequence[str], selection: PredicateSelection, new_names: Mapping[str, str], domain: Domain
) -> list[str]:
    """Return the lines of the file. `program_lines` lists `selection`, which was renamed by `new_names`."""
    domain_text = _select_domain_text(domain.prolog, program_lines)
    shared_names = _find_words(_COMMENT_LINE.sub("", domain_text)).intersection(_list_defined_names(selection))
    lines = [":- encoding(utf8)."]
    lines += [f"% {old} is defined as {new}, since Prolog reserves that name." for old, new in new_names.items()]
    lines += program_lines
    if selection.abstractions:
        lines += ["", META_CALL_PROLOG]
    if not shared_names and not new_names:
        return [*lines, "", domain_text]
    is_primitive = "transform" in domain.steps or "transform" in domain.tests
    if _TRANSFORM_HEAD.search(domain_text) and not is_primitive:
        lines += ["", *_create_transform_clauses(new_names)]
    return [*lines, "", _MODULE_TEMPLATE.format(names=", ".join(sorted({*shared_names, *new_names})), text=domain_text)]


def _create_transform_clauses(new_names: Mapping[str, str]) -> list[str]:
    """Return a transform/3 for the module `user`, which passes a learned predicate to that of the domain."""
    aliases = [
        f"transform({format_term(old)},Input,Output) :- !, transform({format_term(new)},Input,Output)."
        for old, new in new_names.items()
    ]
    return [*aliases, "transform(Predicate,Input,Output) :- domain:transform(user:Predicate,Input,Output)."]


def _list_defined_names(selection: PredicateSelection) -> Collection[str]:
    higher_order_names = (
        name_schema_predicates(member.name, member.schema) for member in selection.abstractions.members
    )
    return {str(clause.head.predicate) for clause in selection.clauses}.union(*higher_order_names)


def _select_domain_text(domain_text: str, program_lines: Sequence[str]) -> str:
    """Return `domain_text` with only those `% Only for: NAME...` sections that `program_lines` need."""
    common_text, *sections = domain_text.split("% Only for: ")
    words = _find_words(" ".join(program_lines))
    split_sections = (section.partition("\n") for section in sections)
    return common_text + "".join(text for names, _, text in split_sections if words.intersection(names.split()))


def _find_words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))
