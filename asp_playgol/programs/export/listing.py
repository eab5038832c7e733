"""Formats saved libraries and programs as clauses, as unfolded clauses, or as a call graph for Graphviz."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from asp_playgol.errors import escape_unprintable
from asp_playgol.logic.abstractions import AbstractionSet, Folding
from asp_playgol.logic.clauses import Clause, format_clause, format_term
from asp_playgol.logic.higher_order import (
    FoldedClause,
    create_instance_clause,
    iter_abstraction_clauses,
    wrap_first_order_clauses,
)
from asp_playgol.logic.library import Library
from asp_playgol.logic.metarules import Metarule, find_matching_metarule
from asp_playgol.logic.program import from_clauses, to_clauses, unfold_predicate


def format_library(library: Library, metarules: Sequence[Metarule] = ()) -> Iterator[str]:
    """Yield the listing of `library`: its abstractions, then each predicate with its cost, callers and example."""
    folding, caller_counts = library.fold_predicates(), library.count_callers()
    if library.abstractions:
        yield from _format_abstractions(library, folding, metarules)
    for name, instance in folding.items():
        status = f"cost {library.costs[name]}" if name in library.costs else "hidden"
        yield f"% {format_term(name)}: {status}, used by {caller_counts[name]}"
        if name in library.examples:
            yield "% " + library.examples[name].replace("\n", "\\n")
        if instance:
            clauses = [create_instance_clause(instance)]
        else:
            clauses = wrap_first_order_clauses(to_clauses({name: library.definitions[name]}))
        yield from format_with_metarules(clauses, metarules)
        yield ""


def _format_abstractions(library: Library, folding: Folding, metarules: Sequence[Metarule]) -> Iterator[str]:
    abstractions = library.abstractions
    first_order_length = replace(library, abstractions=AbstractionSet()).compute_description_length()
    length = library.compute_description_length()
    yield (
        f"% Higher-order predicates ({len(abstractions.members)}) shorten this library "
        f"from {first_order_length:,} to {length:,} symbols, by {1 - length / max(first_order_length, 1):.0%}.\n"
    )
    caller_counts = Counter(instance.abstraction.name for instance in folding.values() if instance)
    caller_counts.update(
        abstractions.get_general_abstraction(member).name for member in abstractions.members if not member.is_general
    )
    for abstraction in abstractions.members:
        yield f"% {format_term(abstraction.name)}: higher-order, used by {caller_counts[abstraction.name]}"
        yield from format_with_metarules(iter_abstraction_clauses(abstraction, abstractions), metarules)
        yield ""


def format_with_metarules(clauses: Iterable[FoldedClause], metarules: Sequence[Metarule]) -> Iterator[str]:
    """Yield each of `clauses`, with a comment that names the first of `metarules` that it matches, if any."""
    for clause, first_order in clauses:
        name = find_matching_metarule(first_order, metarules) if metarules else None
        yield format_clause(clause) + (f"  % {' '.join(name.split())}" if name else "")


def unfold_targets(clauses: Iterable[Clause], targets: Iterable[str]) -> list[Clause]:
    """Return the forward-chained `clauses` that `targets` need, with every single-clause predicate unfolded."""
    definitions = from_clauses(clauses)
    unfolded = {name: bodies for target in targets for name, bodies in unfold_predicate(target, definitions).items()}
    return list(to_clauses(unfolded))


def format_call_graph(clauses: Iterable[Clause]) -> Iterator[str]:
    """Yield the call graph of `clauses` in the DOT language. Learned predicates are drawn as boxes."""
    call_graph: dict[str, list[str]] = {}
    for head, body in clauses:
        callees = call_graph.setdefault(_quote_node_id(head.predicate), [])
        callees += [_quote_node_id(literal.predicate) for literal in body]
    yield "digraph calls {"
    yield "  rankdir=LR; node [shape=plaintext];"
    for caller, callees in call_graph.items():
        yield f"  {caller} [shape=box];"
        yield from (f"  {caller} -> {callee};" for callee in dict.fromkeys(callees))
    yield "}"


def _quote_node_id(predicate: object) -> str:
    return '"' + escape_unprintable(str(predicate)).replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
