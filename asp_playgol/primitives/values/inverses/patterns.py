"""The search for the patterns by which spans of the outputs format a date."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from asp_playgol.domain.deduction import TIE_BITS, UNUSUAL_BITS, Span
from asp_playgol.primitives.dates import PartialDateTime, format_date_field
from asp_playgol.primitives.dates.formatting import CASE_CONVERSIONS, DAY_PERIODS
from asp_playgol.primitives.dates.names import NAMES_BY_FIELD

NAME_FIELD_PREFIXES = ("MMM", "EEE")
_BEAM_WIDTH = 12  # patterns for each tuple of offsets
_PLAIN_TEXT = re.compile(r"[^\W\d_]+|00(?!\d)|[^\w{}]|_")
_NUMERIC_FIELDS = "yyyy yy M MM d dd d:th H HH h hh k kk m mm s ss Q Q:th W w ww U UU YYYY D DDD e c B SSS X J"
_CUE_LETTERS = {"Q": "qtk", "B": "hs", "w": "wks", "U": "wks", "W": "w", "D": "d"}
"""A rare field is likely after a word with one of these letters, as in `Q1`, `KW 7` or `day 32`."""
_CUE_LENGTH = 9
_SAME_UNIT = {"h": "H", "k": "H", "Y": "y", "U": "w", "c": "e"}

type OutputOffsets = tuple[int, ...]


class Alignment(NamedTuple):
    """A pattern, and the span of each output that it produces."""

    span: Span
    parts: tuple[str, ...]
    """Literals, and fields in braces."""
    bits: float

    @property
    def fields(self) -> list[str]:
        return [part[1:-1] for part in self.parts if part[0] == "{"]


def may_contain_dates(outputs: tuple[str, ...]) -> bool:
    """Return whether every output has a digit, or every output the name of a month or weekday."""
    has_names = any(field.startswith(NAME_FIELD_PREFIXES) for field in _list_date_fields(outputs))
    return has_names or all(re.search("[0-9]", output) for output in outputs)


@lru_cache(1)
def _list_date_fields(outputs: tuple[str, ...]) -> list[str]:
    """Return the numeric fields, and the name fields in each language and letter case that every output contains."""
    fields = _NUMERIC_FIELDS.split()
    vocabularies = {half: list(words) for half, words in DAY_PERIODS.items()}
    for name, languages in NAMES_BY_FIELD.items():
        vocabularies |= {name if code == "en" else f"{name}:{code}": words.split() for code, words in languages.items()}
    lowered = [set(re.findall(r"[ap]\.m\.|[^\W\d]+(?:-feira)?", output.lower())) for output in outputs]
    for field, words in vocabularies.items():
        if all(not output_words.isdisjoint(map(str.lower, words)) for output_words in lowered):
            cased = {f"{field}:{case}": list(map(change, words)) for case, change in CASE_CONVERSIONS.items()}
            fields += [field, *(name for name, changed in cased.items() if changed != words)]
    return fields


class PatternAligner:
    """A beam search for patterns of fields and literals that produce a span of every output."""

    def __init__(self, inputs: Sequence[str], outputs: tuple[str, ...]) -> None:
        self._outputs, self._fields = outputs, _list_date_fields(outputs)
        self._input_words = set.intersection(*(set(re.findall(r"[^\W\d]{4,}", text.lower())) for text in inputs))

    def find_alignments(self, values: Sequence[PartialDateTime], min_offsets: OutputOffsets) -> list[Alignment]:
        """Return the alignments of `values` that start at `min_offsets` or later and end at a token boundary."""
        texts = {
            field: written
            for field in self._fields
            if (written := self._format_field_values(field, values, min_offsets))
        }
        starts = {min_offsets}
        for written in texts.values():
            offsets = tuple(map(_find_token, self._outputs, written, min_offsets))
            if min(offsets) >= 0:
                starts.add(offsets)
        return [alignment for start in sorted(starts) for alignment in self._align_from(start, texts)] if texts else []

    def _format_field_values(
        self, field: str, values: Sequence[PartialDateTime], min_offsets: OutputOffsets
    ) -> list[str] | None:
        """Return the text of `field` for each value, or None unless each occurs in its output after `min_offsets`."""
        texts = []
        for value, output, offset in zip(values, self._outputs, min_offsets, strict=True):
            text = format_date_field(value, field)
            if text is None or output.find(text, offset) < 0:
                return None
            texts.append(text)
        return texts

    def _align_from(self, start: OutputOffsets, texts: Mapping[str, Sequence[str]]) -> Iterator[Alignment]:
        """Yield the alignments from `start`. `texts` has the text of each field for each example."""
        outputs, paths = self._outputs, {start: [tuple[str, ...]()]}
        while paths:
            offsets = min(paths)
            ranked = sorted((_measure_pattern(parts), parts) for parts in paths.pop(offsets))[:_BEAM_WIDTH]
            if not any(map(_is_inside_token, outputs, offsets)):
                complete = (Alignment(Span(start, offsets), parts, bits) for bits, parts in ranked)
                yield from (item for item in complete if item.fields)
            continuations = {
                f"{{{name}}}": item for name, item in texts.items() if all(map(str.startswith, outputs, item, offsets))
            }
            if text := self._match_literal(offsets, continuations):
                continuations[text] = [text] * len(outputs)
            for part, written in continuations.items():
                end = tuple(offset + len(text) for offset, text in zip(offsets, written, strict=True))
                if not (written[0][-1].isalpha() and any(map(_is_inside_token, outputs, end))):
                    extended = [(*parts, part) for _, parts in ranked if not _repeats_unit(parts, part)]
                    paths.setdefault(end, []).extend(extended)

    def _match_literal(self, offsets: OutputOffsets, fields: Mapping[str, Sequence[str]]) -> str | None:
        """Return the literal that all outputs have at `offsets`, or None if a field or the input could supply it."""
        match = _PLAIN_TEXT.match(self._outputs[0], offsets[0])
        if (
            not match
            or match[0].lower() in self._input_words
            or any(texts[0][0].isalpha() for texts in fields.values())
        ):
            return None
        is_shared = all(
            output.startswith(match[0], offset) for output, offset in zip(self._outputs, offsets, strict=True)
        )
        return match[0] if is_shared else None


def _is_inside_token(output: str, offset: int) -> bool:
    pair = output[offset - 1 : offset + 1] if 0 < offset < len(output) else ""
    return pair.isdigit() or pair.isalpha()


def _find_token(output: str, text: str, start: int) -> int:
    """Return the first offset of `text` in `output` from `start` that is at a token boundary, or -1."""
    offset = output.find(text, start)
    while offset >= 0 and _is_inside_token(output, offset):
        offset = output.find(text, offset + 1)
    return offset


def _get_unit(part: str) -> tuple[str, bool]:
    return _SAME_UNIT.get(part[1], part[1]), part.startswith("{MMM")


def _repeats_unit(parts: Sequence[str], part: str) -> bool:
    """Return whether `parts` already has a field with the unit of `part`, which then belongs to another value."""
    return part[0] == "{" and any(
        earlier_part[0] == "{" and _get_unit(earlier_part) == _get_unit(part) for earlier_part in parts
    )


@lru_cache(1024)
def _measure_pattern(parts: tuple[str, ...]) -> float:
    """Return the bits of a date pattern, which grow with its unconventional fields and its literal words."""
    fields = [part[1:-1].partition(":")[0] for part in parts if part[0] == "{"]
    letters, bits, words = {field[0] for field in fields}, 0.0, ""
    is_year_first = fields[:1] == ["yyyy"] and "MMM" not in fields and "MMMM" not in fields
    for previous_part, part, next_part in zip(("", *parts), parts, (*parts[1:], ""), strict=False):
        if part[0] != "{":
            words += part.lower()
            if part.isalnum():
                bits += 2 * (UNUSUAL_BITS if part in ("st", "nd", "rd", "th") else TIE_BITS)
            continue
        name, *options = part[1:-1].split(":")
        is_cued = any(letter in words[-_CUE_LENGTH:] for letter in _CUE_LETTERS.get(name[0], ""))
        follows_digits = previous_part[:1] == "{" and not previous_part[1:].startswith(NAME_FIELD_PREFIXES)
        is_rare = name[0] in "kU" or (name[0] in "QBwWDec" and not is_cued and "th" not in options)
        lacks_context = (name[0] == "s" and "m" not in letters) or (name == "YYYY" and "w" not in letters)
        lacks_padding = (
            name in ("m", "s")
            or (name == "d" and not options and next_part[:1] == "{")
            or (name in ("M", "d", "H") and not options and is_year_first)
            or (name in ("M", "d", "H") and ("MM" in fields or "dd" in fields))
            or (name in ("M", "d", "H", "h") and follows_digits)
        )
        is_translated = any(len(option) == 2 and option != "th" for option in options)
        if is_rare or lacks_context or lacks_padding or is_translated or (previous_part in ("Q", "q") and name != "Q"):
            bits += UNUSUAL_BITS
        if name in ("hh", "H", "W", "SSS", "aaa") or "title" in options:
            bits += TIE_BITS
    if letters & {"H", "h"} and ("h" in letters) != ("a" in letters):
        bits += UNUSUAL_BITS + TIE_BITS
    return bits
