"""Compiles a domain's primitives to Python statements over one variable per component of the state."""

import ast
import inspect
from collections.abc import Callable, Collection, Sequence
from functools import cache, lru_cache
from types import FunctionType
from typing import Any, NamedTuple

from asp_playgol.domain import Domain, Emit, Not
from asp_playgol.domain.operands import Expression, call_with_operand, compile_operand, is_operand
from asp_playgol.logic.program import Call, Definitions, iter_all_calls
from asp_playgol.programs.compiler.inlining import InlinedBody, get_unpacking_targets, inline_function
from asp_playgol.programs.compiler.namespace import GlobalNamespace
from asp_playgol.programs.compiler.path_conditions import PathCondition, assume_expression, negate_expression
from asp_playgol.programs.compiler.sources import (
    collect_assigned_names,
    collect_referenced_names,
    get_function_body,
    parse_function,
)

_GENERATED_VARIABLES = ("input_value", "state", "output", "result", "emitted")


class LoopVariant(NamedTuple):
    """A `variable` that a step moves by 1 toward a bound, at which the step fails."""

    variable: str
    is_increasing: bool
    bound_variables: frozenset[str]


class CompiledStep(NamedTuple):
    """The code of a step. It updates the state variables and `output`, or executes `return None`."""

    statements: Sequence[ast.stmt]
    """The code after the check of `precondition`."""
    precondition: ast.expr | None = None
    variant: LoopVariant | None = None

    @property
    def may_fail_later(self) -> bool:
        """Whether the step can fail even if `precondition` holds."""
        return any(isinstance(node, ast.Return) for statement in self.statements for node in ast.walk(statement))


class PrimitiveCompiler:
    """Compiles the primitives that `definitions` call, and inlines them if the state is a tuple."""

    def __init__(
        self,
        domain: Domain,
        definitions: Definitions,
        reserved_names: Sequence[str] = (),
        namespace: GlobalNamespace | None = None,
    ) -> None:
        self.domain = domain
        self.namespace = namespace or GlobalNamespace(())
        self.namespace.reserve_names([*reserved_names, *_GENERATED_VARIABLES])
        self.state_variables = [self.namespace.allocate_name(name) for name in _name_components(domain)] or ["state"]
        self.state_expression = _parse_expression(", ".join(self.state_variables))
        self._live_variables = self._find_live_variables(definitions)
        self.compile_test = cache(self._compile_test)
        self.compile_step = cache(self._compile_step)
        self.find_modified_variables = cache(self._find_modified_variables)
        self.is_nondeterministic = cache(self._is_nondeterministic)

    def _compile_test(self, call: Call) -> ast.expr:
        """Return the expression that is true where the test `call` holds."""
        function = self.domain.tests[call.name]
        positive_test = function.test if isinstance(function, Not) else function
        body = self._inline_primitive(positive_test, call)
        if body and not body.statements and not collect_assigned_names([body.result]):
            expression = body.result
        else:
            expression = self.create_call_expression(positive_test, call)
        return expression if positive_test is function else negate_expression(expression)

    def assume_test(self, path_condition: PathCondition, test: Call, holds: bool = True) -> PathCondition:
        """Return `path_condition` with the truth value `holds` for `test`, and what `Domain.contraries` then imply."""
        if holds:
            for pair in self.domain.contraries:
                if test.name in pair:
                    [contrary_name] = set(pair) - {test.name}
                    contrary = self.compile_test(test._replace(name=contrary_name))
                    path_condition = assume_expression(path_condition, contrary, False)
        return assume_expression(path_condition, self.compile_test(test), holds)

    def _compile_step(self, call: Call) -> CompiledStep:
        function = self.domain.steps[call.name]
        if function is Emit and not is_operand(call.constant):
            return CompiledStep([self._create_output_statement(_get_constant_arguments(call)[0])])
        body = self._inline_primitive(function, call)
        if body and (inlined_step := self._to_compiled_step(body)):
            return inlined_step
        return CompiledStep(self._create_call_statements(self.create_call_expression(function, call)))

    def _find_modified_variables(self, call: Call) -> set[str]:
        return collect_assigned_names(self.compile_step(call).statements).intersection(self.state_variables)

    def _is_nondeterministic(self, call: Call) -> bool:
        """Return whether the step `call` may return a generator. A wrapped step, as in a user's domain, always may."""
        step = self.domain.steps[call.name]
        if not isinstance(step, FunctionType):
            return step is not Emit
        referenced_globals = map(step.__globals__.get, step.__code__.co_names)
        if any(map(inspect.isgeneratorfunction, [step, *referenced_globals])):
            return True
        definition = parse_function(step)
        return definition is not None and any(
            isinstance(node, ast.Return) and isinstance(node.value, ast.GeneratorExp) for node in ast.walk(definition)
        )

    def compile_shortcut(self, loop_key: Call) -> CompiledStep | None:
        """Return the domain's shortcut for `loop_key`, or None if there is none or it cannot be inlined."""
        shortcut = self.domain.shortcuts.get(loop_key.name)
        step_function, output_function = shortcut if isinstance(shortcut, tuple) else (shortcut, None)
        body = self._inline_primitive(step_function, loop_key) if step_function else None
        if body and output_function:
            output = inline_function(output_function, [self.state_expression, body.result], self.namespace)
            if output is None:
                return None
            append_output = ast.AugAssign(ast.Name("output", ast.Store()), ast.Add(), output.result)
            body = InlinedBody([*body.statements, *output.statements, append_output], body.result)
        return body and self._to_compiled_step(body)

    def create_call_expression(self, function: Callable[..., Any], call: Call) -> ast.expr:
        """Return the expression that calls `function` with the state and the constant of `call`."""
        name = ast.Name(self.namespace.register_function(function, call.name))
        if not is_operand(call.constant):
            return ast.Call(name, [self.state_expression, *_get_constant_arguments(call)], [])
        expression = self._create_operand_expression(compile_operand(str(call.constant), self.domain.operands))
        caller = ast.Name(self.namespace.register_function(call_with_operand, "call_with_operand"))
        return ast.Call(caller, [self.state_expression, name, expression], [])

    def _create_operand_expression(self, expression: Expression) -> ast.expr:
        if not isinstance(expression, tuple):
            return ast.Constant(expression)
        function, *arguments = expression
        name = ast.Name(self.namespace.register_function(function, "operand"))
        return ast.Tuple([name, *map(self._create_operand_expression, arguments)])

    def create_assignments(self, new_state: ast.expr, variables: Collection[str]) -> list[ast.stmt] | None:
        """Return assignments of the components of `new_state` to those of `variables` that change.

        Return None unless `new_state` is a tuple expression with one element per state variable.
        """
        components = new_state.elts if isinstance(new_state, ast.Tuple) else []
        if len(components) != len(self.state_variables) or len(components) < 2 or ast.Starred in map(type, components):
            return None
        updates = {
            name: value
            for name, value in zip(self.state_variables, components, strict=True)
            if name in variables and ast.unparse(value) != name
        }
        names = list(updates)
        must_be_simultaneous = any(
            collect_referenced_names(value).intersection(names[:index]) for index, value in enumerate(updates.values())
        )
        if must_be_simultaneous:
            return ast.parse(f"{', '.join(names)} = {', '.join(map(ast.unparse, updates.values()))}").body
        return [_create_assignment(name, value) for name, value in updates.items()]

    def _find_live_variables(self, definitions: Definitions) -> set[str]:
        """Return the state variables that a primitive in `definitions` reads, or all if the state is the result."""
        if not self.domain.writes_output:
            return set(self.state_variables)
        calls = {call for call in iter_all_calls(definitions) if call.name not in definitions}
        return {name for call in calls for name in self._find_read_variables(call)}

    def _find_read_variables(self, call: Call) -> list[str]:
        function = (self.domain.tests if call.is_test else self.domain.steps)[call.name]
        if is_operand(call.constant):
            return self.state_variables
        if function is Emit:
            return []
        targets, uses_whole_state = _analyze_unpacking(function.test if isinstance(function, Not) else function)
        if len(targets) != len(self.state_variables) or uses_whole_state:
            return self.state_variables
        return [variable for variable, target in zip(self.state_variables, targets, strict=True) if target != "_"]

    def _inline_primitive(self, function: Callable[..., Any], call: Call) -> InlinedBody | None:
        if len(self.state_variables) == 1 or is_operand(call.constant):
            return None
        return inline_function(function, [self.state_expression, *_get_constant_arguments(call)], self.namespace)

    def _to_compiled_step(self, body: InlinedBody) -> CompiledStep | None:
        """Return the code of a step with the inlined `body`, or None if its result is not a tuple expression."""
        statements, new_state = body
        match new_state:
            case ast.Call(ast.Name(name), [emit_state, symbol], []) if self._is_emit(name):
                statements = [*statements, self._create_output_statement(symbol)]
                new_state = emit_state
        assignments = self.create_assignments(new_state, self._live_variables)
        if assignments is None:
            return None
        statements, assignments = _eliminate_copy(statements, assignments)
        match statements:
            case [ast.If(failure_condition, [ast.Return()], []), *remaining_statements]:
                precondition = negate_expression(failure_condition)
                statements = [*remaining_statements, *assignments]
                return CompiledStep(statements, precondition, _find_variant(precondition, statements))
        return CompiledStep([*statements, *assignments])

    def _is_emit(self, name: str) -> bool:
        return name in self.namespace.origins and self.namespace.origins[name].value is Emit

    def _create_output_statement(self, symbol: ast.expr) -> ast.stmt:
        if self.domain.writes_list:
            return ast.Expr(ast.Call(_parse_expression("output.append"), [symbol], []))
        return ast.AugAssign(ast.Name("output", ast.Store()), ast.Add(), symbol)

    def _create_call_statements(self, call_expression: ast.expr) -> list[ast.stmt]:
        """Return the code of a step that is not inlined."""
        lines = [f"result = {ast.unparse(call_expression)}", "if result is None: return None"]
        if self.domain.writes_output:
            append_output = ast.unparse(self._create_output_statement(ast.Name("emitted")))
            emit_class = self.namespace.register_function(Emit, "Emit")
            lines.append(f"if type(result) is {emit_class}: result, emitted = result; {append_output}")
        lines.append(f"{', '.join(self.state_variables)} = result")
        return ast.parse("\n".join(lines)).body


@lru_cache(256)
def _analyze_unpacking(function: Callable[..., Any]) -> tuple[list[str], bool]:
    """Return the names into which `function` first unpacks the state, and whether it also uses the whole state."""
    definition = parse_function(function)
    if definition is None or not definition.args.args:
        return [], True
    state_parameter = definition.args.args[0].arg
    first_statement, *other_statements = get_function_body(definition)
    uses_whole_state = any(state_parameter in collect_referenced_names(statement) for statement in other_statements)
    return get_unpacking_targets(first_statement, state_parameter), uses_whole_state


def _name_components(domain: Domain) -> list[str]:
    """Return a name for each component of the state, taken from the source of the primitives.

    The result is empty unless the first step of `domain` unpacks the state and returns a tuple of the same length.
    """
    first_step = next(iter(domain.steps.values()))
    names, _ = _analyze_unpacking(first_step)
    definition = parse_function(first_step)
    tuples = [node for node in ast.walk(definition.body[-1]) if isinstance(node, ast.Tuple)] if definition else []
    if len(names) < 2 or not any(len(node.elts) == len(names) for node in tuples):
        return []
    for function in (*domain.shortcuts.values(), *domain.steps.values()):
        if "_" in names and callable(function):
            targets, _ = _analyze_unpacking(function)
            if len(targets) == len(names):
                names = [target if name == "_" else name for name, target in zip(names, targets, strict=True)]
    return ["component" if name == "_" else name for name in names]


def _create_assignment(name: str, value: ast.expr) -> ast.stmt:
    """Return `name = value`, as an augmented assignment if `value` has a form such as `name + 1`."""
    match value:
        case ast.BinOp(ast.Name(left_name), operator, ast.Constant(int()) as amount) if left_name == name:
            return ast.AugAssign(ast.Name(name, ast.Store()), operator, amount)
    return ast.Assign([ast.Name(name, ast.Store())], value, lineno=0)


def _eliminate_copy(statements: list[ast.stmt], assignments: list[ast.stmt]) -> tuple[list[ast.stmt], list[ast.stmt]]:
    """Rewrite `end = ...; position = end` to `position = ...`, unless a statement in between uses `position`."""
    match statements, assignments:
        case [ast.Assign([ast.Name(temporary)]), *others], [ast.Assign([ast.Name(variable)], ast.Name(source))]:
            if source == temporary and not any(variable in collect_referenced_names(other) for other in others):
                for node in (node for statement in statements for node in ast.walk(statement)):
                    if isinstance(node, ast.Name) and node.id == temporary:
                        node.id = variable
                return statements, []
    return statements, assignments


def _find_variant(precondition: ast.expr, statements: list[ast.stmt]) -> LoopVariant | None:
    """Return the variant of a step that checks `x < bound` and only increments `x`, or does the reverse."""
    match precondition:
        case ast.Compare(ast.Name(name), [ast.Lt() | ast.Gt() as comparison], [bound]):
            is_increasing = isinstance(comparison, ast.Lt)
            updates = [
                ast.unparse(statement) for statement in statements if name in collect_assigned_names([statement])
            ]
            if updates == [f"{name} += 1" if is_increasing else f"{name} -= 1"]:
                return LoopVariant(name, is_increasing, frozenset(collect_referenced_names(bound)))
    return None


def _get_constant_arguments(call: Call) -> list[ast.expr]:
    """Return the constant of `call`, if any, as a syntax node, so that a user's text is never parsed as code."""
    assert call.constant is None or isinstance(call.constant, str | int)
    return [] if call.constant is None else [ast.Constant(call.constant)]


def _parse_expression(code: str) -> ast.expr:
    return ast.parse(code, mode="eval").body
