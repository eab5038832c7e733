"""The main loop of a worker process of the local pool."""

import gc
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from queue import Empty, SimpleQueue
from typing import Any, BinaryIO, NamedTuple, NoReturn
lazy import ctypes
lazy import resource
lazy import traceback

from asp_playgol import limits
from asp_playgol.errors import InputError
from asp_playgol.io.ownership import claim_process
from asp_playgol.io.signals import STOP_SIGNALS
from asp_playgol.workers.messages import HANDSHAKE, WorkerReply, receive_message, send_message
from asp_playgol.workers.system import get_resident_bytes

CHUNK_SECONDS = 0.1
_MAX_GROWTH_BYTES = 300 * 10**6  # clingo never frees its symbols, so a worker that has grown is replaced
_PR_SET_PDEATHSIG = 1


class WorkerConfig(NamedTuple):
    """The arguments of a worker. A spawned worker receives their `repr`."""

    idle_timeout: float | None
    """The seconds without a request after which the worker exits, or None."""
    from_main_thread: bool
    preloaded_modules: tuple[str, ...]
    """The modules to import while waiting for the first job."""


def serve_requests(config: WorkerConfig) -> NoReturn:
    """Answer the requests on standard input until the pool closes it, or this worker is idle or too large."""
    try:
        requests, replies = _detach_pipes()
        _configure_process(config.from_main_thread)
        inbox: SimpleQueue[bytes] = SimpleQueue()
        threading.Thread(target=_forward_requests, args=(requests, inbox), daemon=True).start()
        for name in config.preloaded_modules:
            with suppress(ImportError):  # the job that needs the module reports the error
                import_module(name)
        worker, reply = _RequestHandler(), WorkerReply()
        while not reply.is_last:
            try:
                reply = worker.handle_request(inbox.get(timeout=config.idle_timeout))
            except Empty:
                reply = WorkerReply(is_last=True)
            send_message(replies, _serialize_reply(reply))
    finally:
        os._exit(0)  # a forked worker must never return into its parent's code


def _detach_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Move the request and reply pipes off descriptors 0 and 1, where a domain's code could use them."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    null_device = os.open(os.devnull, os.O_RDWR)
    os.dup2(null_device, 0)
    os.dup2(2 if sys.stderr else null_device, 1)
    sys.stdout = sys.stderr
    replies.write(HANDSHAKE)
    return requests, replies


def _configure_process(from_main_thread: bool) -> None:
    """Ignore the stop signals. On Linux, also limit memory and exit when the parent does."""
    claim_process()
    for signal_number in STOP_SIGNALS:  # they are sent to the process group, and the parent handles them
        signal.signal(signal_number, signal.SIG_IGN)
    gc.freeze()  # in a fork, collecting would copy the parent's pages, and might close its files
    if sys.platform == "linux":
        # This works even while a task holds the GIL, but it fires when the parent *thread* ends.
        if from_main_thread:
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
        soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_DATA)
        if not 0 <= soft_limit < limits.MAX_WORKER_BYTES:
            resource.setrlimit(resource.RLIMIT_DATA, (limits.MAX_WORKER_BYTES, hard_limit))


def _forward_requests(requests: BinaryIO, inbox: SimpleQueue[bytes]) -> None:
    """Queue each request in `inbox`, and exit at EOF. A killed parent cannot stop its workers, but its pipes close."""
    try:
        while (request := receive_message(requests)) is not None:
            inbox.put(request)
    finally:
        os._exit(0)


class _RequestHandler:
    """Holds the installed job, which is a function and its shared argument, and runs it on chunks of items."""

    def __init__(self) -> None:
        self._job: Any = None
        self._initial_bytes: int | None = None

    def handle_request(self, message: bytes) -> WorkerReply:
        """Install a job or run a chunk. An exception is returned in the reply."""
        try:
            request = pickle.loads(message)
            if isinstance(request, bytes):
                self._job = pickle.loads(request)
                return WorkerReply()
            return WorkerReply(self._run_items(request), is_last=self._has_grown())
        except Exception as error:
            if not isinstance(error, InputError):
                error.add_note("In the worker:\n" + "".join(traceback.format_tb(error.__traceback__)))
            return WorkerReply(error=error)

    def _run_items(self, items: Sequence[Any]) -> list[Any]:
        """Return the outcomes of a prefix of `items`, stopping after `CHUNK_SECONDS` so that the pool can rebalance."""
        function, shared = self._job
        outcomes, start_time = [], time.monotonic()
        for item in items:
            outcomes.append(function(shared, item))
            if time.monotonic() - start_time > CHUNK_SECONDS:
                break
        return outcomes

    def _has_grown(self) -> bool:
        """Return whether resident memory has grown by more than `_MAX_GROWTH_BYTES` since the first chunk."""
        size = get_resident_bytes()
        self._initial_bytes = self._initial_bytes or size
        return size - self._initial_bytes > _MAX_GROWTH_BYTES


def _serialize_reply(reply: WorkerReply) -> bytes:
    """Return the pickle of `reply`, or of an error reply if `reply` cannot be pickled."""
    try:
        return pickle.dumps(reply)
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        problem = repr(reply.error) if reply.error else f"a result is not plain data: {error}"
        return pickle.dumps(WorkerReply(error=InputError(f"in a worker, {problem}")))
