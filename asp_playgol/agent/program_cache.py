"""A move-to-front list of the learned programs, and the selection of the one that answers a question."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from asp_playgol.agent.history import (
    MIN_EXAMPLES,
    RULE_WINDOW,
    Episode,
    EpisodeHistory,
    extract_features,
    is_classification_task,
)
from asp_playgol.agent.synthesizer import TextProgram

_MAX_PROGRAMS = 80


class ProgramSelection(NamedTuple):
    """A program, its answer to a question, and the weight of the episodes that support it."""

    program: TextProgram
    answer: str
    evidence: float
    """Infinite for a program that is selected for the whole task."""


def is_consistent(program: TextProgram, episodes: Iterable[Episode]) -> bool:
    """Return whether no episode of `episodes` contradicts `program`."""
    return all(episode.is_consistent_with(program.compute_output(episode.question)) for episode in episodes)


class ProgramCache:
    """At most `_MAX_PROGRAMS` programs, the most recently learned or rewarded first."""

    def __init__(self) -> None:
        self.programs: list[TextProgram] = []

    def move_to_front(self, program: TextProgram) -> None:
        self.programs = [program, *(other for other in self.programs if other is not program)][:_MAX_PROGRAMS]

    def select_program(
        self, question: str, history: EpisodeHistory, rejected_answers: Collection[str]
    ) -> ProgramSelection | None:
        """Return the first program that is consistent with the recent episodes of `history`.

        If a task mixes several rules, none is consistent. The result is then the program with the most evidence from
        episodes that share a feature with `question`. A program that fails on `question` or returns one of
        `rejected_answers` is skipped, and stays at its index.
        """
        episodes = list(history.current_episodes)
        if is_classification_task(episodes):
            return self._select_most_accurate(question, episodes, rejected_answers)
        recent_episodes = episodes[-RULE_WINDOW:]
        labeled_count = sum(episode.expected_answer is not None for episode in recent_episodes)
        groups = [group for feature in extract_features(question) if (group := history.get_episodes_with(feature))]
        best = None
        for program in self.programs:
            answer = program.compute_output(question)
            if not answer or answer in rejected_answers:
                continue
            if labeled_count >= MIN_EXAMPLES and is_consistent(program, reversed(recent_episodes)):
                return ProgramSelection(program, answer, math.inf)
            evidence = max((_compute_evidence(program, group, history.task_index) for group in groups), default=0)
            if best is None or evidence > best.evidence:
                best = ProgramSelection(program, answer, evidence)
        return best

    def _select_most_accurate(
        self, question: str, episodes: Sequence[Episode], rejected_answers: Collection[str]
    ) -> ProgramSelection | None:
        """Return the program with the highest accuracy on `episodes`, or None if the majority class beats them all.

        With few classes a streak of correct answers is often chance, so every episode counts.
        """
        labeled = [episode for episode in episodes if episode.expected_answer]
        min_correct_count = max(Counter(episode.expected_answer for episode in labeled).values())
        best = None
        for program in self.programs:
            if (answer := program.compute_output(question)) and answer not in rejected_answers:
                correct_count = sum(
                    episode.is_consistent_with(program.compute_output(episode.question)) for episode in labeled
                )
                if correct_count >= min_correct_count:
                    best = ProgramSelection(program, answer, math.inf)
                    min_correct_count = correct_count + 1
        return best


def _compute_evidence(program: TextProgram, episodes: Sequence[Episode], task_index: int) -> float:
    """Return the length of the latest streak of `episodes` that `program` answers correctly.

    Episodes of a task other than `task_index` count half. The result is doubled if no episode contradicts `program`.
    """
    streak = 0.0
    for episode in reversed(episodes):
        if not episode.is_consistent_with(program.compute_output(episode.question)):
            return streak
        if episode.expected_answer is not None:
            streak += 1 if episode.task_index == task_index else 0.5
    return 2 * streak
