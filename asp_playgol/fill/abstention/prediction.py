"""A program's answer for a row, with the reason for withholding it."""

from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple

from asp_playgol.io.tables.charsets import AMBIGUOUS_ENCODING_REASON
from asp_playgol.io.tables.table import TableRow


class AbstentionReason(Enum):
    """Why an answer is withheld. Each value is the phrase that reports print."""

    NO_ANSWER = "the program has no answer"
    DISPUTED = "equally good programs disagree"
    AMBIGUOUS = "the column has more than one date order or decimal mark"
    DROPPED_SIGN = "the answer drops a sign or qualifier that no example has"
    OUT_OF_DISTRIBUTION = "the input or the answer is unlike the examples"
    UNTESTED = "the row differs in something that all the examples share"
    OVERFITTED = "the program is too long for so few examples, and may be overfitted"
    TIMED_OUT = "the search timed out before alternative programs were compared (--timeout)"
    REDACTED = "the answer may depend on a value of the examples that was not saved"
    LABELED_NO_ANSWER = "a row of this form is labeled as having no answer"
    UNWRITABLE = "the file cannot hold the answer"
    UNREADABLE = "a cell cannot be read"
    ENCODING = AMBIGUOUS_ENCODING_REASON

    @property
    def has_guess(self) -> bool:
        """Whether `--guess` writes the answer despite this reason."""
        return self not in (
            AbstentionReason.NO_ANSWER,
            AbstentionReason.LABELED_NO_ANSWER,
            AbstentionReason.UNWRITABLE,
            AbstentionReason.UNREADABLE,
            AbstentionReason.ENCODING,
        )


class Prediction(NamedTuple):
    """The program's answer to one input. It is accepted if `abstention_reason` is None."""

    answer: str | None
    abstention_reason: AbstentionReason | None = None
    alternative_answer: str | None = None
    """The answer of the best alternative program that disputes `answer`."""
    alternative_index: int | None = None
    """The index of that program among the alternatives."""
    confidence: float | None = None
    """The estimated probability that `answer` is right. None if there is no answer, or no estimate."""
    detail: str = ""
    """What is new about a withheld row, as a phrase."""


class RowPrediction(NamedTuple):
    """A table row, followed by the fields of its `Prediction`."""

    row: TableRow
    answer: str | None
    abstention_reason: AbstentionReason | None = None
    alternative_answer: str | None = None
    alternative_index: int | None = None
    confidence: float | None = None
    detail: str = ""


def group_rows_by_reason(predictions: Iterable[RowPrediction]) -> dict[AbstentionReason, list[int]]:
    """Return the row numbers of the withheld `predictions`, by abstention reason."""
    row_numbers: dict[AbstentionReason, list[int]] = {}
    for prediction in predictions:
        if prediction.abstention_reason:
            row_numbers.setdefault(prediction.abstention_reason, []).append(prediction.row.number)
    return row_numbers
