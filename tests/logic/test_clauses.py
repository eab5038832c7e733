import re
from contextlib import suppress
from random import Random

import pytest
from support import DOMAINS, SPECIAL_STRINGS, needs_prolog, run_prolog

from asp_playgol import InputError
from asp_playgol.logic.clauses import Clause, Literal, Variable, format_clause, format_term
from asp_playgol.logic.metarules import parse_metarules
from asp_playgol.logic.names import create_file_stems, name_invented_predicates, sanitize_name
from asp_playgol.logic.parser import parse_clause
from asp_playgol.logic.program import PARAMETER, Call, from_clauses, to_clauses, unfold_predicate


def generate_clause(random):
    def generate_literal():
        terms = [Variable("A"), Variable("B"), 7, -3, "abc", "", *SPECIAL_STRINGS]
        return Literal(
            random.choice(["p", "IsRed", *SPECIAL_STRINGS]), tuple(random.choices(terms, k=random.randint(1, 3)))
        )

    return Clause(generate_literal(), tuple(generate_literal() for _ in range(random.randint(0, 3))))


def test_formatting_then_parsing_round_trips_a_clause():
    random = Random(1)
    for clause in (generate_clause(random) for _ in range(500)):
        assert parse_clause(format_clause(clause)) == clause


@pytest.mark.parametrize(
    "text",
    ["p(A):- \\+q(A,_3),A \\= b.", "p(A):-q(A,B),B >= -1.5,B =< 1.0e+20.", "p([1,f(a),\"s\"],[],'[]').", "p:-q,r."],
)
def test_negations_comparisons_and_compound_terms_round_trip(text):
    assert format_clause(parse_clause(text)) == text


def test_an_atom_differs_from_other_terms_with_the_same_text():
    assert len(set(parse_clause("p([],'[]',1.0,'1.0',1,'1',\"a\",a).").head.args)) == 8
    assert parse_clause("p:- \\+q(a).") != parse_clause("p:-q(a).")


def test_the_fast_path_agrees_with_the_operator_precedence_parser():
    random = Random(4)
    for clause in map(format_clause, (generate_clause(random) for _ in range(300))):
        assert parse_clause(clause) == parse_clause(f" {clause}")


def test_definitions_round_trip_through_clause_text():
    random = Random(2)
    calls = [Call("s"), Call("t", is_test=True), Call("w", "x'y"), Call("c", PARAMETER, True), Call("u", PARAMETER)]
    for _ in range(200):
        definitions = {"f": tuple(tuple(random.choices(calls, k=random.randint(1, 12))) for _ in range(2))}
        assert from_clauses(parse_clause(format_clause(clause)) for clause in to_clauses(definitions)) == definitions


def test_mutated_clauses_parse_or_raise_input_error():
    random, parsed_count = Random(3), 0
    for _ in range(3000):
        chars = list(format_clause(generate_clause(random)))
        chars[random.randrange(len(chars))] = random.choice(
            ["", "(", ")", "'", "\\", ",", "²", "\\xffffffff\\", "9" * 30]
        )
        with suppress(InputError):
            parsed_count += bool(parse_clause("".join(chars)))
            parse_metarules(["".join(chars)])
    assert 0 < parsed_count < 3000


def test_a_clause_that_is_not_forward_chained_is_rejected():
    with pytest.raises(InputError, match="is not forward-chained"):
        from_clauses([parse_clause("f(A,B):-g(B,A).")])


def test_unfolding_keeps_loops_and_binds_constants():
    texts = ["f(A,B):-g(A,C,x),h(C,B)", "g(A,B,K):-s(A,C),w(C,B,K)", "h(A,A):-t(A)", "h(A,B):-s(A,C),h(C,B)"]
    unfolded = unfold_predicate("f", from_clauses(map(parse_clause, texts)))
    assert [format_clause(clause) for clause in to_clauses(unfolded)] == [
        "f(A,B):-s(A,C),w(C,D,x),h(D,B).",
        "h(A,A):-t(A).",
        "h(A,B):-s(A,C),h(C,B).",
    ]


def test_unfolding_stops_at_the_maximum_body_length():
    definitions = {f"p{level}": ((Call(f"p{level + 1}"),) * 2,) for level in range(30)}
    assert len(unfold_predicate("p0", definitions, max_body_length=40)["p0"][0]) == 41


def test_invented_predicate_names_skip_reserved_names():
    assert name_invented_predicates("f", 3, {"f_1"}, ["f_3"]) == ["f", "f_2", "f_4"]


def test_file_stems_are_distinct_and_contain_no_path_separators():
    stems = create_file_stems([*SPECIAL_STRINGS, "a", "A", "..", "x" * 999])
    assert len({stem.casefold() for stem in stems.values()}) == len(stems)
    assert all(stem.replace("_", "a").isalnum() and len(stem.encode()) < 200 for stem in stems.values())


@needs_prolog
def test_prolog_reads_quoted_atoms_with_special_characters(tmp_path):
    facts = ":- encoding(utf8).\n" + "\n".join(f"text({format_term(text)})." for text in SPECIAL_STRINGS)
    output = run_prolog(tmp_path, facts, "forall(text(T), (atom_codes(T,Codes), print(Codes), nl))")
    assert output.split() == [str(list(map(ord, text))).replace(" ", "") for text in SPECIAL_STRINGS]


@needs_prolog
def test_sanitized_names_avoid_iso_built_ins(tmp_path):
    protected = run_prolog(
        tmp_path, "", "forall((predicate_property(system:H,iso), functor(H,N,2)), writeln(N))"
    ).split()
    assert "atom_length" in protected
    assert not {sanitize_name(name) for name in protected} & set(protected)


@needs_prolog
def test_sanitized_names_avoid_built_ins_that_primitives_call(tmp_path):
    goal = "forall((current_predicate(system:N/2), atom(N)), writeln(N))"
    called = {name for path in DOMAINS.glob("*/*.pl") for name in re.findall(r"(\w+)\(", path.read_text("utf-8"))}
    assert [
        name for name in called.intersection(run_prolog(tmp_path, "", goal).split()) if sanitize_name(name) == name
    ] == []
