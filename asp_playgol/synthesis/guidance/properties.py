"""The properties of a task, which are the inputs of the guidance model. No domain supplies code for them.

A property of an example is a test on its initial state, the effect of a step on that state, or a relation between a
part of that state and a part of the output. A task has the feature "always: P" or "never: P", or neither.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations, pairwise
from typing import Any

from asp_playgol.domain import Domain, Example, GoalWildcard, State
from asp_playgol.domain.interpreter import Answer, Interpreter
from asp_playgol.logic.program import Call
from asp_playgol.synthesis.transitions.distance import measure_difference

MAX_EXAMPLES = 4
"""Only this many examples of a task are examined."""
_MAX_PARTS = 4  # of one tuple
_CACHED_STATE_COUNT = 256

type _Property = tuple[str, bool]
"""A name, and whether it holds for the example."""
type _Symbols = str | tuple[Any, ...]


class FeatureExtractor:
    """Computes the features of tasks in `domain`."""

    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        self._interpreter = Interpreter(domain, {})
        self._tests = [
            Call(name, is_test=True)
            for name in domain.tests
            if name not in domain.curried and name <= domain.negations.get(name, name)
        ]
        self._run_primitives = lru_cache(_CACHED_STATE_COUNT)(self._find_first_answers)

    def extract_features(self, examples: Sequence[Example]) -> list[str]:
        """Return the features of the task with the positive `examples`."""
        examples = examples[:MAX_EXAMPLES]
        properties_by_example = [set(self._iter_properties(example)) for example in examples]
        if not properties_by_example:
            return []
        shared_properties = set.intersection(*properties_by_example)
        if len(examples) > 1:
            shared_properties.update(_compare_outputs([_get_output(example) for example in examples]))
        return sorted(f"always: {name}" if holds else f"never: {name}" for name, holds in shared_properties)

    def _find_first_answers(self, state: State) -> list[tuple[Call, Answer | None]]:
        """Return the answer in `state` of each test and step that takes no constant."""
        calls = [*self._tests, *self._domain.unparameterized_steps]
        return [(call, self._interpreter.find_first_answer(call, state)) for call in calls]

    def _iter_properties(self, example: Example) -> Iterator[_Property]:
        start_distance = self._estimate_distance(example, example.start, self._domain.empty_output)
        for call, answer in self._run_primitives(example.start):
            yield f"{call} succeeds", answer is not None
            if answer and not call.is_test:
                yield f"{call} makes progress", self._estimate_distance(example, *answer) < start_distance

        output = _get_output(example)
        for output_name, output_symbols in _iter_sequences("output", output):
            yield from _describe_sequence(output_name, output_symbols)
            for input_name, input_symbols in _iter_sequences("input", example.start):
                for relation, holds in _relate_sequences(output_symbols, input_symbols):
                    yield f"{output_name} {relation} {input_name}", holds
        if example.text is None:
            scalars = [*_iter_scalars("output", output), *_iter_scalars("input", example.start)]
            for (first_name, first), (second_name, second) in combinations(scalars, 2):
                yield f"{first_name} < {second_name}", first < second
                yield f"{first_name} > {second_name}", first > second

    def _estimate_distance(self, example: Example, state: State, written: _Symbols) -> float:
        """Return the estimate by which the beam search ranks `state`, after the output `written`."""
        domain_distance = None if example.exact else self._domain.distance
        if example.text is None:
            has_goal = example.goal is not GoalWildcard.ANY
            return (domain_distance or measure_difference)(state, example.goal) if has_goal else 0
        if example.text[: len(written)] != written:
            return float("inf")
        remaining_output = example.text[len(written) :]
        return len(remaining_output) + (domain_distance(state, remaining_output) if domain_distance else 0)


def _get_output(example: Example) -> Any:
    return example.goal if example.text is None else example.text


def _compare_outputs(outputs: Sequence[Any]) -> Iterator[_Property]:
    """Yield the properties that relate the `outputs` of different examples."""
    first, *others = outputs
    yield "outputs are equal", all(output == first for output in others)
    if all(isinstance(output, str | tuple | frozenset) for output in outputs):
        yield "outputs have equal lengths", all(len(output) == len(first) for output in others)
        yield "outputs share a symbol", bool(set(first).intersection(*others))


def _iter_sequences(name: str, value: Any) -> Iterator[tuple[str, _Symbols]]:
    """Yield the parts of the tuple `value` that are collections or, if there is none, `value` if it is one."""
    parts = enumerate(value[:_MAX_PARTS]) if isinstance(value, tuple) else ()
    named_values = [(f"{name}[{index}]", part) for index, part in parts if isinstance(part, str | tuple | frozenset)]
    for part_name, part in named_values or [(name, value)]:
        if isinstance(part, frozenset):
            yield part_name, tuple(sorted(part, key=repr))
        elif isinstance(part, str | tuple):
            yield part_name, part


def _iter_scalars(name: str, value: Any, max_depth: int = 2) -> Iterator[tuple[str, float]]:
    """Yield the numbers in `value`, which may be nested in tuples up to `max_depth` deep."""
    if isinstance(value, int | float):
        yield name, value
    elif isinstance(value, tuple) and max_depth and len(value) <= _MAX_PARTS:
        for index, part in enumerate(value):
            yield from _iter_scalars(f"{name}[{index}]", part, max_depth - 1)


def _describe_sequence(name: str, symbols: _Symbols) -> Iterator[_Property]:
    yield f"{name} has at most one symbol", len(symbols) <= 1
    yield f"{name} repeats a symbol", len(set(symbols)) < len(symbols)
    yield f"{name} has equal neighbors", any(first == second for first, second in pairwise(symbols))
    if len(symbols) > 1 and all(type(symbol) is int for symbol in symbols):
        yield f"{name} ascends", all(first <= second for first, second in pairwise(symbols))
        yield f"{name} descends", all(first >= second for first, second in pairwise(symbols))


def _relate_sequences(output: _Symbols, source: _Symbols) -> Iterator[_Property]:
    """Yield each relation's name, which has `output` as its subject and `source` as its object, and its value."""
    new_symbols = set(output).difference(source)
    yield "is shorter than", len(output) < len(source)
    yield "is longer than", len(output) > len(source)
    yield "is under half as long as", 2 * len(output) < len(source)
    yield "has only symbols of", not new_symbols
    yield "has mostly symbols of", 2 * len(new_symbols) < len(set(output))
    yield "has all symbols of", set(output).issuperset(source)
    yield "starts like", output[:1] == source[:1]
    yield "ends like", output[-1:] == source[-1:]
    yield "is a prefix of", output == source[: len(output)]
    yield "has only adjacent pairs of", set(pairwise(output)).issubset(pairwise(source))
    yield "is a subsequence of", _is_subsequence(output, source)
    yield "is a reversed subsequence of", _is_subsequence(output, source[::-1])
    if isinstance(output, str) and isinstance(source, str):
        recased = [symbol for symbol in new_symbols if symbol.swapcase() in source]
        yield "has an uppercased letter of", any(map(str.isupper, recased))
        yield "has a lowercased letter of", any(map(str.islower, recased))


def _is_subsequence(symbols: _Symbols, source: _Symbols) -> bool:
    remaining_symbols = iter(source)
    return all(symbol in remaining_symbols for symbol in symbols)
