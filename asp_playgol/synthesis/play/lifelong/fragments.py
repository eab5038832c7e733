"""Finds the runs of calls that several programs share, greedily by the number of symbols that each saves."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from asp_playgol.logic.clauses import Term
from asp_playgol.logic.program import PARAMETER, Body, Call

_MAX_FRAGMENT_LENGTH = 12


def find_best_fragment(bodies: Sequence[Body], other_bodies: Sequence[Body], is_valid: Callable[[Body], bool]) -> Body:
    """Return the valid fragment of `bodies` that saves the most symbols, or () if none occurs twice.

    Occurrences in `other_bodies` count too. A constant becomes `PARAMETER` only if that gains occurrences.
    """
    counts = Counter(fragment for body in bodies for fragment in _iter_fragments(body))
    counts.update(fragment for body in other_bodies for fragment in _iter_fragments(body) if fragment in counts)

    def count_saved_symbols(fragment: Body) -> int:
        constant_count = sum(call.constant not in (None, PARAMETER) for call in fragment)
        return (counts[fragment] - 1) * (len(fragment) - 1 + constant_count)

    shared_fragments = [fragment for fragment, count in counts.items() if count > 1]
    return next(filter(is_valid, sorted(shared_fragments, key=count_saved_symbols, reverse=True)), ())


def replace_fragment(body: Body, fragment: Body, name: str) -> Body:
    """Return `body` with each occurrence of `fragment` replaced by a call of the predicate `name`."""
    calls, index = [], 0
    while index < len(body):
        window = body[index : index + len(fragment)]
        constant = _find_argument(fragment, window)
        is_match = tuple(call.bind_parameter(constant) for call in fragment) == window
        calls.append(Call(name, constant) if is_match else body[index])
        index += len(fragment) if is_match else 1
    return tuple(calls)


def _find_argument(fragment: Body, window: Body) -> Term | None:
    """Return the constant that `window` has where `fragment` first has `PARAMETER`, if anywhere."""
    pairs = zip(fragment, window, strict=False)
    return next((call.constant for pattern, call in pairs if pattern.constant == PARAMETER), None)


def _iter_fragments(body: Body) -> Iterator[Body]:
    """Yield each run of at least two calls in `body`, and then that run with each constant as the parameter.

    An occurrence that overlaps an earlier one of the same fragment is skipped.
    """
    end_indexes: dict[Body, int] = {}
    for start in range(len(body)):
        for end in range(start + 2, min(start + _MAX_FRAGMENT_LENGTH, len(body)) + 1):
            for fragment in _iter_generalizations(body[start:end]):
                if start >= end_indexes.get(fragment, 0):
                    end_indexes[fragment] = end
                    yield fragment


def _iter_generalizations(window: Body) -> Iterator[Body]:
    yield window
    constants = dict.fromkeys(call.constant for call in window if call.constant is not None)
    if PARAMETER not in constants:  # a predicate has at most one parameter
        for constant in constants:
            yield tuple(call._replace(constant=PARAMETER) if call.constant == constant else call for call in window)
