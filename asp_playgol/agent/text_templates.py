"""The templates of a curriculum: text with slots, such as `{a}`, and operations on them, such as `{a,b:join}`."""

import re
import string
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from random import Random
from typing import NamedTuple

from asp_playgol.errors import quote_value
from asp_playgol.io.documents import DocumentValue

_MAX_TEXT_LENGTH = 100
_MAX_OPERATIONS_PER_SLOT = 4


def sample_word(random: Random, alphabet: str = string.ascii_lowercase) -> str:
    """Return 4 to 7 random characters of `alphabet`."""
    return "".join(random.choices(alphabet, k=random.randint(4, 7)))


_OPERATIONS: dict[str, Callable[[str], str]] = {
    "reverse": lambda text: text[::-1],
    "spell": " ".join,
    "double": lambda text: "".join(2 * char for char in text),
    "upper": str.upper,
    "first": lambda text: text[:1],
    "last": lambda text: text[-1:],
    "rest": lambda text: text[1:],
    "most": lambda text: text[:-1],
    "alternate": lambda text: text[::2],
    "consonants": lambda text: "".join(char for char in text if char not in "aeiou"),
    "initials": lambda text: "".join(word[0] for word in text.split()),
    "join": lambda text: "".join(text.split()),
    "hyphenate": lambda text: "-".join(text.split()),
    "interleave": lambda text: "".join(map("".join, zip_longest(*text.split(), fillvalue=""))),
    "vowels": lambda text: "".join(char for char in text if char in "aeiou"),
    "longest": lambda text: max(text.split(), key=len, default=""),
    "length": lambda text: str(len(text)),
    "sum": lambda text: str(sum(int(digits) for digits in re.findall("[0-9]{1,30}", text))),
    "code": lambda text: sample_word(Random(text)),
}


class TemplateSegment(NamedTuple):
    """Literal text, followed by the values of `slots`, joined by spaces and transformed by `operations` in order."""

    literal: str
    slots: Sequence[str]
    operations: Sequence[str]


@dataclass(frozen=True)
class TextTemplate:
    segments: Sequence[TemplateSegment]

    @property
    def slots(self) -> list[str]:
        return list(dict.fromkeys(slot for segment in self.segments for slot in segment.slots))

    def render_text(self, slot_values: Mapping[str, str]) -> str:
        """Return the text with `slot_values` substituted."""
        text = ""
        for literal, slots, operations in self.segments:
            value = " ".join(slot_values[slot] for slot in slots)
            for operation in operations:
                value = _OPERATIONS[operation](value)
            text += literal + value
        return text


def parse_curriculum_text(value: DocumentValue) -> str:
    """Return the text of `value`. Raise `InputError` if it is longer than `_MAX_TEXT_LENGTH`."""
    value.check_comments()
    text = value.get_text()
    if len(text) > _MAX_TEXT_LENGTH:
        raise value.make_error(f"the text has {len(text):,} characters, and the limit is {_MAX_TEXT_LENGTH}")
    return text


def parse_text_template(value: DocumentValue, allowed_slots: Sequence[str] | None = None) -> TextTemplate:
    """Return the template in `value`. If `allowed_slots` is None, any slot name is allowed."""
    if isinstance(value.raw, dict):
        raise value.make_error("expected text. Put text that starts with { in quotes.")
    try:
        fields = list(string.Formatter().parse(parse_curriculum_text(value)))
    except ValueError as error:
        raise value.make_error(f"{error}. Write a literal brace as {{{{ or }}}}.") from None
    segments = []
    for literal, slot_list, operation_list, conversion in fields:
        slots = [] if slot_list is None else [slot.strip() for slot in slot_list.split(",")]
        operations = (operation_list or "").split()
        if conversion or not all(map(str.isidentifier, slots)) or len(operations) > _MAX_OPERATIONS_PER_SLOT:
            raise value.make_mismatch_error(
                f"slots such as {{a}} or {{a,b:join upper}}, with up to {_MAX_OPERATIONS_PER_SLOT} operations"
            )
        for slot in slots:
            if allowed_slots is not None and slot not in allowed_slots:
                expected = ", ".join(allowed_slots) or "none"
                raise value.make_error(f"unknown slot {quote_value(slot)}: expected {expected}")
        for operation in operations:
            if operation not in _OPERATIONS:
                expected = ", ".join(_OPERATIONS)
                raise value.make_error(f"unknown operation {quote_value(operation)}: expected one of {expected}")
        segments.append(TemplateSegment(literal, slots, operations))
    return TextTemplate(segments)
