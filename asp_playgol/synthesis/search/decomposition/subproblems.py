"""Solves the subproblems of one search, each by a short search of its own."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

from asp_playgol.domain import Constants, Emit, Example, GoalWildcard, State, merge_constants
from asp_playgol.domain.interpreter import Answer, Interpreter
from asp_playgol.domain.operands import is_operand
from asp_playgol.logic.program import Call
from asp_playgol.solver.cegis import Stage
from asp_playgol.synthesis.search.context import SearchContext
from asp_playgol.synthesis.search.decomposition.assembly import Part, ProgramAssembler
from asp_playgol.synthesis.search.problem import SynthesisProblem
from asp_playgol.synthesis.search.skeletons import TARGET
from asp_playgol.synthesis.search.sketch import Hypothesis

type Search = Callable[[SynthesisProblem, Iterable[Stage]], Hypothesis | None]
"""Returns the best program for a problem under a schedule, if there is one."""

_MIN_EXAMPLES_FOR_LITERALS = 3
MAX_SAMPLE_SIZE = 16
"""The most examples from which constants are proposed, and the most queries that rank parts."""


class SubproblemSolver:
    """Finds and runs parts. Results are cached, so a stage that restarts after a counterexample repeats no search."""

    def __init__(self, context: SearchContext, search: Search) -> None:
        self.context = context
        self.assembler = ProgramAssembler(context)
        self._search = search
        self._domain = context.background.domain
        self.solve_examples = cache(self._solve_examples)

    def create_problem(self, examples: Sequence[Example], queries: Sequence[State] = ()) -> SynthesisProblem:
        """Return the problem of `examples`. If they have outputs, the domain proposes constants for them alone."""
        problem, domain = self.context.problem, self._domain
        problem = replace(problem, examples=examples, queries=queries, settings=replace(problem.settings, noise=0))
        if not domain.writes_output:
            return problem
        sample = [example for example in examples[:MAX_SAMPLE_SIZE] if not example.negative]
        starts = [example.start for example in sample]
        outputs = [domain.to_output_value((example.start, example.text or domain.empty_output)) for example in sample]
        constants = domain.constants(starts, outputs) if domain.constants else {}
        constants = self._weight_literals(constants, len(sample))
        if any(example.goal is not GoalWildcard.ANY for example in sample):  # the outputs say nothing of such a move
            constants = merge_constants(constants, self.context.candidate_set.constants)
            return replace(problem, constants=constants, propose_query_constants=dict)
        constants = merge_constants(constants, _select_operands(self.context.candidate_set.constants))
        deduce_constants = cache(partial(domain.deduce_constants, starts, outputs, queries))
        return replace(problem, constants=constants, propose_query_constants=deduce_constants)

    def _weight_literals(self, constants: Constants, example_count: int) -> Constants:
        """Return `constants` with dearer literals if there are few examples, whose outputs share text by chance."""
        factor = max(_MIN_EXAMPLES_FOR_LITERALS - example_count, 0) + 1
        return {
            name: {constant: factor * cost for constant, cost in costs.items()}
            if self._domain.steps.get(name) is Emit
            else costs
            for name, costs in constants.items()
        }

    def create_interpreter(self, part: Part) -> Interpreter:
        """Return an interpreter in which `TARGET` runs `part`."""
        return self.context.background.create_interpreter({**self.assembler.definitions, TARGET: (part.calls,)})

    def find_covered_examples(self, part: Part, examples: Iterable[Example]) -> frozenset[Example]:
        """Return those of `examples` that `part` fits."""
        interpreter = self.create_interpreter(part)
        self.context.budget.check_limits()
        return frozenset(example for example in examples if interpreter.fits_example(Call(TARGET), example))

    def find_answers(self, part: Part, states: Iterable[State]) -> list[Any]:
        """Return the answer of `part` for each of `states`, as plain data. It is None where `part` fails."""
        return list(map(self._domain.to_output_value, self._run_part(part, states)))

    def find_end_states(self, part: Part, states: Iterable[State]) -> list[State]:
        """Return the state in which `part` ends from each of `states`. It is None where `part` fails."""
        return [answer[0] if answer else None for answer in self._run_part(part, states)]

    def _run_part(self, part: Part, states: Iterable[State]) -> Iterable[Answer | None]:
        return map(partial(self.create_interpreter(part).find_first_answer, Call(TARGET)), states)

    def _solve_examples(
        self, examples: tuple[Example, ...], schedule: tuple[Stage, ...], queries: tuple[State, ...] = ()
    ) -> Part | None:
        """Return the best part for `examples` that `schedule` finds, or None. It is empty if they need no call."""
        if len(self.find_covered_examples(Part(), examples)) == len(set(examples)):
            return Part()
        hypothesis = self._search(self.create_problem(examples, queries), schedule)
        self.context.budget.check_limits()
        return self.assembler.add_hypothesis(hypothesis) if hypothesis else None


def _select_operands(constants: Constants) -> Constants:
    """Return the operands among `constants`. Their evidence is in the whole examples, so a part inherits them."""
    return {
        name: {constant: cost for constant, cost in costs.items() if is_operand(constant)}
        for name, costs in constants.items()
    }
