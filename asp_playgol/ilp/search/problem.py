"""The input of a relational task, and the representations of it that the searches and the scorer share."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from asp_playgol.ilp.bias.declarations import Bias
from asp_playgol.ilp.database import Database, Signature
from asp_playgol.ilp.evaluation.materialization import add_library_predicates, materialize_procedures
from asp_playgol.ilp.examples import RelationExample
from asp_playgol.ilp.grammar import ClauseGrammar
from asp_playgol.ilp.language import MetaruleLanguage, get_default_metarules, get_signature, list_terms
from asp_playgol.ilp.objective import IlpObjective
from asp_playgol.logic.clauses import Clause
from asp_playgol.logic.metarules import Metarule
from asp_playgol.settings import BuildSettings
from asp_playgol.solver.budget import Budget

# These imports are lazy so that a task with metarules never loads NumPy.
lazy from asp_playgol.ilp.bias.constraints import ConstraintChecker
lazy from asp_playgol.ilp.bias.modes import ModeDeclarations
lazy from asp_playgol.ilp.evaluation.joins import BindingTable, ColumnStore
lazy from asp_playgol.ilp.search.context import IlpSearchContext


@dataclass(frozen=True)
class IlpProblem:
    """The background knowledge and the language bias of a task."""

    database: Database
    bias: Bias
    metarules: Sequence[Metarule]
    """The user's metarules. If there are none, clauses are generated from the modes."""
    library: Sequence[Clause]
    """The predicates invented in play, and the solutions of other tasks."""
    other_targets: Mapping[str, Sequence[RelationExample]] = field(default_factory=dict)
    """The examples of the other targets with which this one may be mutually recursive, by predicate name."""


@dataclass(frozen=True)
class PreparedProblem:
    """`problem` with the examples and the settings of one task. Each representation is built on first use."""

    problem: IlpProblem
    examples: Sequence[RelationExample]
    predicate_names: Sequence[str]
    """The names of the target and of the invented predicates."""
    settings: BuildSettings
    budget: Budget
    unlabeled_count: int = 0
    """See `IlpObjective.unlabeled_count`."""

    @property
    def target(self) -> Signature:
        return self.predicate_names[0], len(self.examples[0].row)

    @cached_property
    def objective(self) -> IlpObjective:
        problem, settings = self.problem, self.settings
        labeled_examples = (example for example in self.examples if not (self.unlabeled_count and example.is_negative))
        grammar = ClauseGrammar(
            len(self._background_predicates) + 1,
            [*problem.database.tables.values(), [example.row for example in labeled_examples]],
            self.target[1],
            penalizes_unlinked=not (problem.metarules or problem.bias.head_predicates),
        )
        negative_count = sum(example.is_negative for example in self.examples)
        max_errors = math.inf if settings.auto_noise else settings.noise
        return IlpObjective(
            grammar, len(self.examples) - negative_count, negative_count, max_errors, self.unlabeled_count
        )

    @cached_property
    def language(self) -> MetaruleLanguage:
        """The user's metarules, or else the default ones that the bias allows, with the facts that they may use."""
        problem, bias = self.problem, self.problem.bias
        prunes_redundant = self.settings.prune and "redundant" not in self.settings.without
        if problem.metarules:
            if bias.head_predicates and (bias.rules or bias.inputs):
                prunes_redundant = False  # of two equivalent programs, the bias may allow only the pruned one
            example_constants = (value for example in self.examples for value in example.row)
            database = materialize_procedures(problem.database, example_constants)
            return MetaruleLanguage(problem.metarules, database, problem.library, prunes_redundant)
        tables = self._database_with_library.tables
        max_variables = bias.max_vars or math.inf
        metarules = [
            metarule
            for metarule in get_default_metarules([arity for _, arity in (self.target, *tables)])
            if len(metarule.clause.body) <= bias.max_body and len(list_terms(metarule.clause)) <= max_variables
        ]
        return MetaruleLanguage(metarules, Database(tables), (), prunes_redundant)

    @cached_property
    def interpreted_background(self) -> tuple[Database, Sequence[Clause]]:
        """The facts and the clauses on which the interpreter evaluates a hypothesis."""
        if self.problem.metarules:
            return self.problem.database, self.problem.library
        return self._database_with_library, ()

    @cached_property
    def search_context(self) -> IlpSearchContext:
        example_columns = list(self.example_table.columns.values())
        infers_types = "types" not in self.settings.without
        modes = ModeDeclarations(self.store, self.problem.bias, self.target, example_columns, infer=infers_types)
        return IlpSearchContext(self.store, modes, self.constraint_checker, self.settings, self.objective)

    @cached_property
    def example_table(self) -> BindingTable:
        return self.store.create_table([example.row for example in self.examples], self.target[1])

    @cached_property
    def store(self) -> ColumnStore:
        return ColumnStore(self._database_with_library, self.budget)

    @cached_property
    def constraint_checker(self) -> ConstraintChecker:
        return ConstraintChecker(
            self.problem.bias, self.settings.constraints, self.target, self._background_predicates, self.budget
        )

    @cached_property
    def _background_predicates(self) -> list[Signature]:
        database = self.problem.database
        library_predicates = (get_signature(clause.head) for clause in self.problem.library)
        return list(dict.fromkeys([*database.tables, *database.procedures, *library_predicates]))

    @cached_property
    def _database_with_library(self) -> Database:
        return add_library_predicates(self.problem.database, self.problem.library, self.budget)
