"""Reading the worksheets that other programs write, and skipping the cells that must not be filled."""

import io

import pytest
from string_programs import COPY_PROGRAM
from workbooks import SHEET, create_parts, make_text_cell, make_workbook, pack_parts, read_parts, read_values

from asp_playgol import Columns, InputError, Runner, apply_to_table
from asp_playgol.io.tables.loading import open_table
from asp_playgol.io.tables.xlsx.package import WorkbookPackage
from asp_playgol.io.tables.xlsx.references import can_read_column
from asp_playgol.io.tables.xlsx.selection import select_tables

COLUMNS = Columns(["a"], "b")
READABLE_CELL = make_text_cell("A3", "good")
FORMULA = '<c r="A2"><f>1+1</f><v>2</v></c>'


def open_workbook(contents, columns=COLUMNS):
    return open_table(pack_parts(contents), "t.xlsx", columns, io.BytesIO(), streaming=False)


def read_inputs(contents):
    return [row.unreadable_reason or row.input_text for row in open_workbook(contents).iter_rows()]


def copy_column(contents, columns=COLUMNS):
    """Copy column a into b. Return the new parts, the numbers of the failed rows, and the notes."""
    output, failures = io.BytesIO(), []
    _, notes = apply_to_table(Runner(COPY_PROGRAM), pack_parts(contents), columns, output, on_failure=failures.append)
    return read_parts(output), [failure.number for failure in failures], " ".join(notes)


def read_outputs(contents):
    return {row.number: row.expected_output for row in open_workbook(contents).iter_rows() if row.expected_output}


@pytest.mark.parametrize(
    ("number_format", "value", "expected"),
    [
        (r"00000\-0000", 18104321, "01810-4321"),
        (4, 8.5, "8.50"),
        (10, 0.125, "12.50%"),
        *((number, 45000, "2023-03-15") for number in [14, 27, 31, 34, 55, 58, 81]),
        (22, 45000, "2023-03-15 00:00"),
        (55, 0.5, "12:00:00"),
        (46, 1.5, "36:00:00"),
    ],
)
def test_number_is_read_in_the_format_of_its_style(number_format, value, expected):
    contents = create_parts(f'<c r="A2" s="1"><v>{value}</v></c>', formats=[number_format])
    assert read_outputs(copy_column(contents)[0]) == {2: expected}


def test_dates_use_the_epoch_of_the_workbook():
    rows = '<c r="A2" s="1"><v>1</v></c>', '<c r="A3" s="1" t="d"><v>2023-03-15T00:00:00Z</v></c>'
    contents = create_parts(*rows, formats=[14], settings='<workbookPr date1904="true"/>')
    assert read_inputs(contents) == ["1904-01-02", "2023-03-15"]


@pytest.mark.parametrize(
    ("item", "expected"),
    [
        ("<t>Unit_x005F_x0020_Price</t>", "Unit_x0020_Price"),
        ("<t>Unit_x0020_Price</t>", "Unit Price"),
        ("<t>max005F_b</t>", "max005F_b"),
        ("<t>ok _xD83D__xDC4D_</t>", "ok 👍"),
        ('<r><t>東</t></r><r><rPr><b/></rPr><t>京</t></r><rPh sb="0" eb="2"><t>トウキョウ</t></rPh>', "東京"),
    ],
)
def test_text_is_unescaped_once_and_round_trips(item, expected):
    rows = '<c r="A2" t="s"><v>0</v></c>', f'<c r="A3" t="inlineStr"><is>{item}</is></c>'
    assert read_outputs(copy_column(create_parts(*rows, strings=f"<si>{item}</si>"))[0]) == {2: expected, 3: expected}


@pytest.mark.parametrize(
    ("cell", "options", "cause"),
    [
        ('<c r="A2" t="e"><f>NA()</f><v>#N/A</v></c>', {}, "#N/A"),
        ('<c r="A2" t="e" vm="1"><v>#VALUE!</v></c>', {}, "#VALUE!"),
        ('<c r="A2"><f t="shared" si="0"/></c>', {}, "no saved value"),
        (FORMULA, {"settings": '<calcPr fullCalcOnLoad="1"/>'}, "out of date"),
        (FORMULA, {"settings": '<calcPr calcMode="manual" calcCompleted="0"/>'}, "out of date"),
        (FORMULA, {"after": '<sheetCalcPr fullCalcOnLoad="true"/>'}, "out of date"),
        ('<c r="A2" s="1"><v>1</v></c>', {"formats": [59]}, "number format"),
        ('<c r="A2" s="9"><v>1</v></c>', {}, "number format"),
        ('<c r="A2"><v>1,5</v></c>', {}, "damaged value"),
        (make_text_cell("A2", "_xD83D_"), {}, "half of a surrogate pair"),
        (
            '<c r="A2"><v>1</v></c>',
            {
                "dxfs": '<dxf><numFmt numFmtId="9" formatCode="0%"/></dxf>',
                "after": '<conditionalFormatting sqref="A2:A9"><cfRule dxfId="0"/></conditionalFormatting>',
            },
            "conditional",
        ),
    ],
)
def test_unreadable_cell_gets_no_answer(cell, options, cause):
    after, failed, _ = copy_column(create_parts(cell, READABLE_CELL, **options))
    assert (read_outputs(after), failed) == ({3: "good"}, [2])
    with pytest.raises(InputError, match=f"cell A2: .*{cause}"):
        copy_column(create_parts(cell, **options))


def test_all_cells_of_a_stale_array_formula_are_unreadable():
    rows = (
        '<c r="A2"><f t="array" ref="A2:A3">C2:C3</f><v>0</v></c>',
        '<c r="A3"><v>0</v></c>',
        make_text_cell("A4", "x"),
    )
    assert read_inputs(create_parts(*rows)) == ["0", "0", "x"]
    stale = open_workbook(create_parts(*rows, settings='<calcPr fullCalcOnLoad="1"/>'))
    assert [bool(row.unreadable_reason) for row in stale.iter_rows()] == [True, True, False]


def test_formula_that_reads_the_filled_column_is_stale_in_the_output():
    def fill_twice(formula):
        header = make_text_cell("B1", "b")
        contents = create_parts(make_text_cell("A2", "Ann") + f'<c r="C2" t="str"><f>{formula}</f><v>Hi </v></c>')
        contents[SHEET] = contents[SHEET].replace(header.encode(), (header + make_text_cell("C1", "c")).encode())
        return copy_column(copy_column(contents)[0], Columns(["c"], "d"))

    assert fill_twice("UPPER(Z2)")[1] == []
    with pytest.raises(InputError, match=r"cell C2: .*out of date"):
        fill_twice('"Hi "&amp;B2')


@pytest.mark.parametrize(
    "formula", ["B2", "$b$2", "SUM(A1:C1)", "SUM(B:B)", "COUNTA(2:2)", "T[b]", "tax*2", 'INDIRECT("B2")', "A1:D!C1"]
)
def test_column_dependency_check_is_conservative(formula):
    assert can_read_column(formula, 1)
    assert not can_read_column("IF(A2=\"B2\",'B 2'!C2*1.5,SUM($C$1:D9))", 1)


@pytest.mark.parametrize(
    ("second", "third", "options"),
    [
        ('<c r="B2" t="str"><f t="array" ref="B2:B3">""</f><v></v></c>', '<c r="B3" t="str"><v></v></c>', {}),
        ('<c r="B2" t="str" cm="1"><f t="array" ref="B2:C3">""</f><v></v></c>', "", {}),
        ('<c r="B2"><f t="shared" ref="B2:B3" si="0">C2</f></c>', '<c r="B3"><f t="shared" si="0"/></c>', {}),
        ('<c r="B2" t="e"><v>#N/A</v></c>', '<c r="B3" s="1"><v>5</v></c>', {"formats": [";;;"]}),
        ("", "", {"after": '<mergeCells><mergeCell ref="B2:B3"/></mergeCells>'}),
        ("", "", {"after": '<mergeCells><mergeCell ref="A2:B2"/><mergeCell ref="A3:C3"/></mergeCells>'}),
    ],
)
def test_occupied_cells_that_display_nothing_are_skipped(second, third, options):
    before = create_parts(
        make_text_cell("A2", "x") + second, make_text_cell("A3", "y") + third, make_text_cell("A4", "z"), **options
    )
    after, _, notes = copy_column(before)
    assert [row.number for row in open_workbook(before).iter_rows()] == [4]
    assert after[SHEET].count(b"xml:space") == 1
    assert "rows 2, 3" in notes


def test_merged_source_cell_applies_to_all_its_rows():
    merged = '<mergeCells><mergeCell ref="A2:A6"/></mergeCells>'
    contents = create_parts(make_text_cell("A2", "x"), make_text_cell("A3", "hidden"), None, "", after=merged)
    contents[SHEET] = contents[SHEET].replace(b'<row r="5"></row>', b'<row r="5"/>')
    assert read_outputs(copy_column(contents)[0]) == dict.fromkeys(range(2, 7), "x")


def test_merged_ranges_over_the_limit_are_rejected():
    columns = "".join(f'<mergeCell ref="{letter}A:{letter}A"/>' for letter in "ABCDEFGHIJKLMNOPQRST")
    with pytest.raises(InputError, match="merged cells span more than the limit"):
        open_workbook(create_parts(after=f"<mergeCells>{columns}</mergeCells>"))


def test_merged_header_is_not_a_data_row():
    workbook = make_workbook(["a"], [], ["x"])
    workbook.active.merge_cells("A1:A2")
    assert read_values(pack_parts(copy_column(read_parts(workbook))[0])) == [("a", "b"), (None, None), ("x", "x")]


@pytest.mark.parametrize(
    ("last", "table"),
    [("", 'ref="A1:B4" totalsRowCount="1"'), ('<c r="C4"><f>SUM(C2:C3)</f></c>', None)],
)
def test_totals_row_is_skipped(last, table):
    after, _, notes = copy_column(
        create_parts(
            make_text_cell("A2", "x"), make_text_cell("A3", "y"), make_text_cell("A4", "all") + last, table=table
        )
    )
    assert (read_outputs(after), notes) == ({2: "x", 3: "y"}, "Left alone, as they hold totals: 1 (row 4).")


def move_directory(name, xml):
    return name.replace("xl/", "Report 1/"), xml.replace(b"xl/", b"report%201/")


def use_strict_namespaces(name, xml):
    xml = xml.replace(b"schemas.openxmlformats.org/spreadsheetml/2006", b"purl.oclc.org/ooxml/spreadsheetml")
    return name, xml.replace(b"schemas.openxmlformats.org/officeDocument/2006", b"purl.oclc.org/ooxml/officeDocument")


def use_backslashes(name, xml):
    return name.replace("/", "\\"), b"\xef\xbb\xbf" + xml


@pytest.mark.parametrize("transform_part", [move_directory, use_strict_namespaces, use_backslashes])
def test_parts_are_found_through_relationships(transform_part):
    rows = '<c r="A2" t="s"><v>0</v></c>', '<c r="A3" s="1"><v>8.5</v></c>'
    contents = create_parts(*rows, strings="<si><t>x</t></si>", formats=[4])
    before = dict(transform_part(*part) for part in contents.items())
    after = copy_column(before)[0]
    assert read_outputs(after) == {2: "x", 3: "8.50"}
    assert sum(after[name] != data for name, data in before.items()) == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda contents: {"mimetype": b"application/vnd.oasis.opendocument.spreadsheet"}, "Save it as xlsx"),
        (lambda contents: contents | {"xl/workbook.xml": b"<document/>"}, "Save it as xlsx"),
        (lambda contents: contents | {SHEET: b"<!DOCTYPE x>" + contents[SHEET]}, "document type"),
        (lambda contents: contents | {SHEET: contents[SHEET].decode().encode("utf-16")}, "not in UTF-8"),
    ],
)
def test_unsupported_package_error_states_the_cause(change, message):
    with pytest.raises(InputError, match=message):
        open_workbook(change(create_parts(make_text_cell("A2", "x"))))


def test_header_is_found_without_column_names():
    package = WorkbookPackage(
        "t.xlsx", pack_parts(read_parts(make_workbook(["Staff"], ["name", "age"], ["Ann", 41]))).getvalue()
    )
    [(sheet, header)], _ = select_tables(package)
    assert (header.names, [row.cells for row in sheet.iter_rows()][header.row_index + 1 :]) == (
        ["name", "age"],
        [{0: "Ann", 1: "41"}],
    )
