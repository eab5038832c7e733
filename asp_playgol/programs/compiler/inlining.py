"""Inlines calls of short Python functions."""

import ast
from collections.abc import Sequence
from typing import Any, NamedTuple

from asp_playgol.programs.compiler.namespace import GlobalNamespace, NameRewriter
from asp_playgol.programs.compiler.path_conditions import negate_expression
from asp_playgol.programs.compiler.sources import collect_assigned_names, get_function_body, parse_function

_MAX_STATEMENT_COUNT = 6
_INLINABLE_STATEMENTS = (ast.Assign, ast.AugAssign, ast.If, ast.Raise, ast.Return)
_NON_INLINABLE_EXPRESSIONS = (ast.Lambda, ast.Yield, ast.YieldFrom)


class InlinedBody(NamedTuple):
    """`statements`, which execute `return None` wherever the function would, and its return value otherwise."""

    statements: list[ast.stmt]
    result: ast.expr


def inline_function(function: Any, arguments: Sequence[ast.expr], namespace: GlobalNamespace) -> InlinedBody | None:
    """Return the body of `function` with `arguments` substituted, or None if it cannot be inlined.

    An argument that is a tuple expression must be unpacked by the first statements of `function`.
    """
    node = parse_function(function)
    if node is None or not _has_only_positional_parameters(node.args, len(arguments)):
        return None
    bindings = dict(zip((parameter.arg for parameter in node.args.args), arguments, strict=True))
    substitution = dict(bindings)
    body = get_function_body(node)
    for parameter, argument in bindings.items():
        if isinstance(argument, ast.Tuple):
            targets = get_unpacking_targets(body[0], parameter) if body else []
            if len(targets) != len(argument.elts):
                return None
            substitution |= {name: value for name, value in zip(targets, argument.elts, strict=True) if name != "_"}
            body = body[1:]
    assigned_names = collect_assigned_names(body)
    if not _is_inlinable(body) or not _can_substitute(substitution, assigned_names, body):
        return None
    for name in sorted(assigned_names - substitution.keys()):
        substitution[name] = ast.Name(namespace.allocate_temporary(name))
    rewriter = _ConstantFolder(namespace, function.__globals__, substitution)
    *statements, return_statement = map(rewriter.visit, body)
    match return_statement.value:
        case ast.IfExp(test, result, ast.Constant(None)):
            return InlinedBody([*statements, create_failure_check(negate_expression(test))], result)
        case ast.IfExp(test, ast.Constant(None), result):
            return InlinedBody([*statements, create_failure_check(test)], result)
    return InlinedBody(statements, return_statement.value)


def get_unpacking_targets(statement: ast.stmt, parameter: str) -> list[str]:
    """Return the names `a` and `b` if `statement` has the form `a, b = parameter`, and otherwise an empty list."""
    match statement:
        case ast.Assign([ast.Tuple(targets)], ast.Name(name)) if name == parameter:
            names = [target.id for target in targets if isinstance(target, ast.Name)]
            return names if len(names) == len(targets) else []
    return []


def create_failure_check(condition: ast.expr) -> ast.If:
    """Return the statement `if condition: return None`."""
    return ast.If(condition, [ast.Return(ast.Constant(None))], [])


def _has_only_positional_parameters(parameters: ast.arguments, parameter_count: int) -> bool:
    has_other_kinds = parameters.posonlyargs or parameters.kwonlyargs or parameters.vararg or parameters.kwarg
    return len(parameters.args) == parameter_count and not has_other_kinds


def _is_inlinable(body: list[ast.stmt]) -> bool:
    """Return whether `body` is short, has no loops, and returns a value other than None only in its last statement."""
    if not 0 < len(body) <= _MAX_STATEMENT_COUNT or not isinstance(body[-1], ast.Return) or body[-1].value is None:
        return False
    for node in (node for statement in body for node in ast.walk(statement)):
        is_unsupported_statement = isinstance(node, ast.stmt) and not isinstance(node, _INLINABLE_STATEMENTS)
        if is_unsupported_statement or isinstance(node, _NON_INLINABLE_EXPRESSIONS):
            return False
        if isinstance(node, ast.Return) and node is not body[-1] and ast.unparse(node) != "return None":
            return False
    return True


def _can_substitute(substitution: dict[str, ast.expr], assigned_names: set[str], body: list[ast.stmt]) -> bool:
    """Return False if `body` would assign to a constant, or would assign to a variable and also use a whole tuple."""
    assigned_values = [substitution[name] for name in assigned_names & substitution.keys()]
    if not all(isinstance(value, ast.Name) for value in assigned_values):
        return False
    used_values = (
        substitution.get(node.id) for statement in body for node in ast.walk(statement) if isinstance(node, ast.Name)
    )
    return not assigned_values or not any(isinstance(value, ast.Tuple) for value in used_values)


class _ConstantFolder(NameRewriter):
    """Also evaluates `len` of a string constant, and conditional expressions that compare two integer constants."""

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match self.generic_visit(node):
            case ast.Call(ast.Name("len"), [ast.Constant(str(text))]):
                return ast.Constant(len(text))
        return node

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        match self.generic_visit(node):
            case ast.IfExp(ast.Compare(ast.Constant(int(left)), [ast.Eq()], [ast.Constant(int(right))])):
                return node.body if left == right else node.orelse
        return node
