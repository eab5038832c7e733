"""Abstention, label noise and active learning, in `fill` and in saved programs."""

import io
import json
from random import Random

import openpyxl
import pytest
from fill.uniform_columns import generate_columns

from asp_playgol import Columns, DoubtingRunner, InputError, apply_to_table, fill_columns, read_program
from asp_playgol.fill.abstention.prediction import AbstentionReason

SURNAMES = [("Ann Lee", "Lee"), ("Bob Marley", "Marley"), ("Carl Jung", "Jung")]


def test_shorter_timeout_writes_no_additional_cells(fill_column):
    rows = [("15/03/2021", "2021-03-15"), ("25/11/2019", "2019-11-25"), "5/4/2018", "9/12/2018"]
    full_column = fill_column(*rows)[1]
    for timeout in (0.001, 0.01, 0.03, 0.1):
        assert all(
            cell in ("", full_cell)
            for cell, full_cell in zip(fill_column(*rows, timeout=timeout)[1], full_column, strict=True)
        )


@pytest.mark.slow
def test_all_typos_are_reported_at_five_percent_noise(fill_column):
    pairs, random = generate_columns(seed=3, row_count=2000)["short name"], Random(1)
    typo_indices = sorted(random.sample(range(1990), 100))
    labeled = [
        (text, label[:-2] + label[-1] + "x" if index in typo_indices else label)
        for index, (text, label) in enumerate(pairs[:1990])
    ]
    filled, column = fill_column(*labeled, *(text for text, _ in pairs[1990:]))
    assert [(prediction.row.number - 2, prediction.answer) for prediction in filled.outliers] == [
        (index, pairs[index][1]) for index in typo_indices
    ]
    assert column[1990:] == [label for _, label in pairs[1990:]]


def test_factor_is_learned_despite_a_typo(fill_column):
    labeled = [(str(number), f"{number * 1.25:.2f}") for number in Random(2).sample(range(10, 900), 30)]
    filled, column = fill_column(("5", "62.5"), *labeled, "1000")
    assert ([prediction.answer for prediction in filled.outliers], column[-1]) == (["6.25"], "1250.00")


def test_rare_class_is_not_a_label_error(fill_column):
    filled, column = fill_column(*[("M", "Male")] * 3, ("F", "Female"), "F", "M")
    assert (filled.outliers, column[4:]) == ([], ["Female", "Male"])


@pytest.mark.slow
def test_underivable_label_suggests_a_lookup(fill_column):
    filled, _ = fill_column(
        ("Ann Lee", "Oslo Ann"),
        ("Bo Wu", "Kyiv Bo"),
        ("Cy Fox", "Lima Cy"),
        ("Di Roy", "Bern Di"),
        ("Ed Ng", "Doha Ed"),
        ("Flo Ek", "Riga Flo"),
        ("Gus Oz", "Suva Gus"),
        "Hal Po",
    )
    assert "--lookup" in filled.reason
    assert "typing" not in filled.reason


@pytest.mark.slow
def test_active_learning_finds_a_threshold(fill_column):
    expected_labels = {str(score): "pass" if score >= 53 else "fail" for score in range(20, 100, 2)}
    labeled = ["90", "20", "76", "34"]
    for _ in range(4):
        filled, column = fill_column(
            *((score, expected_labels[score]) if score in labeled else score for score in expected_labels)
        )
        labeled += [prediction.row.input_text for prediction in filled.to_fill]
    assert column == list(expected_labels.values())


def test_saved_program_abstains_and_holds_no_labeled_row(fill_column, cli, tmp_path):
    fill_column(*SURNAMES, "Tim Cook", "John Paul Jones", save=tmp_path / "p.json")
    assert "Marley" not in (tmp_path / "p.json").read_text()
    default_run, guessing_run = (
        cli("apply", "p.json", *flags, stdin="Al Gore\nMary Jane Watson\n") for flags in ([], ["--guess"])
    )
    assert (default_run.returncode, default_run.stdout) == (1, "Gore\n\n")
    assert 'line 2: "Mary Jane Watson" is uncertain' in default_run.stderr
    assert (guessing_run.returncode, guessing_run.stdout.split()[-1]) == (0, "Watson")
    assert (
        cli("apply", "p.json", "--from", "a", stdin="a\nMary Jane Watson\nAl Gore\n").stdout
        == "a,out\nMary Jane Watson,\nAl Gore,Gore\n"
    )


def test_apply_does_not_truncate_a_name(fill_column):
    program = fill_column(*SURNAMES, "Tim Cook")[0].program
    assert DoubtingRunner(program)("James O'Brien") in ("O'Brien", None)


@pytest.mark.parametrize(
    ("invalid_values", "message"),
    [
        ({"shapes": [1]}, r"`doubts.shapes\[0\]` must be a string, found 1"),
        ({"outputs": []}, "`doubts.outputs` is empty"),
        ({"rivals": [{}]}, r"`doubts.rivals\[0\].clauses` is missing"),
        ({"cost": None}, "`doubts.cost` must be an integer"),
    ],
)
@pytest.mark.sampled
def test_invalid_abstention_evidence_is_rejected(fill_column, tmp_path, invalid_values, message):
    fill_column(*SURNAMES, save=(path := tmp_path / "p.json"))
    document = json.loads(path.read_text())
    path.write_text(json.dumps(document | {"doubts": document["doubts"] | invalid_values}))
    with pytest.raises(InputError, match=f"p.json: the key {message}"):
        read_program(path)


def test_cells_and_words_are_looked_up(fill_column, tmp_path):
    (tmp_path / "codes.csv").write_text(
        "code;town;land\nOSL;Oslo;Norway\nLIM;Lima;Peru\nRIX;Riga;Latvia\nX;A;B\nX;C;D\n"
    )
    lookups = [tmp_path / "codes.csv"]
    assert fill_column(("OSL", "Norway"), "rix", "X", "SUV", lookups=lookups)[1][1:] == ["Latvia", "", ""]
    assert (
        fill_column(("12-OSL", "12 to Oslo"), ("345-LIM", "345 to Lima"), "6-RIX", lookups=lookups)[1][2] == "6 to Riga"
    )


def test_several_columns_are_filled_and_saved(run_fill_command, tmp_path):
    (tmp_path / "t.csv").write_text(
        "name,first,last\nAnn Lee,Ann,Lee\nBob Marley,Bob,Marley\nCarl Jung,,Jung\nTim Cook,,\n"
    )
    columns = ["t.csv", "--from", "name", "--to", "first", "--to", "last"]
    completed = run_fill_command(*columns, "--save", "a.json", "--save", "b.json")
    assert (completed.returncode, completed.stdout.splitlines()[3:]) == (
        0,
        ["Carl Jung,Carl,Jung", "Tim Cook,Tim,Cook"],
    )
    assert [read_program(tmp_path / name).task for name in ("a.json", "b.json")] == ["first", "last"]
    assert "one --save for each --to" in run_fill_command(*columns, "--save", "a.json").stderr


def test_several_columns_of_a_workbook_are_filled(fill_options, tmp_path):
    workbook = openpyxl.Workbook()
    for row in [("n", "twice", "label"), (14, 28, "#14"), (301, 602, "#301"), (57, 114, "#57"), (9,)]:
        workbook.active.append(row)
    workbook.save(path := tmp_path / "t.xlsx")
    fill_columns(path, [Columns(["n"], "twice"), Columns(["n"], "label")], path, **fill_options)
    assert [cell.value for cell in openpyxl.load_workbook(path).active[5]] == [9, 18, "#9"]


def test_overfitted_program_writes_no_cell(fill_column):
    filled, column = fill_column(("k3x9-q", "9k"), ("ab-77z", "za"), "m5y2-r", "cd-11w")
    assert column[2:] == ["", ""]
    assert {prediction.abstention_reason for prediction in filled.doubted} <= {
        AbstentionReason.OVERFITTED,
        AbstentionReason.DISPUTED,
        AbstentionReason.NO_ANSWER,
    }


def test_literal_that_may_come_from_the_input_is_not_written_for_another_input(fill_column):
    labeled = [(f"v01sec{letter}", f"Volume one, section {letter}") for letter in "bdfg"]
    assert fill_column(*labeled, "v01secab", "v03seck")[1][-1] == ""


def test_apply_withholds_a_number_after_another_decimal_mark(fill_column):
    runner = DoubtingRunner(fill_column(("12.99", "13"), ("4.2", "4"), ("107.51", "108"), "3.3")[0].program)
    assert runner("1.250") == "1"
    assert runner.run_on_texts(["1.250", "12,50", "7"]) == [None, None, "7"]


def test_later_table_row_makes_an_earlier_number_ambiguous(fill_column, monkeypatch):
    monkeypatch.setattr("asp_playgol.io.tables.loading.SAMPLE_BYTES", 16)  # so that the table is streamed
    runner, output = (
        DoubtingRunner(fill_column(("12.99", "13"), ("4.2", "4"), ("107.51", "108"), "3.3")[0].program),
        io.BytesIO(),
    )
    apply_to_table(runner, io.BytesIO(b"k;x\na;1.250\nb;7\nc;8\nd;12,50\n"), Columns(["x"], "y"), output)
    assert output.getvalue().split() == [b"k;x;y", b"a;1.250;", b"b;7;7", b"c;8;8", b"d;12,50;"]


@pytest.mark.slow
def test_label_that_no_program_explains_becomes_an_exception(fill_column):
    labeled = [("8.40K", "8400"), ("61.75K", "61750"), ("3.10M", "3100000"), ("450", "450")]
    filled, column = fill_column(*labeled, "120.30K", "12.05M", ("1.10T", "1100000000000"), "999")
    assert column[4:] == ["120300", "12050000", "1100000000000", "999"]
    assert [outlier.row.number for outlier in filled.outliers] == [8]


@pytest.mark.slow
def test_label_of_a_known_pattern_is_no_exception(fill_column):
    assert fill_column(*SURNAMES, "Tim Cook", ("Ada King", "Countess of Lovelace"))[1][3] == ""
