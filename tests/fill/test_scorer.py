"""The description length by which the search for a column ranks its programs."""

from types import SimpleNamespace

import pytest

from asp_playgol import DomainSpec
from asp_playgol.fill.search.scorer import ColumnScorer
from asp_playgol.logic.program import Call
from asp_playgol.synthesis.search.problem import SynthesisProblem
from asp_playgol.synthesis.search.skeletons import TARGET
from asp_playgol.synthesis.transitions.candidates import SynthesisBackground

LABELS = {"oak tree": "oak", "willow branch": "willow", "elm leaf": "elm", "cedar cone": "cedar"}
FIRST_WORD = SimpleNamespace(task_definitions={TARGET: ((Call("copy_until_text", " "),),)}, cost=12)
FIRST_LETTER = SimpleNamespace(task_definitions={TARGET: ((Call("copy1"),),)}, cost=10)


@pytest.fixture(scope="module")
def background(strings_library):
    return SynthesisBackground(DomainSpec.find("strings").load(), strings_library)


def create_scorer(background, labels, queries=()):
    examples = [background.domain.read_example(*pair) for pair in labels.items()]
    states = list(map(background.domain.read_initial_state, queries))
    return ColumnScorer(SynthesisProblem(background, examples, queries=states))


def test_exact_program_costs_only_its_own_bits(background):
    evaluation = create_scorer(background, LABELS).evaluate_hypothesis(FIRST_WORD)
    assert evaluation.bits == pytest.approx(background.grammar.convert_to_bits(FIRST_WORD.cost))


def test_typo_costs_one_fact_and_is_no_counterexample(background):
    scorer = create_scorer(background, LABELS | {"maple seed": "mapel"})
    evaluation = scorer.evaluate_hypothesis(FIRST_WORD)
    assert evaluation.bits == pytest.approx(background.grammar.convert_to_bits(FIRST_WORD.cost) + scorer.failure_bits)
    assert not evaluation.counterexamples


def test_failure_on_a_new_pattern_costs_less_than_a_fact(background):
    scorer = create_scorer(background, LABELS, ["n/a"])
    evaluation = scorer.evaluate_hypothesis(FIRST_WORD)
    assert evaluation.answers == (None,)
    assert 0 < evaluation.query_bits < scorer.failure_bits


def test_evaluation_does_not_depend_on_earlier_hypotheses(background):
    scorer = create_scorer(background, LABELS, ["pine needle"])
    first_evaluation = scorer.evaluate_hypothesis(FIRST_WORD)
    rejection = scorer.evaluate_hypothesis(FIRST_LETTER)
    assert rejection.bits is None
    assert rejection.counterexamples
    assert scorer.evaluate_hypothesis(FIRST_WORD) == first_evaluation
