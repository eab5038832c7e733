"""Turns the code of a pipeline into clauses. A loop that play has learned is a call of that library predicate."""

from functools import cache

from asp_playgol.domain.passes import Branch, Code, Loop, PassLanguage
from asp_playgol.logic.program import PARAMETER, Call, unfold_predicate
from asp_playgol.solver.budget import ProblemTooLargeError
from asp_playgol.synthesis.search.context import SearchContext
from asp_playgol.synthesis.search.decomposition.assembly import Part, ProgramAssembler
from asp_playgol.synthesis.search.pipelines.enumeration import PipelineMatch
from asp_playgol.synthesis.search.sketch import Hypothesis

STAGE_BITS = 1
"""The bit that says whether a program is coded as a pipeline or by the grammar of the other stages."""


class PipelineAssembler:
    """Invents one predicate for each distinct branch, and for each distinct loop that the library lacks."""

    def __init__(self, context: SearchContext, language: PassLanguage) -> None:
        self._background = context.background
        self._uses_library = "library" not in context.settings.without
        self._compile_pipeline = language.compile_pipeline
        self._assembler = ProgramAssembler(context)
        self._assemble_item = cache(self._assemble_new_item)

    def assemble_match(self, match: PipelineMatch) -> Hypothesis | None:
        """Return the program of `match`, or None if the metarules, `max_clauses` or the constraints exclude it."""
        assembler, grammar = self._assembler, self._background.grammar
        try:
            part = assembler.define_predicates(target=[self._assemble_code(self._compile_pipeline(match.pipeline))])
        except ProblemTooLargeError:
            return None
        hypothesis = assembler.create_hypothesis(part)
        # The bits of a pass include its loops and tests, which the scorer adds to the cost.
        literal_bits = max(match.bits + STAGE_BITS - grammar.measure_program(hypothesis.task_definitions, 0), 0)
        return (
            hypothesis._replace(cost=grammar.convert_to_cost(literal_bits))
            if assembler.is_permitted(hypothesis)
            else None
        )

    def _assemble_code(self, code: Code) -> list[Part]:
        return list(map(self._assemble_item, code))

    def _assemble_new_item(self, item: Call | Loop | Branch) -> Part:
        if isinstance(item, Call):
            return Part((item,))
        if isinstance(item, Branch):
            then_code, else_code = (item.test, *item.then_code), (self._negate_test(item.test), *item.else_code)
            return self._assembler.define_predicates(branch=list(map(self._assemble_code, (then_code, else_code))))
        if self._uses_library and (library_call := self._find_library_loop(item)):
            return Part((library_call,))
        body = self._assemble_code((self._negate_test(item.exit_test), *item.body))
        return self._assembler.define_predicates(loop=[[Part((item.exit_test,))], [*body, "loop"]])

    def _negate_test(self, test: Call) -> Call:
        return test._replace(name=self._background.domain.negations[test.name])

    def _find_library_loop(self, loop: Loop) -> Call | None:
        """Return a call of a visible library predicate whose unfolded clauses are those of `loop`, if there is one."""
        calls = [item for item in (loop.exit_test, *loop.body) if isinstance(item, Call)]
        constants = {call.constant for call in calls} - {None}
        if len(calls) <= len(loop.body) or len(constants) > 1:
            return None
        exit_test, *steps = (call if call.constant is None else call._replace(constant=PARAMETER) for call in calls)
        library = self._background.library
        for name in library.costs:
            if (exit_test,) in library.definitions[name]:
                recursive_body = (self._negate_test(exit_test), *steps, Call(name, PARAMETER if constants else None))
                if set(unfold_predicate(name, library.definitions)[name]) == {(exit_test,), recursive_body}:
                    return Call(name, next(iter(constants), None))
        return None
