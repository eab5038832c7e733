"""How the headers, cells and sheets of a table become facts."""

from random import Random

import openpyxl
import pandas as pd
import pytest

from asp_playgol.ilp.background.grounding import Background
from asp_playgol.ilp.background.table_cells import parse_column
from asp_playgol.ilp.background.table_reader import TableBackground
from asp_playgol.io.tables.headers import find_header_index

FRAME = pd.DataFrame({"tree": ["oak", "elm", "fir", "yew"], "height": [30, 25, 40, 12], "felled": list("ynyn")})


def read_facts(path):
    return dict(TableBackground([path]).merge_into(Background()).facts)


def parse_texts(*texts):
    return parse_column("c", texts, range(2, len(texts) + 2))


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("names", [["tree", "height", "felled"], ["tree", "felled"], ["tree"]])
def test_first_row_below_a_pandas_header_is_data(tmp_path, suffix, names):
    path, frame = tmp_path / f"t{suffix}", FRAME[names]
    if suffix == ".csv":
        frame.to_csv(path)
    else:
        frame.to_excel(path)
    assert read_facts(path)["tree", 2] == list(enumerate(FRAME["tree"]))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (",kind,soil|oak,hard,clay|fir,soft,sand", 0),
        ("tree,,height|oak,x,30|fir,y,40", 0),
        (",kind,height|0,,|1,soft,40|2,hard,30|3,hard,9", 0),
        ("tree,height|oak,30,a remark|fir,40|elm,25", 0),
        ("Survey,,|,,|,kind,height|0,hard,30|1,soft,40", 2),
        ("Site,North,|tree,kind,height|oak,hard,30|fir,soft,40", 1),
        (",Size,Size|tree,height,girth|oak,30,4|fir,40,3", 1),
        ("Site,North,|,,|tree,2023,2024|oak,30,31|fir,40,42", 2),
        ("Survey,,|tree,2023,2024|oak,30,31|fir,40,42", 1),
        ("tree,kind,remark|oak,hard,|fir,soft,|elm,hard,old", 0),
    ],
)
def test_header_is_found_without_names(text, expected):
    assert find_header_index([line.split(",") for line in text.split("|")]) == expected


def test_header_of_a_sparse_pandas_frame_is_its_first_row():
    rng = Random(5)
    for _ in range(200):
        width = rng.randint(1, 5)
        rows = [[str(index), *rng.choices(["", "oak", "elm", "3", "4.5"], k=width)] for index in range(12)]
        assert find_header_index([["", *"abcde"[:width]], *rows]) == 0, rows


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["EU", "NA", "SA", ""], ["EU", "NA", "SA", None]),
        (["EMEA", "NA", "APAC"], ["EMEA", "NA", "APAC"]),
        (["Fe", "Na", "K", "N/A"], ["Fe", "Na", "K", None]),
        (["YES", "NA", "NO"], ["YES", None, "NO"]),
        (["oak", "NA", "nan"], ["oak", None, None]),
        (["\uff13", "NA", "4"], [3, None, 4]),
        (["$5", "€5", "5%"], ["$5", "€5", "5%"]),
        (["5%", "0.05"], ["5%", "0.05"]),
        (["5%", "0", "7 %"], [5, 0, 7]),
        (["$5", "6", "-$7", "$-8", "($9)", "\u20131,200"], [5, 6, -7, -8, -9, -1200]),
    ],
)
def test_cell_type_is_inferred_from_its_column(texts, expected):
    assert parse_texts(*texts).values == expected


@pytest.mark.parametrize("classes", [["EU", "SA", "NA"], [*"1212121212", "other"]])
def test_every_class_gets_a_task(tmp_path, classes):
    pd.DataFrame({"size": range(len(classes)), "group": classes}).to_csv(path := tmp_path / "t.csv", index=False)
    tasks = TableBackground([path]).extract_tasks("group", [], None)
    assert (len(tasks), list(tasks[0].query)) == (3, [])


@pytest.mark.parametrize(
    ("first_row", "heights"), [(",m,", [30, 25]), ("[-],[m],[y/n]", [30, 25]), ("ash,tall,y", ["tall", "30", "25"])]
)
def test_row_of_units_is_skipped(tmp_path, first_row, heights):
    (path := tmp_path / "t.csv").write_text(f"tree,height,felled\n{first_row}\noak,30,y\nelm,25,n\n")
    assert [height for _, height in read_facts(path)["height", 2]] == heights
    assert "row 2" in TableBackground([path]).merge_into(Background()).notes[0].lower()


def test_sheets_that_are_not_tables_are_skipped(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "t.xlsx") as writer:
        FRAME.describe().to_excel(writer, sheet_name="overview")
        FRAME.to_excel(writer, sheet_name="trees", index=False)
        FRAME.to_excel(writer, sheet_name="backup", index=False)
        writer.book["backup"].sheet_state = "hidden"
        writer.book.create_sheet("Cover").append(["Tree survey"])
        notes = writer.book.create_sheet("Notes")
        notes["A1"], notes["A2"] = "Notes", "Heights are given in metres."
        writer.book["trees"].append(["Total", 107])
    FRAME.to_csv(tmp_path / "t.csv", index=False)
    assert read_facts(path) == read_facts(tmp_path / "t.csv")
    assert sum("was skipped" in note for note in TableBackground([path]).merge_into(Background()).notes) == 4
    assert len(TableBackground([path]).extract_tasks("felled", [], "trees")) == 1


def test_numbers_keep_the_digits_that_their_format_hides(tmp_path):
    workbook = openpyxl.Workbook()
    for row in [["tree", "height"], ["oak", 0.4], ["elm", 0.2]]:
        workbook.active.append(row)
    workbook.save(tmp_path / "plain.xlsx")
    for cell in workbook.active["B"]:
        cell.number_format = "0"
    workbook.save(tmp_path / "rounded.xlsx")
    assert read_facts(tmp_path / "rounded.xlsx")["height", 2] == read_facts(tmp_path / "plain.xlsx")["height", 2]
