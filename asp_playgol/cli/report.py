"""Text reports of play and of a build."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from asp_playgol.errors import quote_value
from asp_playgol.logic.clauses import format_clause
from asp_playgol.logic.higher_order import fold_program
from asp_playgol.synthesis.play.statistics import PlayStatistics
from asp_playgol.tasks import Result, Task

_MAX_LISTED_OUTLIERS = 20


def format_count(count: int, noun: str) -> str:
    """Return `count` and `noun`, which is in the plural unless `count` is 1."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def format_play_summary(statistics: PlayStatistics) -> str:
    """Return one line with the origin and size of the library."""
    if statistics.source == "none":
        return "No play."
    library_size = format_count(statistics.predicates, "predicate")
    if statistics.source != "played":
        return f"Library from the {statistics.source}: {library_size}."
    tasks = format_count(statistics.tasks, "task")
    summary = (
        f"Play: {statistics.solved:,} of {tasks} solved in {statistics.seconds:.1f} s; {library_size} in the library."
    )
    if statistics.timed_out:
        return f"{summary} Play reached play.timeout, so another run may give other results. Raise it to finish play."
    return f"{summary} Play ended early, so the library is not cached." if statistics.cut_short else summary


def format_result(task: Task, result: Result) -> Iterator[str]:
    """Yield the lines of the `result` of `task`. All but the clauses are comments, so the output loads as Prolog."""
    name = quote_value(result.name)[1:-1]
    if result.clauses is None:
        yield from _format_unsolved_task(name, result)
    else:
        yield from _format_solved_task(name, task, result, result.clauses)
    yield from _format_scores(task, result)
    yield from (f"% Warning: {warning}" for warning in result.warnings)
    for alternative in result.alternatives:
        yield f"% Next best, at {alternative.cost} bits against {result.cost}:"
        clauses = fold_program(alternative.program, alternative.clauses, result.abstractions)
        yield from (f"%   {format_clause(clause)}" for clause in clauses[: alternative.clauses])
    yield ""


def _format_unsolved_task(name: str, result: Result) -> Iterator[str]:
    """Yield the status, the reason and any approximate program."""
    yield f"% {name}: {result.status.replace('_', ' ')} after {result.seconds:.2f} s"
    yield f"% {result.reason}".replace("\n", "\n% ")
    if result.training:
        yield f"% Best so far, with {result.training}:"
        yield from (f"%   {format_clause(clause)}" for clause in result.program)


def _format_solved_task(name: str, task: Task, result: Result, clause_count: int) -> Iterator[str]:
    """Yield the heading, the task's `clause_count` clauses, and the answers to its queries."""
    program_size = format_count(clause_count, "clause")
    heading_parts = [f"{program_size} (minimal)" if result.minimal else program_size]
    if result.accuracy is not None:
        test_count = len(task.test) + len(task.test_negative) - result.unknown_test_count
        heading_parts.append(f"test {round(result.accuracy * test_count)}/{test_count}")
    if result.unknown_test_count:
        heading_parts.append(f"{format_count(result.unknown_test_count, 'test')} unknown")
    heading_parts.append(f"{result.seconds:.2f} s")
    if result.timed_out:
        heading_parts.append("timed out")
    yield f"% {name}: {', '.join(heading_parts)}"
    for clause, metarule in zip_longest(result.higher_order[:clause_count], result.metarules[:clause_count]):
        yield format_clause(clause) + (f"  % {' '.join(metarule.split())}" if metarule else "")
    for query, answer in zip(task.query, result.answers, strict=True):
        yield f"% {quote_value(query)} → {quote_value(answer)}"


def _format_scores(task: Task, result: Result) -> Iterator[str]:
    """Yield the confusion matrices and the misclassified training examples."""
    if result.training and result.outliers:
        yield f"% Training: {result.training}."
    if result.test and (balanced_accuracy := result.test.balanced_accuracy) is not None:
        yield f"% Test: {result.test}; balanced accuracy {balanced_accuracy:.1%}."
    elif result.test and not task.test_negative:
        yield "% The test has only positive examples, so it measures recall. Add test_negative."
    yield from (f"% Outlier: {quote_value(example)}" for example in result.outliers[:_MAX_LISTED_OUTLIERS])
    if len(result.outliers) > _MAX_LISTED_OUTLIERS:
        yield f"% {format_count(len(result.outliers) - _MAX_LISTED_OUTLIERS, 'more outlier')}, which --json lists."


def _list_library_predicates(result: Result) -> Iterable[str]:
    """Return the library predicates that the task's clauses call, under their printed (higher-order) names."""
    if not result.abstractions:
        return result.library_used
    clause_pairs = zip(result.program[: result.clauses], result.higher_order, strict=False)
    return dict.fromkeys(
        str(printed_literal.predicate)
        for first_order_clause, printed_clause in clause_pairs
        for literal, printed_literal in zip(first_order_clause.body, printed_clause.body, strict=True)
        if literal.predicate in result.library_used
    )


def format_build_summary(results: Sequence[Result], unfinished_count: int) -> Iterator[str]:
    """Yield the lines on library use and accuracy over `results`. `unfinished_count` further tasks have no result."""
    if usage_counts := Counter(name for result in results for name in _list_library_predicates(result)):
        predicates = format_count(len(usage_counts), "library predicate")
        saved_clauses = format_count(sum(result.clauses_saved for result in results), "clause")
        yield f"% The programs use {predicates}, which saved {saved_clauses}:"
        yield from (f"%   {count:3} {name}" for name, count in usage_counts.most_common())
    solved = [result for result in results if result.solved]
    accuracies = [result.accuracy for result in solved if result.accuracy is not None]
    summary = f"% Solved {len(solved):,} of {format_count(len(results) + unfinished_count, 'task')}"
    if accuracies:
        mean_accuracy = sum(accuracies) / len(accuracies)
        if len(accuracies) == len(solved):
            summary += f"; their test accuracy is {mean_accuracy:.1%}"
        else:
            summary += f"; test accuracy is {mean_accuracy:.1%} for the {len(accuracies):,} with a score"
    yield f"{summary}."
    if unknown_counts := [result.unknown_test_count for result in solved if result.unknown_test_count]:
        tests, tasks = format_count(sum(unknown_counts), "test"), format_count(len(unknown_counts), "solved task")
        yield f"% Not scored, as the answer is unknown: {tests} of {tasks}."
    if timed_out_count := sum(result.timed_out for result in solved):
        tasks = format_count(timed_out_count, "solved task")
        yield f"% {tasks} timed out, so a higher build.timeout may change the result."
    if unfinished_count:
        yield f"% The run ended before {format_count(unfinished_count, 'task')} had finished."
