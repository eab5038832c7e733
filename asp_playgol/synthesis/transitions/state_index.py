"""Integer ids for states, and the primitives as functions of those ids."""

from collections.abc import Callable
from types import GeneratorType

from asp_playgol.domain import Domain, Emit, Example, State
from asp_playgol.logic.program import Call
from asp_playgol.synthesis.transitions.packing import FAIL_STATE, pack_output

type TransitionFunction = Callable[[int], int]
"""Maps a state id to a packed transition."""


class StateIndex:
    """A bijection between states and ids. Id 0 is reserved for `FAIL_STATE`."""

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self.values: list[State] = [None]
        self.ids: dict[State, int] = {}
        self.has_generator_steps = False
        """Whether some step has returned a generator, whose further answers a transition table omits."""

    def __len__(self) -> int:
        return len(self.values)

    def intern_state(self, state: State) -> int:
        """Return the id of `state`, and assign the next one if it has none."""
        state_id = self.ids.setdefault(state, len(self.values))
        if state_id == len(self.values):
            self.values.append(state)
        return state_id

    def find_goal_ids(self, example: Example) -> list[int]:
        """Return the ids of the interned states that satisfy the goal of `example`."""
        if example.has_unique_goal_state(self.domain):
            return [self.ids[example.goal]] if example.goal in self.ids else []
        return [state_id for state, state_id in self.ids.items() if example.is_goal_state(self.domain, state)]

    def compile_primitive(self, call: Call) -> TransitionFunction:
        """Return the function from a state id to the packed first answer of the primitive `call`.

        A search spends most of its time in that function, so `intern_state` and `Domain.bind_primitive` are inlined.
        """
        values, ids, writes_list = self.values, self.ids, self.domain.writes_list
        function, arguments = self.domain.resolve_primitive(call)
        if call.is_test:
            return lambda state_id: state_id if function(values[state_id], *arguments) else FAIL_STATE

        def compute_transition(state_id: int) -> int:
            state = values[state_id]
            successor = function(state, *arguments)
            packed_output = 0
            if type(successor) is GeneratorType:
                self.has_generator_steps = True
                successor = next(successor, None)
            if type(successor) is Emit:
                successor, output = successor
                packed_output = pack_output((output,) if writes_list else output)
            if successor is state:
                return state_id | packed_output
            if successor is None:
                return FAIL_STATE
            successor_id = ids.setdefault(successor, len(values))
            if successor_id == len(values):
                values.append(successor)
            return successor_id | packed_output

        return compute_transition
