"""Columns of numbers, dates and conditions, and columns whose labels do not determine every row."""

import pytest

from asp_playgol.api import learn

# The labeled rows, then the unlabeled ones with their expected cells. An empty expectation means abstention.
CASES = {
    "rounding": ("8.126→8.13; 41.5→41.50; 3.0049→3.00", "2.675→2.68; -1200.999→-1201.00; n/a→"),
    "rounding in text": (
        "Al ran 5.27 km→5.3 km; Bo Li ran 12.04 km→12.0 km; Cy ran 7.98 km→8.0 km",
        "Di ran 9.96 km→10.0 km",
    ),
    "a step": ("33→35; 71→70; 118→120; 14→15", "2→0; 1043→1045"),
    "a band": ("47→40-49; 12→10-19; 85→80-89", "9→0-9; 100→100-109"),
    "a factor": ("12.40→14.88; 99.99→119.99; 7.15→8.58", "1000→1200.00"),
    "decimal commas": ("1.204,50 €→1204.50; 17,05 €→17.05; 83.010,99 €→83010.99", "66,02 €→66.02"),
    "two columns": ("3|4.25→12.75; 10|1.99→19.90; 7|20.50→143.50", "2|0.35→0.70; |5.00→"),
    "counting": ("a b c→3; one→1; so it goes on and on→6; x yz→2", "p q r s→4"),
    "padding": ("7→A-0007; 315→A-0315; 42→A-0042", "12345→A-12345"),
    "mixed dates": (
        "2019-03-07→7 Mar 2019; June 21, 2020→21 Jun 2020; 3 Dec 2018→3 Dec 2018",
        "1. Mai 2021→1 May 2021",
    ),
    "date order from the column": ("3/4/2021→2021; 1/2/2020→2020", "25/12/2019→2019"),
    "twelve hours": ("14:05→2:05 PM; 09:30→9:30 AM; 21:45→9:45 PM", "00:10→12:10 AM; 12:00→12:00 PM"),
    "a slot": ("10:07→10:00-10:30; 14:52→14:30-15:00; 08:29→08:00-08:30", "23:45→23:30-00:00"),
    "a due date": ("2021-01-25→2021-02-08; 2020-02-20→2020-03-05; 2022-07-01→2022-07-15", "2021-12-30→2022-01-13"),
    "a duration": ("08:15|12:00→3:45; 09:00|17:05→8:05; 13:40|14:10→0:30", "22:00|06:00→8:00"),
    "a sign": ("-4.10→out; 18.00→in; -77.25→out; 3.20→in", "-0.01→out; 9000→in"),
    "a threshold": ("81→pass; 43→fail; 67→pass; 30→fail", "99→pass; 5→fail; 55→"),
    "parity or a threshold": ("295→a; 181→a; 472→b; 377→a; 640→b", "11→a; 800→b; 503→; 20→"),
    "any digit": ("ab12→yes; cd→no; e3f→yes; ghij→no", "7k→yes; lmn→no"),
    "a word for the sign": ("2.48→up 2.5%; -8.31→down 8.3%; 18.97→up 19.0%; -61.98→down 62.0%", "-1.26→down 1.3%"),
    "a decade": ("12/17/1797→1790-1799; 6/22/1853→1850-1859; 5/12/2035→2030-2039", "3/21/1724→1720-1729"),
    "a quarter": ("Q1 2015→2015-01; Q2 2021→2021-04; Q4 2007→2007-10", "Q3 1999→1999-07"),
    "an optional prefix": (
        "http://www.a.example/x→a.example; https://bc.de.example/y→bc.de.example; https://www.fg.example/→fg.example",
        "http://www.hi.jk.example/z→hi.jk.example; http://lmn.example/z→lmn.example",
    ),
    "no dependence on word length": (
        "TSH-867-NAVY-S→NAVY; CAP-5394-NAVY-M→NAVY; CAP-3096-RED-XXL→RED; TSH-6937-BLUE-M→BLUE",
        "MUG-11-RED-XXL→RED",
    ),
    "an unrolled loop": ("CHArlie→chaRLIE; BoB→bOb; mary→MARY", "AliCe→aLIcE"),
    "every separator": ("a_bc→A-BC; de_f_gh_i→DE-F-GH-I; jk_l_m→JK-L-M", "no_p_q_r_s→NO-P-Q-R-S"),
    "bare digits": (
        "0481041869→(048) 104-1869; 7641342332→(764) 134-2332; 1139476199→(113) 947-6199",
        "3020531724→(302) 053-1724",
    ),
    "one building": (
        "A1-292→Hall A, room 292; A11-18→Hall A, room 18; A7-3→Hall A, room 3",
        "B10-283→Hall B, room 283",
    ),
    "one school year": ("2022-01-02→2021/22; 2022-01-07→2021/22; 2022-01-12→2021/22", "2023-09-09→"),
    "untested singular": ("9|desk→9 desks; 12|lamp→12 lamps; 4|rotor→4 rotors", "30|bolt→30 bolts; 1|bolt→"),
    "a truncated name": (
        "1 High St, Truro TR3 7QB→Truro; 12 Oak Rd, Pett, Leeds LS5 4HQ→Leeds; 7 Mill Lane, York YO1 1RB→York",
        "9 Elm Rd, Bath BA1 2AB→Bath; 18 Park Rd, Waltham Abbey EN9 1TP→",
    ),
    "outside an ordinal scale": ("91→A; 84→B; 72→C; 88→B", "86→B; 40→"),
    "a keyword": ("pay this late fee→flag; thanks a lot→ok; late again→flag; see you soon→ok", "you are late→flag"),
    "a table": ("N→north; S→south; N→north", "S→south; n→north; W→"),
    "accents": ("Zoë Roy→zoe.roy; Ann Núñez→ann.nunez; Bo Li→bo.li", "Éva Gál→eva.gal"),
    "one month": ("2023-01-04→04 Jan; 2023-01-09→09 Jan; 2023-01-17→17 Jan", "2023-07-04→04 Jul"),
    "one morning": ("8:05 AM→08:05; 8:40 AM→08:40; 9:15 AM→09:15", "1:30 PM→13:30"),
    "one surname": (
        "Abt, Jo→jo.abt@x.example; Abt, Pia→pia.abt@x.example; Abt, Max→max.abt@x.example",
        "Berg, Ida→ida.berg@x.example",
    ),
    "one answer": ("SE→Europe; NO→Europe; SE→Europe", "NO→Europe; JP→"),
    "one year": ("A-2022-07→7/22; A-2022-15→15/22; A-2022-301→301/22", "A-2022-09→9/22; A-2023-04→4/23"),
    "one volume": (
        "V01C01→Volume 1, chapter 1; V01C02→Volume 1, chapter 2; V01C03→Volume 1, chapter 3",
        "V01C07→Volume 1, chapter 7; V03C05→",
    ),
    "one century": (
        "9/24/06|1906→1906-09-24; 12/8/06|1906→1906-12-08; 5/6/07|1907→1907-05-06; 1/11/08|1908→1908-01-11",
        "3/20/09|1909→1909-03-20; 1/10/13|2013→",
    ),
    "one season": (
        "2023-01-04→Winter 2023; 2022-02-09→Winter 2022; 2021-01-17→Winter 2021",
        "2020-01-05→Winter 2020; 2023-07-04→",
    ),
    "labels equal to inputs": ("60686→60686; 10453→10453; 94110→94110", "30301→30301; 2139→"),
    "two units": ("2 kg→2000; 350 g→350; 1.5 kg→1500; 20 g→20", "12 kg→12000; 7 g→7; 3 lb→"),
    "one unit": ("12 kg→12; 3.5 kg→3.5; 80 kg→80", "7 kg→7; 250 g→"),
    "one quantity": ("1|$4.25→4.25; 1|$19.90→19.90; 1|$7.05→7.05", "1|$3.10→3.10; 3|$2.00→"),
    "a code with a letter more": ("Room 104→104; Rm. 311→311; Office 250→250", "Room 118→118; Room 207B→"),
    "stray spaces": (
        "Gupta, Amara→Amara Gupta; Lee, Ann May→Ann May Lee; Ito, Ken→Ken Ito; Berg, Zoe Ida→Zoe Ida Berg",
        "Walsh, Priya→Priya Walsh;  Nguyen, Farid→",
    ),
    "untested rounding": ("11|3→33; 4|9→36; 7|6→42; 15|8→120", "6|5→30; 1.5|4→6; 1.5|5→"),
    "all rounded down": ("1.231→1.23; 7.882→7.88; 10.504→10.50", "4.441→4.44; 5.679→"),
}


def parse_pairs(text):
    return [tuple(pair.split("→")) for pair in text.split("; ")]


@pytest.mark.parametrize(("labeled", "unlabeled"), CASES.values(), ids=CASES)
@pytest.mark.sampled
def test_cell_is_guessed_right_or_else_is_uncertain(fill_column, labeled, unlabeled):
    labels, expected_cells = parse_pairs(labeled), dict(parse_pairs(unlabeled))
    filled, column = fill_column(*labels, *expected_cells, guess=True)
    uncertain_numbers = {prediction.row.number for prediction in filled.doubted}
    for number, expected_cell in enumerate(expected_cells.values(), len(labels) + 2):
        assert column[number - 2] == expected_cell if expected_cell else number in uncertain_numbers
    assert filled.outliers == []


def test_build_uses_value_primitives(strings_library, workers):
    train = [["Ann, 3 May 2021", "Ann: 2021-05-03"], ["Boris, 14 June 1999", "Boris: 1999-06-14"]]
    assert learn(train, ["Cy, 1 March 2005"], jobs=workers).answers == ["Cy: 2005-03-01"]
