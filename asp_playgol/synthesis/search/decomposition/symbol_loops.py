"""Loops that write one symbol in each iteration. Each symbol is an example of the body, which is a case tree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, compress

import numpy as np

from asp_playgol.domain import STEP_COST, TEST_COST, Domain, Example, GoalWildcard
from asp_playgol.domain.case_table import CaseTable
from asp_playgol.logic.program import Call
from asp_playgol.synthesis.search.context import SearchContext
from asp_playgol.synthesis.search.decomposition.assembly import Part
from asp_playgol.synthesis.search.decomposition.case_trees import MAX_CASES, TreeChooser, assemble_tree
from asp_playgol.synthesis.search.decomposition.conditions import Condition
from asp_playgol.synthesis.search.decomposition.program_pool import PooledProgram
from asp_playgol.synthesis.search.decomposition.shortlist import CostedOutcomes, shortlist_calls
from asp_playgol.synthesis.search.decomposition.stage import DecompositionStage
from asp_playgol.synthesis.search.decomposition.subproblems import SubproblemSolver
from asp_playgol.synthesis.search.sketch import Hypothesis

_MAX_ROWS = 1_000
"""The table has the shortest active examples with at most this many symbols in all. The others are only verified."""


@dataclass(frozen=True, kw_only=True)
class SymbolLoopStage(DecompositionStage):
    """Searches for a loop over a case tree of the steps and tests that `Domain.tabulate` evaluates."""

    def propose_hypotheses(self, solver: SubproblemSolver) -> Iterator[Hypothesis]:
        context, domain = solver.context, solver.context.background.domain
        table = _tabulate_examples(context)
        if table is None:
            return
        examples = [Example(state, text=(symbol,)) for state, symbol in zip(table.states, table.symbols, strict=True)]
        programs, conditions = _shortlist_pools(context, table, examples)
        if not programs:
            return
        chooser = TreeChooser(solver, examples, (), conditions)
        tree = chooser.choose_tree(programs) if conditions else programs[0]
        if tree is None:
            return
        done, not_done = _create_guards(domain, table.exit_test)
        loop = solver.assembler.define_predicates(loop=[[done], [not_done, assemble_tree(solver, tree), "loop"]])
        yield solver.assembler.create_hypothesis(loop, chooser.encode_choice if conditions else None)


def _tabulate_examples(context: SearchContext) -> CaseTable | None:
    """Return the domain's table for the active examples, or None if it has none.

    The steps of a table do not lead to a given state, so examples with a goal, such as those of play, are left out.
    """
    domain = context.background.domain
    if domain.tabulate is None or not domain.writes_list:
        return None
    examples = [example for example in reversed(context.active_positives) if example.goal is GoalWildcard.ANY]
    row_counts = accumulate(len(example.text or ()) for example in examples)
    examples = [example for example, row_count in zip(examples, row_counts, strict=True) if row_count <= _MAX_ROWS]
    return domain.tabulate([example.start for example in examples], [example.text for example in examples])


def _shortlist_pools(
    context: SearchContext, table: CaseTable, examples: Sequence[Example]
) -> tuple[list[PooledProgram], list[Condition]]:
    """Return the shortlisted steps and tests of `table`, whose rows are `examples`."""
    domain = context.background.domain
    step_costs = np.array([domain.costs.get(call.name, STEP_COST) for call in table.steps.calls]) + table.steps.costs
    guard_costs = [2 * domain.costs.get(call.name, TEST_COST) for call in table.tests.calls]
    steps = CostedOutcomes(step_costs, table.steps.outcomes)
    tests = CostedOutcomes(np.array(guard_costs) + table.tests.costs + context.case_cost, table.tests.outcomes)
    max_cost = context.background.grammar.convert_to_cost(table.output_bits)
    step_indices, test_indices = shortlist_calls(steps, tests, MAX_CASES - 1, max_cost, context.budget)
    programs = []
    for index in step_indices:
        part = Part((table.steps.calls[index],), int(step_costs[index]))
        programs.append(PooledProgram(part, part.cost, frozenset(compress(examples, steps.outcomes[index]))))
    conditions = []
    for index in test_indices:
        guards = _create_guards(domain, table.tests.calls[index], table.tests.costs[index])
        conditions.append(Condition(Part(), *guards, Part(), tuple(tests.outcomes[index].tolist())))
    return programs, conditions


def _create_guards(domain: Domain, test: Call, constant_cost: int = 0) -> tuple[Part, Part]:
    """Return the parts for `test` and its negation. They share the constant, so only the first pays for it."""
    negation = test._replace(name=domain.negations[test.name])
    test_cost, negation_cost = (domain.costs.get(call.name, TEST_COST) for call in (test, negation))
    return Part((test,), test_cost + constant_cost), Part((negation,), negation_cost)
