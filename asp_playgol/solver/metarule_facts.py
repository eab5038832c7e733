"""The metarules as input facts for hypothesis.lp and instantiate.lp."""

from collections.abc import Mapping, Sequence
from itertools import combinations

from asp_playgol.logic.clauses import format_clause
from asp_playgol.logic.metarules import Metarule
from asp_playgol.solver.asp_program import AspProgram, quote_asp_name

_UNKNOWN_PREDICATE_ID = -1


def encode_hypothesis_space(
    asp_program: AspProgram,
    metarules: Sequence[Metarule],
    clause_counts: range,
    ids_by_name: Mapping[str, int],
    target_arity: int = 2,
    *,
    any_calls: bool = False,
) -> None:
    """Add to `asp_program` the facts for `metarules`, and for programs whose size is in `clause_counts`.

    `ids_by_name` has the background predicates that a metarule may name. With `any_calls`, any body literal may be
    recursive, not only one that has the head's predicate in its metarule.
    """
    asp_program.add_heading("The size of the program and the arity of its target.")
    asp_program.add_fact("clauses", clause_counts[0], clause_counts[-1])
    asp_program.add_fact("target_arity", target_arity)
    if any_calls:
        asp_program.add_fact("any_calls")
    if any_calls or any(metarule.is_recursive for metarule in metarules):
        asp_program.add_fact("recursion")
    for name, clause in metarules:
        asp_program.add_heading(f"Metarule {format_clause(clause)}")
        quoted_name = quote_asp_name(name)
        asp_program.add_fact("metarule", quoted_name, len(clause.head.args))
        for position, (predicate, args) in enumerate(clause.body, 1):
            asp_program.add_fact("literal", quoted_name, position, len(args))
            if predicate == clause.head.predicate:
                asp_program.add_fact("recursive", quoted_name, position)
            elif isinstance(predicate, str):
                asp_program.add_fact("fixed", quoted_name, position, ids_by_name.get(predicate, _UNKNOWN_PREDICATE_ID))
        for (position, literal), (other_position, other_literal) in combinations(enumerate(clause.body, 1), 2):
            if literal.predicate == other_literal.predicate:
                asp_program.add_fact("shared", quoted_name, position, other_position)
