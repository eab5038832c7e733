"""Unfolds examples through recursive clauses, to find the goals on which a base clause would prove each example."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from asp_playgol.ilp.bias.modes import UNTYPED, ModeDeclarations
from asp_playgol.ilp.database import CallPattern, Constant, Database, GroundTuple, QueryError, Signature
from asp_playgol.ilp.literals import Body, BodyLiteral
from asp_playgol.logic.clauses import Verbatim
from asp_playgol.logic.graphs import find_reachable
from asp_playgol.solver.budget import Budget, ProblemTooLargeError

type _Substitution = dict[int, Constant]
type _TaggedSubstitutions[Tag] = list[tuple[Tag, _Substitution]]

_MAX_DEPTH_WITH_PROCEDURES = 150
_MAX_GOALS = 12_000
_MAX_JOIN_ROWS = 4 * _MAX_GOALS
_TERM_LENGTH_MARGIN = 20  # characters


class DerivationStep(NamedTuple):
    """A ground instance of the clause at `clause_index`: the target holds of `goal` if it holds of `premise`."""

    goal: GroundTuple
    premise: GroundTuple
    clause_index: int
    substitution: _Substitution


class _SplitClause(NamedTuple):
    """The body of a recursive clause, split at its recursive call."""

    prefix: Body
    call_args: tuple[int, ...]
    suffix: Body


class AbducedAnswers:
    """Abduces the answers that a base clause, which is not known yet, might give to a call of the target.

    A free argument takes the value of a bound argument, or a value that one background literal computes.
    """

    def __init__(self, database: Database, modes: ModeDeclarations, positives: Sequence[GroundTuple]) -> None:
        self._database = database
        self._modes = modes
        # Without declared types, this excludes values that only raise errors, such as a list in place of a number.
        self._python_types = [set(map(type, values)) for values in zip(*positives, strict=True)]
        self._cache: dict[CallPattern, list[dict[Constant, None]]] = {}

    def get_argument_values(self, calls: Sequence[CallPattern]) -> list[list[dict[Constant, None]]]:
        """Return, for each of `calls`, the ordered set of possible values of each argument."""
        calls_by_free_args: dict[frozenset[int], list[CallPattern]] = defaultdict(list)
        for call in calls:
            if call not in self._cache:
                calls_by_free_args[frozenset(range(len(call))).difference(_to_substitution(call))].append(call)
        for free_args, new_calls in calls_by_free_args.items():
            values = {call: [{} if value is None else {value: None} for value in call] for call in new_calls}
            for call, index, value in self._generate_values(new_calls, free_args):
                if type(value) in self._python_types[index]:
                    values[call][index][value] = None
            self._cache |= values
        return [self._cache[call] for call in calls]

    def _generate_values(
        self, calls: Sequence[CallPattern], free_args: frozenset[int]
    ) -> Iterator[tuple[CallPattern, int, Constant]]:
        """Yield triples of one of `calls`, one of its `free_args`, and a candidate value for that argument."""
        types = self._modes.head_mode.types
        rows = [(call, _to_substitution(call)) for call in calls]
        for (call, substitution), free_arg in product(rows, free_args):
            for bound_arg, value in substitution.items():
                if types[free_arg] == types[bound_arg] or UNTYPED in (types[free_arg], types[bound_arg]):
                    yield call, free_arg, value
        refinements = self._modes.generate_refinements(types, free_args)
        for group in (*refinements.tests, *refinements.generators):
            if not (computed_args := free_args.intersection(group.args)):
                continue
            for literal in group.to_atoms():
                with suppress(ProblemTooLargeError, QueryError):
                    for call, substitution in _join_literal(self._database, rows, literal):
                        yield from ((call, arg, substitution[arg]) for arg in computed_args)


class DerivationGraph:
    """The ground derivation steps of the recursive clauses `bodies` below the atoms `roots`.

    Raises ProblemTooLargeError if the depth, the number of goals or the size of a term exceeds its limit.
    """

    def __init__(
        self,
        database: Database,
        target: Signature,
        bodies: Sequence[Body],
        roots: Sequence[GroundTuple],
        abduced_answers: AbducedAnswers,
        budget: Budget,
    ) -> None:
        self._database = database
        self._arity = target[1]
        self._budget = budget
        self._clauses: list[_SplitClause] = []
        for body in bodies:
            index = [literal.signature for literal in body].index(target)
            self._clauses.append(_SplitClause(body[:index], body[index].args, body[index + 1 :]))
        self._callers: dict[CallPattern, list[tuple[CallPattern, int, _Substitution]]] = {root: [] for root in roots}
        """For each call: its callers, each with the index of the clause and the substitution before the call."""
        self.steps_by_goal: dict[GroundTuple, list[DerivationStep]] = defaultdict(list)
        # Terms that keep growing reach no base case on the way down, and no example on the way up.
        self._max_term_length = 2 * _measure_longest_term(roots) + _TERM_LENGTH_MARGIN
        depth = self._expand_calls()
        self._propagate_answers(abduced_answers, depth)

    def find_subgoals(self, root: GroundTuple, excluded_step_ids: Collection[int] = ()) -> list[GroundTuple]:
        """Return `root` and every goal that would prove it, in breadth-first order.

        A step whose `id()` is in `excluded_step_ids` is not followed.
        """

        def get_premises(goal: GroundTuple) -> list[GroundTuple]:
            return [step.premise for step in self.steps_by_goal.get(goal, ()) if id(step) not in excluded_step_ids]

        goals = find_reachable([root], get_premises)
        self._budget.fact_count += len(goals) // 16
        return goals

    def _expand_calls(self) -> int:
        """Record every recursive call below the roots, top-down, and return the depth of the recursion."""
        calls = list(self._callers)
        for depth in range(_MAX_DEPTH_WITH_PROCEDURES if self._database.procedures else _MAX_GOALS):
            new_calls = []
            for clause_index, (prefix, call_args, _) in enumerate(self._clauses):
                for caller, substitution in self._join_body([(call, _to_substitution(call)) for call in calls], prefix):
                    callee = tuple(map(substitution.get, call_args))
                    if callee not in self._callers:
                        self._callers[callee] = []
                        new_calls.append(callee)
                    self._callers[callee].append((caller, clause_index, substitution))
            if not new_calls:
                return depth
            if len(self._callers) > _MAX_GOALS or _measure_longest_term(new_calls) > self._max_term_length:
                break
            calls = new_calls
        raise ProblemTooLargeError

    def _propagate_answers(self, abduced_answers: AbducedAnswers, depth: int) -> None:
        """Assume that a base clause answers each call, and derive the answers of its callers, bottom-up."""
        open_calls = [call for call in self._callers if None in call]
        answers = [(call, tuple(_to_substitution(call).values())) for call in self._callers if None not in call]
        for call, values in zip(open_calls, abduced_answers.get_argument_values(open_calls), strict=True):
            answers += [(call, answer) for answer in product(*values)]
        known_answers = set(answers)
        for _ in range(depth + 1):  # further iterations would only follow cycles
            rows_by_clause: list[_TaggedSubstitutions[tuple[CallPattern, GroundTuple]]] = [[] for _ in self._clauses]
            for call, answer in answers:
                for caller, clause_index, substitution in self._callers[call]:
                    answer_bindings = dict(zip(self._clauses[clause_index].call_args, answer, strict=True))
                    rows_by_clause[clause_index].append(((caller, answer), substitution | answer_bindings))
            answers = []
            for clause_index, clause in enumerate(self._clauses):
                for (caller, premise), substitution in self._join_body(rows_by_clause[clause_index], clause.suffix):
                    goal = tuple([substitution[variable] for variable in range(self._arity)])
                    self.steps_by_goal[goal].append(DerivationStep(goal, premise, clause_index, substitution))
                    if (caller, goal) not in known_answers and _measure_longest_term([goal]) <= self._max_term_length:
                        known_answers.add((caller, goal))
                        answers.append((caller, goal))
            if len(known_answers) > _MAX_GOALS:
                raise ProblemTooLargeError
            if not answers:
                return

    def _join_body[Tag](self, rows: _TaggedSubstitutions[Tag], body: Body) -> _TaggedSubstitutions[Tag]:
        for literal in body:
            self._budget.fact_count += 1 + len(rows) // 4
            rows = _join_literal(self._database, rows, literal)
        self._budget.check_limits()
        return rows


def _join_literal[Tag](
    database: Database, rows: _TaggedSubstitutions[Tag], literal: BodyLiteral
) -> _TaggedSubstitutions[Tag]:
    """Return each substitution in `rows`, with its tag, extended by each answer to `literal`."""
    args = literal.args
    calls = [tuple(map(substitution.get, args)) for _, substitution in rows]
    answers_by_row = database.find_answers_in_batch(literal.predicate, calls)
    if sum(map(len, answers_by_row)) > _MAX_JOIN_ROWS:
        raise ProblemTooLargeError
    return [
        (tag, substitution | dict(zip(args, answer, strict=True)))
        for (tag, substitution), answers in zip(rows, answers_by_row, strict=True)
        for answer in answers
    ]


def _to_substitution(call: CallPattern) -> _Substitution:
    """Return the bindings of the head variables for the bound arguments of `call`."""
    return {variable: value for variable, value in enumerate(call) if value is not None}


def _measure_longest_term(calls: Iterable[CallPattern]) -> int:
    """Return the length in characters of the longest compound term in `calls`, or 0 if there is none."""
    return max([len(value) for call in calls for value in call if type(value) is Verbatim], default=0)
