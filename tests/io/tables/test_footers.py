import io

import pytest
from workbooks import make_workbook, pack_parts, read_parts

from asp_playgol import Columns
from asp_playgol.io.tables.loading import open_table

BOOKINGS = ["date;amount;text;shop", "2024-05-02;-3,20;Corner Deli;", "2024-05-03;-18,00;Book Barn;"]
NAMES = ["text;shop", "Corner Deli;", "Book Barn;"]


def make_csv_stream(lines):
    return io.BytesIO("\n".join(lines).encode())


def make_xlsx_stream(lines):
    return pack_parts(read_parts(make_workbook(*([cell or None for cell in line.split(";")] for line in lines))))


@pytest.fixture(params=[make_csv_stream, make_xlsx_stream])
def read_table(request):
    def read_rows_and_notes(*lines):
        table = open_table(request.param(lines), "t", Columns(["text"], "shop"), io.BytesIO(), streaming=False)
        return [row.number for row in table.iter_rows()], " ".join(table.notes)

    return read_rows_and_notes


@pytest.mark.parametrize(
    "lines",
    [
        [*BOOKINGS, ";;;", "Total;-21,20;2 bookings;"],
        [*BOOKINGS, "", "Saldo;-21,20;2 Buchungen;typed"],
        [*BOOKINGS, "", ";;End of statement;", "", "Printed;on;2024-06-01;", ";;;"],
        [*BOOKINGS, "Total;-21,20;2 bookings;"],
        [*NAMES, "", "Exported on 2024-06-01"],
        [*NAMES, "", "Total: 2;"],
    ],
)
def test_footer_is_skipped_and_reported(read_table, lines):
    rows, notes = read_table(*lines)
    assert rows == [2, 3]
    assert "footer" in notes


@pytest.mark.parametrize(
    "lines",
    [
        [*BOOKINGS, "", "2024-05-09;;fuel 24h;"],
        [*BOOKINGS, "", ";;Green Grocer;"],
        [*BOOKINGS, "", "pending;-1,00;Kiosk;", "2024-05-09;-2,00;Bakery;"],
        [*NAMES, "", "The Old Mill Inn;"],
        [*NAMES, "Studio 54;"],
        [NAMES[0], "", NAMES[1], "", NAMES[2], "", "Studio 54;"],
        ["text;shop", "Shell;", "Total;"],
    ],
)
def test_data_rows_after_a_gap_are_read(read_table, lines):
    assert read_table(*lines) == ([number for number, line in enumerate(lines[1:], 2) if line], "")


SALES = ["text;date;amount;shop", "Deli;2024-05-02;1.50;", "Barn;2024-05-03;2.25;", "Kiosk;2024-05-04;3.00;"]


@pytest.mark.parametrize("last_line", ["Total;;6.75;", "Grand total;;;", "Gesamt;;6.75;", "All shops;;6.75;"])
def test_totals_row_with_the_pattern_of_data_rows_is_skipped(read_table, last_line):
    rows, notes = read_table(*SALES, last_line)
    assert (rows, "totals" in notes) == ([2, 3, 4], True)


def test_subtotals_between_rows_are_skipped(read_table):
    second_group = ["Mill;2024-06-01;4.00;", "Inn;2024-06-02;5.00;", "June Total;;9.00;", "Total;;15.75;"]
    assert read_table(*SALES, "May Total;;6.75;", *second_group)[0] == [2, 3, 4, 6, 7]


@pytest.mark.parametrize("line", ["Total Fitness;2024-05-05;8.00;", "Mill;2024-05-05;6.75;", "Mill;;8.00;"])
def test_row_with_one_feature_of_a_total_is_data(read_table, line):
    assert read_table(*SALES, line) == ([2, 3, 4, 5], "")
