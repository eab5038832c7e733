"""The API that every domain is written against, and the loading and interpretation of domains."""

from asp_playgol.domain.definition import Domain, Example, GoalWildcard
from asp_playgol.domain.types import (
    STEP_COST,
    TEST_COST,
    Constants,
    Emit,
    Not,
    Output,
    Phrase,
    Shortcut,
    Split,
    State,
    merge_constants,
)

__all__ = [
    "STEP_COST",
    "TEST_COST",
    "Constants",
    "Domain",
    "Emit",
    "Example",
    "GoalWildcard",
    "Not",
    "Output",
    "Phrase",
    "Shortcut",
    "Split",
    "State",
    "merge_constants",
]
