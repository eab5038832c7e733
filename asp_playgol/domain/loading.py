"""Finds and loads a domain: a shipped one by name, a user's Python file, or a Domain object."""

import inspect
import os
import sys
import threading
import traceback
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from importlib.machinery import ModuleSpec, SourceFileLoader
from json import dumps, loads
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from asp_playgol.domain import Domain
from asp_playgol.domain.callbacks import CheckedCallback, watch_callbacks, wrap_callbacks
from asp_playgol.domain.examples import check_task
from asp_playgol.domain.importer import PACKAGE_PREFIX, DomainImporter, ModuleSource
from asp_playgol.domain.spec import RELATIONS_DOMAIN_NAME, BaseDomainSpec
from asp_playgol.domain.watchdog import CallbackTimeout
from asp_playgol.errors import (
    DomainError,
    InputError,
    check_type,
    make_argument_error,
    parse_mapping,
    parse_strings,
    quote_value,
)
from asp_playgol.io.files import PathLike, parse_path, read_text
from asp_playgol.io.fingerprints import compute_digest
from asp_playgol.io.inputs import record_input
from asp_playgol.logic.metarules import parse_metarules
from asp_playgol.logic.program import to_body
from asp_playgol.resources import get_resource_directory
from asp_playgol.tasks import Task
lazy from asp_playgol.domain.dependencies import DependencyTracker

LOAD_TIMEOUT_SECONDS = 15
_MAX_CACHED_DOMAINS = 32


def find_shipped_domains() -> dict[str, Path]:
    """Return the Python file of each shipped state domain, by name."""
    directories = sorted(get_resource_directory("domains").iterdir())
    files = {directory.name: directory / f"{directory.name.replace('-', '_')}.py" for directory in directories}
    return {name: file for name, file in files.items() if file.is_file()}


@dataclass(frozen=True)
class DomainSpec(BaseDomainSpec):
    """A picklable description of a state domain, from which any process on any machine loads the same `Domain`."""

    source: str | None = field(default=None, repr=False)
    """The text of the user's file."""
    modules: Mapping[str, ModuleSource] = field(default_factory=dict, repr=False, compare=False)
    """The user's own modules that the file imports."""
    fingerprint: str = field(default="", repr=False)
    """A digest of all that the file imports and reads."""
    package: str = field(default="", repr=False, compare=False)
    """The module name under which every process runs the file, so that pickle finds the classes of its states."""
    metarules: tuple[str, ...] = field(default=(), kw_only=True)
    """The names or clauses that replace the domain's own metarules, unless there are none."""

    @staticmethod
    def find(name: DomainLike, options: Mapping[str, Any] | None = None, directory: PathLike = Path()) -> DomainSpec:
        """Return the spec of a shipped domain's name, a Domain, or the path of a .py file relative to `directory`.

        A DomainSpec is returned unchanged. Raise InputError for relations, which are no state domain.
        """
        options = _parse_options(options)
        if options and isinstance(name, BaseDomainSpec | Domain):
            raise InputError(f"options: only a domain's name or path takes options, found {quote_value(options)}")
        if isinstance(name, DomainSpec):
            return name
        if isinstance(name, BaseDomainSpec):
            raise InputError(
                "relations have no saved libraries, and no input to run a program on. Use build, with `query` "
                "for questions, --play to invent predicates first and build.dependent to reuse solutions."
            )
        if isinstance(name, Domain):
            return DomainObjectSpec(domain=wrap_callbacks(_create_domain(name, {})))
        check_type("domain", name, str | os.PathLike, "a domain's name, the path of a .py file or a Domain")
        text = os.fsdecode(name)
        if text.lower().endswith(".py"):
            path = parse_path("directory", directory) / text
            return _add_dependencies(DomainSpec(str(path.absolute()), options, read_text(path)))
        if text == DomainObjectSpec.name:
            raise InputError("this was learned with a Domain object: pass that object, or its file, as the domain")
        normalized_name = text.strip().lower()
        if normalized_name == RELATIONS_DOMAIN_NAME:
            raise InputError("domain: relations need a background: use a build file, or Relations(background=path)")
        if normalized_name not in find_shipped_domains():
            valid_names = ", ".join([*find_shipped_domains(), RELATIONS_DOMAIN_NAME])
            raise InputError(f"unknown domain {quote_value(text)}: expected {valid_names} or the path of a .py file")
        return DomainSpec(normalized_name, options)

    @property
    def sources(self) -> tuple[bytes, ...]:
        """The source of the domain's file and of the user's modules that it imports."""
        return self.code.encode(), *(module.source for module in self.modules.values())

    @property
    def code(self) -> str:
        """The source of the domain's file."""
        return read_text(find_shipped_domains()[self.name]) if self.source is None else self.source

    def check_task(self, task: Task) -> None:
        check_task(self.load(), task)

    def with_metarules(self, metarules: str | Iterable[str]) -> DomainSpec:
        """Return a copy whose domain has `metarules` in place of its own. Raise InputError for an invalid one."""
        texts = parse_strings("metarules", metarules)
        if not texts:
            raise InputError("metarules: expected at least one name or clause")
        _check_metarules(texts)
        return replace(self, metarules=texts)

    def load(self) -> Domain:
        """Return the domain. Its file is executed once in each process."""
        domain = self._load_own_domain()
        return replace(domain, metarules=self.metarules) if self.metarules else domain

    def _load_own_domain(self) -> Domain:
        if self.source is None:
            return _load_shipped(self.name, dumps(self.options, sort_keys=True))
        package = self.package or PACKAGE_PREFIX + compute_digest(_make_cache_key(self))
        if loaded := _loaded_domains.get(package):
            return loaded.domain
        with _loading_lock:
            if package in _loaded_domains:
                return _loaded_domains[package].domain
            return _load_user_domain(self, DomainImporter(package, self.modules))

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Load a user's domain when unpickled, since later objects in the pickle may be of its classes."""
        vars(self).update(state)
        if self.source is not None:
            self.load()


@dataclass(frozen=True)
class DomainObjectSpec(DomainSpec):
    """A Domain that the caller made. It has no file, so it reaches workers only through a `ByValueExecutor`."""

    name: str = "<Domain object>"
    source: str | None = field(default="", repr=False)
    domain: Domain = field(kw_only=True, repr=False)

    def _load_own_domain(self) -> Domain:
        return self.domain


class _LoadedDomain(NamedTuple):
    importer: DomainImporter
    domain: Domain


type DomainLike = BaseDomainSpec | Domain | PathLike
type _CacheKey = tuple[str, str | None, str, str]
_loaded_domains: dict[str, _LoadedDomain] = {}
_dependency_trackers: dict[_CacheKey, DependencyTracker] = {}
_loading_lock = threading.RLock()


def find_domain_spec(domain: DomainLike) -> BaseDomainSpec:
    """Return `domain` if it is a spec of any kind, and otherwise `DomainSpec.find(domain)`."""
    return domain if isinstance(domain, BaseDomainSpec) else DomainSpec.find(domain)


def _parse_options(value: object) -> dict[str, Any]:
    options = parse_mapping("options", value)
    try:
        dumps(options, sort_keys=True)
    except TypeError, ValueError:
        raise make_argument_error("options", "values that JSON can hold", options) from None
    return options


def _make_cache_key(spec: DomainSpec) -> _CacheKey:
    return spec.name, spec.source, dumps(spec.options, sort_keys=True), spec.fingerprint


def _add_to_cache[Key, Value](entries: dict[Key, Value], key: Key, value: Value) -> Value | None:
    """Add an entry to the bounded cache `entries`, and return the value that it evicts, if any."""
    entries[key] = value
    return entries.pop(next(iter(entries))) if len(entries) > _MAX_CACHED_DOMAINS else None


def _add_dependencies(spec: DomainSpec) -> DomainSpec:
    """Return `spec` with the modules and fingerprint of its file, which is executed to find them."""
    with _loading_lock:
        tracker = _dependency_trackers.get(_make_cache_key(spec))
        if tracker is None or not tracker.is_current():
            tracker = DependencyTracker(Path(spec.name).resolve().parent)
            with tracker.track_dependencies(spec.code):
                _load_user_domain(spec, tracker)
            tracker.register_modules()
            _add_to_cache(_dependency_trackers, _make_cache_key(spec), tracker)
    for file in tracker.files:
        record_input(file)
    return replace(spec, modules=tracker.modules, fingerprint=tracker.fingerprint, package=tracker.package)


@lru_cache(_MAX_CACHED_DOMAINS)
def _load_shipped(name: str, options: str) -> Domain:
    path = find_shipped_domains()[name]
    try:
        with _loading_lock:
            module = _import_shipped(path)
        return _create_domain(module.domain, loads(options))
    except (InputError, ValueError) as error:
        raise InputError(f"domain {name}: {error}") from None


@cache
def _import_shipped(path: Path) -> ModuleType:
    module = sys.modules[PACKAGE_PREFIX + path.stem] = ModuleType(PACKAGE_PREFIX + path.stem)
    _execute_file(module, str(path), read_text(path))
    return module


def _load_user_domain(spec: DomainSpec, importer: DomainImporter) -> Domain:
    """Execute the file of `spec` with `importer`, and cache and return its checked domain."""
    load = _CheckedLoader(spec.name, importer)
    importer.register_modules()
    try:
        with watch_callbacks(LOAD_TIMEOUT_SECONDS):
            domain = wrap_callbacks(
                load(importer.create_root_module(), spec.name, spec.code, loads(dumps(spec.options)))
            )
    except BaseException:
        importer.unregister_modules()
        raise
    if evicted := _add_to_cache(_loaded_domains, importer.package, _LoadedDomain(importer, domain)):
        evicted.importer.unregister_modules()
    return domain


class _CheckedLoader(CheckedCallback):
    """Executes a user's domain file as a checked callback, so that the watchdog covers it."""

    def __init__(self, path: str, importer: DomainImporter) -> None:
        super().__init__(f"domain {path}", _execute_domain_file)
        self._path, self._importer = path, importer

    def convert_error(self, error: BaseException, args: tuple[Any, ...]) -> Exception:
        """Return an error whose location is the innermost traceback line in a file of the user's."""
        if isinstance(error, InputError):
            return InputError(f"{self}: {error}")
        files = {self._path, *(module.path for module in self._importer.modules.values())}
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in files]
        location = f"{frames[-1].filename}, line {frames[-1].lineno}" if frames else str(self)
        if isinstance(error, CallbackTimeout):
            return DomainError(f"{location}: the domain did not finish loading within {LOAD_TIMEOUT_SECONDS} s")
        return DomainError(f"{location}: {type(error).__name__}: {error}")


def _execute_domain_file(module: ModuleType, path: str, code: str, options: dict[str, Any]) -> Domain:
    _execute_file(module, path, code)
    return _create_domain(getattr(module, "domain", None), options)


def _execute_file(module: ModuleType, path: str, code: str) -> None:
    module.__file__ = path
    module.__spec__ = ModuleSpec(module.__name__, SourceFileLoader(module.__name__, path))  # tracebacks ask for it
    exec(compile(code, path, "exec"), vars(module))


def _create_domain(factory: Any, options: dict[str, Any]) -> Domain:
    """Return the validated result of `factory(**options)`. `factory` may also be a Domain."""
    if isinstance(factory, Domain):
        return _create_domain(lambda: factory, options)
    if not callable(factory):
        raise InputError("expected a function `domain` that returns a Domain")
    parameters = inspect.signature(factory).parameters
    for key, value in options.items():
        if key not in parameters:
            raise InputError(f"unknown option {quote_value(key)}: expected {', '.join(parameters) or 'no options'}")
        option_type = type(parameters[key].default)
        if option_type in (int, bool, str) and type(value) is not option_type:
            raise InputError(f"option {key}: expected {option_type.__name__}, found {quote_value(value)}")
    domain = factory(**options)
    if not isinstance(domain, Domain):
        raise InputError(f"`domain` returned {quote_value(domain)}: expected a Domain")
    if not domain.steps or domain.steps.keys() & domain.tests.keys():
        raise InputError("steps: expected at least one step, and no test with the name of a step")
    if unknown_names := sorted(domain.inverses.keys() - domain.steps.keys() - domain.tests.keys()):
        raise InputError(f"inverses: expected the name of a step or test, found {quote_value(unknown_names[0])}")
    _check_metarules(domain.metarules)
    return domain


def _check_metarules(texts: Iterable[str]) -> None:
    """Raise InputError unless each of `texts` is a metarule without constants that passes one state forward."""
    for metarule in parse_metarules(texts):
        if any(call.constant is not None for call in to_body(metarule.clause)):
            raise InputError(
                f"the metarule {quote_value(metarule.name)} has a constant: list the primitive in `curried` instead"
            )
