"""`Primitive` records, their conversion into a `Domain`, and the public surface that shipped domain files use."""

import ast
from dataclasses import replace
from importlib import import_module

import pytest
from support import DOMAINS, needs_prolog, run_prolog

from asp_playgol import Domain, DomainSpec, InputError
from asp_playgol.primitives import Primitive, PrologHelpers, build_domain_arguments, select_names

INCREMENT = Primitive("increment", lambda number: number + 1, phrase="add 1", prolog="increment(A,B) :- B is A+1.")
DIVIDES = Primitive(
    "divides",
    lambda number, multiple: multiple % number == 0,
    is_test=True,
    constant_kind="number",
    cost=3,
    phrase="it divides {}",
    negation="not divides",
    negation_phrase="it does not divide {}",
    prolog="""
        divides(A,Multiple) :-
            Multiple mod A =:= 0.
    """,
    traits={"arithmetic"},
)
IS_ZERO = Primitive("is_zero", lambda number: number == 0, is_test=True, contrary="is_positive")
IS_POSITIVE = Primitive("is_positive", lambda number: number > 0, is_test=True)
DOMAIN_FILES = {"strings": "strings.py", "strings-paper": "strings_paper.py", "lists": "lists.py"}


def test_records_become_domain_fields():
    arguments = build_domain_arguments(
        [DIVIDES, INCREMENT, IS_ZERO, IS_POSITIVE], phrases={"increment times": "add {}"}
    )
    domain = Domain(**arguments)
    assert list(domain.steps) == ["increment"]
    assert list(domain.tests) == ["divides", "not divides", "is_zero", "is_positive"]
    assert domain.negations == {"divides": "not divides", "not divides": "divides"}
    assert domain.curried == {"divides", "not divides"}
    assert domain.costs == {"divides": 3, "not divides": 3}
    assert list(domain.contraries) == [("is_zero", "is_positive")]
    assert domain.phrases == {
        "divides": "it divides {}",
        "not divides": "it does not divide {}",
        "increment": "add 1",
        "increment times": "add {}",
    }


def test_listed_negation_keeps_its_position():
    tests = build_domain_arguments([DIVIDES, IS_ZERO, DIVIDES.derive_negation()])["tests"]
    assert list(tests) == ["divides", "is_zero", "not divides"]


def test_contrary_is_omitted_if_the_other_test_is_absent():
    assert build_domain_arguments([IS_ZERO])["contraries"] == []


def test_names_are_selected_by_trait_and_constant_kind():
    primitives = [INCREMENT, DIVIDES, DIVIDES.derive_negation()]
    assert select_names(primitives) == ("increment", "divides", "not divides")
    assert select_names(primitives, trait="arithmetic") == ("divides", "not divides")
    assert select_names(primitives, trait="arithmetic", constant_kind="text") == ()


@needs_prolog
def test_derived_prolog_negation_holds_where_the_test_fails(tmp_path):
    goal = "forall((between(1,6,N), 'not divides'(N,6)), writeln(N))"
    assert run_prolog(tmp_path, build_domain_arguments([DIVIDES])["prolog"], goal).split() == ["4", "5"]


def test_optional_prolog_section_comes_last():
    helpers = PrologHelpers(lambda: "shared.", is_optional=True)
    source = build_domain_arguments([replace(DIVIDES, prolog_helpers=helpers, negation=None), INCREMENT])["prolog"]
    required, optional = source.split("% Only for: divides\n")
    assert required.strip() == INCREMENT.prolog
    assert optional == "shared.\ndivides(A,Multiple) :-\n    Multiple mod A =:= 0.\n"


def test_invalid_definitions_are_rejected():
    with pytest.raises(InputError, match="same name: increment"):
        build_domain_arguments([INCREMENT, INCREMENT])
    with pytest.raises(InputError, match=r"increment .* needs is_test=True"):
        replace(INCREMENT, negation="not_increment")
    with pytest.raises(InputError, match="is_zero has no `negation`"):
        IS_ZERO.derive_negation()


@pytest.mark.parametrize("name", DOMAIN_FILES)
def test_every_shipped_primitive_has_a_phrase_and_a_prolog_clause(name):
    domain = DomainSpec.find(name).load()
    names = {*domain.steps, *domain.tests}
    assert names <= domain.phrases.keys()
    assert names <= {line.partition("(")[0] for line in domain.prolog.splitlines()}


@pytest.mark.parametrize("name", DOMAIN_FILES)
def test_shipped_domain_file_imports_only_documented_public_names(name):
    manual = (DOMAINS.parent / "docs" / "primitives.md").read_text("utf-8")
    for node in ast.walk(ast.parse((DOMAINS / name / DOMAIN_FILES[name]).read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("asp_playgol"):
            imported_names = {alias.name for alias in node.names}
            assert imported_names <= set(import_module(node.module).__all__)
            if node.module != "asp_playgol":
                assert [imported for imported in imported_names if f"`{imported}" not in manual] == []
