"""English phrases for loops and frequent sequences of the character primitives. See docs/explanations.md."""

import re

from asp_playgol.domain import Phrase
from asp_playgol.errors import quote_value
from asp_playgol.io.tables.fields import FIELD_SEPARATOR

_DELIMITER_NAMES = {" ": "space", "\t": "tab", "\n": "line break", FIELD_SEPARATOR: "column break"}
_SINGLE_CHARACTER_KEY = re.compile(r"_text, skip1|(\w+), \1 until")
"""Matches the sequences that pass the delimiter in one step. Their phrase is false for a longer delimiter."""
CASE_SUFFIXES = {"copy1": "", "upper1": ", in capitals", "lower1": ", in lower case"}
_CLASS_NAMES = {
    "letter": ("letter", "letters"),
    "digit": ("digit", "digits"),
    "alnum": ("letter or digit", "letters and digits"),
    "upper": ("capital", "capitals"),
    "lower": ("lower-case letter", "lower-case letters"),
}

# The position at which a forward loop stops, by its test. `|` becomes "first" at the start, and otherwise "next".
_STOP_POSITIONS = {
    "is_break": "the | white space or the end",
    "not_break": "the | character that is not white space",
    "is_text": "the | {}",
    "at_end or is_text": "the | {} or the end",
    "is_last_text": "the last {}",
    "before_end": "the last character",
    "is_trailing": "the end, short of any white space there",
    **{f"within_{count}_of_end": f"the last {count} characters" for count in (2, 3, 4)},
    **{f"is_{name}": f"the | {singular}" for name, (singular, _) in _CLASS_NAMES.items()},
    **{f"at_end or is_{name}": f"the | {singular} or the end" for name, (singular, _) in _CLASS_NAMES.items()},
}

# The sequences that end directly after a delimiter, each with the occurrence of that delimiter.
_SEQUENCES_TO_DELIMITER = {
    "^, skip1 until after_text": "the first {}",
    "^, skip1 until is_text, skip1": "the first {}",
    "skip1 until is_text, skip1": "the next {}",
    "skip1 until is_last_text, skip1": "the last {}",
    "skip1 until at_end, back1 until after_text": "the last {}",
}


def _build_move_templates() -> dict[str, str]:
    return {
        "skip1 times": "skip {} characters",
        "skip1 until": "skip characters until {}",
        "skip1 until at_end": "go to the end",
        **{f"skip1 until {test}": f"skip up to {stop}" for test, stop in _STOP_POSITIONS.items()},
        **{
            f"skip1 until not_{name}": f"skip any {plural} that come next" for name, (_, plural) in _CLASS_NAMES.items()
        },
        "skip1 until after_text": "skip past the next {} (unless just after one)",
        "skip1 until after_text or at_end": "skip past the next {} or to the end (unless just after one)",
        "skip1, skip1 until after_text": "skip past the next {}",
        "skip1, skip1 until after_text or at_end": "skip past the next {} or to the end",
        "^, skip1 until after_text or at_end": "skip past the first {} or to the end",
        **{sequence: f"go to just after {delimiter}" for sequence, delimiter in _SEQUENCES_TO_DELIMITER.items()},
        "back1 times": "go back {} characters",
        "back1 until": "go back until {}",
        "back1 until at_start": "go back to the start",
        "back1 until after_text": "go back to just after the nearest {}",
        "back1 until after_break": "go back to just after the nearest white space or to the start",
    }


def _build_copy_templates(step: str) -> dict[str, str]:
    from_start = {
        sequence.removeprefix("^, "): delimiter.replace("next", "first")
        for sequence, delimiter in _SEQUENCES_TO_DELIMITER.items()
    }
    return {
        f"{step} times": "copy {} characters",
        f"{step} until": "copy characters until {}",
        f"{step} until at_end": "copy the rest",
        f"^, {step} until at_end": "copy all the text",
        **{f"{step} until {test}": f"copy up to {stop}" for test, stop in _STOP_POSITIONS.items()},
        **{
            f"{step} until not_{name}": f"copy any {plural} that come next"
            for name, (_, plural) in _CLASS_NAMES.items()
        },
        f"{step} until after_text": "copy up to and including the next {} (unless just after one)",
        f"{step}, {step} until after_text": "copy up to and including the next {}",
        f"{step}, {step} until after_text or at_end": "copy up to and including the next {}, or to the end",
        f"^, {step} until after_text": "copy up to and including the first {}",
        **{
            f"^, {sequence}, {step} until at_end, $": f"take the text after {delimiter}"
            for sequence, delimiter in from_start.items()
        },
    }


def build_delimiter_phrase(template: str, *, needs_single_character: bool = False) -> Phrase:
    """Return a phrase that puts the name of the delimiter, or else the quoted delimiter, for `{}` in `template`."""

    def describe_call(delimiter: str) -> str | None:
        if not delimiter or (needs_single_character and len(delimiter) > 1):
            return None
        return template.replace(
            "{}", _DELIMITER_NAMES.get(delimiter) or quote_value(delimiter, 10 * len(delimiter) + 2)
        )

    return describe_call


def _build_phrase(key: str, template: str) -> Phrase:
    """Return the phrase for `key`. After `times` or `until`, `{}` is a count or a condition and not a delimiter."""
    if "{}" not in template or key.endswith((" times", " until")):
        return template
    return build_delimiter_phrase(template, needs_single_character=bool(_SINGLE_CHARACTER_KEY.search(key)))


def _build_sequence_phrases() -> dict[str, Phrase]:
    templates = _build_move_templates()
    for step, suffix in CASE_SUFFIXES.items():
        templates |= {key: template + suffix for key, template in _build_copy_templates(step).items()}
    templates |= {f"^, {key}": template.replace("|", "first") for key, template in templates.items() if "|" in template}
    return {key: _build_phrase(key, template.replace("|", "next")) for key, template in templates.items()}


CHARACTER_SEQUENCE_PHRASES = _build_sequence_phrases()
