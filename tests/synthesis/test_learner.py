"""The learner on problems that users of other ILP systems have reported. The relational ones are in tests/ilp."""

import pytest
from support import SPECIAL_STRINGS, find_optimal_size, format_result_program, make_robot_world, solve_task

from asp_playgol import BuildFile, BuildSettings, DomainSpec, InputError, PlaySettings, Task, build, learn

ROBOTS = DomainSpec.find("robots")
THREE_STEPS = [[make_robot_world((1, 1)), make_robot_world((3, 2))]]


def test_positive_examples_suffice():
    assert solve_task("strings-paper", [["ab", "A"], ["cd", "C"]], query=["ef"]).answers == ["E"]


def test_reason_names_an_unreachable_output():
    result = solve_task("strings-paper", [["xa", "x"], ["a", "ab"]])
    assert result.status == "no_program"
    assert 'No primitive can produce "b" (from character 2) in the example "a" → "ab"' in result.reason


@pytest.mark.parametrize("timeout", [0, -1, float("nan"), float("inf")])
def test_timeout_must_be_positive_and_finite(timeout):
    with pytest.raises(InputError, match="timeout: expected seconds above 0"):
        BuildSettings(timeout=timeout)


@pytest.mark.slow
def test_oversized_task_times_out(workers):
    texts = ["".join(chr(97 + (n * n + k) % 26) for n in range(3000)) for k in range(5)]
    task = Task("huge", [[text, text[::-1][::3] + text[::7]] for text in texts])
    file = BuildFile(DomainSpec.find("strings"), [task], PlaySettings(tasks=0), BuildSettings(timeout=1))
    [result] = build(file, jobs=workers).tasks
    assert result.status == "timeout"
    assert "build.timeout" in result.reason


def test_raising_max_clauses_does_not_enlarge_the_program():
    assert [solve_task(ROBOTS, THREE_STEPS, max_clauses=bound).clauses for bound in (2, 3)] == [2, 2]


def test_reason_names_an_exhausted_clause_bound():
    result = solve_task(ROBOTS, THREE_STEPS, max_clauses=1)
    assert result.status == "no_program"
    assert "no program of at most 1 clause fits" in result.reason


def test_result_is_independent_of_earlier_tasks(workers, strings_library):
    task, other = Task("f", [["Ann Lee", "L, A"], ["Jo March", "M, J"]]), Task("g", [["1-2", "2"]])
    tasks = [entry for n in range(2) for entry in (Task(f"other{n}", other.train), Task(f"f{n}", task.train))]
    report = build(BuildFile(DomainSpec.find("strings"), tasks), library=strings_library, jobs=workers)
    fresh = format_result_program(solve_task("strings", task.train, library=strings_library))
    assert {format_result_program(result).replace(result.predicate, "f") for result in report.tasks[1::2]} == {fresh}


def test_minimality_is_claimed_only_when_proved():
    train = [[make_robot_world((1, 1)), make_robot_world((5, 1))]]
    heuristic, proved = solve_task(ROBOTS, train), solve_task(ROBOTS, train, prove_minimal=True)
    assert (heuristic.clauses, heuristic.minimal, proved.clauses, proved.minimal) == (3, False, 2, True)


def test_held_out_accuracy_reveals_overfitting():
    assert solve_task("strings-paper", [["aba", "a"], ["coc", "c"]], test=[["xyz", "z"], ["pop", "p"]]).accuracy == 0.5


@pytest.mark.parametrize(("train", "negative"), [([["a", "x"], ["a", "y"]], []), ([["a", "x"]], [["a", "x"]])])
def test_contradiction_cites_both_examples(train, negative):
    result = solve_task("strings", train, negative=negative)
    assert result.status == "no_program"
    assert result.reason.count('"a" → ') == 2


@pytest.mark.parametrize("pair", [["", ""], ["a", ""]])
def test_empty_strings_are_values(pair):
    assert solve_task("strings", [pair], query=[pair[0]]).answers == [""]


@pytest.mark.parametrize("text", SPECIAL_STRINGS)
def test_special_characters_are_escaped_in_programs_and_encodings(text):
    result = solve_task("strings", [["q", f"{text}q"], ["z", f"{text}z"]], query=["k"])
    assert result.answers == [f"{text}k"]
    assert find_optimal_size(result.encoding) == result.clauses


NOISY_EXAMPLES = [["ab", "A"], ["cd", "C"], ["ef", "E"], ["gh", "x"], ["ij", "I"]]


def test_reason_names_the_outlier_when_noise_is_zero():
    reason = solve_task("strings", NOISY_EXAMPLES, complete=False).reason
    assert 'All examples but "gh" → "x" fit this program: f(A,B):-upper1(A,B).' in reason


def test_noise_lists_the_outlier():
    result = solve_task("strings", NOISY_EXAMPLES, noise=1)
    assert (format_result_program(result), result.outliers) == ("f(A,B):-upper1(A,B).", [["gh", "x"]])


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.slow
def test_dependent_learning_builds_on_solved_tasks(jobs):
    tasks = [
        Task(name, [[make_robot_world((1, 1)), make_robot_world(end)]])
        for name, end in [("far", (5, 3)), ("near", (3, 2))]
    ]
    file = BuildFile(ROBOTS, tasks, PlaySettings(tasks=0), BuildSettings(max_clauses=2, dependent=True))
    far, _ = build(file, jobs=jobs).tasks
    assert format_result_program(far).startswith("far(A,B):-near(A,C),near(C,B).")
    assert not solve_task(ROBOTS, tasks[0].train, max_clauses=2).solved


@pytest.mark.parametrize("example_count", [5, 200])
@pytest.mark.slow
def test_noise_applies_to_long_sequences(strings_library, example_count):
    names = [
        ("Ann" + "e" * (n % 5), "Lee" + "ds" * (n % 3) + chr(97 + n % 26), 7 * n + 5) for n in range(example_count)
    ]
    names = [(chr(65 + n % 26) + first.lower(), last, age) for n, (first, last, age) in enumerate(names)]
    train = [[f"{first} {last} {age}", f"{age}: {last.upper()}, {first[0]}."] for first, last, age in names]
    train[1][1] = train[1][1].replace("LEE", "LE")
    assert solve_task("strings", train, library=strings_library, noise=1).outliers == [train[1]]


def test_outliers_never_include_every_example(workers):
    result = learn([["ab", "a"]], play=PlaySettings(tasks=0), settings=BuildSettings(noise=5), jobs=workers)
    assert (result.solved, result.outliers) == (True, [])
