"""Predicate invention by union: predicates that the best program uses interchangeably are merged into a new one."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, combinations, product

from asp_playgol.ilp.bias.modes import ModeDeclarations
from asp_playgol.ilp.database import Signature
from asp_playgol.ilp.literals import Body, BodyLiteral, compute_variant_key, to_body, to_clause
from asp_playgol.ilp.search.hypothesis import Counterexample, IlpHypothesis, Ranking, count_errors
from asp_playgol.ilp.search.nonrecursive_search import NonrecursiveSearch
from asp_playgol.ilp.search.problem import IlpProblem, PreparedProblem
from asp_playgol.ilp.search.recursive_search import RecursiveSearch
from asp_playgol.ilp.search.schedule import NonrecursiveStage, UnionStage
from asp_playgol.logic.clauses import Clause, Literal, Negated, select_reachable_clauses
from asp_playgol.logic.graphs import find_reachable

_MAX_PAIRS = 3

type _Union = tuple[Signature, ...]


class UnionSearch:
    """The `Proposer` for `UnionStage`. It repeats another search on the background plus the invented unions."""

    def __init__(self, prepared: PreparedProblem) -> None:
        self._prepared = prepared
        self._extended: PreparedProblem | None = None
        self._nonrecursive_search: NonrecursiveSearch
        self._recursive_search: RecursiveSearch
        self._active_search: NonrecursiveSearch | RecursiveSearch

    def propose_hypotheses(self, stage: UnionStage, ranking: Ranking) -> Iterator[IlpHypothesis]:
        """Yield the programs of `stage.inner_stage` that call a union, with its clauses, if they may be best."""
        if not (self._extended or self._invent_unions(ranking)):
            return
        assert self._extended
        if isinstance(stage.inner_stage, NonrecursiveStage):
            self._active_search = self._nonrecursive_search
            hypotheses = self._nonrecursive_search.propose_hypotheses(stage.inner_stage, ranking)
        else:
            self._active_search = self._recursive_search
            hypotheses = self._recursive_search.propose_hypotheses(stage.inner_stage, ranking)
        context = self._prepared.search_context
        for hypothesis in hypotheses:
            all_clauses = [*hypothesis.clauses, *self._extended.problem.library]
            clauses = select_reachable_clauses(self._prepared.predicate_names[:1], all_clauses)
            is_within_limit = len(hypothesis.clauses) < len(clauses) <= context.max_recursive_program_size
            if is_within_limit and context.grammar.measure_program(clauses) < ranking[0].bits:
                yield IlpHypothesis(
                    self._renumber_unions(clauses),
                    hypothesis.asp_program,
                    limits=hypothesis.limits,
                    needs_bias_check=bool(context.modes.bias.head_predicates),
                )

    def add_counterexamples(self, counterexamples: Sequence[Counterexample]) -> bool:
        return self._active_search.add_counterexamples(counterexamples)

    def _invent_unions(self, ranking: Ranking) -> bool:
        """Create the searches with the unions that the best flat program suggests, and return whether there are any."""
        prepared, bias = self._prepared, self._prepared.problem.bias
        flat_programs = [ranked for ranked in ranking if ranked.hypothesis.bodies]
        if not flat_programs or prepared.settings.constraints:  # constraints cannot see the clauses of a union
            return False
        best = min(flat_programs, key=lambda ranked: (ranked.bits, count_errors(ranked)))
        library: list[Clause] = []
        seed_bodies: dict[frozenset[object], Body] = {}
        types, inputs = dict(bias.types), dict(bias.inputs)
        unions = find_unions(best.hypothesis.clauses, prepared.search_context.modes)
        for name, members in zip(prepared.predicate_names[1:], unions, strict=False):
            _, arity = members[0]
            library += [to_clause((name, arity), (BodyLiteral(member, tuple(range(arity))),)) for member, _ in members]
            for body in best.hypothesis.bodies:
                merged_body = tuple(
                    literal._replace(predicate=name) if literal.signature in members else literal for literal in body
                )
                seed_bodies.setdefault(compute_variant_key(merged_body, prepared.target[1]), merged_body)
            if members[0] in types:
                types[name, arity] = types[members[0]]
            if members[0] in inputs:
                inputs[name, arity] = inputs[members[0]]
        if not library:
            return False
        database, _ = prepared.interpreted_background
        problem = IlpProblem(database, replace(bias, types=types, inputs=inputs), (), library)
        self._extended = extended = replace(prepared, problem=problem)
        self._nonrecursive_search = NonrecursiveSearch(
            extended.search_context, extended.examples, extended.example_table, seed_bodies.values()
        )
        self._recursive_search = RecursiveSearch(extended.search_context, extended.examples)
        return True

    def _renumber_unions(self, clauses: Sequence[Clause]) -> tuple[Clause, ...]:
        """Return `clauses` with consecutive names for the predicates that they define."""
        defined_names = dict.fromkeys(str(clause.head.predicate) for clause in clauses)
        new_names = dict(zip(defined_names, self._prepared.predicate_names, strict=False))

        def rename_literal(literal: Literal) -> Literal:
            if (name := new_names.get(str(literal.predicate))) is None:
                return literal
            return Literal(Negated(name) if isinstance(literal.predicate, Negated) else name, literal.args)

        return tuple(Clause(rename_literal(head), tuple(map(rename_literal, body))) for head, body in clauses)


def find_unions(clauses: Sequence[Clause], modes: ModeDeclarations) -> list[_Union]:
    """Return sets of predicates of one mode that different `clauses` call.

    They are the pairs that most often have the same variables, and the set that such pairs connect with the first.
    """
    calls_by_clause = [
        [literal for literal in to_body(clause) if literal.signature in modes.body_modes and not literal.negated]
        for clause in clauses
    ]
    pair_counts = Counter[_Union]()
    for first_calls, second_calls in combinations(calls_by_clause, 2):
        for first, second in product(first_calls, second_calls):
            has_same_mode = modes.body_modes[first.signature] == modes.body_modes[second.signature]
            if has_same_mode and first.predicate != second.predicate:
                is_substitute = first.args == second.args and first not in second_calls and second not in first_calls
                pair_counts[tuple(sorted((first.signature, second.signature)))] += is_substitute
    pairs = [pair for pair, _ in pair_counts.most_common(_MAX_PAIRS)]
    if not pairs:
        return []
    connected = find_reachable(pairs[0], lambda member: chain(*(pair for pair in +pair_counts if member in pair)))
    return list(dict.fromkeys([tuple(sorted(connected)), *pairs]))
