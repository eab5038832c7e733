"""Operands: arguments such as `cell(2)`, whose value a primitive receives in place of a constant."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from asp_playgol.domain.types import State
from asp_playgol.errors import InputError, quote_value
from asp_playgol.logic.clauses import Verbatim, format_term
from asp_playgol.logic.terms import Compound, ParsedTerm
lazy from asp_playgol.logic.parser import parse_term

type Expression = tuple[Any, ...] | str | int
"""A constant, or a tuple of an operand's function and the expressions of its arguments."""


def make_operand(name: str, *arguments: str | int) -> str:
    """Return the term `name(arguments)`, to be proposed as a constant. An argument may be such a term too."""
    return Verbatim(f"{format_term(name)}({','.join(map(format_term, arguments))})")


def is_operand(constant: object) -> bool:
    """Return whether `constant` is a compound term, and so no literal text or number."""
    return type(constant) is Verbatim and constant.endswith(")")


def compile_operand(operand: str, functions: Mapping[str, Any]) -> Expression:
    """Return `operand` with each name replaced by its value in `functions`. Raise InputError for an unknown one."""

    def compile_term(term: ParsedTerm) -> Expression:
        if isinstance(term, str | int):
            return term
        if not isinstance(term, Compound) or term.name not in functions:
            raise InputError(f"the argument {quote_value(str(operand))} is no operand of the domain")
        return functions[term.name], *map(compile_term, term.args)

    return compile_term(_parse_operand(str(operand)))


@lru_cache(1024)
def _parse_operand(text: str) -> ParsedTerm:
    return parse_term(text)


def evaluate_expression(state: State, expression: Expression) -> Any:
    """Return the value of `expression` in `state`, or None if it or one of its arguments is undefined."""
    if not isinstance(expression, tuple):
        return expression
    values = [evaluate_expression(state, argument) for argument in expression[1:]]
    return None if None in values else expression[0](state, *values)


def call_with_operand(state: State, primitive: Callable[..., Any], expression: Expression) -> Any:
    """Return the result of `primitive` with the value of `expression`. It fails if that is undefined."""
    value = evaluate_expression(state, expression)
    return None if value is None else primitive(state, value)
