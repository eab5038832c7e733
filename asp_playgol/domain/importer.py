"""Imports a user's modules from their recorded source, so that every process runs the code that a cache key covers.

Python's import system would return a module that was imported before an edit, or another domain's module of the same
name. Each domain therefore has its own `__import__`, which keeps its modules under a private package name. The caller's
modules of the same names, `sys.path` and `sys.meta_path` are not changed.
"""

import builtins
import importlib
import sys
import threading
from collections.abc import Mapping, Sequence
from functools import partial
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec, resolve_name
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

PACKAGE_PREFIX = "asp_playgol_domain_"
"""The prefix of the module names of domain files and their private imports."""


class ModuleSource(NamedTuple):
    """The path and source of one of the user's modules."""

    path: str
    source: bytes
    search_directories: Sequence[str] | None = None
    """The `__path__` of a package, or None for a plain module."""


class DomainImporter:
    """Imports one domain's `modules` as submodules of `package`, which is the module of the domain's file."""

    def __init__(self, package: str, modules: Mapping[str, ModuleSource]) -> None:
        self.package, self.modules = package, dict(modules)
        self._created: dict[str, ModuleType] = {}
        self._executed: set[str] = set()
        self._lock = threading.RLock()
        self._builtins = {**vars(builtins), "__import__": self._import_statement}
        self._importlib = ModuleType("importlib")
        vars(self._importlib).update(import_module=self._import_module, __getattr__=partial(getattr, importlib))

    def create_root_module(self) -> ModuleType:
        """Return the empty module in which to run the domain's file."""
        root = sys.modules[self.package] = ModuleType(self.package)  # dataclasses and pickle look classes up there
        vars(root)["__builtins__"] = self._builtins
        return root

    def register_modules(self) -> None:
        """Let pickle find a class even in a module that only another process has imported so far."""
        for name in self.modules:
            self._get_module(name)

    def unregister_modules(self) -> None:
        for name in (self.package, *(module.__name__ for module in self._created.values())):
            sys.modules.pop(name, None)

    def is_private(self, name: str) -> bool:
        """Return whether the module `name` is one of the user's own."""
        return name in self.modules

    def get_data(self, path: str) -> bytes:
        """Return the content of `path`, for `pkgutil.get_data`."""
        return Path(path).read_bytes()

    def create_module(self, spec: ModuleSpec) -> None:
        """Return None, which selects the default module creation."""

    def exec_module(self, module: ModuleType) -> None:
        path, source, _ = self.modules[self._get_public_name(module.__name__)]
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))

    def _import_statement(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        """Implement `__import__` for the user's code."""
        name = self._get_public_name(resolve_name("." * level + name, (globals or {}).get("__package__")))
        top_name = name.partition(".")[0]
        if not self.is_private(top_name):
            module = builtins.__import__(name, globals, locals, fromlist or ())
            return self._importlib if module is importlib else module
        module = self._import_private(name)
        if not fromlist:
            return self._import_private(top_name)
        for attribute in getattr(module, "__all__", ()) if "*" in fromlist else fromlist:
            if not hasattr(module, attribute) and self.is_private(f"{name}.{attribute}"):
                self._import_private(f"{name}.{attribute}")
        return builtins.__import__(module.__name__, fromlist=fromlist)  # it finds compiled submodules

    def _import_module(self, name: str, package: str | None = None) -> ModuleType:
        """Implement `importlib.import_module` for the user's code."""
        name = self._get_public_name(resolve_name(name, package))
        is_private = self.is_private(name.partition(".")[0])
        return self._import_private(name) if is_private else importlib.import_module(name)

    def _import_private(self, name: str) -> ModuleType:
        """Return the private module `name`, after executing it and its parent packages if necessary."""
        parent_name, _, attribute = name.rpartition(".")
        with self._lock:
            parent = self._import_private(parent_name) if parent_name else None
            if not self.is_private(name):  # compiled, or missing
                return importlib.import_module(f"{self.package}.{name}")
            module = self._get_module(name)
            if name not in self._executed:
                self._executed.add(name)
                vars(module).pop("__getattr__", None)
                try:
                    self.exec_module(module)
                except BaseException:
                    self._executed.remove(name)
                    raise
                if parent:
                    setattr(parent, attribute, module)
            return module

    def _get_module(self, name: str) -> ModuleType:
        """Return the module, which is executed when it is imported or when one of its attributes is first read."""
        if name not in self._created:
            path, _, directories = self.modules[name]
            spec = ModuleSpec(f"{self.package}.{name}", self, origin=path)  # type: ignore[arg-type]
            spec.submodule_search_locations = None if directories is None else list(directories)
            spec.has_location = bool(path)
            self._created[name] = module = module_from_spec(spec)
            vars(module).update(__builtins__=self._builtins, __getattr__=partial(self._import_attribute, name))
        sys.modules[self._created[name].__name__] = self._created[name]
        return self._created[name]

    def _import_attribute(self, name: str, attribute: str) -> Any:
        if attribute.startswith("__"):  # tools probe every module for these
            raise AttributeError(attribute)
        return getattr(self._import_private(name), attribute)

    def _get_public_name(self, name: str) -> str:
        return name.removeprefix(f"{self.package}.")


def get_imported_module(module_globals: Mapping[str, Any], name: str) -> ModuleType | None:
    """Return the imported module that the absolute `name` means in the module with these globals."""
    package = module_globals["__name__"].partition(".")[0]
    private = sys.modules.get(f"{package}.{name}") if package.startswith(PACKAGE_PREFIX) else None
    return private or sys.modules.get(name)
