"""The passes over a list of integers, from which the stage `pipelines` composes programs. See docs/pipelines.md."""

from collections.abc import Sequence

from asp_playgol.domain.passes import PassLanguage
from asp_playgol.primitives.lists.state import ListState
lazy from asp_playgol.primitives.lists.passes import language


def propose_list_passes(states: Sequence[ListState], outputs: Sequence[Sequence[int]]) -> PassLanguage:
    """Return the passes for a task. See `Domain.passes`. NumPy is imported on the first call."""
    return language.build_pass_language(states, outputs)
