"""Play as a whole: the samplers, forgetting, and the library cache."""

from dataclasses import replace

import pytest
from support import DOMAINS, make_robot_world, solve_task

from asp_playgol import BuildFile, DomainSpec, PlaySettings, Task, build, play, read_build_file
from asp_playgol.domain.interpreter import Interpreter
from asp_playgol.logic.metarules import find_matching_metarule, parse_metarules
from asp_playgol.logic.program import Call, iter_calls, to_clauses

ROBOTS = DomainSpec.find("robots", {"size": 4})
NO_SAMPLER = """
from asp_playgol import Domain
domain = Domain(steps={"turn": lambda word: word[1:] + word[:1], "swap": lambda word: word[1::-1] + word[2:]})
"""
JUGS = """
from asp_playgol import Domain
domain = Domain(
    steps={
        "pour": lambda jugs: (jugs[0] - 1, jugs[1]) if jugs[0] else None,
        "fill": lambda jugs: (jugs[0], jugs[1] + 1) if jugs[1] < 12 else None,
    },
    tests={"is_empty": lambda jugs: not jugs[0], "has_water": lambda jugs: jugs[0] > 0},
    sample_input=lambda random: [random.randint(0, 6), 0],
)
"""


@pytest.fixture
def empty_cache_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "asp-playgol"


def play_robots(workers, **settings):
    return play(BuildFile(ROBOTS, [], PlaySettings(**{"tasks": 15, "max_clauses": 3, **settings})), jobs=workers)


@pytest.mark.parametrize("sampler", ["curious", "uniform"])
@pytest.mark.slow
def test_play_brings_a_task_within_the_clause_bound(workers, sampler):
    library, _ = play_robots(workers, tasks=150, sampler=sampler, max_clauses=4)
    train = [[make_robot_world((1, 1), (4, 1)), make_robot_world((1, 4), (4, 4))]]
    assert not solve_task(ROBOTS, train, max_clauses=3, complete=False).solved
    assert solve_task(ROBOTS, train, library=library, max_clauses=3).library_used


def test_loops_have_derived_names_and_a_delimiter_parameter(strings_library):
    domain = DomainSpec.find("strings").load()
    interpreter = Interpreter(domain, strings_library.definitions)
    assert interpreter.find_first_answer(Call("copy_until_text", "§"), ("ab§c", 0, None)) == (("ab§c", 2, None), "ab")
    assert interpreter.find_first_answer(Call("skip_until_digit"), ("ab1", 0, None)) == (("ab1", 2, None), "")
    assert strings_library.examples.keys() == strings_library.costs.keys()
    input_text, output_text = strings_library.examples["back_until_at_start"].split(" → ")
    assert input_text != output_text


def test_every_library_clause_is_a_metarule_instance(strings_library):
    metarules = parse_metarules(DomainSpec.find("strings").load().metarules)
    assert all(find_matching_metarule(clause, metarules) for clause in to_clauses(strings_library.definitions))


@pytest.mark.slow
def test_forgetting_leaves_no_observationally_equivalent_visible_predicates(workers):
    domain = ROBOTS.load()
    cells = [(x, y) for x in range(1, 5) for y in range(1, 5)]
    states = [(robot, ball, is_holding) for robot in cells for ball in cells for is_holding in {False, robot == ball}]

    def count_equivalent_predicates(forget):
        library, _ = play_robots(workers, tasks=100, sampler="uniform", max_clauses=3, forget=forget)
        interpreter = Interpreter(domain, library.definitions)
        signatures = {
            tuple(interpreter.find_first_answer(Call(name), state) for state in states) for name in library.costs
        }
        return len(library.costs) - len(signatures)

    assert count_equivalent_predicates(forget=True) == 0 < count_equivalent_predicates(forget=False)


@pytest.mark.slow
def test_forgetting_retains_called_predicates_as_hidden(workers):
    library, statistics = play(
        BuildFile(DomainSpec.find("strings-paper"), [], PlaySettings(tasks=40, keep=15)), jobs=workers
    )
    called_names = {call.name for bodies in library.definitions.values() for call in iter_calls(bodies)}
    assert statistics.predicates == 15
    assert set() < library.definitions.keys() - library.costs.keys() <= called_names


@pytest.mark.slow
def test_expensive_sequences_are_forgotten_but_loops_over_them_are_not(workers):
    file = BuildFile(DomainSpec("jugs.py", {}, JUGS), [], PlaySettings(tasks=80))
    library, _ = play(file, jobs=workers)
    all_predicates, _ = play(replace(file, play=replace(file.play, forget=False)), jobs=workers)
    forgotten_names = all_predicates.costs.keys() - library.costs.keys()
    assert "fill_2_times" in library.costs
    assert {"fill_2_times_then_pour", "pour_then_fill_2_times"} & forgotten_names
    task = Task("double", [[[number, 0], [0, 2 * number]] for number in (1, 2, 4)])
    assert build(replace(file, tasks=[task]), library=library, jobs=workers).tasks[0].clauses == 1


@pytest.mark.slow
def test_the_curious_sampler_stops_when_no_program_is_novel(workers):
    _, statistics = play(BuildFile(DomainSpec.find("robots", {"size": 2}), [], PlaySettings(tasks=5000)), jobs=workers)
    assert 0 < statistics.tasks < 1000


@pytest.mark.slow
def test_the_cache_is_keyed_by_the_settings_and_rebuilt_if_corrupt(workers, empty_cache_directory):
    library, statistics = play_robots(workers)
    [entry] = empty_cache_directory.glob("*.json")
    assert statistics.source == "played"
    cached_library, statistics = play_robots(workers)
    assert (cached_library, statistics.source) == (library, "cache")
    assert play_robots(workers, seed=2)[1].source == "played"
    entry.write_text(entry.read_text().replace("left", "right"))
    replayed_library, statistics = play_robots(workers)
    assert (replayed_library, statistics.source) == (library, "played")


def test_an_unwritable_cache_does_not_stop_play(workers, empty_cache_directory):
    empty_cache_directory.parent.write_text("a file where the directory should be")
    assert play_robots(workers)[1].predicates > 0


def test_with_no_sampler_play_uses_only_training_inputs_and_caches_none_of_them(workers, empty_cache_directory):
    task = Task("f", [["secret", "tsecre"]])
    file = BuildFile(DomainSpec("words.py", {}, NO_SAMPLER), [task], PlaySettings(tasks=30))
    report = build(file, jobs=workers)
    assert report.tasks[0].library_used
    [entry] = empty_cache_directory.glob("*.json")
    assert "\\u2192" not in entry.read_text()  # the arrow of an example
    other_outputs = replace(file, tasks=[Task("g", [["secret", "ecrets"]], test=[["x", "x"]])])
    assert play(other_outputs, jobs=workers)[1].source == "cache"


def test_the_shipped_string_tasks_pass_their_tests(workers, strings_library):
    report = build(read_build_file(DOMAINS / "strings" / "build.yaml"), jobs=workers)
    assert len(report.tasks) >= 40
    assert [result.name for result in report.tasks if result.accuracy != 1] == []


@pytest.mark.parametrize("name", ["strings-paper", "robots", "lego"])
@pytest.mark.slow
def test_the_other_shipped_build_files_are_solved(workers, name):
    report = build(read_build_file(DOMAINS / name / "build.yaml"), jobs=workers)
    assert [result.name for result in report.tasks if not result.solved or result.accuracy not in (None, 1)] == []
