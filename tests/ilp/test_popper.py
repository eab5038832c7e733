"""Task directories in Popper's layout: exs.pl, bk.pl and bias.pl."""

import pytest
from support import needs_prolog

import asp_playgol
from asp_playgol import InputError

FLIGHTS = "leg(ams,ber). leg(ber,cph). leg(cph,dub). leg(ams,edi). leg(edi,fra).\n"
POSITIVES = "pos(via(ams,cph)). pos(via(ber,dub)). pos(via(ams,fra)).\n"
NEGATIVES = "neg(via(ams,ber)). neg(via(ams,dub)). neg(via(cph,ams)).\n"
PROGRAM = "via(A,B):-leg(A,C),leg(C,B)."


@pytest.fixture
def learn_via(tmp_path, workers):
    """A function that writes a directory for via/2 with the given bk.pl and exs.pl, and returns its result."""

    def build_directory(background, examples=POSITIVES + NEGATIVES):
        (tmp_path / "bk.pl").write_text(background)
        (tmp_path / "exs.pl").write_text(examples)
        (tmp_path / "bias.pl").write_bytes(b"% f\xfcr Fl\xfcge\nhead_pred(via,2). body_pred(leg,2).")
        return asp_playgol.build(asp_playgol.read_build_file(tmp_path), jobs=workers).tasks[0]

    return build_directory


@pytest.fixture
def popper_directory(tmp_path, family_facts):
    (tmp_path / "bk.pl").write_text(family_facts + "shortcut(ada,cal). shortcut(abe,cy).")
    (tmp_path / "exs.pl").write_text("pos(isElder(ada,cal)).\npos(isElder(abe,cy)).\nneg(isElder(ada,ben)).")
    (tmp_path / "bias.pl").write_text(
        "max_vars(4).\nhead_pred(isElder,2). % the target\nbody_pred(mother, 2).\nbody_pred(father,2).\n"
        "type(mother,(a,a)).\ntype(father,(a,a)).\n:-\n  clause(C), C > 1.\n"
    )
    return tmp_path


def test_directory_is_learned_under_its_bias(popper_directory, workers):
    [result] = asp_playgol.build(asp_playgol.read_build_file(popper_directory), jobs=workers).tasks
    assert (result.predicate, result.clauses) == ("isElder", 2)
    assert not result.warnings
    assert "shortcut" not in result.to_json()["program"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("exs.pl", "pos(isElder([1,X],a)).", r"exs.pl, line 1: .*an example may have no variables"),
        ("exs.pl", "pos(other(a)).", "expected an example of isElder/2"),
        ("exs.pl", "neg(isElder(a,b)).", "expected at least one positive example"),
        ("bias.pl", "head_pred(isElder,2).\nmax_vars(X).", "bias.pl, line 2: unsafe variable X"),
        ("bias.pl", "head_pred(isElder,2). max_vars(900).", "max_vars: expected an integer from 1 to 20"),
        ("bias.pl", "head_pred(isElder,2). direction(mother,(in,up)).", "direction of mother: expected in or out"),
        ("bias.pl", "#script (python)\n#end.", "bias.pl, line 1, column 1: #script would run code"),
        ("bias.pl", "body_pred(mother,2).", "expected a line such as head_pred"),
        ("bias.pl", None, "bias.pl is missing"),
    ],
)
def test_invalid_directory_error_names_the_cause(popper_directory, workers, name, text, message):
    if text:
        (popper_directory / name).write_text(text)
    else:
        (popper_directory / name).unlink()
    with pytest.raises(InputError, match=message):
        asp_playgol.build(asp_playgol.read_build_file(popper_directory), jobs=workers)


@needs_prolog
def test_rules_in_exs_pl_compute_examples(learn_via):
    rules = "city(ams). city(cph).\nneg(via(X,Y)) :- city(X), leg(_,Y), \\+ pos(via(X,Y))."
    result = learn_via(FLIGHTS, POSITIVES + rules)
    assert (result.to_json()["program"], result.training.true_negatives) == (PROGRAM, 8)


@needs_prolog
@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("neg(via(X,Y)) :- flight(X,Y).", "neg/1 was left out: flight/2 is not defined"),
        ("neg(via(X,_)) :- leg(X,_).", "line 2: .*leave a variable unbound"),
        ("neg(via(X,X)) :- between(1,inf,X).", "line 2: .*exceed"),
        ("neg(via(X,Y)) :- leg(X,Y).\npoz(via(a,b)).", "line 3: expected a fact"),
    ],
)
def test_invalid_rules_in_exs_pl_are_rejected(learn_via, rule, message):
    with pytest.raises(InputError, match=message):
        learn_via(FLIGHTS, POSITIVES + rule)


def test_background_facts_of_the_target_prove_examples(learn_via):
    result = learn_via(FLIGHTS + "via(gla,hel).", POSITIVES + NEGATIVES + "pos(via(gla,hel)).")
    expected = {PROGRAM, "via(A,B):-background_via(A,B).", "background_via(gla,hel)."}
    assert (result.solved, set(map(str, result.program))) == (True, expected)


def test_background_facts_that_list_every_example_are_not_the_solution(learn_via):
    assert learn_via(FLIGHTS + "via(ams,cph). via(ber,dub). via(ams,fra).").to_json()["program"] == PROGRAM


def test_background_rules_for_the_target_are_ignored(learn_via):
    result = learn_via(FLIGHTS + "via(X,X).")
    assert (result.to_json()["program"], list(result.warnings)) == (PROGRAM, [])
