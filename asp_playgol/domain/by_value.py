"""Pickles the caller's functions and classes by value, because workers cannot import a script or a notebook."""

import io
import pickle
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import lru_cache
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle  # type: ignore[import-untyped]

from asp_playgol.domain.dependencies import is_user_path
from asp_playgol.domain.importer import PACKAGE_PREFIX
from asp_playgol.errors import InputError
from asp_playgol.workers.executor import Executor, WorkerFailure

_ADVICE = "Put the domain in a .py file and pass its path."
_CACHED_FUNCTION_TYPE = type(lru_cache(abs))
_registry_lock = threading.Lock()


class ByValueExecutor:
    """Wraps an executor, so that the user's code travels by value. The wrapped executor sees only bytes.

    Classes are sent once and then referred to by index. An outcome thus has the caller's own classes, which
    cloudpickle would otherwise overwrite with the worker's copies of their methods.
    """

    def __init__(self, executor: Executor) -> None:
        self._executor = executor

    def map[Shared, Item, Outcome](
        self,
        function: Callable[[Shared, Item], Outcome],
        shared: Shared,
        items: Sequence[Item],
        timeouts: Sequence[float],
    ) -> Iterator[tuple[int, Outcome | WorkerFailure]]:
        classes: list[type] = []
        try:
            requests = [_serialize_code(item, classes) for item in items]
            job = _SerializedJob(_serialize_code((function, shared), classes), _serialize_code(classes, None))
        except (pickle.PicklingError, TypeError, ValueError) as error:
            raise InputError(f"domain: cannot be sent to the workers: {error}. {_ADVICE}") from None
        for index, outcome in self._executor.map(_Job.run_item, job, requests, timeouts):  # type: ignore[arg-type]
            yield index, outcome if isinstance(outcome, WorkerFailure) else _deserialize_value(outcome, classes)


class _SerializedJob:
    """Becomes a `_Job` when a worker unpickles it, so that loading counts towards no item's timeout."""

    def __init__(self, job: bytes, classes: bytes) -> None:
        self._arguments = job, classes

    def __reduce__(self) -> tuple[Any, ...]:
        return _Job, self._arguments


class _Job:
    """A deserialized function with its shared argument, in a worker."""

    def __init__(self, job: bytes, classes: bytes) -> None:
        try:
            self._classes: list[type] = pickle.loads(classes)
            self._function, self._shared = _deserialize_value(job, self._classes)
        except (ImportError, AttributeError) as error:
            raise InputError(f"domain: a worker cannot load it: {error}. {_ADVICE}") from None
        self._class_indices = {id(cls): index for index, cls in enumerate(self._classes)}

    def run_item(self, request: bytes) -> bytes:
        pickler = cloudpickle.Pickler(buffer := io.BytesIO())
        pickler.persistent_id = lambda value: self._class_indices.get(id(value))
        pickler.dump(self._function(self._shared, _deserialize_value(request, self._classes)))
        return buffer.getvalue()


class _CodePickler(cloudpickle.Pickler):  # type: ignore[misc]
    """The user's modules go by value too: a worker may lack their files, or find them edited."""

    def __init__(self, buffer: io.BytesIO, classes: list[type] | None, cleanup: ExitStack) -> None:
        super().__init__(buffer)
        self._classes, self._cleanup = classes, cleanup

    def persistent_id(self, value: object) -> int | None:
        if self._classes is None or not isinstance(value, type):
            return None
        if value not in self._classes:
            self._classes.append(value)
        return self._classes.index(value)

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, type | FunctionType | ModuleType | _CACHED_FUNCTION_TYPE):
            module = value if isinstance(value, ModuleType) else sys.modules.get(value.__module__)
            is_user_code = module is None or _is_user_module(module)
            if is_user_code and isinstance(value, _CACHED_FUNCTION_TYPE):  # pickle would refer to it by name
                return _add_cache, (value.__wrapped__, value.cache_parameters())
            if is_user_code and module and module.__name__ in sys.modules:
                self._register_by_value(module)
        return super().reducer_override(value)

    def _register_by_value(self, module: ModuleType) -> None:
        if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
            cloudpickle.register_pickle_by_value(module)
            self._cleanup.callback(cloudpickle.unregister_pickle_by_value, module)


def _add_cache(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)


@lru_cache(1024)
def _is_user_module(module: ModuleType) -> bool:
    if module.__name__ == "__main__" or module.__name__.startswith(PACKAGE_PREFIX):
        return True
    path = getattr(module, "__file__", None) or ""
    return path.endswith(".py") and is_user_path(Path(path))


def _serialize_code(value: object, classes: list[type] | None) -> bytes:
    """Return the pickle of `value`. With `classes`, it refers to each class by its index there, adding new ones."""
    with _registry_lock, ExitStack() as cleanup:
        _CodePickler(buffer := io.BytesIO(), classes, cleanup).dump(value)
    return buffer.getvalue()


def _deserialize_value(data: bytes, classes: Sequence[type]) -> Any:
    unpickler = pickle.Unpickler(io.BytesIO(data))
    unpickler.persistent_load = classes.__getitem__  # type: ignore[method-assign]
    return unpickler.load()
