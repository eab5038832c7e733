"""The search for programs with two recursive calls in one clause, or with mutual recursion between targets.

A goal of such a program may need several subgoals, or those of another target, so its base clauses cannot be learned by
covering. Instead a program starts as one short base clause, and grows by the clause that proves the most examples.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, combinations, product

from asp_playgol.ilp.bias.modes import Mode
from asp_playgol.ilp.database import GroundTuple, QueryError
from asp_playgol.ilp.evaluation.interpreter import DatalogProgram, TabledEvaluation
from asp_playgol.ilp.evaluation.scoring import INITIAL_STEP_LIMIT, STEP_LIMIT_GROWTH_FACTOR
from asp_playgol.ilp.examples import RelationExample
from asp_playgol.ilp.literals import Body, BodyLiteral, compute_variant_key, to_clause
from asp_playgol.ilp.search.context import IlpSearchContext
from asp_playgol.ilp.search.hypothesis import CheckLimits, Counterexample, IlpHypothesis, Ranking
from asp_playgol.ilp.search.sampling import measure_row_size
from asp_playgol.ilp.search.schedule import MultipleRecursionStage
from asp_playgol.logic.clauses import Clause, format_clause, select_reachable_clauses
from asp_playgol.solver.asp_program import AspProgram
from asp_playgol.solver.budget import ProblemTooLargeError
from asp_playgol.solver.clingo_solver import ClingoSolver

_SAMPLE_SIZE = 20
"""The number of smallest examples of each label and target on which programs are compared."""
_PROBE_COUNT = 2
"""A clause is evaluated on the sample only if it proves one of this many smallest unproved examples of a target."""
_MAX_BASE_CLAUSES = 4

type _Goal = tuple[str, GroundTuple]
"""A target's name with the arguments of an example."""
type _Program = tuple[Clause, ...]


class MultipleRecursionSearch:
    """The `Proposer` for `MultipleRecursionStage`. `examples` has those of the target first, then those of others."""

    def __init__(self, context: IlpSearchContext, examples: Mapping[str, Sequence[RelationExample]]) -> None:
        self._context = context
        self._modes = context.modes
        self._target_names = list(examples)
        self._positives: list[_Goal] = []
        self._negatives: list[_Goal] = []
        for name, target_examples in examples.items():
            by_size = sorted(target_examples, key=lambda example: measure_row_size(example.row))
            self._positives += [(name, row) for row, is_negative in by_size if not is_negative][:_SAMPLE_SIZE]
            self._negatives += [(name, row) for row, is_negative in by_size if is_negative][:_SAMPLE_SIZE]
        self._clause_cache: dict[tuple[int, Mode], list[Clause]] = {}
        self._completed_searches: set[tuple[Clause, int, Mode]] = set()

    def propose_hypotheses(self, stage: MultipleRecursionStage, ranking: Ranking) -> Iterator[IlpHypothesis]:
        """Yield the program that grows from each base clause, if it fits the sample."""
        if stage.skeleton_size > self._modes.bias.max_body:
            return
        for head_mode, base_clause in product(self._modes.recursive_head_modes, self._select_base_clauses(stage)):
            if (search_key := (base_clause, stage.skeleton_size, head_mode)) in self._completed_searches:
                continue
            candidates = [*self._get_recursive_clauses(stage.skeleton_size, head_mode), *self._base_clauses]
            if (program := self._grow_program((base_clause,), candidates)) and (
                hypothesis := self._check_constraints(program)
            ):
                yield hypothesis
            self._completed_searches.add(search_key)

    def add_counterexamples(self, counterexamples: Sequence[Counterexample]) -> bool:
        """Add the smallest new counterexample to the sample, unless they are tolerated. Return whether it was."""
        if len(counterexamples) <= self._context.objective.max_errors:
            return False
        for row, is_negative in sorted(
            (entry.example for entry in counterexamples), key=lambda example: measure_row_size(example.row)
        ):
            sample = self._negatives if is_negative else self._positives
            if (goal := (self._target_names[0], row)) not in sample:
                sample.append(goal)
                return True
        return False

    def _select_base_clauses(self, stage: MultipleRecursionStage) -> list[Clause]:
        """Return the clauses from which programs grow. With `uses_all_extensions`, that is only the identity."""
        context = self._context
        allows_equality = stage.uses_all_extensions or "constants" in self._modes.bias.extensions
        base_clauses = [] if stage.uses_all_extensions else self._base_clauses
        if context.arity != 2 or not allows_equality or "constants" in context.settings.without:
            return base_clauses
        identity = context.to_clause((BodyLiteral("=", (0, 1)),))
        return [*base_clauses, identity] if self._is_consistent((identity,)) else base_clauses

    @cached_property
    def _base_clauses(self) -> list[Clause]:
        """The shortest consistent clauses of at most two literals. Those that prove a sampled example come first."""
        bodies = sorted(self._generate_base_bodies(), key=self._context.grammar.measure_body)
        proving_clauses: list[Clause] = []
        other_clauses: list[Clause] = []
        for name in self._target_names:
            positives, negatives = (
                self._context.store.create_table([row for target, row in goals if target == name], self._context.arity)
                for goals in (self._positives, self._negatives)
            )
            for body in bodies:
                with suppress(ProblemTooLargeError, QueryError):
                    if not len(self._context.store.find_covered_examples(negatives, body)):
                        proves_example = len(self._context.store.find_covered_examples(positives, body)) > 0
                        clause = to_clause((name, self._context.arity), body)
                        (proving_clauses if proves_example else other_clauses).append(clause)
        proving_clauses.sort(key=lambda clause: len(clause.body))
        return [*proving_clauses[:_MAX_BASE_CLAUSES], *other_clauses[:_MAX_BASE_CLAUSES]]

    def _generate_base_bodies(self) -> Iterator[Body]:
        """Yield the bodies of one or two literals that have every head variable, and any other variable twice."""
        modes, arity = self._modes, self._context.arity
        head_variables = frozenset(range(arity))

        def extend_body(body: Body) -> Iterator[Body]:
            missing_variables = head_variables.difference(*(literal.args for literal in body))
            for group in chain(*modes.generate_refinements(modes.get_variable_types(body), missing_variables)):
                yield from ((*body, literal) for literal in group.to_atoms() if literal not in body)

        short_bodies = list(extend_body(()))
        variants = set()
        for body in chain(short_bodies, *map(extend_body, short_bodies)):
            self._context.store.budget.consume_work(1)
            args = [arg for literal in body for arg in literal.args]
            is_complete = head_variables.issubset(args) and all(arg < arity or args.count(arg) > 1 for arg in args)
            if (
                is_complete
                and modes.is_within_bounds(body)
                and (key := compute_variant_key(body, arity)) not in variants
            ):
                variants.add(key)
                if ordered_body := modes.order_literals(body):
                    yield ordered_body

    def _get_recursive_clauses(self, size: int, head_mode: Mode) -> list[Clause]:
        """Return the clauses of `size` body literals with two calls of targets, or one if there are several."""
        if (size, head_mode) not in self._clause_cache:
            call_counts = (1, 2) if len(self._target_names) > 1 else (2,)
            self._clause_cache[size, head_mode] = [
                clause
                for call_count in call_counts
                for body in self._modes.generate_recursive_skeletons(size, head_mode, call_count=call_count)
                for clause in self._assign_targets(body)
            ]
        return self._clause_cache[size, head_mode]

    def _assign_targets(self, skeleton: Body) -> Iterator[Clause]:
        """Yield `skeleton` with each choice of a target for its head and for each of its recursive calls."""
        literal_options = [
            [literal._replace(predicate=name) for name in self._target_names]
            if literal.signature == self._modes.target
            else [literal]
            for literal in skeleton
        ]
        for name, body in product(self._target_names, product(*literal_options)):
            yield to_clause((name, self._context.arity), body)

    def _grow_program(self, program: _Program, candidates: Sequence[Clause]) -> _Program | None:
        """Return `program` with the `candidates` that make it prove the sample, or None if greedy selection fails."""
        unproved_goals = self._find_unproved_goals(program, self._positives)
        while unproved_goals:
            extensions: Iterable[_Program] = ((clause,) for clause in candidates)
            best = self._find_best_extension(program, extensions, unproved_goals)
            if not best and len(self._target_names) > 1 and len(program) == 1:
                # If no example is next to a base case, the clauses of a cycle prove nothing one at a time.
                pairs = (
                    (first, second)
                    for first, second in combinations(candidates, 2)
                    if first.head.predicate != second.head.predicate
                )
                best = self._find_best_extension(program, pairs, unproved_goals)
            if not best:
                break
            program, unproved_goals = best
        return program if len(program) > 1 and len(unproved_goals) <= self._context.objective.max_errors else None

    def _find_best_extension(
        self, program: _Program, extensions: Iterable[_Program], goals: Sequence[_Goal]
    ) -> tuple[_Program, list[_Goal]] | None:
        """Return `program` plus the consistent extension that proves the most `goals`, and the goals that remain."""
        probes = [
            goal for name in self._target_names for goal in [goal for goal in goals if goal[0] == name][:_PROBE_COUNT]
        ]
        best = None
        for extension in extensions:
            extended_program = (*program, *extension)
            if len(extended_program) > self._context.max_recursive_program_size:
                break
            if not any(self._prove_goals(extended_program, probes, INITIAL_STEP_LIMIT)):
                continue
            unproved_goals = self._find_unproved_goals(extended_program, goals)
            if len(unproved_goals) < len(best[1] if best else goals) and self._is_consistent(extended_program):
                best = extended_program, unproved_goals
                if not unproved_goals:
                    break
        return best

    def _prove_goals(
        self, program: _Program, goals: Iterable[_Goal], max_steps: int = INITIAL_STEP_LIMIT * STEP_LIMIT_GROWTH_FACTOR
    ) -> Iterator[bool | None]:
        """Yield whether `program` proves each of `goals`, or None if that is unknown after `max_steps`."""
        store = self._context.store
        datalog_program = DatalogProgram(program, store.database)
        for name, row in goals:
            store.budget.consume_work(1)
            yield TabledEvaluation(datalog_program, name, row).prove_query(store.budget, max_steps)

    def _find_unproved_goals(self, program: _Program, goals: Sequence[_Goal]) -> list[_Goal]:
        return [goal for goal, answer in zip(goals, self._prove_goals(program, goals), strict=True) if not answer]

    def _is_consistent(self, program: _Program) -> bool:
        """Return whether `program` refutes every sampled negative example."""
        return all(answer is False for answer in self._prove_goals(program, self._negatives))

    def _check_constraints(self, program: _Program) -> IlpHypothesis | None:
        """Return the clauses of `program` that the target needs, unless the bias or `build.constraints` forbid them."""
        context = self._context
        clauses = tuple(select_reachable_clauses(self._target_names[:1], program))
        if not (clauses and context.constraint_checker.satisfies_bias(clauses)):
            return None
        asp_program = AspProgram("cover")
        asp_program.add_heading("The clauses, all of which are required.")
        asp_program.add_comments(
            lambda: (f"{number}: {format_clause(clause)}" for number, clause in enumerate(clauses, 1))
        )
        for number, clause in enumerate(clauses, 1):
            asp_program.add_fact("candidate", number, round(context.grammar.measure_program([clause])))
            asp_program.add_fact("required", number)
        asp_program.add_fact("max_clauses", len(clauses))
        context.constraint_checker.encode_constraints(asp_program, clauses)
        if not ClingoSolver(asp_program, context.store.budget).has_model_with(()):
            return None
        return IlpHypothesis(clauses, asp_program, limits=CheckLimits(context.objective.max_errors + 1))
