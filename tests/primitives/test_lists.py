"""The `lists` domain: what it learns, and that the interpreter, compiler and exports agree."""

from itertools import product
from random import Random

import pytest
from support import DOMAINS, format_result_program, needs_prolog, run_prolog, solve_task

from asp_playgol import (
    BuildFile,
    DomainSpec,
    InputError,
    PlaySettings,
    Runner,
    SavedProgram,
    explain,
    play,
    read_build_file,
    to_python,
)
from asp_playgol.domain.interpreter import Interpreter
from asp_playgol.logic.clauses import format_clause
from asp_playgol.logic.program import Call, iter_calls, to_clauses, unfold_predicate
from asp_playgol.primitives.lists import LIST_PRIMITIVES, estimate_edit_distance
from asp_playgol.primitives.lists.operands import (
    CURSOR_OFFSETS,
    DIGIT_WEIGHTS,
    ELEMENT_INDICES,
    LIST_OPERATORS,
    RELATIONS,
    STACK_OPERANDS,
)
from asp_playgol.primitives.lists.phrases import STACK_PHRASES
from asp_playgol.primitives.operators import OPERATORS

SPEC = DomainSpec.find("lists")
LISTS = SPEC.load()
INPUTS = [[], [4], [0, 0, 3], [5, -27, 2, 2, 93, 5], [3, 1, 4, 1, 5, 9, 2, 6]]


@pytest.fixture(scope="module")
def library(workers):
    return play(BuildFile(SPEC, [], play=PlaySettings(tasks=90)), jobs=workers)[0]


def generate_random_bodies(count):
    """Yield clause bodies of four random primitives, followed by calls that write the whole state."""
    random = Random(1)
    names = [*ELEMENT_INDICES, *CURSOR_OFFSETS, *DIGIT_WEIGHTS, "hand", "length", "half", "place", "index", "mirror"]
    operands = [*names, *STACK_OPERANDS, -3, 0, 2, 5]
    subjects = ["", "", "", *(f"{name} " for name in random.sample(names, 6))]
    relations = [f"{subject}{name} {operand}" for subject, name, operand in product(subjects, RELATIONS, operands)]
    conditions = [prefix + relation for prefix in ("", "not ") for relation in [*relations, *["repeat"] * 50]]
    operations = [
        f"{subject}{name} {operand}" for subject, name, operand in product(subjects, LIST_OPERATORS, operands)
    ]
    constants_by_kind = {
        None: [None],
        **dict.fromkeys(["condition", "comparison"], conditions),
        **dict.fromkeys(["operation", "register_operation", "update_operation"], operations),
        "operator": list(OPERATORS),
        "stack_action": list(STACK_PHRASES),
    }
    weights = [1 if primitive.is_test else 2 for primitive in LIST_PRIMITIVES]
    suffix = (
        *(Call("write_number", name) for name in ("hand", "index", "other_first")),
        Call("go_past", 0),
        *[Call("copy1")] * 8,
    )
    for _ in range(count):
        calls = [
            Call(
                primitive.name,
                random.choice(constants_by_kind.get(primitive.constant_kind, operands)),
                primitive.is_test,
            )
            for primitive in random.choices(LIST_PRIMITIVES, weights, k=4)
        ]
        yield (*random.choice([(), (Call("use_stack", "push"), Call("from_end"))]), *calls, *suffix)


def interpret_body(body):
    """Return the output of the clause `body` for each of `INPUTS`."""
    interpreter = Interpreter(LISTS, {"f": (body,)})
    states = map(LISTS.read_initial_state, INPUTS)
    return [LISTS.to_output_value(interpreter.find_first_answer(Call("f"), state)) for state in states]


@needs_prolog
def test_prolog_agrees_with_the_interpreter(tmp_path):
    bodies = {f"f{number}": body for number, body in enumerate(generate_random_bodies(800))}
    source = "\n".join(map(format_clause, to_clauses({name: (body,) for name, body in bodies.items()})))
    query = "(transform(P,I,O) -> writeln(O) ; writeln('None'))"
    goal = f"forall((member(P,[{','.join(bodies)}]), member(I,{INPUTS})), {query})"
    expected = [str(answer).replace(" ", "") for body in bodies.values() for answer in interpret_body(body)]
    assert run_prolog(tmp_path, f"{source}\n{LISTS.prolog}", goal).split() == expected


@pytest.mark.slow
def test_compiler_and_python_export_agree_with_the_interpreter():
    for body in generate_random_bodies(25):
        program, module = SavedProgram("lists", {}, "f", "f", tuple(to_clauses({"f": (body,)}))), {"__name__": "f"}
        exec(to_python(program), module)
        assert list(map(Runner(program), INPUTS)) == list(map(module["f"], INPUTS)) == interpret_body(body)
        assert "`" not in explain(program)


@pytest.mark.slow
def test_play_finds_map_filter_and_fold(library):
    loops = [
        unfold_predicate(name, library.definitions)[name] for name in ("repeat_copy_as_until_at_end", "filter", "fold")
    ]
    called_names = {call.name for bodies in loops for call in iter_calls(bodies)}
    assert {"copy_as", "copy_if", "gather1"} <= called_names


@pytest.mark.parametrize("task", read_build_file(DOMAINS / "lists/build.yaml").tasks, ids=lambda task: task.name)
@pytest.mark.sampled
def test_shipped_task_is_solved(task, library):
    assert solve_task(SPEC, task.train, test=task.test, library=library).accuracy == 1


def test_library_loop_generalizes_to_an_unseen_condition(library):
    result = solve_task(SPEC, [[[9, 4, 3, 10], [9, 3]], [[7, 6, 2, 12, 5], [6, 12]], [[], []]], library=library)
    assert result.clauses == 1
    assert "'multiple 3'" in format_result_program(result)


def test_small_remainders_are_not_mistaken_for_literals(library):
    lists = [[13, 5, 8, 22], [7, 31, 16], [9, 46, 3, 12, 27], [18, 4, 41]]
    train = [[items, [item % 4 for item in items]] for items in lists]
    assert solve_task(SPEC, train, query=[[50, 11]], library=library).answers == [[2, 3]]


def generate_lists(count):
    random = Random(2)
    return [[random.randrange(30) for _ in range(random.randint(4, 8))] for _ in range(count)]


@pytest.mark.parametrize(
    "function",
    [
        lambda items: [items[2], 7, items[-1], items[0]],
        lambda items: [item + len(items) for item in items],
        lambda items: [3 * item + 1 for item in items],
        lambda items: [item for item in items if item > items[-1]],
        lambda items: items if items[0] > items[1] else items[:1],
        lambda items: [],
    ],
    ids=["elements", "operand", "composition", "threshold", "cases", "empty"],
)
@pytest.mark.sampled
def test_constants_are_deduced_from_the_examples(function, library):
    examples = [[items, function(items)] for items in generate_lists(20)]
    assert solve_task(SPEC, examples[:10], test=examples[10:], library=library).accuracy == 1


def test_a_loop_is_learned_without_play():
    train = [[[1, 2], [1, 1, 2, 2]], [[], []], [[5, 3, 8], [5, 5, 3, 3, 8, 8]]]
    assert solve_task(SPEC, train, query=[[4, 0, 7, 1]]).answers == [[4, 4, 0, 0, 7, 7, 1, 1]]


@pytest.mark.parametrize("value", ["12", 3, [1.5], [True], [[1]], None])
def test_input_that_is_not_a_list_of_integers_is_rejected(value):
    with pytest.raises(InputError, match="expected a list of integers"):
        LISTS.read_initial_state(value)


@pytest.mark.parametrize(
    ("items", "register", "expected"),
    [((1, 2, 3), None, 0), ((3, 2, 1), None, 0), ((1, 3, 2), None, 1), ((1, 2), None, 2), ((1, 2), 3, 1)],
)
def test_edit_distance_counts_missing_numbers_and_adjacencies(items, register, expected):
    assert estimate_edit_distance((items, 0, register, ()), (1, 2, 3)) == expected
