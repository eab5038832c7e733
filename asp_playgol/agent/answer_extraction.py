"""Answer extractors: learned programs that map a teacher's correction to the answer that it contains.

The position of the answer in a correction is unlabeled. So an extractor hypothesizes a span of each recent correction,
synthesizes a program from those pairs, and keeps the program for as long as its outputs stay plausible.
"""

import re
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence

from asp_playgol.agent.history import MIN_EXAMPLES, Episode, EpisodeHistory
from asp_playgol.agent.message_format import split_tokens
from asp_playgol.agent.synthesizer import TextPair, TextProgram
from asp_playgol.primitives.dialogue import WORD_PATTERN
from asp_playgol.primitives.text import get_common_prefix_length

_MAX_CORRECTIONS = 6
_MAX_CACHED_PROGRAMS = 20
_MAX_DISTINCT_CORRECTIONS = 60
# A wrong answer adds 1 to an extractor's penalty, or `_STRONG_PENALTY` if the extractor is the probable cause.
_STRONG_PENALTY = 3
_MAX_PENALTY = 30
_MAX_CONFIRMED_PENALTY = 90
_KEYWORD_PATTERN = re.compile(r"[^\W\d]{2,}")

type SynthesisFunction = Callable[[Sequence[TextPair]], TextProgram | None]
type BoundaryWord = tuple[int, str]
"""The first word (index 0) or the last word (index -1) of a correction."""


class AnswerExtractorSet:
    """One extractor for each wording of the teacher's corrections. `synthesize` learns their programs."""

    def __init__(self, synthesize: SynthesisFunction) -> None:
        self._synthesize = synthesize
        self._cached_programs: list[TextProgram] = []  # the most recently used first
        self._corrections: deque[str] = deque(maxlen=_MAX_DISTINCT_CORRECTIONS)
        self._boundary_word_counts: Counter[BoundaryWord] = Counter()
        self._extractors: dict[BoundaryWord | None, _AnswerExtractor] = {}

    def extract_answer(self, feedback: str) -> str | None:
        """Return the answer in `feedback`, or None if no extractor finds one."""
        extractor = self._extractors.get(self._classify_wording(feedback))
        return extractor.extract_answer(feedback) if extractor else None

    def reset_extractors(self) -> None:
        for extractor in self._extractors.values():
            extractor.restore_confirmed_program()

    def update_extractors(self, history: EpisodeHistory, *, was_answer_memorized: bool) -> bool:
        """Update the extractors with the latest episode of `history`, and return whether a program changed.

        `was_answer_memorized` says that the episode's answer came from memory, and so possibly from an extractor.
        """
        episode = history.current_episodes[-1]
        if episode.is_correct:
            for extractor in self._extractors.values():
                extractor.confirm_program()
            return False
        if not episode.feedback:
            return False
        if episode.feedback not in self._corrections:
            self._add_correction(episode.feedback)
        wording = self._classify_wording(episode.feedback)
        corrections = [
            other for other in history.list_corrected_episodes() if self._classify_wording(other.feedback) == wording
        ]
        extractor = self._extractors.setdefault(wording, _AnswerExtractor(self._find_program))
        return extractor.record_wrong_answer(corrections[-_MAX_CORRECTIONS:], was_answer_memorized)

    def _add_correction(self, feedback: str) -> None:
        """Count the boundary words of `feedback`, and drop the extractors whose wording no longer occurs."""
        self._corrections.append(feedback)
        counts = Counter(word for text in self._corrections for word in _get_boundary_words(text))
        self._boundary_word_counts = counts
        self._extractors = {
            wording: extractor for wording, extractor in self._extractors.items() if not wording or wording in counts
        }

    def _classify_wording(self, feedback: str) -> BoundaryWord | None:
        """Return the more frequent boundary word of `feedback`, or None if it is in under `MIN_EXAMPLES` texts."""
        word = max(_get_boundary_words(feedback), key=self._boundary_word_counts.__getitem__, default=None)
        return word if word and self._boundary_word_counts[word] >= MIN_EXAMPLES else None

    def _find_program(self, pairs: Sequence[TextPair]) -> TextProgram | None:
        """Return a cached program that fits `pairs`, or else a newly synthesized one."""
        fitting_programs = (
            program
            for program in self._cached_programs
            if all(program.compute_output(feedback) == span for feedback, span in pairs)
        )
        if program := next(fitting_programs, None) or self._synthesize(pairs):
            others = [other for other in self._cached_programs if other is not program]
            self._cached_programs = [program, *others][:_MAX_CACHED_PROGRAMS]
        return program


def _get_boundary_words(feedback: str) -> list[BoundaryWord]:
    words = _KEYWORD_PATTERN.findall(feedback)
    return [(0, words[0]), (-1, words[-1])] if words else []


class _AnswerExtractor:
    """The program for one wording. Wrong answers make it advance through the span hypotheses."""

    def __init__(self, synthesize: SynthesisFunction) -> None:
        self._synthesize = synthesize
        self._program: TextProgram | None = None
        self._confirmed_program: TextProgram | None = None  # the program at the last positive reward
        self._matches_expected_lengths = False
        self.restore_confirmed_program()

    def restore_confirmed_program(self) -> None:
        """Discard the hypotheses adopted since the last positive reward, which a hard task may have caused."""
        self._program = self._confirmed_program
        self._penalty = 0
        self._hypothesis_index = 0
        self._remaining_backoff = 0
        self._failed_search_count = 0

    def extract_answer(self, feedback: str) -> str | None:
        if not self._program or not feedback:
            return None
        return self._program.compute_output(feedback) or None

    def confirm_program(self) -> None:
        self._confirmed_program = self._program
        self._penalty = 0
        self._hypothesis_index = 0

    def record_wrong_answer(self, corrections: Sequence[Episode], was_answer_memorized: bool) -> bool:
        """Penalize the program, replace it if `corrections` warrant that, and return whether it changed.

        A question may just be too hard, so a wrong answer is weak evidence against the first hypothesis.
        """
        self._penalty += _STRONG_PENALTY if was_answer_memorized or self._hypothesis_index else 1
        self._remaining_backoff -= 1
        if len(corrections) < MIN_EXAMPLES or self._remaining_backoff > 0:
            return False
        is_confirmed = self._program is not None and self._program is self._confirmed_program
        if self._penalty >= (_MAX_CONFIRMED_PENALTY if is_confirmed else _MAX_PENALTY):
            self._hypothesis_index += 1
        elif self._is_program_plausible(corrections):
            return False
        return self._replace_program(corrections)

    def _is_program_plausible(self, corrections: Sequence[Episode]) -> bool:
        answers = [self.extract_answer(episode.feedback) or "" for episode in corrections]
        has_wrong_length = any(
            episode.expected_length not in (None, len(answer))
            for episode, answer in zip(corrections, answers, strict=True)
        )
        if self._matches_expected_lengths and has_wrong_length:
            return False
        prefix, _ = _find_common_affixes([episode.feedback for episode in corrections])
        includes_fixed_wording = (
            self._hypothesis_index == 0
            and any(map(str.isalpha, prefix))
            and len(set(answers)) > 1
            and all(answer.startswith(prefix) for answer in answers)
        )
        return _are_answers_plausible(answers, corrections) and not includes_fixed_wording

    def _replace_program(self, corrections: Sequence[Episode]) -> bool:
        """Synthesize a program for the current span hypothesis, and return whether it is a different program."""
        hypotheses = [
            spans
            for spans in dict.fromkeys(_enumerate_span_hypotheses(corrections))
            if _are_answers_plausible(spans, corrections)
        ]
        self._penalty = 0
        if hypotheses:
            spans = hypotheses[self._hypothesis_index % len(hypotheses)]
            labeled = list(zip(corrections, spans, strict=True))
            program = self._synthesize([(episode.feedback, span) for episode, span in labeled])
            self._matches_expected_lengths = all(len(span) == episode.expected_length for episode, span in labeled)
            if program:
                has_changed = program is not self._program
                self._program = program
                return has_changed
            self._hypothesis_index += 1
            self._failed_search_count += 1
        self._remaining_backoff = 2 ** (self._failed_search_count // 3)
        return False


def _are_answers_plausible(answers: Sequence[str], corrections: Sequence[Episode]) -> bool:
    """Return whether each of `answers` is non-empty and differs from the wrong answer that was corrected."""
    return all(answer and answer != episode.answer for answer, episode in zip(answers, corrections, strict=True))


def _find_common_affixes(texts: Sequence[str]) -> tuple[str, str]:
    """Return the common prefix and the common suffix of `texts`, in whole tokens and without overlap."""
    token_lists = [split_tokens(text) for text in texts]
    prefix_length = get_common_prefix_length(token_lists)
    suffix_length = get_common_prefix_length([tokens[prefix_length:][::-1] for tokens in token_lists])
    first_tokens = token_lists[0]
    return "".join(first_tokens[:prefix_length]), "".join(first_tokens[len(first_tokens) - suffix_length :])


def _strip_common_affixes(texts: Sequence[str]) -> tuple[str, ...]:
    prefix, suffix = _find_common_affixes(texts)
    return tuple(text.removeprefix(prefix).removesuffix(suffix) for text in texts)


def _enumerate_span_hypotheses(corrections: Sequence[Episode]) -> Iterator[tuple[str, ...]]:
    """Yield tuples of one candidate answer for each of `corrections`, the most probable first.

    Spans of the expected length come first, then the varying part of the feedback, then substrings of that part.
    """
    texts = [episode.feedback for episode in corrections]
    prefix, suffix = _find_common_affixes(texts)
    tails = [text.removeprefix(prefix) for text in texts]
    infixes = [tail.removesuffix(suffix) for tail in tails]
    lengths = [episode.expected_length or 0 for episode in corrections]
    if all(0 < length <= len(text) for length, text in zip(lengths, texts, strict=True)):
        if prefix:
            yield tuple(tail[:length] for tail, length in zip(tails, lengths, strict=True))
        yield tuple(text[-length:] for text, length in zip(texts, lengths, strict=True))
        yield tuple(text[:length] for text, length in zip(texts, lengths, strict=True))

    # A word in the middle of every correction is fixed wording, such as "gives" in "ab cd gives cd ab".
    keywords = [word for word in _KEYWORD_PATTERN.findall(infixes[0]) if all(f" {word} " in text for text in infixes)]
    if keywords:
        yield _strip_common_affixes([text.rpartition(f" {keywords[-1]} ")[2] for text in infixes])
    for ending in ("", suffix[:1], suffix):
        yield tuple(text + ending for text in infixes)
    yield tuple("".join(WORD_PATTERN.findall(text)[-1:]) for text in infixes)

    separators = [
        char for char in dict.fromkeys(infixes[0]) if not char.isalnum() and all(char in text for text in infixes)
    ]
    for separator in sorted(separators, reverse=True):
        yield _strip_common_affixes([text.rpartition(separator)[2].lstrip() for text in infixes])
    for separator in separators:
        yield _strip_common_affixes([text.partition(separator)[0] for text in infixes])
    for separator in separators:
        yield _strip_common_affixes([text.partition(separator)[2].lstrip() for text in infixes])
    if prefix_tokens := split_tokens(prefix.rstrip()):
        yield tuple(text[prefix.rindex(prefix_tokens[-1]) :] for text in texts)
