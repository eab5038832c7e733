"""Process termination: signal handling, exit statuses, and a message of at most one line for each error."""

import errno
import io
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from asp_playgol.errors import InputError, escape_unprintable
from asp_playgol.io.signals import STOP_SIGNALS

_SHUTDOWN_TIMEOUT_SECONDS = 3
_EXIT_INVALID_INPUT = 2
_EXIT_INTERRUPTED = 130
_EXIT_BROKEN_PIPE = 141  # the status that a shell reports after SIGPIPE
_WRITE_ERRNOS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EBADF)


def prepare_process() -> None:
    """Install the handler of stop signals, and configure the standard streams."""
    _set_stop_handler(_raise_interrupt)
    _prepare_streams()


@contextmanager
def convert_errors_to_exit() -> Iterator[None]:
    """Convert an interrupt or an expected error in the block to a message and an exit status."""
    try:
        try:
            yield
        except SystemExit:
            sys.stdout.flush()
            _set_stop_handler(signal.SIG_IGN)  # the work is done
            raise
    except KeyboardInterrupt as interrupt:
        _exit_with_status(_EXIT_INTERRUPTED, f"Interrupted. {interrupt}".strip())
    except InputError as error:
        _exit_with_status(_EXIT_INVALID_INPUT, f"Error: {error}")
    except MemoryError:
        _exit_with_status(_EXIT_INVALID_INPUT, "Error: out of memory.")
    except BrokenPipeError:
        _exit_with_status(_EXIT_BROKEN_PIPE)
    except OSError as error:
        _exit_with_status(_EXIT_INVALID_INPUT, f"Error: {_describe_os_error(error)}")


def _raise_interrupt(*_: object) -> None:
    """Raise KeyboardInterrupt. Later signals are ignored until the shutdown timeout, and then exit at once."""
    deadline = time.monotonic() + _SHUTDOWN_TIMEOUT_SECONDS

    def exit_after_deadline(*_: object) -> None:
        if time.monotonic() > deadline:
            os._exit(_EXIT_INTERRUPTED)

    _set_stop_handler(exit_after_deadline)
    raise KeyboardInterrupt


def exit_immediately(message: str) -> None:
    """Print `message` and exit without cleanup, for when the stack cannot be unwound."""
    with suppress(OSError):
        print(escape_unprintable(f"Error: {message}"), file=sys.stderr, flush=True)
    os._exit(_EXIT_INVALID_INPUT)


def _set_stop_handler(handler: Callable[..., None] | signal.Handlers) -> None:
    """Set `handler` for each stop signal that is not ignored."""
    for signal_number in STOP_SIGNALS:
        if signal.getsignal(signal_number) is not signal.SIG_IGN:  # as under nohup
            signal.signal(signal_number, handler)


def _prepare_streams() -> None:
    """Set standard output to UTF-8, and open the null device in place of each closed standard stream.

    Otherwise the next opened file would get the closed stream's descriptor.
    """
    for name, access, mode in (("stdin", os.O_RDONLY, "r"), ("stdout", os.O_RDONLY, "w"), ("stderr", os.O_WRONLY, "w")):
        if getattr(sys, name) is None:  # writing results must fail, while messages may be discarded
            setattr(sys, name, os.fdopen(os.open(os.devnull, access), mode, errors="backslashreplace"))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")


def _describe_os_error(error: OSError) -> str:
    if error.filename is not None:
        return f"{error.filename}: {error.strerror}"
    if error.errno in _WRITE_ERRNOS:  # every other output is named where it is written
        return f"standard output: cannot be written: {error.strerror}"
    return str(error.strerror or error)


def _exit_with_status(status: int, message: str = "") -> None:
    """Print `message` to standard error, flush the standard streams, and exit with `status`."""
    if message:
        with suppress(OSError):
            print(escape_unprintable(message), file=sys.stderr)
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:  # Python would retry the flush at exit, and print an error
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    _set_stop_handler(signal.SIG_IGN)
    sys.exit(status)
