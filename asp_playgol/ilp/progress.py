"""Progress output: prints the best program so far on a terminal whenever it changes."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from asp_playgol.errors import escape_unprintable

_POLL_INTERVAL_SECONDS = 1
_ERASE_LINE = "\r\x1b[K"  # erases the progress bar, which redraws itself


@contextmanager
def report_progress(describe_progress: Callable[[], str]) -> Iterator[None]:
    """Poll `describe_progress` once a second while the block runs, and print each new text to stderr.

    A block that ends within the first second prints nothing.
    """
    finished = threading.Event()

    def poll_progress() -> None:
        previous_text = ""
        while not finished.wait(_POLL_INTERVAL_SECONDS):
            if (text := describe_progress()) != previous_text:
                previous_text = text
                print(_ERASE_LINE + escape_unprintable(text), file=sys.stderr, flush=True)

    threading.Thread(target=poll_progress, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
