"""Skeletons: programs with holes. clingo enumerates them (skeleton.lp) and writes them as clauses (instantiate.lp)."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from asp_playgol.logic.metarules import Metarule
from asp_playgol.logic.program import Body, Call, Definitions
from asp_playgol.solver.asp_program import AspProgram
from asp_playgol.solver.budget import Budget
from asp_playgol.solver.clingo_solver import AnswerSet, ClingoSolver
from asp_playgol.solver.metarule_facts import encode_hypothesis_space

TARGET = "#1"
"""The target's placeholder name. Learned predicate N is "#N" until it is named, which cannot collide with any name."""
_MAX_LENGTH_FOR_ANY_NESTING = 9  # a longer body has too many nestings of clauses to ground
_MAX_CONFLICTS = 20_000
_MAX_SKELETONS = 2_000
"""The limit for one bound. Metarules of three steps allow twenty times as many, which no stage has the work to try."""

type SkeletonBody = tuple[int, ...]
"""A sequence of literals. A literal H >= 0 is hole H, and a literal -P calls predicate P."""


class Flowchart(NamedTuple):
    """The control-flow graph of a skeleton. Execution starts at point 0. Bodies with a common prefix share points."""

    arcs: tuple[tuple[int, int, int], ...]
    """Source point, hole and target point."""
    jumps: tuple[tuple[int, int], ...]
    """Recursive tail calls: source point, and the entry point of the callee."""
    final_points: tuple[int, ...]


@dataclass(frozen=True)
class Skeleton:
    """A program whose background literals are holes. Its bodies are unfolded, so need not match a metarule."""

    predicates: tuple[tuple[SkeletonBody, ...], ...]
    """The bodies of each predicate. Predicates are numbered from 1, the target."""
    tests: frozenset[int] = frozenset()
    """The holes that take a test."""

    @staticmethod
    @cache
    def from_length(length: int) -> Skeleton:
        """Return the skeleton of a sequence of `length` calls."""
        return Skeleton(((tuple(range(length)),),))

    def __str__(self) -> str:
        """Return text such as "p1 = T0 | T1 s2 p1". Saved libraries use it as a key."""

        def format_literal(literal: int) -> str:
            if literal < 0:
                return f"p{-literal}"
            return f"T{literal}" if literal in self.tests else f"s{literal}"

        definitions = (" | ".join(" ".join(map(format_literal, body)) for body in bodies) for bodies in self.predicates)
        return "; ".join(f"p{predicate} = {definition}" for predicate, definition in enumerate(definitions, 1))

    @cached_property
    def bodies(self) -> list[SkeletonBody]:
        return [body for bodies in self.predicates for body in bodies]

    @cached_property
    def holes(self) -> range:
        return range(1 + max(map(max, self.bodies)))

    @cached_property
    def steps(self) -> list[int]:
        """The holes that take a step."""
        return [hole for hole in self.holes if hole not in self.tests]

    @cached_property
    def loop_bodies(self) -> list[SkeletonBody]:
        """The tail-recursive bodies of the target."""
        return [body for body in self.predicates[0] if body[-1] == -1]

    def with_prefix(self, prefix_length: int) -> Skeleton:
        """Return a skeleton that takes `prefix_length` steps and then calls this one. The new holes are the last."""
        if not prefix_length:
            return self
        target_body = (*range(len(self.holes), len(self.holes) + prefix_length), -2)
        renumbered_predicates = (
            tuple(tuple(literal - 1 if literal < 0 else literal for literal in body) for body in bodies)
            for bodies in self.predicates
        )
        return Skeleton(((target_body,), *renumbered_predicates), self.tests)

    def fill_holes(self, calls: Sequence[Call]) -> Definitions:
        """Return the program with `calls[H]` in each hole H. Its clauses need not be instances of the metarules."""
        return {
            f"#{predicate}": tuple(
                tuple(calls[literal] if literal >= 0 else Call(f"#{-literal}") for literal in body) for body in bodies
            )
            for predicate, bodies in enumerate(self.predicates, 1)
        }

    def substitute_step(self, inner: Skeleton) -> Skeleton:
        """Return this skeleton with its only step replaced by a call to `inner`, whose holes become the last."""
        (step,) = self.steps
        hole_offset = len(self.holes) - 1
        renumbering = {hole: hole - 1 if hole > step else hole for hole in self.holes} | {step: -2, -1: -1}
        outer_bodies = tuple(tuple(renumbering[literal] for literal in body) for body in self.bodies)
        inner_bodies = tuple(tuple(hole_offset + hole for hole in body) for body in inner.bodies)
        tests = {renumbering[hole] for hole in self.tests} | {hole_offset + hole for hole in inner.tests}
        return Skeleton((outer_bodies, inner_bodies), frozenset(tests))

    @cached_property
    def flowchart(self) -> Flowchart:
        arc_targets: dict[tuple[int, int], int] = {}  # by source point and hole
        entry_points = {1: 0}
        jumps, final_points = [], []
        queue = [1]
        for predicate in queue:
            paths = (path for body in self.predicates[predicate - 1] for path in self._inline_calls(body))
            for path in paths:
                callee = -path[-1] if path[-1] < 0 else None
                point = entry_points[predicate]
                for hole in path[:-1] if callee else path:
                    point = arc_targets.setdefault((point, hole), len(arc_targets) + 1)
                if callee is None:
                    final_points.append(point)
                elif callee in entry_points:
                    jumps.append((point, entry_points[callee]))
                else:
                    entry_points[callee] = point
                    queue.append(callee)
        arcs = tuple((source, hole, target) for (source, hole), target in arc_targets.items())
        return Flowchart(arcs, tuple(jumps), tuple(final_points))

    def _inline_calls(self, body: SkeletonBody) -> list[SkeletonBody]:
        """Return the paths through `body`, with every call to a non-recursive predicate inlined."""
        paths: list[SkeletonBody] = [()]
        for literal in body:
            callee_bodies = self.predicates[-literal - 1] if literal < 0 else ()
            if callee_bodies and all(literal not in callee_body for callee_body in callee_bodies):
                suffixes = [path for callee_body in callee_bodies for path in self._inline_calls(callee_body)]
            else:
                suffixes = [(literal,)]
            paths = [path + suffix for path in paths for suffix in suffixes]
        return paths


class SkeletonBound(NamedTuple):
    """A finite set of skeletons. Each field is an input of skeleton.lp, which defines it."""

    step_counts: range
    max_length: int
    max_bodies: int = 1
    branching: bool = False
    single_loop_body: bool = False
    repeating: bool = False
    max_tests: int = 4
    max_postconditions: int = 0
    max_guard_variants: int = 0
    max_callee_branches: int = 0


_skeleton_cache: dict[tuple[tuple[Metarule, ...], SkeletonBound, int], list[Skeleton]] = {}


def enumerate_skeletons(
    metarules: tuple[Metarule, ...], bound: SkeletonBound, max_clauses: int, timeout_seconds: float = math.inf
) -> list[Skeleton]:
    """Return the skeletons within `bound` that `metarules` can express in `max_clauses` clauses, smallest first.

    They are cached, so their enumeration counts as no task's work. Raise BudgetExhaustedError after `timeout_seconds`.
    """
    key = metarules, bound, max_clauses
    if key not in _skeleton_cache:
        budget = Budget(timeout_seconds)
        models = ClingoSolver(_encode_bound(*key), budget, "--project").find_all_models(_MAX_SKELETONS)
        budget.check_limits()  # an interrupted enumeration is incomplete
        _skeleton_cache[key] = sorted(set(map(_decode_skeleton, models)), key=_get_sort_key)
    return _skeleton_cache[key]


def _encode_bound(metarules: tuple[Metarule, ...], bound: SkeletonBound, max_clauses: int) -> AspProgram:
    """Return the ASP program whose answer sets are the skeletons of `enumerate_skeletons`."""
    asp_program = AspProgram("skeleton", "instantiate")
    _encode_metarules(asp_program, metarules, max_clauses, {}, any_nesting=has_predicate_restrictions(metarules))
    asp_program.add_fact("steps", bound.step_counts[0], bound.step_counts[-1])
    asp_program.add_fact("limit", "length", bound.max_length)
    asp_program.add_fact("limit", "bodies", bound.max_bodies)
    asp_program.add_fact("limit", "tests", bound.max_tests)
    asp_program.add_fact("limit", "postconditions", bound.max_postconditions)
    asp_program.add_fact("limit", "guard_variants", bound.max_guard_variants)
    asp_program.add_fact("limit", "callee_branches", bound.max_callee_branches)
    if bound.branching:
        asp_program.add_fact("branching")
    if bound.single_loop_body:
        asp_program.add_fact("single_loop_body")
    if bound.repeating:
        asp_program.add_fact("repeating")
    return asp_program


def _get_sort_key(skeleton: Skeleton) -> tuple[int, int, int, str]:
    return len(skeleton.steps), len(skeleton.tests), sum(map(len, skeleton.bodies)), str(skeleton)


def _decode_skeleton(model: AnswerSet) -> Skeleton:
    """Return the skeleton in a model of skeleton.lp, with holes and predicates numbered by first occurrence."""
    atoms = model.atoms
    hole_numbers = {term: number for number, term in enumerate(dict.fromkeys(term for _, _, term in atoms["hole"]))}
    predicate_terms = dict.fromkeys(term for _, term in atoms["body"])
    predicate_numbers = {term: number for number, term in enumerate(predicate_terms, 1)}
    literals = {(body_id, position): hole_numbers[term] for body_id, position, term in atoms["hole"]}
    for body_id, position, term in atoms.get("invokes", ()):
        literals[body_id, position] = -predicate_numbers[term]
    bodies_by_predicate: dict[int | str, list[SkeletonBody]] = {}
    for body_id, predicate in atoms["body"]:
        body = tuple(literal for (owner_id, _), literal in sorted(literals.items()) if owner_id == body_id)
        bodies_by_predicate.setdefault(predicate, []).append(body)
    tests = frozenset(hole_numbers[term] for (term,) in atoms.get("test", ()))
    return Skeleton(tuple(map(tuple, bodies_by_predicate.values())), tests)


def has_predicate_restrictions(metarules: Sequence[Metarule]) -> bool:
    """Return whether the body of some metarule names a predicate or repeats a predicate variable."""
    for _, clause in metarules:
        predicates = [literal.predicate for literal in clause.body]
        if len(set(predicates)) < len(predicates) or any(isinstance(predicate, str) for predicate in predicates):
            return True
    return False


def encode_skeleton(
    asp_program: AspProgram,
    skeleton: Skeleton,
    metarules: Sequence[Metarule],
    max_clauses: int,
    ids_by_name: Mapping[str, int],
    *,
    any_nesting: bool,
) -> None:
    """Add the facts and encodings that express `skeleton` as at most `max_clauses` instances of `metarules`.

    `ids_by_name` has the background predicates that a metarule may name. Without `any_nesting`, clauses nest rightward.
    """
    asp_program.encodings += ["instantiate", "clauses"]
    any_nesting = any_nesting and max(map(len, skeleton.bodies)) <= _MAX_LENGTH_FOR_ANY_NESTING
    _encode_metarules(asp_program, metarules, max_clauses, ids_by_name, any_nesting=any_nesting)
    asp_program.add_heading(f"The skeleton: {skeleton}")
    definitions = [(predicate, body) for predicate, bodies in enumerate(skeleton.predicates, 1) for body in bodies]
    for body_id, (predicate, body) in enumerate(definitions, 1):
        asp_program.add_fact("body", body_id, predicate)
        asp_program.add_fact("length", body_id, len(body))
        for position, literal in enumerate(body, 1):
            asp_program.add_fact("hole" if literal >= 0 else "invokes", body_id, position, abs(literal))
    asp_program.add_flat_facts("test", 1, sorted(skeleton.tests))


def _encode_metarules(
    asp_program: AspProgram,
    metarules: Sequence[Metarule],
    max_clauses: int,
    ids_by_name: Mapping[str, int],
    *,
    any_nesting: bool,
) -> None:
    encode_hypothesis_space(asp_program, metarules, range(1, max_clauses + 1), ids_by_name)
    if any_nesting:
        asp_program.add_fact("any_nesting")


_clause_model_cache: dict[tuple[tuple[Metarule, ...], Skeleton, int], AnswerSet | None] = {}


def instantiate_skeleton(
    metarules: tuple[Metarule, ...], skeleton: Skeleton, max_clauses: int, timeout_seconds: float = math.inf
) -> AnswerSet | None:
    """Return a model of clauses.lp that expresses `skeleton` in the fewest clauses, or None if clingo finds none.

    The model does not depend on the assignment of the holes, so it is cached across tasks, and counts as no task's
    work. Raise BudgetExhaustedError after `timeout_seconds`.
    """
    key = metarules, skeleton, max_clauses
    if key not in _clause_model_cache:
        asp_program, budget = AspProgram(), Budget(timeout_seconds)
        encode_skeleton(asp_program, skeleton, metarules, max_clauses, {}, any_nesting=False)
        model = ClingoSolver(asp_program, budget).find_best_model(_MAX_CONFLICTS)
        budget.check_limits()  # an interrupted search may not have found the best model
        _clause_model_cache[key] = model
    return _clause_model_cache[key]


def decode_clauses(model: AnswerSet, background_literals: Mapping[tuple[int | str, int | str], Call]) -> Definitions:
    """Return the program of `model`. `background_literals` maps a clause and a body position to its background call."""
    literals = dict(background_literals)
    for clause, position, predicate in model.atoms.get("calls", ()):
        literals[clause, position] = Call(f"#{predicate}")
    bodies_by_clause: dict[int | str, list[Call]] = {}
    for (clause, _), call in sorted(literals.items()):
        bodies_by_clause.setdefault(clause, []).append(call)
    definitions: dict[str, list[Body]] = {}
    for clause, predicate in model.atoms["head"]:
        definitions.setdefault(f"#{predicate}", []).append(tuple(bodies_by_clause.get(clause, ())))

    def has_learned_call(body: Body) -> bool:
        return any(call.name in definitions for call in body)

    # Prolog tries clauses in order, so base cases come first.
    return {name: tuple(sorted(bodies, key=has_learned_call)) for name, bodies in definitions.items()}
