"""Synthesizes text transformations and decision lists from examples, with the search that `build` uses."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from asp_playgol.agent.condition_scorer import ConditionScorer, measure_misclassifications, measure_signs
from asp_playgol.agent.group_background import build_group_background
from asp_playgol.agent.search_levels import (
    CONDITION_LEVEL_COUNT,
    allows_label_errors,
    compute_max_errors,
    generate_condition_stages,
    generate_transformation_stages,
)
from asp_playgol.domain import Constants, Domain, Example
from asp_playgol.domain.interpreter import Interpreter
from asp_playgol.logic.clauses import format_clause
from asp_playgol.logic.library import Library
from asp_playgol.logic.names import find_unused_name, name_invented_predicates, sanitize_name
from asp_playgol.logic.program import Body, Call, Definitions, Program, rename_predicates, to_clauses, unfold_predicate
from asp_playgol.primitives.dialogue import MAX_EXAMPLE_LENGTH, DialogueDomain, PrimitiveGroup
from asp_playgol.settings import BuildSettings
from asp_playgol.solver.budget import Budget
from asp_playgol.solver.cegis import Stage
from asp_playgol.synthesis.search.engine import search_programs
from asp_playgol.synthesis.search.problem import SynthesisProblem, interleave_by_shape
from asp_playgol.synthesis.search.scorer import ExampleScorer, SynthesisScorer
from asp_playgol.synthesis.search.skeletons import TARGET
from asp_playgol.synthesis.search.stages import RankedProgram
from asp_playgol.synthesis.transitions.candidates import SynthesisBackground

type TextPair = tuple[str, str]
"""An input and an output."""

WRITE_PRIMITIVE = "write_text"
_ALL_GROUPS = slice(None)
_INITIAL_EXAMPLES_PER_SIGN = 8  # of a condition; with fewer, too many conditions fit by chance


class TextProgram:
    """An executable program from text to text. It includes the skills that it calls, so the library may drop them."""

    def __init__(self, domain: Domain, program: Program) -> None:
        self.program = program
        self._domain = domain
        self._interpreter = Interpreter(domain, program.definitions)
        self.compute_output = lru_cache(512)(self._compute_output)

    def format_clauses(self, task_name: str) -> list[str]:
        """Return the task's clauses as Prolog, named after `task_name` but unlike any primitive or called skill."""
        definitions = self.program.task_definitions
        reserved_names = {*self._domain.steps, *self._domain.tests, *self.program.library_definitions}
        stem = find_unused_name(sanitize_name(task_name), reserved_names)
        names = name_invented_predicates(stem, len(definitions), reserved_names)
        renamed = rename_predicates(definitions, dict(zip(definitions, names, strict=True)))
        return [format_clause(clause) for clause in to_clauses(renamed)]

    def _compute_output(self, text: str) -> str | None:
        """Return the program's first output for `text`, or None if it fails."""
        answer = self._interpreter.find_first_answer(Call(self.program.target), self._domain.read_initial_state(text))
        return answer and answer[1]


class _Solution(NamedTuple):
    """The best hypothesis of a search over several problems, and the index of the problem that it solves."""

    problem_index: int
    ranked: RankedProgram

    def unfold_definitions(self) -> Definitions:
        return unfold_predicate(TARGET, self.ranked.hypothesis.task_definitions)


class _Clause(NamedTuple):
    """A clause of a decision list, and the background of its group. `body` tests a condition and writes a label."""

    body: Body
    background: SynthesisBackground


class AgentSynthesizer:
    """Searches the primitive groups of `domain`, with at most `work_per_search` work units for a program or clause."""

    def __init__(self, domain: Domain, work_per_search: int) -> None:
        self.work_per_search = work_per_search
        self.step_budget = Budget()
        """The time limit that all searches of the current step share."""
        self.total_work = 0
        """The work units of all searches so far."""
        self._domain = domain
        if isinstance(domain, DialogueDomain):
            self._transformation_groups = domain.transformation_groups
            self._condition_groups = domain.condition_groups
        else:
            self._transformation_groups = self._condition_groups = [PrimitiveGroup([*domain.steps, *domain.tests])]
        self._cached_library = Library()
        self._backgrounds: dict[int, SynthesisBackground] = {}  # for `_cached_library`, by the id of their group

    def synthesize_program(
        self,
        library: Library,
        positives: Sequence[tuple[str, str | None]],
        negatives: Sequence[TextPair] = (),
        level_index: int = 0,
        group_slice: slice = _ALL_GROUPS,
    ) -> TextProgram | None:
        """Return the cheapest program found that covers all `positives` and no `negatives`, or None.

        An output of None in `positives` accepts any output. `group_slice` selects among the applicable groups.
        """
        domain = self._domain
        examples = [Example(domain.read_initial_state(text), text=output) for text, output in dict.fromkeys(positives)]
        examples += [domain.read_example(*pair, negative=True) for pair in dict.fromkeys(negatives)]
        pairs = [(text, output or "") for text, output in positives]
        groups = _select_applicable_groups(self._transformation_groups, pairs)[group_slice]
        if max(len(text) for text, _ in (*positives, *negatives)) > MAX_EXAMPLE_LENGTH:
            return None
        problems = (_create_transformation_problem(self._get_background(library, group), examples) for group in groups)
        stages = generate_transformation_stages(level_index)
        solution = self._search_problems(problems, len(groups), ExampleScorer, stages)
        if solution is None:
            return None
        return TextProgram(domain, library.link_program(TARGET, solution.unfold_definitions()))

    def synthesize_decision_list(
        self, library: Library, pairs: Sequence[TextPair], level_index: int = 0, group_slice: slice = _ALL_GROUPS
    ) -> TextProgram | None:
        """Return a decision list that maps the inputs of `pairs` to their labels, or None.

        This is sequential covering: each clause is learned from the inputs on which the earlier ones fail, so a label
        may get several. At a level that allows label errors, the list ends when no further condition compresses the
        remaining labels, and answers their majority. At any other level, the result is then None.
        """
        remaining_pairs = [(text, label) for text, label in pairs if len(text) <= MAX_EXAMPLE_LENGTH]
        if WRITE_PRIMITIVE not in self._domain.steps:
            return None
        groups = _select_applicable_groups(self._condition_groups, remaining_pairs)[group_slice]
        backgrounds = [self._get_background(library, group) for group in groups]
        bodies: list[Body] = []
        while len(label_counts := Counter(label for _, label in remaining_pairs)) > 1:
            # A weak rule cannot pay for its program within the window of examples. The program cache uses it only
            # while it is at least as accurate as the majority label.
            allows_weak_rule = level_index == CONDITION_LEVEL_COUNT - 1 and not bodies
            clause = self._synthesize_clause(backgrounds, remaining_pairs, level_index, allows_weak_rule)
            if clause is None:
                break
            compute_output = self._link_bodies(library, [clause.body]).compute_output
            uncovered_pairs = [(text, label) for text, label in remaining_pairs if compute_output(text) is None]
            if not 0 < len(uncovered_pairs) < len(remaining_pairs):
                break
            bodies.append(clause.body)
            if allows_label_errors(level_index):  # such a search is too expensive to repeat in every group
                backgrounds = [clause.background]
            remaining_pairs = uncovered_pairs
        if not bodies or (len(label_counts) > 1 and not allows_label_errors(level_index)):
            return None
        majority_label = max(label_counts, key=label_counts.__getitem__)
        return self._link_bodies(library, [*bodies, (Call(WRITE_PRIMITIVE, majority_label),)])

    def _synthesize_clause(
        self,
        backgrounds: Sequence[SynthesisBackground],
        pairs: Sequence[TextPair],
        level_index: int,
        allows_weak_rule: bool,
    ) -> _Clause | None:
        """Return the clause that best compresses the labels of `pairs`, or None if none is found that does.

        With `allows_weak_rule`, only the bits of its errors count, and not those of the condition.
        """
        labels = list(dict.fromkeys(label for _, label in pairs))
        example_sets = [self._create_condition_examples(pairs, label) for label in labels]
        problems = (
            _create_condition_problem(background, examples, level_index)
            for background in backgrounds
            for examples in example_sets
        )
        stages = generate_condition_stages(level_index)
        solution = self._search_problems(problems, len(backgrounds) * len(labels), ConditionScorer, stages)
        if solution is None:
            return None
        background_index, label_index = divmod(solution.problem_index, len(labels))
        examples, errors = example_sets[label_index], solution.ranked.evaluation.counterexamples
        bits = measure_misclassifications(examples, errors) if allows_weak_rule else solution.ranked.bits
        if bits >= measure_signs(examples):
            return None
        (condition,) = solution.unfold_definitions()[TARGET]
        return _Clause((*condition, Call(WRITE_PRIMITIVE, labels[label_index])), backgrounds[background_index])

    def _link_bodies(self, library: Library, bodies: Sequence[Body]) -> TextProgram:
        return TextProgram(self._domain, library.link_program(TARGET, {TARGET: tuple(bodies)}))

    def _create_condition_examples(self, pairs: Sequence[TextPair], positive_label: str) -> list[Example]:
        """Return one-versus-rest examples for `positive_label`. A condition writes no output."""
        return [
            Example(self._domain.read_initial_state(text), text="", negative=label != positive_label)
            for text, label in pairs
        ]

    def _search_problems(
        self,
        problems: Iterable[SynthesisProblem],
        problem_count: int,
        create_scorer: Callable[[SynthesisProblem, Budget], SynthesisScorer],
        stages: Sequence[Stage],
    ) -> _Solution | None:
        """Return the solution with the shortest description for any of `problems`, or None.

        A description selects one of `problems`, and then a program under the grammar of that problem. The selection
        takes the same bits for each, so the best solution so far bounds the later searches. Each search gets an equal
        share of what remains of `work_per_search`.
        """
        solution: _Solution | None = None
        budget = Budget(self.step_budget.remaining_seconds, self.work_per_search)
        for problem_index, problem in enumerate(problems):
            incumbent = solution and solution.ranked
            scorer = create_scorer(problem, budget)
            with budget.limit_work((self.work_per_search - budget.work) / (problem_count - problem_index)):
                best = search_programs(problem, scorer, budget, stages, [incumbent] if incumbent else []).best
            if best and best is not incumbent:
                solution = _Solution(problem_index, best)
                if all(best.bits <= stage.target_bits for stage in stages):
                    break
        self.total_work += int(budget.work)
        return solution

    def _get_background(self, library: Library, group: PrimitiveGroup) -> SynthesisBackground:
        """Return the background of `group`, which is cached until `library` is a different object."""
        if library is not self._cached_library:
            self._cached_library = library
            self._backgrounds = {}
        if id(group) not in self._backgrounds:
            self._backgrounds[id(group)] = build_group_background(self._domain, library, group)
        return self._backgrounds[id(group)]


def _create_transformation_problem(background: SynthesisBackground, examples: Sequence[Example]) -> SynthesisProblem:
    """Return the problem for `examples`. Its first active examples have inputs of diverse shapes."""
    positives = [example for example in examples if not example.negative]
    negatives = [example for example in examples if example.negative]
    ordered_examples = [*interleave_by_shape(background.domain, positives), *negatives]
    return SynthesisProblem(background, ordered_examples, constants=_propose_constants(background.domain, positives))


def _create_condition_problem(
    background: SynthesisBackground, examples: Sequence[Example], level_index: int
) -> SynthesisProblem:
    """Return the problem for `examples`, with the label errors that level `level_index` allows."""
    max_errors = compute_max_errors(level_index, len(examples), measure_signs(examples))
    # The constants come from both signs, so that a condition and its negation share their transition tables.
    constants = _propose_constants(background.domain, examples)
    initial_count = _INITIAL_EXAMPLES_PER_SIGN + 2 * max_errors
    settings = BuildSettings(noise=max_errors, without=("guidance",))  # which is trained on programs with output
    return SynthesisProblem(background, examples, settings, constants, initial_example_count=initial_count)


def _propose_constants(domain: Domain, examples: Sequence[Example]) -> Constants:
    outputs = [example.text for example in examples if example.text]
    return domain.constants([example.start for example in examples], outputs) if domain.constants else {}


def _select_applicable_groups(groups: Sequence[PrimitiveGroup], pairs: Sequence[TextPair]) -> list[PrimitiveGroup]:
    return [group for group in groups if all(group.is_applicable(*pair) for pair in pairs)]
