"""A saved program reveals no labeled value, and the data that it holds is listed."""

import json
import re
from pathlib import Path
from random import Random

import pytest

from asp_playgol import DoubtingRunner, InputError, read_program
from asp_playgol.fill.features.transformation import extract_transformation_features
from asp_playgol.fill.stored_data import format_save_notes, list_stored_data


@pytest.fixture
def fill_and_read(fill_column, tmp_path):
    """A function that fills rows with `save`, and returns the saved program and the text of its file."""

    def run_fill(*rows, **options):
        fill_column(*rows, save=tmp_path / "p.json", **options)
        return read_program(tmp_path / "p.json"), (tmp_path / "p.json").read_text()

    return run_fill


@pytest.mark.parametrize("template", ["{0}-{1}-{2}", "***-**-{2}", "{0}"])
@pytest.mark.slow
def test_different_identifiers_give_the_same_file(fill_and_read, template):
    files = set()
    for seed in range(10, 14):
        numbers = list(map(str, Random(seed).sample(range(10**8, 10**9), 8)))
        labeled = [(number, template.format(number[:3], number[3:5], number[5:])) for number in numbers[:4]]
        program, text = fill_and_read(*labeled, *numbers[4:])
        files.add(text)
        assert list_stored_data(program) == []
    assert len(files) == 1


@pytest.mark.slow
def test_no_threshold_or_bound_is_a_labeled_number(fill_and_read, fill_column):
    labeled = {"18250": "low", "23917": "low", "40000": "mid", "51873": "mid", "77419": "high", "96384": "high"}
    program, text = fill_and_read(*labeled.items(), "45000")
    assert not set(re.findall(r"[0-9]+", text)) & labeled.keys()
    texts = [str(number) for number in range(10_001, 110_000, 1997)]
    applied, filled = DoubtingRunner(program).run_on_texts(texts), fill_column(*labeled.items(), *texts)[1][6:]
    assert all(answer in (None, cell) for answer, cell in zip(applied, filled, strict=True))
    assert {"low", "mid", "high"} <= set(applied)
    assert '"mid"' in " ".join(list_stored_data(program))


def test_value_shared_by_all_labeled_rows_is_neither_saved_nor_assumed(fill_and_read):
    labeled = [("884213907|Ida Berg", "Berg"), ("884213907|Tom Okafor", "Okafor"), ("884213907|Priya Nair", "Nair")]
    program, text = fill_and_read(*labeled, "884213907|Max Roth")
    assert "884213907" not in text
    assert DoubtingRunner(program)(["112233445", "Nora Walsh"]) is None
    assert "answers only with --guess" in format_save_notes(program, "p.json")[-1]


def test_unit_is_saved_and_listed(fill_and_read):
    program, _ = fill_and_read(("12 kg", "12"), ("3.5 kg", "3.5"), ("80 kg", "80"), "250 g")
    assert DoubtingRunner(program).run_on_texts(["7 kg", "7 g"]) == ["7", None]
    assert '"kg"' in format_save_notes(program, "p.json")[0]


def test_alternative_programs_hold_no_labeled_row(fill_and_read):
    labeled = [("Ida Berg", "Berg"), ("Tom Okafor", "Okafor"), ("Ida Berg", "Berg"), ("Priya Berg", "Berg")]
    program, text = fill_and_read(*labeled, "Tom Okafor", "Ida Berg", "Max Roth")
    assert not re.search("berg|okafor|priya", text, re.IGNORECASE)
    assert DoubtingRunner(program)("Max Roth") == "Roth"


def test_lookup_tables_are_listed_with_row_counts(fill_and_read, tmp_path):
    (tmp_path / "codes.csv").write_text("code,town\nOSL,Oslo\nLIM,Lima\nRIX,Riga\n")
    program, _ = fill_and_read(("OSL", "Oslo"), "RIX", lookups=[tmp_path / "codes.csv"])
    assert "a look-up table of 4 rows" in list_stored_data(program)[0]  # with the header
    program, _ = fill_and_read(("N", "north"), ("S", "south"), ("N", "north"), "S")
    assert re.search("table of 2 rows|north", " ".join(list_stored_data(program)))


def test_migration_removes_labeled_thresholds(tmp_path):
    sample = Path(__file__).parents[1] / "samples" / "fill-rivals-2.json"
    read_program(sample).save(tmp_path / "p.json")
    assert "'36'" in sample.read_text()
    assert not re.search("'36'|'12'|typed", (tmp_path / "p.json").read_text())
    assert DoubtingRunner(tmp_path / "p.json").run_on_texts(["2", "13", "35", "90"]) == ["small", None, None, "large"]


def test_missing_evidence_key_is_reported(fill_and_read, tmp_path):
    document = json.loads(fill_and_read(("Ida Berg", "Berg"), ("Tom Okafor", "Okafor"))[1])
    del document["doubts"]["shapes"]
    (tmp_path / "p.json").write_text(json.dumps(document))
    with pytest.raises(InputError, match=r"p.json: the key `doubts.shapes` is missing"):
        read_program(tmp_path / "p.json")


def test_stored_feature_phrases_do_not_change():
    assert extract_transformation_features("Mary Jane, 12.5 box", "(Mar, Mary Mary 12 1 cats)") == {
        *("changes something", "counts one in the plural", "splits a name", "splits a word", "splits a number"),
        *("shortens a word", "drops a word", "joins pieces", "has letters", "repeats a word", "has ,"),
        *("starts with (", "ends with )", "cuts before ."),
    }
