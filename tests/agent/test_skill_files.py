import shutil
from itertools import zip_longest
from pathlib import Path
from random import Random

import pytest

from asp_playgol import Agent, DomainSpec, InputError
from asp_playgol.domain.interpreter import Interpreter
from asp_playgol.logic.program import Call
from asp_playgol.programs.storage.formats import read_saved_file

VERSION_1_FILE = Path(__file__).parents[1] / "samples" / "skills-1.json"


def remove_characters(word, excluded_chars):
    return "".join(char for char in word if char not in excluded_chars)


REMOVED_PRIMITIVES = {
    "weave": lambda marked, word: "".join(map("".join, zip_longest(marked, word, fillvalue=""))),
    "put_between": str.join,
    "subtract": remove_characters,
    "unite": lambda marked, word: marked + remove_characters(word, marked),
}


@pytest.mark.parametrize("name", REMOVED_PRIMITIVES)
def test_migrated_skill_matches_the_removed_primitive(name, tmp_path):
    domain, random = DomainSpec.find("instincts").load(), Random(1)
    assert name not in domain.steps
    path = shutil.copy(VERSION_1_FILE, tmp_path)
    skills = Agent(skill_file=path, play=False).skills
    assert skills.costs == read_saved_file(VERSION_1_FILE).library.costs
    assert Agent(library=path, play=False).skills == skills
    interpreter = Interpreter(domain, skills.definitions)
    for _ in range(100):
        marked, word = ("".join(random.choices("abcd", k=random.randint(1, 5))) for _ in range(2))
        marked = random.choice([marked, marked, "-"])
        initial_state = domain.read_initial_state(f"{marked} {word} end")
        answers = interpreter.iter_answers(Call(f"hold_then_skip_then_{name}"), initial_state)
        expected = len(f"{marked} {word}"), REMOVED_PRIMITIVES[name](marked, word)
        assert [(state[1], text) for state, text in answers] == [expected]


def test_skill_file_with_an_unknown_primitive_is_rejected(tmp_path):
    (tmp_path / "skills.json").write_text(VERSION_1_FILE.read_text("utf-8").replace(",unite(", ",untie("), "utf-8")
    with pytest.raises(InputError, match="neither a primitive nor defined"):
        Agent(skill_file=tmp_path / "skills.json", play=False)
