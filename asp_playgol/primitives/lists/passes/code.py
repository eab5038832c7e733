"""The code of passes and pipelines, from the list primitives.

A pass starts and ends with the cursor at the start, and leaves the stack as high as it was. It may use the register.
"""

from asp_playgol.domain.passes import ArgumentKind, Branch, Code, Loop, Pipeline, PipelineStep
from asp_playgol.logic.program import Call

SKIP, BACK, TAKE, REVERSE, SORT = map(Call, ("skip1", "back1", "take1", "from_end", "sort_list"))
PUSH, SWAP, POP, DROP, PULL = (Call("use_stack", action) for action in ("push", "swap", "pop", "drop", "pull"))
REWIND = Call("go_past", 0)


def build_test(name: str, constant: int | str | None = None) -> Call:
    return Call(name, constant, is_test=True)


def build_list_loop(*body: Call | Loop | Branch) -> Loop:
    return Loop(build_test("at_end"), body)


COPY_REST = build_list_loop(Call("copy1"))
SKIP_REST = build_list_loop(SKIP)
DELETE_REST = build_list_loop(TAKE)
# Prepending is the only concatenation that one loop over the other list can do in place.
_PREPEND_LOOP = Loop(build_test("not_so", "index below other_length"), (Call("insert1", "other"),))
PREPEND_OTHER = (_PREPEND_LOOP, REWIND)
APPEND_OTHER = (SWAP, *PREPEND_OTHER)


def compile_pipeline(pipeline: Pipeline) -> Code:
    """Return code that writes the result of `pipeline`, without the moves that the next call makes redundant."""
    code: list[Call | Loop | Branch] = []
    for item in _compile_writer(pipeline, restores_stack=False):
        is_jump = isinstance(item, Call) and item.name == REWIND.name and isinstance(item.constant, int)
        if code[-1:] == [REWIND] and (is_jump or item in (REVERSE, SORT, POP)):
            code[-1] = item
        elif code[-1:] == [REVERSE] == [item]:
            code[-1] = REWIND
        else:
            code.append(item)
    return tuple(code)


def _compile_editor(pipeline: Pipeline, *, restores_stack: bool = True) -> Code:
    """Return code that replaces the list by the result of `pipeline`."""
    return tuple(item for step in pipeline for item in _compile_step(step, step.list_pass.code, restores_stack))


def _compile_step(step: PipelineStep, code: Code, restores_stack: bool) -> Code:
    """Return `code`, preceded by code that computes the operand of `step`, and its argument on the stack."""
    if step.list_pass.argument_kind is ArgumentKind.NONE:
        return code
    argument_code = (*_compile_editor(step.argument), SWAP) if step.argument else ()
    return PUSH, *argument_code, *_compile_editor(step.operand), *code, *([DROP] if restores_stack else [])


def _compile_writer(pipeline: Pipeline, *, restores_stack: bool) -> Code:
    """Return code that writes the result of `pipeline`. A last concatenation writes one part after the other."""
    if not pipeline:
        return (COPY_REST,)
    list_pass, operand, argument = pipeline[-1]
    if list_pass.code in (APPEND_OTHER, PREPEND_OTHER):
        first, second = (operand, argument) if list_pass.code == APPEND_OTHER else (argument, operand)
        writer = (*_compile_reader(first), *_compile_writer(second, restores_stack=restores_stack))
    else:
        writer = _compile_step(pipeline[-1], list_pass.writer or (*list_pass.code, COPY_REST), restores_stack)
    return *_compile_editor(pipeline[:-1], restores_stack=restores_stack), *writer


def _compile_reader(pipeline: Pipeline) -> Code:
    """Return code that writes the result of `pipeline`, and then returns to the start of the list as it was."""
    writer = _compile_writer(pipeline, restores_stack=True)
    if pipeline and [writer] != [step.list_pass.writer for step in pipeline]:
        return PUSH, *writer, POP
    moves_cursor = any(not isinstance(item, Call) or item.name != "write_number" for item in writer)
    return (*writer, REWIND) if moves_cursor else writer
