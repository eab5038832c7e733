"""Checks clauses and programs against the constraints of a bias.pl and against build.constraints, using clingo."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import permutations

from asp_playgol.ilp.bias.declarations import Bias
from asp_playgol.ilp.bias.directions import satisfies_directions
from asp_playgol.ilp.database import Signature
from asp_playgol.ilp.language import format_asp_tuple, get_signature, list_terms
from asp_playgol.ilp.literals import Body, BodyLiteral, renumber_variables
from asp_playgol.logic.clauses import COMPARISONS, PLAIN_ATOM, Clause, Negated, get_callee
from asp_playgol.solver.asp_program import AspProgram, quote_asp_name
from asp_playgol.solver.budget import Budget
from asp_playgol.solver.clingo_solver import ClingoSolver

_MAX_VARIABLE_TUPLES = 20_000

type _LiteralArguments = tuple[Signature, Sequence[object]]


class ConstraintChecker:
    """Decides which hypotheses for `target` over `predicates` the user's `bias` and `constraints` allow."""

    def __init__(
        self, bias: Bias, constraints: str, target: Signature, predicates: Sequence[Signature], budget: Budget
    ) -> None:
        self.constraints = constraints
        self._bias = bias
        self._target = target
        self._predicates = predicates
        self._budget = budget
        self._body_cache: dict[Body, bool] = {}
        self._literal_set_cache: dict[frozenset[BodyLiteral], bool] = {}
        self._name_multiset_cache: dict[tuple[str, ...], bool] = {}

    def allows_partial_body(self, body: Body) -> bool:
        """Return whether some allowed program has a clause that contains the literals of `body`."""
        calls = ((literal.signature, literal.args) for literal in body if _is_positive_call(literal))
        if not self._satisfies_unique_types(self._target, range(self._target[1]), calls):
            return False
        if not (self._bias.rules or self.constraints):
            return True
        if body not in self._body_cache:
            names = tuple(literal.predicate for literal in body if not literal.is_comparison)
            self._body_cache[body] = self._has_bias_completion(body) and self._allows_predicates(names)
        return self._body_cache[body]

    def allows_single_clause(self, clause: Clause) -> bool:
        """Return whether build.constraints allow `clause` as the whole program."""
        if not self.constraints:
            return True
        program = AspProgram()
        self.encode_constraints(program, [clause])
        program.add_fact("chosen", 1)
        return self._is_satisfiable(program)

    def encode_constraints(self, program: AspProgram, candidates: Iterable[Clause]) -> None:
        """Add build.constraints to `program`, to restrict `chosen/1` over `candidates`, which are numbered from 1."""
        if not self.constraints:
            return
        program.encodings.append("vocabulary")
        program.add_heading("The user's constraints, and the literals of the candidates.")
        program.add_statement(self.constraints)
        for number, (head, body) in enumerate(candidates, 1):
            for position, literal in enumerate(body, 1):
                if literal.predicate == head.predicate:
                    program.add_fact("recursive_call", number, position)
                else:
                    program.add_fact("background_call", number, position, quote_asp_name(str(get_callee(literal))))

    def satisfies_bias(self, clauses: Sequence[Clause]) -> bool:
        """Return whether `clauses` satisfy the unique types and the constraints of the bias.

        As in Popper, callers pass a program with recursion or invention as a whole, and any other clause by clause.
        """
        if self._bias.unique_types:
            for head, body in clauses:
                positive_literals = (literal for literal in body if not isinstance(literal.predicate, Negated))
                calls = ((get_signature(literal), literal.args) for literal in positive_literals)
                if not self._satisfies_unique_types(get_signature(head), head.args, calls):
                    return False
        return not self._bias.rules or self._satisfies_bias_encoding(clauses)

    def allows_metarule_program(self, clauses: Sequence[Clause]) -> bool:
        """Return whether the bias allows `clauses`, which, unlike generated clauses, were chosen without its modes."""
        if not (satisfies_directions(clauses, self._target, self._bias.inputs) and self.satisfies_bias(clauses)):
            return False
        has_unchecked_types = bool(self._bias.types) and not self._bias.rules
        return not has_unchecked_types or self._satisfies_bias_encoding(clauses)

    def _satisfies_unique_types(
        self, head: Signature, head_args: Sequence[object], calls: Iterable[_LiteralArguments]
    ) -> bool:
        """Return whether every argument of `calls` that has a `unique_type` of `head` is one of `head_args`."""
        types = self._bias.types
        if not (unique_types := self._bias.unique_types.intersection(types.get(head, ()))):
            return True
        typed_args = (pair for signature, args in calls for pair in zip(types.get(signature, ()), args, strict=False))
        return all(arg in head_args for type_name, arg in typed_args if type_name in unique_types)

    def _has_bias_completion(self, body: Body) -> bool:
        """Return whether the bias allows some clause that contains the positive literals of `body`."""
        literals = renumber_variables(tuple(filter(_is_positive_call, body)), self._target[1])
        if not (self._bias.rules and literals and self._completion_solver):
            return True
        if (key := frozenset(literals)) not in self._literal_set_cache:
            atoms = map(self._encode_body_literal, literals)
            self._literal_set_cache[key] = self._completion_solver.has_model_with(atoms)
        return self._literal_set_cache[key]

    def _allows_predicates(self, names: tuple[str, ...]) -> bool:
        """Return whether build.constraints allow some program with a clause that calls `names`, in any order."""
        if not self.constraints:
            return True
        if (key := tuple(sorted(names))) not in self._name_multiset_cache:
            program = AspProgram("vocabulary")
            program.add_statement(
                f"partial_clause. chosen(1). max_body_length({self._bias.max_body}).\n{self.constraints}"
            )
            for name, _ in self._predicates:
                program.add_fact("background_name", quote_asp_name(name))
            for name in set(names):
                call_count = f"#count {{ I : uses(C,I,{quote_asp_name(name)}) }}"
                program.add_statement(f":- clause_number(1,C), {call_count} < {names.count(name)}.")
            self._name_multiset_cache[key] = self._is_satisfiable(program)
        return self._name_multiset_cache[key]

    def _satisfies_bias_encoding(self, clauses: Sequence[Clause]) -> bool:
        """Return whether bias.lp and the rules of the bias accept `clauses`, ignoring negations and comparisons."""
        program = self._create_bias_program()
        variable_tuples = set()
        for clause_index, clause in enumerate(clauses):
            terms = list_terms(clause)
            for literal in (clause.head, *clause.body):
                if isinstance(literal.predicate, Negated) or literal.predicate in COMPARISONS:
                    continue
                args = tuple(map(terms.index, literal.args))
                variable_tuples.add(args)
                fact_name = "head_literal" if literal is clause.head else "body_literal"
                predicate = self._encode_name(str(literal.predicate))
                program.add_fact(fact_name, clause_index, predicate, len(args), format_asp_tuple(args))
        _encode_variable_tuples(program, sorted(variable_tuples))
        return self._is_satisfiable(program)

    @cached_property
    def _completion_solver(self) -> ClingoSolver | None:
        """A solver whose answer sets are the clauses that the bias allows.

        It is None if there are more than `_MAX_VARIABLE_TUPLES` tuples of variables. Only complete clauses are then
        checked.
        """
        target_name, target_arity = self._target
        variable_tuples: list[tuple[int, ...]] = []
        for arity in sorted({target_arity, *(arity for _, arity in self._predicates)}):
            for args in permutations(range(self._bias.max_vars or 0), arity):
                variable_tuples.append(args)
                if len(variable_tuples) > _MAX_VARIABLE_TUPLES:
                    return None
        program = self._create_bias_program()
        _encode_variable_tuples(program, variable_tuples)
        head_args = format_asp_tuple(range(target_arity))
        program.add_fact("head_literal", 0, self._encode_name(target_name), target_arity, head_args)
        for name, arity in self._predicates:
            program.add_fact("completion_predicate", self._encode_name(name), arity)
        return ClingoSolver(program, self._budget, "--warn=none")

    def _create_bias_program(self) -> AspProgram:
        """Return bias.lp with the rules and the types of the bias."""
        program = AspProgram("bias")
        program.add_statement(self._bias.rules)
        if "body_size" in self._bias.rules:
            program.add_fact("needs_body_size")
        for types in dict.fromkeys(self._bias.types.values()):
            for index, type_name in enumerate(types):
                program.add_fact("type_pos", format_asp_tuple(types), index, type_name)
        return program

    def _is_satisfiable(self, program: AspProgram) -> bool:
        return ClingoSolver(program, self._budget, "--warn=none").has_model_with(())

    def _encode_body_literal(self, literal: BodyLiteral) -> str:
        predicate = self._encode_name(literal.predicate)
        return f"body_literal(0,{predicate},{len(literal.args)},{format_asp_tuple(literal.args)})"

    def _encode_name(self, name: str) -> str:
        """Return the ASP term by which the bias file refers to the predicate `name`."""
        if name == self._target[0]:
            name = self._bias.target_name
        return name if PLAIN_ATOM.fullmatch(name) and name != "not" else quote_asp_name(name)


def _is_positive_call(literal: BodyLiteral) -> bool:
    return not literal.negated and not literal.is_comparison


def _encode_variable_tuples(program: AspProgram, variable_tuples: Iterable[tuple[int, ...]]) -> None:
    """Add the facts vars/2 and var_pos/3 for each of `variable_tuples` to `program`."""
    for args in variable_tuples:
        term = format_asp_tuple(args)
        position_facts = " ".join([f"var_pos({variable},{term},{index})." for index, variable in enumerate(args)])
        program.add_statement(f"vars({len(args)},{term}). {position_facts}")
