"""Copies the definitions that compiled code depends on, so that it runs with only the standard library."""

import ast
import copy
from collections.abc import Iterable, Iterator
from types import ModuleType
from typing import NamedTuple

from asp_playgol.errors import InputError
from asp_playgol.programs.compiler.namespace import GlobalNamespace, GlobalOrigin, NameRewriter
from asp_playgol.programs.compiler.sources import (
    ModuleGlobals,
    collect_assigned_names,
    get_module_statements,
    is_standard_module,
)


class DependencyBundle(NamedTuple):
    imports: list[str]
    definitions: list[ast.stmt]
    """Each follows the definitions that must exist when it is executed."""


def bundle_dependencies(namespace: GlobalNamespace, code: ast.AST) -> DependencyBundle:
    """Return the imports and definitions of the globals in `namespace` that `code` uses, directly or not.

    Raise InputError if one is neither in the standard library nor defined at the top level of a source file.
    """
    imports: set[str] = set()
    definitions: list[ast.stmt] = []
    visited_names: set[str] = set()
    copied_statements: set[ast.stmt] = set()

    def add_global(name: str) -> None:
        visited_names.add(name)
        origin = namespace.origins[name]
        if import_line := _format_standard_import(name, origin):
            imports.add(import_line)
            return
        module, statements = _find_defining_statements(origin)
        for statement in statements:
            if statement not in copied_statements:
                copied_statements.add(statement)
                definition = _DefinitionCopier(namespace, module).copy_statement(statement)
                if isinstance(definition, ast.FunctionDef):
                    # The body runs only when it is called, so its dependencies may follow the definition.
                    add_dependencies([*definition.decorator_list, definition.args])
                    definitions.append(definition)
                    add_dependencies([definition])
                else:
                    add_dependencies([definition])
                    definitions.append(definition)

    def add_dependencies(trees: Iterable[ast.AST]) -> None:
        for node in (node for tree in trees for node in ast.walk(tree)):
            if isinstance(node, ast.Name) and node.id in namespace.origins and node.id not in visited_names:
                add_global(node.id)

    add_dependencies([code])
    return DependencyBundle(sorted(imports, key=lambda line: (line.startswith("from"), line)), definitions)


def _format_standard_import(name: str, origin: GlobalOrigin) -> str | None:
    """Return the import statement that binds `origin` to `name`, or None if it is not in the standard library."""
    if isinstance(origin.value, ModuleType):
        module_name = imported_name = origin.value.__name__
        statement = f"import {module_name}"
    elif origin.module:
        module_name, imported_name = origin.module["__name__"], origin.name
        statement = f"from {module_name} import {imported_name}"
    else:
        return None
    if not is_standard_module(module_name):
        return None
    return statement if name == imported_name else f"{statement} as {name}"


def _find_defining_statements(origin: GlobalOrigin) -> tuple[ModuleGlobals, list[ast.stmt]]:
    """Return the module of `origin`, and its top-level statements that bind or modify the global."""
    _, name, module = origin
    if module is None:
        raise InputError(f"{name} is not defined by a `def` at the top level of a file")
    statements = [statement for statement in get_module_statements(module) if name in _iter_written_globals(statement)]
    if not statements:
        raise InputError(
            f"it depends on {name}, which is neither in the standard library nor defined in a file of the domain"
        )
    return module, statements


def _iter_written_globals(statement: ast.stmt) -> Iterator[str]:
    """Yield the globals that `statement` binds, or modifies by an item assignment or a method call."""
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        yield statement.name
        return
    yield from collect_assigned_names([statement]) - _collect_scoped_variables(statement)
    for node in ast.walk(statement):
        match node:
            case ast.Subscript(ast.Name(name), _, ast.Store()) | ast.Expr(ast.Call(ast.Attribute(ast.Name(name)))):
                yield name


def _collect_scoped_variables(tree: ast.AST) -> set[str]:
    """Return the parameters and comprehension variables in `tree`."""
    nodes = list(ast.walk(tree))
    parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
    return parameters | collect_assigned_names(node.target for node in nodes if isinstance(node, ast.comprehension))


class _DefinitionCopier(NameRewriter):
    """Copies statements of `module` without the annotations of functions and globals, which would add dependencies."""

    def __init__(self, namespace: GlobalNamespace, module: ModuleGlobals) -> None:
        super().__init__(namespace, module, {})

    def copy_statement(self, statement: ast.stmt) -> ast.stmt:
        """Return a copy of the top-level `statement`, with its globals renamed into the namespace."""
        match statement := copy.deepcopy(statement):
            case ast.AnnAssign(target, _, ast.expr() as value):
                statement = ast.Assign([target], value, lineno=0)
            case ast.FunctionDef() | ast.ClassDef():
                statement.name = self._namespace.register_global(self._module, statement.name)
        local_names = _collect_scoped_variables(statement)
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            local_names |= collect_assigned_names([statement])
        self._substitution = {name: ast.Name(name) for name in local_names}
        rewritten: ast.stmt = self.visit(statement)
        return rewritten

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        for index, statement in enumerate(node.body):
            if isinstance(statement, ast.AnnAssign) and statement.value:
                node.body[index] = ast.Assign([statement.target], statement.value, lineno=0)
        return self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.arg:
        return ast.arg(node.arg)
