"""Only the background rules that a program can call are evaluated."""

import pytest
from support import needs_prolog

from asp_playgol import InputError
from asp_playgol.ilp.spec import read_background

FLIGHTS = "leg(ams,ber). leg(ber,cph). leg(cph,dub). leg(ams,edi). leg(edi,fra).\n"
VIA_TASK = {
    "name": "via",
    "train": [["ams", "cph"], ["ber", "dub"], ["ams", "fra"]],
    "negative": [["ams", "ber"], ["ams", "dub"], ["cph", "ams"]],
}
PROGRAM = "via(A,B):-leg(A,C),leg(C,B)."


@pytest.mark.parametrize(
    "rules",
    [
        "even(0). even(N) :- even(M), N is M+2.",
        "d(N) :- between(1,900,N). cube(A,B,C) :- d(A), d(B), d(C).",
        "swap(x,y). swap(y,x). safe(X) :- swap(X,Y), \\+ safe(Y).",
        "size([],0). size([_|T],N) :- size(T,M), N is M+1.",
        "route --> [stop], route.",
    ],
)
def test_unused_prolog_rules_are_not_evaluated(learn_relation, tmp_path, rules):
    result = learn_relation(FLIGHTS + rules, VIA_TASK, suffix="pl", predicates=["leg/2"])
    assert (result.to_json()["program"], list(result.warnings)) == (PROGRAM, [])
    # With no rule to evaluate, no executor is needed.
    ground_background = read_background(tmp_path / "bk.pl").evaluate_rules(None, 1, ["leg/2"], restricted=True)
    assert len(ground_background.tables["leg", 2]) == 5


@pytest.mark.parametrize(
    "rules",
    [
        "even(0). even(N+2) :- even(N).",
        "d(1..900). cube(A,B,C) :- d(A), d(B), d(C).",
        "swap(x,y). swap(y,x). safe(X) :- swap(X,Y), not safe(Y).",
        "#const step=2. even(0). even(N+step) :- even(N). #show hop/2. #show even/1.",
    ],
)
def test_unused_asp_rules_are_not_evaluated(tmp_path, workers, rules):
    (tmp_path / "bk.lp").write_text(f"{FLIGHTS}hop(X,Y) :- leg(X,Y), not closed(X).\nclosed(ams;ber).\n{rules}")
    tables = read_background(tmp_path / "bk.lp").evaluate_rules(workers, 30, ["hop/2"], restricted=True).tables
    assert set(tables["hop", 2]) == {("cph", "dub"), ("edi", "fra")}


@pytest.mark.parametrize(
    "selection", [":- other(X), pick(X). other(1).", "odd :- pick(1), not odd.", ":~ cost(X). [-X] cost(X) :- pick(X)."]
)
def test_asp_statements_that_choose_the_answer_set_are_evaluated(tmp_path, in_process_executor, selection):
    (tmp_path / "bk.lp").write_text(f"1 {{ pick(1..2) }} 1. {selection}")
    ground_background = read_background(tmp_path / "bk.lp").evaluate_rules(
        in_process_executor, 30, ["pick"], restricted=True
    )
    assert ground_background.tables["pick", 1] == [(2,)]


def test_syntax_error_in_an_unused_asp_rule_is_reported(tmp_path, in_process_executor):
    (tmp_path / "bk.lp").write_text("q(1).\nr(X) :- q(X)\nq(2).")
    with pytest.raises(InputError, match="line 3: syntax error"):
        read_background(tmp_path / "bk.lp").evaluate_rules(in_process_executor, 30, ["q"], restricted=True)


@needs_prolog
def test_swi_prolog_loads_only_the_facts_that_rules_can_reach(tmp_path, in_process_executor):
    rules = ":- dynamic leg/2.\nhub(ams).\nhubs(L) :- maplist(is_hub, L).\nis_hub(X) :- hub(X)."
    (tmp_path / "bk.pl").write_text(FLIGHTS + rules)
    ground_background = read_background(tmp_path / "bk.pl").evaluate_rules(in_process_executor, 30)
    [(_, text)] = ground_background.reachable_sources.files
    assert (text.strip(), len(ground_background.tables["leg", 2])) == (rules, 5)
    assert ground_background.procedures == [("hubs", 1), ("is_hub", 1)]
