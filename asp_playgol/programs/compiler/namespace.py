"""The single namespace of compiled code, into which globals from any module are renamed without collisions."""

import ast
import builtins
import keyword
import sys
from collections.abc import Container, Iterable
from importlib.util import resolve_name
from itertools import count
from types import FunctionType, LazyImportType, ModuleType
from typing import Any, NamedTuple

from asp_playgol.domain.importer import get_imported_module
from asp_playgol.programs.compiler.sources import ModuleGlobals, get_module_statements, is_standard_module

PYTHON_RESERVED_NAMES = frozenset([*keyword.kwlist, *dir(builtins)])


class GlobalOrigin(NamedTuple):
    """A value, and the module that defines it as `name`. `module` is None for a lambda or a nested function."""

    value: Any
    name: str
    module: ModuleGlobals | None


class GlobalNamespace:
    """Allocates distinct identifiers. `origins` maps the identifier of each global to its definition."""

    def __init__(self, reserved_names: Iterable[str]) -> None:
        self.origins: dict[str, GlobalOrigin] = {}
        self._reserved_names = {*reserved_names, *PYTHON_RESERVED_NAMES}
        self._temporary_names: set[str] = set()
        self._names_by_origin: dict[tuple[int, str], str] = {}

    def reserve_names(self, names: Iterable[str]) -> None:
        self._reserved_names.update(names)

    def allocate_name(self, preferred_name: str) -> str:
        """Return a new identifier: `preferred_name`, with a numeric suffix if that is in use."""
        name = self._find_free_name(preferred_name, self._temporary_names)
        self._reserved_names.add(name)
        return name

    def allocate_temporary(self, preferred_name: str) -> str:
        """Return an identifier for a temporary variable. Other temporaries may get the same one."""
        name = self._find_free_name(preferred_name, ())
        self._temporary_names.add(name)
        return name

    def register_function(self, function: Any, default_name: str) -> str:
        """Return the identifier of `function`. It is based on `default_name` if no module defines the function."""
        name = default_name if default_name.isidentifier() else "primitive"
        return self._register_origin(_find_defining_module(function) or GlobalOrigin(function, name, None))

    def register_global(self, module: ModuleGlobals, name: str) -> str:
        """Return the identifier of the global `name` of `module`."""
        origin = _resolve_imports(module, name)
        if origin.module and is_standard_module(origin.module["__name__"]):
            return self._register_origin(origin)  # the defining module may be private, such as `_operator`
        return self._register_origin(_find_defining_module(origin.value) or origin)

    def _register_origin(self, origin: GlobalOrigin) -> str:
        key = id(origin.value), origin.name if origin.module else ""
        if key not in self._names_by_origin:
            name = self._names_by_origin[key] = self.allocate_name(origin.name)
            self.origins[name] = origin
        return self._names_by_origin[key]

    def _find_free_name(self, stem: str, excluded_names: Container[str]) -> str:
        names = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
        return next(name for name in names if name not in self._reserved_names and name not in excluded_names)


def _find_defining_module(value: Any) -> GlobalOrigin | None:
    """Return the origin of a function or class that its module binds to its own name, and otherwise None."""
    if isinstance(value, FunctionType):
        module_globals = value.__globals__
    else:
        module = sys.modules.get(getattr(value, "__module__", ""))
        module_globals = vars(module) if module else {}
    name = getattr(value, "__qualname__", "")
    return GlobalOrigin(value, name, module_globals) if name and module_globals.get(name) is value else None


def _get_global_value(module: ModuleGlobals, name: str) -> Any:
    """Return the global `name` of `module`, resolving a pending `lazy` import."""
    value = module.get(name)
    return value.resolve() if isinstance(value, LazyImportType) else value


def _resolve_imports(module: ModuleGlobals, name: str) -> GlobalOrigin:
    """Return the origin of the global `name` of `module`, following imports as far as the standard library."""
    value = _get_global_value(module, name)
    statements = () if is_standard_module(module["__name__"]) else get_module_statements(module)
    for statement in statements:
        if not isinstance(statement, ast.ImportFrom):
            continue
        for alias in statement.names:
            if (alias.asname or alias.name) == name:
                source_name = resolve_name("." * statement.level + (statement.module or ""), module.get("__package__"))
                source_module = get_imported_module(module, source_name)
                if source_module and alias.name in vars(source_module):
                    return _resolve_imports(vars(source_module), alias.name)
    return GlobalOrigin(value, name, module)


class NameRewriter(ast.NodeTransformer):
    """Rewrites code of `module`: applies `substitution` to variables, and renames globals into `namespace`."""

    def __init__(self, namespace: GlobalNamespace, module: ModuleGlobals, substitution: dict[str, ast.expr]) -> None:
        self._namespace = namespace
        self._module = module
        self._substitution = substitution

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id in self._substitution:
            value = self._substitution[node.id]
            return ast.Name(value.id, node.ctx) if isinstance(value, ast.Name) else value
        if node.id in self._module:
            return ast.Name(self._namespace.register_global(self._module, node.id), node.ctx)
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        """Replace `module.name` by a global, unless `module` is standard, so that only that definition is exported."""
        if isinstance(node.value, ast.Name) and node.value.id not in self._substitution:
            owner = _get_global_value(self._module, node.value.id)
            if isinstance(owner, ModuleType) and not is_standard_module(owner.__name__) and node.attr in vars(owner):
                return ast.Name(self._namespace.register_global(vars(owner), node.attr), node.ctx)
        return self.generic_visit(node)
