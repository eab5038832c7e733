"""Learning a column's program from a sample of its rows, and validating it on all labeled rows."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from types import MappingProxyType
from typing import NamedTuple

from asp_playgol import limits
from asp_playgol.errors import quote_value
from asp_playgol.fill.abstention.evidence import collect_evidence
from asp_playgol.fill.abstention.policy import AbstentionPolicy
from asp_playgol.fill.abstention.prediction import RowPrediction
from asp_playgol.fill.abstention.redaction import center_result_thresholds, redact_evidence
from asp_playgol.fill.abstention.weights import DEFAULT_MIN_CONFIDENCE
from asp_playgol.fill.exceptions import MIN_GAIN, have_new_symbols, iter_earlier_rows, measure_filled_share
from asp_playgol.fill.features.program import ProgramFeatures
from asp_playgol.fill.lookups import LookupTable, propose_lookup_constants
from asp_playgol.fill.search.label_noise import LabelNoiseModel, Mismatch, compute_max_label_errors
from asp_playgol.fill.search.problem import ColumnProblem, ColumnResult
from asp_playgol.fill.search.worker_entry import solve_column_problem
from asp_playgol.fill.whitespace import find_stray_whitespace
from asp_playgol.io.tables.table import Columns, TableRow, format_row_numbers, list_input_texts
from asp_playgol.io.token_patterns import list_token_patterns
from asp_playgol.programs.runner import Runner
from asp_playgol.programs.storage.formats import SavedProgram
from asp_playgol.synthesis.learner import SynthesisLearner
from asp_playgol.workers.executor import Executor, WorkerFailure

FILL_DOMAIN = "strings"
_MAX_EXAMPLES = 150
_MAX_QUERIES = 40
_MIN_LENGTH_LIMIT = 200
"""The search omits an input that exceeds both this length and four times the labeled median. It is still filled."""


class ColumnData(NamedTuple):
    """The names of a target column and its sources, and their rows."""

    columns: Columns
    rows: Sequence[TableRow]
    no_answer_rows: Sequence[TableRow] = ()
    """The rows that are labeled as having no answer. They are not among `rows`."""

    @property
    def labeled_rows(self) -> list[TableRow]:
        return [row for row in self.rows if row.expected_output and not row.unreadable_reason]


class LearnedColumn(NamedTuple):
    """The outcome of learning one column."""

    program: SavedProgram | None
    reason: str | None = None
    """Why `program` is None."""
    outliers: Sequence[RowPrediction] = ()
    """The labeled rows on which the program fails. Probable label errors have the program's answer."""
    policy: AbstentionPolicy | None = None
    """The policy for this column. Unlike `program`, it has the labeled inputs and the unredacted evidence."""
    timed_out: bool = False
    """The search timed out, so every answer of `program` is withheld."""
    corrections: Mapping[TableRow, str] = MappingProxyType({})
    """The labels without their stray whitespace."""


def learn_columns(
    columns: Sequence[ColumnData],
    learner: SynthesisLearner,
    executor: Executor,
    timeout: float,
    lookups: Sequence[LookupTable] = (),
    min_confidence: float = DEFAULT_MIN_CONFIDENCE,
) -> list[LearnedColumn]:
    """Return the outcome for each of `columns`, within `timeout` seconds each.

    Stray whitespace in a label is ignored.
    """
    corrections_by_column = [find_stray_whitespace(column.labeled_rows) for column in columns]
    corrected_columns = list(map(_correct_labels, columns, corrections_by_column))
    learned_columns = _search_columns(corrected_columns, learner, executor, timeout, lookups, min_confidence)
    return [
        learned._replace(corrections=corrections)
        for learned, corrections in zip(learned_columns, corrections_by_column, strict=True)
    ]


def _correct_labels(column: ColumnData, corrections: dict[TableRow, str]) -> ColumnData:
    rows = [row._replace(expected_output=corrections[row]) if row in corrections else row for row in column.rows]
    return column._replace(rows=rows)


def _search_columns(
    columns: Sequence[ColumnData],
    learner: SynthesisLearner,
    executor: Executor,
    timeout: float,
    lookups: Sequence[LookupTable],
    min_confidence: float,
) -> list[LearnedColumn]:
    """Return the outcome for each of `columns`, with one call to a worker for each whose labels are consistent."""
    learned_columns = {
        index: LearnedColumn(None, reason)
        for index, column in enumerate(columns)
        if (reason := _describe_contradiction(column.labeled_rows))
    }
    pending_indices = [index for index in range(len(columns)) if index not in learned_columns]
    problems = [_create_problem(columns[index], lookups, timeout) for index in pending_indices]
    start_time, remaining_seconds = time.monotonic(), {}
    for problem_index, outcome in executor.map(solve_column_problem, learner, problems, [timeout] * len(problems)):
        index = pending_indices[problem_index]
        remaining_seconds[index] = timeout - (time.monotonic() - start_time)
        if isinstance(outcome, WorkerFailure) and not outcome.timed_out:
            reason = "The worker process was killed, crashed or ran out of memory."
            learned_columns[index] = LearnedColumn(None, reason)
        else:
            result = ColumnResult(timed_out=True) if isinstance(outcome, WorkerFailure) else outcome
            learned = _validate_result(columns[index], result, timeout, min_confidence)
            learned_columns[index] = learned._replace(timed_out=result.timed_out)

    def search_rows(column: ColumnData, seconds: float) -> ColumnResult | WorkerFailure:
        [(_, outcome)] = executor.map(
            solve_column_problem, learner, [_create_problem(column, lookups, seconds)], [seconds]
        )
        return outcome

    for index, seconds in remaining_seconds.items():
        learned_columns[index] = _allow_exceptions(
            columns[index], learned_columns[index], search_rows, seconds, min_confidence
        )
    return [learned_columns[index] for index in range(len(columns))]


def _allow_exceptions(
    column: ColumnData,
    learned: LearnedColumn,
    search_rows: Callable[[ColumnData, float], ColumnResult | WorkerFailure],
    timeout: float,
    min_confidence: float,
) -> LearnedColumn:
    """Return `learned`, or a program of the earlier labels that fills more rows and fails only on unusual rows."""
    deadline = time.monotonic() + timeout
    share = measure_filled_share(learned.policy, column.rows)
    for rows in iter_earlier_rows(column.rows):
        if share + MIN_GAIN >= 1 or (seconds := deadline - time.monotonic()) <= 0:
            break
        result = search_rows(column._replace(rows=rows), seconds)
        if isinstance(result, ColumnResult) and result.clauses:
            candidate = _validate_result(column, result, seconds, min_confidence, allows_exceptions=True)
            if (candidate_share := measure_filled_share(candidate.policy, column.rows)) > share + MIN_GAIN:
                learned, share = candidate, candidate_share
    return learned


def _find_majority_labels(labeled_rows: Sequence[TableRow]) -> dict[str, str]:
    """Return the most frequent label of each input, in the order of `labeled_rows`."""
    pair_counts = Counter((row.input_text, row.expected_output) for row in labeled_rows).most_common()
    majority_labels = dict(reversed([pair for pair, _ in pair_counts]))
    return {row.input_text: majority_labels[row.input_text] for row in labeled_rows}


def _describe_contradiction(labeled_rows: Sequence[TableRow]) -> str | None:
    """Return a message if equal inputs have different labels more often than label noise explains."""
    labels = _find_majority_labels(labeled_rows)
    minority_rows = [row for row in labeled_rows if row.expected_output != labels[row.input_text]]
    if len(minority_rows) <= compute_max_label_errors(len(labeled_rows)):
        return None
    text = minority_rows[0].input_text
    majority_row = next(row for row in labeled_rows if row.input_text == text and row.expected_output == labels[text])
    first, second = sorted((majority_row.number, minority_rows[0].number))
    return (
        f"Rows {first} and {second} have the same input and different labels. Does the label depend on another column?"
    )


def _create_problem(column: ColumnData, lookups: Sequence[LookupTable], timeout: float) -> ColumnProblem:
    """Return the problem for a worker, with samples of the labeled and the unlabeled rows of `column`."""
    labels = _find_majority_labels(column.labeled_rows)
    median_length = sorted(map(len, labels))[len(labels) // 2]
    max_length = max(_MIN_LENGTH_LIMIT, 4 * median_length)
    labeled_inputs = [text for text in labels if len(text) <= max_length]
    examples = [(text, labels[text]) for text in _sample_by_pattern(labeled_inputs, _MAX_EXAMPLES)]
    unlabeled_rows = [row for row in column.rows if not (row.expected_output or row.unreadable_reason)]
    unlabeled_inputs = [text for text in list_input_texts(unlabeled_rows) if len(text) <= max_length]
    queries = _sample_by_pattern([text for text in dict.fromkeys(unlabeled_inputs) if text not in labels], _MAX_QUERIES)
    strided_sample = unlabeled_inputs[:: len(unlabeled_inputs) // _MAX_QUERIES + 1]
    column_sample = [*strided_sample, *(text for text in queries if text not in strided_sample)]
    lookup_constants = propose_lookup_constants(lookups, examples)
    return ColumnProblem(column.columns.target, examples, queries, column_sample, lookup_constants, timeout)


def _validate_result(
    column: ColumnData, result: ColumnResult, timeout: float, min_confidence: float, *, allows_exceptions: bool = False
) -> LearnedColumn:
    """Return the program of `result` with its abstention evidence, unless it fails on too many labeled rows.

    If `allows_exceptions`, it may instead fail on any rows that it does not answer or that have a new symbol.
    """
    labeled_rows = column.labeled_rows
    if not result.clauses:
        return LearnedColumn(None, _describe_search_failure(labeled_rows, result, timeout))
    predicate = str(result.clauses[0].head.predicate)
    source_names = tuple(column.columns.sources)
    program = SavedProgram(FILL_DOMAIN, {}, column.columns.target, predicate, result.clauses, source_names)
    result = center_result_thresholds(result, program, labeled_rows)
    program = replace(program, clauses=result.clauses)

    runner = Runner(program)
    answers = dict(zip(labeled_rows, runner.run_on_texts([row.input_text for row in labeled_rows]), strict=True))
    correct_rows = [row for row in labeled_rows if answers[row] == row.expected_output]
    failed_rows = [row for row in labeled_rows if answers[row] != row.expected_output]
    max_errors = compute_max_label_errors(len(labeled_rows))
    if allows_exceptions:
        answered_rows = [row for row in failed_rows if answers[row]]
        if not failed_rows or not have_new_symbols(
            ProgramFeatures.from_clauses(program.clauses), answered_rows, correct_rows
        ):
            return LearnedColumn(None)
    elif len(failed_rows) > max_errors:
        reason = (
            f"At most {max_errors:,} of {len(labeled_rows):,} labeled rows may be label errors, "
            f"but the best program fails on {format_row_numbers([row.number for row in failed_rows])}."
        )
        return LearnedColumn(None, reason)

    inputs = [text for text in list_input_texts(column.rows) if len(text) <= limits.MAX_TEXT_LENGTH]
    correct_inputs = [row.input_text for row in correct_rows]
    evidence = collect_evidence(
        result, runner, correct_rows, failed_rows, inputs, list_input_texts(column.no_answer_rows)
    )
    policy = AbstentionPolicy(program, evidence, runner, correct_inputs, min_confidence)
    policy.conventions.observe_rows(inputs)
    noise_model = LabelNoiseModel(correct_inputs)
    outliers = []
    for row in failed_rows:
        is_label_error = noise_model.is_label_error(Mismatch(row.input_text, row.expected_output, answers[row]))
        outliers.append(RowPrediction(row, answers[row] if is_label_error else None))
    redacted_evidence = redact_evidence(program, evidence, policy, column.rows)
    return LearnedColumn(replace(program, abstention_evidence=redacted_evidence), outliers=outliers, policy=policy)


def _describe_search_failure(labeled_rows: Sequence[TableRow], result: ColumnResult, timeout: float) -> str:
    """Return why `result` has no program, and what the user can change."""
    if result.unreachable_output:
        text, suffix = result.unreachable_output
        row = next(row for row in labeled_rows if row.input_text == text)
        cause = (
            f"In row {row.number}, {quote_value(suffix)} cannot be derived "
            f"from {quote_value(row.input_value)}. "
            "If it comes from elsewhere, add that column with --from or that table with --lookup."
        )
    elif result.timed_out:
        cause = f"The search timed out after {timeout:g} s (--timeout)."
    else:
        cause = "No program within the search bounds is consistent with all labeled rows."
    return f"{cause} It may help to fill an intermediate column first, and use that as a source."


def _sample_by_pattern(texts: Sequence[str], sample_size: int) -> list[str]:
    """Return up to `sample_size` of `texts`, stratified by token pattern: round-robin, common patterns first."""
    texts_by_pattern = defaultdict[str, list[str]](list)
    for text, pattern in zip(texts, list_token_patterns(texts), strict=True):
        texts_by_pattern[pattern].append(text)
    groups = sorted(texts_by_pattern.values(), key=len, reverse=True)[:sample_size]
    # A stride covers the whole table. Adjacent rows of a sorted table share properties that the others lack.
    strided_groups = (group[:: max(len(group) * len(groups) // sample_size, 1)][:sample_size] for group in groups)
    sample = [text for text in chain.from_iterable(zip_longest(*strided_groups)) if text]
    padding = chain.from_iterable(group[:sample_size] for group in groups)
    return list(dict.fromkeys([*sample, *padding]))[:sample_size]
