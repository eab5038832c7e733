"""The skill library. It grows by the subprograms of rewarded programs, and each use lowers a skill's cost."""

from collections.abc import Iterator

from asp_playgol.agent.synthesizer import WRITE_PRIMITIVE
from asp_playgol.domain import STEP_COST, Domain
from asp_playgol.errors import quote_value
from asp_playgol.logic.library import Library
from asp_playgol.logic.names import find_unused_name
from asp_playgol.logic.program import (
    Definitions,
    Program,
    find_callees,
    iter_calls,
    rename_predicates,
    select_reachable_definitions,
)
from asp_playgol.synthesis.play.predicate_names import derive_predicate_name

_MAX_SKILLS = 2000
# Each use subtracts 1. After the first, a skill costs as much as a primitive, and less than any pretrained predicate.
_INITIAL_SKILL_COST = STEP_COST + 1
_MIN_SKILL_COST = STEP_COST - 5
_MAX_LIBRARY_DEPENDENCIES = 50


class SkillLibrary:
    """The skills in `library`, and a fixed `pretrained_library` that searches may also use.

    A subprogram is a set of definitions whose first predicate is its root.
    """

    def __init__(self, domain: Domain, library: Library, pretrained_library: Library | None = None) -> None:
        self.library = library
        self._domain = domain
        self._pretrained_library = pretrained_library or Library()
        self._combined_cache: tuple[Library, Library] | None = None  # a value of `library`, and the union for it

    @property
    def combined_library(self) -> Library:
        """The union of the skills and the pretrained predicates. It is the same object until the skills change."""
        if self._combined_cache is None or self._combined_cache[0] is not self.library:
            combined = self._pretrained_library.add_predicates(self.library.definitions, self.library.costs)
            self._combined_cache = self.library, combined
        return self._combined_cache[1]

    def add_skill(self, subprogram: Definitions, cost: int) -> str:
        """Add the root of `subprogram` as a skill with `cost`, unless it is one already, and return its name."""
        name = self._intern_subprogram(subprogram)
        self.library = self.library.add_predicates({}, {name: self.library.costs.get(name, cost)})
        return name

    def add_subprograms(self, program: Program, question: str, answer: str) -> list[str]:
        """Add the subprograms of `program`, lower the cost of each skill that it uses, and return the new names.

        `question` and `answer` become the example of the skill that equals the whole program.
        """
        if len(program.library_definitions) > _MAX_LIBRARY_DEPENDENCIES:
            return []
        existing_names = set(self.library.costs)
        self.library = self.library.add_predicates(program.library_definitions, {})
        used_names = [name for name in program.library_definitions if name in self.combined_library.costs]
        used_names += [self._intern_subprogram(subprogram) for subprogram in _enumerate_subprograms(program)]
        costs = {name: self._compute_reduced_cost(name) for name in used_names}
        new_names = [name for name in costs if name not in existing_names]
        root_name = self._find_equivalent(program.task_definitions)
        examples = {root_name: f"{quote_value(question)} → {quote_value(answer)}"} if root_name in new_names else {}
        self.library = _truncate_library(self.library.add_predicates({}, costs), examples)
        return new_names

    def _compute_reduced_cost(self, name: str) -> int:
        current_cost = min(self.library.costs.get(name, _INITIAL_SKILL_COST), _INITIAL_SKILL_COST)
        return max(_MIN_SKILL_COST, current_cost - 1)

    def _intern_subprogram(self, subprogram: Definitions) -> str:
        """Return the library's name for the root of `subprogram`, after defining it if it is new."""
        if existing_name := self._find_equivalent(subprogram):
            return existing_name
        new_names = self._intern_callees(subprogram)
        reserved_names = self.combined_library.definitions, self._domain.steps, self._domain.tests
        for name in subprogram:
            if name not in new_names:
                stem = derive_predicate_name(name, subprogram)
                new_names[name] = find_unused_name(stem, *reserved_names, new_names.values())
        self.library = self.library.add_predicates(rename_predicates(subprogram, new_names), {})
        return new_names[next(iter(subprogram))]

    def _intern_callees(self, subprogram: Definitions) -> dict[str, str]:
        """Return the library's names for the other predicates of `subprogram` that do not call its root."""
        root_name, *other_names = subprogram
        return {
            name: self._intern_subprogram(select_reachable_definitions([name], subprogram))
            for name in other_names
            if root_name not in find_callees(name, subprogram)
        }

    def _find_equivalent(self, subprogram: Definitions) -> str:
        """Return the name of a library predicate that equals the root of `subprogram` up to renaming, or ""."""
        root_name = next(iter(subprogram))
        definitions = self.library.definitions
        return next((name for name in definitions if _are_equivalent(root_name, subprogram, name, definitions, {})), "")


def _are_equivalent(
    name: str, subprogram: Definitions, library_name: str, library: Definitions, renaming: dict[str, str]
) -> bool:
    """Return whether `name` and `library_name` have equal clauses, up to a renaming of the predicates of `subprogram`.

    `renaming` accumulates the pairs that are assumed equal, which terminates the recursion.
    """
    if name not in subprogram or library_name not in library or name in renaming:
        return renaming.get(name, name) == library_name
    renaming[name] = library_name
    if list(map(len, subprogram[name])) != list(map(len, library[library_name])):
        return False
    return all(
        call._replace(name=library_call.name) == library_call
        and _are_equivalent(call.name, subprogram, library_call.name, library, renaming)
        for call, library_call in zip(iter_calls(subprogram[name]), iter_calls(library[library_name]), strict=True)
    )


def _enumerate_subprograms(program: Program) -> Iterator[Definitions]:
    """Yield the reusable parts of `program`.

    For a decision list, those are its conditions. For a sequence, they are its invented predicates and each suffix of
    two or more calls. Any other program is one part.
    """
    definitions, target = program.task_definitions, program.target
    if len(definitions[target]) > 1:
        *rule_bodies, default_body = definitions[target]
        # A decision list depends on the order of its clauses, so it is not reusable as a whole.
        if len(default_body) == 1 and default_body[0].name == WRITE_PRIMITIVE:
            yield from ({target: (body[:-1],)} for body in rule_bodies if len(body) > 2)
        else:
            yield definitions
        return
    (body,) = definitions[target]
    yield from (select_reachable_definitions([call.name], definitions) for call in body if call.name in definitions)
    for start in reversed(range(len(body) - 1)):
        yield select_reachable_definitions([target], {**definitions, target: (body[start:],)})


def _truncate_library(library: Library, new_examples: dict[str, str]) -> Library:
    """Return the first `_MAX_SKILLS` skills of `library` and their callees, with `new_examples` added."""
    costs = dict(list(library.costs.items())[:_MAX_SKILLS])
    definitions = select_reachable_definitions(costs, library.definitions)
    examples = {name: text for name, text in {**library.examples, **new_examples}.items() if name in definitions}
    return Library(definitions, costs, examples)
