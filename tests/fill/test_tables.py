"""`fill` on CSV files and workbooks."""

import openpyxl
import pytest
from fill.uniform_columns import generate_columns

from asp_playgol import Columns, InputError, fill_table
from asp_playgol.fill.abstention.prediction import AbstentionReason

UNIFORM_COLUMNS = generate_columns(seed=7, row_count=300)


@pytest.mark.parametrize("name", ["last name", "short name", "host", "year", "area code", "code number"])
def test_uniform_column_is_filled_completely(fill_column, name):
    pairs = UNIFORM_COLUMNS[name]
    filled, column = fill_column(*pairs[:3], *(text for text, _ in pairs[3:]))
    assert column == [label for _, label in pairs]
    assert (filled.examples, filled.written, filled.left_blank, filled.doubted) == (3, 297, 0, [])


def test_ambiguous_rows_stay_blank_until_the_requested_row_is_labeled(fill_column):
    examples = [("Ann Lee", "Lee"), ("Bob Marley", "Marley"), ("Carl Jung", "Jung")]
    unlabeled = ["Tim Cook", "John Paul Jones", "Mary Jane Watson"]
    filled, column = fill_column(*examples, *unlabeled)
    assert column[3:] == ["Cook", "", ""]
    assert [(prediction.row.number, prediction.abstention_reason) for prediction in filled.to_fill] == [
        (6, AbstentionReason.DISPUTED)
    ]
    assert fill_column(*examples, *unlabeled, guess=True)[0].left_blank == 0
    assert fill_column(*examples, unlabeled[0], (unlabeled[1], "Jones"), unlabeled[2])[1][3:] == [
        "Cook",
        "Jones",
        "Watson",
    ]


@pytest.mark.parametrize(
    ("template", "labeled_values", "new_value"),
    [
        ("Balance: {}", ["82.51", "7.20", "310.09"], "-26.55"),
        ("Flour {} kg", ["12", "7", "150"], "58.5"),
        ("12 Elm St, {}, TX 48874", ["Boston", "Denver", "Austin"], "New York"),
    ],
)
@pytest.mark.slow
def test_truncated_value_is_never_written(fill_column, template, labeled_values, new_value):
    _, column = fill_column(
        *((template.format(value), value) for value in labeled_values),
        template.format(new_value),
        template.format(labeled_values[0]),
    )
    assert column[3] in ("", new_value)
    assert column[4] == labeled_values[0]


def test_combining_accent_causes_no_abstention(fill_column):
    examples = [("Ada Lovelace", "A. Lovelace"), ("Alan Turing", "A. Turing"), ("Grace Hopper", "G. Hopper")]
    assert fill_column(*examples, "Kurt Go\u0308del")[1][3] == "K. Go\u0308del"


@pytest.mark.slow
def test_saved_program_rejects_another_column_count(run_fill_command, cli, tmp_path):
    (tmp_path / "t.csv").write_text("a,b,c\nAnn,Lee,Ann Lee\nBo,Marley,Bo Marley\nCarl,Wu,Carl Wu\n")
    assert run_fill_command("t.csv", "--from", "a", "--from", "b", "--to", "c", "--save", "p.json").returncode == 0
    for args in (["--lines"], ["--from", "a"]):
        completed = cli("apply", "p.json", "t.csv", *args)
        assert (completed.returncode, completed.stdout) == (2, "")
        assert 'learned from the columns ["a", "b"]' in completed.stderr


def test_rows_without_an_answer_stay_blank_and_empty_rows_are_not_counted(fill_column):
    pairs = UNIFORM_COLUMNS["host"][:20]
    filled, column = fill_column(*pairs[:3], "", "n/a", "x" * 20_000, *(text for text, _ in pairs[3:]))
    assert column[3:] == ["", "", "", *(label for _, label in pairs[3:])]
    assert (filled.blanks, [prediction.row.number for prediction in filled.doubted]) == (19, [6, 7])


def test_label_error_outside_the_search_sample_is_reported(fill_column):
    pairs = [*UNIFORM_COLUMNS["last name"]]
    pairs[250] = ["Ann Lee", "Le"]
    filled, column = fill_column(*pairs, "Tim Cook")
    assert [(prediction.row.number, prediction.answer) for prediction in filled.outliers] == [(252, "Lee")]
    assert (column[250], column[-1]) == ("Le", "Cook")


@pytest.mark.slow
def test_label_error_among_five_rows_is_reported(fill_column):
    filled, column = fill_column(*UNIFORM_COLUMNS["first name"][:4], ("Tom Jones", "Tim"), "Tim Cook")
    assert [(prediction.row.number, prediction.answer) for prediction in filled.outliers] == [(6, "Tom")]
    assert column[-1] == "Tim"


def test_column_with_two_formats_is_filled(fill_column):
    dates = [("03/15/2021", "2021"), ("12/01/1999", "1999"), ("1976-07-04", "1976"), ("2005-11-23", "2005")]
    assert fill_column(*dates, "10/09/2010", "1988-01-30")[1][4:] == ["2010", "1988"]


def test_contradictory_rows_are_reported_by_number(fill_column):
    filled, column = fill_column(("a", "x"), ("a", "y"), "b")
    assert (filled.program, column) == (None, ["x", "y", ""])
    assert "Rows 2 and 3" in filled.reason


def test_column_without_labels_is_rejected(fill_column):
    with pytest.raises(InputError, match="no labeled row"):
        fill_column("a", "b")


def test_command_fills_in_place_and_saves_a_program_for_apply(run_fill_command, cli, tmp_path):
    original_text = "First;Last;Short\r\nAnn;Lee;A. Lee\r\nBob;Marley;B. Marley\r\nCarl;Jung;C. Jung\r\nZoë;Müller;"
    (tmp_path / "t.csv").write_bytes(original_text.encode("cp1252"))
    columns = ["--from", "first", "--from", "last"]
    completed = run_fill_command("t.csv", *columns, "--to", "short", "-o", "t.csv", "--save", "p.json")
    assert (completed.returncode, completed.stdout) == (0, "")
    assert "Filled 1 of 1 blank row from 3 examples." in completed.stderr
    assert (tmp_path / "t.csv").read_bytes() == f"{original_text}Z. Müller".encode("cp1252")
    completed = cli("apply", "p.json", *columns, stdin="last,first\nCook,Tim\n")
    assert completed.stdout == "last,first,short\nCook,Tim,T. Cook\n"


@pytest.mark.slow
def test_command_exits_1_if_rows_stay_blank(run_fill_command):
    table = "in,out\nab@cd,cd\nefg@hij,hij\nk@lmno,lmno\n\x1b[2J,\n"
    completed = run_fill_command("-", "--from", "in", "--to", "out", stdin=table)
    assert (completed.returncode, completed.stdout) == (1, table)
    assert "row 5" in completed.stderr
    assert "\x1b" not in completed.stderr


def test_workbook_answers_are_numeric_if_the_labels_are(fill_options, tmp_path):
    workbook = openpyxl.Workbook()
    for row in [("date", "year"), *((text, int(year)) for text, year in UNIFORM_COLUMNS["year"][:3]), ["01/02/2003"]]:
        workbook.active.append(row)
    workbook.save(path := tmp_path / "t.xlsx")
    fill_table(path, Columns(["date"], "year"), path, **fill_options)
    assert openpyxl.load_workbook(path).active["B5"].value == 2003


def test_save_path_must_differ_from_the_table(cli):
    completed = cli("fill", "t.csv", "--from", "a", "--to", "b", "--save", "t.csv")
    assert completed.returncode == 2
    assert "a file of its own" in completed.stderr


def test_workbook_is_filled_from_displayed_values_and_unreadable_rows_are_reported(fill_options, tmp_path):
    workbook = openpyxl.Workbook()
    labeled = [(941031208, "94103"), (606140077, "60614"), (331395521, "33139"), ("#REF!", "10001")]
    for row in [("code", "zip"), *labeled, [18104321], ["#N/A"], [], ["Total"]]:
        workbook.active.append(row)
    for cell in workbook.active["A"]:
        cell.number_format = r"00000\-0000"
    workbook.save(path := tmp_path / "t.xlsx")
    filled = fill_table(path, Columns(["code"], "zip"), path, **fill_options)
    assert [cell.value for cell in openpyxl.load_workbook(path).active["B"]][5:] == ["01810", None, None, None]
    assert (filled.examples, filled.left_blank, filled.to_fill) == (3, 1, [])
    assert [(prediction.row.number, prediction.abstention_reason) for prediction in filled.doubted] == [
        (7, AbstentionReason.UNREADABLE)
    ]
    assert 'Row 5 was not read: cell A5: it holds the error "#REF!".' in filled.notes
