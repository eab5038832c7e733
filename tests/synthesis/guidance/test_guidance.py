"""Learned guidance: its features, its training, its effect on a search, and its storage."""

import json
from dataclasses import replace
from random import Random

import pytest
from support import make_robot_world, solve_task

from asp_playgol import BuildSettings, Domain, DomainSpec, InputError, Library, SavedLibrary, Task, read_library
from asp_playgol.domain import Example
from asp_playgol.logic.program import Call
from asp_playgol.solver.budget import Budget
from asp_playgol.synthesis.guidance.model import GuidanceModel, LabeledTask, fit_weights
from asp_playgol.synthesis.guidance.properties import FeatureExtractor
from asp_playgol.synthesis.guidance.training import train_guidance, update_guidance
from asp_playgol.synthesis.search.context import SearchContext
from asp_playgol.synthesis.search.problem import SynthesisProblem
from asp_playgol.synthesis.transitions.candidates import SynthesisBackground

ROBOTS = DomainSpec.find("robots", {"size": 6})
DIRECTIONS = ("up", "down", "left", "right")
RIGHTWARD_PAIR = [make_robot_world((1, 3)), make_robot_world((5, 3))]


def sample_states(domain):
    random = Random(0)
    return [domain.read_initial_state(domain.sample_input(random)) for _ in range(30)]


def predict_evidence(domain, weights, examples):
    model = GuidanceModel(weights)
    features = FeatureExtractor(domain).extract_features(examples)
    return dict(zip(model.labels, model.predict_evidence(features), strict=True))


@pytest.fixture(scope="module")
def robot_library():
    definitions = {f"{name}_twice": ((Call(name), Call(name)),) for name in DIRECTIONS}
    library = Library(definitions, dict.fromkeys(definitions, 13))
    return replace(library, guidance=train_guidance(ROBOTS.load(), library, sample_states(ROBOTS.load())))


def test_feature_holds_for_all_examples_or_for_none():
    domain = DomainSpec.find("strings-paper").load()
    examples = [domain.read_example(*pair) for pair in (["abc", "Ab"], ["x1y", "X1y"])]
    features = FeatureExtractor(domain).extract_features(examples)
    assert {"always: is_letter succeeds", "always: mk_uppercase makes progress"} <= set(features)
    assert {"never: is_number succeeds", "never: copy1 makes progress"} <= set(features)
    assert any(feature.startswith("always: output has an uppercased letter of") for feature in features)
    assert not any("is shorter than" in feature for feature in features)


def test_model_finds_the_feature_that_predicts_a_label():
    random = Random(0)
    feature_sets = [random.sample("abcd", 2) for _ in range(200)]
    tasks = [LabeledTask(features, ["step"] if "a" in features else []) for features in feature_sets]
    model = GuidanceModel(fit_weights(tasks, {}))
    assert model.predict_evidence(["a", "b"])[0] > 0 > model.predict_evidence(["c", "unknown"])[0]


def test_training_is_repeatable(robot_library):
    assert train_guidance(ROBOTS.load(), robot_library, sample_states(ROBOTS.load())) == robot_library.guidance


@pytest.mark.parametrize(("without", "expected_name"), [((), "right_twice"), (("guidance",), "up_twice")])
def test_guidance_selects_the_first_library_predicate(robot_library, without, expected_name):
    domain = ROBOTS.load()
    examples = [domain.read_example(*RIGHTWARD_PAIR)]
    problem = SynthesisProblem(SynthesisBackground(domain, robot_library), examples, BuildSettings(without=without))
    context = SearchContext(problem, Budget())
    names = {context.candidate_set.get_call(index).name for index in context.select_steps(1)}
    assert names == {*domain.steps, expected_name}


@pytest.mark.parametrize("search", ["auto", "asp"])
def test_guidance_does_not_change_the_cost_of_a_program(robot_library, search):
    guided, unguided = (
        solve_task(ROBOTS, [RIGHTWARD_PAIR], library=robot_library, search=search, without=without)
        for without in ((), ("guidance",))
    )
    assert guided.library_used == ["right_twice"]
    assert guided.cost == unguided.cost


def test_dreams_use_the_part_of_the_state_that_is_the_goal():
    steps = {"add": lambda state: (state[0], state[1] + 1), "subtract": lambda state: (state[0], state[1] - 1)}
    domain = Domain(steps=steps, read_goal=int, reached=lambda state, goal: state[1] == goal)
    weights = train_guidance(domain, Library(), [(9, number) for number in range(5)])
    evidence = predict_evidence(domain, weights, [Example((9, 1), 4)])
    assert evidence["add"] > 0 > evidence["subtract"]


def test_domain_whose_goals_cannot_be_derived_has_no_guidance():
    domain = Domain(steps={"add": lambda number: number + 1}, reached=lambda number, goal: number == len(goal))
    assert train_guidance(domain, Library(), [0, 1]) == {}


def test_weights_hold_no_input_text():
    domain = DomainSpec.find("strings").load()
    states = [domain.read_initial_state(f"secret#{number} Zed") for number in range(9)]
    text = json.dumps(train_guidance(domain, Library(), states))
    assert "copy1" in text
    assert not any(part in text for part in ("secret", "#", "Zed"))


def test_solved_tasks_move_the_prediction(robot_library):
    domain = ROBOTS.load()
    pair = [make_robot_world((1, 1)), make_robot_world((1, 1), holding=True)]
    solved = [(Task("f", [pair]), solve_task(ROBOTS, [pair]))] * 10
    before, after = (
        predict_evidence(domain, weights, [domain.read_example(*pair)])
        for weights in (robot_library.guidance, update_guidance(domain, robot_library, solved))
    )
    assert after["grab"] > before["grab"]
    assert after["left"] < before["left"]


def test_guidance_is_saved_and_optional(robot_library, tmp_path):
    path = tmp_path / "library.json"
    document = SavedLibrary("robots", {"size": 6}, robot_library).to_json()
    path.write_text(json.dumps(document))
    assert read_library(path, ROBOTS).guidance == robot_library.guidance
    del document["guidance"]
    path.write_text(json.dumps(document))
    assert read_library(path, ROBOTS).guidance == {}


@pytest.mark.parametrize("guidance", [[], {"up": 1}, {"up": {"prior": "1"}}, {"up": {"prior": float("nan")}}])
def test_damaged_guidance_is_rejected(robot_library, tmp_path, guidance):
    path = tmp_path / "library.json"
    path.write_text(json.dumps(SavedLibrary("robots", {}, robot_library).to_json() | {"guidance": guidance}))
    with pytest.raises(InputError, match=r"library\.json: damaged: .*expected"):
        read_library(path, ROBOTS)


@pytest.mark.slow
def test_show_lists_the_favored_predicates(robot_library, cli, tmp_path):
    SavedLibrary("robots", {"size": 6}, robot_library).save(tmp_path / "library.json")
    build_file = {"domain": "robots", "tasks": [{"name": "east", "train": [RIGHTWARD_PAIR]}]}
    (tmp_path / "build.yaml").write_text(json.dumps(build_file))
    lines = cli("show", "library.json", "--favors", "build.yaml", "--task", "east").stdout.splitlines()
    assert lines[1].split()[0] == "right"
    assert lines[-len(DIRECTIONS)].endswith("right_twice")
    process = cli("show", "library.json", "--favors", "build.yaml", "--task", "west")
    assert process.returncode == 2
    assert 'no task is named "west"' in process.stderr
