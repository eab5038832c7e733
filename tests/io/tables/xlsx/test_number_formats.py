from contextlib import suppress
from decimal import Decimal
from random import Random

import pytest

from asp_playgol.io.tables.xlsx.format_codes import BUILT_IN_FORMATS, UnreadableCellError
from asp_playgol.io.tables.xlsx.number_formats import format_cell_number, format_cell_text, parse_displayed_number

PHONE = "[<=9999999]###-####;(###) ###-####"
SCALED = '[>=1000000]0.0,,"M";[>=1000]0.0,"K";0'


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("General", {0: "0", 0.1 + 0.2: "0.3", 4006381333931: "4006381333931", 5e-05: "0.00005", -1e30: "-1E+30"}),
        ("@", {12.5: "12.5", -3: "-3"}),
        (r"00000\-0000", {18104321: "01810-4321"}),
        ('"No. "000', {7: "No. 007", 12345: "No. 12345", -7: "-No. 007"}),
        ("0", {0.5: "1", 2.5: "3", -2.5: "-3", -0.4: "0", 1.23456789012345e19: "12345678901234500000"}),
        ("0.00", {8.125: "8.13", 4.015: "4.02", 1.005: "1.01", -0.004: "0.00", 9.996: "10.00"}),
        ("#,##0.00", {8.5: "8.50", -1234567.891: "-1,234,567.89"}),
        ("#.##", {0: ".", 0.5: ".5", 12: "12."}),
        ("0,000", {5: "0,005"}),
        (".00", {12.5: "12.50"}),
        ('??0.0?"x"', {1.5: "1.5 x"}),
        ("0.0%", {0.07: "7.0%", 1.0045: "100.5%"}),
        (r"0\%", {7: "7%"}),
        ('#,##0,"k"', {1234567: "1,235k"}),
        ("#,##0.00_);[Red](#,##0.00)", {5: "5.00", -5: "(5.00)"}),
        ('+0;-0;"nil"', {1: "+1", -1: "-1", 0: "nil"}),
        ("0;;", {1: "1", -1: "", 0: ""}),
        (BUILT_IN_FORMATS[44], {1234.5: "$1,234.50", -2: "$(2.00)", 0: "$-"}),
        (r"#,##0.00\ [$€-407]", {1234.5: "1,234.50 €"}),
        (r"[$-409][Color 3][$CHF]\ 0", {3: "CHF 3"}),
        ('General" kg"', {2.5: "2.5 kg", -1: "-1 kg"}),
        (PHONE, {5550100: "555-0100", 2125550100: "(212) 555-0100"}),
        (SCALED, {2500000: "2.5M", 1250: "1.3K", 12: "12", -12: "-12"}),
        ('[=0]"-";0.0', {0: "-", 2: "2.0", -2: "-2.0"}),
        ('[<0]"owes "0;0', {-2: "owes 2", 2: "2"}),
        ("0.00E+00", {12345: "1.23E+04", 0.00012: "1.20E-04", 0: "0.00E+00", 9.999: "1.00E+01"}),
        ("##0.0E+0", {12345: "12.3E+3", 0.00012: "120.0E-6", 999999: "1.0E+6"}),
        ("# ?/?", {1.5: "1 1/2", 0.75: "3/4", 2: "2", 0: "0", -1.25: "-1 1/4", 0.999: "1", 1 / 3: "1/3"}),
        ("# ??/16", {2.5: "2  8/16"}),
        ("?/?", {1.5: "3/2"}),
    ],
)
def test_numbers_are_formatted(code, expected):
    assert {value: format_cell_number(value, code) for value in expected} == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("dd/mm/yy", {45000: "2023-03-15", 45000.7: "2023-03-15", 1: "1900-01-01", 61: "1900-03-01"}),
        ('[$-411]ggge"年"m"月"d"日";@', {45000: "2023-03-15"}),
        ("mmm", {45000: "2023-03-15"}),
        ("m/d/yy h:mm AM/PM", {45000: "2023-03-15 00:00", 45000.75: "2023-03-15 18:00"}),
        ("yyyy-mm-dd hh:mm:ss", {45000: "2023-03-15 00:00:00", 45000.4123456: "2023-03-15 09:53:47"}),
        ("yyyy-mm-dd hh:mm:ss.000", {45000.4123456: "2023-03-15 09:53:46.660"}),
        ("hh:mm", {0.395833333333333: "09:30", 45000.5: "12:00"}),
        ("h:mm:ss AM/PM", {0: "12:00:00 AM", 0.75: "6:00:00 PM"}),
        ("[h]:mm", {1.5: "36:00"}),
        ("[mm]:ss", {0.05: "72:00"}),
        ("mm:ss.0", {65.25 / 86400: "01:05.3"}),
    ],
)
def test_dates_are_iso_and_times_are_as_displayed(code, expected):
    assert {value: format_cell_number(value, code) for value in expected} == expected


def test_1904_system_has_later_epoch_and_negative_times():
    assert format_cell_number(0, "d/m/y", from_1904=True) == "1904-01-01"
    assert format_cell_number(-0.5, "[h]:mm", from_1904=True) == "-12:00"
    assert parse_displayed_number("1904-01-03", "d/m/y", from_1904=True) == 2


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("0.00", "x"),
        ('"<"@">"', "<x>"),
        ('0;0;0;"is "@', "is x"),
        (BUILT_IN_FORMATS[44], "x"),
        (";;;", ""),
        ("[odd]0", "x"),
    ],
)
def test_text_is_formatted(code, expected):
    assert format_cell_text("x", code) == expected


@pytest.mark.parametrize(
    ("value", "code"),
    [
        *((1, code) for code in ["[DBNum1]0", "[$-2000401]0", "t0", "[odd]0", '0"', "0 days", "0;0;0;0;0", "0" * 300]),
        *((value, "d/m/y") for value in [-1, 0, 60, 3e6, 1e300]),
        (-0.5, "[h]:mm"),
        (1.5, 'd "days" h:mm'),
        (3.14159265, "# ??/??"),
        (-1, "[>0]0;0"),
        (float("inf"), "0"),
    ],
)
def test_uncertain_display_is_unreadable(value, code):
    with pytest.raises(UnreadableCellError):
        format_cell_number(value, code)


def test_displayed_number_is_close_to_value_and_round_trips():
    random = Random(1)
    for _ in range(500):
        value, decimal_count = random.uniform(-1, 1) * 10 ** random.randint(-3, 9), random.randint(1, 4)
        code = random.choice(["0.", "#,##0.", "000000."]) + "0" * decimal_count
        displayed = format_cell_number(value, code)
        assert abs(Decimal(displayed.replace(",", "")) - Decimal(value)) <= Decimal("0.50001").scaleb(-decimal_count)
        assert format_cell_number(parse_displayed_number(displayed, code, from_1904=False), code) == displayed


def test_random_format_gives_text_or_unreadable_error():
    random, formatted_count = Random(2), 0
    tokens = [*'0#?.,%/;@ -"\\_*1dmyhs', "E+", "General", "AM/PM", "[h]", "[<1]", "[$€-7]", "[Red]", "?/?", "s.0"]
    for _ in range(3000):
        code = "".join(random.choices(tokens, k=random.randint(0, 7)))
        with suppress(UnreadableCellError):
            formatted_count += bool(format_cell_number(random.choice([0, -1, 0.3, 45000.5, 1e308, 5e-324]), code))
            format_cell_text("x", code)
    assert 500 < formatted_count < 3000
