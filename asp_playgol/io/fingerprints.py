"""Digests of data and code, for the keys of cached libraries and stored results."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
lazy from importlib.metadata import version  # slow to import

from asp_playgol.resources import PACKAGE_DIRECTORY, get_resource_directory

_INTERNAL_IMPORT = re.compile(rb"(asp_playgol(?:\.\w+)*)(?: import (\([^)]*|.*))?")


def compute_digest(data: object) -> str:
    """Return a 128-bit hexadecimal digest of the JSON form of `data`."""
    return hashlib.sha256(json.dumps(data, sort_keys=True, default=repr).encode()).hexdigest()[:32]


def compute_file_digest(path: Path) -> str | None:
    """Return the SHA-256 of the file `path`, or None if it cannot be read."""
    with suppress(OSError), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return None


@cache
def compute_installation_digest(path: Path) -> str:
    """Return a digest of the file sizes and times of an installed package or module, which may be too large to read."""
    files = [path] if path.is_file() else []
    for directory, subdirectories, names in os.walk(path):
        subdirectories[:] = [name for name in subdirectories if name != "__pycache__"]
        files += [Path(directory, name) for name in names]
    statuses = [file.lstat() for file in files]
    return compute_digest(sorted((status.st_size, status.st_mtime_ns) for status in statuses))


@cache
def compute_code_digest(module_name: str, client_sources: tuple[bytes, ...] = ()) -> str:
    """Return a digest of the code that the package of `module_name` can run, the encodings and clingo.

    It also covers the modules of ours that `client_sources`, such as the files of a domain, import.
    """
    sources = read_imported_sources(module_name.rpartition(".")[0], client_sources)
    clingo = find_spec("clingo")
    solver_version = compute_installation_digest(Path(clingo.origin).parent) if clingo and clingo.origin else ""
    return _hash_code(solver_version, [sources[path] for path in sorted(sources, key=Path.as_posix)])


def read_imported_sources(package_name: str, client_sources: Iterable[bytes] = ()) -> dict[Path, bytes]:
    """Return the source of each module in `package_name`, and of each of ours that those or `client_sources` import.

    Imports are followed transitively, lazy ones included.
    """
    package_path = PACKAGE_DIRECTORY.joinpath(*package_name.split(".")[1:])
    pending = list(package_path.rglob("*.py"))
    visited_names: set[str] = set()

    def add_imports(source: bytes) -> None:
        for name in set(_iter_imported_names(source)) - visited_names:
            visited_names.add(name)
            pending.extend(_find_module_files(name))

    for source in (package_name.encode(), *client_sources):
        add_imports(source)
    sources: dict[Path, bytes] = {}
    while pending:
        if (path := pending.pop()) not in sources:
            sources[path] = _read_source(path)
            add_imports(sources[path])
    return sources


def _iter_imported_names(source: bytes) -> Iterator[str]:
    """Yield the dotted names in this package that `source` imports or mentions, with their prefixes.

    A regular expression is used because parsing every module would dominate a build with a cached library.
    """
    for module_name, imported_names in _INTERNAL_IMPORT.findall(source):
        parts = module_name.decode().split(".")
        yield from (".".join(parts[:length]) for length in range(2, len(parts) + 1))
        yield from (".".join([*parts, name]) for name in re.findall(r"\w+", imported_names.decode()))


def _find_module_files(name: str) -> list[Path]:
    """Return the file of the module `name`, or for a top-level public name the files that define it."""
    parts = name.split(".")[1:]
    path = PACKAGE_DIRECTORY.joinpath(*parts)
    files = [file for file in (path.with_suffix(".py"), path / "__init__.py") if file.is_file()]
    if len(parts) == 1:
        for module_name, exported_names in _INTERNAL_IMPORT.findall(_read_source(PACKAGE_DIRECTORY / "__init__.py")):
            if parts[0] in re.findall(r"\w+", exported_names.decode()):
                files += [file for prefix in _iter_imported_names(module_name) for file in _find_module_files(prefix)]
    return files


@cache
def compute_release_digest() -> str:
    """Return a digest of all code, the shipped domains and clingo's version, which is the same on every machine."""
    domains = get_resource_directory("domains")
    code = [file for file in PACKAGE_DIRECTORY.rglob("*.p[yl]") if not file.is_relative_to(domains)]
    return _hash_code(version("clingo"), [*_read_sources(code), *_read_sources(domains.glob("*/*.py"))])


def _read_source(path: Path) -> bytes:
    return path.read_bytes().replace(b"\r\n", b"\n")


def _read_sources(files: Iterable[Path]) -> list[bytes]:
    """Return the contents of `files`, in an order and with line endings that do not depend on the platform."""
    return [_read_source(file) for file in sorted(files, key=Path.as_posix)]


def _hash_code(solver_version: str, code: Iterable[bytes]) -> str:
    texts = [solver_version.encode(), *code, *_read_sources(get_resource_directory("encodings").rglob("*.lp"))]
    return hashlib.sha256(b"\0".join(texts)).hexdigest()[:32]
