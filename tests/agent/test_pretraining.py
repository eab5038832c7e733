import pytest

from asp_playgol import Agent, DomainSpec, InputError, Library
from asp_playgol.agent import pretraining
from asp_playgol.agent.group_background import build_group_background
from asp_playgol.agent.skill_library import SkillLibrary
from asp_playgol.domain.interpreter import Interpreter
from asp_playgol.logic.program import Call, takes_constant
from asp_playgol.primitives.dialogue import PrimitiveGroup
from asp_playgol.resources import get_resource_directory
from asp_playgol.synthesis.search.problem import SynthesisProblem

SPEC = DomainSpec.find("instincts")


def test_pretrained_library_is_cached_and_separate_from_the_skills(monkeypatch):
    library = pretraining.pretrain_library(SPEC)
    assert library.costs
    monkeypatch.delattr(pretraining, "search_programs")
    assert pretraining.pretrain_library(SPEC) == library
    assert not Agent().skills.definitions


def test_guidance_of_a_group_favors_the_step_that_the_examples_need():
    domain, names = SPEC.load(), ["copy_rest", "put_number"]
    library = SkillLibrary(domain, Library(), pretraining.pretrain_library(SPEC)).combined_library
    background = build_group_background(domain, library, PrimitiveGroup(names))

    def predict_favored_step(*pairs):
        cost_deltas = SynthesisProblem(background, [domain.read_example(*pair) for pair in pairs]).cost_deltas
        return min(names, key=lambda name: cost_deltas[background.calls.index(Call(name))])

    assert predict_favored_step(("size cat", "3"), ("size horse", "5")) == "put_number"
    assert predict_favored_step(("big cat", "big cat"), ("old horse", "old horse")) == "copy_rest"


@pytest.mark.parametrize(
    ("text", "expected_output"),
    [("cat", "CAT"), ("cat", "ccaatt"), ("cat", "c-a-t"), ("banana", "bnn"), ("one two three", "ott")],
)
def test_some_pretrained_loop_writes_the_output(text, expected_output):
    library, domain = pretraining.pretrain_library(SPEC), SPEC.load()
    interpreter = Interpreter(domain, library.definitions)
    calls = [Call(name, "-" if takes_constant(library.definitions[name]) else None) for name in library.costs]
    state = domain.read_initial_state(text)
    assert expected_output in {domain.to_output_value(interpreter.find_first_answer(call, state)) for call in calls}


def write_domain_copy(directory, task_templates):
    """Write a copy of the shipped domain file that has `task_templates`, and return its path."""
    source = (get_resource_directory("domains") / "instincts" / "instincts.py").read_text("utf-8")
    path = directory / "custom.py"
    path.write_text(f"{source}\nTASK_TEMPLATES = {task_templates}\n", "utf-8")
    return str(path)


@pytest.mark.slow
def test_copy_of_the_domain_file_is_pretrained_on_its_own_templates(tmp_path):
    path = write_domain_copy(tmp_path, '[TaskTemplate(["copy1"], ["is_final", "not_alnum"])]')
    assert len(pretraining.pretrain_library(DomainSpec.find(path)).costs) == 2


def test_exit_test_without_a_negation_is_rejected(tmp_path):
    path = write_domain_copy(tmp_path, '[TaskTemplate(["copy1"], ["is_consonant"])]')
    with pytest.raises(InputError, match='"is_consonant" has no negation'):
        Agent(path)
