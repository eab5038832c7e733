import csv
import io

import pytest

from asp_playgol import Columns, SavedLibrary, fill_table


@pytest.fixture
def fill_options(strings_library, workers):
    """Keyword arguments for the fill functions: the shared library and workers, and a timeout that is not reached."""
    return {"library": strings_library, "jobs": workers, "timeout": 60}


@pytest.fixture
def fill_column(fill_options):
    """A function that fills a table of rows, and returns the report and the target column.

    A labeled row is an (input, label) pair, and an unlabeled one is only its input. `|` separates source cells.
    """

    def run_fill(*rows, **options):
        pairs = [(row, "") if isinstance(row, str) else row for row in rows]
        sources = [f"in{index}" for index in range(1 + pairs[0][0].count("|"))]
        table, output = io.StringIO(), io.BytesIO()
        csv.writer(table).writerows([(*sources, "out"), *((*text.split("|"), label) for text, label in pairs)])
        source = io.BytesIO(table.getvalue().encode())
        filled = fill_table(source, Columns(sources, "out"), output, **(fill_options | options))
        return filled, [row["out"] or "" for row in csv.DictReader(io.StringIO(output.getvalue().decode()))]

    return run_fill


@pytest.fixture
def run_fill_command(cli, strings_library, tmp_path):
    """A function that runs `asp-playgol fill` with the shared library."""
    SavedLibrary("strings", {}, strings_library).save(tmp_path / "library.json")
    return lambda *args, **options: cli("fill", *args, "--library", "library.json", **options)
