"""Parses a stream of characters and rewards into episodes, and sends the policy's answers one character at a time.

Without a message format the parser is in its observation phase: it sends no answers, so every reward marks the end
of a question. It returns to that phase when its format no longer parses the input.
"""

import string
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import cycle

from asp_playgol.agent.history import Episode
from asp_playgol.agent.message_format import (
    MAX_MESSAGE_LENGTH,
    SILENCE,
    FixedLength,
    MessageFormat,
    MessageFormatSelector,
    ObservedMessage,
)
from asp_playgol.agent.policy import AgentPolicy

_OBSERVED_MESSAGE_COUNT = 4  # before a format is selected
_IDLE_TIMEOUT_STEPS = 16  # a longer silence means that the teacher waits for an answer terminator
_PROBE_INTERVAL_STEPS = 3
_FORMAT_CHECK_PERIOD = 10  # wrong answers
# The consecutive wrong answers after which a format is replaced.
_MAX_ERRORS_ON_TRIAL = 15
_MAX_ERRORS_IF_UNREWARDED = 60
_MAX_ERRORS_IF_REWARDED = 400


@dataclass
class _Exchange:
    """The state of the dialogue between two rewards."""

    follows_positive_reward: bool = False
    is_aligned: bool = True
    """Whether it starts at the start of a message, and not at a penalty for interrupting one."""
    received_text: str = ""
    question: str | None = None
    answer: str = ""
    pending_output: deque[str] = field(default_factory=deque)
    steps_since_question: int = 0
    idle_steps: int = 0
    """The steps since either side sent a character other than silence."""
    terminator_candidates: Iterator[str] | None = None
    last_probe: str = ""
    terminator_index: int | None = None
    """The length of `received_text` when the agent sent its answer terminator or a probe for it."""

    def to_message(self) -> ObservedMessage:
        index = len(self.received_text) if self.terminator_index is None else self.terminator_index
        return ObservedMessage(self.received_text[:index], self.received_text[index:], self.follows_positive_reward)


class StreamParser:
    """Connects the character-level protocol to `policy`, which handles whole questions and episodes."""

    def __init__(self, policy: AgentPolicy) -> None:
        self._policy = policy
        self._format_selector = MessageFormatSelector()
        self._message_format: MessageFormat | None = None
        self._answer_terminator = ""  # empty if the teacher waits for none
        self._exchange = _Exchange(is_aligned=False)
        self._observations: deque[tuple[_Exchange, bool]] = deque(maxlen=_OBSERVED_MESSAGE_COUNT)
        self._unparsed_message: ObservedMessage | None = None
        self._pending_episode: Episode | None = None  # its feedback is in the next message
        self._consecutive_errors = 0

    def process_step(self, reward: int, char: str) -> str:
        """Consume `reward` and `char`, and return the agent's next character."""
        if reward:
            self._handle_reward(reward > 0)
        self._receive_character(char)
        return self._emit_character()

    def _receive_character(self, char: str) -> None:
        """Append `char` to the current message, and queue an answer once the question is complete."""
        exchange = self._exchange
        if char != SILENCE:
            exchange.idle_steps = 0
            self._accept_last_probe()
        if len(exchange.received_text) >= MAX_MESSAGE_LENGTH:
            self._handle_parse_failure()
            self._exchange = exchange = _Exchange(is_aligned=False)
        if exchange.terminator_candidates is None or char != SILENCE:
            exchange.received_text += char
        if not self._message_format:
            return
        if exchange.question is None:
            if parsed := self._message_format.split_message(exchange.received_text, exchange.follows_positive_reward):
                self._submit_pending_episode(parsed.feedback)
                exchange.question = parsed.question
                exchange.answer = "" if self._should_check_format() else self._policy.answer_question(parsed.question)
                exchange.pending_output.extend(exchange.answer + self._answer_terminator)
        elif char != SILENCE:
            is_feedback = self._message_format.feedback_precedes_reward and exchange.terminator_index is not None
            if not is_feedback:
                self._handle_parse_failure()

    def _should_check_format(self) -> bool:
        """Return whether to withhold the next answer in order to test a fixed-length format.

        Without a question delimiter, only silence distinguishes a wrong answer from an interruption.
        """
        if self._message_format is None or not isinstance(self._message_format.question, FixedLength):
            return False
        return self._consecutive_errors % _FORMAT_CHECK_PERIOD >= _FORMAT_CHECK_PERIOD - 2

    def _emit_character(self) -> str:
        """Return the next character of the answer, or silence, or a probe for the terminator after a long silence."""
        exchange = self._exchange
        if exchange.question is not None:
            exchange.steps_since_question += 1
        if exchange.pending_output:
            char = exchange.pending_output.popleft()
            exchange.idle_steps = 0
            if char == self._answer_terminator:
                exchange.terminator_index = len(exchange.received_text)
                exchange.pending_output.clear()
            return char
        exchange.idle_steps += 1
        steps_after_timeout = exchange.idle_steps - _IDLE_TIMEOUT_STEPS - 1
        if steps_after_timeout < 0 or steps_after_timeout % _PROBE_INTERVAL_STEPS:
            return SILENCE
        if self._message_format and exchange.question is None:
            self._handle_parse_failure()
            self._unparsed_message = exchange.to_message()
        exchange.terminator_candidates = exchange.terminator_candidates or cycle(self._list_terminator_candidates())
        exchange.last_probe = next(exchange.terminator_candidates)
        exchange.terminator_index = len(exchange.received_text)
        return exchange.last_probe

    def _list_terminator_candidates(self) -> list[str]:
        """Return the previous terminator, then the received punctuation (latest first), then printable ASCII."""
        received = [char for char in reversed(self._exchange.received_text) if not char.isalnum() and ord(char) < 256]
        candidates = [*self._answer_terminator, *received, *string.punctuation, "\n", *string.printable]
        return [char for char in dict.fromkeys(candidates) if char != SILENCE]

    def _accept_last_probe(self) -> None:
        """Adopt the last probe, if any, as the answer terminator, since the teacher has responded to it."""
        exchange = self._exchange
        if exchange.last_probe:
            self._answer_terminator = exchange.last_probe
            exchange.last_probe = ""
            exchange.terminator_candidates = None

    def _handle_reward(self, is_positive: bool) -> None:
        """End the current exchange and start the next."""
        self._accept_last_probe()
        exchange = self._exchange
        next_exchange = _Exchange(follows_positive_reward=is_positive)
        if self._message_format and exchange.question is None:
            self._handle_parse_failure()
            next_exchange.is_aligned = False
        elif self._message_format:
            self._record_answer(self._message_format, exchange, is_positive)
        else:
            next_exchange.is_aligned = not exchange.answer or exchange.idle_steps > 1
            self._observe_exchange(exchange, is_positive)
        self._exchange = next_exchange

    def _record_answer(self, message_format: MessageFormat, exchange: _Exchange, is_correct: bool) -> None:
        """Create the episode of `exchange`, and credit its reward to `message_format`."""
        self._pending_episode = self._create_episode(exchange, is_correct)
        if is_correct:
            self._consecutive_errors = 0
            self._format_selector.reward_counts[message_format] += 1
            self._format_selector.is_exploring = False
            del self._format_selector.failure_counts[message_format]
            return
        self._consecutive_errors += 1
        if self._consecutive_errors >= self._get_error_limit(message_format):
            self._format_selector.record_unrewarded_run(message_format)
            self._restart_observation()

    def _get_error_limit(self, message_format: MessageFormat) -> int:
        if self._format_selector.is_exploring:
            return _MAX_ERRORS_ON_TRIAL
        if self._format_selector.reward_counts[message_format]:
            return _MAX_ERRORS_IF_REWARDED
        return _MAX_ERRORS_IF_UNREWARDED

    def _create_episode(self, exchange: _Exchange, is_correct: bool) -> Episode:
        """Return the episode of `exchange`. A reward that precedes the terminator reveals the answer's length."""
        length = exchange.steps_since_question if exchange.terminator_index is None else None
        answer = exchange.answer
        if is_correct and length:
            answer = (answer + self._answer_terminator).ljust(length)[:length]
        feedback = exchange.to_message().after_terminator.strip()
        return Episode(exchange.question or "", answer, is_correct, feedback, length)

    def _submit_pending_episode(self, feedback: str) -> None:
        """Pass the pending episode, if any, to the policy. It gets `feedback` unless it already has its own."""
        if episode := self._pending_episode:
            self._pending_episode = None
            episode.feedback = (episode.feedback or feedback).removesuffix(self._answer_terminator)
            self._policy.learn_from_episode(episode)

    def _handle_parse_failure(self) -> None:
        """Count a failure against the current format, unless it was ever rewarded, and discard the format."""
        if self._message_format:
            if not self._format_selector.reward_counts[self._message_format]:
                self._format_selector.failure_counts[self._message_format] += 1
            self._format_selector.is_exploring = False
        self._restart_observation()

    def _restart_observation(self) -> None:
        """Return to the observation phase. For the policy, that is a task switch."""
        if self._message_format:
            if self._pending_episode and self._pending_episode.is_correct:
                self._submit_pending_episode("")
            self._policy.start_task()
        self._message_format = None
        self._pending_episode = None
        self._consecutive_errors = 0
        self._exchange.is_aligned = False
        self._exchange.pending_output.clear()
        self._observations.clear()

    def _observe_exchange(self, exchange: _Exchange, is_correct: bool) -> None:
        """Store `exchange`. With enough observations, select a format and replay them as episodes."""
        selector = self._format_selector
        selector.first_message = selector.first_message or exchange.to_message().before_terminator
        if exchange.is_aligned:
            self._observations.append((exchange, is_correct))
        if len(self._observations) < _OBSERVED_MESSAGE_COUNT:
            return
        messages = [observed.to_message() for observed, _ in self._observations]
        self._message_format = selector.select_format(messages, self._unparsed_message)
        self._unparsed_message = None
        if not self._message_format:
            return
        if all(observed.terminator_index is None for observed, _ in self._observations):
            self._answer_terminator = ""
        for observed, was_correct in self._observations:
            if parsed := self._message_format.parse_message(observed.to_message()):
                self._submit_pending_episode(parsed.feedback)
                observed.question = parsed.question
                observed.steps_since_question = len(parsed.remainder) + 1
                self._pending_episode = self._create_episode(observed, was_correct)
