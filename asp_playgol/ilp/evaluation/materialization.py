"""Materializes procedures and learned predicates as tables of facts, for searches that cannot call them."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice, product

from asp_playgol.ilp.database import CallPattern, Constant, Database, GroundTuple, QueryError, Signature
from asp_playgol.ilp.evaluation.interpreter import DatalogProgram, TabledEvaluation
from asp_playgol.ilp.language import get_signature
from asp_playgol.logic.clauses import Clause
from asp_playgol.solver.budget import Budget, BudgetExhaustedError
lazy from asp_playgol.ilp.background.swipl import CallLimitError

MAX_MATERIALIZED_CONSTANTS = 2000
_MAX_ARGUMENT_PAIRS = 2500
_MAX_STEPS_PER_CALL = 300_000
_MAX_CONSECUTIVE_OVER_LIMIT = 8


def add_library_predicates(database: Database, library: Sequence[Clause], budget: Budget) -> Database:
    """Return `database` with the predicates that `library` defines.

    Each becomes a table, or a procedure if `database` has procedures or its evaluation exceeds `_MAX_STEPS_PER_CALL`.
    """
    if not library:
        return database
    program = DatalogProgram(library, database)
    tables = dict(database.tables)
    procedures = dict(database.procedures)
    cache: dict[tuple[str, CallPattern], Sequence[GroundTuple] | None] = {}

    def find_answers(name: str, patterns: Sequence[CallPattern]) -> list[Sequence[GroundTuple]]:
        answers = []
        for pattern in patterns:
            if (name, pattern) not in cache:
                evaluation = TabledEvaluation(program, name, pattern)
                cache[name, pattern] = evaluation.find_answers(budget, _MAX_STEPS_PER_CALL)
            if (rows := cache[name, pattern]) is None:
                raise QueryError
            answers.append(rows)
        return answers

    for name, arity in dict.fromkeys(get_signature(clause.head) for clause in library):
        procedures[name, arity] = find_answers
        if not database.procedures:
            with suppress(QueryError):
                [tables[name, arity]] = find_answers(name, [(None,) * arity])
                del procedures[name, arity]
    return Database(tables, procedures)


def materialize_procedures(database: Database, seed_constants: Iterable[Constant]) -> Database:
    """Return `database` with each procedure replaced by a table of its answers with 0, 1 and 2 leading arguments bound.

    The arguments are `seed_constants`, constants of the facts and, transitively, the constants in answers, up to
    `MAX_MATERIALIZED_CONSTANTS`. A binding pattern is abandoned after `_MAX_CONSECUTIVE_OVER_LIMIT` consecutive calls
    that exceed a Prolog limit; if any call does, those with short arguments are tried first.
    """
    if not database.procedures:
        return database
    tables: dict[Signature, dict[GroundTuple, None]] = {signature: {} for signature in database.procedures}
    constants = dict.fromkeys(seed_constants)
    over_limit_counts = Counter[tuple[Signature, int]]()

    def collect_answers(signature: Signature, argument_prefixes: Iterable[GroundTuple]) -> None:
        """Call `signature` with each of `argument_prefixes` bound, and record the answers and their constants."""
        name, arity = signature
        patterns = [prefix + (None,) * (arity - len(prefix)) for prefix in argument_prefixes if len(prefix) <= arity]
        if not patterns:
            return
        mode = signature, patterns[0].count(None)
        if over_limit_counts[mode] >= _MAX_CONSECUTIVE_OVER_LIMIT:
            return
        try:
            database.find_answers_in_batch(name, patterns)  # fills the procedure's cache, up to the first error
        except CallLimitError:
            patterns.sort(key=_compute_size_key)
        except QueryError:
            pass
        for pattern in patterns:
            try:
                rows = database.find_answers(name, pattern)
            except CallLimitError:
                over_limit_counts[mode] += 1
                if over_limit_counts[mode] >= _MAX_CONSECUTIVE_OVER_LIMIT:
                    return
            except QueryError:
                continue
            else:
                over_limit_counts[mode] = 0
                tables[signature].update(dict.fromkeys(rows))
                constants.update((value, None) for row in rows for value in row)

    with suppress(BudgetExhaustedError):  # the search that follows reports the timeout
        for signature in tables:
            collect_answers(signature, [()])
        constants.update(dict.fromkeys(islice(database.facts_by_constant, MAX_MATERIALIZED_CONSTANTS // 2)))
        processed_count = 0
        while new_constants := list(islice(constants, processed_count, MAX_MATERIALIZED_CONSTANTS)):
            processed_count += len(new_constants)
            for signature in tables:
                collect_answers(signature, [(constant,) for constant in new_constants])
        for signature in tables:
            collect_answers(signature, product(islice(constants, math.isqrt(_MAX_ARGUMENT_PAIRS)), repeat=2))
    return Database({**database.tables, **{signature: list(rows) for signature, rows in tables.items()}})


def _compute_size_key(pattern: CallPattern) -> tuple[tuple[int, str], ...]:
    """Return a sort key that orders calls by their longest argument, and then by each argument in turn."""
    sizes = [(len(str(value)), str(value)) for value in pattern if value is not None]
    return max(sizes, default=(0, "")), *sizes
