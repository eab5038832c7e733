"""Generates the Python function that returns a program's first answer, or None."""

import ast
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from asp_playgol import limits
from asp_playgol.domain import Domain
from asp_playgol.domain.interpreter import NonTerminationError
from asp_playgol.logic.program import Call, Definitions, select_reachable_definitions
from asp_playgol.programs.compiler.backtracking import list_successors, search_first_answer
from asp_playgol.programs.compiler.blocks import Block, BranchCondition, IfNode, Jump, LoopNode, walk_nodes
from asp_playgol.programs.compiler.control_flow import ClauseTable, CompiledGoal, ControlFlowAnalyzer
from asp_playgol.programs.compiler.inlining import create_failure_check, inline_function
from asp_playgol.programs.compiler.loops import (
    extract_inner_loop,
    get_loop_key,
    insert_deterministic_prefixes,
    must_terminate,
)
from asp_playgol.programs.compiler.namespace import GlobalNamespace
from asp_playgol.programs.compiler.path_conditions import (
    TRUE_CONDITION,
    PathCondition,
    assume_expression,
    infer_truth_value,
    join_expressions,
    negate_expression,
    simplify_expression,
)
from asp_playgol.programs.compiler.primitives import CompiledStep, PrimitiveCompiler


class CompiledProgram(NamedTuple):
    """The source of the function `name`: its `def` line and its indented body."""

    name: str
    header: str
    body: str
    helpers: list[str]
    """The source of the goal functions and of the clause table, if the program backtracks."""
    namespace: GlobalNamespace
    """The globals that the source refers to."""

    def load_function(self) -> Callable[[Any], Any]:
        """Execute the source, and return the function."""
        module_globals = {name: origin.value for name, origin in self.namespace.origins.items()}
        exec(compile("\n".join([*self.helpers, self.header, self.body]), "<compiled program>", "exec"), module_globals)
        function: Callable[[Any], Any] = module_globals[self.name]
        return function


def compile_program(
    domain: Domain,
    definitions: Definitions,
    target: str,
    name: str = "program",
    namespace: GlobalNamespace | None = None,
) -> CompiledProgram:
    """Return the predicate `target` as a function that takes an input in the form in which a task file has it.

    `name` must be an identifier that is neither a keyword nor a builtin. Functions of one module share a `namespace`.
    """
    primitives = PrimitiveCompiler(domain, select_reachable_definitions([target], definitions), [name], namespace)
    analyzer = ControlFlowAnalyzer(definitions, primitives)
    generator = _CodeGenerator(primitives)
    helpers: list[str] = []
    block = analyzer.convert_to_block(Call(target))
    if block is None:
        clauses = insert_deterministic_prefixes(analyzer.build_clause_table(Call(target)))
        table_name, helpers = generator.generate_clause_table(clauses)
        lines = list(generator.generate_search(table_name, Call(target)))
    else:
        lines = generator.generate_deterministic_body(block)
    parameter = primitives.state_variables[0] if domain.writes_text else "input_value"
    used_names = set(re.findall(r"\w+", "\n".join(lines)))
    body = _indent_lines([*generator.generate_input_parsing(parameter, used_names), *lines])
    return CompiledProgram(name, f"def {name}({parameter}):", "\n".join(body), helpers, primitives.namespace)


class _CodeGenerator:
    """Generates lines of Python source for one program."""

    def __init__(self, primitives: PrimitiveCompiler) -> None:
        self._primitives = primitives
        self._domain = primitives.domain
        self._namespace = primitives.namespace
        self._state_expression = ast.unparse(primitives.state_expression)
        self._state_targets = ", ".join(primitives.state_variables)
        self._initialize_output = "output = []" if self._domain.writes_list else "output = ''"
        self._abort_statement = "return None"  # executed when a loop does not terminate

    def generate_input_parsing(self, parameter: str, used_names: set[str]) -> list[str]:
        """Return the code that initializes the state variables in `used_names` from `parameter`, by `Domain.read`."""
        body = inline_function(self._domain.read, [ast.Name(parameter)], self._namespace)
        if body and (assignments := self._primitives.create_assignments(body.result, used_names)) is not None:
            return _unparse_statements([*body.statements, *assignments])
        return [f"{self._state_targets} = {self._namespace.register_function(self._domain.read, 'read')}({parameter})"]

    def generate_deterministic_body(self, block: Block) -> list[str]:
        """Return the code that executes `block` and returns the answer."""
        lines = list(self._generate_block(block, TRUE_CONDITION))
        if not self._domain.writes_output:
            return [*lines, f"return {self._generate_show_call(self._state_expression)}"]
        while lines and lines[-1].partition(" ")[0] in self._primitives.state_variables:
            lines.pop()  # a dead store, since only the output is returned
        return [self._initialize_output, *lines, "return output"]

    def generate_search(self, table_name: str, target: Call) -> Iterator[str]:
        """Yield the code that searches the clause table `table_name` for `target`, and returns the answer."""
        search = self._namespace.register_function(search_first_answer, "search_first_answer")
        yield f"result = {search}({table_name}, {str(target)!r}, {self._state_expression})"
        if self._domain.writes_list:
            answer = "[symbol for chunk in result[1] for symbol in chunk]"
        elif self._domain.writes_text:
            answer = "''.join(result[1])"
        else:
            answer = self._generate_show_call("result[0]")
        yield f"return None if result is None else {answer}"

    def generate_clause_table(self, clauses: ClauseTable) -> tuple[str, list[str]]:
        """Return the name of a table of `clauses`, and the source of its goal functions and of the table."""
        function_names: dict[CompiledGoal, str] = {}
        helpers = []

        def generate_goal(goal: CompiledGoal) -> str:
            if goal in clauses:
                return repr(str(goal))
            if goal not in function_names:
                name = function_names[goal] = self._namespace.allocate_name(f"run_goal_{len(function_names) + 1}")
                helpers.append("\n".join([f"def {name}(state):", *_indent_lines(self._generate_goal_body(goal))]))
            return function_names[goal]

        def generate_body(body: list[CompiledGoal]) -> str:
            return f"[{', '.join(map(generate_goal, body))}]"

        table_name = self._namespace.allocate_name("CLAUSES")
        rows = [f"{str(head)!r}: [{', '.join(map(generate_body, bodies))}]," for head, bodies in clauses.items()]
        return table_name, [*helpers, "\n".join([f"{table_name} = {{", *_indent_lines(rows), "}"])]

    def _generate_goal_body(self, goal: CompiledGoal) -> Iterator[str]:
        """Yield the body of a function from `state` to the successors that `search_first_answer` expects."""
        if self._state_targets != "state":
            yield f"{self._state_targets} = state"
        if isinstance(goal, Call):
            call = ast.unparse(self._primitives.create_call_expression(self._domain.steps[goal.name], goal))
            converter = self._namespace.register_function(list_successors, "list_successors")
            yield f"return {converter}({call}, writes_list={self._domain.writes_list})"
        else:
            error_class = self._namespace.register_function(NonTerminationError, "NonTerminationError")
            self._abort_statement = f"raise {error_class}"
            yield self._initialize_output
            yield from self._generate_block(goal, TRUE_CONDITION)
            yield f"return [({self._state_expression}, output)]"

    def _generate_show_call(self, state: str) -> str:
        return f"{self._namespace.register_function(self._domain.show, 'show')}({state})"

    def _generate_block(self, block: Block, path_condition: PathCondition) -> Iterator[str]:
        for node in block:
            if isinstance(node, Call):
                yield from self._generate_step(self._primitives.compile_step(node), path_condition)
                if self._primitives.find_modified_variables(node):
                    path_condition = TRUE_CONDITION
            elif isinstance(node, IfNode):
                condition = self._compile_condition(node.condition)
                yield from self._generate_conditional(condition, node, path_condition)
                is_guard = not node.otherwise and isinstance(node.then[-1], Jump)
                path_condition = assume_expression(path_condition, condition, False) if is_guard else TRUE_CONDITION
            elif isinstance(node, LoopNode):
                loop_key = get_loop_key(self._domain, node)
                shortcut = self._primitives.compile_shortcut(loop_key) if loop_key else None
                yield from self._generate_step(shortcut, path_condition) if shortcut else self._generate_loop(node)
                path_condition = TRUE_CONDITION
            else:
                yield "break" if node is Jump.BREAK else "return None"

    def _generate_step(self, step: CompiledStep, path_condition: PathCondition) -> Iterator[str]:
        if step.precondition and not infer_truth_value(step.precondition, path_condition):
            yield from _unparse_statements([create_failure_check(negate_expression(step.precondition))])
        yield from _unparse_statements(step.statements)

    def _compile_condition(self, condition: BranchCondition) -> ast.expr:
        tests = [(self._primitives.compile_test(test), holds) for test, holds in condition.tests]
        operands = [test if holds else negate_expression(test) for test, holds in tests]
        return join_expressions(operands, is_conjunction=condition.is_conjunction)

    def _generate_conditional(self, condition: ast.expr, node: IfNode, path_condition: PathCondition) -> Iterator[str]:
        yield f"if {ast.unparse(simplify_expression(condition, path_condition))}:"
        yield from _indent_lines(self._generate_block(node.then, assume_expression(path_condition, condition)))
        else_lines = self._generate_block(node.otherwise, assume_expression(path_condition, condition, False))
        if len(node.otherwise) == 1 and isinstance(node.otherwise[0], IfNode):
            yield "elif" + next(else_lines).removeprefix("if")
            yield from else_lines
        elif node.otherwise:
            yield "else:"
            yield from _indent_lines(else_lines)

    def _generate_loop(self, loop: LoopNode) -> Iterator[str]:
        if not must_terminate(loop, self._primitives):
            yield from self._generate_bounded_loop(loop)
            return
        loop = extract_inner_loop(self._domain, loop)
        match loop.body:
            case IfNode(exit_condition, (Jump.BREAK,), ()), *body:
                condition = self._compile_condition(exit_condition.negation)
                yield f"while {ast.unparse(simplify_expression(condition, TRUE_CONDITION))}:"
                yield from _indent_lines(
                    self._generate_block(tuple(body), assume_expression(TRUE_CONDITION, condition))
                )
            case _:
                yield "while True:"
                yield from _indent_lines(self._generate_block(loop.body, TRUE_CONDITION))

    def _generate_bounded_loop(self, loop: LoopNode) -> Iterator[str]:
        """Yield `loop` with an iteration limit and with Brent's cycle detection."""
        steps = [node for node in walk_nodes(loop.body) if isinstance(node, Call)]
        modified_variables = [
            name
            for name in self._primitives.state_variables
            if any(name in self._primitives.find_modified_variables(step) for step in steps)
        ]
        loop_state = f"[{', '.join(modified_variables)}]"
        iteration = self._namespace.allocate_name("iteration")
        checkpoint = self._namespace.allocate_name("checkpoint")
        yield f"{checkpoint} = None"
        yield f"for {iteration} in range({limits.MAX_INTERPRETER_CALLS:_}):"
        yield f"    if {loop_state} == {checkpoint}:  # a repeated state: the loop does not terminate"
        yield f"        {self._abort_statement}"
        yield f"    if {iteration}.bit_count() == 1:"
        yield f"        {checkpoint} = {loop_state}"
        yield from _indent_lines(self._generate_block(loop.body, TRUE_CONDITION))
        yield "else:"
        yield f"    {self._abort_statement}"


def _unparse_statements(statements: Iterable[ast.stmt]) -> list[str]:
    return [line for statement in statements for line in ast.unparse(statement).split("\n")]


def _indent_lines(lines: Iterable[str]) -> list[str]:
    """Return `lines` as an indented Python block, which is `pass` if there are none."""
    return [f"    {line}" for line in lines] or ["    pass"]
