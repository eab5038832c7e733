"""The files that `fill` saves or preserves, and the arguments that it accepts."""

import io
from dataclasses import replace

import pytest

from asp_playgol import Columns, InputError, fill_columns, fill_table

TABLE = b"tree,genus\nred oak,oak\nwych elm,elm\nsilver birch,birch\nnoble fir,\nred oak,\n"
COLUMNS = Columns(["tree"], "genus")


def test_timed_out_search_keeps_earlier_program_and_output(fill_options, tmp_path):
    output, program = tmp_path / "out.csv", tmp_path / "p.json"
    assert fill_table(io.BytesIO(TABLE), COLUMNS, output, save=program, **fill_options).written == 2
    original_contents = output.read_bytes(), program.read_bytes()

    class TimedOutExecutor:
        """Runs the real search and reports it as timed out, which a real timeout does only on some runs."""

        def map(self, *arguments):
            return [(index, replace(result, timed_out=True)) for index, result in executor.map(*arguments)]

    executor, fill_options["jobs"] = fill_options["jobs"], TimedOutExecutor()
    filled = fill_table(io.BytesIO(TABLE), COLUMNS, output, save=program, **fill_options)
    assert (output.read_bytes(), program.read_bytes()) == original_contents
    assert sum("was not written" in note and "timed out" in note for note in filled.notes) == 2
    filled = fill_table(io.BytesIO(TABLE), COLUMNS, io.BytesIO(), save=tmp_path / "new.json", **fill_options)
    assert "answers only with --guess" in filled.notes[-1]


def test_saving_names_the_lookup_table(fill_column, tmp_path):
    (lookup := tmp_path / "genera.csv").write_text("tree,genus\noak,Quercus\nelm,Ulmus\nfir,Abies\nyew,Taxus\n")
    filled, column = fill_column(
        ("oak", "Quercus"), ("elm", "Ulmus"), "fir", lookups=str(lookup), save=tmp_path / "p.json"
    )
    assert column[-1] == "Abies"
    assert any("p.json holds this data" in note and "look-up table" in note for note in filled.notes)


def test_single_values_and_iterables_are_accepted(fill_options, tmp_path):
    targets = (Columns(iter(["tree"]), name) for name in ["genus"])
    [filled] = fill_columns(io.BytesIO(TABLE), targets, io.BytesIO(), saves=str(tmp_path / "p.json"), **fill_options)
    assert (filled.written, (tmp_path / "p.json").exists()) == (2, True)
    assert Columns("tree", "genus") == COLUMNS


@pytest.mark.parametrize(
    ("parameter", "value"),
    [
        ("source", None),
        ("source", io.StringIO("tree,genus")),
        ("columns", "tree"),
        ("out", 3),
        ("save", True),
        ("guess", "no"),
        ("timeout", "5"),
        ("lookups", [{"oak": "Quercus"}]),
        ("library", "library.json"),
        ("jobs", "2"),
        ("progress", None),
    ],
)
def test_wrong_argument_type_names_its_parameter(fill_options, parameter, value):
    arguments = {"source": io.BytesIO(TABLE), "columns": COLUMNS, "out": io.BytesIO(), **fill_options, parameter: value}
    with pytest.raises(InputError, match=f"^{parameter}: expected"):
        fill_table(**arguments)


@pytest.mark.parametrize("arguments", [(3, "genus"), (["tree", 1], "genus"), ("tree", ["genus"]), ("a", "b", 0)])
def test_column_names_must_be_strings(arguments):
    with pytest.raises(InputError, match="expected a string"):
        Columns(*arguments)
