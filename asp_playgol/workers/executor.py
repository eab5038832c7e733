"""The `Executor` interface, which separates what is computed from where it runs, and its factory functions."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from importlib.util import find_spec
from typing import Protocol, cast

from asp_playgol.errors import InputError, check_type, make_argument_error, parse_integer
from asp_playgol.workers.failures import WorkerFailure as WorkerFailure
lazy from asp_playgol.workers.cluster import DaskExecutor
lazy from asp_playgol.workers.pool import LocalPool

MAX_JOBS = 1024

type ProgressCallback = Callable[[str, int, int], None]
"""Receives the phase ("play", "build" or a batch's "cells"), the completed count and the total count."""


def ignore_progress(phase: str, done: int, total: int) -> None:
    """Do nothing. This is the default ProgressCallback."""


class Executor(Protocol):
    """Runs a function on items in worker processes, with a hard timeout for each item."""

    def map[Shared, Item, Outcome](
        self,
        function: Callable[[Shared, Item], Outcome],
        shared: Shared,
        items: Sequence[Item],
        timeouts: Sequence[float],
    ) -> Iterator[tuple[int, Outcome | WorkerFailure]]:
        """Yield each item's index and `function(shared, item)`, in order of completion.

        A worker receives `shared` once and keeps it, so it may hold caches. `timeouts` has the seconds for each item.
        """
        ...


type Workers = int | Executor | None
"""A number of local workers (None: one for each core), or an executor that is already open."""


def check_jobs(jobs: object) -> None:
    """Raise InputError unless `jobs` is None, a valid number of workers or an executor."""
    if hasattr(jobs, "submit") or hasattr(jobs, "imap"):  # the pools of the standard library, and Dask's client
        raise make_argument_error("jobs", "a number of workers, or an executor from open_executor", jobs)
    if jobs is not None and not hasattr(jobs, "map"):
        parse_integer("jobs", jobs, (1, MAX_JOBS))


def ensure_executor(jobs: Workers) -> AbstractContextManager[Executor]:
    """Return a context that yields an executor for `jobs`. It closes only an executor that it has opened."""
    check_jobs(jobs)
    return nullcontext(cast(Executor, jobs)) if hasattr(jobs, "map") else open_executor(jobs)


def open_executor(jobs: int | None = None, *, scheduler: str | None = None) -> AbstractContextManager[Executor]:
    """Return an executor with `jobs` local workers (by default, one for each core), or on a Dask `scheduler`."""
    if scheduler is None:
        return LocalPool(None if jobs is None else parse_integer("jobs", jobs, (1, MAX_JOBS)))
    check_type("scheduler", scheduler, str, "an address such as tcp://127.0.0.1:8786")
    if jobs is not None:
        raise InputError("give a number of jobs or a scheduler, not both: a scheduler has its own workers")
    if not find_spec("distributed"):
        raise InputError("a scheduler needs Dask: pip install 'asp-playgol[dask]'")
    return DaskExecutor(scheduler)
