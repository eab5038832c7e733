"""Encodes a metarule search problem for hypothesis.lp and bottom_up.lp, and decodes answer sets to clauses."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count

from asp_playgol.errors import escape_unprintable
from asp_playgol.ilp.database import Constant
from asp_playgol.ilp.language import (
    MetaruleLanguage,
    format_asp_tuple,
    is_constant_placeholder,
    list_terms,
    normalize_variables,
    substitute_terms,
)
from asp_playgol.ilp.search.abstraction import BackgroundAbstraction
from asp_playgol.logic.clauses import Clause, Literal, Term, Variable, format_clause, format_term
from asp_playgol.solver.asp_program import AspProgram, quote_asp_name
from asp_playgol.solver.clingo_solver import AnswerSet
from asp_playgol.solver.metarule_facts import encode_hypothesis_space

_SUMMARY_CONSTANT_ID = 0


class MetaruleEncoding:
    """An ASP program whose answer sets are the programs over `language` that fit the examples of `abstractions`.

    A placeholder such as `#X` takes one of `candidate_constants`. `constraints` is the value of `build.constraints`.
    Predicates and constants are numbered from 1, so no user-defined name can collide with a name of the encodings.
    """

    def __init__(
        self,
        language: MetaruleLanguage,
        abstractions: Sequence[BackgroundAbstraction],
        candidate_constants: Sequence[Constant],
        *,
        arity: int,
        clause_counts: range,
        noise: int,
        allows_recursion: bool,
        constraints: str,
    ) -> None:
        self._metarules = [metarule for metarule in language.metarules if allows_recursion or not metarule.is_recursive]
        self._predicate_ids = _assign_ids(name for name, _ in language.predicates)
        program_constants = list(dict.fromkeys([*candidate_constants, *language.iterate_fixed_constants()]))
        concrete_constants = (abstraction.concrete_constants for abstraction in abstractions)
        self._constant_ids = _assign_ids(chain(*concrete_constants, program_constants))
        self.asp_program = asp_program = AspProgram("hypothesis", "bottom_up", "examples")
        if language.prunes_redundant:
            asp_program.encodings.append("redundant")
        encode_hypothesis_space(
            asp_program, self._metarules, clause_counts, self._predicate_ids, arity, any_calls=allows_recursion
        )
        asp_program.add_fact("noise", noise)
        self._encode_predicates(language)
        self._encode_constants(program_constants, candidate_constants)
        for name, clause in self._metarules:
            self._encode_metarule(quote_asp_name(name), clause)
        for clause in language.library:
            self._encode_library_clause(clause)
        example_ids = count(1)
        for abstraction_id, abstraction in enumerate(abstractions, 1):
            self._encode_abstraction(abstraction_id, abstraction, example_ids)
        if constraints:
            asp_program.add_heading("The user's constraints.")
            asp_program.add_statement(constraints)

    def decode_model(self, model: AnswerSet, predicate_names: Sequence[str]) -> tuple[Clause, ...]:
        """Return the program in `model`, whose learned predicates take `predicate_names` in order.

        The clauses of one predicate are sorted by their number of calls to learned predicates, so base cases are first.
        """
        head_ids = {clause_id: int(predicate_id) for clause_id, predicate_id in model.atoms["head"]}
        learned_names = dict(zip(sorted(set(head_ids.values())), predicate_names, strict=False))
        background_names = dict(enumerate(self._predicate_ids, 1))
        constants = dict(enumerate(self._constant_ids, 1))
        callees = {
            (clause_id, position): names[int(predicate_id)]
            for atom_name, names in (("slot", background_names), ("calls", learned_names))
            for clause_id, position, predicate_id in model.atoms.get(atom_name, ())
        }
        metarules = {escape_unprintable(name): clause for name, clause in self._metarules}
        keyed_clauses = []
        for clause_id, metarule_name in model.atoms["instance"]:
            substitution: dict[Term, Term] = {
                Variable(str(placeholder)): constants[int(constant_id)]
                for owner_id, placeholder, constant_id in model.atoms.get("chosen_constant", ())
                if owner_id == clause_id
            }
            head, body = substitute_terms(metarules[str(metarule_name)], substitution)
            head = Literal(learned_names[head_ids[clause_id]], head.args)
            body = tuple(Literal(callees[clause_id, position], args) for position, (_, args) in enumerate(body, 1))
            clause = normalize_variables(Clause(head, body))
            learned_call_count = sum(literal.predicate in learned_names.values() for literal in body)
            keyed_clauses.append(((head_ids[clause_id], learned_call_count, format_clause(clause)), clause))
        return tuple(clause for _, clause in sorted(keyed_clauses, key=lambda pair: pair[0]))

    def _encode_predicates(self, language: MetaruleLanguage) -> None:
        self.asp_program.add_heading("The background predicates.")
        for name, arity in language.predicates:
            self.asp_program.add_fact("background", self._predicate_ids[name], arity)
            self.asp_program.add_fact("name", self._predicate_ids[name], quote_asp_name(name))

    def _encode_constants(self, program_constants: Sequence[Constant], candidate_constants: Sequence[Constant]) -> None:
        asp_program, ids = self.asp_program, self._constant_ids
        asp_program.add_heading("The constants.")
        asp_program.add_comments(lambda: (f"{number}: {format_term(constant)}" for constant, number in ids.items()))
        asp_program.add_flat_facts("program_constant", 1, [ids[constant] for constant in program_constants])
        asp_program.add_flat_facts("candidate_constant", 1, [ids[constant] for constant in candidate_constants])

    def _encode_metarule(self, quoted_name: str, clause: Clause) -> None:
        self.asp_program.add_heading(f"The consequences of an instance of {format_clause(clause)}")
        for placeholder in filter(is_constant_placeholder, list_terms(clause)):
            self.asp_program.add_fact("placeholder", quoted_name, quote_asp_name(format_term(placeholder)))
        if _is_identity_metarule(clause):
            self.asp_program.add_fact("identity", quoted_name)
        body_prefixes = [f"literal_holds(C,{position}" for position in range(1, len(clause.body) + 1)]
        self._encode_rule(clause, ["head_holds(C", *body_prefixes], f"instance(C,{quoted_name})")

    def _encode_library_clause(self, clause: Clause) -> None:
        self.asp_program.add_heading(f"A library clause: {format_clause(clause)}")
        predicate_ids = (self._predicate_ids[str(literal.predicate)] for literal in (clause.head, *clause.body))
        self._encode_rule(clause, [f"fact({predicate_id}" for predicate_id in predicate_ids])

    def _encode_rule(self, clause: Clause, atom_prefixes: Sequence[str], *conditions: str) -> None:
        """Add `clause` as an ASP rule that applies in every abstraction W in which `conditions` hold.

        `atom_prefixes` has the start of an atom for each literal, head first. W and the arguments are appended to it.
        """
        variables = {term: f"V{number}" for number, term in enumerate(list_terms(clause), 1)}
        head, *body = (
            f"{prefix},W,{format_asp_tuple(variables[arg] for arg in literal.args)})"
            for prefix, literal in zip(atom_prefixes, (clause.head, *clause.body), strict=True)
        )
        domain_atoms = []
        for term, variable in variables.items():
            if not isinstance(term, Variable):
                domain_atoms.append(f"abstract_value(W,{self._constant_ids[term]},{variable})")
            elif is_constant_placeholder(term):
                domain_atoms.append(f"placeholder_value(C,{quote_asp_name(term.name)},W,{variable})")
            elif not any(term in literal.args for literal in clause.body):
                domain_atoms.append(f"universe(W,{variable})")
        self.asp_program.add_statement(f"{head} :- {', '.join([*conditions, 'abstraction(W)', *body, *domain_atoms])}.")

    def _encode_abstraction(
        self, abstraction_id: int, abstraction: BackgroundAbstraction, example_ids: Iterator[int]
    ) -> None:
        asp_program, ids = self.asp_program, self._constant_ids
        asp_program.add_heading(f"Abstraction {abstraction_id} of the background, and its examples.")
        asp_program.add_fact("abstraction", abstraction_id)
        if abstraction.has_summary:
            asp_program.add_fact("has_summary", abstraction_id)
        asp_program.add_facts("concrete", [(abstraction_id, ids[value]) for value in abstraction.concrete_constants])
        for name, row in abstraction.facts:
            args = format_asp_tuple(_SUMMARY_CONSTANT_ID if value is None else ids[value] for value in row)
            asp_program.add_fact("fact", self._predicate_ids[name], abstraction_id, args)
        for (row, is_negative), example_id in zip(abstraction.examples, example_ids, strict=False):
            asp_program.add_fact("negative" if is_negative else "positive", example_id)
            asp_program.add_fact(
                "example_atom", example_id, abstraction_id, format_asp_tuple(ids[value] for value in row)
            )


def _is_identity_metarule(clause: Clause) -> bool:
    """Return whether `clause` is `P(A,B) :- Q(A,B)`, or its counterpart of another arity."""
    match clause:
        case Clause(head, (Literal(Variable(), args),)) if args == head.args:
            variables = {arg for arg in args if isinstance(arg, Variable) and not is_constant_placeholder(arg)}
            return len(variables) == len(args)
    return False


def _assign_ids[Item](items: Iterable[Item]) -> dict[Item, int]:
    """Return consecutive ids from 1 for the distinct `items`."""
    return dict(zip(dict.fromkeys(items), count(1), strict=False))
