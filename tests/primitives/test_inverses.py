"""The constants that the inverses of the value and list primitives deduce."""

from random import Random

import pytest

from asp_playgol import DomainSpec

STRINGS = DomainSpec.find("strings").load()
LISTS = DomainSpec.find("lists").load()

# Each key lists calls that must be candidates, separated by semicolons. Its value has the examples.
CASES = {
    "multiply_by 2.54;write_number 0.0": {"12 in": "30.5 cm", "7.5 in": "19.1 cm", "140 in": "355.6 cm"},
    "add_amount -32;multiply_by 5/9": {"50": "10.0", "99": "37.2", "-13": "-25.0", "451": "232.8"},
    "multiply_by 1.07;write_number $#,##0.00": {"1200": "$1,284.00", "19.99": "$21.39", "315.5": "$337.59"},
    "multiply_by -1;add_amount 2031": {"1984": "47", "2003": "28", "1950": "81"},
    "multiply_by 0.04;round_up_to 1": {"26": "2", "740": "30", "305": "13", "1001": "41"},
    "round_down_to 20;add_amount 19": {"47": "40-59", "123": "120-139", "78": "60-79"},
    "round_down_to 100+1": {"1200": "1101", "1777": "1701", "1450": "1401", "1302": "1301"},
    "limit_to <=100": {"140": "100", "37": "37", "215": "100", "82": "82"},
    "remainder_by 24": {"100": "4", "59": "11", "333": "21", "230": "14"},
    "take_part size": {"-12.5": "12.50", "7.25": "7.25", "-301": "301.00"},
    "write_number 0.0K": {"1520": "1.5K", "2400000": "2.4M", "87300": "87.3K"},
    "write_number 0.00E+00": {"1523": "1.52E+03", "98100": "9.81E+04"},
    "combine_next a;combine_next a*b": {"3\x1f77\x1f12.5": "37.5", "8\x1f41\x1f2.2": "17.6", "5\x1f9\x1f30.1": "150.5"},
    "combine_next a+b": {"4, 9, 21": "34", "50, 7": "57", "11, 2, 80, 6": "99"},
    "multiply_by 16;combine_next a+b": {"7 lb 3 oz": "115", "2 lb 15 oz": "47", "11 lb 0 oz": "176"},
    "multiply_by 12;multiply_by 2.54": {"5 ft 7 in": "170.2", "6 ft 1 in": "185.4", "4 ft 11 in": "149.9"},
    "combine_next max": {"53 10": "53", "7 88": "88", "140 62": "140"},
    "read_count words": {"a b c": "3", "one": "1", "to be or not": "4", "x y": "2"},
    "multiply_by 60;write_duration {H}h {mm}m": {"125": "2h 05m", "611": "10h 11m", "99": "1h 39m"},
    "time_until_next days": {"2021-03-01 2021-04-11": "41", "2020-02-01 2020-09-03": "215"},
    "read_date dmy;write_date {MMMM} {d:th}": {"23/04/2019": "April 23rd", "01/12/2020": "December 1st"},
    "add_amount 45 days": {"2021-03-01": "2021-04-15", "2020-12-20": "2021-02-03", "2019-07-31": "2019-09-14"},
    "round_down_to 1 month;add_amount 1 month;add_amount -1 day": {
        "2021-02-11": "2021-02-28",
        "2020-12-20": "2020-12-31",
        "2019-04-03": "2019-04-30",
    },
    "round_down_to 15 minutes": {"10:44": "10:30", "07:16": "07:15", "23:59": "23:45"},
    "is_below 50;is_at_least 50;write_text pass": {"12": "fail", "48": "fail", "53": "pass", "91": "pass"},
    "is_multiple_of 2": {"12": "even", "7": "odd", "30": "even", "91": "odd"},
    "has_word late;write_text chase": {"a late fee": "chase", "paid now": "ok", "so late": "chase", "all paid": "ok"},
    "has_word kg;multiply_by 1000": {"2 kg": "2000", "350 g": "350", "17 kg": "17000", "41 g": "41", "5 kg": "5000"},
    'look_up_word {"n": "North", "s": "South"}': {"N 4": "North 4", "S 9": "South 9", "N 7": "North 7"},
    "skip_optional www.": {"www.a.example": "a.example", "b.example": "b.example", "www.cd.example": "cd.example"},
    "read_unaccented german": {"Köln": "Koeln", "Bonn": "Bonn"},
}


def deduce_constants(domain, inputs, outputs):
    return domain.propose_constants(list(map(domain.read_initial_state, inputs)), list(outputs), [])


@pytest.mark.parametrize("calls_text", CASES)
@pytest.mark.sampled
def test_value_constants_are_deduced(calls_text):
    constants = deduce_constants(STRINGS, CASES[calls_text], CASES[calls_text].values())
    calls = [call.split(" ", 1) for call in calls_text.split(";")]
    assert [[name, constant] for name, constant in calls if constant not in constants.get(name, {})] == []


def test_unrelated_numbers_get_no_arithmetic():
    constants = deduce_constants(STRINGS, ["17", "402", "88", "961"], ["530", "12", "774", "209"])
    assert not constants.keys() & {"multiply_by", "add_amount", "write_number", "write_date"}


@pytest.mark.slow
def test_random_examples_give_constants_that_the_primitives_accept():
    random = Random(0)
    tokens = [
        "0",
        "1",
        "12",
        "-7",
        "3.50",
        "1,200",
        "9e99",
        "1e-99",
        "9" * 99,
        "2021-03-04",
        "0001-01-01",
        "9999-12-31",
    ]
    tokens += ["10:30", "May", "kg", "$", "%", "(", "{", "}", "\x1f", " ", " ", " ", "é", "²", "٣"]
    for _ in range(25):
        count, width = random.randint(1, 4), random.randint(0, 3)
        inputs, outputs = (["".join(random.choices(tokens, k=width)) for _ in range(count)] for _ in range(2))
        for name, costs in deduce_constants(STRINGS, inputs, outputs).items():
            assert name in STRINGS.curried
            assert all(type(constant) is str and cost >= 0 for constant, cost in costs.items())


def test_product_beyond_the_range_of_floats_is_ignored():
    inputs = [" ".join([f"{digit * 90}e99"] * 3) for digit in "123"]
    assert "multiply_by" not in deduce_constants(STRINGS, inputs, ["17", "402", "88"])


@pytest.mark.parametrize(
    ("function", "name", "constant"),
    [
        (lambda items: [item + 17 for item in items], "copy_as", "plus 17"),
        (lambda items: [item for item in items if item % 3 == 0], "copy_if", "multiple 3"),
        (lambda items: [*items, 77], "write_number", 77),
        (lambda items: [items[0] * items[-1]], "write_as", "first times last"),
    ],
)
def test_list_constants_are_deduced(function, name, constant):
    inputs = [Random(seed).sample(range(40), 7) for seed in range(6)]
    assert constant in deduce_constants(LISTS, inputs, map(function, inputs))[name]
