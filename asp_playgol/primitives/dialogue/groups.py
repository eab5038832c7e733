"""The types with which a domain tells the agent which primitives to search together, and what to pretrain on."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple

from asp_playgol.domain import Domain, State


class PrimitiveGroup(NamedTuple):
    """A sub-grammar: `primitives`, and the library predicates that call only those.

    Fewer primitives reach fewer states, so a search within one group reaches longer programs.
    """

    primitives: Collection[str]
    library_primitives: Collection[str] = ()
    """A library predicate that calls any of these primitives is a candidate too, whatever else it calls."""
    is_applicable: Callable[[str, str], bool] = lambda question, answer: True
    """The group is searched only if this is true for every example."""
    viable: Callable[[Any, str], bool] | None = None
    """Replaces `Domain.viable`, since a stronger pruning condition may hold for these primitives alone."""


class TaskTemplate(NamedTuple):
    """A family of pretraining tasks: a loop for each combination of a step, an exit test, an action and a guard."""

    loop_steps: Sequence[str]
    """The steps that advance the loop."""
    exit_tests: Sequence[str]
    actions: Sequence[str] = ()
    """The steps that run between two loop steps."""
    guards: Sequence[str] = ()
    """The tests on which an action is conditional."""


@dataclass(frozen=True, kw_only=True)
class DialogueDomain(Domain):
    """A text domain with a search bias for the agent. A plain `Domain` is one group, and gets no pretraining."""

    transformation_groups: Sequence[PrimitiveGroup]
    """The groups for programs that write an answer."""
    condition_groups: Sequence[PrimitiveGroup]
    """The groups for the conditions of a decision list, which write no output."""
    task_templates: Sequence[TaskTemplate]
    sample_state: Callable[[Random], State]
    """Returns a random initial state for a pretraining example."""
