"""Sketches: skeletons with the candidates and transitions that remain after pruning. clingo assigns their holes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from asp_playgol.logic.program import Definitions, count_clauses
from asp_playgol.solver.asp_program import AspProgram, quote_asp_name
from asp_playgol.solver.budget import ProblemTooLargeError
from asp_playgol.solver.clingo_solver import AnswerSet, ClingoSolver
from asp_playgol.synthesis.search.context import SearchContext
from asp_playgol.synthesis.search.skeletons import (
    Skeleton,
    decode_clauses,
    encode_skeleton,
    has_predicate_restrictions,
    instantiate_skeleton,
)

_MAX_CONFLICTS = 5_000


class Hypothesis(NamedTuple):
    """A program decoded from an answer set."""

    task_definitions: Definitions
    cost: int
    """The sum of the costs of its background literals. Clauses that share a prefix pay for it once."""
    get_asp_program: Callable[[], AspProgram]
    """Returns a self-contained ASP program that has this hypothesis as an answer set."""
    skeleton: Skeleton | None = None
    choice_count: int = 0
    """The number of candidates offered to clingo, less one for each hole. It does not count solver decisions."""
    overrules_pruning: bool = False
    """Whether clingo rejected the cheapest program that pruning found, and chose a dearer one."""

    @property
    def clause_count(self) -> int:
        return count_clauses(self.task_definitions)


@dataclass
class Sketch:
    """The input facts of sketch.lp. States and examples are integer ids."""

    skeleton: Skeleton
    edges: list[tuple[int, int, int, int]] = field(default_factory=list)
    """Hole, candidate id, source state and target state."""
    extra_candidates: list[tuple[int, int]] = field(default_factory=list)
    """Hole and candidate id, for candidates that need not occur in `edges`."""
    starts: list[tuple[int, int]] = field(default_factory=list)
    """Example and state, as in `goals` and `non_goals`."""
    goals: list[tuple[int, int]] = field(default_factory=list)
    non_goals: list[tuple[int, int]] = field(default_factory=list)
    end_costs: list[tuple[int, int]] = field(default_factory=list)
    """State, and the cost of ending in it."""
    negative_ids: set[int] = field(default_factory=set)
    noise: int = 0
    min_cost: int = 0
    """The cost of the cheapest program that pruning found, or 0 if it did not rank programs."""
    state_legends: list[Callable[[], Iterable[str]]] = field(default_factory=list)
    """Functions that return comment lines to describe the states."""


class SketchSolver:
    """Solves one sketch with clingo. There are two subproblems: assigning the holes, and choosing the clauses."""

    def __init__(self, sketch: Sketch, context: SearchContext) -> None:
        self._sketch = sketch
        self._candidate_set = context.candidate_set
        self._settings = context.settings
        self._budget = context.budget
        self._outlier_cost = context.outlier_cost
        self._metarules = context.background.metarules
        self._hole_candidates = sorted({*(edge[:2] for edge in sketch.edges), *sketch.extra_candidates})
        self._tests_in_step_holes = sorted(
            {
                candidate_id
                for hole, candidate_id in self._hole_candidates
                if hole not in sketch.skeleton.tests and self._candidate_set.is_test[candidate_id]
            }
        )
        # Unless the clauses depend on the assignment, they are solved separately, once for all tasks.
        self._solves_jointly = bool(self._settings.constraints) or has_predicate_restrictions(self._metarules)

    def iter_hypotheses(self, *, one_per_end_state: bool = False) -> Iterator[Hypothesis]:
        """Yield the sketch's programs in order of cost. With `one_per_end_state`, only the cheapest for each end state.

        Raise ProblemTooLargeError if clingo reaches its conflict limit without another model.
        """
        has_fixed_clauses = not self._solves_jointly and not self._tests_in_step_holes
        if has_fixed_clauses and not self._instantiate_skeleton(set()):
            return
        asp_program = self.encode_problem() if self._solves_jointly else self._encode_holes(AspProgram())
        solver = ClingoSolver(asp_program, self._budget)
        while model := solver.find_best_model(_MAX_CONFLICTS):
            test_holes = {int(hole) for hole, kind in model.atoms.get("hole_kind", ()) if kind == "test"}
            clause_model = model if self._solves_jointly else self._instantiate_skeleton(test_holes)
            if clause_model:
                yield self._decode_hypothesis(model, clause_model)
                solver.exclude_model(model, "end_state" if one_per_end_state else "fill")
            else:
                solver.exclude_model(model, "hole_kind")
        if not solver.exhausted:
            raise ProblemTooLargeError

    def encode_problem(self) -> AspProgram:
        """Return both subproblems and the user's constraints as one ASP program."""
        settings = self._settings
        candidate_ids = sorted({candidate_id for _, candidate_id in self._hole_candidates})
        ids_by_name = {str(self._candidate_set.get_call(candidate_id)): candidate_id for candidate_id in candidate_ids}
        asp_program = AspProgram()
        encode_skeleton(
            asp_program,
            self._sketch.skeleton,
            self._metarules,
            settings.max_clauses,
            ids_by_name,
            any_nesting=self._solves_jointly,
        )
        asp_program.add_heading("The background predicates.")
        for name, candidate_id in ids_by_name.items():
            asp_program.add_fact("name", candidate_id, quote_asp_name(name))
        if settings.constraints:
            asp_program.add_heading("Your constraints.")
            asp_program.add_statement(settings.constraints)
        return self._encode_holes(asp_program)

    def _instantiate_skeleton(self, extra_test_holes: set[int]) -> AnswerSet | None:
        """Return the clauses of the skeleton when `extra_test_holes` take tests too, or None if there are none."""
        skeleton = replace(self._sketch.skeleton, tests=self._sketch.skeleton.tests | extra_test_holes)
        return instantiate_skeleton(
            self._metarules, skeleton, self._settings.max_clauses, self._budget.remaining_seconds
        )

    def _encode_holes(self, asp_program: AspProgram) -> AspProgram:
        """Add the subproblem of assigning the holes to `asp_program`, and return it."""
        sketch = self._sketch
        flowchart = sketch.skeleton.flowchart
        get_cost = self._candidate_set.costs.item
        asp_program.encodings += ["sketch", "examples"]
        asp_program.add_heading("The flowchart.")
        asp_program.add_facts("arc", flowchart.arcs)
        asp_program.add_facts("jump", flowchart.jumps)
        asp_program.add_flat_facts("final", 1, flowchart.final_points)
        asp_program.add_heading("The candidates for each hole.")
        asp_program.add_facts(
            "candidate", [(hole, candidate_id, get_cost(candidate_id)) for hole, candidate_id in self._hole_candidates]
        )
        asp_program.add_flat_facts("is_test", 1, self._tests_in_step_holes)
        asp_program.add_heading("The examples.")
        asp_program.add_fact("noise", sketch.noise)
        if sketch.noise:
            asp_program.encodings.append("noise")
            asp_program.add_fact("outlier_cost", self._outlier_cost)
        example_ids = {example_id for example_id, _ in (*sketch.starts, *sketch.goals)}
        asp_program.add_flat_facts("positive", 1, sorted(example_ids - sketch.negative_ids))
        asp_program.add_flat_facts("negative", 1, sorted(sketch.negative_ids))
        asp_program.add_facts("start", sketch.starts)
        asp_program.add_facts("goal", sketch.goals)
        asp_program.add_facts("non_goal", sketch.non_goals)
        asp_program.add_facts("end_cost", sketch.end_costs)
        asp_program.add_heading("The states.")
        for describe_states in sketch.state_legends:
            asp_program.add_comments(describe_states)
        asp_program.add_heading("The transitions.")
        asp_program.add_facts("edge", sketch.edges)
        return asp_program

    def _decode_hypothesis(self, hole_model: AnswerSet, clause_model: AnswerSet) -> Hypothesis:
        assignment = {hole: int(candidate_id) for hole, candidate_id in hole_model.atoms["fill"]}
        literals = {
            (clause, position): self._candidate_set.get_call(assignment[hole])
            for clause, position, hole in clause_model.atoms["hole_at"]
        }
        cost = sum(map(self._candidate_set.costs.item, assignment.values()))
        return Hypothesis(
            decode_clauses(clause_model, literals),
            cost=cost,
            overrules_pruning=0 < self._sketch.min_cost < cost,
            get_asp_program=self.encode_problem,
            skeleton=self._sketch.skeleton,
            choice_count=len(self._hole_candidates) - len(assignment),
        )
