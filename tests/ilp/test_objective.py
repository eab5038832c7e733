"""The description length of relational programs and of their errors."""

import math
from itertools import pairwise
from random import Random

import pytest

from asp_playgol.ilp.grammar import ClauseGrammar
from asp_playgol.ilp.literals import ANONYMOUS_VARIABLE, BodyLiteral, to_clause
from asp_playgol.ilp.objective import IlpObjective

COLOR = BodyLiteral("color", (0, 1))


def create_objective(item_count=100, max_errors=math.inf):
    """Return the objective for items of two colors, of which half are positive examples."""
    examples = [(f"item{number}",) for number in range(item_count)]
    colors = [(item, "red" if number % 2 else "blue") for number, (item,) in enumerate(examples)]
    grammar = ClauseGrammar(2, [colors, examples], 1, penalizes_unlinked=True)
    return IlpObjective(grammar, item_count // 2, item_count // 2, max_errors)


def create_clause(*body):
    return to_clause(("p", 1), body)


@pytest.mark.parametrize("item_count", [4, 100, 10_000])
def test_clause_that_names_an_individual_does_not_compress(item_count):
    objective = create_objective(item_count)
    clause_bits = objective.grammar.measure_program([create_clause(BodyLiteral("=", (0,), value="item1"))])
    error_bits = [objective.measure_errors(count) for count in range(item_count // 2)]
    assert all(more - fewer < clause_bits for fewer, more in pairwise(error_bits))


def test_clause_that_names_a_category_compresses():
    objective = create_objective()
    clause = create_clause(COLOR, BodyLiteral("=", (1,), value="red"))
    assert objective.measure_description([clause], 10) < objective.label_bits


def test_inverted_program_does_not_compress():
    objective = create_objective()
    assert objective.measure_description([create_clause(COLOR)], 100) > objective.label_bits


def test_errors_beyond_the_limit_have_an_infinite_description():
    objective = create_objective(max_errors=1)
    exact, tolerated, excessive = (objective.measure_description([create_clause(COLOR)], count) for count in range(3))
    assert exact < tolerated < excessive == math.inf


@pytest.mark.parametrize("seed", range(10))
def test_each_literal_adds_bits_and_search_agrees_with_scorer(seed):
    grammar = create_objective().grammar
    tests = [
        BodyLiteral("=", (1,), value="red"),
        BodyLiteral("\\=", (0, 2)),
        BodyLiteral(">=", (2,), value=4500),
        BodyLiteral("color", (2, ANONYMOUS_VARIABLE), negated=True),
        BodyLiteral("color", (2, 3)),
    ]
    body = (COLOR, BodyLiteral("mass", (0, 2)))
    for test in Random(seed).sample(tests, len(tests)):
        assert grammar.measure_body((*body, test)) > grammar.measure_body(body)
        body += (test,)
        assert grammar.measure_program([create_clause(*body)]) == pytest.approx(grammar.measure_body(body))
