"""A watchdog that interrupts a domain's callback when it exceeds its timeout."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from types import CodeType, FrameType
lazy import ctypes
lazy import faulthandler

from asp_playgol.io.ownership import is_process_owned

_TICK_SECONDS = 0.1
_TERMINATION_GRACE_SECONDS = 5
_termination_handler: Callable[[str], None] | None = None


class CallbackTimeout(BaseException):
    """Raised inside a callback. It is a BaseException, so that `except Exception` in user code does not catch it."""


def set_termination_handler(terminate_process: Callable[[str], None]) -> None:
    """Call `terminate_process(message)` when a callback cannot be interrupted. Only a command may set this."""
    global _termination_handler
    _termination_handler = terminate_process


class _CallTimer:
    """Measures the current call in ticks, which unlike a clock do not advance while the process is suspended."""

    def __init__(self, wrapper_code: CodeType, timeout: float) -> None:
        self._wrapper_code, self._timeout, self._tick_count = wrapper_code, timeout, 0
        self.call_frame: FrameType | None = None

    def record_tick(self, frame: FrameType | None) -> float:
        """Count one tick, and return the seconds by which the call that encloses `frame` exceeds the timeout."""
        while frame and frame.f_code is not self._wrapper_code:
            frame = frame.f_back
        self._tick_count = self._tick_count + 1 if frame and frame is self.call_frame else 0
        self.call_frame = frame
        return self._tick_count * _TICK_SECONDS - self._timeout


def run_watchdog(wrapper_code: CodeType, timeout: float, *, has_user_code: bool) -> AbstractContextManager[None]:
    """Return a context in which a call of `wrapper_code` that lasts `timeout` seconds gets a CallbackTimeout.

    The `self` of that call names the callback in messages.
    """
    call_timer = _CallTimer(wrapper_code, timeout)
    can_use_timer = hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()
    if not (can_use_timer and is_process_owned()):
        return _watch_with_thread(call_timer)
    if has_user_code and _termination_handler:
        return _watch_with_termination(call_timer, timeout + _TERMINATION_GRACE_SECONDS, _termination_handler)
    return _watch_with_signal(call_timer, lambda overdue_seconds: None)


@contextmanager
def _watch_with_signal(call_timer: _CallTimer, on_tick: Callable[[float], None]) -> Iterator[None]:
    """Tick on SIGALRM, which also wakes a blocked call."""

    def handle_alarm(_: int, frame: FrameType | None) -> None:
        on_tick(overdue_seconds := call_timer.record_tick(frame))
        if overdue_seconds >= 0:
            raise CallbackTimeout

    previous_handler = signal.signal(signal.SIGALRM, handle_alarm)
    previous_timer = signal.setitimer(signal.ITIMER_REAL, _TICK_SECONDS, _TICK_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *previous_timer)
        signal.signal(signal.SIGALRM, previous_handler)


@contextmanager
def _watch_with_termination(
    call_timer: _CallTimer, timeout: float, terminate_process: Callable[[str], None]
) -> Iterator[None]:
    """Tick on SIGALRM, and terminate the process if the callback cannot be interrupted.

    A callback that catches every CallbackTimeout causes a call of `terminate_process`. One that is stuck in native code
    runs no Python signal handler, so no tick resets the CPU timer, which then prints the stack and terminates the
    process.
    """

    def on_tick(overdue_seconds: float) -> None:
        signal.setitimer(signal.ITIMER_VIRTUAL, timeout)
        if call_timer.call_frame and overdue_seconds >= _TERMINATION_GRACE_SECONDS:
            terminate_process(
                f"{call_timer.call_frame.f_locals['self']} did not return, and catches every interruption"
            )

    faulthandler.register(signal.SIGVTALRM, file=2, all_threads=False, chain=True)
    previous_timer = signal.setitimer(signal.ITIMER_VIRTUAL, timeout)
    try:
        with _watch_with_signal(call_timer, on_tick):
            yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, *previous_timer)


@contextmanager
def _watch_with_thread(call_timer: _CallTimer) -> Iterator[None]:
    """Tick in a background thread, for Windows, for other threads than the main one, and in a caller's process.

    Windows has no timer signal, only the main thread receives signals, and the API must not change a caller's timers.
    """
    thread_id, done = threading.get_ident(), threading.Event()

    def poll_timer() -> None:
        while not done.wait(_TICK_SECONDS):
            if call_timer.record_tick(sys._current_frames().get(thread_id)) >= 0:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread_id), ctypes.py_object(CallbackTimeout))

    watcher = threading.Thread(target=poll_timer, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
