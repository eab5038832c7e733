"""Code lengths in bits for constants and for outputs, by which the deduction compares fragments."""

import re
from collections.abc import Hashable, Iterable, Sequence

from asp_playgol.domain.types import STEP_COST
from asp_playgol.solver.description_length import measure_choice

BITS_PER_COST = 0.6
"""A step costs 10, and selecting it among some dozens takes about 6 bits."""
MARGIN_BITS = BITS_PER_COST * STEP_COST / 2
"""A fragment is kept if its description is at most this much longer than the shortest alternative."""
TIE_BITS = BITS_PER_COST
"""The bits that rank a constant directly after an otherwise equal one."""
UNUSUAL_BITS = MARGIN_BITS + TIE_BITS
"""The bits of an unconventional constant. They exceed the margin, so it is kept only if no conventional one fits."""
_SYMBOL_BITS = measure_choice(10)
_TOKEN = re.compile(r"[^\W\d_]+|\d")


def measure_constant(constant: Hashable) -> float:
    """Return the bits of the significand and exponent of a number or fraction, or else of `constant`'s characters."""
    text = "" if constant is None else str(constant)
    if not re.fullmatch(r"-?[0-9]+(?:[./][0-9]+)?", text):
        return _SYMBOL_BITS * len(text)
    parts = text.lstrip("-").replace(".", "").split("/")
    zero_count = sum(len(part) - len(part.strip("0")) for part in parts)
    return TIE_BITS * (1 + measure_choice(zero_count + 1)) + sum(
        measure_choice(int(part.strip("0") or 1)) for part in parts
    )


def measure_ranks[Option](options: Iterable[Option], base_bits: float = 0) -> dict[Option, float]:
    """Return `base_bits` plus the bits of the rank of each of `options`, the most probable first."""
    return {option: base_bits + TIE_BITS * int(measure_choice(rank)) for rank, option in enumerate(options, 1)}


def measure_outputs(outputs: Sequence[Hashable]) -> float:
    """Return the bits of `outputs` without a program. The symbols are digits and words.

    A repeated output is a reference to the first one, and a digit that all have at one index is counted once. A word
    that all have is not counted, since any program must spell it.
    """
    rows = [_TOKEN.findall(str(output)) for output in dict.fromkeys(outputs)]
    shared = [column[0] for column in zip(*rows, strict=False) if len(set(column)) == 1 < len(rows)]
    symbol_count = sum(map(len, rows)) - len(rows) * len(shared) + sum(map(str.isdigit, shared))
    reference_bits = (len(outputs) - len(rows)) * measure_choice(len(rows))
    return _SYMBOL_BITS * symbol_count + reference_bits + len(rows) - 1  # one bit for each separator
