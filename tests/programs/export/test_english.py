"""The explanations that `explain` and `show --explain` give."""

from pathlib import Path

import pytest
from program_builders import create_saved_program, parse_program

from asp_playgol import DomainSpec, SavedProgram, explain
from asp_playgol.logic.parser import parse_clause
from asp_playgol.logic.program import Call

SAMPLES = Path(__file__).parents[2] / "samples"
UPPER = "rest = at_end | upper1 rest"


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        (
            f"f = g skip1 rest; g = is_last_text(_) | not_last_text(_) skip1 g; {UPPER}",
            "Take the text after the last space, in capitals.",
        ),
        (
            f"f = g skip1 rest; g = is_last_text(--) | not_last_text(--) skip1 g; {UPPER}",
            'Skip up to the last "--", then skip a character, then copy the rest, in capitals.',
        ),
        (
            "f = g skip1 g; g = is_text(,) | not_text(,) copy1 g",
            'Copy up to the first ",", then skip a character, then copy up to the next ",".',
        ),
        (
            "f = copy1 copy1 at_end | copy1 copy1 not_at_end write_text(-) f",
            'Repeat:\n- Copy 2 characters.\n- If nothing is left, stop repeating.\n- Write "-".',
        ),
        (
            "f = g write_text(!); g = is_digit copy1 | not_digit skip1 upper1",
            "1. If a digit comes next, copy a character.\n"
            '   Otherwise, skip a character, then copy a character, in capitals.\n2. Write "!".',
        ),
    ],
)
def test_string_programs_are_explained_with_the_longest_phrases(program, expected):
    assert explain(parse_program(program)) == expected


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (["cell(1)", "', '", "cell(2)", "' ('", "cell(3)", "')'"], 'Write "{city}, {state} ({iata})".'),
        (["'{'", "cell(2)", "'cell(1)}'"], 'Write "{{{state}cell(1)}}".'),
        (["repeated('*',length_of(3))"], 'Write "*", as many times as the length of column "iata".'),
    ],
)
def test_cells_are_explained_by_their_column_names(steps, expected):
    body = ",".join(f"write_text(S{index},S{index + 1},{step})" for index, step in enumerate(steps))
    clause = parse_clause(f"f(S0,S{len(steps)}):-{body}.")
    assert explain(SavedProgram("strings", {}, "f", "f", (clause,), ("city", "state", "iata"))) == expected


def test_copies_of_whole_columns_are_explained_as_a_template():
    def explain_steps(*names):
        separator = Call("is_text", "\x1f", is_test=True)
        definitions = {
            "f": [tuple(Call("write_text", "-") if name == "-" else Call(name) for name in names)],
            "cell": [(separator,), (separator._replace(name="not_text"), Call("copy1"), Call("cell"))],
            "rest": [(Call("at_end", is_test=True),), (Call("upper1"), Call("rest"))],
        }
        return explain(create_saved_program(definitions, columns=("city", "state")))

    assert explain_steps("cell", "-", "skip1", "rest") == 'Write "{city}-{state}", with {state} in capitals.'
    assert explain_steps("cell", "-", "rest").startswith('The text is "city", then "state"')


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        ("f = skip1 copy1 copy1", "Copy characters 2 to 3."),
        (
            "f = copy1 write_text(-) skip1 skip1 upper1",
            'Copy a character, then write "-", then copy character 4, in capitals.',
        ),
        (
            "f = g skip1 copy1; g = is_digit | not_digit skip1 g",
            "Skip up to the first digit, then skip a character, then copy a character.",
        ),
    ],
)
def test_fixed_positions_are_explained_as_ranges(program, expected):
    assert explain(parse_program(program)) == expected


@pytest.mark.parametrize(
    ("name", "constant", "expected"),
    [
        ("write_number", "000", "Write it (round to a whole number, pad to three digits)."),
        ("write_number", "0.0#", "Write it (round to at most two decimals)."),
        ("write_number", "$#,##0.0", 'Write it (round to one decimal, group thousands), such as "$1,234.6".'),
        ("write_date", "{d} {MMM} {yy}", 'Write it as "{day} {month} {year}", such as "4 Aug 21".'),
    ],
)
def test_formats_are_explained_in_words(name, constant, expected):
    assert explain(create_saved_program({"f": ((Call(name, constant),),)})) == expected


def test_a_branch_on_a_number_needs_no_backtracking():
    assert explain(parse_program("f = g copy1; g = is_below(5) skip1 | is_at_least(5) write_text(+)")).splitlines() == [
        "1. If the number is below 5, skip a character.",
        '   Otherwise, if the number is at least 5, write "+".',
        "   Otherwise, give no answer.",
        "2. Copy a character.",
    ]


def test_a_backtracking_program_is_explained_as_numbered_rules():
    assert explain(parse_program("f = g copy1 is_text(%); g = is_digit | skip1 g")).splitlines()[1:] == [
        "Rule 1:",
        "- Follow rule 2.",
        "- Copy a character.",
        '- Check that a "%" comes next.',
        "Rule 2:",
        "- Either check that a digit comes next.",
        "- Or skip a character, then follow rule 2.",
    ]


@pytest.mark.parametrize(
    ("domain", "program", "expected"),
    [
        ("robots", "f = grab up up drop", "Pick up the ball, then move up twice, then put down the ball."),
        ("lego", "f = at_end | not_at_end right f", "Until you are at the last tower, move right."),
        (
            "strings-paper",
            "f = copy1 skip1 mk_uppercase",
            "Copy a character, then copy a lower-case letter as a capital.",
        ),
    ],
)
def test_programs_of_the_other_shipped_domains_are_explained(domain, program, expected):
    assert explain(parse_program(program, domain)) == expected


@pytest.mark.parametrize("name", ["strings", "strings-paper", "robots", "lego"])
def test_every_primitive_has_a_phrase(name):
    domain = DomainSpec.find(name).load()
    assert [primitive for primitive in (*domain.steps, *domain.tests) if primitive not in domain.phrases] == []


def test_a_user_domain_supplies_phrases(cli, tmp_path):
    (tmp_path / "sums.py").write_text(
        "from asp_playgol import Domain, Not\n"
        "big = lambda number: number > 9\n"
        "domain = Domain(steps={'add': lambda n, k: n + k, 'neg': lambda n: -n}, curried={'add'},\n"
        "    tests={'big': big, 'small': Not(big)}, phrases={'add': 'add {}', 'big': 'it is over 9'})\n"
    )
    clauses = ["f(A,B):-g(A,C),neg(C,B).", "g(A,A):-small(A).", "g(A,B):-big(A),add(A,C,-3),g(C,B)."]
    SavedProgram("sums.py", {}, "f", "f", tuple(map(parse_clause, clauses))).save(tmp_path / "f.json")
    process = cli("show", "f.json", "--explain", "--domain", "sums.py")
    assert process.stdout == "1. Until it is not so that it is over 9, add -3.\n2. Do `neg`.\n"


def test_control_characters_are_escaped():
    assert explain(create_saved_program({"f": ((Call("write_text", "\x1b[31m{}\n"),),)})) == r'Write "\u001b[31m{}\n".'


def test_a_relation_is_explained_and_a_library_requires_a_predicate(cli):
    assert " holds if " in cli("show", SAMPLES / "relation-1.json", "--explain").stdout
    assert "--predicate" in cli("show", SAMPLES / "library-1.json", "--explain").stderr


def test_show_annotates_clauses_with_their_metarules(cli, tmp_path):
    parse_program("f = at_end | copy1 f | skip1 skip1 skip1").save(tmp_path / "f.json")
    lines = cli("show", "f.json", "--metarules").stdout.splitlines()
    assert [line.partition("  % ")[2] for line in lines] == ["guard", "tailrec", ""]
