"""The selection of higher-order predicates, and the equivalence of a library with its refactoring."""

from dataclasses import replace
from itertools import combinations
from random import Random

import pytest
from program_builders import generate_layered_program, parse_program
from support import find_answer_sets, needs_prolog, run_prolog, solve_task

from asp_playgol import BuildFile, DomainSpec, Library, PlaySettings, SavedLibrary, play, read_library
from asp_playgol.domain.interpreter import Interpreter, NonTerminationError
from asp_playgol.logic.abstractions import AbstractionSet
from asp_playgol.logic.clauses import format_clause, format_term
from asp_playgol.logic.higher_order import META_CALL_PROLOG, iter_abstraction_clauses
from asp_playgol.logic.metarules import find_matching_metarule, parse_metarules
from asp_playgol.logic.program import Call, from_clauses, rename_predicates, takes_constant
from asp_playgol.programs.export.listing import format_library
from asp_playgol.solver.asp_program import read_encoding
from asp_playgol.synthesis.play.cache import LibraryCacheEntry
from asp_playgol.synthesis.play.refactoring import refactor_library
from asp_playgol.synthesis.play.refactoring.candidates import find_abstraction_candidates
from asp_playgol.synthesis.play.refactoring.names import name_abstractions

SPEC = DomainSpec.find("strings")
STRINGS = SPEC.load()
TESTS = dict.fromkeys(["is_digit", "not_digit", "is_upper", "not_upper", "at_end", "not_at_end"])
PRIMITIVES = {
    "steps": {"skip1": [], "copy1": [], "upper1": [], "write_text": ["-"]},
    "tests": {**TESTS, "is_text": [","], "not_text": [","]},
}


def create_loop_library(steps, tests):
    names = [(f"{step}_until_{test}", step, test) for step in steps for test in tests]
    text = "; ".join(f"{f} = is_{test} | not_{test} {f}_1; {f}_1 = {step}1 {f}" for f, step, test in names)
    return Library(from_clauses(parse_program(text).clauses), {name: 12 for name, _, _ in names})


def generate_library(random):
    """Return a library in which some predicates are hidden, some are unused, and some call others."""
    definitions = {}
    for index in range(150):
        program = generate_layered_program(random, STRINGS, PRIMITIVES)
        definitions |= rename_predicates(program, {name: f"{name}_of_{index}" for name in program})
    visible_names = random.sample(list(definitions), len(definitions) * 2 // 3)
    return Library(definitions, {name: random.randint(11, 30) for name in visible_names})


def find_optimal_atoms(facts):
    return find_answer_sets(facts + read_encoding("refactor"), "--opt-mode=opt")[-1]


@pytest.mark.parametrize(
    ("facts", "expected_names"),
    [
        ("saves(0,a,11).", ["a"]),
        ("saves(0,a,10).", []),
        ("saves(0..1,a,6).", ["a"]),
        ("saves(0,a,20). saves(0,b,22).", ["a"]),
        ("saves(0,a,20). saves(0,b,24).", ["a", "b"]),
        ("saves(0,b,12).", []),
    ],
)
def test_an_abstraction_is_selected_if_it_saves_more_than_its_definitions_cost(facts, expected_names):
    atoms = find_optimal_atoms(f"abstraction(a,10). abstraction(b,3). specializes(b,a). {facts}")
    assert atoms == [f"selected({name})" for name in expected_names]


def test_a_recurring_loop_becomes_until_and_a_single_one_does_not():
    abstractions = refactor_library(create_loop_library(["skip", "copy"], ["digit", "upper"]), STRINGS).abstractions
    assert [
        format_clause(folded.clause)
        for member in abstractions.members
        for folded in iter_abstraction_clauses(member, abstractions)
    ] == [
        "until(A,A,T,_):-call_test(T,A).",
        "until(A,B,T,Q):- \\+call_test(T,A),until_1(A,B,T,Q).",
        "until_1(A,B,T,Q):-call_step(Q,A,C),until(C,B,T,Q).",
    ]
    assert not refactor_library(create_loop_library(["skip"], ["digit"]), STRINGS).abstractions


def test_the_selection_is_as_short_as_the_best_by_brute_force():
    library = create_loop_library(["skip", "copy"], ["digit", "upper", "lower", "letter", "alnum", "break"])
    general, *specializations = name_abstractions(
        list(find_abstraction_candidates(library, STRINGS.negations)), STRINGS.negations, ()
    )
    choices = [
        (general, *subset)
        for count in range(len(specializations) + 1)
        for subset in combinations(specializations, count)
    ]
    lengths = [
        replace(library, abstractions=AbstractionSet(members, STRINGS.negations)).compute_description_length()
        for members in choices
    ]
    refactored = refactor_library(library, STRINGS)
    assert refactored.compute_description_length() == min(lengths) < library.compute_description_length()
    assert list(refactored.abstractions.by_name) == ["until", "skip_until", "copy_until"]


@pytest.mark.parametrize("seed", range(4))
def test_a_refactored_library_round_trips_through_a_file_and_the_cache(seed, tmp_path):
    library = generate_library(Random(seed))
    refactored = refactor_library(library, STRINGS)
    assert refactored.compute_description_length() < library.compute_description_length()
    assert replace(refactored, abstractions=AbstractionSet()) == library
    SavedLibrary("strings", {}, refactored).save(tmp_path / "library.json")
    entry = LibraryCacheEntry(SPEC, PlaySettings(), ["random", seed])
    entry.write_library(refactored)
    for loaded in (read_library(tmp_path / "library.json", SPEC), entry.read_library()):
        assert (loaded, list(loaded.costs)) == (refactored, list(library.costs))


@needs_prolog
@pytest.mark.parametrize("is_played", [True, False])
def test_higher_order_clauses_in_prolog_agree_with_the_interpreter(is_played, strings_library, tmp_path):
    library = strings_library if is_played else refactor_library(generate_library(Random(1)), STRINGS)
    interpreter, cases, expected = Interpreter(STRINGS, library.definitions), [], []
    for name in (name for name, instance in library.fold_predicates().items() if instance):
        call = Call(name, "," if takes_constant(library.definitions[name]) else None)
        for text, index in [("ab 12,Cd,e", 0), ("Ann Lee, 7 km", 4), ("", 0)]:
            try:
                answer = next(interpreter.iter_answers(call, (text, index, None)), None)
            except NonTerminationError:
                continue
            cases.append(f"run({call},{format_term(text[:index][::-1])},{format_term(text[index:])})")
            expected.append(f"{answer[0][1]}:{answer[1]}" if answer else "fails")
    run = """run(P,Consumed,Remaining) :- string_chars(Consumed,L), string_chars(Remaining,R),
        ( call_step(P,s(L,R,empty,W),s(Read,_,_,[])) -> length(Read,N), atomics_to_string([N,:|W],T) ; T = fails ),
        writeln(T)."""
    source = "\n".join([":- encoding(utf8).", *format_library(library), META_CALL_PROLOG, STRINGS.prolog, run])
    assert run_prolog(tmp_path, source, f"maplist(call,[{','.join(cases)}])").splitlines() == expected
    assert sum(answer != "fails" for answer in expected) > 30


def test_every_higher_order_clause_has_a_metarule(strings_library):
    abstractions, metarules = strings_library.abstractions, parse_metarules(STRINGS.metarules)
    assert {"until", "if_else"} <= abstractions.by_name.keys()
    for member in abstractions.members:
        assert all(
            find_matching_metarule(folded.first_order, metarules)
            for folded in iter_abstraction_clauses(member, abstractions)
        )


def test_a_result_holds_both_forms_of_its_program():
    library = refactor_library(create_loop_library(["skip", "copy"], ["digit", "upper"]), STRINGS)
    entry = solve_task(SPEC, [["ab1cdEf", "1cd"], ["xyz22aB", "22a"], ["4qrstU", "4qrst"]], library=library).to_json()
    assert entry["program"].startswith("f(A,B):-skip_until_digit(A,C),copy_until_upper(C,B).\n")
    assert entry["higher_order"].startswith("f(A,B):-until(A,C,is_digit,skip1),until(C,B,is_upper,copy1).\nuntil(")


def test_domain_names_replace_derived_names():
    domain = replace(STRINGS, names={"copy_until_digit": "letters", "never_found": "other"})
    library = refactor_library(create_loop_library(["skip", "copy"], ["digit", "upper"]), domain)
    entry = solve_task(SPEC, [["ab1", "ab"], ["XYZ2c", "XYZ"]], library=library).to_json()
    assert entry["higher_order"].startswith("f(A,B):-letters(A,B).\nletters(A,B):-until(A,B,is_digit,copy1).\n")


@pytest.mark.slow
def test_disabling_higher_order_gives_the_same_first_order_library(workers):
    file = BuildFile(DomainSpec.find("strings-paper"), [], PlaySettings(tasks=40, max_clauses=3))
    library = play(file, jobs=workers)[0]
    first_order_library = play(replace(file, play=replace(file.play, higher_order=False)), jobs=workers)[0]
    assert library.abstractions
    assert first_order_library == replace(library, abstractions=AbstractionSet())
