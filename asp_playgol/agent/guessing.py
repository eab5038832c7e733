"""Heuristic answers to questions that no program or memory entry covers."""

import string
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from asp_playgol.agent.history import Episode
from asp_playgol.agent.message_format import split_tokens

_BIJECTION_WINDOW = 40  # episodes
_PRINTABLE_ASCII = "".join(filter(str.isprintable, string.printable))


def collect_rejected_answers(question: str, episodes: Iterable[Episode]) -> set[str]:
    """Return the answers to `question` that got a negative reward in `episodes`."""
    return {episode.answer for episode in episodes if episode.question == question and not episode.is_correct}


def guess_character_by_elimination(question: str, episodes: Sequence[Episode]) -> str | None:
    """Return a character that `episodes` have not rejected for `question`, or None if all are rejected.

    Characters that were rewarded for questions of the same kind (alphanumeric or not) come first, then the other
    characters of the questions, then the rest of printable ASCII.
    """
    scores: Counter[str] = Counter()
    for episode in episodes:
        if episode.question.isalnum() == question.isalnum():
            # An answer that echoes its question is evidence for echoing this question.
            answer = question if episode.answer == episode.question else episode.answer
            scores[answer] += 2 if episode.is_correct else -1

    def rank_character(char: str) -> int:
        return (0 if char.isalnum() == question.isalnum() else 3) - scores[char]

    observed = [char for episode in reversed(episodes) for char in episode.question]
    candidates = sorted(dict.fromkeys([*question, *observed]), key=rank_character)
    rejected_answers = collect_rejected_answers(question, episodes)
    return next((char for char in (*candidates, *_PRINTABLE_ASCII) if char not in rejected_answers), None)


def guess_by_completing_bijection(question: str, episodes: Sequence[Episode]) -> str | None:
    """Return a word that `episodes` have as an operand but never as an answer, or None.

    This applies only if the task maps a set of words injectively into itself. The word from which the mapping leads
    to the operand of `question` is tried last, because a successor chain is not a cycle.
    """
    answers = {
        episode.question: episode.expected_answer
        for episode in episodes[-_BIJECTION_WINDOW:]
        if episode.expected_answer
    }
    token_sets = {text: set(split_tokens(text)) for text in (*answers, question)}
    common_tokens = set.intersection(*token_sets.values())
    operands = {text: "".join(sorted(tokens - common_tokens)) for text, tokens in token_sets.items()}
    predecessors = {answer: operands[text] for text, answer in answers.items()}
    is_injective = len(predecessors) == len(answers)
    are_answers_operands = 3 * len(predecessors.keys() & operands.values()) > len(answers)
    if not is_injective or not are_answers_operands:
        return None
    unused_words = [operands[text] for text in answers if operands[text] not in predecessors]
    chain_start = operands[question]
    for _ in answers:
        chain_start = predecessors.get(chain_start, chain_start)
    return min(unused_words, key=lambda word: word == chain_start, default=None)


def guess_frequent_answer(episodes: Iterable[Episode], rejected_answers: Collection[str]) -> str | None:
    """Return an answer that over a third of `episodes` expect, or None unless answers repeat twice on average."""
    counts = Counter(episode.expected_answer for episode in episodes if episode.expected_answer)
    if 2 * len(counts) > counts.total():
        return None
    for answer, count in counts.most_common(2):
        if answer not in rejected_answers and 3 * count > counts.total():
            return answer
    return None
