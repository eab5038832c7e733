"""Lays out English instructions as one sentence or as a nested list."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

_MAX_SENTENCE_LENGTH = 100
_MAX_SENTENCE_ITEMS = 3


class OutlineItem(NamedTuple):
    """An instruction, or a heading with the instructions under it."""

    text: str
    children: Sequence[OutlineItem] = ()
    is_compound: bool = False
    """Whether it is a loop or a conditional, so that more text in the same sentence would read as part of it."""
    is_else_branch: bool = False


def format_instructions(items: Sequence[OutlineItem]) -> list[str]:
    """Return the lines for `items`: one sentence if they are short, and otherwise a list."""
    is_single_line = len(items) == 1 and not items[0].children
    if sentence := items[0].text if is_single_line else _join_items(items):
        return [_capitalize_first_letter(sentence) + "."]
    instruction_count = sum(not item.is_else_branch for item in items)
    return list(format_outline(items, is_numbered=instruction_count > 1))


def nest_items(heading: str, items: Sequence[OutlineItem]) -> OutlineItem:
    """Return `heading` with `items` in the same sentence if they are short, and otherwise as its children."""
    if sentence := _join_items(items):
        return OutlineItem(f"{heading} {sentence}", is_compound=True)
    return OutlineItem(heading.removesuffix(","), items, is_compound=True)


def format_outline(items: Sequence[OutlineItem], *, is_numbered: bool, bullet: str = "") -> Iterator[str]:
    """Yield a line for each of `items`, after a number or `bullet`, and indented lines for its children."""
    numbers = count(1)
    marker = bullet
    for item in items:
        if item.is_else_branch:
            marker = " " * len(marker)
        elif is_numbered:
            marker = f"{next(numbers)}. "
        else:
            marker = bullet
        yield marker + _capitalize_first_letter(item.text) + (":" if item.children else ".")
        yield from (" " * len(marker) + line for line in format_outline(item.children, is_numbered=False, bullet="- "))


def _join_items(items: Sequence[OutlineItem]) -> str | None:
    """Return `items` as one sentence, or None if it would be long or ambiguous."""
    sentence = ", then ".join(item.text for item in items)
    is_short = len(items) <= _MAX_SENTENCE_ITEMS and len(sentence) <= _MAX_SENTENCE_LENGTH
    return sentence if is_short and not any(item.is_compound for item in items) else None


def _capitalize_first_letter(text: str) -> str:
    return text[:1].upper() + text[1:]
