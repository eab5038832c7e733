"""Code lengths in bits, for the minimum description length (MDL) principle.

Every learner minimizes the bits of a program under a weighted grammar, plus the bits of the examples given that
program. A program fits by chance if that sum is not below the bits of the examples without any program.
"""

import math
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence

_ROOT_TOLERANCE = 1e-9


def measure_choice(option_count: float) -> float:
    """Return the bits that select one of `option_count` equally probable options."""
    return math.log2(max(option_count, 1))


def measure_integer(value: int) -> float:
    """Return the bits of a non-negative integer with no known bound: the Elias gamma code of `value + 1`."""
    return 2 * math.log2(value + 1) + 1


def measure_subset(item_count: int, subset_size: int) -> float:
    """Return the bits that select `subset_size` of `item_count` items, if `subset_size` is known."""
    return _measure_permutation(item_count) - sum(map(_measure_permutation, (subset_size, item_count - subset_size)))


def measure_labels(class_sizes: Collection[int]) -> float:
    """Return the bits that give each item a class: first the `class_sizes`, then one assignment with those sizes."""
    item_count = sum(class_sizes)
    size_bits = measure_subset(item_count + len(class_sizes) - 1, item_count) if class_sizes else 0
    return size_bits + _measure_permutation(item_count) - sum(map(_measure_permutation, class_sizes))


def measure_sequence(length: int, alphabet_size: int) -> float:
    """Return the bits that spell `length` symbols of an alphabet of `alphabet_size`, and an end marker."""
    return (length + 1) * measure_choice(alphabet_size + 1)


def measure_mean_literal(sequences: Collection[Sequence[Hashable]]) -> float:
    """Return the mean bits that spell out one of `sequences`, over the symbols that occur in them."""
    if not sequences:
        return 0
    alphabet_size = len({symbol for sequence in sequences for symbol in sequence})
    return sum(measure_sequence(len(sequence), alphabet_size) for sequence in sequences) / len(sequences)


def measure_normalizer(option_bits: Iterable[float]) -> float:
    """Return the bits to add to each of `option_bits` so that their probabilities sum to 1."""
    total_weight = sum(2.0**-bits for bits in option_bits)
    return math.log2(total_weight) if total_weight else 0


def solve_bits_per_cost(costs: Collection[float]) -> float:
    """Return the factor that turns `costs` into the lengths of a complete prefix code, by Kraft's equality.

    It solves sum(2 ** (-factor * cost)) = 1 by bisection. A cost below 1 counts as 1, and a single option as two.
    """
    cost_counts = Counter(max(cost, 1) for cost in costs)
    if len(costs) == 1:
        cost_counts += cost_counts
    low, high = 0.0, measure_choice(cost_counts.total())
    while high - low > _ROOT_TOLERANCE:
        middle = (low + high) / 2
        if sum(count * 2 ** (-middle * cost) for cost, count in cost_counts.items()) > 1:
            low = middle
        else:
            high = middle
    return high


def _measure_permutation(item_count: int) -> float:
    """Return log2 of the factorial of `item_count`."""
    return math.lgamma(item_count + 1) / math.log(2)
