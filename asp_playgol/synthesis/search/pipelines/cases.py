"""The stage `pipeline-cases`: a case tree whose leaves are pipelines."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from asp_playgol.domain import Example
from asp_playgol.synthesis.search.decomposition.case_trees import TreeChooser, assemble_tree
from asp_playgol.synthesis.search.decomposition.conditions import find_conditions
from asp_playgol.synthesis.search.decomposition.program_pool import PooledProgram, ProgramPool
from asp_playgol.synthesis.search.decomposition.stage import DecompositionStage
from asp_playgol.synthesis.search.decomposition.subproblems import MAX_SAMPLE_SIZE, SubproblemSolver
from asp_playgol.synthesis.search.pipelines.clauses import PipelineAssembler
from asp_playgol.synthesis.search.pipelines.enumeration import PipelineEnumerator
from asp_playgol.synthesis.search.pipelines.stage import FIRST_BOUNDS, PipelineStage, propose_passes
from asp_playgol.synthesis.search.sketch import Hypothesis

_MIN_CASE_SIZE = 2
_MAX_PARTIAL_MATCHES = 6


@dataclass(frozen=True, kw_only=True)
class PipelineCaseStage(DecompositionStage):
    """Pools the cheapest pipelines that fit some examples, and one for the examples that the best of them leaves."""

    inner_schedule: tuple[PipelineStage, ...] = (PipelineStage(name="pipelines").scale_to_round(0),)

    def propose_hypotheses(self, solver: SubproblemSolver) -> Iterator[Hypothesis]:
        """Yield the tree that clingo chooses from that pool."""
        context = solver.context
        sample = dict.fromkeys([*context.examples[:MAX_SAMPLE_SIZE], *context.active_examples])
        examples = [example for example in sample if not example.negative]
        if len(examples) <= 2 * _MIN_CASE_SIZE or not (programs := _pool_partial_matches(solver, examples)):
            return
        uncovered = [example for example in examples if example not in programs[0].covered_examples]
        is_promising = len(uncovered) <= 2 * len(programs[0].covered_examples)
        if is_promising and not any(program.covered_examples.issuperset(uncovered) for program in programs):
            programs += filter(None, [ProgramPool(solver, examples, self).add_program(uncovered, self.inner_schedule)])
        if len(frozenset().union(*(program.covered_examples for program in programs))) < len(examples):
            return
        if len(programs[-1].covered_examples) == len(examples):
            yield solver.assembler.create_hypothesis(solver.assembler.define_predicates(target=[[programs[-1].part]]))
            return
        queries = context.queries[:MAX_SAMPLE_SIZE]
        conditions = find_conditions(context, [example.start for example in examples], queries, self.probe_bounds)
        chooser = TreeChooser(solver, examples, queries, conditions)
        if tree := chooser.choose_tree(programs):
            yield solver.assembler.create_hypothesis(assemble_tree(solver, tree), chooser.encode_choice)


def _pool_partial_matches(solver: SubproblemSolver, examples: Sequence[Example]) -> list[PooledProgram]:
    """Return the pipelines that fit several `examples` at the fewest bits for each, best first."""
    context = solver.context
    if not (language := propose_passes(context, examples)):
        return []
    assembler = PipelineAssembler(context, language)
    matches = PipelineEnumerator(language, FIRST_BOUNDS, context.budget).find_partial_matches(_MIN_CASE_SIZE)
    programs = []
    for hypothesis in filter(None, map(assembler.assemble_match, matches[:_MAX_PARTIAL_MATCHES])):
        part = solver.assembler.add_hypothesis(hypothesis)
        programs.append(PooledProgram(part, hypothesis.cost, solver.find_covered_examples(part, examples)))
    return programs
