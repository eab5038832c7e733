"""Sheet selection, and the rejection of files that are not tables."""

import gzip
import io
import pickle

import pandas as pd
import polars as pl
import pytest
from workbooks import make_workbook, pack_parts, read_parts

from asp_playgol import Columns, InputError
from asp_playgol.fill.lookups import read_lookups
from asp_playgol.ilp.background.table_reader import TableBackground
from asp_playgol.io.tables.loading import open_table

HEADER = ["tree", "genus"]
FRAME = pl.DataFrame({"tree": ["red oak", "wych elm", "noble fir"], "genus": ["oak", "elm", None]})


def open_source(source, sheet=None):
    return open_table(source, "t", Columns(["tree"], "genus", sheet), io.BytesIO(), streaming=False)


def list_inputs(source, sheet=None):
    return [row.input_text for row in open_source(source, sheet).iter_rows()]


@pytest.mark.parametrize(
    ("rows", "state"),
    [([["old"]], "hidden"), ([["old"]], "veryHidden"), ([], "visible"), ([["old", "done"]], "visible")],
)
def test_sheet_that_is_hidden_or_has_nothing_to_fill_is_skipped(rows, state):
    workbook = make_workbook(HEADER, *rows)
    workbook.active.sheet_state = state
    current = workbook.create_sheet("Current")
    current.append(HEADER)
    current.append(["new"])
    assert list_inputs(pack_parts(read_parts(workbook))) == ["new"]
    assert list_inputs(pack_parts(read_parts(workbook)), "Sheet") == [row[0] for row in rows]


def test_hidden_sheet_is_named_if_no_other_fits():
    workbook = make_workbook(HEADER, ["old"])
    workbook.active.sheet_state = "hidden"
    workbook.create_sheet("Cover").append(["Trees"])
    with pytest.raises(InputError, match='only the hidden sheet "Sheet"'):
        open_source(pack_parts(read_parts(workbook)))


def test_summary_sheet_of_pandas_is_skipped():
    frame = pd.DataFrame(FRAME.to_dict(as_series=False))
    with pd.ExcelWriter(data := io.BytesIO()) as writer:
        frame.describe().to_excel(writer, sheet_name="overview")
        frame.to_excel(writer, sheet_name="trees")
    table = open_source(io.BytesIO(data.getvalue()))
    assert [row.input_text for row in table.iter_rows()] == FRAME["tree"].to_list()
    assert '"overview"' in table.notes[0]


@pytest.mark.parametrize(
    ("write", "description"),
    [
        (FRAME.write_ipc, "Feather file"),
        (FRAME.write_json, "a JSON file"),
        (lambda path: path.write_text('[\n  {\n    "tree": "oak"\n  }\n]'), "a JSON file"),
        (lambda path: path.write_text('["oak"]\n["elm"]\n'), "a JSON Lines file"),
        (lambda path: path.write_bytes(gzip.compress(b"tree,genus")), "a gzip archive"),
        (lambda path: path.write_bytes(pickle.dumps(HEADER)), "pickle"),
        (lambda path: path.write_bytes(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(16)), "an xls workbook"),
        (lambda path: path.write_bytes(pack_parts({"content.xml": "<a/>"}).getvalue()), "ods"),
        (lambda path: path.write_text("<html><table></table></html>"), "an HTML file"),
    ],
)
def test_unsupported_format_is_named(tmp_path, write, description):
    write(path := tmp_path / "t.csv")
    with pytest.raises(InputError, match=description):
        open_source(io.BytesIO(path.read_bytes()))
    with pytest.raises(InputError, match=description):
        list(read_lookups(path))
    with pytest.raises(InputError, match=description):
        TableBackground([path])


@pytest.mark.parametrize("first_name", ["PAR1", "ORC", "[id]", "{id}", "<tables>"])
def test_header_that_starts_like_a_signature_is_csv(first_name):
    assert list_inputs(io.BytesIO(f"{first_name},tree,genus\n1,oak,\n".encode())) == ["oak"]
