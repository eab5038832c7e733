"""Reads the syntax trees of a domain's modules and functions."""

import ast
import linecache
import sys
from collections.abc import Iterable
from functools import lru_cache
from types import FunctionType
from typing import Any

type ModuleGlobals = dict[str, Any]


def get_module_statements(module: ModuleGlobals) -> list[ast.stmt]:
    """Return the statements of `module`, or none if its source is unavailable. They are cached: modify only copies."""
    path = module.get("__file__") or ""
    linecache.checkcache(path)
    return _parse_statements("".join(linecache.getlines(path, module)))


@lru_cache(64)
def _parse_statements(source: str) -> list[ast.stmt]:
    return ast.parse(source).body


def parse_function(function: object) -> ast.FunctionDef | None:
    """Return a new syntax tree of `function`, or None unless it is an undecorated `def` at module level."""
    source = _get_function_source(function) if isinstance(function, FunctionType) else None
    node = ast.parse(source).body[0] if source else None
    return node if isinstance(node, ast.FunctionDef) else None


@lru_cache(256)
def _get_function_source(function: FunctionType) -> str | None:
    name_and_line = function.__code__.co_name, function.__code__.co_firstlineno
    for node in get_module_statements(function.__globals__):
        if isinstance(node, ast.FunctionDef) and not node.decorator_list and (node.name, node.lineno) == name_and_line:
            return "".join(linecache.getlines(function.__globals__["__file__"])[node.lineno - 1 : node.end_lineno])
    return None


def get_function_body(node: ast.FunctionDef) -> list[ast.stmt]:
    """Return the statements of `node` after its docstring."""
    return node.body[1:] if ast.get_docstring(node) else node.body


def collect_assigned_names(nodes: Iterable[ast.AST]) -> set[str]:
    """Return the variables that `nodes` assign to or delete."""
    names = (child for node in nodes for child in ast.walk(node) if isinstance(child, ast.Name))
    return {name.id for name in names if not isinstance(name.ctx, ast.Load)}


def collect_referenced_names(node: ast.AST) -> set[str]:
    """Return the variables that `node` reads or assigns to."""
    return {child.id for child in ast.walk(node) if isinstance(child, ast.Name)}


def is_standard_module(module_name: str) -> bool:
    return module_name.partition(".")[0] in sys.stdlib_module_names
