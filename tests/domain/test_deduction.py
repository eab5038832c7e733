"""The driver that composes declared inverses, on small domains."""

from random import Random

import pytest
from support import solve_task

from asp_playgol import Domain, DomainSpec, Emit, InputError, build
from asp_playgol.domain.deduction import (
    Exact,
    Intervals,
    Outputs,
    Span,
    Witness,
    measure_constant,
    measure_outputs,
)
from asp_playgol.primitives import Primitive, build_domain_arguments

SOURCE = """
from asp_playgol import Domain

def invert_scale(subproblem):
    {body}

domain = Domain(
    steps={{"increment": lambda number: number + 1, "scale": lambda number, factor: number * factor}},
    curried={{"scale"}},
    inverses={{"{name}": invert_scale}},
)
"""
QUOTIENT = "yield subproblem.specification.values[0] // subproblem.states[0]"


def invert_scale(subproblem):
    if isinstance(subproblem.specification, Exact | Intervals) and subproblem.states[0]:
        yield round(subproblem.specification.values[0] / subproblem.states[0])


SCALE = Primitive("scale", lambda number, factor: number * factor, constant_kind="factor", inverse=invert_scale)


def deduce_constants(primitives, starts, outputs, **options):
    return Domain(**build_domain_arguments(primitives), **options).deduce_constants(starts, outputs, [])


def test_build_uses_the_inverse_of_a_user_domain(tmp_path):
    (tmp_path / "scaling.py").write_text(SOURCE.format(body=QUOTIENT, name="scale"))
    tasks = "[{name: fare, train: [[2, 111], [9, 370], [40, 1517]], query: [99]}]"
    (tmp_path / "build.yaml").write_text(f"domain: scaling.py\nplay: {{tasks: 0}}\ntasks: {tasks}")
    [result] = build(tmp_path / "build.yaml", jobs=1).tasks
    assert result.answers == [3700]


@pytest.mark.parametrize("seed", range(5))
def test_random_factor_is_deduced_with_its_digits_as_cost(seed):
    random = Random(seed)
    factor, starts = random.randrange(2, 1000), random.sample(range(10, 1000), 3)
    constants = deduce_constants([SCALE], starts, [start * factor for start in starts])
    assert constants == {"scale": {factor: round(measure_constant(factor) / 0.6)}}


def test_witness_that_fails_on_another_example_is_rejected():
    assert deduce_constants([SCALE], [10, 20, 30], [70, 140, 211]) == {}


def test_mislabeled_example_does_not_hide_the_constant():
    starts = list(range(11, 19))
    assert list(deduce_constants([SCALE], starts, [5, *(7 * start for start in starts[1:])])["scale"]) == [7]


def test_backward_step_composes_with_a_forward_step():
    def invert_append_digit(subproblem):
        goals = subproblem.specification.values
        if len({goal % 10 for goal in goals}) == 1:
            yield Witness(goals[0] % 10, requires=Exact([goal // 10 for goal in goals]))

    append = Primitive("append", lambda n, digit: 10 * n + digit, constant_kind="digit", inverse=invert_append_digit)
    constants = deduce_constants([SCALE, append], [11, 25, 302], [1434, 3254, 39264])
    assert {name: list(costs) for name, costs in constants.items()} == {"scale": [13], "append": [4]}


def test_unbounded_backward_steps_and_repetitions_terminate():
    def invert_shift(subproblem):
        yield Witness(1, repeats=True)
        for amount in (1, 2, 3):
            yield Witness(amount, requires=Exact([goal - amount for goal in subproblem.specification.values]))

    shift = Primitive("shift", lambda n, amount: n + amount, constant_kind="amount", cost=0, inverse=invert_shift)
    assert deduce_constants([shift], [0, 1], [10**90, 7**90]) == {}


@pytest.mark.parametrize(("starts", "is_proposed"), [([1], False), ([123, 456, 789, 321], True)])
def test_fragment_is_kept_only_if_it_compresses_its_span(starts, is_proposed):
    def invert_write(subproblem):
        outputs = subproblem.specification.values
        if isinstance(subproblem.specification, Outputs) and subproblem.is_initial:
            span = Span((0,) * len(outputs), tuple(map(len, outputs)))
            yield Witness("d", 0, Intervals(list(map(int, outputs)), 0), span)

    write = Primitive("write", lambda n, spec: Emit(n, format(n, spec)), constant_kind="format", inverse=invert_write)
    constants = deduce_constants([SCALE, write], starts, [str(7 * start) for start in starts], writes_text=True)
    assert (7 in constants.get("scale", {})) == is_proposed


def test_repeated_and_shared_symbols_carry_fewer_bits():
    assert (
        measure_outputs(["12", "12", "12"]) < measure_outputs(["12", "13", "14"]) < measure_outputs(["12", "34", "56"])
    )
    assert measure_outputs(["12 kg", "34 kg"]) == measure_outputs(["12", "34"])
    assert measure_constant("100") < measure_constant("1.19") < measure_constant("1.1937") < measure_constant("abcdef")


@pytest.mark.parametrize(("body", "problem"), [("yield 1 / 0", "raised ZeroDivisionError"), ("return 3", "raised")])
def test_failing_inverse_is_reported(body, problem):
    result = solve_task(DomainSpec("scaling.py", {}, SOURCE.format(body=body, name="scale")), [[2, 111], [9, 370]])
    assert result.status == "error"
    assert f"the inverse of scale {problem}" in result.reason


def test_inverse_of_an_unknown_primitive_is_rejected():
    with pytest.raises(InputError, match=r"inverses: .*scael"):
        DomainSpec("scaling.py", {}, SOURCE.format(body=QUOTIENT, name="scael")).load()
