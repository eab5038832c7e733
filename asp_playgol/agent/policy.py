"""The agent's policy over whole questions: it answers, learns from each episode, and detects task switches."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from asp_playgol.agent.answer_extraction import AnswerExtractorSet
from asp_playgol.agent.guessing import (
    collect_rejected_answers,
    guess_by_completing_bijection,
    guess_character_by_elimination,
    guess_frequent_answer,
)
from asp_playgol.agent.history import MIN_EXAMPLES, Episode, EpisodeHistory, has_wording_changed, is_classification_task
from asp_playgol.agent.memory import AnswerMemory, CorrectionMemory, MemoryEntry
from asp_playgol.agent.program_cache import ProgramCache, is_consistent
from asp_playgol.agent.search_scheduler import SearchScheduler
from asp_playgol.agent.skill_library import SkillLibrary
from asp_playgol.agent.synthesizer import AgentSynthesizer, TextProgram

_CONFIRMATION_STREAK = 8  # consecutive positive rewards that confirm a rule
# After a confirmed rule fails, `_SWITCH_ERROR_COUNT` errors in `_SWITCH_TEST_WINDOW` episodes indicate a task switch.
# Fewer are counterexamples to the rule.
_SWITCH_TEST_WINDOW = 8
_SWITCH_ERROR_COUNT = 3

type ReplySource = Literal["program", "rote", "guess"]


class AgentReply(NamedTuple):
    """An answer and its source. `program` is set if `source` is "program"; "rote" means a memorized answer."""

    text: str
    source: ReplySource
    program: TextProgram | None = None


_EMPTY_REPLY = AgentReply("", "guess")


class AgentPolicy:
    """Answers questions by programs, memory or guesses. `on_new_skills` receives the names of new skills.

    If `on_new_skills` is None, the policy adds nothing to `skill_library`.
    """

    def __init__(
        self,
        synthesizer: AgentSynthesizer,
        skill_library: SkillLibrary,
        on_new_skills: Callable[[list[str]], None] | None,
    ) -> None:
        self.reply = _EMPTY_REPLY
        self.history = EpisodeHistory()
        self._skill_library = skill_library
        self._on_new_skills = on_new_skills
        self._program_cache = ProgramCache()
        self._extractors = AnswerExtractorSet(
            lambda pairs: synthesizer.synthesize_program(skill_library.combined_library, pairs)
        )
        self._correction_memory = CorrectionMemory()
        self._answer_memory = AnswerMemory()
        self._scheduler = SearchScheduler(synthesizer, skill_library, self.history, self._program_cache)
        self._streak = 0
        self._is_memory_stale = False
        self._rewarded_episodes: dict[TextProgram, list[Episode]] = {}  # the latest first
        self._switch_test_episodes: list[Episode] = []  # since a confirmed rule failed

    def answer_question(self, question: str) -> str:
        """Return the answer to `question`, and store it with its source in `reply`."""
        self.reply = self._select_reply(question)
        return self.reply.text

    def _select_reply(self, question: str) -> AgentReply:
        """Return the best available reply: from valid memory, a well-supported program, a guess, or any other."""
        episodes = self.history.current_episodes
        rejected_answers = collect_rejected_answers(question, episodes)
        selection = self._program_cache.select_program(question, self.history, rejected_answers)
        program_reply = AgentReply(selection.answer, "program", selection.program) if selection else None
        strong_reply = program_reply if selection and selection.evidence >= MIN_EXAMPLES else None

        memory_reply = None
        if (entry := self._look_up_answer(question)) and entry.text not in rejected_answers:
            memory_reply = AgentReply(entry.text, "rote")
            if entry.task_index == self.history.task_index or not self._is_memory_stale:
                # A program that also answers the empty question ignores its input, and so counts as memorization.
                agrees = selection and selection.answer == entry.text and selection.program.compute_output("") is None
                return strong_reply if strong_reply and agrees else memory_reply

        is_unlabeled_character_task = episodes and episodes[-1].expected_length == 1 and not episodes[-1].feedback
        if is_unlabeled_character_task:
            if strong_reply and strong_reply.program and is_consistent(strong_reply.program, episodes):
                return strong_reply
            return AgentReply(guess_character_by_elimination(question, episodes) or "", "guess")

        if strong_reply:
            return strong_reply
        if (guess := guess_by_completing_bijection(question, list(episodes))) and guess not in rejected_answers:
            return AgentReply(guess, "guess")
        if guess := guess_frequent_answer(episodes, rejected_answers):
            return AgentReply(guess, "guess")
        is_unsupported = selection is not None and not selection.evidence
        if is_unsupported and len(self.history.list_corrected_episodes()) >= MIN_EXAMPLES:
            program_reply = None  # the correction will reveal the answer, and an empty reply takes fewer steps
        return memory_reply or program_reply or _EMPTY_REPLY

    def _look_up_answer(self, question: str) -> MemoryEntry | None:
        """Return the rewarded answer to `question`, or else the answer in its stored correction."""
        if entry := self._answer_memory.get_entry(question):
            return entry
        entry = self._correction_memory.get_entry(question)
        answer = entry and self._extractors.extract_answer(entry.text)
        return entry._replace(text=answer) if entry and answer else None

    def learn_from_episode(self, episode: Episode) -> None:
        """Update the history, memory, extractors and programs with `episode`, and search if that is due."""
        if not episode.is_correct:
            self._handle_wrong_answer(episode)
        self._record_episode(episode)
        program = self.reply.program if self.reply.text == episode.answer else None
        self._streak = self._streak + 1 if episode.is_correct else 0
        if len(self._switch_test_episodes) == _SWITCH_TEST_WINDOW:
            self._scheduler.search_for_rule(self._switch_test_episodes[0].question)
        if episode.is_correct and program:
            self._program_cache.move_to_front(program)
            earlier_episodes = self._rewarded_episodes.get(program, [])
            self._rewarded_episodes[program] = [episode, *earlier_episodes][:_CONFIRMATION_STREAK]
        elif not self._should_defer_search(episode):
            if episode.expected_answer is not None:
                self._scheduler.search_for_rule(episode.question)
            elif episode.expected_length != 1 and not self.history.list_corrected_episodes():
                self._scheduler.search_from_rewards()
        self.reply = _EMPTY_REPLY

    def _record_episode(self, episode: Episode) -> None:
        """Label `episode`, and add it to the history, both memories and the extractors."""
        self._label_episode(episode)
        episode.is_explained = any(
            program.compute_output(episode.question) == episode.answer for program in self._program_cache.programs
        )
        self._scheduler.work_allocator.record_question()
        self.history.add_episode(episode)
        self._detect_delayed_switch(episode)
        self._correction_memory.record_episode(episode)
        self._answer_memory.record_episode(episode)
        if self._extractors.update_extractors(self.history, was_answer_memorized=self.reply.source == "rote"):
            self._scheduler.work_allocator.reset_searches()
            for current_episode in self.history.current_episodes:
                self._label_episode(current_episode)

    def _label_episode(self, episode: Episode) -> None:
        if episode.is_correct:
            episode.expected_answer = episode.answer
        else:
            episode.expected_answer = self._extractors.extract_answer(episode.feedback)

    def _should_defer_search(self, episode: Episode) -> bool:
        """Return whether memorization suffices so far, or a possible task switch is still undecided."""
        was_answered_from_memory = episode.is_correct and self.reply.source == "rote"
        return was_answered_from_memory or self.history.is_probable_lookup_task() or bool(self._switch_test_episodes)

    def _handle_wrong_answer(self, episode: Episode) -> None:
        """Start a new task, or a test for one, if `episode` contradicts a reward of this task or a confirmed rule."""
        rewarded_entry = self._answer_memory.get_entry(episode.question)
        memorized_entry = self._look_up_answer(episode.question)
        if rewarded_entry == MemoryEntry(episode.answer, self.history.task_index):
            self.start_task()
        elif self._streak >= _CONFIRMATION_STREAK and self._is_possible_counterexample(episode):
            self.extract_skills()
            self._switch_test_episodes = [episode]
        elif self._streak >= _CONFIRMATION_STREAK:
            self.start_task()
        if memorized_entry and memorized_entry.text == episode.answer:
            self._is_memory_stale = True
        if self.reply.program:
            self._rewarded_episodes.pop(self.reply.program, None)

    def _is_possible_counterexample(self, episode: Episode) -> bool:
        """Return whether `episode` may refute the confirmed rule without a task switch.

        That requires a correction of a new question in the task's usual wording.
        """
        earlier_episodes = list(self.history.current_episodes)
        is_new = all(earlier.question != episode.question for earlier in earlier_episodes)
        has_rule = any(len(episodes) >= _CONFIRMATION_STREAK for episodes in self._rewarded_episodes.values())
        return has_rule and is_new and bool(episode.feedback) and not has_wording_changed(earlier_episodes, [episode])

    def _detect_delayed_switch(self, episode: Episode) -> None:
        """Start a new task if the last few episodes show a switch, such as the end of a task that was not learned."""
        if self._switch_test_episodes and episode not in self._switch_test_episodes:
            if len(self._switch_test_episodes) < _SWITCH_TEST_WINDOW:
                self._switch_test_episodes.append(episode)
            else:
                self._switch_test_episodes = []
        if sum(not tested.is_correct for tested in self._switch_test_episodes) >= _SWITCH_ERROR_COUNT:
            self.start_task(len(self._switch_test_episodes))
        elif self._streak < MIN_EXAMPLES and (reworded_count := self.history.count_reworded_episodes()):
            self.start_task(reworded_count)

    def start_task(self, retained_count: int = 0) -> None:
        """Start a new task, which began `retained_count` episodes ago. Memorized answers stay, as first guesses."""
        self.extract_skills()
        self.history.start_task(retained_count)
        self._extractors.reset_extractors()
        self._scheduler.work_allocator.reset_searches()
        self._streak = 0
        self._is_memory_stale = False
        self._switch_test_episodes = []

    def extract_skills(self) -> None:
        """Add the subprograms of the recently rewarded programs to the skill library."""
        rewarded_episodes, self._rewarded_episodes = self._rewarded_episodes, {}
        is_classification = is_classification_task(list(self.history.current_episodes))
        min_rewards = _CONFIRMATION_STREAK if is_classification else MIN_EXAMPLES
        for text_program, episodes in rewarded_episodes.items():
            if self._on_new_skills and len(episodes) >= min_rewards:
                latest = episodes[0]
                names = self._skill_library.add_subprograms(text_program.program, latest.question, latest.answer)
                self._on_new_skills(names)
