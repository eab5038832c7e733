import string
from dataclasses import replace
from itertools import pairwise
from random import Random

import pytest

from asp_playgol import DomainSpec, Library
from asp_playgol.agent import search_levels
from asp_playgol.agent.condition_scorer import measure_errors
from asp_playgol.agent.group_background import build_group_background
from asp_playgol.agent.synthesizer import AgentSynthesizer
from asp_playgol.primitives.dialogue import PrimitiveGroup
from asp_playgol.solver.description_length import measure_labels
from asp_playgol.synthesis.search.stages import SequenceStage

DOMAIN = DomainSpec.find("instincts").load()
FIRST_NOISY_LEVEL = search_levels.CONDITION_LEVEL_COUNT - 2


def sample_equality_pairs(count, flipped_count=0):
    """Return `count` questions on whether two words are equal. The last `flipped_count` have the wrong label."""
    random, pairs = Random(1), []
    for index in range(count):
        word, other_word = ("".join(random.choices(string.ascii_lowercase, k=4)) for _ in range(2))
        is_equal, is_flipped = index % 2 == 0, index >= count - flipped_count
        pairs.append((f"{word} {word if is_equal else other_word}", "yes" if is_equal != is_flipped else "no"))
    return pairs


def synthesize_decision_list(pairs, level_index=0):
    return AgentSynthesizer(DOMAIN, 20_000).synthesize_decision_list(Library(), pairs, level_index, slice(1))


def test_sequence_bounds_grow_by_one_factor():
    levels = map(search_levels.generate_transformation_stages, range(search_levels.TRANSFORMATION_LEVEL_COUNT))
    widths = [stage.beam_width for stages in levels for stage in stages if isinstance(stage, SequenceStage)]
    (factor,) = {later / earlier for earlier, later in pairwise(widths)}
    assert factor > 1


def test_consistent_condition_is_rejected_until_it_compresses_the_labels():
    assert synthesize_decision_list(sample_equality_pairs(4)) is None
    program = synthesize_decision_list(sample_equality_pairs(20))
    assert [program.compute_output(question) for question in ("cat cat", "cat dog")] == ["yes", "no"]


def test_label_errors_are_tolerated_only_at_a_noisy_level():
    pairs = sample_equality_pairs(60, flipped_count=3)
    assert synthesize_decision_list(pairs) is None
    program = synthesize_decision_list(pairs, FIRST_NOISY_LEVEL)
    assert all(program.compute_output(question) == label for question, label in sample_equality_pairs(60))


def test_disjunction_is_learned_as_two_clauses_with_one_label():
    random, domain = (
        Random(1),
        replace(DOMAIN, condition_groups=[PrimitiveGroup(["skip1", "to_end", "back1", "is_vowel"])]),
    )
    words = ["".join(random.choices("aebcdfg", k=random.randint(3, 6))) for _ in range(150)]
    pairs = [(word, "yes" if {word[0], word[-1]} & set("ae") else "no") for word in words]
    synthesizer = AgentSynthesizer(domain, 50_000)
    assert synthesizer.synthesize_decision_list(Library(), pairs[:100]) is None
    program = synthesizer.synthesize_decision_list(Library(), pairs[:100], FIRST_NOISY_LEVEL + 1)
    assert [body[-1].constant for body in program.program.task_definitions["#1"]] == ["yes", "yes", "no"]
    assert all(program.compute_output(word) == label for word, label in pairs)


@pytest.mark.parametrize("level_index", range(FIRST_NOISY_LEVEL + 1))
def test_random_labels_give_no_decision_list(level_index):
    random = Random(level_index)
    pairs = [(question, random.choice(["yes", "no"])) for question, _ in sample_equality_pairs(60)]
    assert synthesize_decision_list(pairs, level_index) is None


@pytest.mark.parametrize("class_sizes", [(40, 40), (70, 10), (12, 12)])
def test_allowed_errors_take_fewer_bits_than_the_labels(class_sizes):
    example_count, label_bits = sum(class_sizes), measure_labels(class_sizes)
    max_errors = search_levels.compute_max_errors(search_levels.CONDITION_LEVEL_COUNT - 1, example_count, label_bits)
    assert 0 < max_errors < min(class_sizes)
    assert measure_errors(example_count, max_errors) < label_bits


def test_group_grammar_gives_no_probability_to_other_primitives():
    grammar = build_group_background(DOMAIN, Library(), PrimitiveGroup(["next_word", "to_end"])).grammar
    assert grammar.convert_to_bits(10) == pytest.approx(1)
