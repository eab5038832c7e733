"""The stages `pipelines` and `pipeline-cases`, from examples to exported programs."""

from itertools import accumulate
from random import Random

import pytest
from support import format_result_program, needs_prolog, run_prolog, solve_task

from asp_playgol import DomainSpec, Runner, SavedProgram, explain, to_python
from asp_playgol.logic.library import Library
from asp_playgol.logic.parser import parse_clause
from asp_playgol.logic.program import from_clauses

SPEC = DomainSpec.find("lists")
FUNCTIONS = {
    "scan": lambda items: sorted(accumulate(item * item for item in items if item % 2)),
    "zip": lambda items: [3 * (a + b) for a, b in zip(items, sorted(items), strict=True)],
    "argument": lambda items: [item - min(items) for item in items],
    "inner_loop": lambda items: [items.count(item) for item in items],
    "fold": lambda items: [sum(accumulate(items, max))],
    "concatenation": lambda items: [sum(items), *sorted(items)],
}


def generate_examples(function, count):
    random = Random(3)
    lists = [[random.randint(1, 9) for _ in range(random.randint(4, 8))] for _ in range(count)]
    return [[items, function(items)] for items in lists]


def solve_function(function, example_count=5, **options):
    examples = generate_examples(function, example_count + 10)
    return solve_task(SPEC, examples[:example_count], test=examples[example_count:], without=["lines"], **options)


@pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)
@pytest.mark.sampled
def test_pipeline_is_learned_and_exported(function):
    result = solve_function(function)
    assert (result.stage, result.accuracy) == ("pipelines", 1)
    assert None not in result.metarules
    program, module = SavedProgram("lists", {}, result.predicate, result.predicate, result.program), {"__name__": "f"}
    exec(to_python(program), module)
    for items in ([8, 3, 3, 21, 4], [7] * 50):
        assert Runner(program)(items) == module[result.predicate](items) == function(items)
    assert "`" not in explain(program)


@needs_prolog
def test_nested_loop_runs_in_prolog(tmp_path):
    result = solve_function(FUNCTIONS["inner_loop"])
    source = f"{format_result_program(result)}\n{SPEC.load().prolog}"
    assert run_prolog(tmp_path, source, f"transform({result.predicate},[5,2,5],X), writeln(X)").strip() == "[2,1,2]"


def test_library_loop_replaces_an_invented_one():
    clauses = ["each(A,A,_):-at_end(A).", "each(A,B,K):-not_at_end(A),change1(A,C,K),each(C,B,K)."]
    library = Library(from_clauses(map(parse_clause, clauses)), {"each": 12})
    with_library, without_library = (solve_function(FUNCTIONS["fold"], library=item) for item in (library, Library()))
    assert with_library.library_used == ["each"]
    assert with_library.clauses < without_library.clauses


def test_case_tree_has_pipelines_as_leaves():
    result = solve_function(lambda items: [sum(items)] if items[0] > items[1] else sorted(items), example_count=12)
    assert (result.stage, result.accuracy) == ("pipeline-cases", 1)


def test_max_clauses_excludes_a_pipeline():
    assert not solve_function(FUNCTIONS["inner_loop"], max_clauses=3, timeout=1).solved


def test_large_numbers_are_exact():
    train = [[[10**9 + 1, 4, 3], [10**9 + 8]], [[5, 10**12], [10**12 + 5]], [[2, 2, 7, 1], [12]]]
    assert solve_task(SPEC, train, query=[[1, 2, 10**30]], without=["lines"]).answers == [[10**30 + 3]]
