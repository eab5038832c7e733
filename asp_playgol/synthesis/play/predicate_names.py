"""Derives a descriptive name for a learned predicate from its clauses, such as `copy_until_digit`."""

import re
from itertools import groupby

from asp_playgol.logic.names import sanitize_name
from asp_playgol.logic.program import Body, Call, Definitions, find_callees, unfold_predicate

_MAX_NAME_LENGTH = 64
_MAX_BODY_LENGTH = 40
_TRUNCATION_SUFFIX = "_etc"


def derive_predicate_name(name: str, definitions: Definitions) -> str:
    """Return a name that describes the predicate `name` of `definitions`.

    A callee whose name starts with "#" is anonymous, and is described by its clauses too.
    """
    text = _NameBuilder(unfold_predicate(name, definitions, _MAX_BODY_LENGTH)).describe_predicate(name)
    if len(text) > _MAX_NAME_LENGTH:
        text = text[: _MAX_NAME_LENGTH - len(_TRUNCATION_SUFFIX)].rpartition("_")[0] + _TRUNCATION_SUFFIX
    return sanitize_name(text)


class _NameBuilder:
    """Describes the parts of unfolded `definitions` as words joined by underscores."""

    def __init__(self, definitions: Definitions) -> None:
        self._definitions = definitions
        self._visited: set[str] = set()

    def describe_predicate(self, name: str) -> str:
        bodies = self._definitions[name]
        self._visited.add(name)
        if len(bodies) == 1:
            return self._describe_sequence(bodies[0])
        if name in find_callees(name, self._definitions):
            return self._describe_loop(bodies)
        *branches, (default_action, _) = (self._describe_branch(body) for body in bodies)
        cases = dict.fromkeys(
            f"{action}_if_{guard}" if guard else action for action, guard in branches if action != default_action
        )
        return "_else_".join([*cases, default_action])

    def _describe_loop(self, bodies: tuple[Body, ...]) -> str:
        base_cases = [body for body in bodies if not any(call.name in self._visited for call in body)]
        recursive_case = next((body for body in bodies if body not in base_cases), bodies[-1])
        steps = tuple(call for call in recursive_case if not call.is_test and call.name not in self._visited)
        action = self._describe_sequence(steps)
        if "_" in action:
            action = f"repeat_{action}"
        exit_condition = "_or_".join(dict.fromkeys(self._describe_call(body[-1]) for body in base_cases if body))
        tests_before_step = all(call.is_test for body in base_cases for call in body)
        return f"{action}_{'until' if tests_before_step else 'up_to'}_{exit_condition}"

    def _describe_branch(self, body: Body) -> tuple[str, str]:
        """Return the descriptions of the action of `body` and of its guard, which is empty if there is none."""
        if len(body) > 1 and body[0].is_test:
            return self._describe_sequence(body[1:]), self._describe_call(body[0])
        return self._describe_sequence(body), ""

    def _describe_sequence(self, body: Body) -> str:
        for period in range(2, len(body) // 2 + 1):
            repetition_count = len(body) // period
            if len(set(body)) > 1 and body == body[:period] * repetition_count:
                return f"{self._describe_sequence(body[:period])}_all_{repetition_count}_times"
        runs = [(self._describe_call(call), len(list(run))) for call, run in groupby(body)]
        return "_then_".join(word if count == 1 else f"{word}_{count}_times" for word, count in runs) or "stay"

    def _describe_call(self, call: Call) -> str:
        if call.name.startswith("#"):
            return "again" if call.name in self._visited else self.describe_predicate(call.name)
        return call.name if call.name in self._definitions else re.sub(r"^is_|(?<=[a-z])1$", "", call.name)
