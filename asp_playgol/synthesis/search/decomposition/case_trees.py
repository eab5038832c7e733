"""Case trees: clingo chooses the tree with the shortest description from a pool of programs and one of conditions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress, filterfalse, islice
from typing import NamedTuple

from asp_playgol.domain import Example, State
from asp_playgol.solver.asp_program import AspProgram
from asp_playgol.solver.clingo_solver import ClingoSolver
from asp_playgol.synthesis.search.decomposition.assembly import Part
from asp_playgol.synthesis.search.decomposition.conditions import Condition, find_conditions
from asp_playgol.synthesis.search.decomposition.program_pool import PooledProgram, ProgramPool
from asp_playgol.synthesis.search.decomposition.stage import DecompositionStage
from asp_playgol.synthesis.search.decomposition.subproblems import MAX_SAMPLE_SIZE, SubproblemSolver
from asp_playgol.synthesis.search.scorer import ExampleScorer
from asp_playgol.synthesis.search.sketch import Hypothesis

MAX_CASES = 6
_MAX_CONDITIONS = 30
"""clingo gets this many of the cheapest conditions, and as many more that agree with the programs' coverage."""
_MAX_CONFLICTS = 3_000


class CaseTree(NamedTuple):
    condition: Condition
    if_true: CaseTree | PooledProgram
    if_false: CaseTree | PooledProgram


class _Case(NamedTuple):
    """A program of a tree, with the rows that reach its leaves."""

    program: PooledProgram
    examples: list[Example]
    queries: list[State]


@dataclass(frozen=True, kw_only=True)
class CaseTreeStage(DecompositionStage):
    """Searches for a tree of conditions whose leaves are programs from `inner_schedule`."""

    def propose_hypotheses(self, solver: SubproblemSolver) -> Iterator[Hypothesis]:
        """Yield the best tree. If its answers to the queries are penalized, yield one more with new programs."""
        context = solver.context
        sample = dict.fromkeys([*context.examples[:MAX_SAMPLE_SIZE], *context.active_examples])
        examples = [example for example in sample if not example.negative]
        pool = ProgramPool(solver, examples, self)
        if len(examples) <= 2 or not pool.cover_examples(min(MAX_CASES, len(examples) - 1)):
            return
        for program in pool.programs:
            if len(program.covered_examples) == len(examples) and program.part.calls:
                yield solver.assembler.create_hypothesis(solver.assembler.define_predicates(target=[[program.part]]))
                return
        queries = context.queries[:MAX_SAMPLE_SIZE]
        conditions = find_conditions(context, [example.start for example in examples], queries, self.probe_bounds)
        chooser = TreeChooser(solver, examples, queries, conditions)
        tree = chooser.choose_tree(pool.programs)
        if tree is None:
            return
        program_count = len(pool.programs)
        for case in chooser.list_cases(tree):
            if chooser.has_penalty(case):
                pool.add_program(case.examples, self.inner_schedule, case.queries)
        if len(pool.programs) > program_count:
            tree = chooser.choose_tree(pool.programs) or tree
        yield solver.assembler.create_hypothesis(assemble_tree(solver, tree), chooser.encode_choice)


class TreeChooser:
    """Encodes the pools for case_tree.lp. A row is an index into `examples` followed by `queries`."""

    def __init__(
        self,
        solver: SubproblemSolver,
        examples: Sequence[Example],
        queries: Sequence[State],
        conditions: Sequence[Condition],
    ) -> None:
        self._solver = solver
        self._context = solver.context
        self._examples = examples
        self._queries = queries
        self._all_conditions = conditions
        self._conditions: Sequence[Condition] = ()
        self._programs: Sequence[PooledProgram] = ()
        self._penalties: dict[PooledProgram, dict[State, int]] = {}

    def choose_tree(self, programs: Sequence[PooledProgram]) -> CaseTree | None:
        """Return the shortest tree over `programs` that clingo finds, or None."""
        self._programs = programs
        cheapest, others = self._all_conditions[:_MAX_CONDITIONS], self._all_conditions[_MAX_CONDITIONS:]
        self._conditions = [*cheapest, *islice(filterfalse(self._splits_a_group, others), _MAX_CONDITIONS)]
        self._penalties |= {program: self._measure_penalties(program) for program in programs}
        asp_program = AspProgram()
        self.encode_choice(asp_program)
        model = ClingoSolver(asp_program, self._context.budget).find_best_model(_MAX_CONFLICTS)
        if model is None:
            return None
        conditions = {node: self._conditions[int(index)] for node, index in model.atoms["condition_at"]}
        children = {(node, side): child for node, side, child in model.atoms.get("node_at", ())}
        leaves = {(node, side): programs[int(index)] for node, side, index in model.atoms["program_at"]}

        def decode_node(node: int | str) -> CaseTree:
            branches = (leaves.get((node, side)) or decode_node(children[node, side]) for side in (1, 0))
            return CaseTree(conditions[node], *branches)

        return decode_node(1)

    def encode_choice(self, asp_program: AspProgram) -> None:
        """Add case_tree.lp and the pools of the last `choose_tree` to `asp_program`."""
        rows = range(len(self._examples) + len(self._queries))
        example_rows, query_rows = rows[: len(self._examples)], rows[len(self._examples) :]
        asp_program.encodings.append("case_tree")
        asp_program.add_heading("The pools from which the case tree was chosen. The holes above hold that choice.")
        asp_program.add_fact("max_nodes", MAX_CASES - 1)
        asp_program.add_flat_facts("example", 1, example_rows)
        asp_program.add_flat_facts("query", 1, query_rows)
        for index, condition in enumerate(self._conditions):
            asp_program.add_comments(lambda calls=condition.probe.calls + condition.test.calls: map(str, calls))  # type: ignore[misc]
            asp_program.add_fact("condition", index, condition.cost + self._context.case_cost)
            asp_program.add_facts("reset", [(index, condition.reset.cost)] if condition.reset.calls else [])
            asp_program.add_facts("satisfies", [(index, row) for row in compress(rows, condition.outcomes)])
        for index, program in enumerate(self._programs):
            asp_program.add_fact("program", index, program.cost)
            if self._solver.assembler.is_stateless(program.part):
                asp_program.add_fact("stateless", index)
            covered_rows = compress(example_rows, map(program.covered_examples.__contains__, self._examples))
            asp_program.add_facts("covers", [(index, row) for row in covered_rows])
            asp_program.add_facts("separable", [(index, row) for row in self._list_separable_rows(program)])
            penalties = zip(query_rows, self._penalties[program].values(), strict=True)
            asp_program.add_facts("penalty", [(index, row, cost) for row, cost in penalties if cost])

    def list_cases(self, tree: CaseTree) -> list[_Case]:
        """Return each program of `tree` with the examples and queries that reach it."""
        cases: dict[PooledProgram, _Case] = {}
        for row in range(len(self._examples) + len(self._queries)):
            node: CaseTree | PooledProgram = tree
            while isinstance(node, CaseTree):
                node = node.if_true if node.condition.outcomes[row] else node.if_false
            case = cases.setdefault(node, _Case(node, [], []))
            if row < len(self._examples):
                case.examples.append(self._examples[row])
            else:
                case.queries.append(self._queries[row - len(self._examples)])
        return list(cases.values())

    def has_penalty(self, case: _Case) -> bool:
        return any(map(self._penalties[case.program].get, case.queries))

    def _list_separable_rows(self, program: PooledProgram) -> list[int]:
        """Return the examples that may have a leaf of their own with `program`.

        That is the only one of a class, if every program gives a constant. Otherwise it has a shape of its own, and
        `program` computes its output.
        """
        rows = [row for row, example in enumerate(self._examples) if example in program.covered_examples]
        if program.is_constant:
            return rows if len(rows) == 1 and all(other.is_constant for other in self._programs) else []
        shapes = [self._context.background.domain.shape(example.start) for example in self._examples]
        return [row for row in rows if shapes.count(shapes[row]) == 1]

    def _splits_a_group(self, condition: Condition) -> bool:
        """Return whether `condition` separates examples that the same programs cover, and isolates no program."""
        outcomes_by_group: dict[tuple[bool, ...], set[bool]] = {}
        for example, outcome in zip(self._examples, condition.outcomes, strict=False):
            group = tuple(example in program.covered_examples for program in self._programs)
            outcomes_by_group.setdefault(group, set()).add(outcome)
        sides = [set(compress(self._examples, side.outcomes)) for side in (condition, condition.negate())]
        isolates_program = any(side <= program.covered_examples for side in sides for program in self._programs)
        return not isolates_program and any(len(outcomes) > 1 for outcomes in outcomes_by_group.values())

    def _measure_penalties(self, program: PooledProgram) -> dict[State, int]:
        """Return the cost of the answer of `program` to each query, as a part of the description length."""
        if program in self._penalties:
            return self._penalties[program]
        context = self._context
        covered_examples = [example for example in self._examples if example in program.covered_examples]
        scorer = ExampleScorer(replace(context.problem, examples=covered_examples), context.budget)
        bits = map(scorer.measure_answer, self._solver.find_answers(program.part, self._queries))
        costs = (context.background.grammar.convert_to_cost(item / len(self._queries)) for item in bits)
        return dict(zip(self._queries, costs, strict=True))


def assemble_tree(solver: SubproblemSolver, tree: CaseTree | PooledProgram) -> Part:
    if isinstance(tree, PooledProgram):
        return tree.part
    probe, test, negation, reset, _ = tree.condition
    branches = []
    for guard, subtree in ((test, tree.if_true), (negation, tree.if_false)):
        part = assemble_tree(solver, subtree)
        if solver.assembler.is_stateless(part):
            branches.append([guard, part])
        else:
            branches.append([guard, reset, part])
            reset = reset._replace(cost=0)  # both branches share it
    if probe.calls:
        return solver.assembler.define_predicates(target=[[probe, "branch"]], branch=branches)
    return solver.assembler.define_predicates(target=branches)
