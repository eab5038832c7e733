"""Decides which episodes to learn from together, whether as a transformation or a classifier, and at what level."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from asp_playgol.agent.history import (
    MIN_EXAMPLES,
    RULE_WINDOW,
    Episode,
    EpisodeHistory,
    is_classification_task,
    is_keyword,
)
from asp_playgol.agent.program_cache import ProgramCache, is_consistent
from asp_playgol.agent.search_levels import (
    CONDITION_LEVEL_COUNT,
    TRANSFORMATION_LEVEL_COUNT,
    allows_label_errors,
    can_compress_labels,
)
from asp_playgol.agent.skill_library import SkillLibrary
from asp_playgol.agent.synthesizer import AgentSynthesizer, TextPair, TextProgram
from asp_playgol.agent.work_allocator import RuleSearchState, WorkAllocator

_CLASSIFICATION_WINDOW = 80  # the latest episodes, which an exact classifier must fit
_MIN_EXAMPLES_FOR_IMPROBABLE_RULE = 16
_MIN_DISTINCT_QUESTION_RATIO = 0.7
_MAX_EPISODE_GROUPS = 4
_MAX_UNLABELED_EPISODES = 100


class _RuleSearchRequest(NamedTuple):
    """A search for one rule that explains `episodes`."""

    state: RuleSearchState
    episodes: Sequence[Episode]
    is_classification: bool


def _collect_labeled_pairs(episodes: Sequence[Episode]) -> list[TextPair]:
    """Return each distinct question of `episodes` with its expected answer, the latest question first."""
    answers = {
        episode.question: episode.expected_answer
        for episode in reversed(episodes)
        if episode.expected_answer is not None
    }
    return list(answers.items())


def _should_search_deeper(episodes: Sequence[Episode], has_mixed_keywords: bool) -> bool:
    """Return whether `episodes` have enough distinct questions to justify a level above 0.

    If questions repeat, memorization is cheaper. A single rule is improbable, and needs more examples, with
    `has_mixed_keywords` or if most answers contain letters that are not in their question.
    """
    pairs = [(question.lower(), answer.lower()) for question, answer in _collect_labeled_pairs(episodes)]
    constant_chars = set.intersection(*(set(answer) for _, answer in pairs))
    novel_answer_count = sum(
        any(map(str.isalpha, set(answer) - set(question) - constant_chars)) for question, answer in pairs
    )
    is_rule_improbable = has_mixed_keywords or 2 * novel_answer_count > len(pairs)
    if is_rule_improbable and len(pairs) < _MIN_EXAMPLES_FOR_IMPROBABLE_RULE:
        return False
    return len(pairs) >= _MIN_DISTINCT_QUESTION_RATIO * sum(bool(episode.expected_answer) for episode in episodes)


class SearchScheduler:
    """Runs searches on the episodes of `history`, and adds the resulting programs to `program_cache`."""

    def __init__(
        self,
        synthesizer: AgentSynthesizer,
        skill_library: SkillLibrary,
        history: EpisodeHistory,
        program_cache: ProgramCache,
    ) -> None:
        self._synthesizer = synthesizer
        self._skill_library = skill_library
        self._history = history
        self._program_cache = program_cache
        self.work_allocator = WorkAllocator(synthesizer.work_per_search)

    def search_for_rule(self, question: str) -> None:
        """Search for a rule for `question` and similar questions.

        Searches run in order of level, until one succeeds or one above level 0 has run.
        """
        for request in sorted(self._enumerate_requests(question), key=lambda request: request.state.level_index):
            is_deep = request.state.level_index > 0
            if self.work_allocator.can_search(request.state) and (self._run_search(request) or is_deep):
                return

    def _enumerate_requests(self, question: str) -> Iterator[_RuleSearchRequest]:
        """Yield the searches for the episode groups of `question`, up to the first that a cached program explains."""
        groups = self._history.group_episodes(question)
        keyword_groups = [group for (token, _), group in groups.items() if is_keyword(token, group)]
        for rank, (feature, group) in enumerate(groups.items()):
            is_classification = is_classification_task(group)
            state = self.work_allocator.search_states[feature, False]
            episodes = group[-(_CLASSIFICATION_WINDOW if is_classification else RULE_WINDOW) :]
            pairs = _collect_labeled_pairs(episodes)
            if len(pairs) < state.required_example_count:
                continue
            if any(is_consistent(program, reversed(episodes)) for program in self._program_cache.programs):
                return
            # Counting or copying may also produce few distinct answers.
            may_transform = not is_classification or all(answer.isdecimal() or answer in text for text, answer in pairs)
            if may_transform and rank < _MAX_EPISODE_GROUPS:
                has_mixed_keywords = any(set(keyword_group) < set(group) for keyword_group in keyword_groups)
                if not state.level_index or _should_search_deeper(episodes, has_mixed_keywords):
                    yield _RuleSearchRequest(state, episodes[-RULE_WINDOW:], is_classification=False)
            class_sizes = Counter(answer for _, answer in pairs).values()
            if is_classification and can_compress_labels(0, class_sizes):
                state = self.work_allocator.search_states[feature, True]
                if can_compress_labels(state.level_index, class_sizes):
                    window = group if allows_label_errors(state.level_index) else episodes
                    yield _RuleSearchRequest(state, window, is_classification=True)
                return  # a classifier would too easily fit a subgroup by chance

    def _run_search(self, request: _RuleSearchRequest) -> bool:
        """Run the search of `request`, charge its work, and return whether it found a program."""
        state = request.state
        initial_work = self._synthesizer.total_work
        if request.is_classification:
            level_count = CONDITION_LEVEL_COUNT
            pairs = _collect_labeled_pairs(request.episodes)
            program = self._synthesizer.synthesize_decision_list(
                self._skill_library.combined_library, pairs, state.level_index, state.group_slice
            )
        else:
            level_count = TRANSFORMATION_LEVEL_COUNT
            program = self._synthesize_transformation(state, request.episodes)
        self.work_allocator.record_search(state, self._synthesizer.total_work - initial_work)
        if not program or not is_consistent(program, request.episodes):
            self.work_allocator.record_failure(state, level_count)
        if program:
            self._program_cache.move_to_front(program)
        return program is not None

    def _synthesize_transformation(self, state: RuleSearchState, episodes: Sequence[Episode]) -> TextProgram | None:
        """Return a program for `episodes` or, failing that at level 0, for the corrected episodes alone."""
        library = self._skill_library.combined_library
        positives = _collect_labeled_pairs(episodes)
        negatives = [(episode.question, episode.answer) for episode in episodes if episode.expected_answer is None]
        program = self._synthesizer.synthesize_program(
            library, positives, negatives, state.level_index, state.group_slice
        )
        # A teacher may accept several answers, and then only the corrections follow one rule.
        corrections = _collect_labeled_pairs([episode for episode in episodes if not episode.is_correct])
        if not program and not state.level_index and MIN_EXAMPLES <= len(corrections) < len(positives):
            return self._synthesizer.synthesize_program(library, corrections)
        return program

    def search_from_rewards(self) -> None:
        """Search without corrections, for the cheapest program that repeats rewarded answers and no rejected one.

        The program must return some non-empty answer to each of the last `MIN_EXAMPLES` questions.
        """
        episodes = self._history.current_episodes
        if len(episodes) > _MAX_UNLABELED_EPISODES:
            return
        latest_questions = [episode.question for episode in episodes][-MIN_EXAMPLES:]
        rewarded = [(episode.question, episode.answer) for episode in episodes if episode.is_correct]
        rejected = [(episode.question, episode.answer) for episode in reversed(episodes) if not episode.is_correct]
        positives = [*rewarded, *((question, None) for question in latest_questions)]
        negatives = [*((question, "") for question in latest_questions), *rejected]
        if program := self._synthesizer.synthesize_program(self._skill_library.library, positives, negatives):
            self._program_cache.move_to_front(program)
