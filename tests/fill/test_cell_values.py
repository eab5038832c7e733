"""Cells whose number format displays less than they store."""

import decimal
import io
from datetime import datetime
from random import Random

import pytest
from workbooks import make_workbook, pack_parts, read_parts, read_values

from asp_playgol import Columns, DoubtingRunner, apply_to_table, fill_table, read_program
from asp_playgol.fill.abstention.prediction import AbstentionReason
from asp_playgol.io.tables.xlsx.dates import parse_serial
from asp_playgol.io.tables.xlsx.number_formats import format_cell_number, format_unrounded

COLUMNS = Columns(["rate", "hours"], "pay")
EXACT_LABELS = [(14, 3, 42), (9, 7, 63), (21, 4, 84), (6, 12, 72)]
BLANK_ROWS = [(7.5, 6), (0.2, 50), (11, 5)]


def make_rounded_workbook(rows, header=("rate", "hours", "pay"), rounded_columns="A"):
    workbook = make_workbook(header, *rows)
    for column in rounded_columns:
        for cell in workbook.active[column]:
            cell.number_format = "0"
    return pack_parts(read_parts(workbook))


def read_last_column(output, row_count=3):
    return [row[-1] for row in read_values(output)[-row_count:]]


@pytest.mark.parametrize(
    ("labels", "expected", "expected_from_apply"),
    [
        ([], [None, None, 55], [None, None, "55"]),
        ([(3.5, 8, 28)], [45, 10, 55], ["45", "10", "55"]),
        ([(3.5, 8, 32), (5.25, 20, 100)], [48, 0, 55], ["48", "0", "55"]),
    ],
    ids=["undecided", "stored", "displayed"],
)
@pytest.mark.slow
def test_labels_select_displayed_or_stored_values(fill_options, tmp_path, labels, expected, expected_from_apply):
    source, path = make_rounded_workbook([*EXACT_LABELS, *labels, *BLANK_ROWS]), tmp_path / "pay.json"
    filled = fill_table(source, COLUMNS, output := io.BytesIO(), save=path, **fill_options)
    assert read_last_column(output) == expected
    assert [prediction.abstention_reason for prediction in filled.doubted] == [
        AbstentionReason.DISPUTED
    ] * expected.count(None)

    runner = DoubtingRunner(read_program(path))
    applied = apply_to_table(runner, make_rounded_workbook(BLANK_ROWS), COLUMNS, output := io.BytesIO())
    assert (read_last_column(output), applied.failures) == (expected_from_apply, expected.count(None))


def test_hidden_digits_of_labels_are_kept_in_answers(fill_options):
    source = make_rounded_workbook(
        [*EXACT_LABELS, (3.5, 3, 10.5), (1.25, 5, 6.25), (7.5, 5), (11, 5)], rounded_columns="AC"
    )
    fill_table(source, COLUMNS, output := io.BytesIO(), **fill_options)
    assert read_last_column(output, 2) == [37.5, 55]


def test_rounded_lookup_value_is_not_guessed(fill_column, tmp_path):
    rows = [("oak", 12), ("elm", 35), ("fir", 48), ("ash", 7.5), ("yew", 61)]
    (path := tmp_path / "wood.xlsx").write_bytes(make_rounded_workbook(rows, ("wood", "price"), "B").getvalue())
    _, column = fill_column(("oak", "12"), ("elm", "35"), ("fir", "48"), "ash", "yew", lookups=path)
    assert column[3:] == ["", "61"]


@pytest.mark.parametrize(
    ("value", "code", "expected"),
    [
        (1234.499, "$#,##0.00", "$1,234.499"),
        (-0.4, "0", "-0.4"),
        (-2.25, "0.0;(0.0)", "(2.25)"),
        (0.125, "0%", "12.5%"),
        (1234, '0,"K"', "1.234K"),
        (12345, "0.0E+0", "1.2345E+4"),
        (1.3, "# ?/2", "1.3"),
        (parse_serial("2024-05-06 18:30", False), "d/m/y", "2024-05-06 18:30:00"),
        (parse_serial("9:30:20", False), "h:mm", "9:30:20"),
        (1.25, "h:mm", "30:00:00"),
        (0.1 + 0.2, "0.00", None),
        (0.07, "0%", None),
        (1500, "0.0E+0", None),
        (18104321, r"00000\-0000", None),
        (parse_serial(datetime(2024, 5, 6, 9, 5).isoformat(), False), "d/m/y h:mm", None),
    ],
)
def test_unrounded_text_has_all_stored_digits(value, code, expected):
    assert format_unrounded(value, code) == expected


def test_displayed_or_unrounded_text_equals_the_stored_number():
    random = Random(3)
    for _ in range(300):
        value = round(random.uniform(-9999, 9999), random.randrange(6))
        code = random.choice(["0", "0.00", "#,##0.0", "0.00E+00"])
        assert float((format_unrounded(value, code) or format_cell_number(value, code)).replace(",", "")) == value


def test_fill_ignores_the_decimal_context(fill_options):
    rows = [(2345678.91, "CHF 2345678.91"), (31.5, "CHF 31.5"), (4.75, "CHF 4.75"), (8765432.19,)]
    source = pack_parts(read_parts(make_workbook(["amount", "text"], *rows)))
    with decimal.localcontext(prec=4, rounding=decimal.ROUND_DOWN, traps=[decimal.Inexact, decimal.FloatOperation]):
        fill_table(source, Columns("amount", "text"), output := io.BytesIO(), **fill_options)
        assert format_cell_number(45000.75, "d/m/y h:mm") == "2023-03-15 18:00"
    assert read_last_column(output, 1) == ["CHF 8765432.19"]
