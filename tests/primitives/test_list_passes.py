"""The passes of `lists`: their batch functions and inverses must agree with their code."""

from random import Random

import numpy as np
import pytest

from asp_playgol import DomainSpec
from asp_playgol.domain.interpreter import Interpreter
from asp_playgol.domain.passes import ArgumentKind, Branch, Loop, PipelineStep
from asp_playgol.logic.program import Call
from asp_playgol.primitives.lists import parse_list_state, propose_list_passes
from asp_playgol.synthesis.search.pipelines.results import apply_pass, create_results, is_exact

LISTS = DomainSpec.find("lists").load()
INPUTS = [[], [4], [0, 0, 3], [5, -7, 2, 2, 13, 5], [3, 1, 4, 1, 5, 9, 2, 6, -1]]
ROW_COUNT = 60


def build_language(*examples):
    return propose_list_passes([parse_list_state(items) for items, _ in examples], [output for _, output in examples])


LANGUAGES = [
    build_language(([1, -2, 3, 4, 5], [7, 9, 9]), ([3, 4], [7]), ([3, 5], [7])),
    build_language(([1, 2, 3, 4], [7, 4, 7, 8]), ([5, 6, 8], [7, 12, 16])),
]
PASSES = list({(item.code, item.argument_kind): item for language in LANGUAGES for item in language.passes}.values())
STEPS = {item.code[0]: PipelineStep(item) for item in reversed(PASSES) if item.argument_kind is ArgumentKind.NONE}
ARGUMENTS = {
    ArgumentKind.NONE: (),
    ArgumentKind.LIST: (STEPS[Call("from_end")], STEPS[Call("take1")]),
    ArgumentKind.NUMBER: (STEPS[Call("insert1", "second")],),
}


def define_code(code, definitions):
    """Return `code` as a clause body, and add a predicate to `definitions` for each loop and branch."""
    body = []
    for item in code:
        if isinstance(item, Loop | Branch):
            name, test = f"p{len(definitions)}", item[0]
            definitions[name] = ()
            negation = test._replace(name=LISTS.negations[test.name])
            then_code, else_code = item[1:] if isinstance(item, Branch) else ((), (*item.body, Call(name)))
            definitions[name] = tuple(
                define_code(branch, definitions) for branch in ((test, *then_code), (negation, *else_code))
            )
        body.append(item if isinstance(item, Call) else Call(name))
    return tuple(body)


def evaluate_pipeline(pipeline, results):
    for list_pass, *sources in pipeline:
        is_unary = list_pass.argument_kind is ArgumentKind.NONE
        operands = [results] if is_unary else [evaluate_pipeline(source, results) for source in sources]
        results = apply_pass(list_pass, *operands)
        if not is_exact(results).all() or not np.isnan(results[-1]).all():
            raise OverflowError
    return results


def count_agreements(pipeline):
    """Assert that the code of `pipeline` writes its batch result. Return the number of inputs that have one."""
    definitions = {"f": ()}
    definitions["f"] = (define_code(LANGUAGES[0].compile_pipeline(pipeline), definitions),)
    interpreter, agreement_count = Interpreter(LISTS, definitions), 0
    for items in INPUTS:
        try:
            column = evaluate_pipeline(pipeline, create_results([items], ROW_COUNT, np.dtype(float))).ravel()
        except OverflowError:
            continue
        answer = LISTS.to_output_value(interpreter.find_first_answer(Call("f"), parse_list_state(items)))
        assert answer == column[~np.isnan(column)].tolist(), (items, definitions)
        agreement_count += 1
    return agreement_count


@pytest.mark.parametrize("suffix", [(), (STEPS[Call("take1")],)], ids=["writer", "editor"])
@pytest.mark.slow
def test_pass_function_agrees_with_its_code(suffix):
    for list_pass in PASSES:
        assert count_agreements((PipelineStep(list_pass, (), ARGUMENTS[list_pass.argument_kind]), *suffix))


@pytest.mark.slow
def test_random_pipelines_agree_with_their_code():
    random = Random(1)
    weights = [2.0**-item.bits for item in PASSES]

    def sample_pipeline(length):
        return tuple(sample_step(item, length) for item in random.choices(PASSES, weights, k=length))

    def sample_step(list_pass, length):
        if list_pass.argument_kind is ArgumentKind.NONE:
            return PipelineStep(list_pass)
        operand, argument = (sample_pipeline(random.randrange(length)) for _ in range(2))
        is_number = list_pass.argument_kind is ArgumentKind.NUMBER
        return PipelineStep(list_pass, operand, argument + ARGUMENTS[ArgumentKind.NUMBER] * is_number)

    assert sum(count_agreements(sample_pipeline(3)) for _ in range(300)) > 1000


def test_inverse_gives_a_list_with_the_same_result():
    inputs = create_results([[3, 1, 4, 1, 5, 9, 2, 6]], ROW_COUNT, np.dtype(float))
    for list_pass in PASSES:
        arguments = [] if list_pass.argument_kind is ArgumentKind.NONE else [inputs + 1]
        if list_pass.argument_kind is ArgumentKind.NUMBER:
            arguments = [evaluate_pipeline(ARGUMENTS[ArgumentKind.NUMBER], inputs + 1)]
        if list_pass.invert and "times index" not in str(list_pass.code):  # a product with 0 has no inverse
            results = apply_pass(list_pass, inputs, *arguments)
            operand = apply_pass(list_pass, results, *arguments, inverse=True)
            assert np.array_equal(apply_pass(list_pass, operand, *arguments), results, equal_nan=True), list_pass.code


def test_examples_that_a_batch_cannot_hold_are_left_out():
    examples = [([1] * 100, [1]), ([10**400], [1]), ([1], ["a"]), ([2], [3])]
    assert build_language(*examples).examples == (((2,), (3,)),)
