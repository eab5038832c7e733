"""Divides text examples into the iterations of a loop: inputs into fields or characters, and outputs into items."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, product
from typing import NamedTuple

from asp_playgol.domain import Split
from asp_playgol.io.tables.fields import FIELD_SEPARATOR
from asp_playgol.primitives.text.similarity import get_common_prefix
from asp_playgol.primitives.text.state import TextState

_MAX_MARKS = 6
_MAX_CELLS = 4
_MAX_LENGTH = 300
_PUNCTUATION_RUN = re.compile(r"(?:[^\w\x1f]|_)+")
_CONJUNCTION = re.compile(r"(?=(\W+[^\W\d]+\W+))")
_COUNT = re.compile("[1-9]?[0-9]")
_COUNTER = (("read_count", "words"), ("add_amount", "1"), ("write_number", "0"))
"""The value primitives for a count. At the end of a cell, no word is left, so the first one loads 0."""

type _Column = Sequence[str]
"""A text for each example."""
type _Spans = Sequence[tuple[int, int]]
"""The start and end positions of the segments of one input."""


class _Candidate(NamedTuple):
    """A way to split all the examples. Those with the lowest `rank` are the most likely."""

    rank: tuple[bool, int]
    splits: list[Split]


def split_text_examples(states: Sequence[TextState], outputs: Sequence[str]) -> list[list[Split]]:
    """Return the ways in which each output has an item for every field of its input, then those with fewer items.

    Within each kind, those come first whose items have the fewest characters that their fields lack.
    """
    texts = [text for text, position, _ in states if not position]
    if len(texts) < len(states) or max(map(len, (*texts, *outputs))) > _MAX_LENGTH:
        return []
    columns = list(zip(*(text.split(FIELD_SEPARATOR) for text in texts), strict=False))[:_MAX_CELLS]
    may_be_counts = all(map(_COUNT.fullmatch, outputs)) and len(set(outputs)) > 1
    if may_be_counts and (counts := list(_iter_counts(texts, columns, list(map(int, outputs))))):
        return counts
    divisions = [division for division in _iter_output_divisions(outputs, columns) if _has_varying_count(division)]
    pairs = product(list(_iter_segmentations(texts, columns)) if divisions else (), divisions)
    candidates = [candidate for spans, division in pairs for candidate in _align_items(texts, spans, division)]
    ranked = [candidate.splits for candidate in sorted(candidates, key=lambda candidate: candidate.rank)]
    return list(map(list, dict.fromkeys(map(tuple, [*ranked[:1], *_iter_substitutions(texts, outputs), *ranked[1:]]))))


def _iter_counts(texts: _Column, columns: Sequence[_Column], counts: Sequence[int]) -> Iterator[list[Split]]:
    """Yield each segmentation of `texts` that has at least `counts` segments, those with the fewest first."""
    segmentations = dict.fromkeys(tuple(map(tuple, spans)) for spans in _iter_segmentations(texts, columns))
    for spans in sorted(segmentations, key=lambda spans: sum(map(len, spans))):
        if all(max(count, 1) <= len(row) for count, row in zip(counts, spans, strict=True)):
            rows = zip(texts, spans, counts, strict=True)
            yield [Split(_to_states(text, row), ("",) * count, counter=_COUNTER) for text, row, count in rows]


def _has_varying_count(splits: Sequence[Split]) -> bool:
    """Return whether the number of items varies by more than a few cases would explain."""
    return len({len(split.items) for split in splits}) > (2 if len(splits) > _MAX_MARKS else 1)


def _align_items(texts: _Column, spans: Sequence[_Spans], division: Sequence[Split]) -> Iterator[_Candidate]:
    """Yield `division` as a map over `spans` in either direction, or as a filter if each item is a field's copy."""
    surpluses = [len(row) - len(split.items) for row, split in zip(spans, division, strict=True)]
    if min(surpluses) < 0 or not all(spans):
        return
    is_filter = any(surpluses)
    for is_reversed in (False,) if is_filter else (False, True):
        splits, novel_count = [], 0
        for text, row, split in zip(texts, spans, division, strict=True):
            fields = [text[start:end].lower() for start, end in (row[::-1] if is_reversed else row)]
            for index, item in enumerate(split.items):
                novel_counts = (
                    _count_novel_symbols(item, field) for field in (fields if is_filter else [fields[index]])
                )
                novel_count += min(novel_counts)
            # A loop that runs backward leaves each field at its start.
            positions = [(start, start) for start, _ in reversed(row)] if is_reversed else row
            splits.append(split._replace(segments=_to_states(text, positions)))
        items = [item for split in splits for item in split.items]
        is_mostly_copied = 2 * novel_count < sum(map(len, items))
        if is_mostly_copied or not (is_filter or is_reversed):
            yield _Candidate((is_filter, novel_count + is_reversed), splits)


def _count_novel_symbols(item: str, field: str) -> int:
    return (Counter(item.lower()) - Counter(field)).total()


def _to_states(text: str, spans: _Spans) -> tuple[tuple[TextState, TextState], ...]:
    return tuple(((text, start, None), (text, end, None)) for start, end in spans)


def _list_marks(texts: _Column, columns: Sequence[_Column]) -> list[_Column]:
    """Return the other `columns` that occur in most `texts`, then their frequent punctuation, the longest first."""
    counts = Counter(
        mark
        for text in texts
        for mark in dict.fromkeys(part for run in _PUNCTUATION_RUN.findall(text) for part in (run, run[:2], *run))
    )
    marks = sorted((mark for mark, _ in counts.most_common(_MAX_MARKS)), key=len, reverse=True)
    cells = [
        column
        for column in columns
        if all(column) and column != texts and 2 * sum(map(str.__contains__, texts, column)) > len(texts)
    ]
    return [*cells, *([mark] * len(texts) for mark in marks)]


def _iter_segmentations(texts: _Column, columns: Sequence[_Column]) -> Iterator[list[_Spans]]:
    """Yield the fields of each column for each delimiter, its words, and the cells themselves."""
    offsets = [0] * len(texts)
    for column in columns:
        for delimiters in _list_marks(column, columns):
            yield list(map(_locate_fields, column, delimiters, offsets))
        yield [
            [(offset + word.start(), offset + word.end()) for word in re.finditer(r"\S+", cell)]
            for cell, offset in zip(column, offsets, strict=True)
        ]
        offsets = [offset + len(cell) + 1 for offset, cell in zip(offsets, column, strict=True)]
    if len(columns) > 1:
        yield [_locate_fields(text, FIELD_SEPARATOR, 0) for text in texts]


def _locate_fields(text: str, delimiter: str, offset: int) -> _Spans:
    fields = text.split(delimiter)
    starts = accumulate((len(field) + len(delimiter) for field in fields), initial=offset)
    return [(start, start + len(field)) for start, field in zip(starts, fields, strict=False)]


def _iter_output_divisions(outputs: _Column, columns: Sequence[_Column]) -> Iterator[list[Split]]:
    """Yield `outputs` divided at each separator and into characters, with and without the text around all of them."""
    common_prefix = get_common_prefix(outputs)
    common_suffix = get_common_prefix([output[len(common_prefix) :][::-1] for output in outputs])[::-1]
    word_counts = Counter(word for output in outputs for word in set(_CONJUNCTION.findall(output)))
    conjunctions = [[word] * len(outputs) for word, count in word_counts.most_common(2) if count > 1]
    for prefix, suffix in dict.fromkeys([("", ""), (common_prefix, common_suffix)]):
        texts = [output[len(prefix) : len(output) - len(suffix)] for output in outputs]
        for separators in (*conjunctions, *_list_marks(texts, columns)):
            yield [
                Split((), tuple(text.split(separator)) if text else (), separator, prefix, suffix)
                for text, separator in zip(texts, separators, strict=True)
            ]
        yield [Split((), tuple(text), "", prefix, suffix) for text in texts]


def _iter_substitutions(texts: _Column, outputs: _Column) -> Iterator[list[Split]]:
    """Yield the first cells as characters and replaced substrings, if they are mostly copied, with varying edits."""
    splits, edit_counts = [], []
    for text, output in zip(texts, outputs, strict=True):
        matcher = SequenceMatcher(None, text.partition(FIELD_SEPARATOR)[0], output, autojunk=False)
        items_by_span: dict[tuple[int, int], str] = {}
        for tag, start, end, output_start, output_end in matcher.get_opcodes():
            if tag == "insert" or 2 * matcher.ratio() < 1:
                return
            replacement = output[output_start:output_end]
            if end - start == len(replacement):
                items_by_span |= {(index, index + 1): char for index, char in enumerate(replacement, start)}
            else:
                items_by_span[start, end] = replacement
        edit_counts.append(sum(text[start:end] != item for (start, end), item in items_by_span.items()))
        splits.append(Split(_to_states(text, list(items_by_span)), tuple(items_by_span.values())))
    if all(split.segments for split in splits) and 1 < max(edit_counts) > min(edit_counts):
        yield splits
