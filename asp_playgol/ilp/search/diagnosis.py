"""Detects causes of failure without a search for programs."""

from collections.abc import Iterator, Sequence
from itertools import chain

from asp_playgol.errors import quote_value
from asp_playgol.ilp.database import Constant, Database
from asp_playgol.ilp.evaluation.interpreter import DatalogProgram, TabledEvaluation
from asp_playgol.ilp.examples import RelationExample
from asp_playgol.ilp.language import MetaruleLanguage
from asp_playgol.logic.clauses import Clause, Literal, Variable, format_term
from asp_playgol.solver import messages
from asp_playgol.solver.budget import Budget

_MAX_EVALUATION_STEPS = 3000


def describe_contradictions(examples: Sequence[RelationExample]) -> Iterator[str]:
    """Yield a message for each negative example that is also a positive one."""
    positive_rows = {example.row for example in examples if not example.is_negative}
    for example in examples:
        if example.is_negative and example.row in positive_rows:
            yield messages.describe_contradiction(str(RelationExample(example.row)), str(example))


def describe_unknown_constants(database: Database, examples: Sequence[RelationExample]) -> Iterator[str]:
    """Yield a message for each positive example with a symbolic constant that occurs in no fact of `database`."""
    positives = [example for example in examples if not example.is_negative]
    unknown_constants = {value for example in positives for value in example.row if type(value) is str}
    for rows in database.tables.values():
        unknown_constants.difference_update(chain.from_iterable(rows))
    for example in positives:
        if unknown_args := [value for value in example.row if value in unknown_constants]:
            yield _describe_unknown_constant(example, unknown_args[0])


def find_unusable_predicates(language: MetaruleLanguage) -> list[str]:
    """Return `name/arity` for each predicate of `language` whose arity occurs in the body of no metarule."""
    arities = {len(literal.args) for _, clause in language.metarules for literal in clause.body}
    return [f"{format_term(name)}/{arity}" for name, arity in language.predicates if arity not in arities]


def explain_unprovable_example(
    language: MetaruleLanguage, example: RelationExample, fresh_name: str, budget: Budget
) -> str | None:
    """Return why no program of any size proves the positive `example`, or None if a bounded test does not show that.

    The test evaluates the most general program. It has one predicate, `fresh_name`, with a clause for each metarule and
    each background predicate, so it proves everything that any program over `language` proves.
    """
    clauses = list(language.library)
    for name, arity in language.predicates:
        args = tuple(Variable(f"V{index}") for index in range(arity))
        clauses.append(Clause(Literal(fresh_name, args), (Literal(name, args),)))
    for _, (head, body) in language.metarules:
        calls = (Literal(predicate if isinstance(predicate, str) else fresh_name, args) for predicate, args in body)
        clauses.append(Clause(Literal(fresh_name, head.args), tuple(calls)))
    unknown_constants = [value for value in example.row if value not in language.database.facts_by_constant]
    is_range_restricted = all(
        isinstance(arg, Variable) and any(arg in literal.args for literal in body)
        for head, body in clauses
        for arg in head.args
    )
    # Range-restricted clauses derive only constants of the facts, so an unknown constant needs no evaluation.
    if not (unknown_constants and is_range_restricted):
        evaluation = TabledEvaluation(DatalogProgram(clauses, language.database), fresh_name, example.row)
        if evaluation.prove_query(budget, _MAX_EVALUATION_STEPS) is not False:
            return None
    if unknown_constants:
        return _describe_unknown_constant(example, unknown_constants[0])
    return messages.describe_unreachable_output(str(example), "a link between the arguments")


def _describe_unknown_constant(example: RelationExample, constant: Constant) -> str:
    return messages.describe_unreachable_output(
        str(example), f"{quote_value(constant)}, which is in no background fact,"
    )
