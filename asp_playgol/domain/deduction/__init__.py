"""The deduction of constants from examples, by the inverses that primitives declare. See docs/deduction.md."""

from asp_playgol.domain.deduction.codes import (
    BITS_PER_COST,
    MARGIN_BITS,
    TIE_BITS,
    UNUSUAL_BITS,
    measure_constant,
    measure_outputs,
    measure_ranks,
)
from asp_playgol.domain.deduction.protocol import (
    Exact,
    Intervals,
    Inverse,
    Outputs,
    Span,
    Specification,
    Subproblem,
    Unexplained,
    Witness,
)

__all__ = [
    "BITS_PER_COST",
    "MARGIN_BITS",
    "TIE_BITS",
    "UNUSUAL_BITS",
    "Exact",
    "Intervals",
    "Inverse",
    "Outputs",
    "Span",
    "Specification",
    "Subproblem",
    "Unexplained",
    "Witness",
    "measure_constant",
    "measure_outputs",
    "measure_ranks",
]
