"""An executor over a Dask cluster. Each Dask thread drives one local worker process, which it can kill on timeout."""

import logging
import math
import pickle
import secrets
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from queue import Empty, SimpleQueue
from typing import Any, Self

import distributed

from asp_playgol.errors import InputError, quote_value
from asp_playgol.io.fingerprints import compute_release_digest
from asp_playgol.io.ownership import is_process_owned
from asp_playgol.workers.failures import CLOSED_MESSAGE, WorkerFailure
from asp_playgol.workers.pool import LocalPool

CONNECT_TIMEOUT_SECONDS = 10
NO_WORKER_TIMEOUT_SECONDS = 120
"""How long a run waits while the cluster has no worker."""
RESPONSE_TIMEOUT_SECONDS = 20
"""A scheduler that does not respond within this time counts as lost, even if its connection stays open."""
_MIN_BYTES_PER_SECOND = 10**5
_POLL_SECONDS = 2
_CHUNK_SECONDS = 0.5  # far above the millisecond or so that the scheduler spends on a chunk
_MAX_CHUNK_SIZE = 256
_IDLE_TIMEOUT_SECONDS = 60
_RELEASE_MISMATCH_ADVICE = "Install the same releases of asp-playgol and clingo on the scheduler and on every worker."

_CONNECTION_ERRORS = (OSError, CancelledError, distributed.client.ClosedClientError)
_DASK_LOGGERS = ("distributed.client", "distributed.core", "distributed.batched", "distributed.comm")

_log = logging.getLogger(__name__)


class DaskExecutor:
    """Runs items in adaptively sized chunks on the workers of the scheduler at `address`."""

    def __init__(self, address: str) -> None:
        self._name = f"the Dask scheduler at {quote_value(address)}"
        self._no_worker_since: float | None = None
        self._is_disconnected = self._is_closed = False
        if not address.strip():  # Dask would start a cluster of its own
            raise InputError("expected the address of a Dask scheduler, such as tcp://127.0.0.1:8786")
        try:
            self._client: Any = distributed.Client(  # type: ignore[no-untyped-call]
                address, timeout=CONNECT_TIMEOUT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise InputError(f"cannot reach {self._name}: {error}") from None

    def __enter__(self) -> Self:
        if is_process_owned():
            for name in _DASK_LOGGERS:
                logging.getLogger(name).addFilter(self._drop_log_record)
        return self

    def __exit__(self, *_: object) -> None:
        self._is_closed = True
        with suppress(*_CONNECTION_ERRORS):
            _call_with_timeout(_POLL_SECONDS, self._client.close)
        if not self._is_disconnected:  # otherwise Dask goes on trying, and failing, for a while
            for name in _DASK_LOGGERS:
                logging.getLogger(name).removeFilter(self._drop_log_record)

    def _drop_log_record(self, record: logging.LogRecord) -> bool:
        """Suppress Dask's tracebacks about a lost scheduler, which `map` reports as one error."""
        return False

    def map[Shared, Item, Outcome](
        self,
        function: Callable[[Shared, Item], Outcome],
        shared: Shared,
        items: Sequence[Item],
        timeouts: Sequence[float],
    ) -> Iterator[tuple[int, Outcome | WorkerFailure]]:
        if self._is_closed:
            raise InputError(CLOSED_MESSAGE)
        try:
            with self._publish_job(pickle.dumps((function, shared))) as job_name:
                yield from self._run_items(job_name, items, timeouts)
        except _CONNECTION_ERRORS as error:
            self._is_disconnected = True
            cause = (
                f"no answer for {RESPONSE_TIMEOUT_SECONDS} s"
                if isinstance(error, TimeoutError)
                else "the connection ended"
            )
            raise InputError(f"lost {self._name}: {cause}") from None
        except (ImportError, RuntimeError) as error:
            if isinstance(error, ImportError) or "deserialization" in str(error):
                raise InputError(f"{self._name} cannot load the work. {_RELEASE_MISMATCH_ADVICE}") from None
            raise

    @contextmanager
    def _publish_job(self, job: bytes) -> Iterator[str]:
        """Publish `job` on the scheduler and yield its name. It outlives any worker, and late ones can fetch it."""
        name = f"asp-playgol-{secrets.token_hex(8)}"
        timeout = RESPONSE_TIMEOUT_SECONDS + len(job) / _MIN_BYTES_PER_SECOND
        _call_with_timeout(timeout, lambda: self._client.publish_dataset((compute_release_digest(), job), name=name))
        try:
            yield name
        finally:
            if self._client.status == "running":
                with suppress(*_CONNECTION_ERRORS):
                    _call_with_timeout(_POLL_SECONDS, lambda: self._client.unpublish_dataset(name))

    def _run_items(self, job_name: str, items: Sequence[Any], timeouts: Sequence[float]) -> Iterator[tuple[int, Any]]:
        """Yield each item's index and outcome, keeping two chunks in flight for each Dask thread."""
        pending = deque(range(len(items)))
        chunk_size, thread_count, last_poll_time = 1, 1, -math.inf
        running: dict[Any, list[int]] = {}  # Dask cancels a future once it is dropped
        finished: SimpleQueue[Any] = SimpleQueue()
        while pending or running:
            if time.monotonic() > last_poll_time + _POLL_SECONDS:
                thread_count, last_poll_time = self._count_threads(), time.monotonic()
            while pending and len(running) < 2 * thread_count:
                chunk = [pending.popleft() for _ in range(min(chunk_size, 1 + len(pending) // (2 * thread_count)))]
                work = pickle.dumps([(items[index], timeouts[index]) for index in chunk])
                future = self._client.submit(_run_chunk, job_name, work, pure=False)
                running[future] = chunk
                future.add_done_callback(finished.put)
            try:
                future = finished.get(timeout=_POLL_SECONDS)
                outcomes = pickle.loads(
                    _call_with_timeout(RESPONSE_TIMEOUT_SECONDS, partial(future.result, _POLL_SECONDS))
                )
            except Empty:
                continue
            except TimeoutError:  # the result was lost with its worker, and Dask is recomputing it
                future.add_done_callback(finished.put)
                continue
            except distributed.KilledWorker:  # Dask has given up retrying
                outcomes = [WorkerFailure(timed_out=False, seconds=0.0)]
            chunk = running.pop(future)
            pending.extendleft(reversed(chunk[len(outcomes) :]))
            chunk_size = min(len(outcomes) * (2 if len(outcomes) == len(chunk) else 1), _MAX_CHUNK_SIZE)
            yield from zip(chunk, outcomes, strict=False)

    def _count_threads(self) -> int:
        """Return the cluster's thread count, at least 1: an adaptive cluster scales up only for pending work."""
        if thread_count := sum(_call_with_timeout(RESPONSE_TIMEOUT_SECONDS, self._client.nthreads).values()):
            self._no_worker_since = None
        elif self._no_worker_since is None:
            self._no_worker_since = time.monotonic()
            _log.warning("Waiting for a worker to join %s.", self._name)
        elif time.monotonic() - self._no_worker_since > NO_WORKER_TIMEOUT_SECONDS:
            raise InputError(
                f"{self._name} has had no worker for {NO_WORKER_TIMEOUT_SECONDS} s. Start one with `dask worker`."
            )
        return max(1, int(thread_count))


def _call_with_timeout(timeout: float, call: Callable[[], Any]) -> Any:
    """Return `call()`, or raise TimeoutError. Dask would wait forever for a frozen or unreachable scheduler."""
    outcome: Future[Any] = Future()

    def run_call() -> None:
        try:
            outcome.set_result(call())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run_call, daemon=True).start()
    return outcome.result(timeout)


# The rest runs in Dask's workers.

_idle_pools: deque[LocalPool] = deque()


def _run_chunk(job_name: str, work: bytes) -> bytes:
    """Return the pickled outcomes of a prefix of `work`, stopping after `_CHUNK_SECONDS` so that the rest can move."""
    job, outcomes = _fetch_job(job_name), []
    with _acquire_pool() as pool:
        start_time = time.monotonic()
        for item, timeout in pickle.loads(work):
            [(_, outcome)] = pool.run_job(job, [item], [timeout])
            if isinstance(outcome, WorkerFailure) and not outcome.timed_out:  # the machine may be going down
                [(_, outcome)] = pool.run_job(job, [item], [timeout])
            outcomes.append(outcome)
            if time.monotonic() - start_time > _CHUNK_SECONDS:
                break
    return pickle.dumps(outcomes)


@lru_cache(8)
def _fetch_job(name: str) -> bytes:
    """Return the published job `name`. Raise InputError if this worker runs another release."""
    release, job = distributed.get_client().get_dataset(name)
    if release != compute_release_digest():
        raise InputError(
            f"the Dask worker {distributed.get_worker().address} runs other code. {_RELEASE_MISMATCH_ADVICE}"
        )
    return bytes(job)


@contextmanager
def _acquire_pool() -> Iterator[LocalPool]:
    pool = LocalPool(1, idle_timeout=_IDLE_TIMEOUT_SECONDS)
    with suppress(IndexError):
        pool = _idle_pools.pop()
    try:
        yield pool
    finally:
        _idle_pools.append(pool)
