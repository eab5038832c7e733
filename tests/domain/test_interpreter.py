import pytest

from asp_playgol import Domain, Emit, limits
from asp_playgol.domain.interpreter import Interpreter, NonTerminationError
from asp_playgol.logic.parser import parse_clause
from asp_playgol.logic.program import Call, from_clauses


def yield_neighbors(number):
    yield number + 1
    yield number - 1


COUNTER = Domain(
    steps={"up": lambda n: n + 1, "down": lambda n: n - 1 if n else None, "either": yield_neighbors},
    tests={"zero": lambda n: n == 0},
)


def make_interpreter(*clauses):
    return Interpreter(COUNTER, from_clauses(map(parse_clause, clauses)))


def test_answers_are_in_prolog_order():
    interpreter = make_interpreter("f(A,B):-either(A,C),either(C,B)", "f(A,B):-up(A,B)")
    assert [state for state, _ in interpreter.iter_answers(Call("f"), 5)] == [7, 5, 5, 3, 6]


def test_long_loop_needs_no_stack():
    assert make_interpreter("f(A,A):-zero(A)", "f(A,B):-down(A,C),f(C,B)").find_first_answer(Call("f"), 50_000) == (
        0,
        "",
    )


def test_cycle_is_detected():
    with pytest.raises(NonTerminationError):
        list(make_interpreter("f(A,B):-up(A,C),g(C,B)", "g(A,B):-down(A,C),f(C,B)").iter_answers(Call("f"), 1))


def test_program_with_a_second_answer_does_not_fit():
    interpreter = make_interpreter("f(A,B):-either(A,B)")
    assert not interpreter.fits_example(Call("f"), COUNTER.read_example(1, 2))
    assert interpreter.fits_example(Call("f"), COUNTER.read_example(1, 1, negative=True))


def test_cycle_around_an_inner_loop_is_detected_early():
    steps = []
    counting = Domain(steps={**COUNTER.steps, "note": lambda n: steps.append(n) or n}, tests=COUNTER.tests)
    clauses = ["f(A,B):-note(A,C),g(C,B)", "g(A,B):-zeroed(A,C),f(C,B)", "zeroed(A,A):-zero(A)"]
    assert Interpreter(counting, from_clauses(map(parse_clause, clauses))).find_first_answer(Call("f"), 0) is None
    assert len(steps) < 100


def test_unbounded_output_stops_at_the_output_limit():
    reached = []
    domain = Domain(steps={"count": lambda n: reached.append(n) or Emit(n + 1, n)}, writes_list=True)
    interpreter = Interpreter(domain, from_clauses([parse_clause("f(A,B):-count(A,C),f(C,B)")]))
    assert interpreter.find_first_answer(Call("f"), 0) is None
    assert limits.MAX_OUTPUT_LENGTH < len(reached) < 2 * limits.MAX_OUTPUT_LENGTH
