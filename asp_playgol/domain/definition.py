"""A state domain, and the examples of its tasks."""

import operator
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from enum import Enum
from functools import cached_property
from random import Random
from types import GeneratorType
from typing import Any, NamedTuple

from asp_playgol.domain.case_table import CaseTable
from asp_playgol.domain.deduction import Exact, Inverse, Outputs, Specification
from asp_playgol.domain.operands import call_with_operand, compile_operand, is_operand
from asp_playgol.domain.passes import PassLanguage
from asp_playgol.domain.types import Constants, Emit, Not, Output, Phrase, Shortcut, Split, State, merge_constants
from asp_playgol.errors import InputError, check_callable, check_type, parse_mapping, parse_strings, quote_value
from asp_playgol.logic.program import Call
lazy from asp_playgol.domain.deduction import driver


def _return_unchanged(value: Any) -> Any:
    return value


def _wrap_emitted_symbol(result: Any) -> Any:
    if type(result) is GeneratorType:
        return (_wrap_emitted_symbol(item) for item in result)
    return Emit(result.state, (result.text,)) if type(result) is Emit else result


def _yield_no_constant(_: Any) -> tuple[None]:
    """The default inverse of a step without a constant, by which the step is evaluated forward."""
    return (None,)


def _convert_to_tuples(value: Any) -> Any:
    return tuple(map(_convert_to_tuples, value)) if isinstance(value, list) else value


@dataclass(frozen=True, kw_only=True)
class Domain:
    """A state space and the primitives that act on it. Only `steps` is required; see docs/domains.md."""

    steps: Mapping[str, Callable[..., Any]]
    """A step returns the next state, or None to fail. It may `yield` several."""
    tests: Mapping[str, Callable[..., bool]] = field(default_factory=dict)
    metarules: Sequence[str] = ("ident", "precon", "postcon", "chain", "tailrec", "guard")

    read: Callable[[Any], Any] = _convert_to_tuples
    """Converts an input of a task file to a hashable state. Raises ValueError to reject it."""
    show: Callable[[Any], Any] = _return_unchanged
    """Converts a state to plain data."""
    read_goal: Callable[[Any], Any] | None = None
    """Converts an output of a task file to a goal. The default is `read`."""
    reached: Callable[[Any, Any], bool] = operator.eq
    """Returns whether a state satisfies a goal."""
    viable: Callable[[Any, Any], bool] | None = None
    """Prunes states: returns false only if the state cannot reach the goal, or emit the rest of the output."""
    distance: Callable[[Any, Any], float] | None = None
    """A heuristic: the estimated number of steps from a state to the goal. The nearest states are expanded first.

    If steps emit output, it receives the rest of the output and counts only the steps that emit nothing.
    """
    writes_text: bool = False
    """Inputs and outputs are verbatim text, and a program's output is what its steps `Emit`."""
    writes_list: bool = False
    """A program's output is the list of the symbols that its steps `Emit`. Any hashable value is a symbol."""

    sample_input: Callable[[Random], Any] | None = None
    """Samples an input for play. Without it, play starts from the inputs of the training examples."""
    sample_task: Callable[[Random], tuple[Any, Any]] | None = None
    """Samples an input and an output, for uniform play. Without it, outputs come from random steps."""

    curried: Collection[str] = ()
    """The primitives that take a constant after the state."""
    constants: Callable[[Sequence[Any], Sequence[Any]], Constants] | None = None
    """Proposes constants, given the initial states and the outputs of some training examples."""
    query_constants: Callable[[Sequence[Any], Sequence[Any], Sequence[Any]], Constants] | None = None
    """Proposes more constants, given also the initial states of some queries. Play does not call it."""
    test_constants: Callable[[Sequence[Any]], Constants] | None = None
    """Proposes constants that may tell some states apart, for the conditions of case trees and filters."""
    split: Callable[[Sequence[Any], Sequence[Any]], Iterable[Sequence[Split]]] | None = None
    """Given initial states and outputs, returns ways to divide them for a loop: a `Split` for each example."""
    tabulate: Callable[[Sequence[Any], Sequence[Any]], CaseTable | None] | None = None
    """Evaluates steps and tests at each symbol of some outputs, for a loop over a case tree. See docs/runs.md."""
    operands: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    """Functions of the state. A constant from `make_operand` names one, and the primitive receives its value."""
    inverses: Mapping[str, Inverse] = field(default_factory=dict)
    """For a primitive, the function that yields its possible constants. See docs/deduction.md. Play calls none."""
    passes: Callable[[Sequence[Any], Sequence[Any]], PassLanguage] | None = None
    """Proposes passes over a list of integers, given the same arguments as `constants`. See docs/pipelines.md."""
    costs: Mapping[str, int] = field(default_factory=dict)
    """The cheapest consistent program is selected. A step costs 10 and a test 2, unless listed here."""
    oddness: Callable[[Any, Sequence[Any]], int] | None = None
    """Returns the penalty for an answer to a query that differs in form from the training outputs."""
    shape: Callable[[Any], Hashable] = _return_unchanged
    """Maps an initial state to a key. Inputs with the same key should not need different branches."""
    phrases: Mapping[str, Phrase] = field(default_factory=dict)
    """For explanations: a command for each step, and a statement for each test. See docs/explanations.md."""
    names: Mapping[str, str] = field(default_factory=dict)
    """Replacement names for invented predicates, keyed by the names that play derives."""
    contraries: Collection[tuple[str, str]] = ()
    """Pairs of mutually exclusive tests for one constant, besides negations. They simplify exported programs."""
    shortcuts: Mapping[str, Shortcut] = field(default_factory=dict)
    """For speed: under the key "STEP until TEST", one step that is equivalent to that loop."""
    prolog: str = ""
    """The primitives in Prolog, for export."""

    def __post_init__(self) -> None:
        for member in fields(self):
            value = getattr(self, member.name)
            if member.name == "steps" or member.default_factory is dict:
                vars(self)[member.name] = parse_mapping(member.name, value)
            elif callable(member.default) or (member.default is None and value is not None):
                check_callable(member.name, value)
        for name, function in (*self.steps.items(), *self.tests.items()):
            check_callable(f"the primitive {name}", function)
        for name, inverse in self.inverses.items():
            check_callable(f"the inverse of {name}", inverse)
        check_type("prolog", self.prolog, str, "Prolog source as a string")
        vars(self).update(
            metarules=parse_strings("metarules", self.metarules),
            curried=frozenset(parse_strings("curried", self.curried)),
        )

    @property
    def writes_output(self) -> bool:
        return self.writes_text or self.writes_list

    @property
    def empty_output(self) -> Output:
        """The output before anything is written."""
        return () if self.writes_list else ""

    @property
    def unparameterized_steps(self) -> list[Call]:
        """The steps that take no constant."""
        return [Call(name) for name in self.steps if name not in self.curried]

    @cached_property
    def negations(self) -> dict[str, str]:
        """The name of each test's negation, in both directions, for the tests that are paired by `Not`."""
        names = {id(test): name for name, test in reversed(list(self.tests.items()))}
        negations = {
            name: names[id(test.test)]
            for name, test in self.tests.items()
            if isinstance(test, Not) and id(test.test) in names
        }
        return {negated_name: name for name, negated_name in reversed(negations.items())} | negations

    def bind_primitive(self, call: Call) -> Callable[[State], Any]:
        """Return the primitive of `call` as a function of the state. The `text` of any Emit it returns is an Output."""
        function, arguments = self.resolve_primitive(call)
        if self.writes_list and not call.is_test:
            return lambda state: _wrap_emitted_symbol(function(state, *arguments))
        return (lambda state: function(state, *arguments)) if arguments else function

    def resolve_primitive(self, call: Call) -> tuple[Callable[..., Any], tuple[Any, ...]]:
        """Return the function that evaluates the primitive `call`, and the arguments that it takes after the state."""
        function = (self.tests if call.is_test else self.steps)[call.name]
        if not (self.operands and is_operand(call.constant)):
            return function, () if call.constant is None else (call.constant,)
        expression = compile_operand(str(call.constant), self.operands)
        if isinstance(function, Not):  # so that it is the complement of its test, also where the operand is undefined
            return Not(call_with_operand), (function.test, expression)
        return call_with_operand, (function, expression)

    def propose_constants(self, starts: Sequence[State], outputs: Sequence[Any], queries: Sequence[State]) -> Constants:
        """Return the constants for a task with these initial states, outputs and initial states of queries."""
        constants = self.constants(starts, outputs) if self.constants else {}
        return merge_constants(constants, self.deduce_constants(starts, outputs, queries))

    def deduce_constants(self, starts: Sequence[State], outputs: Sequence[Any], queries: Sequence[State]) -> Constants:
        """Return the constants from `query_constants` and `inverses`, which a search requests when it needs them."""
        constants = self.query_constants(starts, outputs, queries) if self.query_constants else {}
        if not (self.inverses and outputs):
            return constants
        inverses = dict(self.inverses)
        goal: Specification
        if self.writes_output:
            goal = Outputs(list(map(_convert_to_tuples, outputs)), (0,) * len(outputs))
        else:
            goal = Exact(list(map(self.read_goal or self.read, outputs)), self.reached)
            inverses = {call.name: _yield_no_constant for call in self.unparameterized_steps} | inverses
        grammar = driver.InvertibleGrammar(inverses, self.steps, self.costs)
        return merge_constants(constants, driver.deduce_constants(grammar, starts, goal, queries))

    def read_initial_state(self, input_value: Any) -> State:
        state: State = _read_hashable(self.read, input_value, "input")
        return state

    def read_example(self, input_value: Any, expected_output: Any, *, negative: bool = False) -> Example:
        """Return the example for an input and output in plain data. Raise InputError if either is invalid."""
        if self.writes_list:
            if not isinstance(expected_output, list | tuple):
                raise InputError(f"expected a list as the output, found {quote_value(expected_output)}")
            return Example(
                self.read_initial_state(input_value),
                text=_read_hashable(_convert_to_tuples, list(expected_output), "output"),
                negative=negative,
            )
        if not self.writes_text:
            goal = _read_hashable(self.read_goal or self.read, expected_output, "output")
            return Example(self.read_initial_state(input_value), goal, negative=negative)
        if not isinstance(expected_output, str):
            raise InputError(f"expected text as the output, found {quote_value(expected_output)}")
        return Example(self.read_initial_state(input_value), text=expected_output, negative=negative)

    def to_output_value(self, answer: tuple[State, Output] | None) -> Any:
        """Return an interpreter's `answer` as plain data, or None if there is no answer."""
        if answer is None:
            return None
        if self.writes_list:
            return list(answer[1])
        return answer[1] if self.writes_text else self.show(answer[0])


class GoalWildcard(Enum):
    """The goal of an example that every final state satisfies."""

    ANY = "any final state"


class Example(NamedTuple):
    """A run from `start` that must satisfy `goal` and emit `text`, or if `negative`, must not."""

    start: State
    goal: Any = GoalWildcard.ANY
    text: Output | None = None  # None: any output
    exact: bool = False  # the goal is itself a state, as in the tasks that play samples
    negative: bool = False

    def is_goal_state(self, domain: Domain, state: State) -> bool:
        if self.goal is GoalWildcard.ANY:
            return True
        return bool(state == self.goal if self.exact else domain.reached(state, self.goal))

    def has_unique_goal_state(self, domain: Domain) -> bool:
        return self.goal is not GoalWildcard.ANY and (self.exact or domain.reached is operator.eq)

    def is_viable(self, domain: Domain, state: State, remaining_count: int) -> bool:
        """Return whether `domain.viable` allows a run to continue in `state` with `remaining_count` symbols to emit."""
        if domain.viable and self.text is not None:
            return domain.viable(state, self.text[len(self.text) - remaining_count :])
        return not domain.viable or self.goal is GoalWildcard.ANY or domain.viable(state, self.goal)

    def accepts_answer(self, domain: Domain, state: State, text: Output) -> bool:
        return self.text in (None, text) and self.is_goal_state(domain, state)


def _read_hashable(read: Callable[[Any], Any], value: Any, role: str) -> Any:
    """Return `read(value)`. Raise an InputError that names the `role` of `value` if it fails or is unhashable."""
    try:
        state = read(value)
        hash(state)
    except Exception as error:
        detail = error if isinstance(error, ValueError) else f"{type(error).__name__}: {error}"
        raise InputError(f"cannot read the {role} {quote_value(value)}: {detail}") from None
    return state
