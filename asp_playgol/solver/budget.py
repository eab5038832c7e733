"""The limits on the time and the work of one search."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager


class BudgetExhaustedError(Exception):
    """The deadline has passed, or the work limit is exceeded."""


class ProblemTooLargeError(Exception):
    """One stage would exceed a limit on size or conflicts. Another stage may still succeed."""


class Budget:
    """A deadline and a work limit.

    Work is the sum of the facts given to clingo, clingo's conflicts, and the pruning done in Python. Unlike time, it
    is the same on every machine.
    """

    def __init__(self, timeout_seconds: float = math.inf, max_work: float = math.inf) -> None:
        self._deadline = time.monotonic() + timeout_seconds
        self._max_work = max_work
        self.fact_count = 0
        self.conflict_count = 0
        self.pruning_work = 0

    @property
    def work(self) -> int:
        return self.fact_count + self.conflict_count + self.pruning_work

    @property
    def remaining_seconds(self) -> float:
        return self._deadline - time.monotonic()

    def consume_work(self, work: int) -> None:
        """Add `work` units of pruning, and check the limits. A unit should take about as long as grounding a fact."""
        self.pruning_work += work
        self.check_limits()

    def check_limits(self) -> None:
        """Raise BudgetExhaustedError if the deadline has passed or the work limit is exceeded."""
        if self.work > self._max_work or self.remaining_seconds <= 0:
            raise BudgetExhaustedError

    @contextmanager
    def limit_work(self, max_work: float) -> Iterator[None]:
        """Abandon the block, without an error, once it has done more than `max_work` units of work.

        The deadline and any enclosing work limit still raise BudgetExhaustedError.
        """
        outer_max_work = self._max_work
        self._max_work = min(outer_max_work, self.work + max_work)
        try:
            yield
        except BudgetExhaustedError:
            exceeded_only_this_limit = self._max_work < self.work <= outer_max_work
            if not exceeded_only_this_limit:
                raise
        finally:
            self._max_work = outer_max_work
