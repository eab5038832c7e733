"""An executor over local worker processes. Each has its own pipes, so that killing one does not affect the others.

Several runs may share a pool, from different threads or from inside one another's callbacks. Whichever caller holds
the lock advances all of them, so a run whose caller is busy elsewhere blocks no other.
"""

import pickle
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, Self

from asp_playgol.errors import InputError
from asp_playgol.workers.failures import CLOSED_MESSAGE, WorkerFailure
from asp_playgol.workers.messages import WorkerReply
from asp_playgol.workers.process import WorkerProcess, acquire_worker_process
from asp_playgol.workers.system import count_usable_cores
from asp_playgol.workers.worker_main import CHUNK_SECONDS

GRACE_SECONDS = 0.7
"""A task stops itself at its timeout. Its worker is killed only if it is still running this much later."""
_INSTALL_TIMEOUT_SECONDS = 120
_MAX_CHUNK_SIZE = 64
_MAX_WAIT_SECONDS = 0.2  # on Windows, Ctrl-C does not end a wait
_TIME_SLICE_SECONDS = 2.0  # a worker that changes jobs loses its caches


@dataclass(eq=False)
class _WorkerSlot:
    """The pool's state for one worker, whose process is replaced when it is killed or exits."""

    idle_timeout: float | None
    on_reply: Callable[[WorkerProcess, bytes | None], None]
    process: WorkerProcess | None = None
    run: _MapRun | None = None
    """The run that made the latest request."""
    job: bytes | None = None
    is_busy: bool = False
    chunk: list[int] = field(default_factory=list)  # empty while the job is being installed
    chunk_size: int = 1
    request_time: float = 0.0
    deadline: float = 0.0
    time_slice_end: float = 0.0

    def start_process(self) -> None:
        if self.process and self.process.has_ended:
            self.kill_process()
        self.process = self.process or acquire_worker_process(self.idle_timeout)

    def send_request(self, request: bytes | list[Any], timeout: float) -> None:
        assert self.process
        self.process.send_request(pickle.dumps(request), partial(self.on_reply, self.process))
        self.is_busy, self.request_time = True, time.monotonic()
        self.deadline = self.request_time + timeout

    def kill_process(self) -> None:
        process, self.process = self.process, None
        self.job, self.is_busy, self.chunk = None, False, []
        if process:
            process.kill()


class LocalPool:
    """An `Executor` with `jobs` worker processes, by default one for each core, which start on demand."""

    def __init__(self, jobs: int | None = None, *, idle_timeout: float | None = None) -> None:
        """Start no process yet. With `idle_timeout`, a worker exits after that many idle seconds."""
        self._replies: SimpleQueue[tuple[WorkerProcess, bytes | None]] = SimpleQueue()
        self._workers = [_WorkerSlot(idle_timeout, self._queue_reply) for _ in range(jobs or count_usable_cores())]
        self._runs: tuple[_MapRun, ...] = ()
        self._lock = threading.RLock()  # the collector may close an abandoned run in the thread that holds it
        self._is_closed = False

    def __enter__(self) -> Self:
        self._is_closed = False
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._is_closed = True
            for worker in self._workers:
                worker.kill_process()

    def map[Shared, Item, Outcome](
        self,
        function: Callable[[Shared, Item], Outcome],
        shared: Shared,
        items: Sequence[Item],
        timeouts: Sequence[float],
    ) -> Iterator[tuple[int, Outcome | WorkerFailure]]:
        return self.run_job(pickle.dumps((function, shared)), items, timeouts)

    def run_job(self, job: bytes, items: Sequence[Any], timeouts: Sequence[float]) -> Iterator[tuple[int, Any]]:
        """Do as `map` does, for the pickled pair of function and shared argument. Workers cache their last `job`."""
        run = _MapRun(job, items, timeouts, min(len(self._workers), len(items)))
        try:
            with self._lock:
                self._runs += (run,)
            for _ in range(len(items)):
                yield self._wait_for_outcome(run)
        finally:
            with self._lock:
                self._runs = tuple(other for other in self._runs if other is not run)
                for worker in self._workers:
                    if worker.run is run:
                        worker.run = None
                        if worker.chunk:
                            worker.kill_process()

    def _queue_reply(self, process: WorkerProcess, message: bytes | None) -> None:
        """Queue a reply and wake every run. It must not take the lock, since `WorkerProcess.kill` joins its thread."""
        self._replies.put((process, message))
        for run in self._runs:
            run.wakeups.put(None)

    def _wait_for_outcome(self, run: _MapRun) -> tuple[int, Any]:
        """Advance all runs until `run` has an outcome, and return it with its item's index."""
        while True:
            with self._lock:
                if self._is_closed:
                    raise InputError(CLOSED_MESSAGE)
                run.is_consumer_waiting = True
                self._collect_replies()
                self._assign_idle_workers()
                if run.outcomes:
                    run.is_consumer_waiting = False
                    return run.outcomes.popleft()
                if run.error:
                    raise run.error
                delays = [worker.deadline - time.monotonic() for worker in self._workers if worker.is_busy]
            with suppress(Empty):
                run.wakeups.get(timeout=max(0, min([_MAX_WAIT_SECONDS, *delays])))

    def _collect_replies(self) -> None:
        """Process the queued replies, then the deadlines, so that a slow consumer does not cause a timeout."""
        while True:
            now = time.monotonic()
            if self._replies.empty():
                break
            process, message = self._replies.get()
            for worker in self._workers:
                if worker.process is process and worker.run:
                    with worker.run.capture_errors():
                        worker.run.collect_reply(worker, message)
                elif worker.process is process:  # it was still installing the job of a run that has ended
                    worker.is_busy, worker.job = False, None
                    if message is None or pickle.loads(message).is_last:
                        worker.kill_process()
        for worker in self._workers:
            if worker.is_busy and now >= worker.deadline:
                if worker.run:
                    worker.run.mark_failed(worker, timed_out=True)
                else:
                    worker.kill_process()

    def _assign_idle_workers(self) -> None:
        """Send a request to each idle worker that some run needs."""
        assignments: dict[_WorkerSlot, _MapRun] = {}
        for worker in self._workers:
            if not worker.is_busy and (run := self._choose_run(worker, assignments)):
                assignments[worker] = run
        # Start every process before sending a request: sending starts a thread, which rules out a fork.
        for worker, run in assignments.items():
            with run.capture_errors():
                worker.start_process()
        for worker, run in assignments.items():
            if not run.error:
                with run.capture_errors():
                    run.assign_work(worker)

    def _choose_run(self, worker: _WorkerSlot, assignments: dict[_WorkerSlot, _MapRun]) -> _MapRun | None:
        """Return the worker's own run during its time slice, and otherwise the run with the fewest workers."""
        assigned = list(assignments.values())
        installing = [other.run for other in self._workers if other.is_busy and not other.chunk]
        busy = [other.run for other in self._workers if other.is_busy] + assigned

        def needs_worker(run: _MapRun) -> bool:
            reserved_count = assigned.count(run) + (0 if worker.job is run.job else installing.count(run))
            return run.is_consumer_waiting and not run.error and len(run.pending) > reserved_count

        runs = list(filter(needs_worker, self._runs))
        if worker.run in runs and time.monotonic() < worker.time_slice_end:
            return worker.run
        return min(runs, key=lambda run: (busy.count(run), run.last_request_time), default=None)


class _MapRun:
    """The state of one call of `LocalPool.map`: its pending item indices, and its unconsumed outcomes."""

    def __init__(self, job: bytes, items: Sequence[Any], timeouts: Sequence[float], worker_count: int) -> None:
        self.job, self.pending = job, deque(range(len(items)))
        self.outcomes: deque[tuple[int, Any]] = deque()
        self.error: Exception | None = None
        self.wakeups: SimpleQueue[None] = SimpleQueue()
        self.is_consumer_waiting = False
        self.last_request_time = 0.0
        self._items, self._timeouts, self._worker_count = items, timeouts, worker_count
        self._isolated_indices: set[int] = set()

    @contextmanager
    def capture_errors(self) -> Iterator[None]:
        """Keep an error for this run's own caller, who may be in another thread."""
        try:
            yield
        except Exception as error:
            self.error = self.error or error

    def assign_work(self, worker: _WorkerSlot) -> None:
        """Send `worker` the job if it lacks it, and otherwise the next chunk."""
        worker.run, self.last_request_time = self, time.monotonic()
        if worker.job is not self.job:
            worker.send_request(self.job, _INSTALL_TIMEOUT_SECONDS)
            worker.job, worker.chunk_size = self.job, 1
        elif self.pending:
            self._assign_chunk(worker)

    def collect_reply(self, worker: _WorkerSlot, message: bytes | None) -> None:
        """Record the outcomes in `message`, requeue the rest of the chunk, and adapt the worker's chunk size."""
        if message is None:
            self.mark_failed(worker, timed_out=False)
            return
        chunk, worker.chunk, worker.is_busy = worker.chunk, [], False
        reply: WorkerReply = pickle.loads(message)
        if reply.error:
            worker.job = None
            raise reply.error
        if reply.is_last:
            worker.kill_process()
        if not chunk:
            worker.time_slice_end = time.monotonic() + _TIME_SLICE_SECONDS
        completed_count = len(reply.outcomes)
        self.pending.extendleft(reversed(chunk[completed_count:]))
        is_fast = time.monotonic() - worker.request_time < CHUNK_SECONDS
        worker.chunk_size = max(1, min(completed_count * 2 if is_fast else completed_count, _MAX_CHUNK_SIZE))
        self.outcomes.extend(zip(chunk, reply.outcomes, strict=False))

    def mark_failed(self, worker: _WorkerSlot, *, timed_out: bool) -> None:
        """Kill `worker`. Report a failure if it ran a single item, and otherwise retry its items one at a time."""
        chunk, failure = worker.chunk, WorkerFailure(timed_out, time.monotonic() - worker.request_time)
        worker.kill_process()
        if len(chunk) > 1:
            self._isolated_indices.update(chunk)
            self.pending.extendleft(reversed(chunk))
        elif chunk or self.pending:  # a failed installation also consumes an item, so that the run terminates
            self.outcomes.append((chunk[0] if chunk else self.pending.popleft(), failure))

    def _assign_chunk(self, worker: _WorkerSlot) -> None:
        size = min(worker.chunk_size, 1 + len(self.pending) // (2 * self._worker_count))
        chunk = [self.pending.popleft() for _ in range(1 if self.pending[0] in self._isolated_indices else size)]
        timeout = max(self._timeouts[index] for index in chunk) + CHUNK_SECONDS + GRACE_SECONDS
        worker.send_request([self._items[index] for index in chunk], timeout)
        worker.chunk = chunk  # only now, as an item that cannot be pickled leaves the worker idle
