"""Cells that data validation or sheet protection forbids."""

import io

import pytest
from openpyxl.styles import Protection
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from string_programs import COPY_PROGRAM
from workbooks import create_parts, make_text_cell, make_workbook, pack_parts, read_parts, read_values

from asp_playgol import Columns, InputError, Runner, apply_to_table, fill_table
from asp_playgol.fill.abstention.prediction import AbstentionReason
from asp_playgol.io.tables.loading import open_table

COLUMNS = Columns(["a"], "b")


def add_validation(workbook, **options):
    workbook.active.add_data_validation(DataValidation(**{"sqref": "B2:B9", "showErrorMessage": True, **options}))
    return workbook


def open_workbook(contents):
    return open_table(pack_parts(contents), "t.xlsx", COLUMNS, io.BytesIO(), streaming=False)


@pytest.mark.parametrize(
    ("rule", "valid", "invalid"),
    [
        ({"type": "list", "formula1": '"oak, elm"'}, "elm", "Elm"),
        ({"type": "list", "formula1": "'Wood types'!$A$1:$A$2"}, "Oak", "fir"),
        ({"type": "list", "formula1": "woods"}, "elm", "fir"),
        ({"type": "whole", "formula1": "1", "formula2": "10"}, "10", "2.5"),
        ({"type": "whole", "operator": "notBetween", "formula1": "1", "formula2": "10"}, "11", "ten"),
        ({"type": "decimal", "operator": "lessThan", "formula1": "C2"}, "19.5", "20"),
        ({"type": "textLength", "operator": "lessThanOrEqual", "formula1": "3"}, "oak", "birch"),
    ],
)
def test_validation_rejects_only_invalid_answers(rule, valid, invalid):
    workbook = add_validation(make_workbook(["a", "b", "limit"], ["x", None, 5], ["y", None, 20]), **rule)
    sheet = workbook.create_sheet("Wood types")
    sheet["A1"], sheet["A2"], sheet["A3"] = "oak", "elm", "fir"
    workbook.defined_names["Woods"] = DefinedName("Woods", attr_text="'Wood types'!$A$1:$A$2")
    table = open_workbook(read_parts(workbook))
    assert table.find_rejection_reason(valid, 3) is None
    assert f'cell B3 cannot hold "{invalid}": its data validation' in table.find_rejection_reason(invalid, 3)


def test_validation_in_an_extension_applies_to_its_range_only():
    extension = (
        '<extLst><ext xmlns:x14="x" xmlns:xm="y"><x14:dataValidations><x14:dataValidation type="list" '
        'showErrorMessage="1"><x14:formula1><xm:f>One!$A$2:$A$3</xm:f></x14:formula1><xm:sqref>B2</xm:sqref>'
        "</x14:dataValidation></x14:dataValidations></ext></extLst>"
    )
    table = open_workbook(create_parts(make_text_cell("A2", "x"), make_text_cell("A3", "y"), after=extension))
    assert [bool(table.find_rejection_reason(*cell)) for cell in [("y", 2), ("z", 2), ("z", 3)]] == [False, True, False]


def test_formula_that_cannot_be_evaluated_forbids_every_answer():
    workbook = add_validation(make_workbook(["a", "b"], ["x"]), type="custom", formula1="COUNTIF(B:B,B2)=1")
    assert "cannot be evaluated" in open_workbook(read_parts(workbook)).find_rejection_reason("oak", 2)


@pytest.mark.parametrize(("label", "is_rejected"), [("oak", True), ("fir", False)])
def test_rule_without_stop_alert_applies_unless_a_label_breaks_it(label, is_rejected):
    workbook = add_validation(
        make_workbook(["a", "b"], ["x", label], ["y"]), type="list", formula1='"oak"', errorStyle="warning"
    )
    assert bool(open_workbook(read_parts(workbook)).find_rejection_reason("elm", 3)) == is_rejected


def test_fill_names_forbidden_cells_even_with_guess(strings_library, workers):
    labels = [("red oak", "oak"), ("wych elm", "elm"), ("silver birch", "birch")]
    workbook = make_workbook(["a", "b"], *labels, ["white oak"], ["noble fir"], ["field elm"])
    add_validation(workbook, type="list", formula1='"oak,elm,birch"').active.protection.sheet = True
    for cell in ("B5", "B6"):
        workbook.active[cell].protection = Protection(locked=False)
    output = io.BytesIO()
    filled = fill_table(
        pack_parts(read_parts(workbook)), COLUMNS, output, guess=True, library=strings_library, jobs=workers
    )
    assert [row[1] for row in read_values(output)[4:]] == ["oak", None, None]
    assert [
        prediction.row.number
        for prediction in filled.doubted
        if prediction.abstention_reason is AbstentionReason.UNWRITABLE
    ] == [6, 7]
    assert "data validation" in next(note for note in filled.notes if "B6" in note)
    assert "sheet protection" in next(note for note in filled.notes if "B7" in note)


def test_apply_respects_protection():
    protection = '<sheetProtection sheet="1"/><protectedRanges><protectedRange sqref="B3"/></protectedRanges>'
    contents, failures = create_parts(make_text_cell("A2", "x"), make_text_cell("A3", "y"), after=protection), []
    apply_to_table(
        Runner(COPY_PROGRAM), pack_parts(contents), COLUMNS, output := io.BytesIO(), on_failure=failures.append
    )
    assert [row.expected_output for row in open_workbook(read_parts(output)).iter_rows()] == ["", "y"]
    assert [failure.number for failure in failures] == [2]
    with pytest.raises(InputError, match="protection forbids adding"):
        apply_to_table(Runner(COPY_PROGRAM), pack_parts(contents), Columns(["a"], "c"), io.BytesIO())
