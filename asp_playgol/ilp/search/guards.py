"""The search for the guards of a recursive program. Python enumerates and prunes them, and clingo chooses a subset.

A guard is a sequence of join literals, optionally followed by a test, that is appended to one clause. It removes the
derivation steps of that clause in which it fails.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from asp_playgol.ilp.database import GroundTuple, QueryError
from asp_playgol.ilp.evaluation.bitsets import MAX_BITSET_SIZE, pack_bits, unpack_bits
from asp_playgol.ilp.evaluation.joins import BindingTable, Column
from asp_playgol.ilp.literals import ANONYMOUS_VARIABLE, Body, BodyLiteral, compute_variant_key
from asp_playgol.ilp.search.candidate_tests import CandidateTestGenerator
from asp_playgol.ilp.search.context import ClauseBounds, ClauseObjective, IlpSearchContext
from asp_playgol.ilp.search.unfolding import DerivationGraph, DerivationStep
from asp_playgol.solver.asp_program import AspProgram
from asp_playgol.solver.budget import ProblemTooLargeError
from asp_playgol.solver.clingo_solver import ClingoSolver

_MAX_CONFLICTS = 1000
MIN_RECALL = 0.75
"""The fraction of the provable positive examples that must keep a derivation under a candidate guard."""
_BASE_PREMISE: GroundTuple = ()
"""The premise of a base clause. It always holds."""


class _CandidateGuard(NamedTuple):
    clause_index: int
    literals: Body
    passes: Column
    """For each derivation step, whether the guard holds in it. It is true for the steps of other clauses."""


class _GuardPrefix(NamedTuple):
    """The join literals of a guard."""

    clause_index: int
    literals: Body
    table: BindingTable
    """The join of `literals` with the steps of the clause. Its example ids are the indices of steps."""


class GuardSearch:
    """Searches for guards of at most `bounds.max_literals` literals that separate `positives` from `negatives`.

    `bodies` holds the recursive clauses from which `graph` was built, followed by one base clause.
    """

    def __init__(
        self,
        context: IlpSearchContext,
        bounds: ClauseBounds,
        bodies: Sequence[Body],
        graph: DerivationGraph,
        positives: Sequence[GroundTuple],
        negatives: Sequence[GroundTuple],
    ) -> None:
        self._store = store = context.store
        self._modes = context.modes
        self._arity = context.arity
        self._grammar = context.grammar
        self._max_literals = bounds.max_literals
        self._bodies = bodies
        self._test_generator = CandidateTestGenerator(context, bounds.extensions)
        goals = list(dict.fromkeys(goal for root in (*positives, *negatives) for goal in graph.find_subgoals(root)))
        base_goal_indices = store.find_covered_examples(store.create_table(goals, self._arity), bodies[-1])
        self._steps = [
            DerivationStep(goals[index], _BASE_PREMISE, len(bodies) - 1, dict(enumerate(goals[index])))
            for index in base_goal_indices.tolist()
        ]
        self._steps += [step for goal in goals for step in graph.steps_by_goal[goal]]
        is_provable = self._find_provable_goals([1] * len(self._steps), 1)
        positive_subgoals = {goal for root in positives for goal in graph.find_subgoals(root)}
        # The steps below positive examples come first, because constants and thresholds are taken from them.
        self._steps = [step for step in self._steps if is_provable[step.premise]]
        self._steps.sort(key=lambda step: step.goal not in positive_subgoals)
        self._positive_step_count = sum(step.goal in positive_subgoals for step in self._steps)
        self._positives = [root for root in positives if is_provable[root]]
        self._negatives = [root for root in negatives if is_provable[root]]
        self._step_tables = [self._create_step_table(index) for index in range(len(bodies))] if self._negatives else []

    def propose_guarded_bodies(self, objective: ClauseObjective) -> Iterator[tuple[list[Body], set[int]]]:
        """Yield the guarded bodies, and the `id()` of each step that they remove, for each guard length from 2 on.

        This stops as soon as no negative example has a derivation.
        """
        prefixes = [_GuardPrefix(index, (), table) for index, table in enumerate(self._step_tables) if len(table)]
        guards = [guard for prefix in prefixes for guard in self._complete_prefix(prefix)]
        for _ in range(1, self._max_literals):
            prefixes = self._extend_prefixes(prefixes)
            guards += [guard for prefix in prefixes for guard in self._complete_prefix(prefix)]
            guards = self._prune_guards(guards)
            if not guards or not (chosen_guards := self._choose_guards(guards, objective)):
                continue
            bodies = []
            for clause_index, body in enumerate(self._bodies):
                clause_guards = [guard.literals for guard in chosen_guards if guard.clause_index == clause_index]
                bodies.append(_append_guards(body, clause_guards, len(self._modes.get_variable_types(body))))
            passes = np.logical_and.reduce([guard.passes for guard in chosen_guards]).tolist()
            yield bodies, {id(step) for step, passed in zip(self._steps, passes, strict=True) if not passed}
            if not any(map(self._find_provable_goals(passes, 1).get, self._negatives)):
                return

    def _create_step_table(self, clause_index: int) -> BindingTable:
        """Return the bindings of a clause's variables in its derivation steps, with step indices as example ids."""
        step_indices = [index for index, step in enumerate(self._steps) if step.clause_index == clause_index]
        rows = [tuple(value for _, value in sorted(self._steps[index].substitution.items())) for index in step_indices]
        table = self._store.create_table(rows, len(rows[0]) if rows else 0, step_indices)
        is_base_clause = clause_index == len(self._bodies) - 1
        return self._store.extend_table(table, self._bodies[clause_index]) if is_base_clause else table

    def _extend_prefixes(self, prefixes: Iterable[_GuardPrefix]) -> list[_GuardPrefix]:
        """Return `prefixes` extended by each join literal that adds a new column and keeps `MIN_RECALL`."""
        modes = self._modes
        prefix_by_variant: dict[object, _GuardPrefix] = {}
        for clause_index, literals, table in prefixes:
            body = self._bodies[clause_index] + literals
            for group in modes.generate_refinements(modes.get_variable_types(body), frozenset()).generators:
                for literal in group.to_atoms():
                    key = clause_index, compute_variant_key((*body, literal), self._arity)
                    if key in prefix_by_variant:
                        continue
                    with suppress(ProblemTooLargeError, QueryError):
                        joined_table = self._store.extend_table(table, [literal])
                        if joined_table.has_new_column(table):
                            prefix_by_variant[key] = _GuardPrefix(clause_index, (*literals, literal), joined_table)
        extended_prefixes = list(prefix_by_variant.values())
        guards = [
            self._create_guard(index, literals, table.example_ids) for index, literals, table in extended_prefixes
        ]
        return [
            prefix
            for prefix, (positive_count, _) in zip(extended_prefixes, self._count_proved(guards), strict=True)
            if positive_count >= MIN_RECALL * len(self._positives)
        ]

    def _complete_prefix(self, prefix: _GuardPrefix) -> Iterator[_CandidateGuard]:
        """Yield `prefix` as a guard by itself, and followed by each test that uses a variable of its last literal."""
        clause_index, literals, table = prefix
        body = self._bodies[clause_index]
        variable_types = self._modes.get_variable_types(body + literals)
        first_new_variable = 0
        if literals:
            first_new_variable = len(self._modes.get_variable_types(body + literals[:-1]))
            yield self._create_guard(clause_index, literals, table.example_ids)
        positive_row_count = int(table.example_ids.searchsorted(self._positive_step_count))
        for test, rows in self._test_generator.generate_tests(
            table, positive_row_count, variable_types, frozenset(), first_new_variable
        ):
            yield self._create_guard(clause_index, (*literals, test), table.example_ids[unpack_bits(rows, len(table))])

    def _create_guard(self, clause_index: int, literals: Body, passing_step_indices: Column) -> _CandidateGuard:
        passes = np.ones(len(self._steps), bool)
        passes[self._step_tables[clause_index].example_ids] = False
        passes[passing_step_indices] = True
        return _CandidateGuard(clause_index, literals, passes)

    def _measure_guard(self, guard: _CandidateGuard) -> float:
        """Return the bits that `guard` adds to its clause."""
        body = self._bodies[guard.clause_index]
        return self._grammar.measure_body(body + guard.literals) - self._grammar.measure_body(body)

    def _prune_guards(self, guards: Sequence[_CandidateGuard]) -> list[_CandidateGuard]:
        """Return at most `MAX_BITSET_SIZE` of `guards`, with the same limit for each clause.

        Of guards that remove the same steps, only the cheapest remains. They are ranked by twice the positive examples
        minus the negative examples that stay provable, and then by the number of steps that they remove.
        """
        guard_by_effect: dict[bytes, _CandidateGuard] = {}
        for guard in sorted(guards, key=self._measure_guard):
            if not guard.passes.all():
                guard_by_effect.setdefault(guard.passes.tobytes(), guard)
        distinct_guards = list(guard_by_effect.values())
        scored_guards = [
            ((negative_count - 2 * positive_count, np.count_nonzero(guard.passes)), guard)
            for guard, (positive_count, negative_count) in zip(
                distinct_guards, self._count_proved(distinct_guards), strict=True
            )
            if positive_count >= MIN_RECALL * len(self._positives)
        ]
        scored_guards.sort(key=lambda pair: pair[0])
        max_guards_per_clause = MAX_BITSET_SIZE // len(self._bodies)
        selected_guards = []
        for clause_index in range(len(self._bodies)):
            clause_guards = [guard for _, guard in scored_guards if guard.clause_index == clause_index]
            selected_guards += clause_guards[:max_guards_per_clause]
        return selected_guards

    def _count_proved(self, guards: Sequence[_CandidateGuard]) -> list[tuple[int, int]]:
        """Return, for each of `guards` alone, the numbers of positive and negative examples that stay provable."""
        guards_by_goal = self._find_provable_goals(self._pack_guards_by_step(guards), 2 ** len(guards) - 1)
        zeros = np.zeros(len(guards), int)
        positive_counts, negative_counts = (
            sum((unpack_bits(guards_by_goal[root], len(guards)) for root in roots), zeros).tolist()
            for roots in (self._positives, self._negatives)
        )
        return list(zip(positive_counts, negative_counts, strict=True))

    def _pack_guards_by_step(self, guards: Sequence[_CandidateGuard]) -> list[int]:
        """Return, for each derivation step, the bitset of the `guards` that hold in it."""
        matrix = np.array([guard.passes for guard in guards], bool).reshape(len(guards), len(self._steps))
        return [pack_bits(row) for row in matrix.T]

    def _find_provable_goals(self, guards_by_step: Sequence[int], all_guards: int) -> dict[GroundTuple, int]:
        """Return, for each goal, the bitset of the guards under each of which it has a derivation.

        This computes the least fixpoint for all guards in parallel, one bit each.
        """
        self._store.budget.consume_work(1 + len(guards_by_step) // 2)
        consequences = defaultdict(list)
        for step, step_guards in zip(self._steps, guards_by_step, strict=True):
            consequences[step.premise].append((step.goal, step_guards))
        guards_by_goal = defaultdict(int, {_BASE_PREMISE: all_guards})
        worklist = [_BASE_PREMISE]
        for premise in worklist:
            for goal, step_guards in consequences[premise]:
                if guards_by_goal[premise] & step_guards & ~guards_by_goal[goal]:
                    guards_by_goal[goal] |= guards_by_goal[premise] & step_guards
                    worklist.append(goal)
        return guards_by_goal

    def _choose_guards(self, guards: Sequence[_CandidateGuard], objective: ClauseObjective) -> list[_CandidateGuard]:
        """Return the best subset of `guards` that clingo finds with guards.lp."""
        asp_program = AspProgram("guards")
        goal_ids = {_BASE_PREMISE: 0}

        def get_goal_id(goal: GroundTuple) -> int:
            return goal_ids.setdefault(goal, len(goal_ids))

        for number, guard in enumerate(guards):
            asp_program.add_fact("guard", number, round(self._measure_guard(guard)))
        steps = zip(self._steps, self._pack_guards_by_step(guards), strict=True)
        asp_program.add_facts(
            "step", [(get_goal_id(step.goal), get_goal_id(step.premise), bits) for step, bits in steps]
        )
        for predicate, roots, weight in (
            ("positive", self._positives, objective.positive_weight),
            ("negative", self._negatives, objective.negative_weight),
        ):
            asp_program.add_facts(predicate, [(get_goal_id(root), round(weight)) for root in roots])
        model = ClingoSolver(asp_program, self._store.budget).find_best_model(_MAX_CONFLICTS)
        return [guards[int(number)] for (number,) in model.atoms.get("chosen", ())] if model else []


def _append_guards(body: Body, guards: Iterable[Body], variable_count: int) -> Body:
    """Return `body`, which has `variable_count` variables, followed by `guards` with their new variables renamed apart.

    Two guards share a new variable only if the same literal introduces it in both.
    """
    new_variables: dict[tuple[BodyLiteral, int], int] = {}
    for guard in guards:
        renaming: dict[int, int] = {}
        for literal in guard:
            call_args = (arg if arg < variable_count else renaming.get(arg, ANONYMOUS_VARIABLE) for arg in literal.args)
            call = literal._replace(args=tuple(call_args))
            for index, arg in enumerate(literal.args):
                if arg >= variable_count and arg not in renaming:
                    renaming[arg] = new_variables.setdefault((call, index), variable_count + len(new_variables))
            body += (literal._replace(args=tuple(renaming.get(arg, arg) for arg in literal.args)),)
    return tuple(dict.fromkeys(body))
