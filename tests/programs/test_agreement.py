"""The exported module, `apply`, the interpreter and SWI-Prolog give the same answers."""

from random import Random

import pytest
from program_builders import (
    create_saved_program,
    generate_layered_program,
    generate_random_program,
    load_exported_function,
    run_prolog_transforms,
)
from support import needs_prolog

from asp_playgol import DomainSpec, Runner, limits, to_python
from asp_playgol.domain.interpreter import Interpreter, NonTerminationError
from asp_playgol.logic.clauses import format_clause
from asp_playgol.logic.program import Call, rename_predicates, select_reachable_definitions, takes_constant, to_clauses
from asp_playgol.primitives.text import CHARACTER_PRIMITIVES, sample_text

STRINGS, PAPER = (DomainSpec.find(name).load() for name in ("strings", "strings-paper"))
DELIMITERS = [" ", ",", "a", ", ", "aa", ""]
CHARACTER_CONSTANTS = {
    kind: {
        primitive.name: DELIMITERS if primitive.name in STRINGS.curried else []
        for primitive in CHARACTER_PRIMITIVES
        if primitive.is_test == is_test
    }
    for kind, is_test in (("steps", False), ("tests", True))
}
NON_TERMINATING = object()


def interpret_program(domain, definitions, text):
    target = Call(next(iter(definitions)))
    answers = Interpreter(domain, definitions).iter_answers(target, domain.read_initial_state(text))
    try:
        return domain.to_output_value(next(answers, None))
    except NonTerminationError:
        return NON_TERMINATING


def assert_evaluators_agree(definitions, texts, domain_name="strings", export=True):
    """Return the interpreter's answers for `texts`, after comparing them with those of the compiled code."""
    answers = [interpret_program(DomainSpec.find(domain_name).load(), definitions, text) for text in texts]
    expected = [None if answer is NON_TERMINATING else answer for answer in answers]
    program = create_saved_program(definitions, domain_name)
    assert Runner(program).run_on_texts(texts) == expected, (definitions, texts)
    if export:
        function = load_exported_function(to_python(program))
        function.__globals__["MAX_INTERPRETER_CALLS"] = limits.MAX_INTERPRETER_CALLS
        assert list(map(function, texts)) == expected, (definitions, texts)
    return answers


def count_successes(answers):
    return sum(isinstance(answer, str) for answer in answers)


def generate_texts(random, alphabet="aaB1  ,Σß😀\n"):
    return ["".join(random.choices(alphabet, k=random.randint(0, 6))) for _ in range(8)]


@pytest.fixture(autouse=True)
def low_call_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_INTERPRETER_CALLS", 300)


@pytest.mark.parametrize("generate_program", [generate_random_program, generate_layered_program])
@pytest.mark.slow
def test_evaluators_agree_on_random_string_programs(generate_program):
    random, runs = Random(1), []
    for index in range(100):
        program = generate_program(random, STRINGS, CHARACTER_CONSTANTS)
        runs.append(assert_evaluators_agree(program, generate_texts(random), export=index % 8 == 0))
    assert sum(map(count_successes, runs)) > 150
    assert sum(NON_TERMINATING in answers for answers in runs) > 2


@pytest.mark.slow
def test_evaluators_agree_on_random_programs_of_strings_paper():
    random, runs = Random(2), []
    constants = {"steps": dict.fromkeys(PAPER.steps), "tests": dict.fromkeys(PAPER.tests)}
    for index in range(80):
        program = generate_layered_program(random, PAPER, constants)
        runs.append(assert_evaluators_agree(program, generate_texts(random), "strings-paper", export=index % 4 == 0))
    assert sum(map(count_successes, runs)) > 30


def test_every_shortcut_is_equivalent_to_its_loop():
    random = Random(3)
    for key, shortcut in STRINGS.shortcuts.items():
        step, tests = key.split(" until ")
        move_cursor, get_output = shortcut if isinstance(shortcut, tuple) else (shortcut, lambda *states: "")
        for text in generate_texts(random) + generate_texts(random):
            for index in range(len(text) + 1):
                delimiter, state = random.choice(DELIMITERS), (text, index, "register value")
                exits = [
                    Call(test, delimiter if test in STRINGS.curried else None, True) for test in tests.split(" or ")
                ]
                loop = {"p": (*((test,) for test in exits), (Call(step), Call("p")))}
                has_constant = any(test.constant is not None for test in exits)
                final_state = move_cursor(state, delimiter) if has_constant else move_cursor(state)
                answer = final_state and (final_state, get_output(state, final_state))
                assert answer == Interpreter(STRINGS, loop).find_first_answer(Call("p"), state)


def test_evaluators_agree_on_library_predicates(strings_library):
    random, success_count = Random(4), 0
    texts = [sample_text(random) for _ in range(10)]
    for name in random.sample(list(strings_library.costs), 150):
        call = Call(name, random.choice([",", ", "]) if takes_constant(strings_library.definitions[name]) else None)
        callees = select_reachable_definitions([name], strings_library.definitions)
        program = {"f": ((Call("copy1"), call, Call("copy1")),), **callees}
        success_count += count_successes(assert_evaluators_agree(program, texts, export=False))
    assert success_count > 150


def generate_character_case(random):
    """Return a program over characters, without the empty delimiter, and inputs for it."""
    constants = {
        kind: {name: delimiters[:-1] for name, delimiters in primitives.items()}
        for kind, primitives in CHARACTER_CONSTANTS.items()
    }
    return generate_layered_program(random, STRINGS, constants), generate_texts(random, "aaB1  ,é")


def generate_value_case(random):
    """Return a program over numbers and dates, which may move the cursor with a loaded register, and its inputs."""
    number, date, write = Call("read_number", "1,234.5"), Call("read_date", "dmy"), Call("write_number", "0.0#")
    library_definitions = {
        "doubled": ((number, Call("multiply_by", "2"), write),),
        "next_month": ((date, Call("add_amount", "1 month"), Call("write_date", "{d} {MMM} {yyyy}")),),
        "to_space": ((Call("is_text", " ", True),), (Call("not_text", " ", True), Call("skip1"), Call("to_space"))),
        "write_later": ((number, Call("to_space"), write),),
    }
    steps = {"skip1": [], "copy1": [], "write_text": ["|"], "read_number": ["1,234.5"], "copy_number": ["1,234.5"]}
    tests = dict.fromkeys(["at_end", "not_at_end", "is_digit", "not_digit"])
    tests |= {name: ["3", "12"] for pair in STRINGS.contraries for name in pair}
    words = ["3", "-1.25", "12", "1,200", "31/1/2020", "5 May 1999", "kg"]
    texts = [" ".join(random.choices(words, k=random.randint(1, 7))) for _ in range(8)]
    return generate_layered_program(random, STRINGS, {"steps": steps, "tests": tests}, library_definitions), texts


@needs_prolog
@pytest.mark.parametrize(("generate_case", "case_count"), [(generate_character_case, 50), (generate_value_case, 20)])
@pytest.mark.slow
def test_prolog_agrees_with_the_other_evaluators(tmp_path, generate_case, case_count):
    random, clauses, runs, expected = Random(5), [], [], []
    for index in range(case_count):
        program, texts = generate_case(random)
        clauses += to_clauses(rename_predicates(program, {name: f"{name}_{index}" for name in program}))
        for text, answer in zip(texts, assert_evaluators_agree(program, texts, export=index % 3 == 0), strict=True):
            if answer is not NON_TERMINATING:
                runs.append((f"p_{index}", text))
                expected.append(answer)
    assert run_prolog_transforms(tmp_path, STRINGS, "\n".join(map(format_clause, clauses)), runs) == expected
    assert count_successes(expected) > case_count
