"""Progress bars on standard error."""

import math
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache

lazy from rich import progress
lazy from rich.console import Console

from asp_playgol.workers.executor import ProgressCallback

_LOG_INTERVAL_SECONDS = 5


@contextmanager
def show_progress(overall: str | None = None) -> Iterator[ProgressCallback]:
    """Yield a callback that draws a progress bar for each phase, if standard error is a terminal.

    The bar of the `overall` phase stays above the others. A pipe or a file gets lines on the progress of play.
    """
    if not sys.stderr.isatty():
        yield _create_play_logger()
        return
    with ExitStack() as stack:
        # The display is created on demand, so a run that reports no progress does not import rich.
        get_display = cache(lambda: stack.enter_context(_create_display(overall)))
        bar_ids: dict[str, progress.TaskID] = {}

        def update_bar(phase: str, completed: int, total: int) -> None:
            if phase not in bar_ids or phase == overall:
                for previous_phase in bar_ids.keys() - {overall}:
                    get_display().remove_task(bar_ids.pop(previous_phase))
            if phase not in bar_ids:
                bar_ids[phase] = get_display().add_task(phase, completed=completed, total=total)
            get_display().update(bar_ids[phase], completed=completed, total=total)

        yield update_bar


def _create_play_logger() -> ProgressCallback:
    """Return a callback that prints a line to standard error each time that play has lasted another interval."""
    next_time = math.inf

    def log_play(phase: str, completed: int, total: int) -> None:
        nonlocal next_time
        now = time.monotonic()
        if phase != "play":
            next_time = math.inf
        elif next_time == math.inf:
            next_time = now + _LOG_INTERVAL_SECONDS
        elif now >= next_time:
            next_time = now + _LOG_INTERVAL_SECONDS
            with suppress(OSError):
                print(f"Playing: {completed:,} of at most {total:,} tasks solved.", file=sys.stderr, flush=True)

    return log_play


def _create_display(overall: str | None) -> progress.Progress:
    return progress.Progress(
        "{task.description}",
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        speed_estimate_period=math.inf if overall else 30,  # one step of a batch may take hours
    )
