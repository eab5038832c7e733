"""Prolog backgrounds have SWI-Prolog's semantics, and run in a sandbox."""

import socket

import pytest
from support import needs_prolog

from asp_playgol import InputError
from asp_playgol.ilp.background.swipl import PrologSession
from asp_playgol.ilp.spec import read_background
from asp_playgol.logic.clauses import format_term

pytestmark = needs_prolog
INNER_MODULE = ":- module(inner, [shown/1]).\nshown(X) :- hidden(X).\nhidden(inside)."

DATALOG_BACKGROUNDS = {
    "negated between": "n(1). n(5). s(1,2). s(5,7). p(X) :- n(X), \\+ (s(X,Y), \\+ between(2,4,Y)).",
    "end of file": "p(1).\nend_of_file.\np(2).",
    "strings": 'a("x"). a(y). b(x). b(y). p(X) :- a(X), b(X).',
    "escapes": "p('\\x42'). p('a\\c  z'). p('\\101\\').",
    "numbers": "p(0'z). p(0x1f). p(0b11). p(1_000). p(-3). p(2.50). p(1.0e10).",
    "script": "#!/usr/bin/swipl\np(ok).",
    "terms": "p([1,[a],[]]). p(f(g(x),'A b')). p('[]'). p([]). p([a|[b]]). p(1-2).",
    "division": "n(-7). n(7). p(Y) :- n(X), (Y is X // 2 ; Y is X mod -3 ; Y is X rem 4).",
    "large remainder": "n(1900000000). p(Y) :- n(X), Y is X mod 2100000000.",
}
NON_DATALOG_BACKGROUNDS = {
    "large product": "n(70000). p(Y) :- n(X), Y is X * X.",
    "large fact": "n(5551234567). p(X) :- n(X).",
    "table with modes": ":- table best(_,max).\nbest(k,1). best(k,4). p(X) :- best(k,X).",
    "modules": ":- use_module(inner).\nhidden(outside). p(X) :- shown(X).",
    "conditional": ":- if(1 > 2).\np(no).\n:- elif(true).\np(yes).\n:- else.\np(never).\n:- endif.",
    "assert": ":- dynamic p/1.\n:- forall(member(X,[1,2]), assertz(p(X))).",
    "evaluable atom": "n(e). n(1). p(X) :- n(X), X > 2.",
    "string order": 'n(a). n(3). p(X) :- n(X), X @< "b".',
    "cut": "n(1). n(2). p(X) :- n(X), !.",
    "early negation": "n(1). n(2). m(1). p(X) :- \\+ m(X), n(X).\np(3).",
    "early inequality": "n(1). p(X) :- X \\= 2, n(X).\np(3).",
    "if-then-else": "n(1). n(4). p(Y) :- n(X), ( X > 2 -> Y is X / 8 ; Y = [X] ).",
    "clpfd": ":- use_module(library(clpfd)).\np(X) :- X #> 2, X #< 5, label([X]).",
    "operators": ":- op(700, xfx, likes).\nann likes tea. p(X) :- X likes _.",
    "grammar": "s --> [a], s.\ns --> [].\np(L) :- length(L,2), phrase(s,L).",
    "own built-in": "is_list(mine). p(X) :- is_list(X) ; findall(Y, member(Y,[a,b]), X).",
    "left recursion": ":- table r/1.\nr([a]). r([X,X]) :- r([X]). p(X) :- r(X).",
}


@pytest.mark.parametrize("name", [*DATALOG_BACKGROUNDS, *NON_DATALOG_BACKGROUNDS])
@pytest.mark.sampled
def test_background_derives_the_same_atoms_as_swi_prolog(load_background, run_swipl, tmp_path, name):
    (tmp_path / "inner.pl").write_text(INNER_MODULE)
    text = {**DATALOG_BACKGROUNDS, **NON_DATALOG_BACKGROUNDS}[name] + "\n"
    actual = ",".join(format_term(value) for (value,) in load_background(text)["p"])
    assert (
        run_swipl(
            text, f"setof(X, p(X), Expected), sort([{actual}], Actual), (Actual == Expected -> true ; print(Expected))"
        )
        == ""
    )


@pytest.mark.parametrize("name", DATALOG_BACKGROUNDS)
def test_datalog_needs_no_swi_prolog(tmp_path, monkeypatch, in_process_executor, name):
    monkeypatch.setenv("PATH", "")
    (tmp_path / "bk.pl").write_text(DATALOG_BACKGROUNDS[name] + "\n")
    assert read_background(tmp_path / "bk.pl").evaluate_rules(in_process_executor, 60).tables["p", 1]


@pytest.mark.parametrize("name", ["cut", "large product"])
def test_missing_swipl_error_names_the_cause_and_the_install_command(tmp_path, monkeypatch, in_process_executor, name):
    monkeypatch.setenv("PATH", "")
    (tmp_path / "bk.pl").write_text(NON_DATALOG_BACKGROUNDS[name])
    with pytest.raises(InputError, match=r"bk\.pl.*(line 1.*is not Datalog|32-bit).*apt install swi-prolog"):
        read_background(tmp_path / "bk.pl").evaluate_rules(in_process_executor, 60)


@pytest.mark.parametrize(
    "template",
    [
        ":- {}.",
        ":- initialization(({})).",
        ":- initialization(({}), now).",
        ":- if(({})).\n:- endif.",
        "q(_) :- {}.",
        "q(_) :- G = ({}), call(G).",
        "term_expansion(_,_) :- {}.",
        "user:portray(_) :- {}.",
    ],
)
@pytest.mark.sampled
def test_sandbox_blocks_files_processes_and_sockets(learn_relation, tmp_path, template):
    with socket.create_server(("127.0.0.1", 0)) as server:
        goals = [
            f"open('{tmp_path}/made',write,S), close(S)",
            f"shell('touch {tmp_path}/made')",
            f"tcp_connect('127.0.0.1':{server.getsockname()[1]},_,[])",
        ]
        text = "\n".join(template.format(goal) for goal in goals)
        text = f":- use_module(library(socket)).\n{text}\nr(X) :- member(X,[1]).\n"
        result = learn_relation(text, {"train": [[1]], "negative": [[2]]}, suffix="pl")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert not (tmp_path / "made").exists()
    assert result.solved
    assert len(result.warnings) > 1
    assert all("left out" in warning or "not run" in warning for warning in result.warnings)


def test_nonterminating_and_raising_predicates_are_not_used(learn_relation):
    text = "spin(X) :- spin(X), !.\nbad(X) :- atom_length(_,X).\ngood(X) :- member(X,[1,2])."
    result = learn_relation(text, {"train": [[1], [2]], "negative": [[3]]}, suffix="pl")
    assert result.to_json()["program"] == "p(A):-good(A)."


@pytest.mark.slow
def test_nonterminating_directive_times_out(learn_relation):
    result = learn_relation(
        ":- repeat, catch(sleep(1),_,true), fail.\nq(1).", {"train": [[1]]}, suffix="pl", timeout=0.5
    )
    assert (result.status, "bk.pl did not finish" in result.reason) == ("timeout", True)


def test_syntax_error_with_user_defined_operators_has_its_line(load_background):
    with pytest.raises(InputError, match=r"bk\.pl, line 3: syntax error"):
        load_background(":- op(700, xfx, likes).\na likes b.\na likes likes c d.\n")


@pytest.mark.slow
def test_metarules_over_lists_and_a_library_predicate(learn_relation):
    task = {"train": [[["a", "b", "c"], "b"], [[1, 2], 2]], "negative": [[[1, 2], 1]], "query": [[[7, 8, 9], 8]]}
    result = learn_relation("head([H|_],H). tail([_|T],T).", task, suffix="pl", metarules=["ident", "chain"])
    assert (result.to_json()["program"], result.answers) == ("p(A,B):-tail(A,C),head(C,B).", [True])
    result = learn_relation("", {"train": [[[1, 2], 2]], "negative": [[[1, 2], 1]]}, suffix="pl", predicates=["last/2"])
    assert result.to_json()["program"] == "p(A,B):-last(A,B)."


@pytest.mark.parametrize("upper_bound", [80, 900_000_000])
def test_range_rule_is_called_and_not_enumerated(learn_relation, upper_bound):
    text = "speed(a,61). speed(b,75). speed(c,40). speed(d,59). speed(e,60.5). speed(f,59.9).\n"
    text += f"fast(S) :- S >= 60, S =< {upper_bound}."
    task = {"train": [["a"], ["b"]], "negative": [["c"], ["d"]], "query": [["e"], ["f"]]}
    result = learn_relation(text, task, suffix="pl", without=["thresholds"])
    assert (result.to_json()["program"], result.answers) == ("p(A):-speed(A,B),fast(B).", [True, False])


@pytest.mark.parametrize(
    ("text", "argument"),
    [
        ("p(X) :- between(5, 900000000, X).", 77),
        ("p(0). p(N) :- p(M), N is M + 3.", 12),
        ("link(a,b). link(b,a). link(c,d). p(X) :- link(X,Y), \\+ p(Y).", "c"),
        ("n(5). n(unknown). p(X) :- n(X), X > 1.", 5),
    ],
)
@pytest.mark.sampled
def test_rules_without_a_finite_table_become_procedures(tmp_path, in_process_executor, text, argument):
    (tmp_path / "bk.pl").write_text(text)
    ground_background = read_background(tmp_path / "bk.pl").evaluate_rules(in_process_executor, 60)
    assert ("p", 1) not in ground_background.tables
    assert PrologSession(ground_background.reachable_sources).find_answers("p", [(argument,)]) == [[(argument,)]]
