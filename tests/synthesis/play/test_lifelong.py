"""`build --save-library`: solved tasks, their shared fragments and new instances of abstractions join the library."""

from random import Random

import pytest
from support import solve_task

from asp_playgol import (
    Aborted,
    BuildFile,
    BuildSettings,
    Domain,
    DomainSpec,
    Library,
    PlaySettings,
    Result,
    Task,
    build,
    read_library,
)
from asp_playgol.domain.interpreter import Interpreter
from asp_playgol.logic.metarules import find_matching_metarule, parse_metarules
from asp_playgol.logic.program import PARAMETER, Call, to_clauses, unfold_predicate
from asp_playgol.synthesis.play.lifelong import extend_library

STRINGS = DomainSpec.find("strings")
COUNTER = Domain(
    steps={"up": lambda n: n + 1, "double": lambda n: 2 * n, "add": lambda n, amount: n + amount}, curried=["add"]
)
UP, DOUBLE = Call("up"), Call("double")
HOST = Task("host", [["ann@example.org", "EXAMPLE"], ["b.okafor@river.net", "RIVER"], ["jo99@my-shop.io", "MY-SHOP"]])
GREETING = "{name: greeting, train: [[ann, Dear ann], [bo, Dear bo], [cyril, Dear cyril]]}"


def extend_with_sequences(library, **bodies):
    """Return `library` extended with one solved task of COUNTER for each of `bodies`."""
    solutions = [
        (Task(name, [[1, 1], [5, 5]]), Result(name, "solved", predicate=name, program=[*to_clauses({name: (body,)})]))
        for name, body in bodies.items()
    ]
    return extend_library(COUNTER, library, solutions, higher_order=False)


def list_visible_bodies(library):
    return [unfold_predicate(name, library.definitions)[name][0] for name in library.costs]


def test_a_shared_fragment_keeps_a_shared_constant_and_takes_a_varying_one():
    library = extend_with_sequences(
        Library(),
        first=(Call("add", 7), DOUBLE, Call("add", 3), DOUBLE),
        second=(UP, Call("add", 7), DOUBLE, Call("add", 4)),
    )
    assert list_visible_bodies(library)[0] == (Call("add", 7), DOUBLE, Call("add", PARAMETER))
    assert {call.constant for call in library.list_constant_calls()} == {7, 3, 4}


def test_a_fragment_is_shared_with_a_task_of_an_earlier_run():
    library = extend_with_sequences(Library(), first=(UP, DOUBLE, DOUBLE, UP))
    library = extend_with_sequences(library, second=(DOUBLE, DOUBLE, UP, UP))
    assert (DOUBLE, DOUBLE, UP) in list_visible_bodies(library)


def test_duplicate_and_equivalent_tasks_are_merged():
    library = extend_with_sequences(Library(), first=(UP, DOUBLE), duplicate=(UP, DOUBLE), equivalent=(DOUBLE, UP, UP))
    assert list(library.definitions) == ["first"]


@pytest.mark.parametrize("seed", range(5))
def test_every_task_has_an_equivalent_predicate_of_metarule_instances(seed):
    random = Random(seed)
    calls = [UP, DOUBLE, Call("add", 5), Call("add", 9)]
    bodies = {f"task{index}": tuple(random.choices(calls, k=random.randint(2, 6))) for index in range(8)}
    library = extend_with_sequences(Library(), **bodies)

    def compute_outputs(name, definitions):
        return [Interpreter(COUNTER, definitions).find_first_answer(Call(name), number) for number in (0, 100)]

    names = [
        name
        for name, body in zip(library.costs, list_visible_bodies(library), strict=True)
        if PARAMETER not in [call.constant for call in body]
    ]
    library_outputs = [compute_outputs(name, library.definitions) for name in names]
    assert all(compute_outputs(name, {name: (body,)}) in library_outputs for name, body in bodies.items())
    metarules = parse_metarules(COUNTER.metarules)
    assert all(find_matching_metarule(clause, metarules) for clause in to_clauses(library.definitions))


def test_a_saved_task_is_reused_and_saving_it_again_adds_nothing(workers, strings_library, tmp_path):
    path, file = tmp_path / "library.json", BuildFile(STRINGS, [HOST])
    report = build(file, library=strings_library, save_library=path, jobs=workers)
    library = read_library(path, STRINGS)
    assert library.costs == report.saved_library.costs
    assert strings_library.definitions.items() <= library.definitions.items()
    assert "example" not in library.examples.get("host", "")
    train = [[text, f"<{host}>"] for text, host in HOST.train]
    assert "host" in solve_task(STRINGS, train, library=library).library_used
    build(file, library=path, save_library=path, jobs=workers)
    assert read_library(path, STRINGS).definitions == library.definitions


def test_a_higher_order_predicate_is_applied_to_a_solved_task(workers, strings_library, tmp_path):
    words = ["ab", "cde", "fghi", "jk", "lmnop"]
    tasks = [
        Task("dot", [[word, f"{word[0].upper()}."] for word in words]),
        Task("same", [[f"{word} 1, {word}"] * 2 for word in words]),
    ]
    report = build(BuildFile(STRINGS, tasks), library=strings_library, save_library=tmp_path / "l.json", jobs=workers)
    train = [[word, "".join(f"{letter}." for letter in word.upper()) + "!?"] for word in words]
    result = solve_task(STRINGS, train, library=report.saved_library)
    assert str(result.higher_order[0]) == "f(A,B):-until(A,C,at_end,dot),write_text(C,B,'!?')."


def test_a_dependent_build_saves_tasks_that_call_each_other(workers, tmp_path):
    domain = Domain(steps={"up": lambda number: number + 1 if number < 30 else None})
    tasks = [Task("two", [[0, 2]]), Task("four", [[0, 4]])]
    file = BuildFile(domain, tasks, PlaySettings(tasks=0), BuildSettings(max_clauses=1, dependent=True))
    library = build(file, save_library=tmp_path / "library.json", jobs=workers).saved_library
    assert list_visible_bodies(library) == [(UP,) * 2, (UP,) * 4]


def test_a_library_that_changes_during_the_build_is_not_overwritten(workers, tmp_path):
    path = tmp_path / "library.json"
    file = BuildFile(STRINGS, [Task("head", [["ab", "a"]])], PlaySettings(tasks=0))
    build(file, save_library=path, jobs=workers)
    with pytest.raises(Aborted, match="changed after it was read") as error:
        build(file, library=path, save_library=path, jobs=workers, on_result=lambda _: path.write_text("newer"))
    assert (path.read_text(), len(error.value.report.tasks)) == ("newer", 1)


@pytest.mark.slow
def test_the_command_names_the_saved_data_and_overwrites_no_other_input(cli, tmp_path):
    text = f"{{domain: strings, play: {{tasks: 0}}, tasks: [{GREETING}]}}"
    (tmp_path / "build.yaml").write_text(text)
    process = cli("build", "build.yaml", "--save-library", "library.json", "-j", 1)
    assert (process.returncode, 'library.json holds this data: the text "Dear "' in process.stderr) == (0, True)
    process = cli("build", "build.yaml", "--library", "library.json", "--save-library", "library.json", "-j", 1)
    assert (process.returncode, "greeting_1(A,B):-greeting(A,B)." in process.stdout) == (0, True)
    process = cli("build", "build.yaml", "--save-library", "build.yaml")
    assert (process.returncode, (tmp_path / "build.yaml").read_text()) == (2, text)
