"""Finding the tokens that all labeled inputs share, and on which the correct answer may depend.

The labels do not show what happens without such a token, so the answer for an input that lacks it is uncertain.
A token is tested by perturbation: the program ignores it if another token in its place gives the same answer.
"""

import re
from collections.abc import Callable

from asp_playgol.fill.abstention.dropped_signs import increment_digits
from asp_playgol.fill.features.program import ProgramFeatures
from asp_playgol.fill.features.tokens import (
    HALF_DAY,
    QUARTER,
    VALUE_PLACEHOLDER,
    find_shared_words,
    find_time_zones,
    is_possible_fragment,
    list_date_parts,
    list_indexed_cells,
    list_numbered_words,
    list_words,
)
from asp_playgol.io.tables.fields import FIELD_SEPARATOR
from asp_playgol.primitives.dates.formatting import split_pattern
from asp_playgol.primitives.dates.zones import IGNORE_ZONE
from asp_playgol.primitives.values import WORD_REGEX

_MAX_UNIT_LENGTH = 7
_REVEALING_FIELDS = {QUARTER: "MQBwUDEd", HALF_DAY: "Hhkam"}
"""By part of a date: the first letters of the date fields whose output depends on that part."""

type _RunProgram = Callable[[str], str | None]


def find_untested_tokens(features: ProgramFeatures, run: _RunProgram, labels: dict[str, str]) -> tuple[str, ...]:
    """Return the untested tokens of the program that `run` executes. `labels` maps each input to its label."""
    return (
        *_find_ignored_words(features, run, labels),
        *_find_ignored_numeric_cells(run, labels),
        *_find_memorized_words(features, run, labels),
        *_find_memorized_numbers(features, run, labels),
        *_find_ignored_date_parts(features, labels),
        *_find_ignored_zones(features, run, labels),
    )


def _find_ignored_words(features: ProgramFeatures, run: _RunProgram, labels: dict[str, str]) -> list[str]:
    """Return the shared words that the program ignores and that probably matter.

    Such a word is a unit, a whole cell, or the only possible cause of a word or factor that the program adds.
    """
    masked_inputs = list(map(features.mask_values, labels))
    shared_words = find_shared_words(masked_inputs)
    if len(labels) < 2 or not shared_words or features.counts_occurrences or features.is_classifier:
        return []
    text, label = next(iter(labels.items()))
    words = dict.fromkeys(list_words(masked_inputs[0]))
    ignored_words = [word for word in words if run(_mutate_word(text, word)) == label]
    cells = [cell.strip() for cell in text.lower().split(FIELD_SEPARATOR)]
    writes_word = any(re.search(WORD_REGEX, literal) for literal in features.output_literals)
    is_only_cause = (writes_word or features.scales_values) and set(ignored_words) <= shared_words

    def is_unit(word: str) -> bool:
        quantity_regex = rf"(?:{VALUE_PLACEHOLDER}|(?<![\w.])[\d.,]+) ?{word}\W*(?:$|{FIELD_SEPARATOR})"
        is_suffix = all(re.search(quantity_regex, masked_input.lower()) for masked_input in masked_inputs)
        return is_suffix and len(word) <= _MAX_UNIT_LENGTH and word.isalpha() and bool(re.search(r"\d", label))

    return [
        word for word in ignored_words if word in shared_words and (is_only_cause or word in cells or is_unit(word))
    ]


def _find_ignored_numeric_cells(run: _RunProgram, labels: dict[str, str]) -> list[str]:
    """Return the ignored cells that have the same number in all labeled rows, such as a quantity of 1."""
    if len(labels) < 2:
        return []
    text, label = next(iter(labels.items()))
    shared_tokens = set.intersection(*(set(list_indexed_cells(labeled_input)) for labeled_input in labels))
    cells = text.split(FIELD_SEPARATOR)
    ignored_tokens = []
    for index, token in enumerate(list_indexed_cells(text)):
        if token in shared_tokens and (number := re.search("[0-9]+", cells[index])):
            mutated_cells = [*cells[:index], _mutate_word(cells[index], number[0]), *cells[index + 1 :]]
            if run(FIELD_SEPARATOR.join(mutated_cells)) == label:
                ignored_tokens.append(token)
    return ignored_tokens


def _find_memorized_words(features: ProgramFeatures, run: _RunProgram, labels: dict[str, str]) -> list[str]:
    """Return the shared words that an output literal repeats in part (`22` for `2022`) or completes."""
    if len(labels) < 2 or features.is_classifier:
        return []
    text, label = next(iter(labels.items()))
    constants = list_words(" ".join(features.output_literals))
    label_words = list_words(label)

    def is_memorized(word: str) -> bool:
        is_repeated = any(is_possible_fragment(constant, word) for constant in constants)
        is_completed = any(word + constant in label_words for constant in constants)
        return is_completed or (is_repeated and run(_mutate_word(text, word)) == label)

    return list(filter(is_memorized, sorted(find_shared_words(labels))))


def _find_memorized_numbers(features: ProgramFeatures, run: _RunProgram, labels: dict[str, str]) -> list[str]:
    """Return the shared numbered words, such as `v01`, whose number the program ignores and writes as a literal."""
    text, label = next(iter(labels.items()))
    literal_numbers = {word.lstrip("0") for word in list_words(" ".join(features.output_literals))}

    def is_memorized(word: str) -> bool:
        letters, digits = list_words(word)[:2]
        mutated_text = re.sub(
            f"(?<={re.escape(letters)}){digits}", _mutate_word(digits, digits), text, flags=re.IGNORECASE
        )
        return digits.lstrip("0") in literal_numbers and run(mutated_text) == label

    shared_words = set.intersection(*(set(list_numbered_words(labeled_input)) for labeled_input in labels))
    return list(filter(is_memorized, sorted(shared_words))) if len(labels) > 1 else []


def _find_ignored_date_parts(features: ProgramFeatures, labels: dict[str, str]) -> list[str]:
    """Return the shared quarter or half day, if the program omits it from a date that it annotates or shifts.

    A literal such as `Winter`, or a shift to a fiscal year, may depend on the omitted part.
    """
    split_patterns = list(map(split_pattern, features.date_patterns))
    fields = {field[0] for parts in split_patterns for field in parts[1::2]}
    fields |= {str(call.constant) for call in features.calls if call.name == "take_part" and call.constant != "size"}
    literals = [*features.output_literals, *(literal for parts in split_patterns for literal in parts[::2])]
    writes_word = re.search(r"[^\W\d]{2}", " ".join(literals))
    shifts_year = features.shifts_values and fields <= {"y"}
    if not fields or not (shifts_year or writes_word):
        return []
    omitted_parts = tuple(part for part, letters in _REVEALING_FIELDS.items() if fields.isdisjoint(letters))
    shared_tokens = set.intersection(*(set(list_date_parts(features.date_styles, text)) for text in labels))
    return [token for token in sorted(shared_tokens) if token.startswith(omitted_parts)]


def _find_ignored_zones(features: ProgramFeatures, run: _RunProgram, labels: dict[str, str]) -> list[str]:
    """Return the one time zone of all labeled inputs, if the program uses the time and ignores its zone."""
    text, label = next(iter(labels.items()))
    zones = find_time_zones(text)
    if len(zones) != 1 or any(find_time_zones(labeled_input).keys() != zones.keys() for labeled_input in labels):
        return []
    if features.date_styles:
        return list(zones) if any(IGNORE_ZONE in style.split() for style in features.date_styles) else []
    [match] = zones.values()
    is_copied_whole = text[match.start : match.end] in label
    uses_time = not is_copied_whole and run(increment_digits(text, match.start, match.end)) != label
    return list(zones) if uses_time else []


def _mutate_word(text: str, word: str) -> str:
    """Return `text` with each occurrence of the lower-case `word` replaced by another word of the same pattern."""

    def mutate_character(char: str) -> str:
        if char.isdecimal():
            return "2" if char == "1" else "1"
        letter = "z" if char.lower() == "q" else "q"
        return letter.upper() if char.isupper() else letter

    def mutate_match(match: re.Match[str]) -> str:
        return "".join(map(mutate_character, match[0])) if match[0].lower() == word else match[0]

    return re.sub(WORD_REGEX, mutate_match, text)
