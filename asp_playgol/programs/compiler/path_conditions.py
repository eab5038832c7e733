"""Propositional reasoning about Python conditions, to find tests that are mutually exclusive or redundant."""

import ast
from functools import lru_cache, reduce

type PathCondition = frozenset[frozenset[tuple[str, bool]]]
"""What is known about the state, in disjunctive normal form. An atom is the text of an expression. Empty is false."""
TRUE_CONDITION: PathCondition = frozenset([frozenset()])
_MAX_DISJUNCTS = 64

_OPERATOR_PAIRS: dict[type, type] = {
    ast.Eq: ast.NotEq,
    ast.Is: ast.IsNot,
    ast.In: ast.NotIn,
    ast.Lt: ast.GtE,
    ast.Gt: ast.LtE,
}
_NEGATED_OPERATORS = _OPERATOR_PAIRS | {negation: operator for operator, negation in _OPERATOR_PAIRS.items()}


def negate_expression(expression: ast.expr) -> ast.expr:
    """Return the negation of `expression`, without `not` where De Morgan's laws or another operator allow."""
    match expression:
        case ast.UnaryOp(ast.Not(), operand):
            return operand
        case ast.BoolOp(operator, operands):
            dual_operator = ast.And() if isinstance(operator, ast.Or) else ast.Or()
            return ast.BoolOp(dual_operator, list(map(negate_expression, operands)))
        case ast.Compare(left, [comparison], [right]) if _can_negate_operator(comparison, right):
            return ast.Compare(left, [_NEGATED_OPERATORS[type(comparison)]()], [right])
    return ast.UnaryOp(ast.Not(), expression)


def _can_negate_operator(comparison: ast.cmpop, right: ast.expr) -> bool:
    """Return False for an order comparison unless `right` is an integer: an order such as that of sets is partial."""
    match right:
        case ast.Constant(int()) | ast.Call(ast.Name("len")):
            return True
    return not isinstance(comparison, ast.Lt | ast.LtE | ast.Gt | ast.GtE)


def assume_expression(path_condition: PathCondition, expression: ast.expr, holds: bool = True) -> PathCondition:
    """Return `path_condition` with the fact that `expression` has the truth value `holds`."""
    return _conjoin_conditions(path_condition, _to_path_condition(expression, holds))


def infer_truth_value(expression: ast.expr, path_condition: PathCondition) -> bool | None:
    """Return the truth value of `expression` that `path_condition` implies, or None if it implies neither."""
    if not assume_expression(path_condition, expression):
        return False
    return None if assume_expression(path_condition, expression, False) else True


def simplify_expression(expression: ast.expr, path_condition: PathCondition) -> ast.expr:
    """Return `expression` without the conjuncts that must be true and the disjuncts that must be false."""
    if not isinstance(expression, ast.BoolOp):
        return expression
    is_conjunction = isinstance(expression.op, ast.And)
    operands = []
    for operand in expression.values:
        if infer_truth_value(operand, path_condition) is not is_conjunction:
            operands.append(simplify_expression(operand, path_condition))
            path_condition = assume_expression(path_condition, operand, is_conjunction)
    return join_expressions(operands, is_conjunction=is_conjunction)


def join_expressions(expressions: list[ast.expr], *, is_conjunction: bool) -> ast.expr:
    """Return the flattened conjunction or disjunction of `expressions`."""
    operator = ast.And() if is_conjunction else ast.Or()
    operands = []
    for expression in expressions:
        if isinstance(expression, ast.BoolOp) and type(expression.op) is type(operator):
            operands += expression.values
        else:
            operands.append(expression)
    if len(operands) > 1:
        return ast.BoolOp(operator, operands)
    return operands[0] if operands else ast.Constant(is_conjunction)


@lru_cache(1024)
def _to_path_condition(expression: ast.expr, holds: bool) -> PathCondition:
    match expression:
        case ast.UnaryOp(ast.Not(), operand):
            return _to_path_condition(operand, not holds)
        case ast.BoolOp(operator, operands):
            conditions = [_to_path_condition(operand, holds) for operand in operands]
            if isinstance(operator, ast.And) == holds:
                return reduce(_conjoin_conditions, conditions)
            return frozenset().union(*conditions)
        case ast.Compare(_, [ast.NotEq() | ast.IsNot() | ast.NotIn() | ast.GtE() | ast.LtE()], _):
            if isinstance(negation := negate_expression(expression), ast.Compare):
                return _to_path_condition(negation, not holds)
    return frozenset([frozenset([(ast.unparse(expression), holds)])])


def _conjoin_conditions(first: PathCondition, second: PathCondition) -> PathCondition:
    """Return the conjunction, or only `second` if that would exceed `_MAX_DISJUNCTS`. A weaker condition is sound."""
    disjuncts = frozenset(
        left | right
        for left in first
        for right in second
        if not any((atom, not holds) in left for atom, holds in right)
    )
    return disjuncts if len(disjuncts) <= _MAX_DISJUNCTS else second
