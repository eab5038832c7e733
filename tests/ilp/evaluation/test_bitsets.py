"""Counting examples with bitsets of rows."""

from random import Random

import numpy as np
import pytest

from asp_playgol.ilp.evaluation.bitsets import CoverageCounter, pack_bits, unpack_bits
from asp_playgol.ilp.evaluation.joins import BindingTable

FIRST_NEGATIVE = 6


@pytest.mark.parametrize("seed", range(20))
def test_coverage_counter_counts_examples_with_a_selected_row(seed):
    random = Random(seed)
    example_ids = np.array(sorted(random.choices(range(14), k=40)))
    is_selected = np.array([random.random() < 0.3 for _ in example_ids])
    covered_ids = set(example_ids[is_selected].tolist())
    positive_count = sum(example_id < FIRST_NEGATIVE for example_id in covered_ids)
    counter = CoverageCounter(BindingTable(example_ids, {}), FIRST_NEGATIVE)
    assert counter.count_examples(pack_bits(is_selected)) == (positive_count, len(covered_ids) - positive_count)
    assert unpack_bits(pack_bits(is_selected), len(is_selected)).tolist() == is_selected.tolist()
