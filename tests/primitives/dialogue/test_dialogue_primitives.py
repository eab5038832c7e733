import ast
from importlib import import_module
from random import Random

from asp_playgol import DomainSpec, Emit
from asp_playgol.logic.program import Call
from asp_playgol.primitives import select_names
from asp_playgol.primitives.dialogue import parse_dialogue_state, sample_dialogue_state
from asp_playgol.primitives.text import CHARACTER_PRIMITIVES
from asp_playgol.resources import get_resource_directory

SPEC = DomainSpec.find("instincts")


def test_domain_includes_all_character_primitives():
    domain = SPEC.load()
    assert {*select_names(CHARACTER_PRIMITIVES)} < {*domain.steps, *domain.tests}


def test_groups_and_task_templates_name_only_defined_primitives():
    domain = SPEC.load()
    primitive_names = {*domain.steps, *domain.tests}
    for group in (*domain.transformation_groups, *domain.condition_groups):
        assert {*group.primitives, *group.library_primitives} <= primitive_names
    for template in domain.task_templates:
        assert {*template.loop_steps, *template.actions} <= domain.steps.keys()
        assert {*template.exit_tests, *template.guards} <= domain.tests.keys()


def test_constants_are_proposed_for_exactly_the_parameterized_primitives():
    domain = SPEC.load()
    assert domain.constants([parse_dialogue_state("say 12")], ["12"]).keys() == domain.curried


def test_cursor_and_mark_stay_within_the_question():
    domain, random = SPEC.load(), Random(1)
    for _ in range(100):
        state = sample_dialogue_state(random)
        for name in random.choices([*domain.steps, *domain.tests], k=60):
            constant = random.choice(["a", "2", "0", "vowel", " "]) if name in domain.curried else None
            result = domain.bind_primitive(Call(name, constant, name in domain.tests))(state)
            if result and name in domain.steps:
                state = result.state if isinstance(result, Emit) else result
                text, position, (mark_position, _) = state
                assert 0 <= min(position, mark_position) <= max(position, mark_position) <= len(text)


def test_domain_file_imports_only_exported_names():
    source = (get_resource_directory("domains") / "instincts" / "instincts.py").read_text("utf-8")
    imports = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.ImportFrom)]
    package_imports = [node for node in imports if node.module.startswith("asp_playgol")]
    assert package_imports
    for node in package_imports:
        assert {alias.name for alias in node.names} <= {*import_module(node.module).__all__}
