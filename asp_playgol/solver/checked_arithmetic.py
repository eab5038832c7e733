"""Overflow checks for the arithmetic of an ASP background, since clingo's integers wrap around at 32 bits."""

import operator
import re
from collections import Counter
from collections.abc import Callable
from itertools import count
from typing import NoReturn

from clingo import Number, ast

from asp_playgol.errors import InputError
from asp_playgol.solver.clingo_solver import AspRejectedError, ExternalFunction, check_program
from asp_playgol.solver.user_rules import ASP_STRING_PATTERN, MAX_ASP_INTEGER, SourceFragment

_NOT_ARITHMETIC = re.compile(rf"{ASP_STRING_PATTERN}|(?:^|[(,;=<>]|:[-~])\s*-|:[-~]")  # strings, unary minus and necks
_ARITHMETIC = re.compile(r"[-+*&?^~]|#sum")
_BIT_COUNT = 32


def _raise_to_power(base: int, exponent: int) -> int | None:
    """Return `base ** exponent` as clingo defines it. An exponent above 32 is capped, keeping sign and overflow."""
    if exponent < 0:
        return 0 if base else None
    return int(base ** min(exponent, _BIT_COUNT + exponent % 2))


# Without -2**31 as a value, no other operator can overflow.
_OPERATORS: dict[int, tuple[str, Callable[[int, int], int | None]]] = {
    ast.BinaryOperator.Plus: ("+", operator.add),
    ast.BinaryOperator.Minus: ("-", operator.sub),
    ast.BinaryOperator.Multiplication: ("*", operator.mul),
    ast.BinaryOperator.Power: ("**", _raise_to_power),
    ast.BinaryOperator.And: ("&", operator.and_),
    ast.BinaryOperator.Or: ("?", operator.or_),
    ast.BinaryOperator.XOr: ("^", operator.xor),
}


class CheckedArithmetic:
    """Rewrites statements to call `functions`, which compute what clingo would and raise InputError on overflow."""

    def __init__(self) -> None:
        self.functions: dict[str, ExternalFunction] = {
            "compute": self._compute_operation,
            "solve": self._solve_linear_term,
            "add_weight": self._add_weight,
        }
        self._statements: list[SourceFragment] = []
        self._elements: set[tuple[int | str, ...]] = set()
        self._totals = Counter[tuple[int | str, ...]]()

    def rewrite_statement(self, statement: SourceFragment) -> SourceFragment:
        """Return `statement`, which clingo must accept, with its arithmetic checked."""
        is_signature = statement.text.startswith(("#show", "#defined")) and re.search(r"/\s*\d+\s*\.", statement.text)
        if is_signature or not _ARITHMETIC.search(_NOT_ARITHMETIC.sub("", statement.text)):
            return statement
        nodes: list[ast.AST] = []
        ast.parse_string(statement.text, nodes.append)
        self._statements.append(statement)

        def apply_modes(modes: dict[int, str], default_mode: str) -> tuple[str, int]:
            """Return the rewritten text, and the number of its outermost operations."""
            rewriter = _ArithmeticRewriter(len(self._statements) - 1, modes, default_mode)
            return str(rewriter(nodes[-1], [], [])), rewriter.term_count

        text, term_count = apply_modes({}, "compute")
        if not _is_safe(text):  # clingo binds a variable through a term, as in q(X+1), which `@` cannot do
            modes: dict[int, str] = {}
            for index in range(term_count):
                for mode in ("compute", "solve"):
                    if _is_safe(apply_modes(modes | {index: mode}, "keep")[0]):
                        modes[index] = mode
                        break
            text, _ = apply_modes(modes, "keep")
        return statement._replace(text=text)

    def _compute_operation(self, index: int, operator_code: int, left: int | str, right: int | str) -> list[int]:
        """Return the value of a binary operation in the statement at `index`, or no value if it is undefined."""
        symbol, operation = _OPERATORS[operator_code]
        value = operation(left, right) if isinstance(left, int) and isinstance(right, int) else None
        if value is not None and abs(value) > MAX_ASP_INTEGER:
            self._raise_overflow(index, f"{left} {symbol} {right}")
        return [] if value is None else [value]

    def _solve_linear_term(self, index: int, value: int | str, intercept: int, value_at_one: int) -> list[int]:
        """Return the X for which a linear term has `value`, given the term's values at X = 0 and at X = 1."""
        slope = value_at_one - intercept
        if not isinstance(value, int) or (value - intercept) % slope:
            return []
        if abs(solution := (value - intercept) // slope) > MAX_ASP_INTEGER:
            self._raise_overflow(index, str(solution))
        return [solution]

    def _add_weight(self, index: int, aggregate: str, weight: int | str, element: str) -> list[int]:
        """Add `weight` to the positive or the negative total of a ground #sum, once for each `element`."""
        if isinstance(weight, int) and (key := (index, aggregate, weight, element)) not in self._elements:
            self._elements.add(key)
            total_key = index, aggregate, weight > 0
            self._totals[total_key] += abs(weight)
            if self._totals[total_key] > MAX_ASP_INTEGER:
                self._raise_overflow(index, "the total of the weights of #sum")
        return [0]

    def _raise_overflow(self, index: int, expression: str) -> NoReturn:
        _, file, line = self._statements[index]
        raise InputError(
            f"{file}, line {line}: integer overflow: {expression} is outside clingo's 32-bit range, "
            f"-{MAX_ASP_INTEGER:,} to {MAX_ASP_INTEGER:,}. Use smaller units, or write the background in Prolog."
        )


def _is_safe(text: str) -> bool:
    """Return whether clingo accepts `text`, in particular whether all its variables are safe."""
    try:
        check_program(text)
    except AspRejectedError:
        return False
    return True


class _VariableSubstitution(ast.Transformer):
    """Collects the variables of a node, and replaces each with `value` if one is given."""

    def __init__(self, value: ast.AST | None = None) -> None:
        self.variables: dict[str, ast.AST] = {}
        self._value = value

    def visit_Variable(self, variable: ast.AST) -> ast.AST:
        self.variables[variable.name] = variable
        return variable if self._value is None else self._value


def _find_variables(*nodes: ast.AST) -> dict[str, ast.AST]:
    """Return the variables of `nodes`, by name."""
    substitution = _VariableSubstitution()
    for node in nodes:
        substitution(node)
    return substitution.variables


def _make_term(node: ast.AST, name: str, *args: ast.AST | int) -> ast.AST:
    """Return the call `@name(args)` at the location of `node`, or the tuple of `args` if `name` is empty."""
    terms = [ast.SymbolicTerm(node.location, Number(arg)) if isinstance(arg, int) else arg for arg in args]
    return ast.Function(node.location, name, terms, bool(name))


def _make_equation(left: ast.AST, right: ast.AST) -> ast.AST:
    comparison = ast.Comparison(left, [ast.Guard(ast.ComparisonOperator.Equal, right)])
    return ast.Literal(left.location, ast.Sign.NoSign, comparison)


class _ArithmeticRewriter(ast.Transformer):
    """Rewrites one statement. `modes` has "compute", "solve" or "keep" for each outermost operation, by its index.

    "compute" replaces the operation by a checked call, "solve" inverts a linear term to bind its variable, and "keep"
    leaves the operation unchecked.
    Each visit takes `scope`, the literals to append to the enclosing body or condition, and the `global_variables`.
    """

    def __init__(self, statement_index: int, modes: dict[int, str], default_mode: str) -> None:
        self.term_count = 0
        self._statement_index = statement_index
        self._modes = modes
        self._default_mode = default_mode
        self._aggregate_ids = count()
        self._is_nested = False

    def visit(self, node: ast.AST, scope: list[ast.AST], global_variables: list[ast.AST]) -> ast.AST:
        keys = node.keys()
        if "body" in keys:
            literals = [literal for literal in node.body if literal.ast_type is ast.ASTType.Literal]
            non_aggregates = [literal for literal in literals if "elements" not in literal.atom.keys()]  # noqa: SIM118
            global_variables = [variable for name, variable in _find_variables(*non_aggregates).items() if name != "_"]
        has_condition = "condition" in keys and not isinstance(node.condition, ast.AST)
        if not ("body" in keys or has_condition):
            return super().visit(node, scope, global_variables)
        key = "condition" if has_condition else "body"
        scope = []
        node = super().visit(node, scope, global_variables)
        return node.update(**{key: [*getattr(node, key), *scope]})

    def visit_BinaryOperation(self, term: ast.AST, scope: list[ast.AST], global_variables: list[ast.AST]) -> ast.AST:
        if self._is_nested:
            term = term.update(**self.visit_children(term, scope, global_variables))
            if term.operator_type not in _OPERATORS:
                return term
            return _make_term(term, "compute", self._statement_index, term.operator_type, term.left, term.right)

        def add_checks(node: ast.AST) -> ast.AST:
            self._is_nested = True
            node = self(node, scope, global_variables)
            self._is_nested = False
            return node

        mode = self._modes.get(self.term_count, self._default_mode)
        self.term_count += 1
        if mode == "compute":
            return add_checks(term)
        variables = _find_variables(term)
        has_several_values = re.search(r";|\.\.", str(term))  # a pool or an interval
        if mode == "keep" or len(variables) != 1 or has_several_values:
            return term
        value = ast.Variable(term.location, f"_Value'{self.term_count}")
        samples = [add_checks(_VariableSubstitution(ast.SymbolicTerm(term.location, Number(x)))(term)) for x in (0, 1)]
        [variable] = variables.values()
        scope.append(_make_equation(variable, _make_term(term, "solve", self._statement_index, value, *samples)))
        return value

    def visit_UnaryOperation(self, term: ast.AST, scope: list[ast.AST], global_variables: list[ast.AST]) -> ast.AST:
        term = term.update(**self.visit_children(term, scope, global_variables))
        if term.operator_type != ast.UnaryOperator.Negation:
            return term
        return _make_term(term, "compute", self._statement_index, ast.BinaryOperator.XOr.value, term.argument, -1)

    def visit_BodyAggregate(self, aggregate: ast.AST, scope: list[ast.AST], global_variables: list[ast.AST]) -> ast.AST:
        aggregate = aggregate.update(**self.visit_children(aggregate, scope, global_variables))
        if aggregate.function not in (ast.AggregateFunction.Sum, ast.AggregateFunction.SumPlus):
            return aggregate
        used_variables = _find_variables(*aggregate.elements)
        arguments = [variable for variable in global_variables if variable.name in used_variables]
        instance = _make_term(aggregate, "", next(self._aggregate_ids), *arguments)

        def add_weight_check(element: ast.AST) -> ast.AST:
            weight, *other_terms = element.terms
            call = _make_term(
                weight, "add_weight", self._statement_index, instance, weight, _make_term(weight, "", *other_terms)
            )
            return element.update(terms=[*element.terms, call])

        elements = [add_weight_check(element) if element.terms else element for element in aggregate.elements]
        return aggregate.update(elements=elements)
