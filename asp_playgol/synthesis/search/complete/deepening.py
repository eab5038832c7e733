"""Iterative deepening on the number of clauses, with limits that grow each round.

One depth bound over the whole library can take longer than the timeout, while a larger program of a simpler class
takes milliseconds. So each round attempts every class of programs, with growing prefixes of the library, and gives up
on an attempt at its limits. Every subproblem is decided in some round, which makes the search complete.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from asp_playgol import limits
from asp_playgol.domain import Example
from asp_playgol.solver.asp_program import AspProgram
from asp_playgol.solver.budget import Budget, ProblemTooLargeError
from asp_playgol.solver.clingo_solver import AnswerSet, ClingoSolver
from asp_playgol.synthesis.search.complete.encoding import ProgramClass, Subproblem, SubproblemEncoder
from asp_playgol.synthesis.search.context import SearchContext
from asp_playgol.synthesis.search.skeletons import decode_clauses
from asp_playgol.synthesis.search.sketch import Hypothesis

_GROWTH_FACTOR = 4
"""The ratio between consecutive library prefixes, and between the limits of consecutive rounds."""
_FIRST_LIBRARY_SIZE = 64
_FIRST_MAX_CONFLICTS = 3_000
_WORK_PER_CONFLICT = 100
"""An attempt may ground this many rules, and do this much other work, for each conflict that it is allowed."""
_GROUND_RULES_PER_SECOND = 400_000
_GROUND_RULES_PER_WORK_UNIT = 4
_MAX_EMITTED_RULES = 1_000_000


class _Scope(NamedTuple):
    """A class of programs over a prefix of the library."""

    program_class: ProgramClass
    library_size: float


class CompleteSearch:
    """Searches all programs over the first `max_library_size` library predicates. Its progress survives restarts."""

    def __init__(self, context: SearchContext, max_library_size: float) -> None:
        self._context = context
        self._encoder = SubproblemEncoder(context)
        self._classes = [ProgramClass.SEQUENCES, ProgramClass.TAIL_CALLS, self._encoder.complete_class]
        self._library_sizes = _list_library_sizes(min(max_library_size, context.count_library_candidates()))
        # Each example multiplies the grounding of a loop, so those classes start with as few as can be refuted.
        self._active_examples = context.active_examples[: 1 + context.settings.noise]
        self._refuted_counts: dict[_Scope, int] = {}
        self._round_index = 0
        self._finished_scopes: set[_Scope] = set()
        self._groundable_scopes: set[_Scope] = set()
        self._full_scope = _Scope(self._classes[-1], self._library_sizes[-1])
        self.is_exact = True
        """False once a refutation has used a truncated state space, and so is no proof."""

    @property
    def refuted_clause_count(self) -> int:
        """The largest N for which clingo has found no program of at most N clauses."""
        return self._get_refuted_count(self._full_scope)

    def iter_hypotheses(self, get_max_clauses: Callable[[], int]) -> Iterator[Hypothesis]:
        """Yield programs of at most `get_max_clauses()` clauses that fit the active examples.

        The caller lowers that bound when it accepts a program. The search then ends with the round, unless it can
        still prove that no smaller program fits.
        """
        while self.refuted_clause_count < get_max_clauses():
            max_conflicts_by_scope = dict(self._list_attempts())
            while scope := self._select_scope(max_conflicts_by_scope, get_max_clauses()):
                refuted_count = self._get_refuted_count(scope)
                with suppress(ProblemTooLargeError):
                    yield from self._search_next_depth(scope, max_conflicts_by_scope[scope], get_max_clauses)
                if self._get_refuted_count(scope) == refuted_count:
                    self._finished_scopes.add(scope)
            if not self._needs_next_round(has_program=get_max_clauses() < self._context.settings.max_clauses):
                return
            self._round_index += 1
            self._finished_scopes.clear()
            self._groundable_scopes.clear()

    def add_counterexamples(self, counterexamples: Sequence[Example]) -> bool:
        """Activate `counterexamples`. Return whether any was inactive."""
        new_examples = [example for example in counterexamples if example not in self._active_examples]
        self._active_examples += new_examples
        return bool(new_examples)

    def _list_attempts(self) -> Iterator[tuple[_Scope, int]]:
        """Yield the scopes of this round with their conflict limits. A larger prefix starts in a later round."""
        for program_class in self._classes:
            for size_index, library_size in reversed(list(enumerate(self._library_sizes))):
                first_round = 0 if program_class is ProgramClass.SEQUENCES else max(size_index - 1, 0)
                if first_round <= self._round_index:
                    growth = _GROWTH_FACTOR ** (self._round_index - first_round)
                    yield _Scope(program_class, library_size), _FIRST_MAX_CONFLICTS * growth

    def _select_scope(self, scopes: Iterable[_Scope], max_clauses: int) -> _Scope | None:
        """Return the scope to deepen next in this round: sequences first, and then the one at the least depth.

        A class that is dearer to ground counts as one clause deeper.
        """

        def get_priority(scope: _Scope) -> int:
            class_index = self._classes.index(scope.program_class)
            return class_index + self._get_refuted_count(scope) if class_index else 0

        open_scopes = (
            scope
            for scope in scopes
            if scope not in self._finished_scopes and self._get_refuted_count(scope) < max_clauses
        )
        return min(open_scopes, key=get_priority, default=None)

    def _needs_next_round(self, *, has_program: bool) -> bool:
        """Return whether another round is both required and able to decide more than this one."""
        if has_program and not self._context.settings.prove_minimal:
            return self._full_scope in self._groundable_scopes
        min_conflicts = min(max_conflicts for _, max_conflicts in self._list_attempts())
        has_reached_size_limit = min_conflicts * _WORK_PER_CONFLICT >= limits.MAX_COMPLETE_SEARCH_RULES
        return bool(self._groundable_scopes) or not has_reached_size_limit

    def _get_refuted_count(self, scope: _Scope) -> int:
        """Return the clause count that is refuted for `scope`, directly or for a scope that contains it."""
        class_index = self._classes.index(scope.program_class)
        return max(
            (
                count
                for (program_class, library_size), count in self._refuted_counts.items()
                if library_size >= scope.library_size and self._classes.index(program_class) >= class_index
            ),
            default=0,
        )

    def _search_next_depth(
        self, scope: _Scope, max_conflicts: int, get_max_clauses: Callable[[], int]
    ) -> Iterator[Hypothesis]:
        """Yield the programs of `scope` at its least unrefuted depth. If there is none, record the refutation."""
        clause_count = self._get_refuted_count(scope) + 1
        subproblem = Subproblem(*scope, range(clause_count, clause_count + 1))
        solver, is_exact = self._ground_subproblem(subproblem, max_conflicts * _WORK_PER_CONFLICT)
        while model := solver.find_first_model(max_conflicts):
            yield self._decode_hypothesis(model, subproblem)
            if clause_count > get_max_clauses():
                if best_model := solver.find_best_model(max_conflicts):
                    yield self._decode_hypothesis(best_model, subproblem)
                return
            solver.exclude_model(model)  # the interpreter has rejected it on an active example
        if not solver.exhausted:
            self._groundable_scopes.add(scope)
            return
        self.is_exact &= is_exact
        self._refuted_counts[scope] = clause_count
        if clause_count == 1:  # every class has the same programs of one clause
            self._refuted_counts[scope._replace(program_class=self._classes[-1])] = 1

    def _ground_subproblem(self, subproblem: Subproblem, max_work: int) -> tuple[ClingoSolver, bool]:
        """Return a solver for `subproblem`, and whether it is exact. Raise ProblemTooLargeError beyond `max_work`."""
        context = self._context
        examples = self._get_examples(subproblem)
        max_work = min(max_work, limits.MAX_COMPLETE_SEARCH_RULES)
        max_ground_rules = min(max_work, context.budget.remaining_seconds * _GROUND_RULES_PER_SECOND)
        solver = None
        with context.budget.limit_work(max_work):
            encoded = self._encoder.encode_subproblem(subproblem, examples, max_ground_rules)
            solver = ClingoSolver(encoded.asp_program, context.budget, "--configuration=crafty")
        if solver is None:
            raise ProblemTooLargeError
        context.budget.consume_work(int(encoded.ground_rule_count) // _GROUND_RULES_PER_WORK_UNIT)
        return solver, encoded.is_exact

    def _get_examples(self, subproblem: Subproblem) -> list[Example]:
        """Return the active examples. For sequences, each example removes edges of the others, so there are more."""
        if subproblem.program_class is ProgramClass.SEQUENCES:
            return list(dict.fromkeys([*self._context.active_examples, *self._active_examples]))
        return self._active_examples

    def _decode_hypothesis(self, model: AnswerSet, subproblem: Subproblem) -> Hypothesis:
        candidate_set = self._context.candidate_set
        slots = model.atoms.get("slot", ())
        candidate_ids = {(clause, position): int(candidate_id) for clause, position, candidate_id in slots}
        literals = {slot: candidate_set.get_call(candidate_id) for slot, candidate_id in candidate_ids.items()}
        cost = sum(map(candidate_set.costs.item, candidate_ids.values()))
        return Hypothesis(decode_clauses(model, literals), cost, partial(self._encode_whole_problem, subproblem))

    def _encode_whole_problem(self, subproblem: Subproblem) -> AspProgram:
        """Return the editable program for the depth bound and library of `subproblem`, with all the examples.

        If that would have over `_MAX_EMITTED_RULES` ground rules, it keeps the class and examples of `subproblem`.
        """
        grammar = self._context.background.grammar
        context = SearchContext(self._context.problem, Budget(), grammar.convert_to_bits(self._context.outlier_cost))
        context.add_query_constants()
        encoder = SubproblemEncoder(context)
        subproblem = subproblem._replace(clause_counts=range(1, subproblem.clause_counts.stop))
        whole_problem = subproblem._replace(program_class=encoder.complete_class)
        with suppress(ProblemTooLargeError), context.budget.limit_work(_MAX_EMITTED_RULES):
            return encoder.encode_subproblem(whole_problem, context.examples, _MAX_EMITTED_RULES, is_editable=True)[0]
        examples = self._get_examples(subproblem)
        asp_program = encoder.encode_subproblem(subproblem, examples, math.inf, is_editable=True).asp_program
        asp_program.add_heading(
            f"The whole problem is too large. This is for the active examples and {subproblem.program_class.value}.lp."
        )
        return asp_program


def _list_library_sizes(max_size: float) -> list[float]:
    """Return 0, then geometrically growing sizes, and last `max_size`."""
    sizes: list[float] = [0]
    while sizes[-1] < max_size:
        sizes.append(min(max(sizes[-1] * _GROWTH_FACTOR, _FIRST_LIBRARY_SIZE), max_size))
    return sizes
