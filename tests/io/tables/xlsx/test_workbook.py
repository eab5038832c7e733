import io
import re
from datetime import datetime, time

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font
from string_programs import AFTER_SPACE_PROGRAM
from workbooks import SHEET, create_parts, make_text_cell, make_workbook, pack_parts, read_parts, read_values

from asp_playgol import InputError, fill_columns
from asp_playgol.fill.apply import apply_to_table
from asp_playgol.io.tables.loading import open_table
from asp_playgol.io.tables.table import Columns
from asp_playgol.io.tables.xlsx import package
from asp_playgol.programs.runner import Runner

COLUMNS = Columns(["name"], "last")


RUNNER = Runner(AFTER_SPACE_PROGRAM)


def apply_program(source, columns=COLUMNS):
    """Return a stream with the workbook `source`, with each name's second word in the target column."""
    contents = source if isinstance(source, dict) else read_parts(source)
    apply_to_table(RUNNER, pack_parts(contents), columns, output := io.BytesIO())
    return output


def test_other_content_is_preserved_byte_for_byte():
    workbook = make_workbook(["Staff"], [], ["name", "last", "size"], ["Ann Lee", None, "=LEN(A4)"], ["Bo Xu", None, 2])
    workbook.active["B4"].font = Font(bold=True)
    chart = BarChart()
    chart.add_data(Reference(workbook.active, 3, 4, 3, 5))
    workbook.create_sheet("Chart").add_chart(chart)
    before = read_parts(workbook) | {"xl/media/logo.png": b"a picture", "customXml/item1.xml": b"<unknown/>"}
    before[SHEET], cached_count = re.subn(rb"</f><v ?/>|</f><v></v>", b"</f><v>7</v>", before[SHEET])
    out = apply_program(before)
    after, target_cells = read_parts(out), re.compile(rb'<c r="B[45]"[^>]*?(/>|>.*?</c>)')
    assert cached_count == 1
    assert target_cells.sub(b"", after.pop(SHEET)) == target_cells.sub(b"", before.pop(SHEET))
    assert after.pop("xl/workbook.xml").count(b'fullCalcOnLoad="1"') == 1
    assert after == {name: data for name, data in before.items() if name != "xl/workbook.xml"}
    assert read_values(out)[3:] == [("Ann Lee", "Lee", "=LEN(A4)"), ("Bo Xu", "Xu", 2)]
    assert openpyxl.load_workbook(out).active["B4"].font.bold


def test_formulas_are_marked_stale_without_calc_properties():
    before = read_parts(make_workbook(["name", "last"], ["Ann Lee", None, "=LEN(B2)"]))
    before["xl/workbook.xml"] = re.sub(rb"<calcPr[^>]*>", b"", before["xl/workbook.xml"])
    assert re.search(rb'<calcPr fullCalcOnLoad="1"/></workbook>', read_parts(apply_program(before))["xl/workbook.xml"])


@pytest.mark.parametrize("answer", ["=1+1", "-96.68", "+44 20", "007", " <a&b> ", "é😀\nx"])
def test_answers_are_written_as_text(answer):
    cell = openpyxl.load_workbook(apply_program(make_workbook(["name", "last"], [f"x {answer}"]))).active["B2"]
    assert (cell.value, cell.data_type) == (answer, "s")


def test_new_column_follows_all_used_columns():
    out = apply_program(make_workbook(["name"], ["Ann Lee", "a note"]))
    assert list(openpyxl.load_workbook(out, read_only=True).active.values) == [
        ("name", None, "last"),
        ("Ann Lee", "a note", "Lee"),
    ]


def test_formulas_and_merged_cells_are_not_blank():
    workbook = make_workbook(["name", "last"], ["a b", '=""'], ["c d"], ["e f"])
    workbook.active.merge_cells("B3:B4")
    assert [last for _, last in read_values(apply_program(workbook))] == ["last", '=""', None, None]


def test_prefixed_tags_and_cells_without_references_are_filled():
    contents = read_parts(make_workbook(["name", "last", "n"], ["Ann Lee", " ", 1]))
    xml = re.sub(rb' r="\w+"', b"", contents[SHEET]).replace(b"xmlns=", b"xmlns:x=")
    contents[SHEET] = re.sub(rb"<(/?)(?=\w)", rb"<\1x:", xml)
    assert read_values(apply_program(contents))[1] == ("Ann Lee", "Lee", 1)


@pytest.mark.parametrize(
    ("value", "number_format", "displayed_label", "answer", "expected_value"),
    [
        (1999, "General", "1999", "2021", 2021),
        (1999, "General", "1999", "007", "007"),
        (42, "00000", "00042", "00007", 7),
        (1.5, "0.00", "1.50", "-96.60", -96.6),
        (1234.5, "$#,##0.00;($#,##0.00)", "$1,234.50", "($2,000.10)", -2000.1),
        (0.5, "0.0%", "50.0%", "7.0%", 0.07),
        (1999, "General", "1999", "12345678901234567", "12345678901234567"),
        (1999, "General", "1999", "nan", "nan"),
        (datetime(2021, 3, 15), "dd/mm/yyyy", "2021-03-15", "1999-12-01", datetime(1999, 12, 1)),
        (datetime(2021, 3, 15), "dd/mm/yyyy", "2021-03-15", "1850-12-01", "1850-12-01"),
        (datetime(2021, 3, 15), "dd/mm/yyyy", "2021-03-15", "1999-12-01 10:00:00", "1999-12-01 10:00:00"),
        (45000, "d/m/y h:mm", "2023-03-15 00:00", "2022-01-02 10:00+02:00", "2022-01-02 10:00+02:00"),
        (0.25, "h:mm", "6:00", "9:30", time(9, 30)),
    ],
)
def test_answer_has_the_type_and_format_of_the_labels(value, number_format, displayed_label, answer, expected_value):
    workbook = make_workbook(["name", "last"], ["a", value], ["b"])
    workbook.active["B2"].number_format = number_format
    table = open_table(pack_parts(read_parts(workbook)), "t", COLUMNS, out := io.BytesIO(), streaming=False)
    table.write_copy(out, lambda rows: [answer] * len(rows))
    assert [row.expected_output for row in table.iter_rows()] == [displayed_label, ""]
    assert read_values(out)[2] == ("b", expected_value)


def test_sheet_is_selected_by_columns_or_name():
    workbook = make_workbook(["notes"])
    for title in ("Old", "New"):
        workbook.create_sheet(title).append(["Name", "Last"])
        workbook[title].append([f"{title} Name"])
    with pytest.raises(InputError, match=r"Old.*New.*--sheet"):
        apply_program(workbook)
    with pytest.raises(InputError, match='no sheet is named "x"'):
        apply_program(workbook, Columns(["name"], "last", "x"))
    filled = openpyxl.load_workbook(apply_program(workbook, Columns(["name"], "last", "new")))
    assert (filled["Old"]["B2"].value, filled["New"]["B2"].value) == (None, "Name")


def test_source_formula_needs_a_cached_value():
    with pytest.raises(InputError, match="cell A2: its formula has no saved value"):
        apply_program(make_workbook(["name", "last"], ['="a b"']))


def test_unpacked_size_over_the_limit_is_rejected(monkeypatch):
    monkeypatch.setattr(package, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more than"):
        apply_program(make_workbook(["name", "last"]))


@pytest.mark.parametrize("out", ["-", "out.csv"])
def test_workbook_output_must_be_a_workbook(out):
    with pytest.raises(InputError, match=r"-o filled\.xlsx"):
        open_table(pack_parts(read_parts(make_workbook(["name", "last"]))), "t", COLUMNS, out, streaming=False)


@pytest.mark.parametrize(
    ("number_format", "answer", "expected_value", "expected_format"),
    [('"Dr "@', "Dr Lee", "Lee", '"Dr "@'), ('"Dr "@', "Lee", "Lee", "General"), (";;;", "Lee", "Lee", "General")],
)
def test_written_cell_displays_the_answer_in_any_format(number_format, answer, expected_value, expected_format):
    workbook = make_workbook(["name", "last"], [f"x {answer}"])
    workbook.active["B2"].number_format = number_format
    cell = openpyxl.load_workbook(apply_program(workbook)).active["B2"]
    assert (cell.value, cell.number_format) == (expected_value, expected_format)


def test_several_columns_are_filled_from_formulas(strings_library, workers):
    def make_row(number, name, *answers):
        formula = f'<c r="A{number}" t="str"><f>INDIRECT("E{number}")</f><v>{name}</v></c>'
        return formula + "".join(
            make_text_cell(f"{column}{number}", item) for column, item in zip("BC", answers, strict=False)
        )

    contents = create_parts(
        make_row(2, "Ann Lee", "Ann", "Lee"), make_row(3, "Bo Park", "Bo", "Park"), make_row(4, "Cy Young")
    )
    contents[SHEET] = contents[SHEET].replace(
        make_text_cell("B1", "b").encode(), (make_text_cell("B1", "b") + make_text_cell("C1", "c")).encode()
    )
    targets, out = [Columns(["a"], "b"), Columns(["a"], "c")], io.BytesIO()
    filled = fill_columns(pack_parts(contents), targets, out, library=strings_library, jobs=workers)
    assert [item.written for item in filled] == [1, 1]
    assert b"Young<" in read_parts(out)[SHEET].split(b'r="C4"')[1]
    assert b"fullCalcOnLoad" in read_parts(out)["xl/workbook.xml"]
