"""Active learning: selecting the withheld rows that the user should label next."""

from collections.abc import Hashable, Sequence

from asp_playgol.errors import quote_value
from asp_playgol.fill.abstention.prediction import AbstentionReason, RowPrediction
from asp_playgol.fill.features.program import ProgramFeatures
from asp_playgol.primitives.numbers import DEFAULT_NUMBER_STYLE, find_numbers
from asp_playgol.primitives.text import get_coarse_pattern

_MAX_SELECTED_ROWS = 4


def select_rows_to_label(predictions: Sequence[RowPrediction], features: ProgramFeatures) -> list[RowPrediction]:
    """Return rows from the largest groups of withheld `predictions` that one more label is likely to resolve.

    `features` are those of the program. A group gets several rows if one label is unlikely to be enough.
    """
    groups: dict[Hashable, list[RowPrediction]] = {}
    for prediction in predictions:
        if _is_resolvable(prediction.abstention_reason):
            groups.setdefault(_get_group_key(prediction, features), []).append(prediction)
    if not groups:
        return []
    largest_groups = sorted(groups.values(), key=len, reverse=True)[:_MAX_SELECTED_ROWS]
    main_reason = largest_groups[0][0].abstention_reason
    lacks_examples = main_reason in (AbstentionReason.OVERFITTED, AbstentionReason.UNTESTED)
    if features.compares_numbers or lacks_examples or not features.calls:
        rows_per_group = _MAX_SELECTED_ROWS // len(largest_groups)
        return [prediction for group in largest_groups for prediction in _select_quantile_rows(group, rows_per_group)]
    return [group[0] for group in largest_groups]


def format_label_request(prediction: RowPrediction) -> str:
    """Return the row number and input of `prediction`, its candidate answers, and what is new about it."""
    candidates = (prediction.answer, prediction.alternative_answer)
    answers = " or ".join(quote_value(answer) for answer in candidates if answer)
    row = f"row {prediction.row.number}: {quote_value(prediction.row.input_value)}"
    request = f"{row} → {answers}?" if answers else row
    return f"{request} ({prediction.detail})" if prediction.detail else request


def _is_resolvable(reason: AbstentionReason | None) -> bool:
    """Return whether a new label can remove `reason`."""
    if reason is None or reason is AbstentionReason.TIMED_OUT:
        return False
    return reason is AbstentionReason.NO_ANSWER or reason.has_guess


def _get_group_key(prediction: RowPrediction, features: ProgramFeatures) -> Hashable:
    """Return a key that is equal for rows that the same label would resolve."""
    if features.uses_lookup and prediction.abstention_reason is AbstentionReason.NO_ANSWER:
        return prediction.row.input_text.lower()
    if features.compares_numbers:
        return prediction.abstention_reason
    return get_coarse_pattern(features.mask_values(prediction.row.input_text)), prediction.alternative_index


def _select_quantile_rows(group: Sequence[RowPrediction], row_count: int) -> list[RowPrediction]:
    """Return up to `row_count` rows that split `group`, sorted by its first number, into parts of equal size."""

    def get_sort_key(prediction: RowPrediction) -> tuple[object, ...]:
        text = prediction.row.input_text
        return [number.value for number in find_numbers(text, DEFAULT_NUMBER_STYLE)[:1]], text

    first_by_input = {prediction.row.input_text: prediction for prediction in reversed(group)}
    ordered = sorted(first_by_input.values(), key=get_sort_key)
    if group[0].abstention_reason is AbstentionReason.OUT_OF_DISTRIBUTION:  # the extremes widen the range most
        return list(dict.fromkeys([ordered[0], ordered[-1]]))
    indices = (len(ordered) * quantile // (row_count + 1) for quantile in range(1, row_count + 1))
    return list(dict.fromkeys(ordered[index] for index in indices))
