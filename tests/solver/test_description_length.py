"""The code lengths are those of prefix codes: their probabilities sum to at most 1."""

import math
from collections import Counter
from itertools import product
from random import Random

import pytest

from asp_playgol.solver import description_length as codes


@pytest.mark.parametrize("seed", range(5))
def test_bits_per_cost_makes_the_probabilities_sum_to_one(seed):
    random = Random(seed)
    costs = [random.randint(1, 30) for _ in range(random.randint(2, 500))]
    factor = codes.solve_bits_per_cost(costs)
    assert sum(2 ** (-factor * cost) for cost in costs) == pytest.approx(1)


@pytest.mark.parametrize("costs", [[10], [0, 0], [-3, 10]])
def test_bits_per_cost_is_positive_for_degenerate_costs(costs):
    assert codes.solve_bits_per_cost(costs) > 0


def test_label_code_is_complete():
    labelings = product(range(3), repeat=5)
    bits = [codes.measure_labels([Counter(labels)[label] for label in range(3)]) for labels in labelings]
    assert sum(2**-length for length in bits) == pytest.approx(1)


def test_integer_and_sequence_codes_satisfy_the_kraft_inequality():
    assert sum(2 ** -codes.measure_integer(value) for value in range(10_000)) < 1
    assert sum(4**length * 2 ** -codes.measure_sequence(length, 4) for length in range(200)) == pytest.approx(1)


def test_subset_code_is_the_log_of_the_binomial_coefficient():
    assert codes.measure_subset(10, 3) == pytest.approx(math.log2(120))
