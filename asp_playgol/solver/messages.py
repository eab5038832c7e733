"""The text of a result's reason, hints and warnings, shared by all learners.

A message that starts with a space is appended to another reason.
"""

from collections.abc import Iterable, Sequence
from string import ascii_uppercase

from asp_playgol import limits
from asp_playgol.errors import quote_value
from asp_playgol.logic.clauses import Clause, format_clause
from asp_playgol.settings import BuildSettings

# Reasons for an unsolved task.

RESTRICTIVE_BIAS = " The directions or constraints of the bias may rule out the programs that fit."
PARTIAL_TABLES = " Predicates that SWI-Prolog runs were tried only on the constants nearest to the examples."
TAIL_RECURSION_ONLY = (
    " Recursive calls were tried only in a clause's last literal; for others, add a metarule such as "
    "P(A,B) :- Q(A,C), P(C,D), R(D,B)."
)
STATE_LIMIT = (
    f" Only the {limits.MAX_COMPLETE_SEARCH_STATES:,} states nearest to each input were searched, up to "
    f"{limits.MAX_COMPLETE_SEARCH_DISTANCE:,} calls away."
)


def describe_contradiction(first_example: str, second_example: str) -> str:
    return (
        f"These two examples contradict each other: {first_example} and {second_example}. "
        "Correct or remove one of them."
    )


def describe_unreachable_output(example: str, output_part: str) -> str:
    return f"No primitive can produce {output_part} in the example {example}. Correct the example or add a primitive."


def describe_approximate_program(outliers: str, program: Iterable[Clause], noise: int) -> str:
    """Return the reason for a `program` that has one outlier more than `noise` allows."""
    return (
        f"All examples but {outliers} fit this program: {' '.join(map(format_clause, program))} "
        f"Correct the example, or set build.noise to {noise + 1} to let it be wrong."
    )


def describe_memorized_examples(memorizing_count: int, clause_count: int) -> str:
    return (
        f"The shortest program found memorizes examples: {memorizing_count} of its {clause_count} clauses each name a "
        "constant and cover one positive example. Add examples or background knowledge, or raise build.timeout."
    )


def describe_exhausted_depth(max_clauses: int, remedies: str = "play tasks, primitives or metarules") -> str:
    return (
        f"The depth bound was exhausted: no program of at most {_format_clause_count(max_clauses)} fits. "
        f"Raise build.max_clauses, or add {remedies}."
    )


def describe_failed_clause_search(settings: BuildSettings) -> str:
    if settings.auto_noise:
        return (
            "No program was found that is shorter than the list of the positive examples. "
            "Add examples or background predicates."
        )
    return (
        f"No program of at most {_format_clause_count(settings.max_clauses)} was found. "
        "The search for generated clauses is not exhaustive. If examples may be wrong, set build.noise to auto. "
        "Otherwise add background predicates, or raise build.max_clauses, or max_vars or max_body in the bias."
    )


def describe_failed_heuristic_search(max_clauses: int) -> str:
    return (
        f"The heuristic search found no program of at most {_format_clause_count(max_clauses)}, but it is incomplete, "
        "so one may exist. Turn build.complete on, raise build.max_clauses, or add play tasks."
    )


def describe_timeout(
    depth: int | None, timeout_seconds: float, advice: str = "Raise build.timeout, or split the task into simpler ones."
) -> str:
    """Return the reason for a timeout. `depth` is the clause count that was being searched, if there is one."""
    depth_text = "" if depth is None else f" at depth {depth}"
    return f"Time ran out{depth_text} ({timeout_seconds:g} s). {advice}"


def describe_oversized_grounding(depth: int) -> str:
    return (
        f"No composition or loop fits, and time would run out at depth {depth}: the complete search is too "
        "large to ground there. Raise build.timeout, lower play.keep, or split the task into simpler ones."
    )


def describe_skipped_stages(stage_names: Sequence[str]) -> str:
    return f" build.without excluded {', '.join(stage_names)} from the search."


def describe_missing_metarule(arity: int, head_arities: Iterable[int], example: str) -> str:
    args = ",".join(ascii_uppercase[:arity])
    return (
        f"No metarule has arity {arity}, which the example {example} has: their heads have arity "
        f'{" or ".join(map(str, head_arities))}. Add one to metarules, such as "P({args}) :- Q({args})".'
    )


def describe_constant_limit(max_constants: int) -> str:
    return f" Only the {max_constants} most frequent constants, and those near the examples, were tried."


def describe_unbounded_background(file: str, timeout_seconds: float | None) -> str:
    """Return the reason for a grounding that exceeded `timeout_seconds` or, if that is None, the memory limit."""
    if timeout_seconds:
        limit = f"build.timeout ({timeout_seconds:g} s)"
        further_advice = ", or raise build.timeout"
    else:
        limit = f"the memory limit ({limits.MAX_WORKER_BYTES // 2**30} GiB)"
        further_advice = ""
    return (
        f"The background {file} did not finish grounding within {limit}. Add a bound to any rule that derives "
        f"infinitely many values, such as n(X+1) :- n(X){further_advice}."
    )


def _format_clause_count(clause_count: int) -> str:
    return "1 clause" if clause_count == 1 else f"{clause_count} clauses"


# Hints for the author of a domain.

EMIT_HINT = (
    "If steps only append to the output, keep it out of the state: return Emit(state, element), "
    "and set writes_list or writes_text."
)
NO_TESTS_HINT = "A loop needs a test to terminate, and the domain has none. Add tests, such as at_end and its negation."
STATE_COUNT_HINT = "The states are too many to enumerate. Remove from the state whatever no step or test reads."
DISTANCE_HINT = "Give the domain a distance: an estimate of the number of steps from a state to the goal."
PLAY_HINT = "There is no library. Set play.tasks above 0, so that loops and branches are learned first."


def describe_missing_negations(test_names: Sequence[str]) -> str:
    return (
        f"Clauses have no negation, so a branch needs the complement of its test. Add one for {', '.join(test_names)}, "
        f'as in "not_{test_names[0].removeprefix("is_")}": Not({test_names[0]}).'
    )


def describe_unbounded_steps(step_names: Sequence[str]) -> str:
    return (
        f"The states are too many to enumerate, since repeating {' or '.join(step_names)} keeps reaching new ones. "
        "Return None from such a step beyond the values that your tasks need."
    )


# Warnings.

POSITIVES_ONLY = (
    "With positive examples alone, no example refutes a program that is too general, as this one may be. "
    "Add negative examples."
)
BIAS_EXTENDED = (
    "No program of the bias's predicates alone was found, so constants, thresholds and negation were tried too. "
    "To do without them, set build.without to extensions."
)
COMPARISON_TIMED_OUT = (
    "Time ran out while other programs were being compared with this one. More time may find a better one."
)


def describe_search_timeout(timeout_seconds: float) -> str:
    return (
        f"Time ran out ({timeout_seconds:g} s) before the search had finished. This program fits the training "
        "examples, but a higher build.timeout may find a better one."
    )


def describe_unknown_answers(test_count: int, query_count: int, timeout_seconds: float | None) -> str:
    """Return the warning for unknown answers. `timeout_seconds` is None unless scoring reached build.timeout."""
    counts = [f"{count:,} of the {noun}" for count, noun in ((test_count, "tests"), (query_count, "queries")) if count]
    if timeout_seconds is None:
        cause = "Their evaluation exceeded a limit, raised an error or left a variable unbound."
    else:
        cause = f"Scoring reached build.timeout ({timeout_seconds:g} s): raise it."
    return f"The answer is unknown (null) for {' and '.join(counts)}. {cause}"


def describe_calls_over_limit(calls: Sequence[str]) -> str:
    return (
        f"{len(calls):,} of the search's background calls, such as {quote_value(calls[0])}, exceeded a Prolog limit "
        f"({limits.MAX_PROLOG_INFERENCES:,} inferences, {limits.MAX_PROLOG_ANSWERS:,} answers or "
        f"{limits.MAX_PROLOG_BYTES // 2**20} MiB). Programs that need those calls were skipped. "
        "If one is needed, table its predicate or make it faster."
    )


def describe_unusable_predicates(predicates: Iterable[str]) -> str:
    return f"No metarule has a body literal with the arity of {', '.join(predicates)}. Add one to use them."
