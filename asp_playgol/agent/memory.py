"""Memorization: bounded lookup tables from questions to corrections and to rewarded answers."""

from collections import OrderedDict
from typing import NamedTuple

from asp_playgol.agent.history import Episode

MAX_MEMORY_ENTRIES = 10_000


class MemoryEntry(NamedTuple):
    """A stored text, and the task in which it was stored."""

    text: str
    task_index: int


class _QuestionMemory:
    """A map from questions to entries. Above `MAX_MEMORY_ENTRIES`, it evicts the least recently stored one."""

    def __init__(self) -> None:
        self._entries: OrderedDict[str, MemoryEntry] = OrderedDict()

    def get_entry(self, question: str) -> MemoryEntry | None:
        return self._entries.get(question)

    def _store_entry(self, episode: Episode, text: str) -> None:
        self._entries[episode.question] = MemoryEntry(text, episode.task_index)
        self._entries.move_to_end(episode.question)
        if len(self._entries) > MAX_MEMORY_ENTRIES:
            self._entries.popitem(last=False)


class CorrectionMemory(_QuestionMemory):
    """Stores corrections verbatim, so that a better answer extractor applies to all entries.

    Katayama calls this the associative memory.
    """

    def record_episode(self, episode: Episode) -> None:
        if episode.feedback and not episode.is_correct:
            self._store_entry(episode, episode.feedback)


class AnswerMemory(_QuestionMemory):
    """Stores a rewarded answer until it is rejected or corrected. Katayama calls this the conditional reflex."""

    def record_episode(self, episode: Episode) -> None:
        entry = self.get_entry(episode.question)
        if episode.is_correct:
            self._store_entry(episode, episode.answer)
        elif entry and (episode.feedback or entry.text == episode.answer):
            del self._entries[episode.question]
