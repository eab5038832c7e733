"""Random instances of the target, which estimate how general a program is if there are only positive examples."""

import math
from collections.abc import Sequence
from itertools import product
from random import Random
from typing import NamedTuple

from asp_playgol.ilp.database import Constant, FactTables, GroundTuple

_SAMPLE_SIZE = 1000
_MAX_POPULATION_SIZE = 10**12
"""Above this, the logarithm of a binomial coefficient loses precision."""


class UnlabeledSample(NamedTuple):
    """`rows` are drawn uniformly from the `population_size` instances of the target that are not examples."""

    rows: Sequence[GroundTuple]
    population_size: int


def draw_unlabeled_sample(positives: Sequence[GroundTuple], tables: FactTables) -> UnlabeledSample:
    """Return a sample of the tuples other than `positives`, or all of them if they are few."""
    domains = [_find_domain(values, tables) for values in zip(*positives, strict=True)]
    excluded_rows = set(positives)
    tuple_count = math.prod(map(len, domains))
    population_size = tuple_count - len(excluded_rows)
    random = Random(1)
    if tuple_count <= 2 * (_SAMPLE_SIZE + len(excluded_rows)):
        population = [row for row in product(*domains) if row not in excluded_rows]
        return UnlabeledSample(random.sample(population, min(_SAMPLE_SIZE, population_size)), population_size)
    rows: dict[GroundTuple, None] = {}
    while len(rows) < _SAMPLE_SIZE:
        if (row := tuple(map(random.choice, domains))) not in excluded_rows:
            rows[row] = None
    return UnlabeledSample(list(rows), min(population_size, _MAX_POPULATION_SIZE))


def _find_domain(values: Sequence[Constant], tables: FactTables) -> list[Constant]:
    """Return the distinct `values` of one argument, and the constants of each column that has one of them."""
    distinct_values = set(values)
    domain = dict.fromkeys(values)
    for rows in tables.values():
        for column in zip(*rows, strict=True):
            if not distinct_values.isdisjoint(column):
                domain |= dict.fromkeys(column)
    return list(domain)
