"""Background knowledge as read from files, and its evaluation to tables of facts and procedures."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

from asp_playgol.errors import InputError, quote_value
from asp_playgol.ilp.database import (
    Constant,
    FactTables,
    GroundBackground,
    GroundTuple,
    PrologSources,
    Signature,
    format_indicator,
    is_selected,
)
from asp_playgol.solver import messages
from asp_playgol.solver.budget import Budget, BudgetExhaustedError
from asp_playgol.tasks import Status
from asp_playgol.workers.executor import Executor, WorkerFailure
lazy from asp_playgol.ilp.background import swipl

_LIBRARY_PREDICATES = (
    *((name, 2) for name in ("succ", "member", "memberchk", "last", "length", "reverse")),
    *((name, 2) for name in ("sum_list", "max_list", "min_list", "msort", "sort")),
    *((name, 3) for name in ("plus", "between", "append", "nth0", "nth1", "select")),
)
"""The predicates of SWI-Prolog's library that `predicates` may name although the background does not define them."""


class GroundingFailure(NamedTuple):
    """The status and reason of every task whose background exceeded the timeout or the memory limit."""

    status: Status
    reason: str


class RuleSelection(Protocol):
    """The rules that some predicates depend on, with the facts that those rules call."""

    def evaluate_rules(self, library_predicates: tuple[Signature, ...], budget: Budget) -> GroundBackground:
        """Return the predicates that the rules define. If SWI-Prolog runs them, add `library_predicates`."""
        ...


class BackgroundRules(Protocol):
    """The statements of a background file other than ground facts."""

    def select_rules(self, selectors: Collection[str] | None, facts: FactTables) -> RuleSelection | None:
        """Return the rules that the predicates in `selectors` depend on, or None if there is nothing to evaluate."""
        ...

    def has_rules(self, signature: Signature) -> bool:
        """Return whether the ground facts of `signature` may be only a part of its definition."""
        ...


@dataclass(frozen=True)
class Background:
    """Parsed background knowledge. It holds the content of its files, so that it can be sent to another machine."""

    file: str = field(default="", compare=False)
    facts: Sequence[tuple[Signature, Sequence[GroundTuple]]] = field(default=(), repr=False)
    rules: BackgroundRules | None = field(default=None, repr=False)
    notes: Sequence[str] = ()
    """Warnings about the parts of the files that were ignored."""
    sources: PrologSources | None = field(default=None, repr=False, compare=False)
    """The text of the files, if they are Prolog."""
    attributes: Sequence[Signature] = ()
    """The table columns with the direction (in, out): a clause may look up a row's value, but not a value's rows."""
    types: Sequence[tuple[Signature, tuple[str, ...]]] = ()
    """The argument types of the tables' predicates, and of the tasks from their columns."""
    classes: Sequence[tuple[str, Constant]] = ()
    """If the tasks are the classes of a table's column: the name of each task, with its label."""
    declared_predicates: Sequence[Signature] = ()
    """The predicates that a Prolog directive declares. They may have no clauses."""

    def evaluate_rules(
        self,
        executor: Executor,
        timeout_seconds: float,
        requested_predicates: Collection[str] = (),
        *,
        restricted: bool = False,
    ) -> GroundBackground | GroundingFailure:
        """Return the facts and what the rules derive, with the library predicates among `requested_predicates`.

        If `restricted`, only the rules that `requested_predicates` depend on are evaluated. Rules may not terminate, so
        they run in a worker of `executor`, which is killed after `timeout_seconds`.
        """
        facts = dict(self.facts)
        tables = facts
        selection = None
        if self.rules:
            selection = self.rules.select_rules(requested_predicates if restricted else None, facts)
            tables = {signature: rows for signature, rows in facts.items() if not self.rules.has_rules(signature)}
        requested_library = (key for key in _LIBRARY_PREDICATES if is_selected(key, requested_predicates))
        library_predicates = _exclude_defined(requested_library, facts)
        if not (selection or library_predicates):
            return GroundBackground(tables, notes=self.notes)
        job = self.file, selection, timeout_seconds
        [(_, outcome)] = executor.map(_evaluate_in_worker, library_predicates, [job], [timeout_seconds])
        if isinstance(outcome, WorkerFailure):
            outcome = GroundingFailure("timeout" if outcome.timed_out else "error", "")
        if isinstance(outcome, GroundingFailure):
            exceeded_timeout = timeout_seconds if outcome.status == "timeout" else None
            return outcome._replace(reason=messages.describe_unbounded_background(self.file, exceeded_timeout))
        return outcome._replace(
            tables=dict(sorted({**tables, **outcome.tables}.items())),
            notes=[*self.notes, *outcome.notes],
        )


def _exclude_defined(library_predicates: Iterable[Signature], tables: FactTables) -> tuple[Signature, ...]:
    """Return the `library_predicates` whose names `tables` does not define at any arity."""
    defined_names = {name for name, _ in tables}
    return tuple((name, arity) for name, arity in library_predicates if name not in defined_names)


def _evaluate_in_worker(
    library_predicates: tuple[Signature, ...], job: tuple[str, RuleSelection | None, float]
) -> GroundBackground | GroundingFailure:
    """Return the predicates that the rules of `job` derive, and the `library_predicates` that they do not redefine."""
    file, selection, timeout_seconds = job
    budget = Budget(timeout_seconds)
    try:
        derived = selection.evaluate_rules(library_predicates, budget) if selection else GroundBackground({})
        library_predicates = _exclude_defined(library_predicates, derived.tables)
        if derived.sources or not library_predicates:
            return derived
        reason = f"{file}: {format_indicator(library_predicates[0])} is not defined here, so it is a library predicate."
        library = load_in_prolog(PrologSources(file, (("empty.pl", ""),), library_predicates), reason, budget)
        return library._replace(tables=derived.tables)
    except MemoryError:
        return GroundingFailure("error", "")
    except BudgetExhaustedError:
        return GroundingFailure("timeout", "")


def load_in_prolog(sources: PrologSources, reason: str, budget: Budget) -> GroundBackground:
    """Return the predicates of `sources`. `reason` says why they need SWI-Prolog, in case it is not installed."""
    swipl.require_swipl(reason)
    session = swipl.get_prolog_session(sources)
    session.budget = budget
    tables, procedures, notes = session.load_predicates()
    return GroundBackground(tables, procedures, sources, notes, reachable_sources=sources)


def resolve_include(name: str, including_file: Path, root_file: Path, line: int) -> Path:
    """Return the path of the file `name`, which `including_file` includes on `line`.

    Raise InputError unless it is in the directory of `root_file`, or in a subdirectory.
    """
    try:
        path = (including_file.parent / name).resolve()
        root_directory = root_file.parent.resolve()
    except OSError, ValueError, RuntimeError:
        raise InputError(f"{including_file}, line {line}: {quote_value(name)} is not a valid path") from None
    if not path.is_relative_to(root_directory):
        raise InputError(
            f"{including_file}, line {line}: {quote_value(name)} is outside the directory of {root_file.name}, "
            "so it is not read. Move it into that directory."
        )
    return root_file.parent / path.relative_to(root_directory)


def group_atoms(atoms: Iterable[tuple[str, GroundTuple]]) -> dict[Signature, list[GroundTuple]]:
    """Return the distinct argument tuples of each predicate in `atoms`, sorted."""
    tables: dict[Signature, set[GroundTuple]] = {}
    for name, row in atoms:
        tables.setdefault((name, len(row)), set()).add(row)
    return {signature: sorted(rows, key=repr) for signature, rows in tables.items()}
