"""Forward-chained programs: each clause passes one state from left to right through its body."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, count
from typing import NamedTuple

from asp_playgol.errors import InputError
from asp_playgol.logic.clauses import Clause, Literal, Term, Variable, format_clause, format_term
from asp_playgol.logic.graphs import find_reachable
from asp_playgol.logic.unfolding import MAX_UNFOLDED_BODY_LENGTH, unfold_body

PARAMETER = Variable("K")
"""The variable for the constant that a parameterized library predicate takes as its last argument."""


class Call(NamedTuple):
    """A body literal without its state arguments: a step (dyadic predicate) or a test (monadic predicate)."""

    name: str
    constant: Term | None = None
    is_test: bool = False

    def __str__(self) -> str:
        return self.name if self.constant is None else f"{self.name}({format_term(self.constant)})"

    def bind_parameter(self, constant: Term | None) -> Call:
        """Return this call with `constant` substituted for `PARAMETER`."""
        return Call(self.name, constant, self.is_test) if self.constant == PARAMETER else self


type Body = tuple[Call, ...]
type Definitions = Mapping[str, tuple[Body, ...]]
"""Maps each learned predicate to its clause bodies, in order."""


@dataclass(frozen=True)
class Program:
    """A target predicate, with the invented predicates and library predicates that it calls."""

    target: str
    task_definitions: Definitions
    library_definitions: Definitions

    @property
    def definitions(self) -> Definitions:
        return {**self.task_definitions, **self.library_definitions}

    @property
    def clauses(self) -> tuple[Clause, ...]:
        return tuple(to_clauses(self.definitions))

    def __str__(self) -> str:
        return "\n".join(map(format_clause, self.clauses))


def count_clauses(definitions: Definitions) -> int:
    return sum(map(len, definitions.values()))


def iter_calls(bodies: Iterable[Body]) -> Iterator[Call]:
    return chain.from_iterable(bodies)


def iter_all_calls(definitions: Definitions) -> Iterator[Call]:
    """Return an iterator over the calls in every clause of `definitions`, in order."""
    return iter_calls(chain.from_iterable(definitions.values()))


def takes_constant(bodies: Iterable[Body]) -> bool:
    """Return whether the predicate with these `bodies` is parameterized, that is, uses `PARAMETER`."""
    return PARAMETER in [call.constant for body in bodies for call in body]


def select_reachable_definitions(roots: Iterable[str], definitions: Definitions) -> dict[str, tuple[Body, ...]]:
    """Return the `definitions` of `roots` and of their transitive callees, in depth-first preorder."""

    def list_callees(name: str) -> list[str]:
        return [call.name for body in definitions[name] for call in body if call.name in definitions]

    defined_roots = [name for name in roots if name in definitions]
    return {name: definitions[name] for name in find_reachable(defined_roots, list_callees, depth_first=True)}


def find_callees(name: str, definitions: Definitions) -> dict[str, tuple[Body, ...]]:
    """Return the definitions of the transitive callees of `name`. They include `name` only if it is recursive."""
    return select_reachable_definitions((call.name for call in iter_calls(definitions[name])), definitions)


def rename_predicates(definitions: Definitions, new_names: Mapping[str, str]) -> dict[str, tuple[Body, ...]]:
    """Return `definitions` with each key of `new_names` replaced by its value, in heads and in bodies."""
    return {
        new_names.get(name, name): tuple(
            tuple(call._replace(name=new_names.get(call.name, call.name)) for call in body) for body in bodies
        )
        for name, bodies in definitions.items()
    }


def pass_parameter(definitions: Definitions) -> Definitions:
    """Return `definitions` with `PARAMETER` added to each call of a predicate that uses it, directly or not."""
    direct_users = {name for name, bodies in definitions.items() if takes_constant(bodies)}
    users = direct_users | {name for name in definitions if direct_users & find_callees(name, definitions).keys()}
    return {
        name: tuple(
            tuple(call._replace(constant=PARAMETER) if call.name in users else call for call in body) for body in bodies
        )
        for name, bodies in definitions.items()
    }


def to_clauses(definitions: Definitions) -> Iterator[Clause]:
    """Yield the clauses of `definitions`, with explicit state variables."""
    for name, bodies in definitions.items():
        is_parameterized = takes_constant(bodies)
        for body in bodies:
            parameter = PARAMETER if takes_constant([body]) else Variable("_")
            yield _to_clause(name, (parameter,) if is_parameterized else (), body)


def _to_clause(name: str, parameters: tuple[Term, ...], body: Body) -> Clause:
    """Return one clause. Its input state is A, its output state B, and the intermediate states are C, D and so on."""
    fresh_variables = map(Variable, chain("CDEFGHIJ", (f"S{number}" for number in count(1))))
    remaining_step_count = sum(not call.is_test for call in body)
    input_state = state = Variable("A")
    literals = []
    for call in body:
        args: list[Term] = [state]
        if not call.is_test:
            remaining_step_count -= 1
            state = next(fresh_variables) if remaining_step_count else Variable("B")
            args.append(state)
        if call.constant is not None:
            args.append(call.constant)
        literals.append(Literal(call.name, tuple(args)))
    return Clause(Literal(name, (input_state, state, *parameters)), tuple(literals))


def from_clauses(clauses: Iterable[Clause]) -> dict[str, tuple[Body, ...]]:
    """Return the definitions of `clauses`. Raise InputError if one is not forward-chained."""
    definitions: dict[str, tuple[Body, ...]] = {}
    for clause in clauses:
        name = _get_predicate_name(clause.head)
        definitions[name] = (*definitions.get(name, ()), to_body(clause))
    return definitions


def to_body(clause: Clause) -> Body:
    """Return the calls of `clause`, which may be a metarule. Raise InputError if it is not forward-chained."""
    if len(clause.head.args) not in (2, 3) or not isinstance(clause.head.args[0], Variable):
        raise _create_chaining_error(clause)
    state, output_state, *parameters = clause.head.args
    bound_terms = {state, *parameters}
    body = []
    for literal in clause.body:
        if literal.args[:1] != (state,):
            raise _create_chaining_error(clause)
        other_args = list(literal.args[1:])
        is_step = bool(other_args) and isinstance(other_args[0], Variable) and other_args[0] not in bound_terms
        if is_step:
            state = other_args.pop(0)
            bound_terms.add(state)
        constant = other_args[0] if other_args else None
        if len(other_args) > 1 or (isinstance(constant, Variable) and other_args != parameters):
            raise _create_chaining_error(clause)
        if isinstance(constant, Variable):
            constant = PARAMETER
        body.append(Call(_get_predicate_name(literal), constant, not is_step))
    if state != output_state:
        raise _create_chaining_error(clause)
    return tuple(body)


def _create_chaining_error(clause: Clause) -> InputError:
    return InputError(
        f"{format_clause(clause)} is not forward-chained: "
        "it does not pass one state along from its first argument to its second"
    )


def _get_predicate_name(literal: Literal) -> str:
    return literal.predicate.name if isinstance(literal.predicate, Variable) else literal.predicate


type _CallWithAncestors = tuple[Call, frozenset[str]]


def unfold_predicate(
    target: str, definitions: Definitions, max_body_length: int = MAX_UNFOLDED_BODY_LENGTH
) -> dict[str, tuple[Body, ...]]:
    """Return the definitions that `target` needs once every call of a single-clause predicate is unfolded.

    Only calls of primitives, loops and conditionals remain, except in a body that reaches `max_body_length` calls.
    """

    def resolve_call(goal: _CallWithAncestors) -> list[_CallWithAncestors] | None:
        call, ancestors = goal
        bodies = definitions.get(call.name, ())
        if len(bodies) != 1 or call.name in ancestors:
            return None
        return [(subgoal.bind_parameter(call.constant), ancestors | {call.name}) for subgoal in bodies[0]]

    def unfold_calls(body: Body) -> Body:
        goals = [(call, frozenset[str]()) for call in body]
        return tuple(call for call, _ in unfold_body(goals, resolve_call, max_body_length))

    reachable = select_reachable_definitions([target], definitions)
    unfolded = {name: tuple(map(unfold_calls, bodies)) for name, bodies in reachable.items()}
    return select_reachable_definitions([target], unfolded)
