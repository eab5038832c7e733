"""Selects the predicates of a saved library or program that `show` prints."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from asp_playgol.errors import InputError, quote_value
from asp_playgol.logic.abstractions import TEST_HOLES, Abstraction, AbstractionInstance, AbstractionSet, Negations
from asp_playgol.logic.clauses import Clause, select_reachable_clauses
from asp_playgol.logic.higher_order import (
    FoldedClause,
    iter_abstraction_clauses,
    iter_folded_clauses,
    name_schema_predicates,
    wrap_first_order_clauses,
)
from asp_playgol.logic.names import find_unused_name, sanitize_name
from asp_playgol.logic.parser import parse_term
from asp_playgol.logic.program import Call, from_clauses, to_clauses
from asp_playgol.logic.terms import Compound, ParsedTerm
from asp_playgol.programs.storage.formats import SavedLibrary, SavedProgram


class PredicateSelection(NamedTuple):
    targets: Sequence[str]
    clauses: Sequence[Clause]
    """The first-order clauses of `targets` and of their transitive callees."""
    abstractions: AbstractionSet
    abstraction: Abstraction | None = None
    """The higher-order predicate that was requested, if any. `targets` are then the values of its fixed holes."""

    def to_first_order(self) -> PredicateSelection:
        return self._replace(abstractions=AbstractionSet())

    def fold_clauses(self) -> Iterable[FoldedClause]:
        """Return the clauses to print, in higher-order form wherever `abstractions` apply."""
        abstractions = self.abstractions
        if self.abstraction:
            members = dict.fromkeys([self.abstraction, abstractions.get_general_abstraction(self.abstraction)])
            clauses = [clause for member in members for clause in iter_abstraction_clauses(member, abstractions)]
            return clauses + wrap_first_order_clauses(self.clauses)
        if not abstractions:
            return wrap_first_order_clauses(self.clauses)
        definitions = from_clauses(self.clauses)
        return iter_folded_clauses(abstractions.fold_predicates(self.targets, definitions), definitions, abstractions)


def select_predicates(saved: SavedLibrary | SavedProgram, predicate: str | None) -> PredicateSelection:
    """Return the part of `saved` that `predicate` needs, or all of it if `predicate` is None.

    `predicate` is a name, or a higher-order predicate with its arguments, such as `until(at_end,copy1)`.
    """
    if isinstance(saved, SavedLibrary):
        library = saved.library
        targets, clauses, abstractions = (
            list(library.costs),
            list(to_clauses(library.definitions)),
            library.abstractions,
        )
    else:
        targets, clauses, abstractions = [saved.predicate], list(saved.clauses), saved.abstractions
    if predicate is None:
        return PredicateSelection(targets, clauses, abstractions)
    if reachable_clauses := select_reachable_clauses([predicate], clauses):
        return PredicateSelection([predicate], reachable_clauses, abstractions)
    if abstraction := abstractions.by_name.get(predicate):
        targets = [call.name for call in abstraction.fixed_values if call]
        return PredicateSelection(targets, select_reachable_clauses(targets, clauses), abstractions, abstraction)
    if abstraction := abstractions.by_name.get(predicate.partition("(")[0]):
        instance = _parse_instance(predicate, abstraction, clauses, abstractions.negations)
        targets = [instance.names[0]]
        clauses = [*to_clauses(instance.to_definitions(abstractions.negations)), *clauses]
        return PredicateSelection(targets, select_reachable_clauses(targets, clauses), abstractions)
    raise InputError(f"no predicate is named {quote_value(predicate)}")


def _parse_instance(
    text: str, abstraction: Abstraction, clauses: Sequence[Clause], negations: Negations
) -> AbstractionInstance:
    """Return the instance of `abstraction` that `text` denotes, with names that do not occur in `clauses`."""
    term, parameters = parse_term(text), abstraction.parameters
    if not isinstance(term, Compound) or term.name != abstraction.name or len(term.args) != len(parameters):
        raise InputError(f"expected {abstraction.name}({','.join(parameters)}), found {quote_value(text)}")
    arguments = tuple(_to_hole_value(arg, hole, text) for arg, hole in zip(term.args, parameters, strict=True))
    used_names = {str(literal.predicate) for head, body in clauses for literal in (head, *body)}
    used_stems = {name.rpartition("_")[0] for name in used_names}  # auxiliary predicates add a suffix to the name
    name = find_unused_name(sanitize_name(text), used_names, used_stems)
    instance = AbstractionInstance(abstraction, arguments, name_schema_predicates(name, abstraction.schema))
    if not abstraction.schema.has_negations(instance.hole_values, negations):
        raise InputError(f"in {quote_value(text)}: expected tests whose negations are known: {', '.join(negations)}")
    return instance


def _to_hole_value(term: ParsedTerm, hole: str, text: str) -> Call:
    match term:
        case str(name):
            return Call(name, None, hole in TEST_HOLES)
        case Compound(str(name), (str() | int() as constant,)):
            return Call(name, constant, hole in TEST_HOLES)
    raise InputError(f"in {quote_value(text)}: expected a predicate for {hole}, with its constant if it takes one")
