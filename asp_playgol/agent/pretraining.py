"""Pretraining (play): learns loops and conditionals from the domain's task templates, before any teacher is met.

Each combination of a template's primitives is a target program. The search sees only its input/output examples on
sampled states. All combinations are enumerated, so the pretrained library does not depend on a sample of tasks.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from random import Random

from asp_playgol.agent.group_background import build_group_background
from asp_playgol.agent.search_levels import create_pretraining_stages
from asp_playgol.agent.skill_library import SkillLibrary
from asp_playgol.domain import STEP_COST, Example
from asp_playgol.domain.interpreter import Interpreter
from asp_playgol.domain.loading import DomainSpec
from asp_playgol.errors import InputError, quote_value
from asp_playgol.io.fingerprints import compute_code_digest
from asp_playgol.logic.library import Library
from asp_playgol.logic.program import PARAMETER, Body, Call, iter_calls, unfold_predicate
from asp_playgol.primitives.dialogue import DialogueDomain, PrimitiveGroup, TaskTemplate
from asp_playgol.settings import BuildSettings, PlaySettings
from asp_playgol.solver.budget import Budget
from asp_playgol.synthesis.guidance.training import train_guidance
from asp_playgol.synthesis.play.cache import LibraryCacheEntry
from asp_playgol.synthesis.search.engine import search_programs
from asp_playgol.synthesis.search.problem import SynthesisProblem, interleave_by_shape
from asp_playgol.synthesis.search.scorer import ExampleScorer
from asp_playgol.synthesis.search.skeletons import TARGET

_SAMPLED_STATE_COUNT = 120
_MAX_WORK_PER_TASK = 30_000
_PLACEHOLDER_CONSTANT = "a"  # becomes the parameter of the learned predicate
_TARGET_CALL = Call(TARGET)
_COST_PER_STEP = 4


def pretrain_library(spec: DomainSpec) -> Library:
    """Return the library and guidance of `spec`, from the cache if possible. They are empty for a plain `Domain`."""
    domain = spec.load()
    if not isinstance(domain, DialogueDomain):
        return Library()
    cache_entry = LibraryCacheEntry(spec, PlaySettings(), [compute_code_digest(__name__)])
    if library := cache_entry.read_library():
        return library
    pretrainer = _Pretrainer(domain)
    for template in domain.task_templates:
        pretrainer.learn_template(template)
    library = replace(pretrainer.library, guidance=train_guidance(domain, pretrainer.library, pretrainer.states))
    cache_entry.write_library(library)
    return library


class _Pretrainer:
    """Accumulates the predicates that it learns from task templates in `library`."""

    def __init__(self, domain: DialogueDomain) -> None:
        self._domain = domain
        self._skill_library = SkillLibrary(domain, Library())
        random = Random(1)
        self.states = [domain.sample_state(random) for _ in range(_SAMPLED_STATE_COUNT)]
        self._call_by_examples: dict[tuple[Example, ...], Call | None] = {}

    @property
    def library(self) -> Library:
        return self._skill_library.library

    def learn_template(self, template: TaskTemplate) -> None:
        """Learn each guarded action of `template`, and then each of its loops."""
        actions = [self._create_call(name) for name in template.actions]
        if template.guards:
            conditionals = [
                self._learn_predicate([(guard, action), (complement,)])
                for (guard, complement), action in product(map(self._create_test_pair, template.guards), actions)
            ]
            actions = [conditional for conditional in conditionals if conditional]
        loop_steps = map(self._create_call, template.loop_steps)
        test_pairs = map(self._create_test_pair, template.exit_tests)
        for loop_step, (exit_test, continue_test) in product(loop_steps, test_pairs):
            for loop in _enumerate_loops(loop_step, actions, exit_test, continue_test):
                self._learn_predicate(loop)

    def _create_call(self, name: str) -> Call:
        return Call(name, _PLACEHOLDER_CONSTANT if name in self._domain.curried else None, name in self._domain.tests)

    def _create_test_pair(self, test_name: str) -> tuple[Call, Call]:
        """Return calls of the test `test_name` and of its complement.

        The complement is the test's negation or else its `not_` variant: `not_final` is no exact negation of
        `is_final`, as both fail outside a word.
        """
        complement = self._domain.negations.get(test_name, "not_" + test_name.removeprefix("is_"))
        if complement not in self._domain.tests:
            raise InputError(f"task_templates: the test {quote_value(test_name)} has no negation in the domain")
        return self._create_call(test_name), self._create_call(complement)

    def _learn_predicate(self, target_bodies: Sequence[Body]) -> Call | None:
        """Return a call of the predicate learned from examples of `target_bodies`, or None if the search fails."""
        examples = self._generate_examples(target_bodies)
        if examples not in self._call_by_examples:
            allowed_calls = {call for call in iter_calls(target_bodies) if call != _TARGET_CALL}
            bodies = self._synthesize_bodies(examples, allowed_calls)
            self._call_by_examples[examples] = self._add_predicate(bodies) if bodies else None
        return self._call_by_examples[examples]

    def _generate_examples(self, target_bodies: Sequence[Body]) -> tuple[Example, ...]:
        """Return an example for each sampled state. It is negative if `target_bodies` fail on that state."""
        interpreter = Interpreter(self._domain, {**self.library.definitions, TARGET: tuple(target_bodies)})
        answers = ((state, interpreter.find_first_answer(_TARGET_CALL, state)) for state in self.states)
        return tuple(
            Example(state, *answer, exact=True) if answer else Example(state, negative=True)
            for state, answer in answers
        )

    def _synthesize_bodies(self, examples: Sequence[Example], allowed_calls: set[Call]) -> tuple[Body, ...] | None:
        """Return the clause bodies of a predicate that fits `examples` and uses only `allowed_calls`, or None."""
        names = {call.name for call in allowed_calls}
        costs = {name: cost for name, cost in self.library.costs.items() if name in names}
        group = PrimitiveGroup(names, library_primitives=self._domain.steps)
        background = build_group_background(self._domain, Library(self.library.definitions, costs), group)
        constants = {
            background.get_constant_source(call.name) or "": {_PLACEHOLDER_CONSTANT: 0}
            for call in allowed_calls
            if call.constant
        }
        settings = BuildSettings(without=("unused",))
        problem = SynthesisProblem(background, interleave_by_shape(self._domain, examples), settings, constants)
        budget = Budget(max_work=_MAX_WORK_PER_TASK)
        step_count = sum(not call.is_test for call in allowed_calls)
        best = search_programs(
            problem, ExampleScorer(problem, budget), budget, create_pretraining_stages(step_count)
        ).best
        return best and unfold_predicate(TARGET, best.hypothesis.task_definitions)[TARGET]

    def _add_predicate(self, bodies: Sequence[Body]) -> Call:
        """Add `bodies` to the library, with any constant as a parameter, and return a call of the new predicate."""
        if is_parameterized := any(call.constant for call in iter_calls(bodies)):
            bodies = [tuple(map(_parameterize_call, body)) for body in bodies]
        step_names = {call.name for call in iter_calls(bodies) if not call.is_test and call.name != TARGET}
        costs = {**self._domain.costs, **self.library.costs}
        excess_cost = sum(max(costs.get(name, STEP_COST) - STEP_COST, 0) for name in step_names)
        cost = STEP_COST - 1 + _COST_PER_STEP * len(step_names) + excess_cost
        name = self._skill_library.add_skill({TARGET: tuple(bodies)}, cost)
        return Call(name, _PLACEHOLDER_CONSTANT if is_parameterized else None)


def _enumerate_loops(
    loop_step: Call, actions: Sequence[Call], exit_test: Call, continue_test: Call
) -> Iterator[Sequence[Body]]:
    """Yield tail-recursive loops that test for exit before `loop_step`, and start at that test or at an action."""
    if not actions:
        yield [(exit_test,), (continue_test, loop_step, _TARGET_CALL)]
    for action in actions:
        if action != loop_step:
            yield [(exit_test,), (continue_test, loop_step, action, _TARGET_CALL)]
            yield [(action, exit_test), (action, continue_test, loop_step, _TARGET_CALL)]


def _parameterize_call(call: Call) -> Call:
    return call._replace(constant=PARAMETER) if call.constant or call.name == TARGET else call
