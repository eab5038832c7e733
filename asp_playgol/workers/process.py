"""The parent's side of a worker process: starting it, exchanging messages with it and killing it."""

import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import BinaryIO, Protocol, cast
lazy import subprocess

from asp_playgol.errors import InputError
from asp_playgol.io.signals import block_stop_signals
from asp_playgol.workers import worker_main
from asp_playgol.workers.messages import receive_message, send_message, wait_for_handshake
from asp_playgol.workers.system import get_resident_bytes, has_one_thread

_MAX_FORK_BYTES = 2**28  # inherited memory counts towards a forked worker's memory limit
# Unlike multiprocessing, this does not import the main script, so that needs no `__main__` guard.
_WORKER_PROGRAM = (
    "import sys; sys.path[:] = sys.argv[1:]; "
    "from asp_playgol.workers.worker_main import WorkerConfig, serve_requests; serve_requests({!r})"
)
_can_fork: Callable[[], bool] | None = None
_prestarted_workers: list[WorkerProcess] = []


def allow_forking(is_fork_safe: Callable[[], bool]) -> None:
    """Fork workers whenever `is_fork_safe()` is true, which saves their imports.

    Only a command may call this, since only it knows that its process has no state that a fork would break.
    """
    global _can_fork
    _can_fork = is_fork_safe


def prestart_worker(*preloaded_modules: str) -> None:
    """Start the next pool's first worker, so that it imports `preloaded_modules` in parallel with this process."""
    _prestarted_workers.append(WorkerProcess(None, preloaded_modules))


def acquire_worker_process(idle_timeout: float | None) -> WorkerProcess:
    """Return a prestarted worker if there is one, and otherwise start one."""
    return _prestarted_workers.pop() if _prestarted_workers else WorkerProcess(idle_timeout)


class _ProcessHandle(Protocol):
    """The interface that `subprocess.Popen` and `_ForkedProcess` share."""

    def poll(self) -> int | None: ...
    def kill(self) -> None: ...
    def wait(self) -> int: ...


class WorkerProcess:
    """A forked or spawned worker with one pipe for requests and one for replies."""

    def __init__(self, idle_timeout: float | None, preloaded_modules: tuple[str, ...] = ()) -> None:
        self._exchange_thread: threading.Thread | None = None
        config = worker_main.WorkerConfig(
            idle_timeout, threading.current_thread() is threading.main_thread(), preloaded_modules
        )
        should_fork = _can_fork and _can_fork() and has_one_thread() and get_resident_bytes() < _MAX_FORK_BYTES
        try:
            with block_stop_signals():  # the worker inherits the mask, so Ctrl-C cannot make it print a traceback
                self._process, self._requests, self._replies = (_fork_worker if should_fork else _spawn_worker)(config)
        except OSError as error:
            raise InputError(f"a worker cannot be started: {error.strerror}. Try fewer with --jobs.") from None

    @property
    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def send_request(self, request: bytes, on_reply: Callable[[bytes | None], None]) -> None:
        """Send `request`, and call `on_reply` from another thread with the reply, or with None if the worker died.

        It uses a thread because Windows cannot select on pipes.
        """

        is_first = self._exchange_thread is None

        def exchange_messages() -> None:
            reply = None
            try:
                with suppress(OSError):  # a worker that has exited may still have left a reply
                    send_message(self._requests, request)
                with suppress(OSError):
                    if is_first:
                        wait_for_handshake(self._replies)
                    reply = receive_message(self._replies)
            finally:
                on_reply(reply)

        self._exchange_thread = threading.Thread(target=exchange_messages, daemon=True)
        self._exchange_thread.start()

    def kill(self) -> None:
        """Kill the process, wait for it, and close its pipes unless the exchange thread is still using them."""
        self._process.kill()
        self._process.wait()
        if self._exchange_thread and self._exchange_thread.is_alive():
            self._exchange_thread.join(1)  # a process that a domain has started may hold the pipes open
        if not (self._exchange_thread and self._exchange_thread.is_alive()):
            for pipe in (self._requests, self._replies):
                with suppress(OSError):
                    pipe.close()


def _spawn_worker(config: worker_main.WorkerConfig) -> tuple[_ProcessHandle, BinaryIO, BinaryIO]:
    """Start a new interpreter as a worker. Return it with its request and reply pipes."""
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP  # Ctrl-C does not reach it
    worker = subprocess.Popen(
        [sys.executable, "-c", _WORKER_PROGRAM.format(config), *map(str, sys.path)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},  # idle BLAS threads only cost CPU time
        creationflags=flags,
    )
    return worker, cast(BinaryIO, worker.stdin), cast(BinaryIO, worker.stdout)


def _fork_worker(config: worker_main.WorkerConfig) -> tuple[_ProcessHandle, BinaryIO, BinaryIO]:
    """Fork a worker. Return it with its request and reply pipes."""
    (child_requests, requests), (replies, child_replies) = os.pipe(), os.pipe()
    if (pid := os.fork()) == 0:
        try:
            os.dup2(child_requests, 0)
            os.dup2(child_replies, 1)
            # It must not hold a batch's lock, an output or another worker's pipe.
            os.closerange(3, 1 + max(map(int, os.listdir("/proc/self/fd"))))  # noqa: PTH208
            worker_main.serve_requests(config)
        finally:
            os._exit(1)
    os.close(child_requests)
    os.close(child_replies)
    return _ForkedProcess(pid), os.fdopen(requests, "wb"), os.fdopen(replies, "rb")


class _ForkedProcess:
    """The part of the `subprocess.Popen` interface that a WorkerProcess needs."""

    def __init__(self, pid: int) -> None:
        self._pid, self._status = pid, cast(int | None, None)

    def poll(self) -> int | None:
        return self._reap_process(os.WNOHANG)

    def kill(self) -> None:
        if self.poll() is None:
            os.kill(self._pid, signal.SIGKILL)

    def wait(self) -> int:
        return self._reap_process(0) or 0

    def _reap_process(self, options: int) -> int | None:
        if self._status is None:
            try:
                pid, status = os.waitpid(self._pid, options)
            except ChildProcessError:  # this process inherited SIG_IGN for SIGCHLD
                pid, status = self._pid, 0
            self._status = status if pid else None
        return self._status
