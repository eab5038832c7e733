"""Finds the dependencies of a user's domain: its modules, the files that it reads, and installed packages."""

import ast
import os
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import resolve_name, source_from_cache
from pathlib import Path
from typing import Any

from asp_playgol.domain.importer import PACKAGE_PREFIX, DomainImporter, ModuleSource
from asp_playgol.io.files import read_bytes
from asp_playgol.io.fingerprints import compute_digest, compute_file_digest, compute_installation_digest
from asp_playgol.resources import PACKAGE_DIRECTORY

_opened_paths: ContextVar[set[str]] = ContextVar("opened")


class DependencyTracker(DomainImporter):
    """An importer that, while tracking, records each user module that is imported or named in an import."""

    def __init__(self, directory: Path) -> None:
        super().__init__(PACKAGE_PREFIX + os.urandom(8).hex(), {})
        self._directory, self._is_tracking = directory, False
        self._installed_digests: dict[str, str] = {}
        self._file_digests: dict[Path, str | None] = {}

    @contextmanager
    def track_dependencies(self, source: str) -> Iterator[None]:
        """Record the dependencies of the domain file with this `source`, which the block must execute."""
        _install_audit_hook()
        PathFinder.invalidate_caches()
        self._add_imports(source, "")
        token, self._is_tracking = _opened_paths.set(opened := set[str]()), True
        try:
            yield
        finally:
            _opened_paths.reset(token)
            self._is_tracking = False
        # Functions may import later, from a sys.path that the file has changed by now.
        self._add_imports(source, "")
        for name in list(self.modules):
            self._add_imports_of(name)
        files = {_to_source_path(Path(name).absolute()) for name in opened} - set(self._list_module_files())
        self._file_digests |= {
            file: compute_file_digest(file) for file in files if is_user_path(file) and _has_content(file)
        }

    @property
    def files(self) -> list[Path]:
        return [*self._list_module_files(), *self._file_digests]

    @property
    def fingerprint(self) -> str:
        """A digest of the dependencies. It includes no path, so that a project directory can be moved."""
        sources = {name: module.source for name, module in self.modules.items()}
        return compute_digest([sources, sorted(map(str, self._file_digests.values())), self._installed_digests])

    def is_current(self) -> bool:
        """Return whether every recorded module and data file still has the recorded content."""
        with suppress(OSError):
            unchanged_modules = (Path(path).read_bytes() == source for path, source, _ in self.modules.values() if path)
            return all(unchanged_modules) and all(
                compute_file_digest(file) == digest for file, digest in self._file_digests.items()
            )
        return False

    def is_private(self, name: str) -> bool:
        if self._is_tracking:
            self._add_module(name)
        return super().is_private(name)

    def _list_module_files(self) -> list[Path]:
        return [Path(module.path) for module in self.modules.values() if module.path]

    def _add_imports_of(self, name: str) -> None:
        module = self.modules[name]
        self._add_imports(module.source, name.rpartition(".")[0] if module.search_directories is None else name)

    def _add_imports(self, source: str | bytes, package: str) -> None:
        with suppress(SyntaxError, ValueError, RecursionError):  # executing the module reports the error, with its line
            for name in _iter_imported_names(ast.parse(source), package):
                parts = name.split(".")
                for length in range(1, len(parts) + 1):
                    self._add_module(".".join(parts[:length]))

    def _add_module(self, name: str) -> None:
        """Record the module `name`: by a digest if it is installed or compiled, and otherwise with its source."""
        if name in self.modules or name in self._installed_digests or (spec := self._find_module_spec(name)) is None:
            return
        if not is_user_path(_get_module_path(spec)):
            self._installed_digests[name] = compute_installation_digest(_get_module_path(spec))
        elif spec.origin and not spec.origin.endswith(".py"):  # compiled, so it can be imported only once
            self._file_digests[Path(spec.origin)] = compute_file_digest(Path(spec.origin))
        else:
            directories = spec.submodule_search_locations
            source = read_bytes(Path(spec.origin)) if spec.origin else b""
            self.modules[name] = ModuleSource(
                spec.origin or "", source, None if directories is None else list(directories)
            )
            self._add_imports_of(name)

    def _find_module_spec(self, name: str) -> ModuleSpec | None:
        """Return the spec of the module `name`, or None if it is built in, standard, ours or missing.

        A file beside the domain takes precedence, but never shadows an installed module, which other code may need.
        """
        package, _, leaf_name = name.rpartition(".")
        if package:
            directories = self.modules[package].search_directories if package in self.modules else None
            return PathFinder.find_spec(leaf_name, directories) if directories else None
        if name in sys.stdlib_module_names or name in (PACKAGE_DIRECTORY.name, "__main__"):
            return None
        specs = (finder.find_spec(name, None) for finder in sys.meta_path)
        default_spec = next(filter(None, specs), None)
        sibling_spec = PathFinder.find_spec(name, [str(self._directory)])
        if default_spec and not (default_spec.has_location or default_spec.submodule_search_locations):
            return None
        if default_spec and (
            not sibling_spec
            or not is_user_path(_get_module_path(default_spec))
            or (default_spec.origin and not sibling_spec.origin)
        ):
            return default_spec
        return sibling_spec


def _iter_imported_names(tree: ast.AST, package: str) -> Iterator[str]:
    """Yield the absolute names in the import statements and constant `import_module` calls of `tree`."""
    for node in ast.walk(tree):
        match node:
            case ast.Import():
                yield from (alias.name for alias in node.names)
            case ast.ImportFrom():
                with suppress(ImportError):
                    base = resolve_name("." * node.level + (node.module or ""), package)
                    yield from (f"{base}.{alias.name}" for alias in node.names)
            case ast.Call(
                ast.Name("import_module" | "__import__") | ast.Attribute(attr="import_module"),
                [ast.Constant(str(name)), *_],
            ) if name[:1].isidentifier():
                yield name


def _get_module_path(spec: ModuleSpec) -> Path:
    """Return the directory of a package, or the file of a module."""
    return Path(next(iter(spec.submodule_search_locations or [spec.origin or ""])))


def is_user_path(path: Path) -> bool:
    """Return whether `path` is outside the standard library, this package and any installed distribution."""
    is_builtin = path.is_relative_to(PACKAGE_DIRECTORY) or path.is_relative_to(sysconfig.get_path("stdlib"))
    is_installed = {"site-packages", "dist-packages"}.intersection(path.parts)
    return not (is_builtin or is_installed or (path.is_dir() and any(path.parent.glob("*.dist-info"))))


def _to_source_path(file: Path) -> Path:
    with suppress(ValueError):
        return Path(source_from_cache(str(file)))
    return file


def _has_content(file: Path) -> bool:
    """Return whether `file` is a non-empty regular file. That excludes devices and /proc, which vary between reads."""
    with suppress(OSError, ValueError):
        return file.is_file() and file.stat().st_size > 0
    return False


@cache
def _install_audit_hook() -> None:
    """Install the hook that records files opened for reading. It runs once, since a hook cannot be removed."""

    def record_open(event: str, args: tuple[Any, ...]) -> None:
        if event == "open" and (opened := _opened_paths.get(None)) is not None:
            path, _, flags = args
            if not isinstance(path, int) and not flags & (os.O_WRONLY | os.O_RDWR):
                opened.add(os.fsdecode(path))

    sys.addaudithook(record_open)
