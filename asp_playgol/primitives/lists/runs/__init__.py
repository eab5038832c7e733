"""Lists as sequences of runs: primitives that measure spans, and the table of their outcomes. See docs/runs.md."""

from asp_playgol.primitives.lists.runs.applicability import tabulate_runs
from asp_playgol.primitives.lists.runs.primitives import RUN_PRIMITIVES

__all__ = ["RUN_PRIMITIVES", "tabulate_runs"]
