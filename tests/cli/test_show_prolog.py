"""`show --prolog` in real SWI-Prolog: no name captures another predicate, and no skipped directive runs."""

import re
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner
from program_builders import parse_program
from support import needs_prolog, run_prolog

from asp_playgol import DomainSpec, InputError, SavedProgram, read_program, to_python
from asp_playgol.cli.show import run_command
from asp_playgol.logic.parser import parse_clause
from asp_playgol.logic.program import Call, from_clauses, rename_predicates, to_clauses

SAMPLES = Path(__file__).parents[1] / "samples"


def show_prolog(directory, program, *options):
    program.save(directory / "saved.json")
    result = CliRunner().invoke(
        run_command, [str(directory / "saved.json"), "--prolog", *map(str, options)], catch_exceptions=False
    )
    assert result.exit_code == 0, result.output
    return result.stdout


def rename_target(program, name):
    definitions = rename_predicates(from_clauses(program.clauses), {program.predicate: name})
    return replace(program, task=name, predicate=name, clauses=tuple(to_clauses(definitions)))


@needs_prolog
@pytest.mark.parametrize("name", ["reverse", "whole_list", "last", "transform", "msort", "length", "term_expansion"])
def test_list_task_name_does_not_collide_with_a_prolog_predicate(tmp_path, name):
    program = rename_target(parse_program("f = sort_list from_end copy1 copy1", "lists"), name)
    goal = f"transform({name},[4,9,2,7],Out), write(Out)"
    assert run_prolog(tmp_path, show_prolog(tmp_path, program), goal) == "[9,7]"


@needs_prolog
@pytest.mark.parametrize("name", ["until", "until_1", "copy_until", "call_test", "reverse", "string_chars", "succ"])
def test_higher_order_program_name_does_not_collide_with_a_prolog_predicate(tmp_path, name):
    source = show_prolog(tmp_path, rename_target(read_program(SAMPLES / "program-3.json"), name))
    assert run_prolog(tmp_path, source, f'transform({name},"ida@fjord.no x",Out), write(Out)') == "fjord.no"


@needs_prolog
def test_every_built_in_and_domain_identifier_can_name_a_predicate(tmp_path):
    """One program calls a predicate of each name, before its definition, and then uses value primitives."""
    domain = DomainSpec.find("strings").load()
    goal = "forall((member(M,[system,user]), predicate_property(M:H,defined), functor(H,N,2)), writeln(N))"
    words = re.findall(r"\b[a-z]\w*", domain.prolog + run_prolog(tmp_path, "", goal), re.ASCII)
    names = sorted(set(words) - {*domain.steps, *domain.tests, "all_names"})
    body = (*map(Call, names), Call("read_number", "1,234.5"), Call("add_amount", "1"), Call("write_number", "0"))
    definitions = {"all_names": (body,)} | dict.fromkeys(names, ((Call("write_text", "."),),))
    source = show_prolog(tmp_path, SavedProgram("strings", {}, "t", "all_names", tuple(to_clauses(definitions))))
    output = run_prolog(tmp_path, source, 'transform(all_names,"41",Out), write(Out)')
    assert output == "." * len(names) + "42"


@needs_prolog
def test_task_named_like_a_user_domain_helper_keeps_its_name(tmp_path):
    (tmp_path / "dial.py").write_text(
        "from asp_playgol import Domain\n"
        "prolog = 'tick(A,B) :- maplist(advance,[A],[B]).\\nadvance(A,B) :- succ(A,B).'\n"
        "domain = Domain(steps={'tick': lambda count: count + 1}, prolog=prolog)\n"
    )
    clauses = ["advance(A,B):-succ(A,C),succ(C,B).", "succ(A,B):-tick(A,C),tick(C,B)."]
    program = SavedProgram("dial.py", {}, "advance", "advance", tuple(map(parse_clause, clauses)))
    source = show_prolog(tmp_path, program, "--domain", tmp_path / "dial.py")
    assert run_prolog(tmp_path, source, "findall(X, advance(1,X), Xs), tick(1,Y), write(Xs-Y)") == "[5]-2"


@pytest.mark.slow
def test_task_name_does_not_collide_with_an_exported_python_identifier():
    program, domain = parse_program("f = upper1 g; g = at_end | not_at_end copy1 g"), DomainSpec.find("strings").load()
    names = set(re.findall(r"\b[a-z]+\b", re.sub(r'(?s)""".*?"""|#[^\n]*', "", to_python(program))))
    for name in sorted(names - {*domain.steps, *domain.tests, "g"}):
        module = {"__name__": "exported"}
        exec(to_python(rename_target(program, name)), module)
        [function_name] = module["__all__"]
        assert module[function_name]("oslo") == "Oslo", name


def show_relation(directory, clauses, background):
    (directory / "bk.pl").write_text(background, "utf-8")
    clauses = tuple(map(parse_clause, clauses))
    program = SavedProgram("relations", {}, "t", clauses[0].head.predicate, clauses)
    source = show_prolog(directory, program, "--background", directory / "bk.pl")
    (directory / "bk.pl").unlink()
    return source


@needs_prolog
def test_skipped_directives_and_unneeded_clauses_are_not_printed(tmp_path):
    (tmp_path / "more.pl").write_text(":- open('marker2',write,S), close(S).\nfirst([X|_],X).\n")
    background = """
        :- open('marker1',write,S), close(S).
        :- initialization((open('marker3',write,S), close(S))).
        :- if((open('marker4',write,S), close(S))).  :- endif.
        :- include(more).
        :- dynamic offset/1.
        :- assertz(offset(10)).
        term_expansion(_,_) :- open('marker5',write,S), close(S), fail.
        shifted(X,Y) :- offset(N), Y is X+N.
        salary(ida,52000).
    """
    source = show_relation(tmp_path, ["p(A,B):-first(A,C),shifted(C,B)."], background)
    assert run_prolog(tmp_path, source, "p([3,8],X), write(X)") == "13"
    assert not re.findall("marker|consult|salary", source)
    assert not list(tmp_path.glob("marker*"))


@needs_prolog
@pytest.mark.slow
def test_background_keeps_its_modules_libraries_tables_and_syntax(tmp_path):
    (tmp_path / "util.pl").write_text(
        ":- module(util,[double/2]).\ndouble(X,Y) :- step(X,Y).\nstep(X,Y) :- Y is 2*X.\n"
    )
    background = """
        :- use_module(library(clpfd)).
        :- use_module(util).
        :- op(700, xfx, leads_to).
        :- table reach/2, cheapest(_,min).
        a leads_to b.  b leads_to a.
        reach(X,Y) :- reach(X,Z), Z leads_to Y.
        reach(X,Y) :- X leads_to Y.
        cheapest(a,7).  cheapest(a,3).
        step(X,Y) :- Y #= X+1.
        succ(X,Y) :- maplist(double,[X],[Z]), step(Z,Y).
        tag(0,T) => T = none.
        tag(_,T) => phrase(word,T).
        word --> [é].
    """
    clauses = ["p(A,B,C):-reach(A,A),cheapest(A,D),succ(D,B),tag(B,C),length(C,1),B > 2."]
    source = show_relation(tmp_path, clauses, background)
    assert run_prolog(tmp_path, source, "findall(X-Y, p(a,X,Y), All), write(All)") == "[7-[é]]"


@needs_prolog
def test_relation_name_does_not_shadow_a_library_predicate_of_the_background(tmp_path):
    background = "final(L,X) :- last(L,X).\nnext(X,Y) :- Y is X+1.\n"
    source = show_relation(tmp_path, ["last(A,B):-final(A,C),next(C,B)."], background)
    assert run_prolog(tmp_path, source, "last([1,5],X), write(X)") == "6"


@needs_prolog
def test_call_to_an_unsafe_background_predicate_is_rejected(tmp_path):
    with pytest.raises(InputError, match="the program calls log/1, which is left out"):
        show_relation(tmp_path, ["p(A):-log(A)."], "log(X) :- open(X,write,S), close(S).\n")


@needs_prolog
@pytest.mark.parametrize(("target", "table"), [("succ", "member"), ("member", "succ"), ("resource", "term_expansion")])
def test_relation_and_table_names_do_not_collide_with_prolog_predicates(tmp_path, target, table):
    clauses = [f"{target}(A,B):-{table}(A,B).", f"{target}(A,B):-{target}(A,C),{table}(C,B)."]
    source = show_relation(tmp_path, clauses, f"{table}(a,b). {table}(b,c).")
    assert run_prolog(tmp_path, source, f"setof(X, {target}(a,X), Xs), write(Xs)") == "[b,c]"


@needs_prolog
def test_library_call_and_unused_nonterminating_rule_do_not_affect_the_tables(tmp_path):
    background = "route(oslo,[7,12]).\nnatural(0).\nnatural(Y) :- natural(X), Y is X+1.\n"
    source = show_relation(tmp_path, ["p(A,B):-route(A,C),last(C,B)."], background)
    assert run_prolog(tmp_path, source, "p(oslo,X), write(X)") == "12"


@needs_prolog
def test_background_facts_with_the_name_of_a_learned_predicate_are_not_added_to_it(tmp_path):
    clauses = ["above(A,B):-on(A,B).", "above(A,B):-on(A,C),above(C,B)."]
    source = show_relation(tmp_path, clauses, "on(a,b). on(b,c). above(b,z).")
    assert run_prolog(tmp_path, source, "setof(X, above(a,X), Xs), write(Xs)") == "[b,c]"
