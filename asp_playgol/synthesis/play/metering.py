"""Counts the calls of a domain's steps, and interrupts them at a deadline, however slow each is."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from asp_playgol.domain import Domain, Emit
from asp_playgol.solver.budget import BudgetExhaustedError

_CALLS_PER_CLOCK_CHECK = 16


class StepMeter:
    """`domain` is a copy of the given one, whose steps raise BudgetExhaustedError after `deadline`."""

    def __init__(self, domain: Domain, timeout_seconds: float) -> None:
        self.deadline = time.monotonic() + timeout_seconds
        self.call_count = 0
        steps = {name: step if step is Emit else self._wrap_step(step) for name, step in domain.steps.items()}
        self.domain = replace(domain, steps=steps)

    @property
    def remaining_seconds(self) -> float:
        return self.deadline - time.monotonic()

    def check_deadline(self) -> None:
        if self.remaining_seconds <= 0:
            raise BudgetExhaustedError

    @contextmanager
    def extend_deadline(self, seconds: float) -> Iterator[None]:
        """Move the deadline `seconds` later for the duration of the block."""
        deadline = self.deadline
        self.deadline += seconds
        try:
            yield
        finally:
            self.deadline = deadline

    def _wrap_step(self, step: Callable[..., Any]) -> Callable[..., Any]:
        def call_step(*arguments: Any) -> Any:
            self.call_count += 1
            if not self.call_count % _CALLS_PER_CLOCK_CHECK:
                self.check_deadline()
            return step(*arguments)

        return call_step
