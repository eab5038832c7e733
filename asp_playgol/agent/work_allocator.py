"""Rate limiting of searches. An unsolved task is searched at deeper levels, and then with exponential backoff."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass

from asp_playgol.agent.history import MIN_EXAMPLES

_MAX_REQUIRED_EXAMPLES = 8
_CAPACITY_IN_SEARCHES = 6
_QUESTIONS_PER_SEARCH = 12
_INITIAL_BACKOFF_QUESTIONS = 8
_MAX_BACKOFF_QUESTIONS = 64
_GROUP_PARTITIONS = 3


@dataclass
class RuleSearchState:
    """The progress of the searches for one rule."""

    level_index: int = 0
    search_count: int = 0
    resume_time: int = 0
    """The question count before which no search starts."""
    failed_round_count: int = 0
    """The number of times that every level has failed."""

    @property
    def group_slice(self) -> slice:
        """The primitive groups that share the next search.

        After a failed round, levels above 0 rotate through partitions of the groups, so that each gets more work.
        """
        if self.failed_round_count and self.level_index:
            return slice((self.failed_round_count - 1) % _GROUP_PARTITIONS, None, _GROUP_PARTITIONS)
        return slice(None)

    @property
    def required_example_count(self) -> int:
        return min(MIN_EXAMPLES + self.search_count, _MAX_REQUIRED_EXAMPLES)


class WorkAllocator:
    """A token bucket of work units: each question adds to the balance, and each search subtracts its work."""

    def __init__(self, work_per_search: int) -> None:
        self._work_per_search = work_per_search
        self._capacity = _CAPACITY_IN_SEARCHES * work_per_search
        self._balance = self._capacity
        self.reset_searches()

    def reset_searches(self) -> None:
        """Discard all search states and refill two thirds of the bucket, so that a new task is not starved."""
        self._question_count = 0
        self._balance = max(self._balance, 2 * self._capacity // 3)
        self.search_states = defaultdict[Hashable, RuleSearchState](RuleSearchState)

    def record_question(self) -> None:
        self._question_count += 1
        self._balance = min(self._balance + self._work_per_search // _QUESTIONS_PER_SEARCH + 1, self._capacity)

    def can_search(self, state: RuleSearchState) -> bool:
        """Return whether the search of `state` may start now. The work of one search is reserved for level 0."""
        reserved_work = self._work_per_search if state.level_index else 0
        return self._balance > reserved_work and self._question_count >= state.resume_time

    def record_search(self, state: RuleSearchState, work_units: int) -> None:
        self._balance -= work_units
        state.search_count += 1

    def record_failure(self, state: RuleSearchState, level_count: int) -> None:
        """Advance `state` to the next of `level_count` levels.

        After the last level it returns to level 0 with a backoff, because newer examples may be free of label errors.
        """
        state.level_index = (state.level_index + 1) % level_count
        if not state.level_index:
            backoff = min(_INITIAL_BACKOFF_QUESTIONS * 2**state.failed_round_count, _MAX_BACKOFF_QUESTIONS)
            state.resume_time = self._question_count + backoff
            state.failed_round_count += 1
