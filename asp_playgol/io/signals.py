"""The signals that stop a run, and critical sections that they must not interrupt."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from asp_playgol.io.ownership import is_process_owned

# Windows has no SIGHUP, and only Windows has SIGBREAK.
STOP_SIGNALS: list[signal.Signals] = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)
]


def suspend_stop_signals() -> AbstractContextManager[None]:
    """Defer the stop signals, as far as that is possible without replacing the handlers of a caller's process."""
    return defer_stop_signals() if is_process_owned() else block_stop_signals()


@contextmanager
def block_stop_signals() -> Iterator[None]:
    """Block the stop signals in this thread only. Another thread may still receive them."""
    if sys.platform == "win32":
        yield
    else:
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)


@contextmanager
def defer_stop_signals() -> Iterator[None]:
    """Record the stop signals that arrive within the block, then restore their handlers and raise them."""
    if threading.current_thread() is not threading.main_thread():  # only the main thread runs handlers
        yield
        return
    received: list[int] = []
    handlers = {
        signal_number: handler
        for signal_number in STOP_SIGNALS
        if (handler := signal.getsignal(signal_number)) is not None
    }
    try:
        for signal_number in handlers:
            signal.signal(signal_number, lambda signal_number, _: received.append(signal_number))
        yield
    finally:
        for signal_number, handler in handlers.items():
            signal.signal(signal_number, handler)
        for received_number in received:
            signal.raise_signal(received_number)
