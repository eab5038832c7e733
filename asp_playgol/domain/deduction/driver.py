"""The driver: it composes inverses with forward evaluation into fragments, and keeps those that compress the outputs.

A fragment is a sequence of calls that explains a part of every output. Only its calls are returned, as candidates from
which clingo builds the program.
"""

import bisect
import heapq
import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import batched, count
from types import GeneratorType
from typing import Any, NamedTuple

from asp_playgol.domain.deduction.codes import BITS_PER_COST, MARGIN_BITS, measure_constant, measure_outputs
from asp_playgol.domain.deduction.protocol import (
    Inverse,
    Outputs,
    Span,
    Specification,
    Subproblem,
    Unexplained,
    Witness,
)
from asp_playgol.domain.types import STEP_COST, TEST_COST, Constants, Emit
from asp_playgol.logic.program import Call

_MAX_EXTENSIONS = 600
"""The work limit for one specification, and for one repeated call."""
_MAX_TOTAL_EXTENSIONS = 4 * _MAX_EXTENSIONS
_MAX_CALLS = 8
_MAX_ALTERNATIVES = 12
"""The most fragments that are kept for one span, or extended from one tuple of states."""
_CASE_SIZE = _MAX_CONTINUATIONS = 4
_STEP_BITS = BITS_PER_COST * STEP_COST
_MAX_INPUT_BITS = 2 * _MAX_CALLS * _STEP_BITS
"""It bounds the depth of backward steps."""
_EPSILON = 1e-9


class InvertibleGrammar(NamedTuple):
    """The parts of a domain that the driver uses."""

    inverses: Mapping[str, Inverse]
    steps: Mapping[str, Callable[..., Any]]
    costs: Mapping[str, int]

    def measure_primitive(self, name: str) -> float:
        return BITS_PER_COST * self.costs.get(name, STEP_COST if name in self.steps else TEST_COST)


class _Fragment(NamedTuple):
    """Calls, the states that they lead to, and their description length."""

    states: tuple[Any, ...]
    calls: tuple[Call, ...] = ()
    constant_bits: tuple[float, ...] = ()
    """For each of `calls`."""
    bits: float = 0
    earlier_calls: tuple[Call, ...] = ()
    span: Span | None = None
    saved_bits: float = 0
    """The bits of the outputs that the calls explain."""

    @property
    def gain(self) -> float:
        return self.saved_bits - self.bits


def deduce_constants(
    grammar: InvertibleGrammar, starts: Sequence[Any], goal: Specification, queries: Sequence[Any]
) -> Constants:
    """Return the constants of the fragments that lead from `starts` to `goal`, with their bits as costs."""
    constants: dict[str, dict[Any, int]] = {}
    for fragment in _deduce_fragments(grammar, tuple(starts), goal, tuple(queries)):
        for call, bits in zip(fragment.calls, fragment.constant_bits, strict=True):
            if call.constant is not None:
                costs, cost = constants.setdefault(call.name, {}), round(bits / BITS_PER_COST)
                costs[call.constant] = min(cost, costs.get(call.constant, cost))
    return constants


def _deduce_fragments(
    grammar: InvertibleGrammar, starts: tuple[Any, ...], goal: Specification, queries: tuple[Any, ...]
) -> Iterator[_Fragment]:
    """Yield the fragments for all examples, or for subsets, since some may be mislabeled or need another branch."""
    deduction = _Deduction(grammar, starts, goal, queries)
    fragments = deduction.explain_goal()
    yield from (*fragments, *deduction.explain_remainders(fragments))
    if deduction.is_explained:
        return
    cases = deduction.cases
    if len(starts) >= 2 * _CASE_SIZE:
        batches = batched(range(min(len(starts), _MAX_ALTERNATIVES)), _CASE_SIZE, strict=False)
        cases = {batch: [] for batch in batches if len(batch) == _CASE_SIZE} | cases
    for indexes, guards in cases.items():
        case_starts = tuple(starts[index] for index in indexes)
        other_starts = tuple(start for start in starts if start not in case_starts)
        case_deduction = _Deduction(grammar, case_starts, goal.select_examples(indexes), other_starts + queries)
        fragments = [item for item in case_deduction.explain_goal() if item.span or not isinstance(goal, Outputs)]
        if fragments:
            yield from (*guards, *fragments, *case_deduction.explain_remainders(fragments))


class _Deduction:
    """The search for the fragments that explain one set of examples."""

    def __init__(
        self, grammar: InvertibleGrammar, starts: tuple[Any, ...], goal: Specification, queries: tuple[Any, ...]
    ) -> None:
        self._grammar, self._start, self._goal, self._queries = grammar, _Fragment(starts), goal, queries
        self._outputs = tuple(goal.values)
        self._solutions: dict[tuple[_Fragment, Specification], list[_Fragment]] = {}
        self._remaining_extensions = _MAX_TOTAL_EXTENSIONS
        self.is_explained = False
        """Whether a fragment reaches the goal, or emits a span, in every example."""
        self.cases: dict[tuple[int, ...], list[_Fragment]] = {}
        """The subsets of examples that inverses propose, each with the tests that select it."""

    def explain_goal(self) -> list[_Fragment]:
        """Return the fragments that reach the goal, or that emit spans, if they compress the outputs."""
        output_bits = measure_outputs(self._outputs)
        if not isinstance(self._goal, Outputs):
            fragments = self._search_fragments(self._start, self._goal, output_bits + 2 * _STEP_BITS)
            self.is_explained = bool(fragments)
            return fragments
        fragments = self._search_fragments(self._start, self._goal, output_bits)
        # The states after a span may give the next span by a shorter fragment than the initial states do.
        continued: Counter[Span] = Counter()
        while pending := [item for item in _select_best(fragments) if item.span and not continued[item.span]]:
            previous = min(pending, key=lambda item: item.span or ())
            assert previous.span is not None
            continued[previous.span] += 1
            start = _Fragment(previous.states, earlier_calls=previous.earlier_calls + previous.calls)
            remainders = [output[end:] for output, end in zip(self._outputs, previous.span.ends, strict=True)]
            if all(remainders) and len(continued) <= _MAX_CONTINUATIONS:
                goal = Outputs(self._outputs, previous.span.ends)
                fragments += self._search_fragments(start, goal, measure_outputs(remainders))
        self.is_explained = bool(continued)
        return _select_best(fragments)

    def explain_remainders(self, fragments: Sequence[_Fragment]) -> Iterator[_Fragment]:
        """Yield the fragments for the outputs before and after the spans of `fragments`, or for the whole outputs."""
        if not isinstance(self._goal, Outputs):
            return
        remainders = [self._outputs]
        spans: list[Span] = []
        for fragment in fragments:
            if fragment.span and not any(map(fragment.span.overlaps_span, spans)):
                bisect.insort(spans, fragment.span)
        if spans:
            starts = [self._goal.offsets, *(span.ends for span in spans)]
            ends = [*(span.starts for span in spans), tuple(map(len, self._outputs))]
            remainders = [tuple(span.slice_outputs(self._outputs)) for span in map(Span, starts, ends)]
        for values in filter(any, remainders):
            self._remaining_extensions = _MAX_TOTAL_EXTENSIONS
            yield from self._search_fragments(self._start, Unexplained(values), math.inf)

    def _search_fragments(self, start: _Fragment, specification: Specification, max_bits: float) -> list[_Fragment]:
        """Return the extensions of `start` that satisfy `specification`, found in order of their bits.

        `max_bits` are the bits of what is to be explained. No fragment exceeds them, or the best one, by the margin.
        """
        fragments: list[_Fragment] = []
        queue: list[tuple[float, int, _Fragment, str, Witness]] = []
        sequence_numbers, visit_counts = count(), Counter[tuple[Any, ...]]()
        bound = max_bits

        def visit_fragment(fragment: _Fragment) -> None:
            nonlocal bound
            if fragment.span or fragment.saved_bits:
                fragments.append(fragment)
                bound = min(bound, max_bits - fragment.gain) if fragment.span else bound
                return
            if specification.accepts_states(fragment.states):
                fragments.append(fragment)
                bound = min(bound, fragment.bits)
            visit_counts[fragment.states] += 1
            if len(fragment.calls) < _MAX_CALLS and visit_counts[fragment.states] <= _MAX_ALTERNATIVES:
                for name, witness in self._list_witnesses(fragment, specification):
                    min_bits = fragment.bits + self._measure_witness(name, witness)
                    if witness.saved_bits is not None or (witness.span and not witness.requires):
                        min_bits = -math.inf  # it completes the fragment, and may lower `bound`
                    elif witness.requires or isinstance(specification, Outputs):
                        min_bits += MARGIN_BITS  # the call that computes its input or emits its result
                    heapq.heappush(queue, (min_bits, next(sequence_numbers), fragment, name, witness))

        if start.bits <= bound + MARGIN_BITS:
            visit_fragment(start)
        for _ in range(_MAX_EXTENSIONS):
            self._remaining_extensions -= 1
            if not queue or self._remaining_extensions < 0 or queue[0][0] > bound + MARGIN_BITS + _EPSILON:
                break
            _, _, fragment, name, witness = heapq.heappop(queue)
            for extension in self._extend_fragment(fragment, name, witness, fragments, bound):
                visit_fragment(extension)
        return [item for item in fragments if item.bits <= (item.saved_bits or bound) + MARGIN_BITS + _EPSILON]

    def _list_witnesses(self, fragment: _Fragment, specification: Specification) -> Iterator[tuple[str, Witness]]:
        """Yield the witnesses of each primitive after `fragment`, with their bits. Record those for cases instead."""
        subproblem = Subproblem(
            fragment.states, specification, fragment.calls, fragment.earlier_calls, self._outputs, self._queries
        )
        for name, inverse in self._grammar.inverses.items():
            for item in inverse(subproblem):
                witness = item if isinstance(item, Witness) else Witness(item)
                if witness.bits is None:
                    witness = witness._replace(bits=measure_constant(witness.constant))
                if witness.case is None:
                    yield name, witness
                else:
                    self.cases.setdefault(witness.case, []).append(self._append_call(fragment, name, witness))

    def _measure_witness(self, name: str, witness: Witness) -> float:
        movement_bits = MARGIN_BITS if witness.states or witness.repeats else 0
        return self._grammar.measure_primitive(name) + (witness.bits or 0) + movement_bits

    def _append_call(self, fragment: _Fragment, name: str, witness: Witness) -> _Fragment:
        return fragment._replace(
            calls=(*fragment.calls, Call(name, witness.constant, name not in self._grammar.steps)),
            constant_bits=(*fragment.constant_bits, witness.bits or 0),
            bits=fragment.bits + self._measure_witness(name, witness),
        )

    def _extend_fragment(
        self, fragment: _Fragment, name: str, witness: Witness, others: Sequence[_Fragment], max_bits: float
    ) -> Iterator[_Fragment]:
        """Yield the extensions of `fragment` that end in the call of `witness`, if it succeeds in every example."""
        if witness.saved_bits is not None:
            if witness.saved_bits > 0:
                yield self._append_call(fragment, name, witness)._replace(saved_bits=witness.saved_bits)
            return
        span, saved_bits = witness.span, 0.0
        if span:
            saved_bits = measure_outputs(span.slice_outputs(self._outputs))
            max_bits = min(max_bits, saved_bits)
            if fragment.bits + self._measure_witness(name, witness) > max_bits + MARGIN_BITS + _EPSILON:
                return
        if span and witness.requires:
            other_gains = (other.gain for other in others if other.span and other.span.overlaps_span(span))
            max_bits = saved_bits - max([0, *other_gains])
        sources = [fragment]
        if witness.requires:
            key = (fragment, witness.requires)
            if key not in self._solutions:
                input_bits = min(max_bits, _MAX_INPUT_BITS) - max(self._grammar.measure_primitive(name), MARGIN_BITS)
                self._solutions[key] = self._search_fragments(fragment, witness.requires, input_bits)
            sources = self._solutions[key]
        for source in sources:
            states = self._evaluate_witness(name, witness, witness.states or source.states)
            if states and (span or states != source.states):
                yield self._append_call(source, name, witness)._replace(states=states, span=span, saved_bits=saved_bits)

    def _evaluate_witness(self, name: str, witness: Witness, states: Sequence[Any]) -> tuple[Any, ...] | None:
        """Return the states after the call, or None if it fails or does not emit its span in some example."""
        step, next_states = self._grammar.steps.get(name), []
        if step is None:
            return None
        arguments = () if witness.constant is None else (witness.constant,)
        expected_texts = witness.span.slice_outputs(self._outputs) if witness.span else ()
        for index, state in enumerate(states):
            result = _repeat_step(step, state, arguments) if witness.repeats else _apply_step(step, state, arguments)
            if result is None or (type(result) is Emit) != bool(witness.span):
                return None
            if witness.span and not _is_emitted(expected_texts[index], result.text, self._outputs[index]):
                return None
            next_states.append(result.state if witness.span else result)
        return tuple(next_states)


def _apply_step(step: Callable[..., Any], state: Any, arguments: Sequence[Any]) -> Any:
    """Return the first result of `step`, or None if it fails."""
    result = step(state, *arguments)
    return next(result, None) if type(result) is GeneratorType else result


def _repeat_step(step: Callable[..., Any], state: Any, arguments: Sequence[Any]) -> Any:
    """Return the state in which `step` first fails, or None if it exceeds the work limit."""
    for _ in range(_MAX_EXTENSIONS):
        if (next_state := _apply_step(step, state, arguments)) is None:
            return state
        state = next_state
    return None


def _is_emitted(expected: Any, emitted: Any, output: Any) -> bool:
    """Return whether `emitted` is the one symbol of `expected`, or is text of `output` that contains `expected`."""
    return expected in emitted and emitted in output if isinstance(output, str) else tuple(expected) == (emitted,)


def _select_best(fragments: Sequence[_Fragment]) -> list[_Fragment]:
    """Return `fragments` in order of gain, without those that an overlapping one exceeds by more than the margin."""
    selected: list[_Fragment] = []
    for fragment in sorted(fragments, key=lambda item: -item.gain):
        span = fragment.span
        others = [other for other in selected if span and other.span and other.span.overlaps_span(span)]
        if not others or (len(others) < _MAX_ALTERNATIVES and others[0].gain <= fragment.gain + MARGIN_BITS + _EPSILON):
            selected.append(fragment)
    return selected
