"""Reading Prolog and ASP background files: syntax, includes, encodings and error locations."""

import contextlib
import random

import pytest
from support import needs_prolog

from asp_playgol import InputError
from asp_playgol.ilp.spec import read_background

PROLOG_BACKGROUND = r"""
:- encoding(utf8).
:- use_module(library(lists)).
:- dynamic banned/1, other/2.
:- discontiguous(age/2).
/* People,
   and their ages. */
age(ann, 30). age('O''Neil', 17).   % a comment
age('a\\b\n\x41\', -7).
age(zoé, 4).
likes(ann, zoé). likes(zoé, zoé).
adult(X) :- age(X, N), N >= 18, \+ banned(X).
lonely(X) :- age(X, _), \+ likes(X, _), not(likes(_Other, X)).
kind(X) :- age(X, _), \+ (likes(X, Y), age(Y, N), N > 10 ; X = ann).
fond(X) :- age(X, _), \+ (likes(X, Y), \+ adult(Y)).
pair(X, Y) :- ( likes(X, Y) ; likes(Y, X) ), X \== Y.
ordered(X, Y) :- age(X, _), age(Y, _), X @< Y.
'cap-size'(X, M) :- age(X, N), M is abs(N // 2 - 20) * 10 + N mod 3 - (N rem 3).
step(A, B) :- between(0, 2, A), succ(A, B).
ready.
go :- ready, true.
went(yes) :- go.
"""


@needs_prolog
def test_prolog_rules_derive_the_same_atoms_as_swi_prolog(load_background, run_swipl):
    def format_codes(value):
        return str(value) if isinstance(value, int) else str([ord(char) for char in value]).replace(" ", "")

    tables = load_background(PROLOG_BACKGROUND)
    arities = dict.fromkeys(["adult", "lonely", "kind", "fond", "went"], 1)
    arities |= dict.fromkeys(["age", "pair", "ordered", "cap-size", "step"], 2)
    printer = """
        to_codes(N, N) :- integer(N), !.
        to_codes(A, Codes) :- atom_codes(A, Codes).
        show(P/N) :- length(As, N), G =.. [P|As], forall(G, (maplist(to_codes, As, Cs), write(P-Cs), nl)).
    """
    goal = ",".join(f"show('{name}'/{arity})" for name, arity in arities.items())
    actual = {f"{name}-[{','.join(map(format_codes, row))}]" for name in arities for row in tables[name]}
    assert actual == set(run_swipl(PROLOG_BACKGROUND + printer, goal).split())


@pytest.mark.parametrize("name", ["bk.pl", "bk.lp"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_byte_order_marks_and_crlf_are_accepted(load_background, name, encoding):
    assert load_background("% é\r\nq(1).\r\nr(X) :-\r\n q(X).".encode(encoding), name) == {"q": {(1,)}, "r": {(1,)}}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("bk.pl", "a.\nIsRed(x).", 'line 2, column 1: expected a predicate in lower case.*"IsRed"'),
        ("bk.lp", "a.\nIsRed(x).", "line 2: syntax error.*IsRed"),
        ("bk.pl", "a.\ncap-size(x).", "line 2: .*hyphen needs single quotes"),
        ("bk.lp", "a.\ncap-size(x).", "line 2: syntax error.*cap-size"),
        ("bk.lp", "a.\nfirst(pair(X,_),X).", r'line 2: unsafe variable .*X.* in "first\(pair\(X,_\),X\)."'),
        ("bk.pl", "q(1).\nq(#).", 'line 2, column 3: expected a name.*found "#"'),
        ("bk.lp", "q(1).\nq(#).", 'line 2, column 3: expected a fact.*found "#"'),
        ("bk.pl", "q(1)", "expected an operator or a full stop, found the end of the file"),
        ("bk.pl", "q(" * 5000, "less deeply nested"),
        ("bk.lp", "q(5551234567).", "is not a number up to 2,147,483,647"),
        ("bk.lp", "q(zoé).", 'column 5: .*found "é". Put a name like this in double quotes'),
        ("bk.lp", "q(1).\0 q(2).", "column 6"),
        ("bk.lp", "%* q(1).", "never closed"),
        ("bk.lp", "{ q(1) }.", "several answer sets"),
        ("bk.lp", "1 { q(1..2) } 1. :~ q(X). [1,X]", "several answer sets"),
        ("bk.lp", "q(1). :- q(1).", "no answer set"),
    ],
)
def test_errors_have_a_source_location(load_background, name, text, message):
    with pytest.raises(InputError, match=message):
        load_background(text, name)


def test_undefined_asp_arithmetic_drops_the_rule_instance(load_background):
    assert load_background("q(1; (1,2)). r(X+1) :- q(X).", "bk.lp")["r"] == {(2,)}


@pytest.mark.parametrize("text", ["a(1).\nb(2).\nc(X) :- a(X).", "a(1).\nb(2).\nc(1) :-\n\na(1).", "a(1). b(2). c(1)."])
def test_asp_facts_and_rules_are_separated_correctly(load_background, text):
    assert load_background(text, "bk.lp") == {"a": {(1,)}, "b": {(2,)}, "c": {(1,)}}


def test_show_directive_selects_the_predicates(load_background):
    assert load_background('#const n=2. q(-n,"A b"). r(X,Y) :- q(Y,X). #show r/2.', "bk.lp") == {"r": {("A b", -2)}}


@pytest.mark.parametrize(
    "text",
    ["#script (python)\nopen('ran', 'w')\n#end.", "#script(lua) os.exit(1) #end.", "q(@__class__()).", "q(@ f(1))."],
)
def test_scripts_and_external_functions_are_rejected(load_background, text):
    with pytest.raises(InputError, match="would run code"):
        load_background(text, "bk.lp")


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("bk.lp", '#include "{}".'),
        ("bk.lp", '#include %* *% "{}".'),
        ("bk.lp", 'q("\\t). #include "{}".'),
        ("bk.lp", '%* %* *% *% #include "{}".'),
        ("bk.pl", ":- include('{}')."),
        ("bk.pl", ":- ['{}']."),
    ],
)
def test_include_outside_the_root_directory_is_rejected(load_background, tmp_path, name, template):
    (tmp_path / "private.lp").write_text("secret(1).")
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner" / "link.lp").symlink_to(tmp_path / "private.lp")
    for path in ("../private.lp", tmp_path / "private.lp", "link.lp"):
        with pytest.raises(InputError, match=r"outside the directory|line 1, column") as exception_info:
            load_background(template.format(path), f"inner/{name}")
        assert "secret" not in str(exception_info.value)


def test_cyclic_includes_are_read_once(load_background, tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "more" / "q.lp").write_text('#include "../bk.lp".\nq(1).')
    (tmp_path / "more" / "q.pl").write_text(":- consult('../bk').\nq(1).")
    assert load_background('#include "more/q.lp". r(X) :- q(X).', "bk.lp")["r"] == {(1,)}
    assert load_background(":- ensure_loaded('more/q'). r(X) :- q(X).")["r"] == {(1,)}
    (tmp_path / "more" / "q.lp").write_text("q(1).\n\nq(X).")
    with pytest.raises(InputError, match=r"q\.lp, line 3: unsafe"):
        load_background('#include "more/q.lp".\n\n\n', "bk.lp")


def test_directives_in_strings_and_comments_are_text(load_background):
    assert load_background('q("#script @ %*"). % #include "x".\n%* @f() *%', "bk.lp") == {"q": {("#script @ %*",)}}


def test_side_effect_directive_is_reported_and_not_run(learn_relation, tmp_path):
    result = learn_relation(f":- shell('touch {tmp_path}/ran').\nq(1).", {"train": [[1]]}, suffix="pl")
    assert "bk.pl, line 1: the directive" in result.warnings[0]
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("name", "sample"),
    [
        ("bk.pl", PROLOG_BACKGROUND),
        ("bk.lp", 'q(1;a;"é\\n"). %* x *% r(X) :- q(X), not s(X). % y\n#show r/1. #const n=1.'),
    ],
    ids=["prolog", "asp"],
)
@pytest.mark.slow
def test_mutated_files_load_or_raise_input_error(tmp_path, monkeypatch, in_process_executor, name, sample):
    monkeypatch.setenv("PATH", "")
    rng = random.Random(1)
    loaded_count = 0
    for _ in range(400):
        index = rng.randrange(len(sample))
        insertion = "".join(rng.choices("()[]'\"\\%*.,;:-#@_Xa1é²😀\0\n |", k=rng.randrange(3)))
        (tmp_path / name).write_text(sample[:index] + insertion + sample[index + rng.randrange(3) :], "utf-8")
        with contextlib.suppress(InputError):
            loaded_count += bool(read_background(tmp_path / name).evaluate_rules(in_process_executor, 60).tables)
    assert 0 < loaded_count < 400


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("bk.pl", b"% M\xfcller's\nq('50%'). q(0'%). /* \xe9\n*/ r(X) :- % \xe0\n q(X)."),
        ("bk.lp", b'% M\xfcller\nq("50%"). q(37). %* \xe9\n*% r(X) :- % \xe0\n q(X).'),
    ],
)
def test_only_comments_may_have_invalid_utf8(load_background, name, source):
    assert load_background(source, name)["r"] == {("50%",), (37,)}
    with pytest.raises(InputError, match="line 5: not UTF-8"):
        load_background(source + b'\nq("caf\xe9").', name)
