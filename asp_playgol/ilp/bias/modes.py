"""Mode declarations (argument types and directions), and the body literals that clingo generates from them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from asp_playgol import limits
from asp_playgol.ilp.bias.declarations import DEFAULT_BODY_VARIABLES, Bias
from asp_playgol.ilp.database import KEY_TYPE_PREFIX, Signature
from asp_playgol.ilp.evaluation.joins import Column, ColumnStore
from asp_playgol.ilp.literals import ANONYMOUS_VARIABLE, Body, BodyLiteral, compute_variant_key, renumber_variables
from asp_playgol.logic.graphs import find_reachable
from asp_playgol.solver.asp_program import AspProgram
from asp_playgol.solver.clingo_solver import ClingoSolver

UNTYPED = 0
"""The id of the type that is compatible with every type."""
_INTEGER = re.compile(r"[0-9]+")


class Mode(NamedTuple):
    """For each argument of a predicate, its type id and whether it must be bound at the call."""

    types: tuple[int, ...]
    inputs: tuple[bool, ...]
    is_procedure: bool = False


class LiteralGroup(NamedTuple):
    """The literals that apply each predicate in `names`, all of one `mode`, to the variables `args`."""

    mode: Mode
    names: tuple[str, ...]
    args: tuple[int, ...]

    def to_atoms(self) -> list[BodyLiteral]:
        return [BodyLiteral(name, self.args) for name in self.names]


class Refinements(NamedTuple):
    """The literals that may be added to a clause."""

    tests: list[LiteralGroup]
    """Those that have only existing variables."""
    generators: list[LiteralGroup]
    """Those that introduce new variables."""


class ModeDeclarations:
    """The modes of the target and of the background predicates for one task."""

    def __init__(
        self, store: ColumnStore, bias: Bias, target: Signature, examples: Sequence[Column], *, infer: bool
    ) -> None:
        """If `infer` is true and `bias` declares no types, infer them from the facts and the columns of `examples`."""
        self.target = target
        self.bias = bias
        self._store = store
        database = store.database
        non_empty_tables = [signature for signature, rows in database.tables.items() if rows]
        signatures = [(name, arity) for name, arity in (*non_empty_tables, *database.procedures) if arity]
        self.key_types: set[int] = set()
        if infer and not bias.types and not database.procedures:
            types = _infer_types({target: examples} | {key: list(store.get_relation(key)) for key in signatures})
        else:
            type_names = ["", *dict.fromkeys(name for names in bias.types.values() for name in names)]
            types = {signature: tuple(map(type_names.index, names)) for signature, names in bias.types.items()}
            self.key_types = {index for index, name in enumerate(type_names) if name.startswith(KEY_TYPE_PREFIX)}

        def create_mode(signature: Signature, *, is_input_by_default: bool) -> Mode:
            _, arity = signature
            inputs = bias.inputs.get(signature, (is_input_by_default,) * arity)
            return Mode(types.get(signature, (UNTYPED,) * arity), inputs, signature in database.procedures)

        self.head_mode = create_mode(target, is_input_by_default=True)
        self.recursive_head_modes = [self.head_mode]
        """The modes in which a recursive clause may call the target."""
        if database.procedures and target not in bias.inputs and target[1] > 1:
            # Without declared directions, the target may be a function whose last argument is its output.
            self.recursive_head_modes.append(self.head_mode._replace(inputs=(*self.head_mode.inputs[1:], False)))
        self.body_modes = {signature: create_mode(signature, is_input_by_default=False) for signature in signatures}
        names_by_mode: dict[Mode, list[str]] = {}
        for (name, _), mode in self.body_modes.items():
            names_by_mode.setdefault(mode, []).append(name)
        self._mode_groups = [(mode, tuple(names)) for mode, names in names_by_mode.items()]
        """Each distinct body mode with its predicates. The encodings number them from 1; 0 is the target's mode."""
        max_arity = max([arity for _, arity in signatures], default=0)
        default_max_vars = min(target[1] + max(DEFAULT_BODY_VARIABLES, max_arity + 1), limits.MAX_VARIABLES)
        self.max_vars = bias.max_vars or default_max_vars
        self._refinement_cache: dict[tuple[tuple[int, ...], frozenset[int]], Refinements] = {}

    def generate_refinements(
        self, variable_types: tuple[int, ...], missing_head_variables: frozenset[int]
    ) -> Refinements:
        """Return the literals that may extend a clause with `variable_types` whose body lacks some head variables."""
        unbound_outputs = frozenset(
            variable for variable in missing_head_variables if not self.head_mode.inputs[variable]
        )
        key = variable_types, unbound_outputs
        if key not in self._refinement_cache:
            program = self._create_program("refinements")
            program.add_facts("variable", list(enumerate(variable_types)))
            program.add_flat_facts("unbound_output", 1, sorted(unbound_outputs))
            program.add_fact("max_new_variables", self.max_vars - len(variable_types))
            refinements = self._refinement_cache[key] = Refinements([], [])
            [atoms] = ClingoSolver(program, self._store.budget).iter_models()
            for mode_id, *args in _parse_integer_arguments(atoms):
                has_new_variable = max(args, default=0) >= len(variable_types)
                groups = refinements.generators if has_new_variable else refinements.tests
                groups.append(LiteralGroup(*self._mode_groups[mode_id - 1], tuple(args)))
        return self._refinement_cache[key]

    def generate_recursive_skeletons(
        self, body_size: int, head_mode: Mode, *, paired: bool = False, call_count: int = 1
    ) -> Iterator[Body]:
        """Yield the recursive bodies with `body_size` literals, up to variable renaming, for a target in `head_mode`.

        `paired` says that the program has a second recursive clause. `call_count` literals are recursive calls.
        """
        program = self._create_program("recursive_skeletons")
        _encode_mode(program, 0, head_mode)
        program.add_fact("body_size", body_size)
        program.add_fact("call_count", call_count)
        if paired:
            program.add_fact("paired")
        program.add_fact("max_variables", self.max_vars)
        solver = ClingoSolver(program, self._store.budget)
        skeletons = sorted(_decode_skeleton(atoms, body_size) for atoms in solver.iter_models())
        target_name, target_arity = self.target
        names_by_mode_id = [(target_name,), *(names for _, names in self._mode_groups)]
        seen_variants = set()
        for mode_ids, argument_lists in skeletons:
            for names in product(*(names_by_mode_id[mode_id] for mode_id in mode_ids)):
                self._store.budget.consume_work(body_size)
                body = tuple(map(BodyLiteral, names, argument_lists))
                if (variant_key := compute_variant_key(body, target_arity)) not in seen_variants:
                    seen_variants.add(variant_key)
                    yield body

    def get_variable_types(self, body: Body) -> tuple[int, ...]:
        """Return the type id of each variable of the clause with `body`, as given by its first occurrence."""
        types = dict(enumerate(self.head_mode.types))
        for literal in body:
            if not (literal.is_comparison or literal.negated):
                mode = self.head_mode if literal.signature == self.target else self.body_modes[literal.signature]
                types = dict(zip(literal.args, mode.types, strict=True)) | types
        return tuple(types[variable] for variable in sorted(types))

    def is_within_bounds(self, body: Body) -> bool:
        """Return whether `body` has at most `max_body` literals and `max_vars` variables."""
        return len(body) <= self.bias.max_body and len(self.get_variable_types(body)) <= self.max_vars

    def order_literals(self, body: Sequence[BodyLiteral], head_mode: Mode | None = None) -> Body | None:
        """Return `body` in an order that binds each input before its use, with tests early and recursion last.

        Return None if there is no such order, or if a variable is not linked to the head.
        """
        arity = self.target[1]
        head_mode = head_mode or self.head_mode
        bound_variables = {ANONYMOUS_VARIABLE, *(index for index in range(arity) if head_mode.inputs[index])}
        remaining = list(body)
        ordered: list[BodyLiteral] = []
        while remaining:
            runnable = [
                literal
                for literal in remaining
                if bound_variables.issuperset(self.get_input_variables(literal, head_mode))
            ]
            if not runnable:
                return None
            next_literal = min(runnable, key=lambda literal: self._compute_order_key(literal, bound_variables, ordered))
            remaining.remove(next_literal)
            ordered.append(next_literal)
            bound_variables.update(next_literal.args)
        is_linked = _find_linked_variables(body, arity) | {ANONYMOUS_VARIABLE} >= bound_variables
        return renumber_variables(tuple(ordered), arity) if is_linked else None

    def get_input_variables(self, literal: BodyLiteral, head_mode: Mode) -> Sequence[int]:
        """Return the variables that must be bound before `literal` runs. A recursive call has `head_mode`."""
        if literal.predicate == "=":  # an equation with a constant may bind a head variable
            return [arg for arg in literal.args[:1] if arg >= self.target[1] or literal.value is None]
        if literal.is_comparison or literal.negated:
            return literal.args
        mode = head_mode if literal.signature == self.target else self.body_modes[literal.signature]
        return [arg for arg, is_input in zip(literal.args, mode.inputs, strict=True) if is_input]

    def _compute_order_key(
        self, literal: BodyLiteral, bound_variables: set[int], preceding: Sequence[BodyLiteral]
    ) -> tuple[bool, ...]:
        """Return a key that is smallest for the literal that should follow `preceding`."""
        signature = literal.signature
        has_directions = bool(self.bias.inputs)
        mentioned_variables = {ANONYMOUS_VARIABLE, *(arg for other in preceding for arg in other.args)}
        is_recursive = signature == self.target
        # A negation or a comparison follows a literal that binds its variables, so that non-ground queries work too.
        is_premature = (literal.negated or literal.is_comparison) and not mentioned_variables.issuperset(literal.args)
        is_unconstrained = not has_directions and bound_variables.isdisjoint(literal.args)
        is_disconnected = not has_directions and bool(preceding) and mentioned_variables.isdisjoint(literal.args)
        # Without directions, a procedure may depend on which arguments are bound, so it is not moved forward.
        is_undirected = signature in self._store.database.procedures and signature not in self.bias.inputs
        is_test = bound_variables.issuperset(literal.args) and not is_undirected
        return is_recursive, is_premature, is_unconstrained, is_disconnected, not is_test

    def _create_program(self, encoding: str) -> AspProgram:
        """Return a program with `encoding` and the facts that describe the body modes."""
        program = AspProgram(encoding)
        # If every literal runs in every direction, any linked clause can be built by adding only linked literals.
        is_directed = any(mode.is_procedure or any(mode.inputs) for mode, _ in self._mode_groups)
        for mode_id, (mode, _) in enumerate(self._mode_groups, 1):
            _encode_mode(program, mode_id, mode)
            if is_directed and mode.inputs == (False,):
                program.add_fact("detached", mode_id)
        return program


def _encode_mode(program: AspProgram, mode_id: int, mode: Mode) -> None:
    program.add_fact("arity", mode_id, len(mode.types))
    for position, (type_id, is_input) in enumerate(zip(mode.types, mode.inputs, strict=True), 1):
        program.add_fact("argument", mode_id, position, type_id)
        if is_input:
            program.add_fact("input", mode_id, position)


def _parse_integer_arguments(atoms: Iterable[str]) -> list[tuple[int, ...]]:
    """Return the tuple of integers in each of `atoms`, sorted."""
    return sorted(tuple(map(int, _INTEGER.findall(atom))) for atom in atoms)


def _decode_skeleton(atoms: Iterable[str], body_size: int) -> tuple[list[int], list[tuple[int, ...]]]:
    """Return the mode id and the variables of each literal, from an answer set of recursive_skeletons.lp."""
    facts = _parse_integer_arguments(atoms)
    mode_ids = [fact[1] for fact in facts if len(fact) == 2]  # mode(Literal,Mode)
    occurrences = [fact for fact in facts if len(fact) == 3]  # occurs(Literal,Position,Variable)
    argument_lists = [
        tuple(variable for literal_number, _, variable in occurrences if literal_number == number)
        for number in range(1, body_size + 1)
    ]
    return mode_ids, argument_lists


def _find_linked_variables(body: Sequence[BodyLiteral], arity: int) -> set[int]:
    """Return the `arity` head variables, and those that a chain of literals in `body` connects to one."""

    def find_neighbors(variable: int) -> list[int]:
        if variable == ANONYMOUS_VARIABLE:
            return []
        return [arg for literal in body if variable in literal.args for arg in literal.args]

    return set(find_reachable(range(arity), find_neighbors))


def _infer_types(relations: Mapping[Signature, Sequence[Column]]) -> dict[Signature, tuple[int, ...]]:
    """Return a type id for each column of `relations`. Columns that share a constant, even transitively, get one id."""
    columns = [column for relation in relations.values() for column in relation]
    type_ids = np.arange(len(columns) + 1)  # indexed by column number, from 1
    constant_count = 1 + max([int(column.max(initial=0)) for column in columns], default=0)
    last_column_of_constant = np.zeros(constant_count, np.intp)
    for column_number, column in enumerate(columns, 1):
        overlapping = np.flatnonzero(np.bincount(last_column_of_constant[column]))
        type_ids[np.isin(type_ids, type_ids[overlapping[overlapping > 0]])] = column_number
        last_column_of_constant[column] = column_number
    remaining_ids = iter(type_ids[1:].tolist())
    return {signature: tuple(islice(remaining_ids, signature[1])) for signature in relations}
