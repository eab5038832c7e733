"""The semantics of each value primitive in the interpreter, in compiled code, in a Python export and in SWI-Prolog."""

import calendar
from datetime import date, timedelta
from random import Random

import pytest
from support import needs_prolog, run_prolog

from asp_playgol import DomainSpec, Runner, SavedProgram, explain, to_python
from asp_playgol.domain.interpreter import Interpreter
from asp_playgol.logic.clauses import format_clause, format_term
from asp_playgol.logic.program import Call, to_clauses
from asp_playgol.primitives.values import VALUE_PRIMITIVES

STRINGS = DomainSpec.find("strings").load()
READ_NUMBER = "read_number 1,234.5"
READ_DATE = "read_date dmy"
WRITE_NUMBER = "write_number 0.####"
WRITE_DATE = "write_date {yyyy}-{MM}-{dd}"
WRITE_TIME = "write_date {HH}:{mm}:{ss}"

# Each key lists the calls of a program, separated by semicolons. Its value has the expected output for each input.
CASES = {
    f"{READ_NUMBER};{WRITE_NUMBER}": {
        "-$1,234.50 due": "-1234.5",
        "(80.25)": "-80.25",
        "12.50-": "-12.5",
        "Ann (1914)": "1914",
        "A-12": "12",
        "\N{MINUS SIGN}.5": "-0.5",
        "1.5E3": "1500",
        "12,34,567": "1234567",
        "1'000": "1000",
        "none": None,
        "9" * 200: None,
    },
    f"{READ_NUMBER};write_number 0.00": {
        **{f"{dash}5": "-5.00" for dash in "-\u2010\u2011\u2012\u2013\u2014\u2015\u2212\ufe58\ufe63\uff0d"},
        **dict.fromkeys(("EUR-5", "KES-5.00", "kr-5", "-CHF 5", "-US$5", "\u2013₩5", "$-5", "5-", "($5)"), "-5.00"),
        **dict.fromkeys(("<b>5</b>", "lot-5", "5-7", "5 - 7", "Ann - 5", "5 Dr Lee Road", "+5", "GBP 5"), "5.00"),
        **dict.fromkeys(("--$5", "+-5", "- 5", "<5", ">= $5", "≤5", "~5", "±5", "about 5", "<5 of 8", "EUR - 5")),
        **dict.fromkeys(("5 CR", "5.00dr", "5\u2013", "5- EUR", "5 -", "5+", "(5%)", "EUR (5)", "5e\u22123")),
    },
    f"read_number ~1,234.5;combine_next a+b;{WRITE_NUMBER}": {"~5\x1f<2": "7", "-1 2 CR": "1"},
    f"skip1;skip1;skip1;read_distance -;{WRITE_NUMBER}": {"abcd": "3", "a-bc": "1", "ab\x1fc": "0"},
    **{
        f"{prefix}{name} Ab;write_text y": dict.fromkeys(passing, "y") | dict.fromkeys(failing)
        for name, holding, others in (
            ("cell_equals", ["Ab\x1fc"], ["ab"]),
            ("cell_equals_folded", ["aB"], ["abc"]),
            ("cell_contains", ["xAbc"], ["ab\x1fAb"]),
            ("cell_contains_folded", ["xaBc"], ["ba"]),
            ("cell_precedes", ["Aa"], ["Ab", "a"]),
            ("cell_is_longer", ["abc"], ["ab\x1fc"]),
        )
        for prefix, passing, failing in (("", holding, others), ("not_", others, holding))
    },
    f"read_duration h:m;{WRITE_NUMBER}": {"-1:30": None, "<2h": None, "1:30": "5400"},
    f"read_duration ~h:m;combine_next a+b;{WRITE_NUMBER}": {"~1h\x1f~1m": "3660"},
    f"read_date any;{WRITE_TIME}": {
        **dict.fromkeys(("09:30Z", "09:30 UTC", "09:30:00+00:00", "09:30-11:00", "09:30 GET"), "09:30:00"),
        **dict.fromkeys(("09:30+02:00", "09:30:00 -0500", "9:30 am EST", "09:30 IST", "09:30 Asia/Tokyo")),
    },
    f"read_date any local;{WRITE_TIME}": {"09:30+02:00": "09:30:00", "09:30 IST": "09:30:00"},
    f"read_date any utc;{WRITE_DATE};{WRITE_TIME}": {
        "2022-03-01T01:30+05:30": "2022-02-2820:00:00",
        "2022-03-01T01:30-03:00": "2022-03-0104:30:00",
        "2022-03-01 01:30:00.25-03": "2022-03-0104:30:00",
        "20220301T013000-0300": "2022-03-0104:30:00",
        "2022-03-01 01:30 (GMT+2)": "2022-02-2823:30:00",
        "2022-03-01\x1f11:30 pm\x1fPST": "2022-03-0207:30:00",
        "Tue Mar 1 01:30:00 CET 2022": "2022-03-0100:30:00",
        "01:30 EST 1 March 2022": "2022-03-0106:30:00",
        "2022-03-01 01:30 CST": None,
        "2022-03-01 01:30": None,
    },
    f"read_date any utc;time_until_next seconds;{WRITE_NUMBER}": {"10:00+01:00\x1f10:00Z": "3600"},
    f"read_number 1.234,5;{WRITE_NUMBER}": {"1.234,56 €": "1234.56"},
    f"read_number 1 234,5;{WRITE_NUMBER}": {"12\xa0345,6": "12345.6"},
    f"read_number 1.2K;{WRITE_NUMBER}": {"1.5M": "1500000", "12%": "0.12", "3 km": "3"},
    f"{READ_NUMBER};write_number $#,##0.00": {"2.675": "$2.68", "-1234567": "-$1,234,567.00", "-0.001": "$0.00"},
    f"{READ_NUMBER};write_number (#.##0,0)": {"-1234.55": "(1.234,6)", "3": "3,0"},
    f"{READ_NUMBER};write_number +000.0#": {"7": "+007.0", "-7.125": "-007.13"},
    f"{READ_NUMBER};write_number ___0.0__": {"-7.25": "  -7.25 "},
    f"{READ_NUMBER};write_number 0.0E+00": {"9960": "1.0E+04", "-0.00123": "-1.2E-03", "0": "0.0E+00"},
    f"{READ_NUMBER};write_number $0.0K": {"950": "$950", "999960": "$1.0M", "2500000000": "$2.5B"},
    f"skip1;{READ_NUMBER};{WRITE_NUMBER}": {"-12": "-12", "12": None},
    f"{READ_DATE};write_date {{k}} {{W}} {{U}} {{c}} {{B}} {{EEEEEE}}": {"2021-08-15 00:10": "24 3 34 1 2 Su"},
    f"{READ_NUMBER};write_number #.00": {"0.5": ".50"},
    f"{READ_NUMBER};write_number 0th": {"1": "1st", "112": "112th", "23": "23rd"},
    f"{READ_NUMBER};round_nearest_to 0.25;{WRITE_NUMBER}": {"1.125": "1.25", "-1.125": "-1.25"},
    f"{READ_NUMBER};round_down_to 50+1;{WRITE_NUMBER};write_text -;add_amount 49;{WRITE_NUMBER}": {
        "150": "101-150",
        "151": "151-200",
    },
    f"{READ_NUMBER};round_up_to 10;{WRITE_NUMBER}": {"10": "10", "-19": "-10"},
    f"{READ_NUMBER};round_inward_to 1;{WRITE_NUMBER}": {"-1.9": "-1"},
    f"{READ_NUMBER};add_amount -32;multiply_by 5/9;{WRITE_NUMBER}": {"212": "100"},
    f"{READ_NUMBER};take_part size;limit_to <=100;remainder_by 7;{WRITE_NUMBER}": {"-9": "2", "500": "2"},
    f"{READ_NUMBER};combine_next a;combine_next a-b%;{WRITE_NUMBER}": {"80\x1f1\x1f25": "60", "80\x1f1": None},
    f"{READ_NUMBER};combine_next a/b;{WRITE_NUMBER}": {"1 of 8": "0.125", "1 of 0": None},
    f"read_count words;{WRITE_NUMBER}": {"a b  c\x1fd": "3"},
    f"read_count ,;{WRITE_NUMBER}": {"a,b,c": "2"},
    "skip_optional www.;copy1": {"www.a.example": "a", "ww.b": "w", "www.": None},
    "copy_number 1,234.5": {"was -1,200.50, now 3": "-1,200.50"},
    "read_unaccented german;copy1;copy1;copy1;copy1": {"Öle\u0301": "Oele", "Łódź": "Lodz"},
    f"{READ_DATE};{WRITE_DATE}": {
        "3/4/21": "2021-04-03",
        "Thursday 26 Oct 2017": "2017-10-26",
        "March 3rd, 1999": "1999-03-03",
        "1. März 2009": "2009-03-01",
        "5 de agosto de 2001": "2001-08-05",
        "15-Dec-95": "1995-12-15",
        "20120512": "2012-05-12",
        "8\x1fMay\x1f2001": "2001-05-08",
        "10.2.14.90 [17/Oct/1983:17:16:54 +0000]": "1983-10-17",
        "Mon Jan 5 10:30:00 UTC 2020": "2020-01-05",
        "31 June 2020": None,
        "12/25/2020": None,
        "May 2020": None,
    },
    f"read_date mdy 1930;{WRITE_DATE}": {"3/4/45": "1945-03-04"},
    f"read_date unix;{WRITE_DATE};{WRITE_TIME}": {"880154793": "1997-11-2123:26:33"},
    f"read_date serial;{WRITE_DATE};{WRITE_TIME}": {"44270.75": "2021-03-1518:00:00"},
    f"read_date yd;{WRITE_DATE}": {"2020-366": "2020-12-31", "2021-366": None},
    f"{READ_DATE};{WRITE_TIME}": {
        "12:05 am": "00:05:00",
        "3pm": "15:00:00",
        "1/2/2020 at 9.30 p.m.": "21:30:00",
        "1/2/2020": None,
    },
    f"read_date hm;{WRITE_TIME}": {"521": "05:21:00", "2460": None},
    f"{READ_DATE};write_date {{EEE}} {{d:th}} {{MMMM:fr:title}} Q{{Q}} {{YYYY}}-W{{ww}} {{DDD}} {{h}}{{a:lower}}": {
        "2021-01-03 00:10": "Sun 3rd Janvier Q1 2020-W53 003 12am"
    },
    f"{READ_DATE};round_nearest_to 30 minutes;{WRITE_DATE};{WRITE_TIME}": {"2009-03-06 23:45": "2009-03-0700:00:00"},
    f"{READ_DATE};round_down_to 2 hours+1 hour;{WRITE_TIME}": {"00:30": "23:00:00"},
    f"{READ_DATE};round_down_to 1 week;{WRITE_DATE}": {"1991-03-31": "1991-03-25"},
    f"{READ_DATE};round_down_to 1 quarter;{WRITE_DATE}": {"May 2020": "2020-04-01"},
    f"{READ_DATE};add_amount 1 month;{WRITE_DATE}": {"2020-01-31": "2020-02-29"},
    f"{READ_DATE};add_amount 1 workday;{WRITE_DATE}": {"2021-01-01": "2021-01-04", "2021-01-02": "2021-01-04"},
    f"{READ_DATE};add_amount -1 workday;{WRITE_DATE}": {"2021-01-04": "2021-01-01", "2021-01-03": "2021-01-01"},
    f"{READ_DATE};add_amount 999999999 days;{WRITE_DATE}": {"2021-01-04": None},
    f"{READ_DATE};combine_next days;{WRITE_DATE}": {"2020-12-30\x1f3": "2021-01-02"},
    f"{READ_DATE};time_until_next days;{WRITE_NUMBER}": {"2020-02-01\x1f2020-03-01": "29"},
    f"{READ_DATE};time_until_next workdays;{WRITE_NUMBER}": {"2021-01-01\x1f2021-01-04": "2"},
    f"{READ_DATE};time_until_next years;{WRITE_NUMBER}": {"2000-03-02 to 2020-03-01": "19"},
    f"{READ_DATE};time_until_next seconds;write_duration {{H}}:{{mm}}": {"22:30-06:05": "7:35"},
    f"read_duration h:m;combine_next a+b;{WRITE_NUMBER}": {"1h 30m\x1f0:01": "5460", "1 day, 2.5 hours + 1s": "95401"},
    f"{READ_DATE};take_part e;is_above 5;write_text weekend": {"2021-01-02": "weekend", "2021-01-04": None},
    "is_at_least 1;is_below 3;is_unequal_to 2;is_at_most 2;is_equal_to 1;copy1": {"1": "1", "2": None, "x": None},
    "is_multiple_of 2;is_no_multiple_of 4;copy1": {"6": "6", "-2": "-", "8": None, "3": None, "x": None},
    "read_date any;write_date {yyyy}-{MM}": {"Q3 2021": "2021-07", "2021-q4": "2021-10", "Q5 2021": None},
    "has_word late;lacks_word paid;has_text #;lacks_text !;copy1": {"#1 LATE": "#", "#1 later": None},
    'look_up_cell {"new york": "NY", "1": "true"}': {" New  York": "NY", "1": "true", "New": None},
    'look_up_word {"fr": "France"};copy1': {"FR-1": "France-", "FRA-1": None},
    f"{READ_NUMBER};skip1;{WRITE_NUMBER}": {"1 x": None},
    f"{READ_NUMBER};write_number ?": {"1": None},
}


def parse_definitions(calls_text, name="f"):
    parts = [call.partition(" ") for call in calls_text.split(";")]
    body = tuple(Call(primitive, constant or None, primitive in STRINGS.tests) for primitive, _, constant in parts)
    return {name: (body,)}


def build_program(calls_text):
    return SavedProgram("strings", {}, "f", "f", tuple(to_clauses(parse_definitions(calls_text))))


def interpret_program(definitions, name, input_text):
    state = STRINGS.read_initial_state(input_text)
    return STRINGS.to_output_value(Interpreter(STRINGS, definitions).find_first_answer(Call(name), state))


@pytest.mark.parametrize("calls_text", CASES)
@pytest.mark.sampled
def test_interpreter_compiler_and_python_export_return_the_expected_output(calls_text):
    program = build_program(calls_text)
    runner = Runner(program)
    module = {"__name__": "export"}
    exec(to_python(program), module)
    for input_text, expected in CASES[calls_text].items():
        assert interpret_program(parse_definitions(calls_text), "f", input_text) == expected
        assert (runner(input_text), module["f"](input_text)) == (expected, expected)


def test_every_primitive_has_a_test_case_and_a_phrase():
    names = {primitive.name for primitive in VALUE_PRIMITIVES}
    assert {call.split()[0] for calls_text in CASES for call in calls_text.split(";")} >= names
    explanations = " ".join(explain(build_program(calls_text)) for calls_text in CASES)
    assert [name for name in names if name in explanations] == []


@needs_prolog
def test_prolog_agrees_with_the_interpreter(tmp_path):
    definitions = {}
    for index, calls_text in enumerate(CASES):
        definitions |= parse_definitions(calls_text, f"f{index}")
    all_inputs = [input_text for examples in CASES.values() for input_text in examples]
    queries = [
        (name, input_text)
        for name, examples in zip(definitions, CASES.values(), strict=True)
        for input_text in [*examples, *Random(name).sample(all_inputs, 25)]
    ]
    clauses = "\n".join(map(format_clause, to_clauses(definitions)))
    facts = "\n".join(f"query({name},{format_term(input_text)})." for name, input_text in queries)
    goal = "forall(query(P,I), (transform(P,I,O) -> format('=~w~n',[O]) ; writeln(fails)))"
    lines = run_prolog(tmp_path, f":- encoding(utf8).\n{clauses}\n{facts}\n{STRINGS.prolog}", goal).split("\n")[:-1]
    for (name, input_text), line in zip(queries, lines, strict=True):
        output = interpret_program({name: definitions[name]}, name, input_text)
        assert (name, input_text, line) == (name, input_text, "fails" if output is None else f"={output}")


def test_dates_agree_with_the_standard_library():
    random = Random(1)
    format_fields = Runner(build_program("read_date mdy;write_date {EEEE} {DDD} {YYYY} {ww} {e} {MMM} {yy}"))
    get_month_end = Runner(
        build_program(f"read_date mdy;round_down_to 1 month;add_amount 1 month;add_amount -1 day;{WRITE_DATE}")
    )
    for _ in range(300):
        day = date(1970, 1, 1) + timedelta(random.randrange(35_000))
        input_text = day.strftime(random.choice(["%m/%d/%Y", "%d %B %Y", "%a, %b %d %Y", "%Y%m%d", "%d-%b-%y"]))
        assert format_fields(input_text) == day.strftime("%A %j %G %V %u %b %y")
        assert get_month_end(input_text) == str(day.replace(day=calendar.monthrange(day.year, day.month)[1]))
