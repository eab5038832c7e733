"""Message formats, which split a teacher's message into feedback and question, and their inference from messages."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from asp_playgol.primitives.text import get_common_prefix, get_common_prefix_length

SILENCE = " "
"""The character that either side sends when it has no output."""
MAX_MESSAGE_LENGTH = 1000
"""The most characters that either side reads of one message."""

split_tokens = re.compile(r"\w+|\W").findall
"""Return the words of a text and each other character, spaces included."""

_MAX_DELIMITER_OCCURRENCES = 8
_MAX_DELIMITER_LENGTH = 4
_MAX_TRACKED_FORMATS = 1000
_FIXED_FEEDBACK_LENGTHS = range(12)


class FixedLength(NamedTuple):
    """A field that ends after `character_count` characters."""

    character_count: int

    def split_field(self, text: str) -> tuple[str, str] | None:
        """Return the field at the start of `text` and the remainder, or None if the field is incomplete."""
        if len(text) < self.character_count:
            return None
        return text[: self.character_count], text[self.character_count :]


class TextDelimiter(NamedTuple):
    """A field that ends at the `occurrence_count`-th occurrence of any of `delimiters`."""

    delimiters: tuple[str, ...]
    occurrence_count: int = 1

    def split_field(self, text: str) -> tuple[str, str] | None:
        """Return the parts of `text` before and after the closing delimiter, or None if the field is incomplete."""
        start = end = 0
        for _ in range(self.occurrence_count):
            spans = [
                (index, index + len(delimiter))
                for delimiter in self.delimiters
                if (index := text.find(delimiter, end)) >= 0
            ]
            if not spans:
                return None
            start, end = min(spans)
        return text[:start], text[end:]


type FieldBoundary = FixedLength | TextDelimiter
_EMPTY_FIELD = FixedLength(0)


class ParsedMessage(NamedTuple):
    """The fields of one message. `feedback` refers to the previous answer."""

    feedback: str
    question: str
    remainder: str


class ObservedMessage(NamedTuple):
    """The teacher's characters between two rewards, split where the agent sent its answer terminator."""

    before_terminator: str
    after_terminator: str
    follows_positive_reward: bool


class MessageFormat(NamedTuple):
    """The boundaries of the fields of a message, which consists of feedback and then a question."""

    negative_feedback: FieldBoundary
    positive_feedback: FieldBoundary
    question: FieldBoundary
    feedback_precedes_reward: bool = False

    def split_message(self, text: str, follows_positive_reward: bool) -> ParsedMessage | None:
        """Return the fields of `text`, or None if its question is incomplete."""
        feedback_boundary = self.positive_feedback if follows_positive_reward else self.negative_feedback
        feedback_split = feedback_boundary.split_field(text)
        question_split = feedback_split and self.question.split_field(feedback_split[1])
        if not feedback_split or not question_split:
            return None
        question, remainder = question_split
        if isinstance(self.question, TextDelimiter):
            question = question.lstrip()
        return ParsedMessage(feedback_split[0], question, remainder)

    def parse_message(self, message: ObservedMessage) -> ParsedMessage | None:
        """Return the fields of `message`, or None unless it has a question that only silence follows."""
        parsed = self.split_message(message.before_terminator, message.follows_positive_reward)
        return parsed if parsed and parsed.question and not parsed.remainder.strip(SILENCE) else None


class MessageFormatSelector:
    """Selects among the formats that parse the observed messages, and records each format's rewards and failures."""

    def __init__(self) -> None:
        self.reward_counts: Counter[MessageFormat] = Counter()
        self.failure_counts: Counter[MessageFormat] = Counter()
        self.is_exploring = False
        """Whether the current format is on a short trial, replacing a more probable one that earned no reward."""
        self._unrewarded_run_counts: Counter[MessageFormat] = Counter()
        self.first_message = ""
        """The teacher's first message, which is a question without preceding feedback."""

    def record_unrewarded_run(self, message_format: MessageFormat) -> None:
        """Record that `message_format` reached its limit of consecutive wrong answers.

        A delimited format that has parsed every message is seldom wrong; more often the tasks are too hard. So it is
        not penalized permanently: it alternates with a short trial of each other format.
        """
        boundaries = message_format.negative_feedback, message_format.question
        if all(isinstance(boundary, TextDelimiter) for boundary in boundaries):
            self._unrewarded_run_counts[message_format] += 1
            self.is_exploring = not self.is_exploring
        else:
            self.failure_counts[message_format] += 2
            self.is_exploring = False

    def select_format(
        self, messages: Sequence[ObservedMessage], unparsed_message: ObservedMessage | None
    ) -> MessageFormat | None:
        """Return the best-ranked format that parses all `messages`, or None if there is none.

        `unparsed_message` is the message in which the previous format missed the end of a question, if any.
        """
        positive_message = unparsed_message if unparsed_message and unparsed_message.follows_positive_reward else None
        if len(self.failure_counts) > _MAX_TRACKED_FORMATS:
            self.failure_counts.clear()
            self._unrewarded_run_counts.clear()
        # If the teacher kept waiting after an answer, the question had not ended: its delimiter includes a space.
        answered_too_early = unparsed_message is not None and not unparsed_message.before_terminator.strip()
        candidates = []
        for candidate in _enumerate_formats(messages):
            padded = _pad_question_delimiter(candidate)
            candidates.append(padded if answered_too_early or self.reward_counts[padded] else candidate)
        candidates = [candidate for candidate in candidates if all(map(candidate.parse_message, messages))]
        if positive_message:
            candidates += [
                variant
                for candidate in candidates
                for variant in _enumerate_positive_feedback_variants(candidate, positive_message)
            ]
        return max(
            candidates, key=lambda candidate: self._rank_format(candidate, messages, positive_message), default=None
        )

    def _rank_format(
        self, candidate: MessageFormat, messages: Sequence[ObservedMessage], positive_message: ObservedMessage | None
    ) -> tuple[float, ...]:
        """Return the lexicographic sort key of `candidate`; greater is better."""
        parsed_messages = [parsed for message in messages if (parsed := candidate.parse_message(message))]
        questions = [parsed.question for parsed in parsed_messages]
        parsed_positive = candidate.parse_message(positive_message) if positive_message else None
        rewarded_delimiters = [
            rewarded.negative_feedback
            for rewarded in self.reward_counts
            if isinstance(rewarded.negative_feedback, TextDelimiter)
        ]
        first_question = (candidate.question.split_field(self.first_message) or [self.first_message])[0].strip()
        penalty = self.failure_counts[candidate] + (self._unrewarded_run_counts[candidate] if self.is_exploring else 0)
        return (
            -penalty,
            candidate.negative_feedback in rewarded_delimiters,
            parsed_positive is not None,
            0 if self.reward_counts else round(_compute_similarity(first_question, questions), 2),
            candidate.positive_feedback == candidate.negative_feedback,
            candidate.positive_feedback[0] == candidate.negative_feedback[0],  # ignores `occurrence_count`
            _compute_similarity(parsed_positive.question, questions) if parsed_positive else 0,
            _score_plausibility(candidate, messages, parsed_messages),
        )


def _compute_similarity(question: str, other_questions: Sequence[str]) -> float:
    """Return the mean Jaccard similarity of the questions' punctuation, plus 1 if all have the same first token."""
    token_lists = [split_tokens(text.strip()) for text in (question, *other_questions)]
    punctuation, *other_sets = (
        {token for token in tokens if not token.isalnum()} | {SILENCE} for tokens in token_lists
    )
    mean_similarity = fmean(len(punctuation & other) / len(punctuation | other) for other in other_sets)
    return mean_similarity + bool(get_common_prefix_length(token_lists))


def _score_plausibility(
    candidate: MessageFormat, messages: Sequence[ObservedMessage], parsed_messages: Sequence[ParsedMessage]
) -> float:
    """Return a heuristic score of `candidate`.

    It is high if both the feedback and the questions vary, and if the delimiter between them is rare and
    immediately precedes the question.
    """
    boundary = candidate.negative_feedback
    score = 4.0 if len({parsed.question for parsed in parsed_messages}) > 1 else 0.0
    if isinstance(candidate.question, TextDelimiter):
        score += 1
    if isinstance(boundary, FixedLength):
        if isinstance(candidate.question, FixedLength):
            return score + boundary.character_count / 100
        return score - boundary.character_count
    remainders = [split[1] for message in messages if (split := boundary.split_field(message.before_terminator))]
    if len({parsed.feedback for parsed in parsed_messages}) > 1:
        score += 4
    if all(text.lstrip()[:1].isalnum() for text in remainders):
        score += 2
    if all(boundary.split_field(text) is None for text in remainders):
        score += 2
    if SILENCE not in boundary.delimiters:
        score += 2
    return score + min(get_common_prefix_length(remainders), 50) / 50 - boundary.occurrence_count / 10


def _enumerate_formats(messages: Sequence[ObservedMessage]) -> Iterator[MessageFormat]:
    """Yield a format for each feedback boundary that splits all `messages` and leaves a delimitable question."""
    texts = [message.before_terminator for message in messages]
    feedback_precedes_reward = any(message.after_terminator.strip() for message in messages)
    feedback_boundaries: list[FieldBoundary] = [_EMPTY_FIELD]
    if not feedback_precedes_reward:
        feedback_boundaries = [*_enumerate_delimiters(texts), *map(FixedLength, _FIXED_FEEDBACK_LENGTHS)]
    for feedback in feedback_boundaries:
        remainders = [split[1] for text in texts if (split := feedback.split_field(text))]
        if len(remainders) == len(texts) and (question := _find_question_boundary(remainders)):
            yield MessageFormat(feedback, feedback, question, feedback_precedes_reward)


def _enumerate_delimiters(texts: Sequence[str]) -> Iterator[FieldBoundary]:
    """Yield a boundary for each occurrence of a non-alphanumeric character that all `texts` have."""
    stripped_texts = [text.rstrip(SILENCE) for text in texts]
    for char in dict.fromkeys(char for char in stripped_texts[0] if not char.isalnum()):
        max_count = min(_MAX_DELIMITER_OCCURRENCES, *(text.count(char) for text in stripped_texts))
        yield from (TextDelimiter((char,), count) for count in range(1, max_count + 1))


def _find_question_boundary(texts: Sequence[str]) -> FieldBoundary | None:
    """Return the first candidate boundary that only silence follows in all `texts`, or None.

    Two consecutive spaces are the last candidate, because waiting for them delays the answer.
    """
    stripped_texts = [text.rstrip(SILENCE) for text in texts]
    suffix_sets = [
        tuple(sorted({text[-length:] for text in stripped_texts})) for length in range(1, _MAX_DELIMITER_LENGTH + 1)
    ]
    delimiter_sets = [
        suffixes
        for suffixes in suffix_sets
        if all(suffixes) and len(suffixes) <= 2 and not any(map(str.isalnum, suffixes))
    ]
    candidates: list[FieldBoundary] = [TextDelimiter(delimiters) for delimiters in delimiter_sets]
    if delimiter_sets:
        candidates.append(TextDelimiter(delimiter_sets[0], sum(map(stripped_texts[0].count, delimiter_sets[0]))))
    common_suffix = get_common_prefix([text[::-1] for text in stripped_texts])[::-1]
    if SILENCE in common_suffix:
        candidates.append(TextDelimiter((common_suffix[common_suffix.rfind(SILENCE) :],)))
    lengths = {max(1, len(text)) for text in stripped_texts}
    if len(lengths) == 1:
        candidates.append(FixedLength(lengths.pop()))
    candidates.append(TextDelimiter((2 * SILENCE,)))
    for candidate in candidates:
        if all((split := candidate.split_field(text)) and not split[1].strip(SILENCE) for text in texts):
            return candidate
    return None


def _pad_question_delimiter(message_format: MessageFormat) -> MessageFormat:
    """Return `message_format` with a space appended to each question delimiter."""
    boundary = message_format.question
    if isinstance(boundary, FixedLength):
        return message_format
    delimiters = tuple(delimiter + SILENCE for delimiter in boundary.delimiters)
    return message_format._replace(question=boundary._replace(delimiters=delimiters))


def _enumerate_positive_feedback_variants(
    message_format: MessageFormat, positive_message: ObservedMessage
) -> Iterator[MessageFormat]:
    """Yield the variants of `message_format` that parse `positive_message`, unless it does so itself."""
    if not message_format.parse_message(positive_message):
        for boundary in [_EMPTY_FIELD, *_enumerate_delimiters([positive_message.before_terminator])]:
            variant = message_format._replace(positive_feedback=boundary)
            if variant.parse_message(positive_message):
                yield variant
