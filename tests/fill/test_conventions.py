"""Conventions that depend on the whole column: date order, decimal mark, sign, time zone and column names."""

import decimal
import io

import pandas as pd
import pytest
from string_programs import make_program

from asp_playgol import (
    Columns,
    DomainSpec,
    DoubtingRunner,
    InputError,
    apply_to_lines,
    apply_to_table,
    fill_frame,
    to_python,
)
from asp_playgol.fill.abstention.prediction import AbstentionReason

DAY_FIRST = [("28/02/2017", "2017-02-28"), ("05/06/2022", "2022-06-05"), ("9/1/2015", "2015-01-09")]
MONTHS = [("28/02/2017", "02"), ("05/06/2022", "06"), ("19/11/2015", "11")]
ROUNDED = [("12.99", "13"), ("4.2", "4"), ("107.51", "108")]
DOUBLED = [("14.25", "28.50"), ("-3.10", "-6.20"), ("907.00", "1814.00"), ("61.33", "122.66")]
PRICES = [("$44.10", "44.10"), ("$7.25", "7.25"), ("$310.99", "310.99")]


def apply_lines(program, texts):
    output = io.BytesIO()
    apply_to_lines(DoubtingRunner(program), io.BytesIO("\n".join([*texts, ""]).encode()), output)
    return output.getvalue().decode().splitlines()


def apply_table(program, texts):
    output, source = io.BytesIO(), "\n".join(["key;x", *(f"k;{text}" for text in texts), ""])
    apply_to_table(DoubtingRunner(program), io.BytesIO(source.encode()), Columns(["x"], "y"), output)
    return [line.rpartition(";")[2] for line in output.getvalue().decode().splitlines()[1:]]


@pytest.mark.parametrize(
    ("labeled", "ambiguous", "unambiguous", "contradiction"),
    [
        (DAY_FIRST, ("07/08/2020", "2020-08-07"), ("23/08/2020", "2020-08-23"), "08/23/2020"),
        (MONTHS, ("07/08/2020", "08"), ("23/08/2020", "08"), "08/23/2020"),
        (ROUNDED, ("1.250", "1"), ("7.75", "8"), "12,50"),
    ],
)
@pytest.mark.sampled
def test_contradiction_in_the_last_row_withholds_the_ambiguous_first_row(
    fill_column, monkeypatch, labeled, ambiguous, unambiguous, contradiction
):
    monkeypatch.setattr("asp_playgol.io.tables.loading.SAMPLE_BYTES", 64)  # so that the table is streamed
    monkeypatch.setattr("asp_playgol.io.streams._BLOCK_BYTES", 512)
    texts = [ambiguous[0], *[unambiguous[0]] * 1200]
    program = fill_column(*labeled, unambiguous[0])[0].program
    for apply_program in (apply_lines, apply_table):
        assert apply_program(program, texts) == [ambiguous[1], *[unambiguous[1]] * 1200]
        assert apply_program(program, [*texts, contradiction]) == ["", *[unambiguous[1]] * 1200, ""]
    filled, column = fill_column(*labeled, *texts, contradiction)
    assert column[3:5] == ["", unambiguous[1]]
    assert filled.doubted[0].abstention_reason is AbstentionReason.AMBIGUOUS


def test_frame_with_both_date_orders_has_no_ambiguous_date_written(fill_options):
    frame = pd.DataFrame([*DAY_FIRST, ("07/08/2020", None), ("08/23/2020", None), ("04/04/2020", None)])
    frame.columns = ["date", "iso"]
    column = fill_frame(frame, "date", "iso", **fill_options).frame["iso"]
    assert pd.isna(column[3])
    assert column[5] == "2020-04-04"


def test_answer_that_is_equal_in_both_date_orders_is_written():
    year = make_program("f(A,B):-read_date(A,C,dmy),write_date(C,B,'{yyyy}').")
    day = make_program("f(A,B):-read_date(A,C,dmy),write_date(C,B,'{d}').")
    assert apply_lines(year, ["07/08/2020", "08/23/2021"]) == ["2020", ""]
    assert apply_lines(day, ["07/08/2020", "08/23/2021", "23/08/2021"]) == ["", "", "23"]


def test_lines_are_streamed_until_one_is_ambiguous():
    output, written_before_read = io.BytesIO(), []

    class SlowSource(io.BytesIO):
        def read1(self, size):
            written_before_read.append(output.getvalue())
            return self.readline()

    day = make_program("f(A,B):-read_date(A,C,dmy),write_date(C,B,'{d}').")
    apply_to_lines(DoubtingRunner(day), SlowSource(b"23/08/2020\n07/08/2020\n24/08/2020\n"), output)
    assert written_before_read == [b"", b"23\n", b"23\n", b"23\n"]
    assert output.getvalue() == b"23\n7\n24\n"


@pytest.mark.parametrize("labeled", [DOUBLED, PRICES], ids=["computed", "copied"])
def test_sign_or_qualifier_is_preserved_or_the_answer_is_withheld(fill_column, labeled):
    negative = ["\u2013$8.00", "\u2014$8.00", "EUR-8.00", "$8.00-", "($8.00)", "- $8.00", "net-8.00", "fee ($8.00)"]
    qualified = ["--$8.00", "<$8.00", "~$8.00", "$8.00 CR", "$8.00+", "about $8.00", "≥ $8.00"]
    filled, column = fill_column(*labeled, *negative, *qualified)
    for answers in (column[len(labeled) :], apply_lines(filled.program, [*negative, *qualified])):
        assert not {"8.00", "16.00"} & set(answers)
        assert not any(answers[len(negative) :]) or labeled is PRICES
    assert labeled is PRICES or column[4:9] == ["-16.00"] * 5


def test_qualifier_that_the_labels_ignore_is_ignored(fill_column):
    labeled = [("~2.5 km", "2500"), ("~11 km", "11000"), ("~0.75 km", "750")]
    assert fill_column(*labeled, "~4 km", "<4 km")[1][3:] == ["4000", ""]


def test_zone_offsets_are_applied_if_the_labels_apply_them(fill_column):
    labeled = [
        ("2022-03-04T10:15:00+02:00", "2022-03-04 08:15"),
        ("2021-11-20T23:40:00-05:00", "2021-11-21 04:40"),
        ("2020-07-09T06:05:00+01:00", "2020-07-09 05:05"),
    ]
    filled, column = fill_column(*labeled, "2023-01-01T03:00:00+05:30", "2023-01-01 03:00 PST", "2023-01-01 03:00 IST")
    assert column[3:] == ["2022-12-31 21:30", "2023-01-01 11:00", ""]
    exec(to_python(filled.program), module := {"__name__": "exported"})
    assert module["out"]("2023-01-01T03:00:00-01:00") == "2023-01-01 04:00"


@pytest.mark.parametrize("zone", ["Z", "+02:00", " EST"])
@pytest.mark.parametrize("answers", [("10:15", "23:40", "06:05", "17:20"), ("10am", "11pm", "6am", "5pm")])
@pytest.mark.sampled
def test_untested_time_zone_is_not_ignored(fill_column, zone, answers):
    times = ["2022-03-04T10:15:00", "2021-11-20T23:40:00", "2020-07-09T06:05:00", "2019-05-06T17:20:00"]
    texts = [times[3] + zone, times[3] + "+05:00", times[3] + " PST"]
    labeled = [(time + zone, answer) for time, answer in zip(times[:3], answers, strict=False)]
    for filled, column in (fill_column(*labeled, texts[0]), fill_column(*labeled, *texts)):
        for written in (column[3:], apply_lines(filled.program, texts)):
            assert written[0] == answers[3]
            assert answers[3] not in written[1:]


def test_source_columns_match_by_their_saved_names(fill_column):
    labeled = [("Ida|Berg", "i.berg"), ("Tom|Okafor", "t.okafor"), ("Priya|Nair", "p.nair")]
    runner = DoubtingRunner(fill_column(*labeled, "Max|Roth")[0].program)

    def apply_columns(header, sources):
        output = io.BytesIO()
        apply_to_table(runner, io.BytesIO(f"{header}\nWalsh,Nora\n".encode()), Columns(sources, "mail"), output)
        return output.getvalue().decode().split(",")[-1].strip()

    assert apply_columns("in1,in0", ["in1", "in0"]) == "n.walsh"
    assert apply_columns("IN1,In0", ["IN1", "In0"]) == "n.walsh"
    assert apply_columns("family,given", ["given", "family"]) == "n.walsh"
    assert apply_columns("family,in0", ["in0", "family"]) == "n.walsh"
    with pytest.raises(InputError, match='"in0" must be --from number 1'):
        apply_columns("family,in0", ["family", "in0"])


@pytest.mark.parametrize(
    ("answer", "name"),
    [("Okafor Tom ", "space"), ("Okafor  Tom", "space"), ("Okafor\xa0Tom", "no-break space")],
)
def test_stray_whitespace_in_one_label_is_reported_and_ignored(fill_column, answer, name):
    filled, column = fill_column(
        ("Ida Berg", "Berg Ida"), ("Tom Okafor", answer), ("Priya Nair", "Nair Priya"), "Max Roth"
    )
    assert column[1::2] == [answer, "Roth Max"]
    assert any(f"Row 3 has a stray {name} in" in note for note in filled.notes)


def test_padding_in_one_label_is_preserved(fill_column):
    filled, column = fill_column(("7", " 7"), ("12", "12"), ("34", "34"), "8")
    assert column[3] in ("", " 8")
    assert not filled.notes


def test_decimal_context_changes_no_constant():
    inputs, outputs = ["1.5", "20.25", "300"], ["7654322.62", "7654341.37", "7654621.12"]
    domain = DomainSpec.find("strings").load()
    states = list(map(domain.read_initial_state, inputs))
    with decimal.localcontext(prec=3, rounding=decimal.ROUND_UP, traps=[decimal.Inexact, decimal.Rounded]):
        assert "7654321.12" in domain.deduce_constants(states, outputs, [])["add_amount"]
