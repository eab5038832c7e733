"""A column's date order and decimal mark. Once a row contradicts the program's, ambiguous rows are withheld."""

import re
import string
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Protocol

from asp_playgol import limits
from asp_playgol.fill.features.program import ProgramFeatures
from asp_playgol.io.token_patterns import translate_texts
from asp_playgol.logic.program import Call
from asp_playgol.logic.substitution import replace_calls
from asp_playgol.primitives.dates import find_dates
from asp_playgol.primitives.numbers import DEFAULT_NUMBER_STYLE, find_numbers
from asp_playgol.primitives.numbers.signs import LENIENT_PREFIX
from asp_playgol.programs.runner import Runner
from asp_playgol.programs.storage.formats import SavedProgram

_OTHER_ORDERS = (
    {
        **{"dmy": "mdy", "m/d/y": "d/m/y", "d.m.y": "m.d.y", "ddmmyy": "mmddyy", "dm": "md"},
        **{"mdy": "dmy", "ymd": "dmy", "ydm": "any", "mmddyy": "ddmmyy", "md": "dm", "yymmdd": "ddmmyy"},
    },
    {"dmy": "ymd", "mdy": "ymd", "ymd": "mdy", "yymmdd": "mmddyy", "my": "ym", "ym": "my"},
)
"""Each maps the families of a date style to those of another order."""
_OTHER_DECIMAL_STYLES = {
    "1,234.5": "1.234,5",
    "1.2K": "1.234,5",
    "1 234.5": "1 234,5",
    "1.234,5": "1,234.5",
    "1 234,5": "1,234.5",
}
_DECIMAL_MARK = re.compile(r"[0-9][.,][0-9]")
_DECIMAL_SHAPE = dict.fromkeys(b"23456789", "1") | dict.fromkeys(string.ascii_letters.encode(), "a")
"""A translation that keeps all by which a row shows its decimal mark, so that rows of one shape are parsed once."""
_MAX_OBSERVED_TEXTS = 50_000
_NUMERIC_DATE = re.compile(
    r"(?<![0-9])(?P<first>[0-9]{1,2})(?P<mark>[-./])(?P<second>[0-9]{1,2})"
    r"(?P<year>(?P=mark)[12][0-9]{3}|/[0-9]{2})(?![0-9])"
)


class _AlternativeConvention(Protocol):
    """A way to parse the column's values that differs from the program's."""

    is_observed: bool
    """Whether an observed row can be parsed only in this way."""

    def observe_row(self, text: str) -> None:
        """Set `is_observed` if the input `text` requires this convention."""

    def is_answer_changed(self, text: str, answer: str) -> bool:
        """Return whether this convention may give another answer to `text` than `answer`."""


class ConventionTracker:
    """Tracks the conventions in a column. Pass every row to `observe_rows` before calling `is_ambiguous`."""

    def __init__(self, program: SavedProgram, features: ProgramFeatures, runner: Runner) -> None:
        self._alternatives: list[_AlternativeConvention] = [*_iter_other_date_orders(program, features)]
        self._observed_texts: set[str] = set()
        number_styles = features.number_styles
        if features.compares_numbers and not number_styles:
            number_styles = [DEFAULT_NUMBER_STYLE]
        for style in dict.fromkeys(number_styles):
            if style.removeprefix(LENIENT_PREFIX) in _OTHER_DECIMAL_STYLES:
                self._alternatives.append(_OtherDecimalMark(style.removeprefix(LENIENT_PREFIX)))
        if program.abstention_evidence and program.abstention_evidence.date_order:
            self._alternatives.append(_SwappedDateText(program.abstention_evidence.date_order, runner))

    @property
    def depends_on_other_rows(self) -> bool:
        """Whether a row that was not yet observed could make another row ambiguous."""
        return not all(alternative.is_observed for alternative in self._alternatives)

    @property
    def is_contradicted(self) -> bool:
        """Whether an observed row requires another convention than the program's."""
        return self.contradiction_count > 0

    @property
    def contradiction_count(self) -> int:
        """The number of other conventions that the observed rows require."""
        return sum(alternative.is_observed for alternative in self._alternatives)

    def observe_rows(self, texts: Iterable[str]) -> None:
        """Record the conventions that the inputs `texts` require."""
        if not self.depends_on_other_rows:
            return
        texts = [text for text in texts if len(text) <= limits.MAX_TEXT_LENGTH]
        if all(isinstance(alternative, _OtherDecimalMark) for alternative in self._alternatives):
            texts = translate_texts(texts, _DECIMAL_SHAPE)
        new_texts = set(texts).difference(self._observed_texts)
        if len(self._observed_texts) < _MAX_OBSERVED_TEXTS:
            self._observed_texts |= new_texts
        for text in new_texts:
            for alternative in self._alternatives:
                if not alternative.is_observed:
                    alternative.observe_row(text)

    def is_ambiguous(self, text: str, answer: str) -> bool:
        """Return whether a convention that the observed rows show would give another answer."""
        return any(
            alternative.is_observed and alternative.is_answer_changed(text, answer)
            for alternative in self._alternatives
        )

    def may_become_ambiguous(self, text: str, answer: str) -> bool:
        """Return whether a row that was not yet observed could make `is_ambiguous` true."""
        return any(
            not alternative.is_observed and alternative.is_answer_changed(text, answer)
            for alternative in self._alternatives
        )


def _iter_other_date_orders(program: SavedProgram, features: ProgramFeatures) -> Iterator[_OtherDateOrder]:
    """Yield the other date orders for each date style of `program`."""
    for style in features.date_styles:
        for families in _OTHER_ORDERS:
            other_style = " ".join(families.get(word, word) for word in style.split())
            if other_style != style:
                yield _OtherDateOrder(program, style, other_style)


class _OtherDateOrder:
    """Parses dates with `other_style` where the program uses `style`."""

    def __init__(self, program: SavedProgram, style: str, other_style: str) -> None:
        self._program, self._style, self._other_style = program, style, other_style
        # A style with both orders, such as `dmy mdy`, was learned from a column that has both.
        self.is_observed = set(style.split()) == set(other_style.split())

    def observe_row(self, text: str) -> None:
        length = _count_date_characters(text, self._style)
        self.is_observed = length < len(text) and _count_date_characters(text, self._other_style) > length

    def is_answer_changed(self, text: str, answer: str) -> bool:
        fits_other_order = _count_date_characters(text, self._other_style) >= _count_date_characters(text, self._style)
        return fits_other_order and self._runner.run_on_texts([text]) != [answer]

    @cached_property
    def _runner(self) -> Runner:
        replacements = {Call("read_date", self._style): Call("read_date", self._other_style)}
        return Runner(replace(self._program, clauses=replace_calls(self._program.clauses, replacements)))


def _count_date_characters(text: str, style: str) -> int:
    """Return how many characters of `text` `style` parses as dates."""
    return sum(match.end - match.start for match in find_dates(text, style))


class _OtherDecimalMark:
    """Parses numbers with the other decimal mark than that of `style`.

    The wrong mark splits a number in two, so the style that finds fewer numbers is the correct one.
    """

    def __init__(self, style: str) -> None:
        self._style, self._other_style = style, _OTHER_DECIMAL_STYLES[style]
        self.is_observed = False

    def observe_row(self, text: str) -> None:
        if _DECIMAL_MARK.search(text):
            self.is_observed = len(find_numbers(text, self._other_style)) < len(find_numbers(text, self._style))

    def is_answer_changed(self, text: str, answer: str) -> bool:
        if not _DECIMAL_MARK.search(text):
            return False
        values = [match.value for match in find_numbers(text, self._style)]
        other_values = [match.value for match in find_numbers(text, self._other_style)]
        return len(other_values) <= len(values) and other_values != values


class _SwappedDateText:
    """Swaps day and month, for a program that copies either by position and so cannot fail on the other order."""

    def __init__(self, learned_order: str, run: Callable[[str], str | None]) -> None:
        self._learned_order, self._run = learned_order, run
        self._orders = {"dmy", "mdy"} if learned_order == "mixed" else {learned_order} - {"unknown"}
        self.is_observed = len(self._orders) > 1

    def observe_row(self, text: str) -> None:
        self._orders |= _find_orders([text])
        self.is_observed = len(self._orders) > 1

    def is_answer_changed(self, text: str, answer: str) -> bool:
        return _find_orders([text]) != {self._learned_order} and _is_order_dependent(self._run, text, answer)


def infer_date_order(
    features: ProgramFeatures, run: Callable[[str], str | None], labels: dict[str, str], column_inputs: Sequence[str]
) -> str:
    """Return the value of `AbstentionEvidence.date_order` for a program that fits `labels`, a dict by input."""
    copies_dates = not features.date_styles and all(
        _NUMERIC_DATE.search(text) and find_dates(text, "dmy mdy") for text in labels
    )
    if not copies_dates or not any(_is_order_dependent(run, text, answer) for text, answer in labels.items()):
        return ""
    labeled_orders = _find_orders(labels)
    if len(labeled_orders) > 1:  # the labels show that the program selects by position, whichever field is there
        return ""
    orders = labeled_orders or _find_orders(set(column_inputs))
    return "mixed" if len(orders) > 1 else next(iter(orders), "unknown")


def _find_orders(texts: Collection[str]) -> set[str]:
    """Return the orders, `dmy` and `mdy`, of the numeric dates that are valid in only one."""
    orders = set()
    for match in (match for text in texts for match in _NUMERIC_DATE.finditer(text)):
        valid_orders = [order for order in ("dmy", "mdy") if _count_date_characters(match[0], order) == len(match[0])]
        if len(valid_orders) == 1:
            orders.add(valid_orders[0])
    return orders


def _is_order_dependent(run: Callable[[str], str | None], text: str, answer: str) -> bool:
    """Return whether swapping day and month changes the answer, other than in a date that is copied whole."""

    def swap_fields(match: re.Match[str]) -> str:
        return match[0] if match[0] in answer else match.expand(r"\g<second>\g<mark>\g<first>\g<year>")

    swapped = _NUMERIC_DATE.sub(swap_fields, text)
    return swapped != text and run(swapped) != answer
