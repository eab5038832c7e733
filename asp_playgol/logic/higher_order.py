"""Converts higher-order predicates and their instances to and from clauses: `f(A,B):-until(A,B,at_end,skip1)`."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from asp_playgol.errors import InputError, quote_value
from asp_playgol.logic.abstractions import (
    NEGATION_PREFIX,
    TEST_HOLES,
    Abstraction,
    AbstractionInstance,
    AbstractionSet,
    Folding,
    Negations,
    ProgramSchema,
    SchemaDefinition,
    SchemaLiteral,
)
from asp_playgol.logic.clauses import Clause, Literal, Negated, Term, Variable, Verbatim, format_clause, format_term
from asp_playgol.logic.names import name_invented_predicates
from asp_playgol.logic.parser import parse_clause
from asp_playgol.logic.program import PARAMETER, Call, Definitions, from_clauses, to_clauses

CALL_STEP = "call_step"
CALL_TEST = "call_test"
META_CALL_PROLOG = f"""\
% Like call/N, but the state arguments precede the arguments of the closure.
{CALL_STEP}(Step,A,B) :- Step =.. [Name|Args], Goal =.. [Name,A,B|Args], call(Goal).
{CALL_TEST}(Test,A) :- Test =.. [Name|Args], Goal =.. [Name,A|Args], call(Goal)."""


class FoldedClause(NamedTuple):
    """A clause that may have predicates as arguments."""

    clause: Clause
    first_order: Clause
    """`clause` without its predicate arguments, for matching against metarules."""


def wrap_first_order_clauses(clauses: Iterable[Clause]) -> list[FoldedClause]:
    return [FoldedClause(clause, clause) for clause in clauses]


def fold_program(program: Sequence[Clause], task_clause_count: int, abstractions: AbstractionSet) -> tuple[Clause, ...]:
    """Return `program` rewritten with `abstractions`.

    The first `task_clause_count` clauses were learned for the task. They stay first, and only their calls are folded.
    """
    if not abstractions:
        return tuple(program)
    definitions = from_clauses(program)
    task_predicates = list(from_clauses(program[:task_clause_count]))
    folding = abstractions.fold_predicates(task_predicates, definitions, first_order_names=task_predicates)
    return tuple(folded.clause for folded in iter_folded_clauses(folding, definitions, abstractions))


def iter_folded_clauses(
    folding: Folding, definitions: Definitions, abstractions: AbstractionSet
) -> Iterator[FoldedClause]:
    """Yield the clauses of the predicates in `folding`, then those of the abstractions that they use.

    A call of an instance is replaced by a call of its abstraction, so an instance gets a clause only if its name is
    still referenced.
    """
    target = next(iter(folding), None)
    argument_names = {call.name for instance in folding.values() if instance for call in instance.hole_values}
    for name, instance in folding.items():
        if not instance:
            for clause in to_clauses({name: definitions[name]}):
                yield FoldedClause(_fold_calls(clause, folding), clause)
        elif name == target or name in argument_names or _is_explicit_name(name):
            yield create_instance_clause(instance)
    for abstraction in abstractions.select_used(folding).members:
        yield from iter_abstraction_clauses(abstraction, abstractions)


def _fold_calls(clause: Clause, folding: Folding) -> Clause:
    """Return `clause` with each call of an instance in `folding` replaced by a call of its abstraction."""

    def fold_literal(literal: Literal) -> Literal:
        instance = folding.get(str(literal.predicate))
        if instance and not _is_explicit_name(instance.names[0]):
            return _create_abstraction_call(instance, literal.args)
        return literal

    return Clause(clause.head, tuple(map(fold_literal, clause.body)))


def _is_explicit_name(name: str) -> bool:
    """Return whether `name` is a single word, and so was chosen by the domain, not derived from the clauses."""
    return "_" not in name


def _create_abstraction_call(instance: AbstractionInstance, args: Sequence[Term]) -> Literal:
    """Return the literal that is equivalent to calling `instance` with `args`: two states and an optional constant."""
    input_state, output_state, *constants = args
    calls = [call.bind_parameter(constants[0]) if constants else call for call in instance.arguments]
    return Literal(instance.abstraction.name, (input_state, output_state, *map(_to_closure, calls)))


def _to_closure(call: Call) -> Term:
    """Return `call` as a predicate argument, such as `skip1` or `is_text(',')`."""
    return call.name if call.constant is None else Verbatim(f"{format_term(call.name)}({format_term(call.constant)})")


def create_instance_clause(instance: AbstractionInstance) -> FoldedClause:
    """Return the clause that defines `instance` by one call of its abstraction."""
    is_parameterized = any(argument.constant == PARAMETER for argument in instance.arguments)
    call = Call(instance.abstraction.name, PARAMETER if is_parameterized else None)
    [clause] = to_clauses({instance.names[0]: ((call,),)})
    return FoldedClause(Clause(clause.head, (_create_abstraction_call(instance, clause.head.args),)), clause)


def name_schema_predicates(name: str, schema: ProgramSchema) -> tuple[str, ...]:
    """Return the default names for the definitions of `schema`: `name`, `name_1`, `name_2` and so on."""
    return tuple(name_invented_predicates(name, len(schema.definitions)))


def to_open_definitions(abstraction: Abstraction, negations: Negations) -> Definitions:
    """Return the first-order definitions of `abstraction`, with each parameter as a primitive named after its hole."""
    arguments = tuple(Call(hole, is_test=hole in TEST_HOLES) for hole in abstraction.parameters)
    instance = AbstractionInstance(abstraction, arguments, name_schema_predicates(abstraction.name, abstraction.schema))
    return instance.to_definitions({**negations, **{hole: NEGATION_PREFIX + hole for hole in TEST_HOLES}})


def iter_abstraction_clauses(abstraction: Abstraction, abstractions: AbstractionSet) -> Iterator[FoldedClause]:
    """Yield the clauses that define `abstraction`. If it is specialized, `abstractions` must hold the general one."""
    if not abstraction.is_general:
        yield _create_specialization_clause(abstraction, abstractions.get_general_abstraction(abstraction))
        return
    parameters = list(map(Variable, abstraction.parameters))
    definitions = to_open_definitions(abstraction, abstractions.negations)
    for clause in to_clauses(definitions):
        body = tuple(
            _append_arguments(literal, parameters) if literal.predicate in definitions else _to_meta_call(literal)
            for literal in clause.body
        )
        used_terms = {arg for literal in body for arg in literal.args}
        head_arguments = [parameter if parameter in used_terms else Variable("_") for parameter in parameters]
        yield FoldedClause(Clause(_append_arguments(clause.head, head_arguments), body), clause)


def _create_specialization_clause(abstraction: Abstraction, general: Abstraction) -> FoldedClause:
    [clause] = to_clauses({abstraction.name: ((Call(general.name),),)})
    arguments = [
        _to_closure(value) if value else Variable(hole)
        for hole, value in zip(abstraction.schema.holes, abstraction.fixed_values, strict=True)
    ]
    head = _append_arguments(clause.head, map(Variable, abstraction.parameters))
    return FoldedClause(Clause(head, (_append_arguments(clause.body[0], arguments),)), clause)


def _append_arguments(literal: Literal, arguments: Iterable[Term]) -> Literal:
    return Literal(literal.predicate, (*literal.args, *arguments))


def _to_meta_call(literal: Literal) -> Literal:
    """Return `literal`, whose predicate is a hole or a negated hole, as a call of `CALL_STEP` or `CALL_TEST`."""
    name = str(literal.predicate)
    hole = name.removeprefix(NEGATION_PREFIX)
    meta_predicate = CALL_TEST if hole in TEST_HOLES else CALL_STEP
    return Literal(meta_predicate if hole == name else Negated(meta_predicate), (Variable(hole), *literal.args))


def parse_abstraction(clause_texts: Sequence[str], known: AbstractionSet) -> Abstraction:
    """Return the abstraction that `clause_texts` define. A specialization must call a member of `known`.

    Raise InputError unless `iter_abstraction_clauses` gives exactly `clause_texts` for the result.
    """
    clauses = list(map(parse_clause, clause_texts))
    abstraction = _to_specialized_abstraction(clauses, known) or _to_general_abstraction(clauses)
    if abstraction and _is_valid_new_member(abstraction, known):
        expected_texts = [format_clause(folded.clause) for folded in iter_abstraction_clauses(abstraction, known)]
        if expected_texts == list(clause_texts):
            return abstraction
    raise InputError(f"damaged: expected the definition of a higher-order predicate, found {quote_value(clause_texts)}")


def _is_valid_new_member(abstraction: Abstraction, known: AbstractionSet) -> bool:
    if not abstraction.parameters or abstraction.name in known.by_name:
        return False
    return abstraction.schema.has_negations(abstraction.fixed_values, known.negations)


def _to_specialized_abstraction(clauses: Sequence[Clause], known: AbstractionSet) -> Abstraction | None:
    match clauses:
        case [Clause(Literal(str(name), _), (Literal(str(callee), (_, _, *arguments)),))] if callee in known.by_name:
            schema = known.by_name[callee].schema
            if len(arguments) == len(schema.holes):
                fixed_values = tuple(
                    Call(argument, is_test=hole in TEST_HOLES) if type(argument) is str else None
                    for hole, argument in zip(schema.holes, arguments, strict=True)
                )
                return Abstraction(name, schema, fixed_values)
    return None


def _to_general_abstraction(clauses: Sequence[Clause]) -> Abstraction | None:
    if not clauses or not all(clause.body for clause in clauses):
        return None
    names = list(dict.fromkeys(clause.head.predicate for clause in clauses))

    def to_schema_literal(literal: Literal) -> SchemaLiteral:
        if literal.predicate in names:
            return names.index(literal.predicate)
        hole = format_term(literal.args[0]) if literal.args else ""
        return NEGATION_PREFIX + hole if isinstance(literal.predicate, Negated) else hole

    def to_schema_definition(name: str | Variable) -> SchemaDefinition:
        return tuple(tuple(map(to_schema_literal, body)) for head, body in clauses if head.predicate == name)

    schema = ProgramSchema(tuple(map(to_schema_definition, names)))
    negated_tests = [NEGATION_PREFIX + hole for hole in schema.negated_holes if hole in TEST_HOLES]
    if not {*schema.holes, *negated_tests, *range(len(names))}.issuperset(schema.literals):
        return None
    return Abstraction(str(names[0]), schema, (None,) * len(schema.holes))
