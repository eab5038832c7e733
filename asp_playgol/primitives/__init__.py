"""The primitives of the shipped domains, and the means to define more. docs/primitives.md lists the public names."""

from asp_playgol.domain import Constants, Split
from asp_playgol.domain.operands import make_operand
from asp_playgol.primitives.definition import (
    Operand,
    Primitive,
    PrologHelpers,
    add_negations,
    build_domain_arguments,
    select_names,
)

__all__ = [
    "Constants",
    "Operand",
    "Primitive",
    "PrologHelpers",
    "Split",
    "add_negations",
    "build_domain_arguments",
    "make_operand",
    "select_names",
]
