"""Finding stray whitespace in labels, which would prevent any program from fitting them."""

import re
import unicodedata
from collections.abc import Sequence

from asp_playgol.errors import quote_value
from asp_playgol.fill.search.label_noise import compute_max_label_errors
from asp_playgol.io.tables.table import TableRow

_ZERO_WIDTH = re.compile("[\u200b\u2060\ufeff]")
_UNUSUAL_SPACE = re.compile(r"[^\S \r\n]")


def find_stray_whitespace(labeled_rows: Sequence[TableRow]) -> dict[TableRow, str]:
    """Return the corrected label of each row with stray whitespace. Frequent whitespace, or padding, is intended."""
    uses_spaces = any(" " in row.expected_output.strip() for row in labeled_rows)
    corrections = {
        row: label for row in labeled_rows if (label := _correct_label(row, uses_spaces)) != row.expected_output
    }
    is_rare = len(corrections) <= max(compute_max_label_errors(len(labeled_rows)), 1) < len(labeled_rows)
    corrected_lengths = {len(corrections.get(row, row.expected_output)) for row in labeled_rows}
    equalizes_lengths = len({len(row.expected_output) for row in labeled_rows}) == 1 and len(corrected_lengths) > 1
    is_padding = (
        equalizes_lengths and len(labeled_rows) > 2 and all(row.expected_output.isascii() for row in corrections)
    )
    return corrections if is_rare and not is_padding and all(corrections.values()) else {}


def describe_correction(row: TableRow, corrected_label: str) -> str:
    """Return a note that names the whitespace in the label of `row`."""
    match = _ZERO_WIDTH.search(row.expected_output) or _UNUSUAL_SPACE.search(row.expected_output)
    name = unicodedata.name(match[0], "control character").lower() if match else "space"
    return (
        f"Row {row.number} has a stray {name} in {quote_value(row.expected_output)}. "
        f"It was read as {quote_value(corrected_label)}, and was not changed."
    )


def _correct_label(row: TableRow, uses_spaces: bool) -> str:
    """Return the label of `row` without the irregular whitespace that its input does not explain."""
    label = row.expected_output
    if not _ZERO_WIDTH.search(row.input_text):
        label = _ZERO_WIDTH.sub("", label)
    if all(cell and cell == cell.strip() for cell in row.source_cells):
        label = label.strip()
        if "  " not in row.input_text:
            label = re.sub("  +", " ", label)
    if uses_spaces:
        label = _UNUSUAL_SPACE.sub(lambda space: space[0] if space[0] in row.input_text else " ", label)
    return label
