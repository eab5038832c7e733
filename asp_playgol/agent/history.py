"""The recent episodes (question, answer and reward), indexed by the features of their questions."""

import re
from collections import OrderedDict, deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

type QuestionFeature = tuple[str, int]
"""A token that a question contains ("" for any), and the question's token count (0 for any)."""

MIN_EXAMPLES = 3
"""The fewest examples from which the agent learns a program, or on which it trusts one."""
RULE_WINDOW = 24
"""The number of latest episodes that the program for a transformation must fit."""

_UNIVERSAL_FEATURE: QuestionFeature = ("", 0)
_TOKEN_PATTERN = re.compile(r"\w+|\S")
_MAX_CURRENT_EPISODES = 200
_MAX_EPISODES_PER_FEATURE = 12
_MAX_FEATURES = 5000
_MAX_LOOKUP_TABLE_SIZE = 12

_CLASSIFICATION_WINDOW = 40
_MAX_CLASSES = 5
_MIN_EPISODES_PER_CLASS = 4

# A change of wording is detected by comparing the latest episodes with those before them.
_NEW_WORDING_EPISODES = 4
_MIN_OLD_WORDING_EPISODES = 12
_MAX_OLD_WORDING_EPISODES = 24


@dataclass(eq=False)
class Episode:
    """One question, the agent's answer, and the teacher's response to it."""

    question: str
    answer: str
    is_correct: bool
    feedback: str = ""
    expected_length: int | None = None
    """The length of the correct answer, if the timing of the reward revealed it."""
    expected_answer: str | None = None
    """The rewarded answer, or else the answer extracted from `feedback`."""
    task_index: int = 0
    """The number of task switches detected before this episode."""
    is_explained: bool = False
    """Whether some cached program returns `answer` for `question`."""

    @cached_property
    def features(self) -> frozenset[QuestionFeature]:
        return frozenset(extract_features(self.question))

    def is_consistent_with(self, answer: str | None) -> bool:
        """Return whether `answer` is the expected answer or, if that is unknown, differs from the rejected one."""
        return answer != self.answer if self.expected_answer is None else answer == self.expected_answer


def extract_features(question: str) -> list[QuestionFeature]:
    """Return the distinct features of `question`, starting with the one that every question has."""
    tokens = _TOKEN_PATTERN.findall(question)
    token_counts = (0, len(tokens)) if tokens else (0,)
    return [(token, token_count) for token in dict.fromkeys(["", *tokens]) for token_count in token_counts]


def is_classification_task(episodes: Sequence[Episode]) -> bool:
    """Return whether the answers of `episodes` are a few labels, such as yes and no, and not operands of questions."""
    labeled = [episode for episode in episodes[-_CLASSIFICATION_WINDOW:] if episode.expected_answer]
    labels = {episode.expected_answer for episode in labeled}
    if not 2 <= len(labels) <= min(_MAX_CLASSES, len(labeled) // _MIN_EPISODES_PER_CLASS):
        return False
    common_features = frozenset.intersection(*(episode.features for episode in labeled))
    operand_count = sum((episode.expected_answer, 0) in episode.features - common_features for episode in labeled)
    return 2 * operand_count < len(labeled)


def is_keyword(token: str, episodes: Sequence[Episode]) -> bool:
    """Return whether `token` may select the rule of `episodes`. A word that occurs in answers is rather an operand."""
    return len(episodes) > 1 and len(token) > 1 and token.isalpha() and not _rank_answer_overlap(token, episodes)


def _rank_answer_overlap(token: str, episodes: Sequence[Episode]) -> int:
    """Return how many expected answers contain all characters of `token`: 0 for few, 1 for about half, 2 for most."""
    if not token:
        return 0
    overlap_count = sum(set(token) <= set(episode.expected_answer or "") for episode in episodes)
    return round(2 * overlap_count / len(episodes))


def _get_wording_tokens(episode: Episode) -> set[str]:
    """Return the words and punctuation of the question. A single letter or digit is omitted as a probable operand."""
    return {token for token, _ in episode.features if len(token) > 1 or not token.isalnum()}


def has_wording_changed(earlier_episodes: Sequence[Episode], later_episodes: Sequence[Episode]) -> bool:
    """Return whether some token occurs in all questions of one sequence and in none of the other.

    A token that is new in `later_episodes` counts only if there are at least `_NEW_WORDING_EPISODES` of them.
    """
    earlier_sets = [_get_wording_tokens(episode) for episode in earlier_episodes]
    later_sets = [_get_wording_tokens(episode) for episode in later_episodes]
    removed_tokens = set.intersection(*earlier_sets) - set.union(*later_sets)
    added_tokens = set.intersection(*later_sets) - set.union(*earlier_sets)
    return bool(removed_tokens or (added_tokens and len(later_episodes) >= _NEW_WORDING_EPISODES))


class EpisodeHistory:
    """The episodes of the current task, and a least-recently-used index from features to episodes of any task."""

    def __init__(self) -> None:
        self.task_index = 0
        self.current_episodes: deque[Episode] = deque(maxlen=_MAX_CURRENT_EPISODES)
        """The episodes since the last task switch."""
        self._memorized_episodes: list[Episode] = []  # of the previous task, if no program explained it
        self._episodes_by_feature: OrderedDict[QuestionFeature, deque[Episode]] = OrderedDict()

    def add_episode(self, episode: Episode) -> None:
        """Assign `episode` to the current task, and index it."""
        episode.task_index = self.task_index
        self.current_episodes.append(episode)
        for feature in extract_features(episode.question):
            self._episodes_by_feature.setdefault(feature, deque(maxlen=_MAX_EPISODES_PER_FEATURE)).append(episode)
            self._episodes_by_feature.move_to_end(feature)
        while len(self._episodes_by_feature) > _MAX_FEATURES:
            self._episodes_by_feature.popitem(last=False)

    def start_task(self, retained_count: int = 0) -> None:
        """Start a new task, to which the last `retained_count` episodes already belong."""
        self.task_index += 1
        if rewarded := [episode for episode in self.current_episodes if episode.is_correct]:
            was_memorized = 2 * sum(episode.is_explained for episode in rewarded) < len(rewarded)
            self._memorized_episodes = rewarded if was_memorized else []
        while len(self.current_episodes) > retained_count:
            self.current_episodes.popleft()
        for episode in self.current_episodes:
            episode.task_index = self.task_index

    def count_reworded_episodes(self) -> int:
        """Return the number of latest episodes whose wording differs from that before them, or 0 without evidence."""
        episodes = list(self.current_episodes)
        earlier = episodes[:-_NEW_WORDING_EPISODES][-_MAX_OLD_WORDING_EPISODES:]
        later = episodes[-_NEW_WORDING_EPISODES:]
        if len(earlier) >= _MIN_OLD_WORDING_EPISODES and has_wording_changed(earlier, later):
            return _NEW_WORDING_EPISODES
        return 0

    def is_probable_lookup_task(self) -> bool:
        """Return whether the task has few distinct questions, worded like those of a memorized previous task."""
        question_count = len({episode.question for episode in self.current_episodes})
        if question_count > _MAX_LOOKUP_TABLE_SIZE or not self._memorized_episodes:
            return False
        return not has_wording_changed(self._memorized_episodes, list(self.current_episodes))

    def list_corrected_episodes(self) -> list[Episode]:
        """Return the current episodes that have a wrong answer and feedback."""
        return [episode for episode in self.current_episodes if episode.feedback and not episode.is_correct]

    def get_episodes_with(self, feature: QuestionFeature) -> Sequence[Episode]:
        """Return the latest episodes of any task that have `feature`, oldest first."""
        return self._episodes_by_feature.get(feature, ())

    def group_episodes(self, question: str) -> dict[QuestionFeature, list[Episode]]:
        """Return the groups of current episodes that may follow the rule of `question`, by their shared feature.

        The group of all episodes comes first. The others follow in order of decreasing probability.
        """
        feature_by_group: dict[tuple[Episode, ...], QuestionFeature] = {}
        for feature in extract_features(question):
            group = tuple(episode for episode in self.current_episodes if feature in episode.features)
            feature_by_group.setdefault(group, feature)

        def rank_group(group: tuple[Episode, ...]) -> tuple[bool, float, int]:
            feature = feature_by_group[group]
            return feature != _UNIVERSAL_FEATURE, _rank_answer_overlap(feature[0], group), -len(group)

        groups = sorted(filter(None, feature_by_group), key=rank_group)
        return {feature_by_group[group]: list(group) for group in groups}
