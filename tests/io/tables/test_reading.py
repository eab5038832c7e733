import pytest
from workbooks import create_parts, make_text_cell, pack_parts

from asp_playgol import InputError
from asp_playgol.io.tables.reading import read_tables


@pytest.mark.parametrize(("include_header", "expected_numbers"), [(False, [3]), (True, [2, 3])])
def test_csv_rows_start_at_or_below_the_header(tmp_path, include_header, expected_numbers):
    (path := tmp_path / "t.csv").write_text("Staff\nname;age\nAnn;41\n")
    [table], notes = read_tables(path, include_header=include_header)
    assert (table.column_names, table.sheet_title, notes) == (["name", "age"], None, [])
    assert [row.number for row in table.rows] == expected_numbers
    assert table.rows[-1].cells == {0: "Ann", 1: "41"}


def test_possibly_joined_rows_are_rejected(tmp_path):
    (path := tmp_path / "t.csv").write_text('name,note,last\na b,",\nc d,",\n')
    with pytest.raises(InputError, match="row 2: a double quote"):
        read_tables(path)


def test_sheet_rows_mark_rounded_unreadable_and_total_cells(tmp_path):
    parts = create_parts(
        make_text_cell("A2", "x") + '<c r="B2" s="1"><v>1.25</v></c>',
        make_text_cell("A3", "y") + '<c r="B3" t="e"><v>#N/A</v></c>',
        make_text_cell("A4", "all") + '<c r="B4"><f>SUM(B2:B3)</f><v>1.25</v></c>',
        formats=["0.0"],
    )
    (path := tmp_path / "t.xlsx").write_bytes(pack_parts(parts).getvalue())
    [table], _ = read_tables(path)
    rounded_row, error_row, _ = table.rows
    assert (rounded_row.cells[1], rounded_row.unrounded) == ("1.3", {1: "1.25"})
    assert (error_row.cells[1], list(error_row.unreadable)) == ("", [1])
    assert [row.is_total for row in table.rows] == [False, False, True]
