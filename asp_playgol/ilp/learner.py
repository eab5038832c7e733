"""The implementation of the `Learner` protocol for relations."""

import sys
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from asp_playgol.errors import InputError
from asp_playgol.ilp.background.grounding import GroundingFailure
from asp_playgol.ilp.bias.declarations import EXTENSIONS, Bias, read_bias
from asp_playgol.ilp.database import Database, FactTables, GroundBackground, Signature
from asp_playgol.ilp.examples import RelationExample, parse_arguments, parse_training_examples
from asp_playgol.ilp.library import select_usable_clauses
from asp_playgol.ilp.search import schedule
from asp_playgol.ilp.spec import Relations
from asp_playgol.learner import LearningRequest
from asp_playgol.logic.clauses import PLAIN_ATOM, Clause, Literal
from asp_playgol.logic.metarules import Metarule
from asp_playgol.logic.names import find_unused_name, sanitize_name
from asp_playgol.settings import BuildSettings, PlaySettings
from asp_playgol.solver import messages
from asp_playgol.solver.user_rules import SourceFragment
from asp_playgol.tasks import Result, Task
from asp_playgol.workers.executor import Executor, WorkerFailure
lazy from asp_playgol.ilp.background.swipl import get_prolog_session
lazy from asp_playgol.ilp.play import invent_predicates
lazy from asp_playgol.ilp.search.problem import IlpProblem
lazy from asp_playgol.ilp.task_runner import IlpTaskRunner

_SHALLOW_CLAUSE_LIMITS = (1, 2, 3)


@dataclass(frozen=True)
class RelationLearner:
    """Learns relations over one background. The search is imported lazily, so that only workers load clingo."""

    metarules: Sequence[Metarule]
    background: GroundBackground
    bias: Bias = field(default_factory=Bias)
    grounding_failure: GroundingFailure | None = None
    """If the background could not be evaluated, the outcome of every task."""
    library: Sequence[Clause] = ()
    """The clauses from play and from the solutions of other tasks."""
    saved_names: frozenset[str] = frozenset()
    """The predicates of a saved library, usable or not. No new predicate gets one of these names."""
    show_progress: bool = False
    """Whether to print each improved program, if the worker's standard error is a terminal."""
    target_facts: FactTables = field(default_factory=dict)
    """The background's facts for the head predicates of the bias."""
    recursive_targets: Mapping[Signature, Sequence[RelationExample]] = field(default_factory=dict)
    """If the bias has several head predicates and enables recursion: the examples of each."""

    @classmethod
    def from_spec(
        cls, relations: Relations, tasks: Sequence[Task], executor: Executor, settings: BuildSettings
    ) -> Self:
        """Return a learner for `tasks`, with the bias and the background of `relations` evaluated once for all."""
        settings.check_without([*schedule.OPTIONAL_FEATURES, *sorted(EXTENSIONS)])
        if settings.search == "asp" and not relations.metarules:
            raise InputError(
                "build.search: asp needs metarules for relations, because clingo alone searches only their instances. "
                "Add `metarules`, such as [ident, chain], or use auto."
            )
        bias = Bias()
        if relations.bias:
            bias = _ground_bias(relations.bias, executor, settings.timeout)
            relations = relations.apply_bias(bias, tasks)
        attribute_inputs = dict.fromkeys(relations.background.attributes, (True, False))
        types = bias.types or dict(relations.background.types)
        bias = replace(bias, inputs={**attribute_inputs, **bias.inputs}, types=types)
        outcome = relations.background.evaluate_rules(
            executor, settings.timeout, relations.requested_predicates, restricted=relations.predicates is not None
        )
        if isinstance(outcome, GroundingFailure):
            return cls(relations.metarules, GroundBackground({}, notes=relations.notes), bias, outcome)
        background = relations.select_callable_predicates(outcome)
        target_facts = {
            signature: outcome.tables.get(signature, ())
            for signature in bias.head_predicates
            if signature not in background.tables
        }
        learner = cls(relations.metarules, background, bias, target_facts=target_facts)
        if len(bias.head_predicates) < 2 or not bias.allows_recursion:
            return learner
        recursive_targets = {
            (name, len(task.train[0])): parse_training_examples(task)
            for name, task in zip(learner.name_targets(tasks), tasks, strict=True)
        }
        return replace(learner, recursive_targets=recursive_targets)

    def play_library(
        self, settings: PlaySettings, tasks: Sequence[Task], executor: Executor, timeout_seconds: float
    ) -> Self:
        """Return a copy whose library has the predicates that play invents. It is empty if the worker fails."""
        if settings.search == "asp":
            raise InputError("play.search: expected auto, found asp. Play for relations runs no search to select.")
        shared = self.background.tables, self.name_targets(tasks)
        [(_, library)] = executor.map(invent_predicates, shared, [(settings, timeout_seconds)], [timeout_seconds])
        return replace(self, library=() if isinstance(library, WorkerFailure) else library)

    def add_library(self, clauses: Sequence[Clause]) -> Self:
        """Return a copy whose library has those of the saved `clauses` that can run on this background."""
        library = select_usable_clauses(clauses, self.background.signatures)
        return replace(self, library=library, saved_names=frozenset(str(clause.head.predicate) for clause in clauses))

    def name_targets(self, tasks: Sequence[Task]) -> list[str]:
        """Return a predicate name for each of `tasks`, distinct from the others and from the background's."""
        used_names = {name for name, _ in self.background.signatures} | self.saved_names
        target_names = []
        for task in tasks:
            sanitized_name = sanitize_name(task.name)
            is_valid_name = PLAIN_ATOM.fullmatch(task.name) and sanitized_name == task.name.lower()
            target_names.append(find_unused_name(task.name if is_valid_name else sanitized_name, used_names))
            used_names.add(target_names[-1])
        return target_names

    def learn_task(self, request: LearningRequest, reserved_names: Collection[str]) -> Result:
        """Return the result of `request`, with the background's notes among its warnings."""
        if self.grounding_failure:
            result = request.make_unsolved_result(*self.grounding_failure)
        else:
            show_progress = self.show_progress and sys.stderr is not None and sys.stderr.isatty()
            result = self._create_runner(request, reserved_names).learn_program(show_progress=show_progress)
        return replace(result, warnings=[*self.background.notes, *result.warnings])

    def encode_task(self, request: LearningRequest, *, composition: bool) -> str:
        """Return the ASP program for `request`. Relations have no `composition` encoding."""
        if composition:
            raise InputError("relations have only the complete encoding")
        if self.grounding_failure:
            raise InputError(self.grounding_failure.reason)
        return self._create_runner(request, ()).encode_problem()

    def get_deepening_schedule(self, settings: BuildSettings) -> Sequence[BuildSettings]:
        """Return settings with increasing `max_clauses`, ending with `settings`.

        Without metarules, the earlier levels allow 1, 2 and 3 clauses and skip the expensive stages.
        """
        if self.metarules:
            return [replace(settings, max_clauses=limit) for limit in range(1, settings.max_clauses + 1)]
        cheap_settings = replace(settings, without=(*settings.without, *schedule.EXPENSIVE_STAGES))
        clause_limits = [limit for limit in _SHALLOW_CLAUSE_LIMITS if limit < settings.max_clauses]
        return [*(replace(cheap_settings, max_clauses=limit) for limit in clause_limits), settings]

    def add_solutions(self, results: Sequence[Result]) -> Self:
        """Return a copy whose library also has the clauses that `results` learned."""
        learned_clauses = [clause for result in results for clause in result.program[: result.clauses]]
        return replace(self, library=list(dict.fromkeys([*self.library, *learned_clauses])))

    @cached_property
    def _fact_database(self) -> Database:
        """The database of the background's tables. It is cached, so that tasks share its indexes."""
        return Database(self.background.tables)

    def _create_runner(self, request: LearningRequest, reserved_names: Collection[str]) -> IlpTaskRunner:
        database = self._fact_database
        session = None
        if self.background.reachable_sources and self.background.procedures:
            session = get_prolog_session(self.background.reachable_sources)
            database = Database(database.tables, dict.fromkeys(self.background.procedures, session.find_answers))
        bias = self.bias.bind_target(request.task.name, request.predicate)
        library = [*self.library, *self._make_target_facts(request, reserved_names)]
        solved_names = {request.predicate, *(clause.head.predicate for clause in library)}
        other_targets = {
            name: examples
            for (name, arity), examples in self.recursive_targets.items()
            if name not in solved_names and arity == len(request.task.train[0])
        }
        problem = IlpProblem(database, bias, self.metarules, library, other_targets)
        return IlpTaskRunner(problem, request, {*reserved_names, *self.saved_names}, session)

    def _make_target_facts(self, request: LearningRequest, reserved_names: Collection[str]) -> list[Clause]:
        """Return the background's facts for the target, renamed to a library predicate that a program may call.

        They are omitted if they cover no positive example, and also if they cover all, which leaves nothing to learn.
        """
        task = request.task
        rows = self.target_facts.get((task.name, len(task.train[0])), ())
        positives = {parse_arguments(entry) for entry in task.train} if rows else set()
        if not 0 < len(positives.intersection(rows)) < len(positives):
            return []
        background_names = [name for name, _ in self.background.signatures]
        name = find_unused_name(f"background_{request.predicate}", background_names, reserved_names)
        return [Clause(Literal(name, row), ()) for row in rows]


def _ground_bias(source: SourceFragment, executor: Executor, timeout_seconds: float) -> Bias:
    """Return the bias in `source`. Grounding may not terminate, so it runs in a worker of `executor`."""
    [(_, outcome)] = executor.map(_read_bias_in_worker, None, [source], [timeout_seconds])
    if isinstance(outcome, WorkerFailure):
        exceeded_timeout = timeout_seconds if outcome.timed_out else None
        raise InputError(messages.describe_unbounded_background(source.file, exceeded_timeout))
    return outcome


def _read_bias_in_worker(_: None, source: SourceFragment) -> Bias:
    return read_bias(source)
